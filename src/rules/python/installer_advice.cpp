// The causes of other families are told for someone who edits a build file. Whoever ran pip has none: what they can
// change is a variable, an option or a package. This gives such findings that advice, and their own stays after it.
#include "diagnosis/rule_part.h"
#include "environment/providers.h"
#include "rules/dependency/support.h"
#include "rules/python/support/known_messages.h"
#include "rules/python/support/known_packages.h"

namespace gpumake::rules::python_installer_advice {

struct InstallerAdvice {
  std::string_view id;
  std::string_view pattern;  // In the finding's message. Its groups fill the advice, as those of a KnownMessage do.
  std::string_view advice;
};

constexpr const char* kWholeToolkit =
    "The build needs a whole CUDA toolkit, and PyTorch and conda's cudatoolkit bring only its libraries. Install one "
    "of PyTorch's CUDA version, and run {fitted}.";
constexpr const char* kNewerToolkit =
    "Install a newer CUDA toolkit and a PyTorch for it, and run {fitted}. `nvcc --version` shows the one in use.";
constexpr const char* kFittingCompiler = "Run {fitted}, which sets CC and CXX to a compiler that this CUDA accepts.";
constexpr const char* kOwnArch =
    "Build only for your own GPU, here for 8.6: run {again --no-build-isolation TORCH_CUDA_ARCH_LIST=8.6 "
    "CUDAARCHS=86}.";

constexpr InstallerAdvice kAdvice[] = {
    {"toolkit/nvcc-not-found", "", kWholeToolkit},
    {"toolkit/hard-coded-path", "", kWholeToolkit},
    {"toolkit/headers-not-found", "", kWholeToolkit},
    {"toolkit/cccl-headers-moved", "", kWholeToolkit},
    {"toolkit/mixed-versions", "", "Run {fitted}, so that nvcc and the headers are of one toolkit."},
    {"toolkit/too-old", "", kNewerToolkit},
    {"toolkit/driver-stub", "", "Run {again --no-build-isolation LIBRARY_PATH=/usr/local/cuda/lib64/stubs}."},
    {"link/missing-library", R"(\b(?:cu|nv)[a-z]+)",
     "Name the toolkit's libraries: run {again --no-build-isolation LIBRARY_PATH=$CUDA_HOME/lib64:$CUDA_HOME/lib}."},
    {"arch/newer-than-toolkit", "",
     "Install a newer CUDA toolkit and a PyTorch for it. Or build PTX for an architecture that this one knows: run "
     "{again --no-build-isolation TORCH_CUDA_ARCH_LIST=7.5+PTX}."},
    {"arch/removed", "", kOwnArch},
    {"arch/feature-needs-newer", "", kOwnArch},
    {"cmake/architectures-empty", "", kOwnArch},
    {"host/compiler-too-new", "to nvcc|this nvcc", kFittingCompiler},
    {"host/libstdcxx-clash", "", kFittingCompiler},
    {"cmake/minimum-too-old", "", "Run {again CMAKE_POLICY_VERSION_MINIMUM=3.5}."},
    {"cmake/newer-than-installed", "", "Run `{install} --upgrade cmake`, then {again --no-build-isolation}."},
    {"host/cxx-standard-too-low", "",
     "Run `gpumake fix` in its checkout, which raises the -std flags in setup.py. Or take a newer release of "
     "{package}."},
    {"python/headers-missing", "Python.h",
     "Install this Python's headers, as with `sudo apt install python3-dev` (python3.11-dev for 3.11). An embedded "
     "Python on Windows needs the `include` and `libs` folders of a full one."},
    {"deps/missing-package", "comes with LibTorch",
     "If the build does not see the installed PyTorch, run {again --no-build-isolation}."},
    {"deps/missing-package", "comes with NumPy",
     "Run `export CPATH=$(python -c \"import numpy; print(numpy.get_include())\")`, then {again "
     "--no-build-isolation}."},
    {"deps/missing-package", "comes with (?:cuDNN|NCCL)",
     "PyTorch's wheels bring it, in site-packages/nvidia: put that `include` folder in CPATH, and `lib` in "
     "LIBRARY_PATH."},
    {"host/foreign-flag", "-fopenmp",
     "Apple's clang has no OpenMP: run `brew install llvm libomp`, and name that clang in CC and CXX."},
    {"toolkit/conda-layout", "", "Run {again --no-build-isolation LIBRARY_PATH=$CONDA_PREFIX/lib}."},
    {"project/missing-folder", "in-place build", "Run it in the folder that has setup.py."},
};

bool is_pip_install(Case& c) {
  return is_python_build(c) || log_mentions(c, R"(torch_extensions|triton|build.lib\.(?:linux|win))");
}

std::string advice_for(const Case& c, const Report& report) {
  const auto row = std::ranges::find_if(kAdvice, [&](const InstallerAdvice& each) {
    return each.id == report.finding.id && matches(report.finding.message, each.pattern);
  });
  // What is compiled while a program runs is not installed again.
  if (row == std::end(kAdvice) || (!is_python_build(c) && contains_any(row->advice, {"{again", "{fitted"}))) return "";
  if (c.log.facts.is_windows && contains_any(row->advice, {"LIBRARY_PATH", "CC and CXX", "CPATH"})) return "";
  return with_fields_filled(c, *report.claimed.front(), {}, row->advice);
}

// The build need not have happened at all.
std::string way_round_build(const Case& c, const std::string& package) {
  const Cures cures = cures_for(c);
  if (const std::string makers = cures.install_makers_build(package); !makers.empty())
    return fmt::format(" Its maker's wheels need no build: {}.", makers);
  if (!has_own_wheels(package)) return "";
  return fmt::format(
      " pip builds {0} only because that release has no wheel for this Python and platform: use an older Python, or "
      "take a release that has one, with `{1}`.",
      package, cures.pip("install", fmt::format("--only-binary {0} {0}", package)));
}

// The program of a Python package is one of the scripts that pip writes.
void advise_on_script(const Case& c, Report& report) {
  const std::string name = captured(report.finding.message, R"(^the program ([\w-]+) is not)");
  if (name.empty() || known_package(name) == nullptr || provider_of_tool(name) != nullptr) return;
  report.advise(
      fmt::format("Activate the environment that has the package, or run {}: an older release may lack the program.",
                  cures_for(c).install(name, "--upgrade")));
}

void add_advice(Case& c) {
  for (Report& report : c.reports()) {
    if (report.finding.id == "deps/missing-tool") advise_on_script(c, report);
  }
  if (c.reports().empty() || !is_pip_install(c)) return;
  constexpr size_t kMostReports = 10;
  size_t done = 0;
  for (Report& report : c.reports()) {
    if (report.finding.fix || report.claimed.empty() || ++done > kMostReports) continue;
    std::string& advice = report.finding.advice;
    // Where the build ran here, `exec` or `fix` has tried these already.
    if (const std::string first = c.options.ran_here ? "" : advice_for(c, report); !first.empty())
      advice = first + " In a build of your own: " + advice;
    if (is_python_build(c) && !is_one_of(report.finding.id, {"python/no-matching-wheel", "python/bad-requirement"}))
      advice += way_round_build(c, package_being_built(c, *report.claimed.front()));
  }
}

const RegisteredAfterword kAfterword(add_advice);

}  // namespace gpumake::rules::python_installer_advice
