// Compiler errors that come of the versions of PyTorch, Python or NumPy, and not of the extension's own code.
#include "diagnosis/rule_part.h"
#include "environment/providers.h"
#include "rules/dependency/support.h"
#include "rules/python/support/known_messages.h"

namespace gpumake::rules::python_header_errors {

// From PyTorch's release notes and the history of its headers.
constexpr std::pair<std::string_view, std::string_view> kAddedToTorch[] = {
    {"torch/extension.h", "1.0"},
    {"TORCH_CHECK", "1.2"},
    {"BFloat16 kBFloat16 packed_accessor32 packed_accessor64", "1.3"},
    {"TORCH_LIBRARY TORCH_LIBRARY_IMPL torch/library.h", "1.6"},
    {"C10_CUDA_KERNEL_LAUNCH_CHECK ATen/cuda/CUDAGraphsUtils.cuh", "1.8"},
    {"ATen/OpMathType.h ATen/ceil_div.h ATen/cuda/Atomic.cuh ATen/cuda/CUDAGeneratorImpl.h", "1.11"},
    {"const_data_ptr mutable_data_ptr Float8_e4m3fn kFloat8_e4m3fn c10/util/Float8_e4m3fn.h", "2.1"},
    {"Float8_e4m3fnuz kFloat8_e4m3fnuz c10/util/Float8_e4m3fnuz.h", "2.2"},
    {"Float8_e8m0fnu kFloat8_e8m0fnu", "2.7"},
    {"Float4_e2m1fn_x2 kFloat4_e2m1fn_x2 torch/csrc/stable/library.h", "2.8"},
};

// PyTorch generates it only in a build for CUDA.
constexpr std::string_view kCudaOnlyHeader = "c10/cuda/impl/cuda_cmake_macros.h";

// The header, name or function that the compiler does not find in PyTorch; or empty.
std::string part_of_torch_missed(const Case& c, const Message& message) {
  if (!message.is_error() || message.subject == kCudaOnlyHeader) return "";
  if (message.kind == Kind::kNoMember)
    return matches(message.scope, "^(?:at|c10|torch)(?:$|::)") ? message.subject : "";
  if (message.kind == Kind::kMissingHeader) {
    // Without PyTorch's folder on the command, all its headers are missed.
    const Step* step = c.log.step_of(message);
    const bool has_folder = step != nullptr && (step->mentions("torch/include") || step->mentions("torch/lib/include"));
    return matches(message.subject, has_folder ? "^(?:ATen|c10|torch)/" : "^(?:ATen/\\w+|c10|torch/csrc)/")
               ? message.subject
               : "";
  }
  if (message.kind == Kind::kUndeclared)
    return message.subject == "TORCH_EXTENSION_NAME" ? "" : captured(message.subject, "^((?:TORCH|C10|AT)_[A-Z_]+)$");
  const std::string function =
      captured(message.text, R"(no matching function for call to '((?:at|c10|torch)::[\w:]+)\()");
  return function.empty() || c.options.ran_here ? "" : function + "() that takes those arguments";
}

void explain_other_torch(Case& c) {
  const Messages messages = c.where([&](const Message& each) { return !part_of_torch_missed(c, each).empty(); });
  if (messages.empty() ||
      (!is_python_build(c) && !log_mentions(c, "-packages.torch") && !contains(messages.front()->detail, "-packages")))
    return;
  const std::string name = part_of_torch_missed(c, *messages.front());
  const auto added = std::ranges::find_if(kAddedToTorch, [&](const auto& row) { return is_in_list(row.first, name); });
  const Cures cures = cures_for(c);
  Report& report =
      c.report(messages, fmt::format("the installed PyTorch has no {}: the extension was written for another", name));
  report.with_follow_ons().unsure(kLikely);
  if (added != std::end(kAddedToTorch)) {
    report.advise(fmt::format("It came with PyTorch {}. Run `{}`, or take an older release of the extension.",
                              added->second, cures.pip("install", fmt::format("\"torch>={}\"", added->second))));
  } else {
    report.advise(fmt::format(
        "Install the PyTorch that its README names. If the extension is the newer of the two, run `{}`; if not, take a "
        "newer release of it.",
        cures.pip("install", "--upgrade torch")));
  }
}

void explain_cpu_torch(Case& c) {
  const Messages messages = c.where([](const Message& message) {
    return message.subject == kCudaOnlyHeader ||
           (message.kind == Kind::kMissingLibrary && is_one_of(message.subject, {"c10_cuda", "torch_cuda"}));
  });
  if (messages.empty() || !is_python_build(c)) return;
  report_python(
      c, messages,
      fmt::format("the installed PyTorch has no {}, so it is a build for the CPU only", messages.front()->subject))
      .advise(fmt::format("Run `{}`, then {}.", cures_for(c).install_torch_for(c.cuda()),
                          build_again(c, *messages.front())))
      .unsure(kLikely);
}

void explain_torch_header(Case& c) {
  const Message* first = first_error_if_unclaimed(c);
  if (first == nullptr || !matches(first->location.file, "-packages/+torch/+(?:lib/)?include/") ||
      first->kind == Kind::kMissingHeader || first->says_any({"static assert", "#error", "no matching", "no instance"}))
    return;
  const std::string compiler =
      c.log.facts.is_windows
          ? "In the Visual Studio Installer add a toolset of that PyTorch's time, and choose it with "
            "`vcvars64.bat -vcvars_ver=VERSION`."
      : c.log.facts.is_macos
          ? ""
          : fmt::format(
                "Or name a gcc of its time, such as 10 or for PyTorch 1 gcc 7: run {}.",
                install_again(c, *first, {.options = "--no-build-isolation", .settings = "CC=gcc-10 CXX=g++-10"}));
  c.report(c.where([&](const Message& each) { return each.is_error() && each.location.file == first->location.file; }),
           fmt::format("PyTorch's own {} does not compile with this {}", name_of(first->location.file),
                       first->from_nvcc ? "nvcc and host compiler" : "compiler"))
      .advise(sentences({fmt::format("Later releases mend such errors: `{}`, with a toolkit of its very CUDA version.",
                                     cures_for(c).pip("install", "--upgrade torch")),
                         compiler}))
      .with_follow_ons()
      .unsure(kLikely);
}

constexpr const char* kRegenerate =
    "Take a newer release of {package}, or an older Python, as in `uv venv --python 3.10`. In a checkout, delete the "
    ".c "
    "and .cpp files that Cython made, run `{install} --upgrade cython pybind11`, and build again.";

constexpr KnownMessage kPythonsHeaders[] = {
    {"error",
     R"(^[^|]{0,300}error[^|]{0,80}(?:PyTypeObject[^|]*tp_print|incomplete type '(?:PyFrameObject|struct _frame)|)"
     R"(too (?:few|many) arguments to function '[^']*\b_?Py(?:Code_New|Long_AsByteArray)|'(?:tp_print|ob_digit|curexc_\w+|use_tracing)'))",
     "the sources of {package} use parts of Python's C interface that this Python has changed", kRegenerate, kLikely},
    {"crypt.h", R"(Python\.h.*crypt\.h)", "this Python's Python.h includes crypt.h, which the compiler does not find",
     "Run `conda install -c conda-forge libxcrypt` and `export CPATH=$CONDA_PREFIX/include`, or `sudo apt install "
     "libcrypt-dev`."},
};

constexpr KnownMessage kNumpysHeaders[] = {
    {"PyArray_Descr", "(?:no member|not a member)",
     "the sources of {package} were made for NumPy 1, and the build has NumPy 2",
     "Run `{install} \"numpy<2\" cython`, then {again --no-build-isolation}."},
};

constexpr KnownMessage kWindowsParts[] = {
    {"C1083", R"(^.*'(io\.h|basetsd\.h|corecrt\.h|crtdbg\.h)')", "cl does not find {1}, a header of the Windows SDK",
     "Add a Windows SDK in the Visual Studio Installer, and install again in the \"x64 Native Tools Command Prompt\"."},
    {"could not get a working generator", "",
     "scikit-build finds no compiler that works with Ninja, make or Visual Studio",
     "On Windows install Visual Studio's Build Tools with the C++ workload; on Linux, `sudo apt install "
     "build-essential "
     "ninja-build`."},
};

constexpr KnownMessage kLongOnWindows[] = {
    {"LNK20", R"(data(?:_ptr)?<long>)", "the code takes `long` for 64 bits, and on Windows it has 32",
     "Write int64_t for `long` in the extension's sources, and run {again --no-build-isolation}."},
};

const RegisteredPart kOtherTorchPart({"python/torch-version-mismatch", explain_other_torch});
const RegisteredPart kNumpyPart({"deps/version-mismatch", [](Case& c) { report_known(c, kNumpysHeaders); }});
const RegisteredPart kCpuTorchPart({"python/torch-cpu-only", explain_cpu_torch});
const RegisteredPart kTorchHeaderPart({"toolkit/foreign-header-errors", explain_torch_header});
const RegisteredPart kPythonPart({"python/interpreter-version", [](Case& c) { report_known(c, kPythonsHeaders); }});
const RegisteredPart kLongPart({"python/unsupported-platform", [](Case& c) { report_known(c, kLongOnWindows); }});
const RegisteredPart kWindowsPart({"host/compiler-not-found", [](Case& c) {
                                     if (is_python_build(c)) report_known(c, kWindowsParts);
                                   }});

}  // namespace gpumake::rules::python_header_errors
