#include "rules/python/support/load_fault.h"

#include <array>

#include "environment/python_loader.h"

namespace gpumake {
namespace {

// Each library's names start alike. The more particular come first.
constexpr std::array kSymbolLibraries = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"^_*nvJitLink", "libnvJitLink"},
    {"^nccl[A-Z]", "libnccl"},
    {"^_*cublasLt", "libcublasLt"},
    {"^cublas[A-Z]", "libcublas"},
    {R"(^cudnn[A-Z]|^_Z\w{1,4}5cudnn)", "libcudnn"},
    {"^cusparse[A-Z]", "libcusparse"},
    {"^cusolver[A-Z]", "libcusolver"},
    {"^cupti[A-Z]", "libcupti"},
    {"^nvrtc[A-Z]", "libnvrtc"},
    {"^nvshmem", "libnvshmem"},
    {"^cuda[A-Z]|^__cuda(?:Pop|Push|GetKernel|LaunchKernel|RegisterFatBinary)", "libcudart"},
    {"^cu[A-Z]", "libcuda"},
    {"^iJIT_|^mkl_", "libmkl"},
    {R"(^_Z(?:T[ITSV])?N?K?St|^__cxa_)", "libstdc++"},
});

SymbolOwner owner_of_symbol(const std::string& symbol) {
  if (is_torch_symbol(symbol) || matches(symbol, R"(^(?:c10|at|torch|caffe2)::|^THC?[A-Z]\w+_\w|^state$)"))
    return SymbolOwner::kTorch;
  if (matches(symbol, "^_?Py[A-Z_]")) return SymbolOwner::kPython;
  return library_of_symbol(symbol).empty() ? SymbolOwner::kItself : SymbolOwner::kLibrary;
}

std::string package_of_binary(const Case& c, const Message& message, const Path& binary) {
  const PythonEnvironment* python = failed_environment(c);
  if (const Distribution* owner = python == nullptr ? nullptr : python->owning(tidy(binary))) return owner->name;
  const std::string installed = installed_package_of(binary);
  // A module at the top level, as `ops_cuda.so` is, belongs to the package that imports it.
  const bool is_at_top = name_of(binary).starts_with(installed + ".");
  const std::string caller = calling_package(c, message, {"torch"});
  const Paths frames = frames_before(c, message);
  if (is_at_top && installed.starts_with('_') && !frames.empty())
    return caller.empty() ? name_of(folder_of(frames.back())) : caller;
  if (!installed.empty()) return is_at_top && !caller.empty() && installed.starts_with(caller) ? caller : installed;
  const std::string name = name_of(binary);
  const std::string folder = name_of(folder_of(binary));
  return name.starts_with('_') || name.starts_with(folder + "_") ? folder : name.substr(0, name.find('.'));
}

}  // namespace

std::optional<LoadFault> load_fault(Case& c, SymbolOwner owner) {
  static const Pattern kUndefined(
      R"((?:([^\s'"(]+\.so[\d.]*)'?: ?)?(?:und[\w ]+ symbol: ?([\w:]+)|symbol (\w+),? version \S+ not defined))");
  std::optional<LoadFault> fault;
  for (const Message* message : c.saying({"d symbol:", "not defined in file"})) {
    const std::optional<Strings> parts = kUndefined.find(text_from(c, *message, 2));
    const bool is_pythons =
        message->says_any({"Error", "-packages/", ".cpython-", ".abi3."}) || (parts && is_torch_symbol((*parts)[1]));
    if (!parts || !is_pythons || (parts->front().empty() && !is_torch_symbol((*parts)[1])) ||
        owner_of_symbol((*parts)[1] + (*parts)[2]) != owner)
      continue;
    if (!fault) fault = {.binary = (*parts)[0], .symbol = (*parts)[1] + (*parts)[2], .owner = owner};
    fault->messages.push_back(message);
  }
  if (!fault) return std::nullopt;
  fault->package = package_of_binary(c, *fault->messages.front(), fault->binary);
  fault->library = library_of_symbol(fault->symbol);
  return fault;
}

std::string_view library_of_symbol(std::string_view symbol) {
  for (const auto& [pattern, library] : kSymbolLibraries) {
    if (matches(symbol, pattern)) return library;
  }
  return "";
}

std::string short_symbol_name(std::string_view symbol) {
  const std::string plain = demangle(symbol);
  return plain.substr(0, std::min<size_t>(plain.find('('), 80));
}

std::optional<bool> has_other_string_abi(const Case& c, const LoadFault& fault) {
  const std::optional<bool> is_new = uses_new_strings(fault.symbol);
  if (!is_new) return false;
  if (const PythonEnvironment* python = failed_environment(c)) {
    if (const std::optional<bool> torchs = PythonLoader(*python).torch_has_new_strings()) return *torchs != *is_new;
  }
  // PyTorch's wheels have the new form from 2.7 on, and had the old one up to 2.5 (its release notes for 2.6).
  const std::optional<Version> torch = release_in(version_of_package(c, "torch"));
  if (torch && torch->release() != Version{2, 6}) return *is_new != (*torch >= Version{2, 7});
  return std::nullopt;
}

}  // namespace gpumake
