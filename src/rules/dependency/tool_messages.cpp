// Further ways in which autotools, CMake, package managers, compilers and linkers tell of a cause that has its own
// rule.
#include "rules/dependency/support.h"
#include "rules/support/known_errors.h"

namespace gpumake::rules::tool_messages {

constexpr std::string_view kMacroMissing = "autoconf lacks the macro {}, which another package brings";
constexpr std::string_view kInstallMacros =
    "Install pkg-config, libtool and autoconf-archive, or the development package that the macro is named for. Then "
    "run ./autogen.sh or `autoreconf -fi` again.";

constexpr std::array kOfTools = std::to_array<KnownError>({
    {"possibly undefined macro", R"(macro: (\w+))", kMacroMissing, kInstallMacros},
    {"configure: line", R"(line \d+: ['`]\s*((?:PKG|AX|AM|AC|LT|LIBCURL)_\w+)\()", kMacroMissing, kInstallMacros},
    {"'LIBTOOL' is undefined", "", "libtool is not installed", "Install libtool, and run `autoreconf -fi` again."},
    {"is missing on your system", R"('([\w.-]+)' is missing)",
     "the build wants to make its configure script again with {}", "Install automake, and run `autoreconf -fi`."},
    {"No CMAKE_Fortran_COMPILER", "", "CMake finds no Fortran compiler", "Install gfortran.", kCertain},
    {"No CMAKE_ASM_NASM_COMPILER", "", "CMake does not find nasm", "Install nasm.", kCertain},
    {"cannot find libdevice", "clang", "clang does not find a CUDA toolkit that it knows",
     "Pass --cuda-path with the toolkit's folder. If it is right, use a newer clang or an older toolkit."},
    {"is not a full path", R"(CMAKE_(?:C|CXX|Fortran)_COMPILER: (\S*(?:gcc|\+\+|cc|clang|fortran)[\w.-]*) is not)",
     "CMake is told to use the compiler {}, which is not there",
     "Install it, or correct CC, CXX or -DCMAKE_CXX_COMPILER, and configure in a new build folder.", kCertain},
    {"Could not find compiler set in environment variable", R"(variable (CC|CXX):)",
     "the variable {} names a compiler that is not there", "Install that compiler, or unset {}.", kCertain},
});

constexpr std::string_view kNoSuchPackage = "this system's repositories have no package {}";
constexpr std::string_view kFindPackage =
    "Refresh the lists (`apt update`), and search them: the name may differ in this release. CUDA, cuDNN and TensorRT "
    "need NVIDIA's repository.";

constexpr std::array kOfPackages = std::to_array<KnownError>({
    {"E: Unable to locate package", R"(package (\S+))", kNoSuchPackage, kFindPackage},
    {"Cannot locate rosdep definition", R"(for \[([\w-]+)\])",
     "the ROS package {} is neither in the workspace nor known to rosdep",
     "Clone it into the workspace's src folder, with its submodules. If it is a released package, run `rosdep "
     "update`."},
    {"cannot find -l", R"(-l(\w+::\w+))", "the CMake target {} was not defined, so the linker takes it for a library",
     "Call find_package for it before it is linked, and use a CMake and a package new enough to define it."},
    {"No rule to make target", R"(target [`']([\w:]+)-NOTFOUND')",
     "CMake has no file for {}, and links it all the same",
     "Install that library, or rebuild its package with that part, and configure in a new build folder."},
    {"LNK1104", R"((python\d+_d\.lib))", "a Debug build needs {}, which only Python's debug binaries have",
     "Build Release or RelWithDebInfo.", kCertain},
    {"not all dependencies are satisfied", R"(satisfied: (.*))", "configure does not find {}",
     "Install it in a version that this release takes, and see that pkg-config finds it. ffnvcodec is the repository "
     "nv-codec-headers."},
    {"No url found for submodule", R"(path '([^']+)')",
     "the repository has the submodule {}, and .gitmodules has no address for it",
     "Clone that project into the folder by hand, or remove the entry with `git rm --cached`."},
    {"cannot find package", R"re(package "([^"]+)" in any of)re", "Go does not find the package {}",
     "Keep the checkout under $GOPATH/src at that path, or use a Go with modules and run `go mod tidy`."},
    {"has no installation candidate", R"(Package '([^']+)')", kNoSuchPackage, kFindPackage},
    {"Error: Unable to find a match", R"(match: (\S+))", kNoSuchPackage, kFindPackage},
});

constexpr std::array kOfLinkers = std::to_array<KnownError>({
    {"DSO missing from command line", R"(/lib([\w+.-]+?)\.so[\d.]*: error adding)",
     "the program uses lib{}, which is not on its link line", "Add -l{} after the objects."},
});

constexpr std::array kOfOwners = std::to_array<KnownError>({
    {"detected dubious ownership", R"(at '([^']+)')", "git refuses {}, which belongs to another user",
     "Make the folder yours with chown. In a container, add it to git's safe.directory."},
    {"[Errno 13] Permission denied", R"(denied: '(\w[\w.-]*/[^']+)')", "the build has no permission to write {}"},
    {"Operation not permitted", R"(^(mknod|insmod|modprobe|mount): )", "{} needs root",
     "Run that step with sudo. In a container, run it on the host."},
    {"Is a directory", R"(open output file ([^\s:]+):)", "the linker cannot write {}: a folder has that name",
     "Build in a new, empty folder, or give the program another name.", kCertain},
    {"Is a directory", R"(^rm: cannot remove '([^']+)')", "the build cannot replace {}: a folder has that name",
     "Rename that folder, and build again."},
});

constexpr std::array kOfSchemas = std::to_array<KnownError>({
    {"has no field named", R"re(Message type "[\w.]+" has no field named "(\w+)")re",
     "the file has the field {}, which this build does not know: it is for another version or fork",
     "Build the version or fork that the file was written for, and see that no other copy is found first."},
});

constexpr std::string_view kForeignFlag =
    "this compiler does not know {}: it is a flag of another compiler, or of a later version";

constexpr std::array kOfFlags = std::to_array<KnownError>({
    {"unrecognized command", R"(error: unrecognized command[- ]line option '(-[^m'][^']*)')", kForeignFlag,
     "Take the flag out of the build files or CFLAGS, or use the compiler and version that the project names."},
    {"error: un", R"(error: (?:unknown argument:?|unsupported option) '(-[^']+)')", kForeignFlag,
     "Use the compiler and version that the project names, or take the flag out of the build files."},
    {"attempted static link of dynamic object", R"(object [`']([^']+)')",
     "the link is static, and {} is a shared library",
     "Take -static off the link line, or give it the library's .a file."},
    {"ld: unrecognized option", R"(option '([^']+)')", "this linker does not know {}",
     "Take the flag out of the build files, or use the linker that the project names."},
});

constexpr std::array kOfNvcc = std::to_array<KnownError>({
    {"LNK1", R"(LNK11(?:04|81).*['"\\](Program|Files\\[^'"]*)\.obj)", "a path with a space has no quotes around it",
     "Put quotes around the path under Program Files, in the linker's inputs or folders."},
    {"error: ", R"(error: (Files[/\\ ]\S*): No such file)", "a path with a space has no quotes around it",
     "Put quotes around the path under Program Files, or use its short form, C:/PROGRA~1."},
    {"No such file", R"(error: (\S+:-[LIl]\S+): No such file)", "flags are joined by colons, as in a search path: {}",
     "Part the flags in LDFLAGS or CFLAGS with spaces, and give each folder its own -L or -I."},
    {"Unknown option", R"(nvcc.*Unknown option '([^']+)')", "this nvcc does not know the option {}",
     "If it is the host compiler's, put -Xcompiler before it. If it is nvcc's own, the project is for another version "
     "of CUDA: check `nvcc --version`."},
});

constexpr std::array kOfPtxas = std::to_array<KnownError>({
    {"tmpxft_",
     R"(^ptxas .*(?:error|fatal) *: (Call has wrong number of parameters|Duplicate definition|Internal error))",
     "ptxas refuses the code that nvcc itself wrote ({}), which is a fault of this toolkit",
     "Use a newer CUDA toolkit."},
});

// cl warns of the encoding with C4819, which a paste often leaves out. Only a localised cl has a double-byte code page.
constexpr std::array kOfEncodings = std::to_array<KnownError>({
    {"C2001", R"(C2001 ?: [\xE3-\xED])",
     "cl reads the file in a double-byte code page, where a character swallows a closing quote",
     "Pass /utf-8 to cl, and -Xcompiler=/utf-8 to nvcc; or save the file as \"UTF-8 with signature\"."},
});

void explain_encodings(Case& c) {
  if (c.log.saying("C4819") == nullptr) report_known_errors(c, kOfEncodings);
}

// A script's own words for a search that failed, where they name a library that the tables know.
void explain_search(Case& c) {
  const Message* first = first_error_if_unclaimed(c);
  if (first == nullptr || !first->location.file.empty() || first->kind != Kind::kOther ||
      first->says_any({"CMake Error", "configure: error", "pkg-config", "command", "Stop."}))
    return;
  const std::string name = captured(
      first->text,
      R"((?i)error.*(?:cannot|could not|unable to|failed to) (?:find|locate) ([\w+./-]*\w)|error: ([\w+.-]+) not found$)");
  const Provider* provider = name.ends_with(".h") ? provider_of_header(name) : provider_mentioned_in(name);
  if (provider == nullptr) return;
  c.report({first}, fmt::format("the build does not find {}, which comes with {}", name, provider->name))
      .advise(sentences({install_advice(c, *provider), "If it is installed, tell the build where it is."}))
      .unsure(kLikely);
}

void explain_ptxas(Case& c) { report_known_errors(c, kOfPtxas); }
void explain_tools(Case& c) { report_known_errors(c, kOfTools); }
void explain_packages(Case& c) {
  report_known_errors(c, kOfPackages);
  explain_search(c);
}

void explain_nvcc(Case& c) { report_known_errors(c, kOfNvcc); }

// A better known library is named by its symbol, in the line above.
void explain_linkers(Case& c) {
  const auto is_unknown = [](const Message* error) { return provider_of_symbol(error->subject) == nullptr; };
  const Messages errors = c.about(Kind::kUndefinedSymbol);
  if (!errors.empty() && std::ranges::all_of(errors, is_unknown)) report_known_errors(c, kOfLinkers);
}

// Beside the project, the rule itself finds the flag and drops it.
void explain_flags(Case& c) {
  if (c.files().files().empty()) report_known_errors(c, kOfFlags);
}

const RegisteredPart kEncodings({"msvc/source-encoding", explain_encodings});
const RegisteredPart kOwners({"host/not-writable", [](Case& c) { report_known_errors(c, kOfOwners); }});
const RegisteredPart kSchemas({"deps/version-mismatch", [](Case& c) { report_known_errors(c, kOfSchemas); }});
const RegisteredPart kPtxas({"toolkit/compiler-crash", explain_ptxas});
const RegisteredPart kTools({"deps/missing-tool", explain_tools});
const RegisteredPart kPackages({"deps/missing-package", explain_packages});
const RegisteredPart kLinkers({"link/dependency-not-linked", explain_linkers});
const RegisteredPart kFlags({"host/foreign-flag", explain_flags});
const RegisteredPart kNvcc({"host/stray-argument", explain_nvcc});

}  // namespace gpumake::rules::tool_messages
