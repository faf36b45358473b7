// What CMake, Ninja, MSBuild, Meson, Bazel, autoconf and FFmpeg's configure say of the way that they were set up, in
// their own words.
#include "rules/dependency/support.h"
#include "rules/support/known_errors.h"

namespace gpumake::rules::configure_setup {

constexpr std::string_view kPointAtNvcc =
    "Give nvcc's whole path, which `which nvcc` shows, or put the toolkit's bin folder on PATH and give none. Then "
    "configure in a new build folder.";
constexpr std::string_view kUnknownLayout = "CMake runs nvcc, and cannot tell the toolkit's folders from its output";
constexpr std::string_view kRealNvcc =
    "Pass -DCMAKE_CUDA_COMPILER with the nvcc in the toolkit's own bin folder, not a link or a wrapper, use a current "
    "CMake, and configure in a new build folder.";
constexpr std::array kOfNvcc = std::to_array<KnownError>({
    {"is not a full path", R"(CMAKE_CUDA_COMPILER: (\S.*?) is not a full path)",
     "CMake is told that nvcc is {}, and there is no such program", kPointAtNvcc},
    {"environment variable CUDACXX", "", "CUDACXX names an nvcc that is not there", kPointAtNvcc},
    {"Failed to extract nvcc implicit link line", "", kUnknownLayout, kRealNvcc},
    {"Couldn't find CUDA library root", "", kUnknownLayout, kRealNvcc},
});

constexpr std::string_view kNewerCMake =
    "Install a newer CMake, as with `pip install cmake`, and configure in a new build folder.";
constexpr std::array kOfOldCMake = std::to_array<KnownError>({
    {"Unrecognized \"version\" field", "", "this CMake is too old for the project's presets", kNewerCMake},
    {"install TARGETS given no", "given no (?:LIBRARY|RUNTIME|ARCHIVE) DESTINATION",
     "the project relies on install()'s default folders, which came with CMake 3.14", kNewerCMake},
    {"no known features for", "", "this CMake does not know this compiler", kNewerCMake},
    {"ninja: fatal: ninja version", "incompatible", "this Ninja is older than the build files need",
     "Install a newer one, as with `pip install ninja`."},
    {"multiple outputs aren't (yet?) supported", "", "this Ninja is older than the build files need",
     "Install Ninja 1.10 or later, as with `pip install ninja`."},
});

constexpr std::string_view kNoSources =
    "Run `git submodule update --init --recursive`, and see that the folder which the list searches has the sources.";
constexpr std::array kOfLists = std::to_array<KnownError>({
    {"Could not find toolchain file", R"(toolchain file: (\S+))", "CMAKE_TOOLCHAIN_FILE names {}, which is not there",
     "Give the file's whole path (for vcpkg, VCPKG_ROOT/scripts/buildsystems/vcpkg.cmake), in a new build folder."},
    {"No rule to make target", R"(CMakeFiles/([\w.+-]+)\.dir/(?:build|depend|requires)')",
     "CMake has written no rules for the target {}: it failed on that target, most often for missing sources",
     "Run `git submodule update --init --recursive`, configure in a new build folder, and read CMake's first error."},
    {"No target \"", R"re(generator expression.*No target "([^"]+)")re",
     "the target {} is used, and nothing has defined it",
     "Turn on the option that makes it, or install the package that brings it."},
    {"that is not in any export set", R"re(requires target "([^"]+)")re",
     "an installed target links {}, which is built here and not installed",
     "Turn on the install option of {}, use an installed copy of it, or turn the project's install off."},
    {"No SOURCES given", R"(target: (\S+))", "the target {} has no sources: its list of files is empty", kNoSources},
    {"Can not find target to add properties", R"(properties to: (\S+))",
     "the target {} is used, and nothing has defined it",
     "Turn on the option that makes it, or check out the submodule that brings it."},
    {"LOCATION property may not be read", "", "the project reads a target's LOCATION, which CMake 3 refuses",
     "Write $<TARGET_FILE:name> there, or take a later release of the project."},
    {"not set for imported target", R"re(target "([^"]+)")re",
     "the package behind {} has no library for this configuration",
     "Build the configuration that the package was built in, usually Release, or install it again whole."},
    {"CMake Error: Unknown argument", R"(argument (-\S+))",
     "cmake is given {}, which is no option of its configure step",
     "A setting needs -D in front. -j and --config belong to `cmake --build`."},
    {"LoadCache()", "", "CMake is pointed at a folder that it has not configured, or that has no CMakeLists.txt",
     "See in the README whether the project builds with CMake. If it does, run `cmake -S . -B build` first."},
    {"multiple rules generate", R"(generate (\S+))", "two targets write {}, which Ninja refuses",
     "Build only the static or only the shared library, or use another generator."},
    {"bad $-escape", "", "a flag has a `$(...)` of make's, which Ninja cannot read",
     "Use the generator \"Unix Makefiles\", or write the value out in that flag."},
    {"cannot find -l", R"(-l(TRUE|FALSE|ON|OFF|optimized|debug|PUBLIC|PRIVATE)\b)",
     "the word {} is in a list of libraries, so the linker takes it for one",
     "Find the variable that holds it in target_link_libraries, correct that, and configure in a new build folder."},
});

constexpr std::string_view kVisualStudioTools =
    "Install or repair the workload \"Desktop development with C++\" with a Windows SDK, and configure in its x64 "
    "Native Tools prompt, in a new build folder.";
constexpr std::array kOfCompilers = std::to_array<KnownError>({
    {"Failed to run MSBuild command", "", "CMake cannot run Visual Studio's MSBuild", kVisualStudioTools},
    {"MSB8041", "", "the project needs MFC, which is not installed",
     "Add \"C++ MFC\" for this toolset in the Visual Studio Installer."},
    {"TRK0005", R"re(Failed to locate: "([^"]+)")re", "MSBuild does not find {}", kVisualStudioTools},
    {"Nvda.Build.CudaTasks", "MSB40(?:62|18)", "CUDA's integration into Visual Studio is broken or incomplete",
     "Copy all four files of the toolkit's extras\\visual_studio_integration\\MSBuildExtensions into Visual Studio's "
     "BuildCustomizations folder, or run the CUDA installer again."},
    {"Unknown compiler(s)", R"(\[\[?'([^']+)')", "Meson finds no compiler such as {}",
     "Install it and put it on PATH; on Windows, use the x64 Native Tools prompt."},
    {"is unable to create an executable file", "", "the compiler fails on configure's trial program",
     "The end of config.log has its error. Check --extra-cflags and --extra-ldflags, and that the compiler runs."},
    {"invalid linker name", R"(-fuse-ld=([\w.-]+))", "the linker {} is not installed",
     "Install it, or take -fuse-ld out of the flags."},
    {"cannot find", R"(cannot find \S*(lib(?:asan|ubsan|tsan))[_.])", "the sanitizer's library {} is not installed",
     "Install the package of that name, or build without -fsanitize."},
    {"Unsupported NVHPC compiler", "", "nvcc is given a host compiler of the HPC SDK that it does not take",
     "Pass `-ccbin g++` or `-ccbin nvc++`, and unset CC if it names nvc."},
    {"cannot guess build type", "", "the project's config.guess is older than this machine's kind of processor",
     "Run `autoreconf -fi`, or pass --build=aarch64-unknown-linux-gnu or the like to configure."},
});

constexpr std::string_view kFlagOfOtherProcessor = "{} is for another kind of processor than this compiler's";
constexpr std::array kOfFlags = std::to_array<KnownError>({
    {"unrecognized command",
     R"(option '(-m(?:fpu=[\w-]+|float-abi=\w+|fp16-format=\w+|32|no-unaligned-access|cpu=\w+))')",
     kFlagOfOtherProcessor, "Take it out of the build's flags. 64-bit ARM has NEON without any flag."},
    {"does not support '-march=native'", "", "this clang cannot detect the processor",
     "Write -mcpu=native or the processor's name, or turn the project's NATIVE option off."},
    {"No such file",
     R"((?:cc|\+\+): error: (?:no such file or directory: ')?(/(?:W\d|[MOZ]\w{1,2}|EHsc|bigobj|utf-8|wd\d+|openmp|arch:\w+|std:\S+)):)",
     "gcc is given {}, an option of cl's",
     "Build with Visual Studio, or put that option under `if(MSVC)` in place of `if(WIN32)`."},
    {"Unknown option \"--", R"re(option "([^"]+)")re", "this configure script has no option {}",
     "The command is for another release of the project: see `./configure --help`."},
    {"is not defined for option", R"(Value '([^']* [^']*)' is not defined)",
     "several flags reach nvcc as the one word '{}'", "Remove the quotes around them; in CMake, make them a list."},
    {"missing argument to", R"(missing argument to '(-\w+)')",
     "{} is followed by nothing: a variable of the build is empty",
     "Set that variable, or install the package that fills it, and configure again."},
    {"unrecognized argument in option", R"(option '(-m[^']+)')", "this gcc does not know {}",
     "Use a newer gcc, or name this machine's processor in that flag."},
    {"nvcc fatal", "No input files specified", "nvcc is given no source: a variable or a pattern of files is empty",
     "Run the build from the project's own folder, and see that the command is on one line."},
});

constexpr std::array kOfPackages = std::to_array<KnownError>({
    {"/build: No such file", R"(/lib/modules/([^/]+)/build)", "the headers of the running kernel {} are not installed",
     "Install linux-headers-{} (kernel-devel on Fedora). WSL and containers cannot build kernel modules."},
    {"cuvid requested", "not found", "FFmpeg's configure does not find NVIDIA's codec headers",
     "Install nv-codec-headers, in the release for this FFmpeg, and put its lib/pkgconfig on PKG_CONFIG_PATH."},
    {"Cannot open module file", R"(file '(\w+)\.mod')", "the Fortran compiler does not find the module {}",
     "Add its folder with -I (for MPI, compile with mpif90). If it is the project's own, build with one job."},
    {"Unable to find libclang", "", "bindgen does not find libclang",
     "Install libclang-dev, or LLVM on Windows, and name its folder in LIBCLANG_PATH."},
    {"held broken packages", "", "apt cannot install these packages together",
     "Name the unmet dependencies in the command, at the versions that it lists. With NVIDIA's repository, remove the "
     "distribution's own CUDA packages first."},
});

const RegisteredPart kNvcc({"toolkit/nvcc-not-found", [](Case& c) {
                              if (c.files().files().empty()) report_known_errors(c, kOfNvcc);
                            }});
const RegisteredPart kOldCMake({"cmake/newer-than-installed", [](Case& c) { report_known_errors(c, kOfOldCMake); }});
const RegisteredPart kCompilers({"host/broken-compiler", [](Case& c) { report_known_errors(c, kOfCompilers); }});
const RegisteredPart kPackages({"deps/missing-package", [](Case& c) { report_known_errors(c, kOfPackages); }});

// After another error, a target that is missing or empty is only its result.
void explain_lists(Case& c) {
  const Message* first = first_error_if_unclaimed(c);
  if (first != nullptr) report_known_error(c, *first, kOfLists);
  if (first_real_error(c.log) == nullptr) report_known_errors(c, kOfLists);
}

// Beside the project, the rule itself finds the flag and drops it.
void explain_flags(Case& c) {
  if (c.files().files().empty()) report_known_errors(c, kOfFlags);
}

// bash shows the carriage return. Beside the project, the rule itself finds the script and mends it.
constexpr std::array kOfScripts = std::to_array<KnownError>({
    {"\\r'", R"(\$'[^']*\\r': (?:command not found|No such file))", "a shell script has Windows line ends"},
    {"^M: bad interpreter", "", "a shell script has Windows line ends"},
});

void explain_scripts(Case& c) {
  if (c.files().files().empty()) report_known_errors(c, kOfScripts);
}

const RegisteredPart kScripts({"project/script-line-ends", explain_scripts});
const RegisteredPart kLists({"cmake/list-mistake", explain_lists});
const RegisteredPart kFlags({"host/foreign-flag", explain_flags});

}  // namespace gpumake::rules::configure_setup
