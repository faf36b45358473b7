#include "toolchain/choice.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/system.h"
#include "toolchain/visual_studio.h"

namespace gpumake {
namespace {

constexpr int kSafeGcc = 12;  // Every installable toolkit takes it.

std::string run_this(std::string_view what) { return fmt::format("Run `gpumake toolchain install {}`.", what); }

class Chooser {
 public:
  Chooser(Inventory& inventory, const ToolchainPins& pins, const CodeDemands& demands)
      : inventory_(inventory), pins_(pins), demands_(demands), compilers_(allowed_compilers()) {}

  Toolchain run() {
    prefer_newer_libstdcxx();
    if (!demands_.needs_toolkit) return finish({.compiler = host_only_compiler()});
    driver_ = &inventory_.driver(demands_.uses_gpus_present);
    std::optional<Toolchain> second_best;
    for (const Path& nvcc : allowed_toolkits()) {
      const std::optional<Toolchain> fitting = try_toolkit(nvcc);
      if (!fitting) continue;
      const std::optional<std::string> wish = unmet_wish(inventory_.files(), *fitting->toolkit, *driver_, demands_);
      if (!wish) return finish(*fitting);
      if (!second_best) second_best = finish(*fitting);
      note({"", *wish});
    }
    if (second_best) return *second_best;
    refuse();
  }

 private:
  Paths allowed_compilers() {
    Paths paths;
    if (pins_.host_compiler.empty()) {
      for (const Candidate& candidate : inventory_.compilers()) paths.push_back(candidate.path);
      return paths;
    }
    static const std::string kGcc = "gcc@";
    const std::string& pin = pins_.host_compiler;
    const std::string version = pin.substr(pin.find('@') + 1);
    if (!starts_with_any(pin, {"gcc@", "clang@", "MSVC@"})) {
      if (const std::optional<Path> path = find_program(inventory_.files(), pin)) return {cxx_driver_for(*path)};
      throw Error(fmt::format("there is no host compiler `{}`", pin),
                  "Name a program such as g++-12, a path, or a version such as gcc@12. `gpumake toolchain list` shows "
                  "those here.");
    }
    for (const Candidate& candidate : inventory_.compilers()) {
      const auto& compiler = inventory_.compiler(candidate.path);
      if (!compiler || !compiler->name().starts_with(pin.substr(0, pin.find('@')))) continue;
      if (compiler->version.matches(version) || compiler->name() == "MSVC " + version) paths.push_back(candidate.path);
    }
    if (paths.empty())
      throw Error(fmt::format("{} is not installed", pin),
                  pin.starts_with(kGcc) ? run_this(pin) : "Install it, or leave the choice to gpumake.");
    return paths;
  }

  bool has_libstdcxx(const HostCompiler& compiler) const { return compiler.libstdcxx >= demands_.least_libstdcxx; }

  void prefer_newer_libstdcxx() {
    if (demands_.least_libstdcxx == 0 || compilers_.empty()) return;
    const Path usual = compilers_.front();
    std::stable_partition(compilers_.begin(), compilers_.end(), [&](const Path& path) {
      const auto& compiler = inventory_.compiler(path);
      return compiler && has_libstdcxx(*compiler);
    });
    prefers_newer_compiler_ = compilers_.front() != usual;
  }

  // nvcc takes gcc where g++ is meant, and so users write it.
  Path cxx_driver_for(const Path& path) {
    const std::string name = name_of(path);
    const std::string cxx =
        contains(name, "++") ? name : replace_all(replace_all(name, "gcc", "g++"), "clang", "clang++");
    const Path sibling = in_folder(folder_of(path), cxx);
    return inventory_.files().is_program(sibling) ? sibling : path;
  }

