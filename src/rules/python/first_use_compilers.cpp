// Triton, torch.compile, CuPy, Numba, XLA and DeepSpeed compile on first use. They install anywhere, and then need the
// tools of a build.
#include "diagnosis/rule_part.h"
#include "rules/dependency/support.h"
#include "rules/python/support/known_messages.h"

namespace gpumake::rules::python_first_use_compilers {

constexpr KnownMessage kNoCompiler[] = {
    {"No working C++ compiler found", "", "torch.compile finds no C++ compiler",
     "Run `sudo apt install build-essential`, or name one in CXX."},
};

constexpr KnownMessage kNoCl[] = {
    {"Compiler: cl is not found", "", "torch.compile needs Visual Studio's cl.exe, which is not on this window's PATH",
     "Install the Build Tools with the C++ workload, and start Python in the \"x64 Native Tools Command Prompt\"."},
};

constexpr const char* kNoPtxas = "{package} compiles for the GPU while it runs, and finds no ptxas that works";
constexpr const char* kGetPtxas =
    "Run `{install} nvidia-cuda-nvcc-cu12`, or put the `bin` folder of a toolkit that knows this GPU first on PATH.";

constexpr KnownMessage kNoToolkit[] = {
    {"ptxas",
     R"(^.{0,150}(?:Failed to launch|Couldn't (?:invoke|get)|Cannot find|Couldn't find a suitable version of) ptxas)",
     kNoPtxas, kGetPtxas, kLikely},
    {"CompileException", R"re(cannot open source file "([\w./]+)")re",
     "CuPy compiles its kernels with the toolkit's headers, and does not find {1}",
     "Set CUDA_PATH to a whole toolkit, or run `{install} \"nvidia-cuda-runtime-cu12\"` in the version of your CUDA.",
     kLikely},
};

constexpr KnownMessage kNoPackage[] = {
    {"Cannot find a working triton installation", "", "torch.compile needs Triton, which is not installed",
     "Run `{install} triton`, or on Windows `{install} triton-windows`."},
    {"Unable to JIT load the async_io op", "", "DeepSpeed's async_io operator needs libaio, which is not installed",
     "Run `sudo apt install libaio-dev`."},
    {"Cannot compile MPI programs", "", "{package} needs MPI's compiler and headers, which are not installed",
     "Run `sudo apt install libopenmpi-dev`, or `conda install -c conda-forge mpi4py`."},
};

constexpr KnownMessage kUnbuilt[] = {
    {"has no attribute 'ds_opt_", "", "DeepSpeed could not compile the optimizer's operator on first use",
     "Run the program with `gpumake exec --` in front, which gives it a toolkit of PyTorch's CUDA version. The first "
     "error above tells the cause.",
     kPossible},
};

constexpr KnownMessage kOldPtxas[] = {
    {"is not defined for option 'gpu-name'", R"(Value '(\w+)')",
     "the ptxas that Triton brings is older than this GPU, {1}",
     "Upgrade PyTorch, and Triton with it: `{cuda_torch}`. Or set TRITON_PTXAS_PATH to the ptxas of a newer toolkit.",
     kLikely},
};

// Triton hides the compiler's output when it builds its helper.
void explain_triton_helper(Case& c) {
  const Message* failed = c.log.saying("CalledProcessError: Command '['");
  if (failed == nullptr || !matches(failed->text, R"((?:main|cuda_utils|__triton_launcher)\.c')") ||
      first_real_error(c.log) != nullptr)
    return;
  report_python(c, {failed}, "Triton cannot compile its helper, most often for want of Python.h or libcuda.so")
      .advise(
          "Run `sudo apt install python3-dev build-essential`, and put the toolkit's lib64/stubs in LIBRARY_PATH. An "
          "embedded Python on Windows needs the `include` and `libs` folders of a full one.")
      .unsure(kPossible);
}

void explain_old_ptxas(Case& c) {
  if (c.log.saying("triton") != nullptr && c.log.saying("setup.py") == nullptr) report_known(c, kOldPtxas);
}

const RegisteredPart kCompilerPart({"host/compiler-not-found", [](Case& c) { report_known(c, kNoCompiler); }});
const RegisteredPart kClPart({"msvc/cl-not-on-path", [](Case& c) { report_known(c, kNoCl); }});
const RegisteredPart kToolkitPart({"python/cuda-home", [](Case& c) { report_known(c, kNoToolkit); }});
const RegisteredPart kPackagePart({"deps/missing-package", [](Case& c) { report_known(c, kNoPackage); }});
const RegisteredPart kUnbuiltPart({"python/extension-not-built", [](Case& c) { report_known(c, kUnbuilt); }});
const RegisteredPart kHelperPart({"python/headers-missing", explain_triton_helper});
const RegisteredPart kPtxasPart({"arch/newer-than-toolkit", explain_old_ptxas});

}  // namespace gpumake::rules::python_first_use_compilers
