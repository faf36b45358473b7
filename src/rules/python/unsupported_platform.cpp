#include "rules/python/support/known_messages.h"

namespace gpumake::rules::python_unsupported_platform {

constexpr const char* kUseLinux = "Use Linux, or WSL 2 on this machine, or a wheel that is built for Windows.";

constexpr const char* kOtherBits =
    "Use a 64-bit Python, take other Pythons' folders off PATH and PYTHONPATH, and run {reinstall}.";

constexpr KnownMessage kMessages[] = {
    {"No module named '", R"(^\w+Error: No module named '(fcntl|resource|pwd|grp|termios)')",
     "{package} imports {1}, which Windows does not have", kUseLinux},
    {"Unable to pre-compile async_io", "", "DeepSpeed's async_io operator needs libaio, which only Linux has",
     "On Linux install libaio-dev. Otherwise set DS_BUILD_AIO=0 and DS_BUILD_OPS=0, and install again."},
    {"only supports Linux", "", "{package} works only on Linux", kUseLinux},
    {"only supports Ampere GPUs or newer", "", "FlashAttention 2 needs a GPU of compute capability 8.0 or later",
     "Turn it off, as with attn_implementation=\"sdpa\", or run `{install} --no-build-isolation \"flash-attn<2\"` on "
     "Turing."},
    {"aio.lib", "LNK1181", "DeepSpeed's setup.py needs libaio and symbolic links, which Windows lacks or forbids",
     "Take a release that has a wheel for Windows (`{install} --only-binary deepspeed deepspeed`), or use WSL 2. To "
     "build it, set DS_BUILD_OPS=0 in an administrator's prompt.",
     kLikely},
    {"[WinError 193]", "", "a DLL that {package} loads is for another processor or system, or is damaged", kOtherBits,
     kLikely},
    {"incompatible architecture", R"(have '(\w+)', need '(\w+))",
     "{package} was built for {1}, and this Python is for {2}", "Run {rebuild}."},
    {"-Wstrict-prototypes", "'NoneType' object has no attribute 'split'",
     "setup.py reads Python's compiler flags, which it has only on Unix",
     "Delete the lines about `OPT` from setup.py, which only silence a warning. Or use WSL 2."},
    {"Error: ",
     R"((?i)^\S*Error: [^.]{0,60}(?:windows (?:is )?not (?:yet |currently )?supported|not (?:yet |currently )?support(?:ed on)? windows|only (?:supported|available|works) on linux))",
     "{package} does not work on this system", kUseLinux},
    {"DLL load failed", "not a valid Win32|不是有效的 Win32",
     "a DLL that {package} loads is for another processor or system, or is damaged", kOtherBits, kLikely},
    {"Error: ",
     R"((?i)^\S*Error: [^.]{0,60}(?:only (?:builds wheels for|supports?|runs on) (?:linux|x86)|unsupported (?:platform|operating system|os\b|architecture)|(?:macos|darwin|aarch64) is not supported))",
     "{package} does not work on this system", "Use Linux on x86-64, or WSL 2. Leave it out where it is optional.",
     kLikely},
    {"Distributed package doesn't have NCCL", "", "this PyTorch has no NCCL, as none for Windows, macOS or the CPU has",
     "Pass `backend=\"gloo\"` to init_process_group. On Linux, run `{cuda_torch}`."},
    {"without libuv support", "", "PyTorch for Windows has no libuv, which it asks for since 2.4",
     "Run `set USE_LIBUV=0`."},
    {"'MSVCCompiler' object has no attribute", "", "setup.py changes settings that only Unix compilers have",
     kUseLinux},
    {"module 'os' has no attribute", "attribute '(uname|fork|getuid|setsid|sysconf|sched_getaffinity|RTLD_\\w+)'",
     "{package} uses os.{1}, which this system does not have", kUseLinux},
    {"No module named 'torch._C._distributed", "",
     "this PyTorch was built without torch.distributed, as those for Jetson are",
     "Install a PyTorch that has it, or an older release of {package} that does not import it.", kLikely},
};

bool is_on_mac(const Case& c) {
  return c.log.facts.is_macos || std::ranges::any_of(c.log.messages, [](const Message& each) {
           return each.says_any({"/opt/homebrew/", "/private/var/folders/", "macosx_", "macosx-", "File \"/Users/",
                                 "/Library/Frameworks/"});
         });
}

constexpr KnownMessage kCrashes[] = {
    {"Illegal instruction", "", "a compiled module uses instructions that this CPU lacks, such as AVX",
     "`python -X faulthandler` names the module. Build it on this machine, or take an older release. On a Jetson, set "
     "OPENBLAS_CORETYPE=ARMV8.",
     kLikely},
};

void explain(Case& c) {
  report_known(c, kMessages);
  // CUDA's own "an illegal instruction was encountered" is in lower case.
  if (c.log.saying("import ") != nullptr || c.log.saying("python") != nullptr) report_known(c, kCrashes);
  const Messages messages = c.where([&](const Message& message) {
    if (is_exception(message) && matches(message.text, R"(: .*\b(?:CUDA|[CG]PU|nvcc)\b)") &&
        is_in_build_script(c, message))
      return true;
    return !is_quoted_code(message) &&
           message.says_any({"CUDA_HOME environment variable is not set", "nvcc was not found",
                             "bare_metal_version' is not", "Torch not compiled with CUDA"});
  });
  if (messages.empty() || !is_on_mac(c)) return;
  report_python(c, messages, "the package needs CUDA, which macOS does not have")
      .advise(
          "Leave it out of the requirements, and use the device `mps` or `cpu`. Or use a machine with an NVIDIA GPU.");
}

const Registered kRule({
    .id = "python/unsupported-platform",
    .cause = "The package does not work on this operating system or GPU.",
    .repair = "Leave it out where it is optional, or use a machine that it supports.",
    .avoid = "Other versions of CUDA or PyTorch.",
    .explain = explain,
    .supersedes = {"python/torch-cpu-only", "python/build-needs-gpu", "link/*", "runtime/library-not-found"},
});

}  // namespace gpumake::rules::python_unsupported_platform
