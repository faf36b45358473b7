#include "diagnosis/rule_part.h"
#include "rules/python/support/known_messages.h"

namespace gpumake::rules::python_cuda_not_built {

constexpr const char* kCpuOnly = "{package} was built without its CUDA code";
constexpr const char* kRebuild = "With CUDA_HOME set to a toolkit of PyTorch's version, build it again: {rebuild}.";
constexpr const char* kBitsandbytes =
    "Newer releases have a library for each CUDA, on Windows too, and find PyTorch's runtime: `{install} --upgrade "
    "bitsandbytes`.";

constexpr KnownMessage kMessages[] = {
    {"XGBoost version not compiled with GPU", "", "the xgboost that is installed is the one for the CPU",
     "Run `{install} --force-reinstall xgboost`, or `conda install -c conda-forge py-xgboost-gpu`."},
    {"is not enabled. Please install the cuda version", "", kCpuOnly, "Run {rebuild}.", kCertain, "dgl"},
    {"with USE_CUDA=1", "MXNet|mxnet|to enable GPU", kCpuOnly, "Run `{uninstall} mxnet`, then {rebuild}.", kCertain,
     "mxnet"},
    {"requires cuda extensions", "", kCpuOnly, kRebuild, kCertain, "apex"},
    {"install APEX with --cpp_ext", "", kCpuOnly, kRebuild, kCertain, "apex"},
    {"fused_weight_gradient_mlp_cuda module is not found", "", kCpuOnly, kRebuild, kCertain, "apex"},
    {"ot compiled with GPU support", "Not compiled|Error: ", kCpuOnly, kRebuild},
    {"Not compiled with CUDA support", "", kCpuOnly, kRebuild},
    {"implementation for device cuda", "not found", kCpuOnly, kRebuild, kCertain, "mmcv"},
    {"wasn't build with CUDA support", "", kCpuOnly, "Install the wheel for this PyTorch: {rebuild}.", kLikely,
     "xformers"},
    {"wasn't built with CUDA support", "", kCpuOnly, "Install the wheel for this PyTorch: {rebuild}.", kLikely,
     "xformers"},
    {"Could not run 'torchvision::", "'CUDA' backend", kCpuOnly,
     "Install it from the index that PyTorch came from: {rebuild}.", kLikely, "torchvision"},
    {"CUDA extension not installed", "", kCpuOnly, kRebuild, kLikely},
    {"a CUDA-enabled jaxlib is not installed", "", "jax is installed without its CUDA plugin",
     "Run `{install} --upgrade \"jax[cuda12]\"`."},
    {"CUDA Setup failed despite", "", "bitsandbytes finds no library of its own that fits this CUDA and system",
     kBitsandbytes, kLikely},
    {"bitsandbytes was compiled without GPU support", "",
     "bitsandbytes finds no library of its own that fits this CUDA and system", kBitsandbytes, kLikely},
    {"libbitsandbytes_cpu.so: undefined symbol", "", "bitsandbytes fell back to its library for the CPU", kBitsandbytes,
     kLikely},
    {"libbitsandbytes_cuda", R"((?:not find|not found|Missing|binary not)[^.]*libbitsandbytes_cuda(\d+))",
     "this release of bitsandbytes has no library for CUDA {1}", kBitsandbytes, kLikely},
    {"'CUDAExecutionProvider' is not in available provider", "",
     "the onnxruntime that is installed is the one for the CPU",
     "Run `{uninstall} onnxruntime onnxruntime-gpu`, then `{install} onnxruntime-gpu`.", kLikely},
    {"has no attribute 'StandardGpuResources'", "", "the faiss that is installed is the one for the CPU",
     "Run `{uninstall} faiss-cpu`, then `conda install -c pytorch faiss-gpu`.", kLikely},
    {"installed CPU version PaddlePaddle", "", "the paddlepaddle that is installed is the one for the CPU",
     "Run `{uninstall} paddlepaddle`, then `{install} paddlepaddle-gpu`."},
    {"Error: ",
     R"((?i)^\S*Error: [^.]{0,60}(?:(?:compiled|built) without|not (?:been )?(?:compiled|built) with) (?:CUDA|GPU))",
     kCpuOnly, kRebuild, kLikely},
    {"No GPU/TPU found, falling back to CPU", "", "jax is installed without its CUDA plugin, or sees no GPU",
     "Run `{install} --upgrade \"jax[cuda12]\"`.", kLikely},
    {"apex was installed without --c", "", kCpuOnly, kRebuild, kCertain, "apex"},
    {"'faiss' has no attribute", R"(attribute '\w*[Gg]pu)", "the faiss that is installed is the one for the CPU",
     "Run `{uninstall} faiss-cpu`, then `conda install -c pytorch faiss-gpu`.", kLikely},
    {"'cv2.cuda' has no attribute", "", "the opencv-python of the package index has no CUDA code",
     "Build OpenCV and opencv_contrib with -DWITH_CUDA=ON, after `{uninstall} opencv-python`.", kLikely},
    {"cget_col_row_stats", "", "bitsandbytes fell back to its library for the CPU", kBitsandbytes, kLikely},
    {"'NoneType' object has no attribute 'c", R"(attribute 'c(?:quantize|dequantize|adam|igemm)\w+')",
     "bitsandbytes finds no library of its own that fits this CUDA and system", kBitsandbytes, kLikely},
    {"There is no registered Platform called", "CUDA|OpenCL", "OpenMM's GPU plugin is not installed, or did not load",
     "Run `{install} \"openmm[cuda12]\"`. `Platform.getPluginLoadFailures()` says why a plugin did not load.", kLikely},
    {"Unsupported device target GPU", "", "this MindSpore is the one for the CPU, or does not find its CUDA",
     "Install its build for your CUDA, and put that CUDA's lib64 in LD_LIBRARY_PATH.", kLikely},
    {"no platforms that are instances of gpu", "", "jax is installed without its CUDA plugin, or sees no GPU",
     "Run `{install} --upgrade \"jax[cuda12]\"`.", kLikely},
    {"with arguments from the 'CUDA' backend", R"(Could not run '(?:[^aq]\w*|a[^t]\w*)::)", kCpuOnly, kRebuild,
     kLikely},
    {"No operator found for 'memory_efficient", "", "this xformers has no kernel for this GPU and PyTorch",
     "Install the wheel for this PyTorch: {rebuild}. The lines below the error give each kernel's reason.", kPossible,
     "xformers"},
    {"CUDA SETUP: Setup Failed", "", "bitsandbytes finds no library of its own that fits this CUDA and system",
     kBitsandbytes, kLikely},
    // Each package has words of its own for this.
    {": ",
     R"((?i)^\S*(?:Error|Exception): [^.]{0,60}(?:device \W?(?:gpu|cuda)\W? is not supported|(?:no|without) (?:cuda|gpu) support|)"
     R"((?:cuda|gpu) (?:support|backend|extensions?|kernels?|ops) (?:is |was |are )?(?:not (?:enabled|available|built|compiled|installed)|disabled|unavailable)))",
     "the build of {package} that is installed has no GPU code",
     "Uninstall it, and install its build for CUDA, whose name often ends in `-gpu` or `-cu12`. If there is none, with "
     "CUDA_HOME set run {rebuild}.",
     kLikely},
};

constexpr KnownMessage kOtherBuilds[] = {
    {"execution provider is not enabled", "CUDA", "the onnxruntime that is loaded is the one for the CPU",
     "Uninstall every onnxruntime package that `pip list` shows, and install only the one for CUDA, as with `{install} "
     "onnxruntime-gpu`.",
     kLikely},
    {"LightGBMError", "Tree Learner was not enabled", "lightgbm was built without its GPU code",
     "Run `{install} --force-reinstall --no-deps --no-binary lightgbm -C cmake.define.USE_GPU=ON lightgbm`, or with "
     "USE_CUDA."},
};

const RegisteredPart kOtherBuildsPart({"deps/built-without-gpu", [](Case& c) { report_known(c, kOtherBuilds); }});

void explain(Case& c) { report_known(c, kMessages); }

const Registered kRule({
    .id = "python/cuda-not-built",
    .cause = "The package is installed without CUDA code for this machine. Many builds leave it out silently when they "
             "see no GPU or no toolkit, as under `docker build`.",
    .repair = "Build it again with CUDA_HOME set and FORCE_CUDA=1, or install its wheel for CUDA.",
    .avoid = "Reinstalling without `--no-cache-dir`, which takes the same wheel again.",
    .explain = explain,
    .supersedes = {"link/*"},
});

}  // namespace gpumake::rules::python_cuda_not_built
