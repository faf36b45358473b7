#include "rules/python/support/load_fault.h"

namespace gpumake::rules::python_torch_version_mismatch {

constexpr const char* kRebuild = "Make {package} fit this PyTorch: {rebuild}.{remark}";

// Windows' error 127 in English, Chinese, Japanese, Korean, German, French, Spanish and Russian.
constexpr const char* kNoProcedure =
    "specified procedure could not be found|找不到指定的程序|プロシージャが見つかりません|프로시저를 찾을 수 "
    "없습니다|Prozedur wurde nicht gefunden|dure sp\\S+ est introuvable|encontr\\S+ el proceso especificado|указанная "
    "процедура";

constexpr KnownMessage kMessages[] = {
    {"operator torchvision::", "does not exist", "torchvision was built for another PyTorch than the one installed",
     kRebuild, kLikely, "torchvision"},
    {"partially initialized module 'torchvision'", "attribute 'extension'",
     "torchvision was built for another PyTorch than the one installed", kRebuild, kLikely, "torchvision"},
    {"Couldn't load custom C++ ops", "", "torchvision was built for another PyTorch than the one installed", kRebuild,
     kLikely, "torchvision"},
    {"were compiled with different CUDA", R"(PyTorch and (\w+) were)",
     "{1} and PyTorch were built for different versions of CUDA", kRebuild},
    {"were compiled with different CUDA", "", "{package} and PyTorch were built for different versions of CUDA",
     kRebuild},
    {"xFormers was built for", R"(PyTorch (\d[\w.+]*) with CUDA \w+ \(you have (\d[\w.+]*))",
     "xformers was built for PyTorch {1}, and {2} is installed", kRebuild, kCertain, "xformers"},
    {"xFormers can't load C++/CUDA extensions", "", "xformers was built for another PyTorch than the one installed",
     kRebuild, kLikely, "xformers"},
    {"'_OpNamespace'", R"('_OpNamespace' (?:'\w+' )?object has no attribute '(\w+)')",
     "the library with the operator {1} did not load or lacks it, as when it was built for another PyTorch or for the "
     "CPU",
     kRebuild, kLikely},
    {"No such operator ", R"(No such operator (\w+::\w+))",
     "the library with the operator {1} did not load, as when it was built for another PyTorch", kRebuild, kLikely},
    {"DLL load failed", kNoProcedure,
     "{package} calls a function that the installed DLLs lack, as when it was built for another PyTorch", kRebuild,
     kLikely},
    {"[WinError 127]", R"(^[^"]*$|Error loading "[^"]*(?:\.pyd|torch\w*\.dll|c10\w*\.dll))",
     "{package} calls a function that the installed DLLs lack, as when it was built for another PyTorch", kRebuild,
     kLikely},
    {"cannot open shared object", R"((lib(?:torch_cuda_c(?:u|pp)|caffe2\w*)\.so))",
     "{package} needs {1}, which only older releases of PyTorch have", kRebuild},
    {"cannot open shared object", R"(lib(?:c10|torch)_hip\.so)",
     "{package} was built for a PyTorch for ROCm, and another is installed",
     "Install it from the index that PyTorch came from: {rebuild}."},
    {"Symbol not found: __Z", R"(Symbol not found: __Z(?:[A-Z]*(?:3c10|2at|5torch|6caffe2)|\d+THP))",
     "{package} was built for another PyTorch than the one installed", kRebuild},
    {"Failed to register operator torchvision", "", "torchvision was built for another PyTorch than the one installed",
     kRebuild, kLikely, "torchvision"},
    {"Expected PyTorch version", R"(version (\S+) but found version ([\w.+]*\w))",
     "{package} was built for PyTorch {1}, and {2} is installed", kRebuild},
    {"HorovodVersionMismatchError", "", "horovod was built for another version of its framework", kRebuild, kCertain,
     "horovod"},
    {"Cannot find DGL C++", R"(_pytorch_(\d[\d.]*\d))", "this release of dgl has no library for PyTorch {1}",
     "Run {rebuild}, or install an older PyTorch that it lists.", kCertain, "dgl"},
    {"referenced unknown base type", "generic_type",
     "{package} was built with another compiler or pybind11 than the package that it extends",
     "Import torch first. If it stays, run {rebuild}.", kLikely},
    {"Could not load libtorchcodec", "", "torchcodec finds no FFmpeg libraries, or was built for another PyTorch",
     "Run `conda install \"ffmpeg<8\"` or `sudo apt install ffmpeg`, and install the torchcodec that its README pairs "
     "with this PyTorch.",
     kLikely},
};

void explain_symbol(Case& c, const LoadFault& fault) {
  const std::string torch = version_of_package(c, "torch");
  // An old extension does not link PyTorch, and needs it loaded. A package would have seen to that.
  const bool may_lack_torch = calling_package(c, *fault.messages.front()).empty() &&
                              name_of(fault.binary).starts_with(fault.package + ".") &&
                              failed_environment(c) == nullptr;
  const std::string name = cures_for(c).distribution_name(fault.package);
  Report& report =
      report_python(c, fault.messages,
                    fmt::format("{} was built for another PyTorch than the {}installed, which has no such `{}`", name,
                                torch.empty() ? "one " : torch + " ", short_symbol_name(fault.symbol)));
  if (fault.binary.starts_with("/") && contains(fault.binary, "/torch_extensions/")) {
    report.advise(fmt::format("Delete {}, and PyTorch will build it again.", shell_word(folder_of(fault.binary))));
  } else if (installed_package_of(fault.binary).empty() && is_absolute(fault.binary)) {
    report.advise(fmt::format("In its checkout, delete the `build` folder and {}, then run `{}`.",
                              name_of(fault.binary),
                              cures_for(c).pip("install", "--no-build-isolation --no-deps -e .")));
  } else {
    report.advise(fmt::format("{} it fit this PyTorch: {}. Or install the PyTorch that it was built for.{}",
                              may_lack_torch ? "Import torch before it. If it still fails, make" : "Make",
                              cures_for(c).rebuild(fault.package), remark_on(fault.package)));
  }
  if (may_lack_torch || !has_other_string_abi(c, fault).has_value())
    report.unsure(kLikely, "run `gpumake doctor --python` there.");
}

void explain(Case& c) {
  const std::optional<LoadFault> fault = load_fault(c, SymbolOwner::kTorch);
  if (fault && fault->package != "torch") explain_symbol(c, *fault);
  report_known(c, kMessages);
}

const Registered kRule({
    .id = "python/torch-version-mismatch",
    .cause = "An extension was compiled against another PyTorch than the one that is loaded. Often a later install "
             "replaced PyTorch, or pip reused a wheel that it had built before.",
    .repair =
        "Run `pip install --force-reinstall --no-deps --no-cache-dir --no-build-isolation PACKAGE`, or install the "
        "wheel that is made for this PyTorch.",
    .avoid = "`--force-reinstall` alone, which takes the cached wheel again; leaving out `--no-deps`, which replaces "
             "PyTorch.",
    .explain = explain,
    .supersedes = {"link/*", "runtime/library-not-found", "python/broken-install", "python/cuda-not-built"},
});

}  // namespace gpumake::rules::python_torch_version_mismatch
