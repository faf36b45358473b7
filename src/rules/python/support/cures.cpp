#include "rules/python/support/cures.h"

#include <fmt/core.h>

#include <array>

#include "rules/python/support/known_packages.h"
#include "rules/python/support/makers_builds.h"

namespace gpumake {
namespace {

// The CUDA releases that PyTorch has an index of stable wheels for, from its "Previous PyTorch Versions" and the
// compatibility matrix in its RELEASE.md. Newest first.
constexpr std::array kTorchIndexes =
    std::to_array<Version>({{13, 0}, {12, 8}, {12, 6}, {12, 4}, {12, 1}, {11, 8}, {11, 7}, {11, 6}, {11, 3}, {10, 2}});
// It has code for the most GPUs, and runs on any driver for CUDA 12.
constexpr Version kUsualTorchIndex{12, 8};

Version torch_index_for(Version cuda) {
  std::optional<Version> oldest_of_major;
  for (const Version& index : kTorchIndexes) {
    if (index.major != cuda.major) continue;
    if (index <= cuda) return index;
    oldest_of_major = index;
  }
  return oldest_of_major.value_or(cuda > kTorchIndexes.front() ? kTorchIndexes.front() : kTorchIndexes.back());
}

bool matches_cuda_suffix(const std::string& name) {
  static const Pattern kSuffix(R"(-(?:cu|cuda)\d+x?$|-gpu$)");
  return kSuffix.found_in(name);
}

std::string without_build(const std::string& version) { return version.substr(0, version.find('+')); }

// Only PyTorch's own index has every build, and knows a version by its `+cu128`.
std::string index_option_for(const std::string& torch_version) {
  const size_t build = torch_version.find("+cu");
  return build == std::string::npos
             ? ""
             : " --extra-index-url https://download.pytorch.org/whl/" + torch_version.substr(build + 1);
}

bool is_managed_by_uv(const PythonEnvironment& python) {
  return python.named("pip") == nullptr && std::ranges::count(python.distributions, "uv", &Distribution::installer) > 0;
}

}  // namespace

Cures::Cures(const PythonEnvironment* python, bool uses_uv, bool is_windows, std::string torch_version,
             Strings in_index)
    : python_(python),
      uses_uv_(python != nullptr ? is_managed_by_uv(*python) : uses_uv),
      is_windows_(is_windows),
      torch_version_(std::move(torch_version)),
      in_index_(std::move(in_index)) {}

Cures::Cures(const PythonEnvironment& python)
    : Cures(&python, false, kOnWindows, python.torch ? python.torch->version : "", {}) {}

std::string Cures::quoted(const std::string& word) const {
  return !is_windows_ ? shell_word(word) : word.find_first_of(" &#<>") == std::string::npos ? word : '"' + word + '"';
}

std::string Cures::pip(std::string_view verb, std::string_view arguments) const {
  const std::string interpreter = python_ == nullptr ? "python" : quoted(python_->interpreter);
  if (!uses_uv_) return fmt::format("{} -m pip {} {}", interpreter, verb, arguments);
  return fmt::format("uv pip {}{} {}", verb, python_ == nullptr ? "" : " --python " + interpreter, arguments);
}

std::string Cures::with_settings(const std::string& settings, const std::string& command) const {
  std::string line;
  for (const std::string& each : split(settings, " ")) line += is_windows_ ? "set \"" + each + "\" && " : each + " ";
  return line + command;
}

const Distribution* Cures::installed(const std::string& package) const {
  if (python_ == nullptr) return nullptr;
  const Distribution* named = python_->named(package);
  return named != nullptr ? named : python_->providing(package);
}

std::string Cures::distribution_name(const std::string& package) const {
  if (const Distribution* here = installed(package)) return here->name;
  if (package.empty()) return "the package";
  const KnownPackage* known = known_package(package);
  return known != nullptr ? std::string(known->name) : normalised_package_name(package);
}

std::string Cures::name_for_cuda(const std::string& name) const {
  static const Pattern kName(R"(^(.*-(?:cu|cuda))\d\d(x?)$)");
  static const Pattern kBuild(R"(\+cu(1[1-9]))");
  const std::optional<Strings> parts = kName.find(name);
  const std::optional<Strings> major = kBuild.find(torch_version_);
  return parts && major ? (*parts)[0] + major->front() + (*parts)[1] : name;
}

std::string Cures::name_in_index(const std::string& package) const {
  const Distribution* here = installed(package);
  if (here != nullptr && here->is_from_index) return here->name;
  if (here != nullptr && !here->source.empty()) return "";
  const std::string name = distribution_name(package);
  if (name == "triton" && is_windows_ && here == nullptr) return "triton-windows";
  const KnownPackage* known = known_package(name);
  if (known != nullptr) return !known->is_in_index() ? "" : here == nullptr ? name_for_cuda(name) : name;
  return has(in_index_, name) ? name : "";
}

std::string Cures::source_of(const std::string& package) const {
  const Distribution* here = installed(package);
  if (here != nullptr && !here->source.empty()) return (here->is_editable ? "-e " : "") + quoted(here->source);
  const KnownPackage* known = known_package(package);
  if (known != nullptr && !known->is_in_index())
    return known->repository.empty() ? "" : quoted("git+https://github.com/" + std::string(known->repository));
  const std::string name = name_in_index(package);
  return name.empty() ? "" : quoted(name);
}

// A rebuild must not bring another release.
std::string Cures::same_release_of(const std::string& package) const {
  const Distribution* here = installed(package);
  const std::string source = source_of(package);
  return here != nullptr && source == here->name ? quoted(source + "==" + without_build(here->version)) : source;
}

std::string Cures::installing(const std::string& settings, const std::string& options,
                              const std::string& source) const {
  const std::string arguments = (options.empty() ? "" : options + " ") + (source.empty() ? "." : source);
  return fmt::format(
      "`{}`{}", with_settings(settings, pip("install", arguments)),
      source.empty()
          ? " in the folder of its sources (or with the name or address that it came from, in place of the dot)"
          : "");
}

std::string Cures::installing_as_before(const std::string& package, std::string_view options) const {
  return fmt::format("`{}` with the name, address or folder that {} came from", pip("install", options),
                     package.empty() ? "the package" : package);
}

std::string Cures::install(const std::string& package, std::string_view options) const {
  const KnownPackage* known = known_package(package);
  const std::string source = source_of(package);
  if (source.empty() && !options.empty()) return installing_as_before(package, options);
  const bool builds = source.empty() || (known != nullptr && known->kind >= KnownPackage::Kind::kBuildsHere);
  // Where a wheel is published, forcing a build would cost an hour for nothing.
  const std::string settings(known == nullptr || contains(known->settings, "FORCE_BUILD") ? "" : known->settings);
  return installing(settings, std::string(trim(fmt::format("{} {}", options, builds ? "--no-build-isolation" : ""))),
                    source);
}

std::string Cures::install_makers_build(const std::string& package, std::string_view options) const {
  const std::string arguments = makers_build_of(package, torch_version_);
  if (arguments.empty()) return "";
  return installing("", std::string(options), arguments) +
         (contains_any(arguments, {"TORCH", "cuXYZ"}) ? " (with your versions in the address)" : "");
}

std::string Cures::reinstall(const std::string& package) const {
  if (package == "torch") return fmt::format("`{}`", reinstall_torch());
  constexpr const char* kAfresh = "--force-reinstall --no-deps --no-cache-dir";
  return source_of(package).empty() ? installing_as_before(package, kAfresh)
                                    : installing("", kAfresh, same_release_of(package));
}

std::string Cures::replacing(const std::string& name, const std::string& arguments) const {
  return fmt::format("`{} && {}`", pip("uninstall", (uses_uv_ ? "" : "-y ") + quoted(name)), pip("install", arguments));
}

std::string Cures::release_for_torch(const std::string& name) const {
  const std::optional<Version> torch = release_in(torch_version_);
  if (!torch) return installing("", "--force-reinstall --no-cache-dir", "torch " + name);
  // With PyTorch held, the resolver picks the release that was built for it. But torchaudio 2.11 requires no
  // PyTorch, and torchtext 0.18 any later one, so their releases are named.
  std::string wanted = name;
  if (name == "torchaudio" && torch->major == 2 && torch->minor < 11) wanted += fmt::format("==2.{}.*", torch->minor);
  if (name == "torchtext" && *torch >= Version{2, 4}) return installing("", "", "torchtext==0.18.0 torch==2.3.1");
  return replacing(name, fmt::format("{} {}{}", quoted(wanted), quoted("torch==" + without_build(torch_version_)),
                                     index_option_for(torch_version_)));
}

// pip keys the wheels that it has built by their source alone, so without --no-cache-dir the stale one comes back.
std::string Cures::rebuild(const std::string& package, const std::string& settings) const {
  const std::string name = name_in_index(package);
  const KnownPackage* known = known_package(distribution_name(package));
  if (!name.empty() && known != nullptr && known->kind == KnownPackage::Kind::kPinsTorch)
    return release_for_torch(name);
  if (matches_cuda_suffix(name) && name_for_cuda(name) != name) return replacing(name, quoted(name_for_cuda(name)));
  if (known != nullptr && known->kind == KnownPackage::Kind::kWheel) {
    if (std::string makers = install_makers_build(name, "--force-reinstall"); !makers.empty()) return makers;
  }
  // These have wheels, and no source archive or one that takes hours.
  if (matches_cuda_suffix(name) || (!name.empty() && known != nullptr && known->kind == KnownPackage::Kind::kWheel))
    return installing("", "--force-reinstall --no-deps --no-cache-dir", quoted(name)) +
           (matches_cuda_suffix(name) ? ""
                                      : " with the version or index that its README gives for this PyTorch and CUDA");
  const bool is_by_name = !name.empty() && source_of(package) == name;
  return installing(
      fmt::format("{} {}", settings, known == nullptr ? "" : known->settings),
      "--force-reinstall --no-deps --no-cache-dir --no-build-isolation" + (is_by_name ? " --no-binary " + name : ""),
      same_release_of(package));
}

std::string Cures::install_torch_for(std::optional<Version> cuda, const std::string& version) const {
  const Version index = torch_index_for(cuda.value_or(kUsualTorchIndex));
  std::string packages = version.empty() ? "torch" : quoted("torch==" + version);
  // They would be left behind, built for the old one.
  for (const std::string companion : {"torchvision", "torchaudio"})
    packages += installed(companion) == nullptr ? "" : " " + companion;
  return pip("install", fmt::format("--force-reinstall {} --index-url https://download.pytorch.org/whl/cu{}{}",
                                    packages, index.major, index.minor));
}

std::string Cures::reinstall_torch() const {
  const std::string index = index_option_for(torch_version_);
  const std::string version = index.empty() ? without_build(torch_version_) : torch_version_;
  return pip("install",
             "--force-reinstall --no-cache-dir " + quoted(version.empty() ? "torch" : "torch==" + version) + index);
}

// From PYTORCH_RELEASES_CODE_CC in torch/cuda/__init__.py: the builds for CUDA 12.6 start at sm_50, and those for 13 at
// sm_75.
Version newest_cuda_for(Arch gpu) {
  if (gpu.number < 50) return {11, 8};
  return gpu.number < 75 ? Version{12, 6} : kTorchIndexes.front();
}

std::string capability_of(Arch gpu) { return fmt::format("{}.{}", gpu.major(), gpu.number % 10); }

std::string remark_on(const std::string& package) {
  const KnownPackage* known = known_package(package);
  return known == nullptr || known->remark.empty() ? "" : " " + std::string(known->remark);
}

}  // namespace gpumake
