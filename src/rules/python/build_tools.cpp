// Causes of other families as they show under pip, whose user has no command line or build file to change.
#include "diagnosis/rule_part.h"
#include "rules/dependency/support.h"
#include "rules/python/support/known_messages.h"

namespace gpumake::rules::python_build_tools {

constexpr const char* kBuildTools =
    "Install Visual Studio's Build Tools with the \"Desktop development with C++\" workload, or take versions of "
    "Python and {package} that have a wheel.";
constexpr const char* kNativeTools =
    "Open the \"x64 Native Tools Command Prompt\", run `set DISTUTILS_USE_SDK=1`, and install again there. If there is "
    "none, install Visual Studio's Build Tools.";
constexpr const char* kNoCl = "the build cannot start Visual Studio's cl.exe, which is not on this window's PATH";
constexpr const char* kInstallGcc =
    "Install one, as with `sudo apt install build-essential` or `conda install gxx`, and install again.";

constexpr KnownMessage kNoCompiler[] = {
    {"Microsoft Visual C++ 14.", "is required",
     "no wheel fits, so pip compiles {package}, and there is no C++ compiler", kBuildTools},
    {"Unable to find vcvarsall.bat", "", "no wheel fits, so pip compiles {package}, and there is no C++ compiler",
     kBuildTools},
    {"Could not locate a supported Microsoft Visual C++", "",
     "{package} compiles itself when it is used, and finds no C++ compiler", kBuildTools},
    {"CMAKE_C_COMPILER not set", "", "CMake finds no compiler to build {package} with",
     "On Windows install Visual Studio's Build Tools with the C++ workload; on Linux, `sudo apt install "
     "build-essential`."},
    {"unable to execute '", R"(unable to execute '([\w/.-]*(?:gcc|g\+\+|clang)[\w+.-]*)')",
     "the build asks for the compiler {1}, which is not installed", kInstallGcc},
    {"failed: No such file", R"(command '([\w/.-]*(?:gcc|g\+\+|clang)[\w+.-]*)' failed: No such)",
     "the build asks for the compiler {1}, which is not installed", kInstallGcc},
    {"cannot execute 'cc1plus'", "", "gcc is installed without the g++ of its version", kInstallGcc},
    {"error trying to exec 'cc1plus'", "", "gcc is installed without the g++ of its version", kInstallGcc},
    {"Failed to find C compiler", "", "Triton compiles a helper when it starts, and finds no C compiler", kInstallGcc},
    {"Could not find MSVC/GCC/CLANG installation", "",
     "the project compiles its operators when it starts, and does not find Visual Studio in the folders that it knows",
     "Install the Build Tools with the C++ workload, and start Python in the \"x64 Native Tools Command Prompt\"."},
};

constexpr KnownMessage kClOffPath[] = {
    {"CreateProcess failed: The system cannot find", "", kNoCl, kNativeTools, kLikely},
    {"Error checking compiler version for cl", R"(for cl: \[WinError 2\])", kNoCl, kNativeTools, kLikely},
    {"command 'cl.exe' failed: None", "", kNoCl, kNativeTools},
    {"DISTUTILS_USE_SDK is not set", "", "PyTorch does not build in a Visual Studio prompt without DISTUTILS_USE_SDK",
     "Run `set DISTUTILS_USE_SDK=1` in that Native Tools prompt, and install again."},
    // What Ninja says next, when it could not start a command.
    {"ninja: fatal: ReadFile: The handle is invalid", "", kNoCl, kNativeTools, kLikely},
    {"error: [WinError 2]", "^error", kNoCl, kNativeTools, kPossible},
    {"link: extra operand", "", "the `link` of MSYS, Git or Cygwin comes before Visual Studio's linker on PATH",
     kNativeTools},
};

constexpr KnownMessage kNoToolset[] = {
    {"No CUDA toolset found", "", "the Visual Studio that CMake's generator uses has no CUDA integration",
     "In the \"x64 Native Tools Command Prompt\", run `set CMAKE_GENERATOR=Ninja` and {again}. Or run the "
     "toolkit's installer again with \"Visual Studio Integration\"."},
};

void explain_no_compiler(Case& c) {
  // A failed `which` is only a wrapper to the other rules.
  if (const Message* which = c.log.saying("['which', 'c++']' returned"))
    report_python(c, {which}, "PyTorch finds no C++ compiler to build the extension with").advise(kInstallGcc);
  if (is_python_build(c) || log_mentions(c, R"(Traceback|Visual C\+\+ 14\.|RuntimeError: |^error: command ')"))
    report_known(c, kNoCompiler);
}

void explain_cl_off_path(Case& c) {
  if (!is_python_build(c) &&
      !log_mentions(c, "link: extra operand|compiler version for cl|DISTUTILS_USE_SDK|command .cl.exe"))
    return;
  // A failed `where cl` is only a wrapper to the other rules.
  if (const Message* where = c.log.saying("['where', 'cl']' returned")) {
    report_python(c, {where}, kNoCl).advise(kNativeTools);
  } else {
    report_known(c, kClOffPath);
  }
}

void explain_no_toolset(Case& c) {
  if (Report* report = is_python_build(c) ? report_known(c, kNoToolset) : nullptr)
    report->claim(c.saying({"CMakeDetermineCompilerId.cmake"}));
}

// PyTorch compiles C++ with CXX, and hands CC to nvcc as its host compiler.
void explain_old_compiler(Case& c) {
  if (!is_python_build(c)) return;
  const Messages messages = c.where([](const Message& message) {
    const bool lacks_header =
        matches(message.text, R"(\.\w+:\d+:\d+: [^:]+: +(?:filesystem|optional|variant|string_view|charconv): )");
    return lacks_header ||
           message.says_any({"with a too old version of GCC", "is less than the minimum required version by CUDA"}) ||
           (message.is_error() && message.says("unrecognized command") && message.says("-std=c++"));
  });
  if (messages.empty()) return;

  report_python(c, messages, "the default gcc is too old for this package's C++")
      .advise(fmt::format("Install a newer one that the toolkit accepts, and name it in both variables: run {}.",
                          install_again(c, *messages.front(),
                                        {.options = "--no-build-isolation", .settings = "CC=gcc-10 CXX=g++-10"})));
}

constexpr KnownMessage kNewCompiler[] = {
    {"greater than the maximum required version by CUDA", R"(version of \S+ \(([\d.]+)\).* by CUDA (\d+\.\d+))",
     "PyTorch refuses g++ {1}, which is too new for CUDA {2}",
     "Run the install again with `gpumake exec --` in front, which sets CC and CXX to a compiler that fits, or prints "
     "the command that installs one."},
};

constexpr KnownMessage kOldGlibc[] = {
    {"GLIBC_", R"(GLIBC_([\d.]+)' not found \(required by \S*-packages/)",
     "{package} was built on a system with glibc {1}, and this one's is older",
     "Build it here: {rebuild}. Or take an older release, or a newer system or container."},
};

constexpr KnownMessage kOldLibrary[] = {
    {"' not found (required by",
     R"(^\w+Error: (\S+): version .((?:GOMP|GFORTRAN|OPENSSL|LIBFFI|LIBTIFF|ZLIB|lib)[\w.]*)' not found)",
     "{1} is loaded, and is too old to have {2}",
     "Put a newer copy of that library first, with LD_PRELOAD, or upgrade the package that brought this one. See that "
     "LD_LIBRARY_PATH holds no old copy."},
};

// A setup.py that stops with words of its own.
void explain_refusal(Case& c) {
  const Messages messages = c.where([&](const Message& message) {
    const Paths frames = is_exception(message) ? frames_before(c, message) : Paths();
    return !frames.empty() && name_of(frames.back()) == "setup.py" && matches(message.text, R"(: +\w+ \w+ \w+)") &&
           matches(text_before(c, message, 1), R"((?:^| )(?:raise|assert) )");
  });
  if (messages.empty()) return;
  report_python(c, messages, "setup.py stops at a check of its own: " + captured(messages.front()->text, ": +(.*)"))
      .advise("Meet what it asks for. The project's README lists the systems and versions that it supports.")
      .unsure(kLikely);
}

constexpr const char* kNoCache = "Run {again --no-cache-dir}, which does not hold the whole file in memory.";

constexpr KnownMessage kInstallerOutOfMemory[] = {
    {"MemoryError",
     "",
     "pip ran out of memory while it put a large wheel in its cache",
     kNoCache,
     kLikely,
     {},
     R"(pip[/\\]_vendor)"},
    {"Killed",
     "",
     "pip ran out of memory while it put a large wheel in its cache",
     kNoCache,
     kLikely,
     {},
     R"((?:\.whl \([\d.]+ ?[MG]B\)|[MG]B/s(?: eta \S+)?|Collecting torch\S*)$)"},
};

constexpr KnownMessage kLongPath[] = {
    {"error: could not create 'build", R"(^error: could not create 'build\\[^']{100,}': No such file)",
     "a path in the build is longer than the 260 characters that Windows allows",
     "Turn on LongPathsEnabled in the registry, or run `mkdir C:\\t` and `set TMP=C:\\t`, and install again.", kLikely},
};

// CMake's paragraph is often pasted without its first line.
constexpr KnownMessage kNoArchitectures[] = {
    {"CMAKE_CUDA_ARCHITECTURES must be non-empty", "^CMAKE_CUDA",
     "CMake could not work out a GPU architecture, as when nvcc does not work",
     "Name yours and the compiler: run {again CUDAARCHS=86 CUDACXX=/usr/local/cuda/bin/nvcc}.", kLikely},
};

constexpr KnownMessage kOtherCompiler[] = {
    {"may be ABI-incompatible with PyTorch", R"(Your compiler \(([^)]+)\))", "{1} is too old for PyTorch's extensions",
     "Install a newer one, and run {again --no-build-isolation CC=gcc-9 CXX=g++-9}.", kPossible},
};

constexpr const char* kNoPythonConfig = "{package} does not find python3-config, which comes with Python's headers";
constexpr const char* kInstallHeaders = "Run `sudo apt install python3-dev`, with this Python's version in the name.";

constexpr KnownMessage kNoHeaders[] = {
    {"-config not found", R"(python[\d.]*-config not)", kNoPythonConfig, kInstallHeaders},
    {"AssertionError", "", kNoPythonConfig, kInstallHeaders, kLikely, {}, R"(assert .*py(?:thon)?3?_config)"},
};

const RegisteredPart kNoHeadersPart({"python/headers-missing", [](Case& c) { report_known(c, kNoHeaders); }});
const RegisteredPart kOtherCompilerPart({"host/compiler-too-old", [](Case& c) { report_known(c, kOtherCompiler); }});
const RegisteredPart kArchitecturesPart({"cmake/architectures-empty",
                                         [](Case& c) { report_known(c, kNoArchitectures); }});
const RegisteredPart kMemoryPart({"host/out-of-memory", [](Case& c) { report_known(c, kInstallerOutOfMemory); }});
const RegisteredPart kLongPathPart({"msvc/path-too-long", [](Case& c) { report_known(c, kLongPath); }});
const RegisteredPart kRefusalPart({"project/own-check", explain_refusal});
const RegisteredPart kOldLibraryPart({"runtime/wrong-library", [](Case& c) { report_known(c, kOldLibrary); }});
const RegisteredPart kNewCompilerPart({"host/compiler-too-new", [](Case& c) { report_known(c, kNewCompiler); }});
const RegisteredPart kOldGlibcPart({"host/runtime-too-old", [](Case& c) { report_known(c, kOldGlibc); }});
const RegisteredPart kNoCompilerPart({"host/compiler-not-found", explain_no_compiler});
const RegisteredPart kOldCompilerPart({"host/compiler-too-old", explain_old_compiler});
const RegisteredPart kClOffPathPart({"msvc/cl-not-on-path", explain_cl_off_path});
const RegisteredPart kNoToolsetPart({"msvc/no-cuda-toolset", explain_no_toolset});

}  // namespace gpumake::rules::python_build_tools
