// A build script that trips over something absent ends in an error of Python's own, such as a bare AssertionError. The
// code that the traceback quotes tells what it was looking for.
#include "diagnosis/rule_part.h"
#include "environment/providers.h"
#include "rules/dependency/support.h"
#include "rules/python/support/known_messages.h"

namespace gpumake::rules::python_setup_script_trips {

constexpr const char* kNoToolkit = "the build finds no CUDA toolkit, and trips over that";
constexpr const char* kGetToolkit =
    "Install a toolkit with nvcc, of PyTorch's CUDA version, and run {fitted}. A PyTorch for the CPU ignores "
    "CUDA_HOME.";
constexpr const char* kToolkitsFolder = "(?i)cuda_?(?:home|path|dir|root)|nvcc";

constexpr KnownMessage kWantsToolkit[] = {
    {"TypeError: ", "^TypeError: .*NoneType", kNoToolkit, kGetToolkit, kLikely, {}, kToolkitsFolder},
    {"AssertionError", "", kNoToolkit, kGetToolkit, kLikely, {}, R"(assert [^()]*(?:CUDA_HOME|nvcc)[\w ]*$)"},
    {"KeyError: 'CUDA", R"(^KeyError: '(CUDA_?(?:HOME|PATH|ROOT|DIR)\w*)')", "the code reads {1}, which is not set",
     "Install a CUDA toolkit, and set {1} to its folder, such as /usr/local/cuda."},
    {"path could not be located in", R"(The CUDA (\w+) path could not be located in (\S+))",
     "setup.py takes the folder above nvcc for the toolkit, and there is no {2}",
     "Set CUDAHOME and CUDA_HOME to a whole toolkit, such as /usr/local/cuda. If yours keeps {1} elsewhere, write that "
     "folder in setup.py's locate_cuda()."},
    {"cannot find the CUDA libraries", "Caffe2", "PyTorch's CMake files find no CUDA toolkit", kGetToolkit},
    {"No supported GPU compute capabilities found", "",
     "Numba finds no NVVM, the toolkit's compiler library, that fits",
     "Run `conda install -c conda-forge cuda-nvcc cuda-nvrtc`, or set CUDA_HOME to a toolkit that this Numba supports.",
     kLikely},
    {"Error",
     R"((?i)^\S*Error: [^.]{0,40}(?:(?:not|n't|unable to|failed to) (?:find|locate|detect) (?:the |a |any |\$env:|\$)?)"
     R"((?:cuda[ _](?:toolkit|install|home|path|compiler)|nvcc|cuda\W*(?:$|[.,]))|)"
     R"((?:cuda (?:toolkit|installation)|cuda_home|cuda_path|nvcc)\S* (?:is |was |could |can)?not (?:be )?(?:found|set|defined)))",
     "{package} finds no CUDA toolkit", kGetToolkit, kLikely},
    {"No library found under: ", R"(under: \S*?([\w.]+)(?: |$))",
     "Bazel's configuration expects {1}, which this toolkit does not have",
     "Use the CUDA version that this release names, or take its wheels, as with `{install} \"jax[cuda12]\"`, which "
     "need no build.",
     kLikely},
    {"error invoking 'nvcc", "", "{package} compiles with nvcc while it runs, and that is not on PATH",
     "Install a CUDA toolkit, and put its `bin` folder on PATH."},
    {"Permission denied: '", R"(denied: '(\S*nvcc)')", "the build may not start {1}",
     "Set CUDA_HOME to the one folder that holds bin/nvcc, of a toolkit that this user may read.", kLikely},
};

constexpr const char* kNoGpu = "the build of {package} asks PyTorch for a GPU, and it sees none";
constexpr const char* kShowGpu =
    "Build where `torch.cuda.is_available()` is true: with a driver, outside `docker build`, and with a PyTorch for "
    "CUDA (`{cuda_torch}`). Some packages take the architecture instead: {again --no-build-isolation FORCE_CUDA=1 "
    "TORCH_CUDA_ARCH_LIST=8.6}.";

constexpr KnownMessage kWantsGpu[] = {
    {"AssertionError", "", kNoGpu, kShowGpu, kLikely, {}, R"(assert torch\.cuda\.is_available\(\))"},
    {"Error: ",
     R"((?i)^\S*Error: (?:Found no NVIDIA driver|No CUDA GPUs|[^.]{0,30}(?:cuda|gpu) (?:is )?(?:not |un)avail))",
     kNoGpu, kShowGpu, kLikely},
    {": ",
     R"((?i)^\S*(?:Error|Exception): [^.]{0,40}(?:cpu\W?(?:version|only|mode|build)[\w ]* not (?:implemented|supported)|)"
     R"((?:requires?|needs?|only supports?) (?:an? )?(?:nvidia |cuda )?(?:gpu|cuda\W*$)|(?:cuda|gpu) is required|no (?:cuda |nvidia )?(?:device|gpu)))",
     kNoGpu, kShowGpu, kLikely},
};

constexpr KnownMessage kCopiedRefusal[] = {{"Cuda is not availabel", "", kNoGpu, kShowGpu, kLikely}};

constexpr KnownMessage kWantsClone[] = {
    {"package directory '", R"(package directory '([^']+)' does not exist)",
     "setup.py names the folder {1}, which is absent",
     "Run `git submodule update --init --recursive`, and install from the folder that has setup.py.", kLikely},
    {"Hint: It looks like a path", R"(File '([^']+)' does not exist)",
     "the requirements name the folder {1}, which is absent",
     "`cd` into the project, and run `git submodule update --init --recursive`.", kLikely},
    {"is not a valid editable requirement", R"((\S+) is not a valid)", "pip finds no folder {1}",
     "`cd` into the checkout that has it, and run `git submodule update --init --recursive`. For a package of the "
     "index, leave `-e` out.",
     kLikely},
    {"does not contain a CMakeLists.txt", "^does not contain",
     "a folder that the build needs is empty, as a submodule is until it is fetched",
     "Run `git submodule update --init --recursive` in a clone of the project.", kLikely},
};

// The program that Python could not start. Windows does not name it, so the call in the traceback must.
std::string program_not_started(const Case& c, const Message& message) {
  if (message.says("error: command '"))
    return captured(message.text, R"(command '([\w.+-]+)' failed: (?:No such|None))");
  if (!is_exception(message) || !message.says_any({"[Errno 2]", "[WinError 2]"})) return "";
  const std::string code = text_before(c, message, 16);
  if (!contains(code, "subprocess")) return "";
  const std::string named = captured(message.text, R"(: '([\w.+-]+)'$)");
  return !named.empty() ? named : captured(code, R"((?:run|call|check_output|Popen)\(\s*\[?\s*f?['"]([\w.+-]+)['" ])");
}

void explain_missing_program(Case& c) {
  const Messages messages = c.where([&](const Message& each) { return !program_not_started(c, each).empty(); });
  if (messages.empty()) return;
  const Message& message = *messages.front();
  const std::string program = program_not_started(c, message);
  const ToolProvider* provider = provider_of_tool(program);
  std::string advice = provider == nullptr ? "" : install_advice(c, provider->install, provider->elsewhere);
  if (is_one_of(program, {"cmake", "ninja", "swig", "patchelf", "meson"})) {
    advice = fmt::format("Run `{}`, then {}.", cures_for(c).pip("install", program), build_again(c, message));
  } else if (message.says("WinError") && is_one_of(program, {"bash", "sh", "which", "make", "uname", "ldconfig"})) {
    advice = "The package expects Linux: use WSL 2, or a wheel for Windows.";
  }
  report_python(c, messages, fmt::format("Python starts the program {}, which is not on PATH", program))
      .advise(advice.empty() ? fmt::format("Install {}, and put its folder on PATH.", program) : advice)
      .unsure(kLikely);
}

void explain_no_clone(Case& c) {
  const Message* failed = c.log.saying("CalledProcessError: Command '['git', '");
  if (failed == nullptr || c.is_claimed(*failed) ||
      !matches(failed->text, "'(?:rev-parse|describe|log|submodule)'.* 128"))
    return;
  report_python(c, {failed}, "the script asks git about the project, and this copy is not a git clone")
      .advise("Get the project with `git clone --recursive`, and run `" +
              cures_for(c).pip("install", "--no-build-isolation .") + "` there.")
      .unsure(kLikely);
}

void explain_no_gpu(Case& c) {
  // A slip of the pen that was copied from one setup.py to the next.
  if (c.log.saying("setup.py") == nullptr && c.log.saying("Cuda is not availabel") != nullptr) {
    report_known(c, kCopiedRefusal);
    return;
  }
  const Messages errors = c.where(is_exception);
  // python/torch-arch-list has the error of PyTorch's own build code, and where the project is at hand its gates tell.
  if (errors.empty() || !is_in_build_script(c, *errors.front()) || c.log.saying("_get_cuda_arch_flags") != nullptr ||
      c.options.ran_here || exists("setup.py"))
    return;
  report_known(c, kWantsGpu);
}

const RegisteredPart kToolkitPart({"python/cuda-home", [](Case& c) { report_known(c, kWantsToolkit); }});
const RegisteredPart kGpuPart({"python/build-needs-gpu", explain_no_gpu});
const RegisteredPart kClonePart({"deps/missing-submodule", [](Case& c) { report_known(c, kWantsClone); }});
const RegisteredPart kProgramPart({"deps/missing-tool", explain_missing_program});
const RegisteredPart kNoClonePart({"deps/not-a-clone", explain_no_clone});

}  // namespace gpumake::rules::python_setup_script_trips