  Paths allowed_toolkits() {
    const bool by_version = Version::parse(pins_.cuda).has_value();
    if (!pins_.cuda.empty() && !by_version) {
      const Path nvcc = "nvcc" + Path(kProgramSuffix);
      for (const Path& path : {pins_.cuda, in_folder(pins_.cuda, "bin/" + nvcc), in_folder(pins_.cuda, nvcc)}) {
        if (inventory_.files().is_program(path)) return {absolute_path(path)};
      }
      throw Error(fmt::format("`{}` is neither a CUDA version nor a toolkit", pins_.cuda),
                  "Name a version such as 12.4, a toolkit's folder, or its nvcc.", "toolkit/nvcc-not-found");
    }
    Paths paths;
    for (const Candidate& candidate : inventory_.toolkits()) {
      if (!by_version || inventory_.toolkit(candidate.path)
                             .map([&](const Toolkit& each) { return each.version.matches(pins_.cuda); })
                             .value_or(false)) {
        paths.push_back(candidate.path);
      }
    }
    return paths;
  }

  const HostCompiler* working_compiler(const Path& path) {
    const auto& compiler = inventory_.compiler(path);
    if (!compiler) note({"host/compiler-not-found", fmt::format("{} does not work: {}", path, compiler.error())});
    return compiler ? &*compiler : nullptr;
  }

  const HostCompiler* host_only_compiler() {
    for (const Path& path : compilers_) {
      const HostCompiler* compiler = working_compiler(path);
      // cl works only in the environment that nvcc sets up for it.
      if (compiler == nullptr || compiler->family == CompilerFamily::kMsvc) continue;
      if (compiler->newest_standard() >= demands_.standard) return compiler;
      note({"host/compiler-too-old", fmt::format("{} does not have C++{}", compiler->name(), demands_.standard)});
    }
    const Misfit misfit = first_misfit_.value_or(
        Misfit{"host/compiler-not-found", kOnWindows ? "there is no g++" : "there is no C++ compiler"});
    if (kOnWindows) throw Error(misfit.problem, "Install MinGW-w64, or Cygwin's gcc-g++ package.", misfit.cause);
    throw Error(misfit.problem, fmt::format("Install g++, or run `gpumake toolchain install gcc@{}`.", kSafeGcc),
                misfit.cause);
  }

  std::optional<Toolchain> try_toolkit(const Path& nvcc) {
    if (!kOnWindows && inventory_.default_compiler() == nullptr) host_only_compiler();
    const auto& toolkit = inventory_.toolkit(nvcc);
    if (!toolkit) return note({"toolkit/nvcc-not-found", fmt::format("{} does not work: {}", nvcc, toolkit.error())});
    if (first_toolkit_ == nullptr) first_toolkit_ = &*toolkit;
    std::optional<Misfit> misfit = machine_misfit(*toolkit, *driver_, demands_);
    // Someone who pins the toolkit may be building for another machine.
    const bool overruled = misfit && misfit->cause == "runtime/driver-too-old" && !pins_.cuda.empty();
    if (misfit && !overruled) return note(*misfit);
    Toolchain chosen{&*toolkit, nullptr, driver_, overruled ? misfit->problem + "; the result will not run here" : ""};
    if (!demands_.needs_nvcc && !kOnWindows) {
      chosen.compiler = host_only_compiler();
      return chosen;
    }
    for (const Path& path : compilers_) {
      chosen.compiler = working_compiler(path);
      if (chosen.compiler == nullptr) continue;
      misfit = pair_misfit(inventory_.prober(), *toolkit, *chosen.compiler, demands_.standard);
      if (!misfit) return chosen;
      note(*misfit);
      if (!lacks_compiler_) lacks_compiler_ = {&*toolkit, *misfit};
    }
    if (kOnWindows && !lacks_compiler_)
      lacks_compiler_ = {&*toolkit, {"msvc/cl-not-on-path", "nvcc needs Visual Studio's cl.exe, and there is none"}};
    return std::nullopt;
  }

  std::nullopt_t note(const Misfit& misfit) {
    if (!first_misfit_) first_misfit_ = misfit;
    return std::nullopt;
  }

