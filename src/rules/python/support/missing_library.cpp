#include "rules/python/support/missing_library.h"

#include <array>

#include "rules/python/support/import_fault.h"

namespace gpumake {
namespace {

struct LibrarySource {
  std::string_view library;  // How its name starts.
  std::string_view wheel;    // NVIDIA's, without the ending for the CUDA version.
  std::string_view debian;
  int oldest = 0;  // The first major version that the wheel has; 0 where the file's number is not that version.
};

// From the file lists of NVIDIA's wheels and Debian's packages.
constexpr std::array kLibrarySources = std::to_array<LibrarySource>({
    {"libcudnn", "nvidia-cudnn", "", 8},
    {"libnccl", "nvidia-nccl", "", 2},
    {"libcusparseLt", "nvidia-cusparselt", ""},
    {"libnvshmem", "nvidia-nvshmem", "", 3},
    {"libcutensor", "cutensor", "", 1},
    {"libnvinfer", "tensorrt", "", 10},
    {"libGL.so", "", "libgl1"},
    {"libEGL.so", "", "libegl1"},
    {"libglib-2.0", "", "libglib2.0-0"},
    {"libgthread-2.0", "", "libglib2.0-0"},
    {"libSM.so", "", "libsm6"},
    {"libXrender.so", "", "libxrender1"},
    {"libgomp.so", "", "libgomp1"},
    {"libnuma.so", "", "libnuma1"},
    {"libibverbs.so", "", "libibverbs1"},
    {"libopenblas.so", "", "libopenblas0"},
    {"libmpi", "", "libopenmpi-dev"},
    {"libavutil.so", "", "ffmpeg"},
    {"libavcodec.so", "", "ffmpeg"},
    {"libavformat.so", "", "ffmpeg"},
    {"libavdevice.so", "", "ffmpeg"},
    {"libsndfile.so", "", "libsndfile1"},
    {"libsox.so", "", "libsox3"},
    {"libX11.so", "", "libx11-6"},
    {"libXext.so", "", "libxext6"},
    {"libxcb.so", "", "libxcb1"},
    {"libGLU.so", "", "libglu1-mesa"},
    {"libvulkan.so", "", "libvulkan1"},
    {"libOpenCL.so", "", "ocl-icd-libopencl1"},
    {"libaio.so", "", "libaio-dev"},
    {"libOSMesa.so", "", "libosmesa6"},
    {"libcrypt.so.1", "", "libcrypt1"},
    {"libssl.so.1.1", "", "libssl1.1"},
    {"libusb-1.0", "", "libusb-1.0-0"},
    {"libomp.so", "", "libomp-dev"},
    {"libc.musl", "", "musl"},
    {"libsndio.so", "", "libsndio-dev"},
    {"libportaudio.so", "", "libportaudio2"},
    {"libturbojpeg.so", "", "libturbojpeg"},
});

constexpr const char* kMissesDll =
    "{package} needs a DLL that Windows does not find, as when it was built for another CUDA or PyTorch";
constexpr const char* kOtherWheel =
    "Install Microsoft's Visual C++ Redistributable, and the CUDA that it was built for. Python 3.8 and later ignore "
    "PATH "
    "for DLLs, so pass their folders to `os.add_dll_directory` before the import. Or make it fit this CUDA and "
    "PyTorch: run {rebuild}. "
    "`gpumake doctor --python` names a missing DLL of CUDA or PyTorch.";

constexpr const char* kKnowsOtherNames =
    "Install CUDA, and put its libraries' folder in LD_LIBRARY_PATH, or PATH on Windows. An old release knows only old "
    "CUDAs: take a newer one, or the sources from its repository.";

constexpr KnownMessage kMissingDlls[] = {
    {"[WinError 126]", R"(Error loading "[^"]*torch.lib.+?(\w+\.dll))",
     "PyTorch's {1} needs a DLL that Windows does not have",
     "Install Microsoft's Visual C++ Redistributable, and then the latest PyTorch: `{install} --upgrade "
     "--force-reinstall torch`.",
     kLikely},
    {"DLL load failed", "initialization routine failed|初始化例程失败",
     "a DLL of {package} does not start, as with an old Visual C++ runtime or a CPU without AVX",
     "Install the latest Visual C++ Redistributable, and import {package} before other packages. On an old CPU, take "
     "an older release.",
     kLikely},
    {"DLL load failed", "", kMissesDll, kOtherWheel, kLikely},
    {"OSError: [WinError 126]", "", kMissesDll, kOtherWheel, kLikely},
    {"(or one of its dependencies)", "Could not find module", kMissesDll, kOtherWheel, kLikely},
    {"LoadLibrary failed with error 126", "", kMissesDll,
     "Install the CUDA and cuDNN that this release was built for, and put their `bin` folders on PATH.", kLikely},
    {".dll", R"((?:Could not (?:locate|find|load library|load dynamic library)|Library) '?(\w+\.dll))",
     "{package} needs {1}, which Windows does not find",
     "Install what has it, such as the version of CUDA or cuDNN that the name ends in, and put its `bin` folder on "
     "PATH. Or take a release "
     "for the version that you have."},
    {"Unable to load any of {libcudnn", R"(\.so\.(\d+))", "{package} needs cuDNN {1}, which the loader does not find",
     "Run `{install} \"nvidia-cudnn-cu12=={1}.*\"`, and put nvidia/cudnn/lib of site-packages in LD_LIBRARY_PATH."},
    {"Library not loaded: ", R"(dlopen\(.*Library not loaded: \S*?([\w.+-]+\.dylib))",
     "{package} needs {1}, which the loader does not find",
     "Install what has that library. If it is in another folder, name that in DYLD_LIBRARY_PATH. Or build it here: "
     "{rebuild}."},
    {"Cannot dlopen some GPU libraries", "",
     "TensorFlow does not find the CUDA and cuDNN libraries that it was built for",
     "Run `{install} \"tensorflow[and-cuda]\"`. Before 2.14, install the versions of its table of tested builds with "
     "conda.",
     kPossible},
    {"Failed to create CUDAExecutionProvider", "",
     "onnxruntime does not find the CUDA and cuDNN libraries that it was built for",
     "Run `{install} \"onnxruntime-gpu[cuda,cudnn]\"`, and import torch or call `onnxruntime.preload_dlls()` first.",
     kPossible},
    {"CUDA_PATH is set but CUDA wasn", "",
     "onnxruntime does not find the CUDA and cuDNN libraries that it was built for",
     "Run `{install} \"onnxruntime-gpu[cuda,cudnn]\"`, and import torch or call `onnxruntime.preload_dlls()` first.",
     kLikely},
    {". Is it installed?", R"(Unable to load (cu\w+)\.)", "JAX does not find {1}",
     "Run `{install} --upgrade \"jax[cuda12]\"`, and `unset LD_LIBRARY_PATH`."},
    {"Cannot load cudnn shared library", "", "Paddle does not find libcudnn.so",
     "Install cuDNN, as with `conda install cudnn`, and put its folder in LD_LIBRARY_PATH."},
    {"that Paddle depends on is not configured", R"(library \((\S+)\))", "Paddle does not find {1}",
     "Install the CUDA and cuDNN that this release was built for, and put their folders on PATH or in "
     "LD_LIBRARY_PATH."},
    {"Unable to load ", R"(Unable to load (EGL|OpenGL|OSMesa) library)",
     "PyOpenGL does not find the system's {1} library",
     "Run `sudo apt install libegl1 libgl1 libosmesa6`. On Windows and macOS, unset PYOPENGL_PLATFORM."},
    {"libcuda.so cannot found", "", "Triton does not find the driver's libcuda.so",
     "Run `sudo ldconfig FOLDER` with the folder that has it, such as /usr/lib64-nvidia. A container needs `--gpus "
     "all`."},
    {"[WinError 182]", "", "a DLL of {package} gets another OpenMP runtime than the one that it was built with",
     "Run `conda install -c defaults intel-openmp --force-reinstall`, or `{install} --force-reinstall torch`.",
     kLikely},
    {"Failed to load image Python extension", "",
     "torchvision was built for another PyTorch or CUDA, or misses libjpeg or libpng",
     "Run {rebuild}. It matters only for torchvision.io.", kPossible, "torchvision"},
    {"(need by mindspore", "", "MindSpore does not find the libraries of a CUDA that it was built for",
     "Install one that it lists, as with `conda install cudatoolkit=11.6 cudnn`, and put its folder in "
     "LD_LIBRARY_PATH."},
    {"Error",
     R"((?i)^\S*Error: [^.]{0,30}\b(?:lib)?(cublas|cudart|cudnn|cufft|curand|cusolver|cusparse|nvrtc|nccl)\S* (?:shared )?library (?:was |is |could )?not (?:be )?found)",
     "{package} does not find the {1} library under the names that it knows", kKnowsOtherNames, kLikely},
    {"'NoneType' object has no attribute",
     R"(attribute '(cuda|cublas|cudnn|cufft|cusolver|cusparse|nvrtc|nvml|nccl)[A-Z])",
     "{package} does not find the {1} library under the names that it knows", kKnowsOtherNames, kLikely},
    {": image not found", R"(dlopen\((\S*lib\S+\.dylib))", "{package} needs {1}, which the loader does not find",
     "Install what has that library, and put its folder in DYLD_LIBRARY_PATH. macOS has no CUDA since 10.14.", kLikely},
    {".dll", R"((?i)not (?:find|found)[^.]{0,30}\b((?:msvcp|vcruntime|vcomp)\w+\.dll))",
     "{package} needs {1}, which Windows does not find", "Install Microsoft's Visual C++ Redistributable."},
    {"eglInitialize", "fail", "EGL does not find the NVIDIA driver's graphics libraries",
     "Start a container with NVIDIA_DRIVER_CAPABILITIES=all, or run `sudo apt install libnvidia-gl-VERSION` for your "
     "driver. WSL has none: use the package's CUDA renderer.",
     kLikely},
};

std::string library_missed_in(const Message& message) {
  if (message.says("cannot open shared object"))
    return captured(message.text, R"(([\w+.-]+\.so[\w.]*): cannot open shared object)");
  // A package that opens a library itself has words of its own.
  if (!message.says(".so") || !is_exception(message) ||
      !matches(message.text, "(?i)not (?:be )?(?:found|find|load|locate)|(?:unable|failed) to (?:find|load|open)") ||
      message.says_any({"version '", "undefined symbol", "nvrtc-builtins"}))
    return "";
  return captured(message.text, R"((?:^|[\s'"(])(lib(?:cu|nv|nccl|npp)[\w-]*\.so(?:\.\d+)*))");
}

std::string cure_for_separate_library(const Cures& cures, const std::string& package, const std::string& library,
                                      const LibrarySource& source) {
  const std::optional<int> major = source.oldest == 0 ? std::nullopt : to_int(captured(library, R"(\.so\.(\d+))"));
  const std::string pin = major ? fmt::format("=={}.*", *major) : "";
  // cuDNN 8 has no wheel for CUDA 13.
  const std::string wheel = fmt::format("{}-cu12", source.wheel);
  const std::string requirement =
      (major == source.oldest && source.library == "libcudnn" ? wheel : cures.name_for_cuda(wheel)) + pin;
  const std::string how = major && *major < source.oldest
                              ? "from NVIDIA's archive"
                              : fmt::format("as with `{}`", cures.pip("install", '"' + requirement + '"'));
  return fmt::format(
      "Install that version, {}, and put its folder in LD_LIBRARY_PATH. Or take a release of {} for the one that you "
      "have.",
      how, cures.distribution_name(package));
}

// The libraries of a CUDA release can be had without its toolkit.
std::string way_to_get_runtime(const Cures& cures, const std::string& library, const std::string& cuda) {
  if (cuda.empty()) return "";
  if (cuda == "12") {
    const std::string name = captured(library, "(cudart|cublas|nvrtc|nvJitLink|cupti)");
    const std::string wheel = name == "cudart"                      ? "cuda-runtime"
                              : is_one_of(name, {"nvrtc", "cupti"}) ? "cuda-" + name
                                                                    : lower_case(name);
    return fmt::format(" `{}` brings that library alone.", cures.pip("install", "nvidia-" + wheel + "-cu12"));
  }
  const std::string release = cuda == "11" ? "11" : captured(library, R"(\.so\.((?:9|10)(?:\.\d)?))");
  return release.empty() ? "" : fmt::format(" `conda install cudatoolkit={}` brings its libraries alone.", release);
}

}  // namespace

std::string cure_for_missing_library(const Cures& cures, const std::string& package, const std::string& library) {
  if (starts_with_any(library, {"libcuda.so", "libnvidia-"}))
    return "It comes with the NVIDIA driver. Install that, or start the container with `--gpus all`.";
  if (matches(library, R"(^(?:lib)?(?:c10|torch)_cuda\.)"))
    return fmt::format("Import torch first. If that does not help, PyTorch is a build for the CPU: `{}`.",
                       cures.install_torch_for({}));
  if (matches(library, R"(^(?:lib)?(?:c10|torch\w*)\.(?:so|dll))"))
    return fmt::format("Import torch before it. If it then still fails, run {}.", cures.rebuild(package));
  const auto source = std::ranges::find_if(
      kLibrarySources, [&](const LibrarySource& each) { return library.starts_with(each.library); });
  if (source != kLibrarySources.end() && !source->debian.empty())
    return fmt::format("Install the system's package: `sudo apt install {}`.", source->debian);
  // Debian names a library's package after the file and its number.
  if (matches(library,
              R"(^lib(?:X[a-z]+|ICE|xcb-[a-z]+|xkbcommon|tinfo|ncurses|ffi|gfortran|tbb|fontconfig|udev)\.so\.\d+$)"))
    return fmt::format("Install the system's package: `sudo apt install {}{}`.",
                       lower_case(captured(library, R"(^(.+)\.so)")), captured(library, R"((\d+)$)"));
  if (library.starts_with("libmkl_"))
    return "It is a part of MKL. With conda, install the release that the package was built for, most often an older "
           "one, as with `conda install \"mkl<2024.1\"`.";
  if (package == "torch")
    return fmt::format("Install PyTorch again with the libraries that it requires: `{}`.", cures.reinstall_torch());
  if (source != kLibrarySources.end()) return cure_for_separate_library(cures, package, library, *source);
  if (!matches(library, "^(?:lib)?(?:cu|nv|npp)"))
    return fmt::format(
        "Install what has that library. If it is there, put its folder in LD_LIBRARY_PATH, or run `sudo ldconfig` "
        "after a `make install`. Or run {}.",
        cures.rebuild(package));
  const std::string cuda =
      captured(library, R"(^(?:lib)?(?:cudart|cublas|cublasLt|nvrtc|nvJitLink|cupti)(?:\.so\.|64_)(9|1\d))");
  return fmt::format(
      "It was built for {}. Get a build for the CUDA that you have: {}. If you do "
      "have that CUDA, put its lib64 in LD_LIBRARY_PATH.{}",
      cuda.empty() ? "another CUDA" : "CUDA " + cuda, cures.rebuild(package), way_to_get_runtime(cures, library, cuda));
}

void explain_library_missing_at_import(Case& c) {
  report_known(c, kMissingDlls);
  const bool names_library =
      c.log.saying("cannot open shared object") != nullptr || c.log.saying("DLL load failed") != nullptr;
  for (const ImportFault& fault :
       names_library ? std::vector<ImportFault>() : import_faults(c, {ImportCause::kDidNotLoad})) {
    report_python(
        c, fault.messages,
        fmt::format(
            "the compiled module of {} did not load, most often for want of a library, and its wrapper hid the error",
            fault.top))
        .advise(
            "Install the CUDA and cuDNN that this release was built for, and on Windows the Visual C++ "
            "Redistributable. `gpumake doctor --python` names what is missing.")
        .unsure(fault.confidence);
  }
  const Messages messages = c.where([&](const Message& message) {
    // python/extension-not-built has what a package compiles into its own cache.
    return message.says(".so") && (!message.says("/.cache/") || message.says("/torch_extensions/")) &&
           (message.says_any({"Error:", "Error(", "tensorflow", "onnxruntime"}) ||
            c.log.saying("-packages") != nullptr) &&
           !library_missed_in(message).empty();
  });
  if (messages.empty()) return;
  const std::string library = library_missed_in(*messages.front());
  // PyTorch only loads an extension's library when the innermost frame is its `load_library`.
  const Paths frames = frames_before(c, *messages.front());
  const bool is_for_other =
      std::ranges::any_of(frames, [](const Path& frame) { return frame.ends_with("torch/_ops.py"); });
  std::string package = calling_package(c, *messages.front(), is_for_other ? Strings{"torch"} : Strings());
  if (package.empty()) package = installed_package_of(messages.front()->text);
  if (package.empty()) package = package_named_in(*messages.front());
  if (package.empty())
    package = installed_package_of(last_captured(c, "Could not load this library: /", R"(library: (\S+))"));
  if (matches(messages.front()->text, R"(-packages/\S+: cannot open shared object file: No such)")) {
    report_python(
        c, messages,
        fmt::format("{} was installed without its own {}, as when it was built for other versions", package, library))
        .advise(fmt::format("With the PyTorch and CUDA that you use installed, run {}.", cures_for(c).rebuild(package)))
        .unsure(kLikely);
    return;
  }
  // The loader gives a path only when the program did.
  if (matches(messages.front()->text, R"(/[\w.+-]+\.so: cannot open shared object file: No such)") &&
      !messages.front()->says("/torch_extensions/")) {
    report_python(c, messages,
                  fmt::format("the program loads {} by its path, and that file has not been built", library))
        .advise("Run the project's script or `make` for it, often in that file's folder, as its README says.")
        .unsure(kLikely);
    return;
  }
  if (messages.front()->says("/torch_extensions/")) {
    report_python(c, messages, fmt::format("{} was never built, because an earlier build of it failed", library))
        .advise("Delete ~/.cache/torch_extensions, and run it again in one process to see the compiler's error.")
        .unsure(kPossible);
    return;
  }
  report_python(c, messages,
                fmt::format("{} needs {}, which the loader does not find",
                            package.empty() ? "a compiled module" : package, library))
      .advise(cure_for_missing_library(cures_for(c), package, library));
}

}  // namespace gpumake
