#include "rules/python/support/load_fault.h"

namespace gpumake::rules::runtime_wrong_library {

constexpr const char* kUnsetPath =
    "An older copy comes first, most often through LD_LIBRARY_PATH. Run `unset LD_LIBRARY_PATH`, and try again.";

constexpr KnownMessage kMessages[] = {
    {"cuDNN version incompatibility", "", "another cuDNN is loaded than the one that PyTorch brings", kUnsetPath},
    {"Loaded runtime CuDNN library", R"(library: ([\d.]+) but source was compiled with: ([\d.]*\d))",
     "cuDNN {1} is loaded, and the package was built with {2}",
     "Install that or a later one, as with `{install} \"nvidia-cudnn-cu12>={2}\"`, and take the older one out of "
     "LD_LIBRARY_PATH."},
    {"cannot allocate memory in static TLS block", R"((/[\w./+-]+): cannot allocate)",
     "{1} is loaded too late, after other libraries have used up the space for its variables",
     "Import its package first, or run `export LD_PRELOAD={1}`."},
    {"OMP: Error #15", "", "two copies of the OpenMP runtime are loaded, as when conda and pip each brought one",
     "Install NumPy and PyTorch with the same tool: `{install} --force-reinstall numpy`."},
    {"[WinError 1114]", "Error loading",
     "a DLL of {package} does not start, as when an older Visual C++ runtime is loaded",
     "Install the latest Visual C++ Redistributable, and import torch before other packages.", kLikely},
    {"[WinError 127]", R"(Error loading "[^"]*[\\/]((?:cu|nv)\w+\.dll))",
     "{1} does not fit a CUDA or cuDNN library of another version that is loaded already, as another package's",
     "Install builds of those packages for the same CUDA and cuDNN, or use them in separate processes. Take other "
     "copies off PATH.",
     kLikely},
    {"but JAX was built against version", R"(Found (\w+) version)",
     "an older {1} is loaded than the one that JAX was built with",
     "Run `{install} --upgrade \"jax[cuda12]\"`, and `unset LD_LIBRARY_PATH`."},
    {"Outdated ", R"(Outdated (\w+) installation found)", "an older {1} is loaded than the one that JAX was built with",
     "Run `{install} --upgrade \"jax[cuda12]\"`, and `unset LD_LIBRARY_PATH`."},
    {"DNN library initialization failed", "",
     "cuDNN does not start: it is older than the package's, or the GPU's memory is full",
     "Run `{install} --upgrade nvidia-cudnn-cu12`, and `unset LD_LIBRARY_PATH`.", kPossible},
    {"MKL_THREADING_LAYER=INTEL is incompatible", "", "MKL and PyTorch bring different OpenMP runtimes",
     "Run `export MKL_THREADING_LAYER=GNU`, or import numpy first."},
};

std::string advice_for(const Cures& cures, const LoadFault& fault) {
  if (fault.library == "libcuda")
    return "The driver is older than the package's CUDA. Upgrade it, or install the package's build for an older CUDA.";
  if (fault.library == "libmkl")
    return "MKL 2024.1 dropped it. Run `conda install \"mkl<2024.1\"`, or install PyTorch with pip.";
  if (fault.library == "libstdc++")
    return fmt::format(
        "It was compiled with a newer g++. With conda, run `conda install -c conda-forge libstdcxx-ng`. Or build it "
        "here: {}.",
        cures.rebuild(fault.package));
  const bool is_torchs = is_one_of(fault.package, {"torch", "nvidia"}) || fault.package.starts_with("nvidia-");
  return fmt::format("{} If it stays, run {}.", kUnsetPath,
                     is_torchs ? cures.reinstall("torch") : cures.rebuild(fault.package));
}

void explain(Case& c) {
  report_known(c, kMessages);
  const std::optional<LoadFault> fault = load_fault(c, SymbolOwner::kLibrary);
  if (!fault) return;
  report_python(c, fault->messages,
                fmt::format("{} needs another version of {} than the one that is loaded, which has no `{}`",
                            name_of(fault->binary), fault->library, short_symbol_name(fault->symbol)))
      .advise(advice_for(cures_for(c), *fault))
      .unsure(kLikely, "run `gpumake doctor --python` there.");
}

const Registered kRule({
    .id = "runtime/wrong-library",
    .cause =
        "The loader found a library of the right name and an older version. LD_LIBRARY_PATH often puts a toolkit's "
        "copy before the one that a wheel brings.",
    .repair = "Take that folder out of LD_LIBRARY_PATH, or install the version that the package requires.",
    .avoid = "Links between versions; copying libraries into site-packages.",
    .explain = explain,
    .supersedes = {"link/*"},
});

}  // namespace gpumake::rules::runtime_wrong_library