  Toolchain finish(Toolchain chosen) const {
    if (!chosen.surprise.empty()) return chosen;
    const std::string compiler = fmt::format("{} ({})", chosen.compiler->name(), chosen.compiler->path);
    const std::string toolkit =
        chosen.toolkit == nullptr ? "" : fmt::format("{} ({})", chosen.toolkit->name(), chosen.toolkit->root);
    const std::optional<Path> on_path = find_program(inventory_.files(), "nvcc");
    const bool is_on_path =
        chosen.toolkit == nullptr || (on_path && real_path(*on_path) == real_path(chosen.toolkit->nvcc));
    if (first_misfit_) {
      chosen.surprise = fmt::format("using {}, because {}", is_on_path ? compiler : toolkit + " with " + compiler,
                                    first_misfit_->problem);
    } else if (prefers_newer_compiler_ && has_libstdcxx(*chosen.compiler)) {
      chosen.surprise = fmt::format("using {}, because {}, which came with gcc {}", compiler,
                                    demands_.why_newer_libstdcxx, demands_.least_libstdcxx);
    } else if (!is_on_path && pins_.cuda.empty()) {
      chosen.surprise =
          fmt::format("using {}, {}", toolkit, on_path ? "as CUDACXX says" : "since there is no nvcc on PATH");
    }
    return chosen;
  }

  [[noreturn]] void refuse() const {
    if (lacks_compiler_) {
      const auto& [toolkit, misfit] = *lacks_compiler_;
      if (kOnWindows) {
        throw Error(misfit.problem,
                    fmt::format("In the installer of {} or its Build Tools, add the x64 C++ build tools, version {} "
                                "or earlier. Or install a CUDA toolkit that takes the ones that you have.",
                                visual_studio_name(toolkit->msvc.most), toolset_number(toolkit->msvc.most)),
                    misfit.cause);
      }
      const int gcc = toolkit->gcc.holds(kSafeGcc)
                          ? kSafeGcc
                          : toolkit->gcc.most - (misfit.cause == "host/libstdcxx-clash" ? 1 : 0);
      throw Error(misfit.problem,
                  pins_.host_compiler.empty() ? run_this(fmt::format("gcc@{}", gcc))
                                              : "Leave the host compiler to gpumake, or name one that fits.",
                  misfit.cause);
    }
    const bool by_version = Version::parse(pins_.cuda).has_value();
    const Misfit misfit = first_misfit_.value_or(
        Misfit{"toolkit/nvcc-not-found",
               by_version ? fmt::format("CUDA {} is not installed", pins_.cuda)
                          : "this code needs a CUDA toolkit, and there is no nvcc on PATH or in the usual places"});
    if (const CudaRelease* release =
            kOnWindows ? nullptr : release_to_install(*driver_, demands_, by_version ? pins_.cuda : "")) {
      const bool libraries = std::ranges::any_of(demands_.headers, is_library_header);
      throw Error(misfit.problem, run_this("cuda@" + release->version.text() + (libraries ? " --libraries" : "")),
                  misfit.cause);
    }
    throw Error(misfit.problem, last_resort(misfit), misfit.cause);
  }

  std::string last_resort(const Misfit& misfit) const {
    if (kOnWindows && !misfit.cause.starts_with("arch/"))
      return "Install NVIDIA's current driver and a CUDA toolkit. gpumake finds toolkits by PATH and CUDA_PATH.";
    if (misfit.cause == "runtime/driver-too-old") {
      return fmt::format("Upgrade the NVIDIA driver to {} or later.", least_driver(first_toolkit_->version));
    }
    if (misfit.cause.starts_with("arch/"))
      return fmt::format("{} builds for {}.", first_toolkit_->name(), in_words(first_toolkit_->archs));
    return "No toolkit that gpumake can install would fit; those are CUDA 12.0 and later. Get one from NVIDIA, and put "
           "its nvcc on PATH.";
  }

  Inventory& inventory_;
  const ToolchainPins& pins_;
  const CodeDemands& demands_;
  Paths compilers_;
  bool prefers_newer_compiler_ = false;
  const Driver* driver_ = nullptr;
  const Toolkit* first_toolkit_ = nullptr;
  std::optional<Misfit> first_misfit_;
  std::optional<std::pair<const Toolkit*, Misfit>> lacks_compiler_;
};

}  // namespace

Toolchain choose_toolchain(Inventory& inventory, const ToolchainPins& pins, const CodeDemands& demands) {
  return Chooser(inventory, pins, demands).run();
}

}  // namespace gpumake
