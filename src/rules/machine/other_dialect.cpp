// Code that one compiler, platform or set of headers takes, and another refuses. From "Porting to GCC", clang's
// "Language Compatibility", Microsoft's pages on each error code, and the CUDA programming guide's "C++ Language
// Support". Only the first error of a pasted log counts, since each of these may also follow from another.
#include "rules/dependency/support.h"
#include "rules/support/known_errors.h"

namespace gpumake::rules::other_dialect {

constexpr std::string_view kMixedTypes =
    "std::{} is given two types of number, which were one type on the author's platform";
constexpr std::string_view kNameTheType = "Name the type, as in `std::{}<size_t>(a, b)`, or cast one argument.";
constexpr std::string_view kTemporary = "a temporary is passed by non-const reference or address, which only cl allows";
constexpr std::string_view kNameIt = "Put the value in a variable first, or make the parameter a const reference.";
constexpr std::array kStricter = std::to_array<KnownError>({
    {"no matching", R"(call to '(min|max|clamp)[('])", kMixedTypes, kNameTheType},
    {"no instance of", R"re(function(?: template)? "std::(min|max|clamp)")re", kMixedTypes, kNameTheType},
    {"C2672", R"('(?:std::)?(min|max|clamp)')", kMixedTypes, kNameTheType},
    {"loses precision", R"(cast from '[^']*\*' to '([^']+)')",
     "a pointer is cast to {}, which held one only on 32-bit machines", "Cast to intptr_t or uintptr_t."},
    {"invalid conversion from 'void*'", "", "C code is compiled as C++, which needs a cast from void*",
     "Compile that file with the C compiler, add the cast, or pass -fpermissive."},
    {"non-const", "cannot bind non-const lvalue reference|invalid initialization of non-const reference", kTemporary,
     kNameIt},
    {"taking address of", "address of (?:temporary|rvalue)", kTemporary, kNameIt},
    {"reference to non-const must be an lvalue", "", kTemporary, kNameIt},
    {"there are no arguments to", R"(arguments to '(\w+)')",
     "a template calls {} before anything declares it, which cl and old gcc let pass",
     "Write `this->{}` if it is a base class's. Otherwise include its header above the template."},
    {"need 'typename' before", "", "a dependent type lacks `typename`, which the author's compiler did not ask for",
     "Add `typename` before it."},
    {"explicit specialization in non-namespace scope", "",
     "a template is specialised inside a class, which gcc refuses", "Move the specialisation below the class."},
    {"\"const char *\"", R"re(entity of type "char \*"|parameter of type "char \*")re",
     "a string literal is used as a char *, which this standard refuses", "Make it a const char *."},
    {"jump to", "jump to (?:case )?label", "a jump passes over a variable's initialisation, which C++ refuses",
     "Put braces around that variable's block, or declare it before the jump."},
    {"designator order for field", "", "designated initialisers are out of order, which C allows and C++ does not",
     "Write them in the order of the struct's members."},
    {"flexible array member", "not at end|otherwise empty", "gcc 6 and later refuse a flexible array in that place",
     "Give it the length 0, or move it to the end of the struct."},
    {"stray '\\", R"(stray '\\(?:2|3)\d\d')", "the source has characters that are not ASCII outside its strings",
     "Retype that line: text copied from a web page has other quotes and spaces. Save the file as UTF-8."},
    {"is undefined in device code", R"re(identifier "((?:\w+::)*(?:k[A-Z]\w*|[A-Z]\w*|\w+_\w+))")re",
     "device code refers to the host's constant {}, and this compiler has not replaced it by its value",
     "Pass it by value, make it a macro, or declare a __device__ or __constant__ copy."},
    {"invalid narrowing conversion", "", "a value in braces is narrowed, which the author's compiler only warned of",
     "Cast it to the narrower type."},
    {"enclosing parent function", "",
     "an extended lambda is in a function that nvcc cannot name: a private one, a "
     "constructor, or one with a deduced type",
     "Move the lambda into a public or free function with a written return type."},
    {"cannot convert 'bool' to", R"('bool' to '[^']*\*' in)", "`false` is used as a null pointer, which C++11 refuses",
     "Write nullptr there."},
    {"dynamic initialization is not supported", "", "a device variable has a constructor that does work",
     "Give its type an empty default constructor, or fill it with cudaMemcpyToSymbol."},
    {"mismatch", R"((?:Type|Rank) mismatch (?:between actual|in argument))",
     "gfortran 10 made calls with mismatched arguments an error",
     "Add -fallow-argument-mismatch to the Fortran flags."},
    {"does not fit in required floating-point type", "",
     "the Windows SDK writes INFINITY as an overflow, which nvcc refuses",
     "Use std::numeric_limits<float>::infinity() or CUDART_INF_F there, or an older Windows SDK."},
    {"C4716", R"('([^']+)')", "{} returns no value, which gcc only warns of",
     "Add the return statement, or make it void."},
    {"C4576", "", "the code has a compound literal of C, which cl refuses in C++",
     "Write `Type{...}` without the parentheses, or compile the file as C."},
    {"C3015", "", "cl's OpenMP refuses a loop that declares its index, in C",
     "Declare the index before the pragma, or compile the file as C++."},
    {"C2491", "", "a library's own source sees its names as dllimport",
     "Define the library's export macro (often NAME_EXPORTS) when compiling it, or build it static."},
    {"error C4", R"(error (C4(?:146|703|700)))", "Visual Studio's SDL checks make the warning {} an error",
     "Turn C/C++ > General > SDL checks off, or correct that line."},
});

constexpr std::string_view kTwoMeanings = "{} has two meanings here: this version of a header declares it too";
constexpr std::string_view kQualify =
    "Write it with its namespace, or remove a `using namespace` above it. The compiler's notes show both.";
constexpr std::string_view kTwoOverloads =
    "the call of {} fits two functions: this library or toolkit has an overload that the author's had not";
constexpr std::string_view kPickOverload =
    "Cast the arguments to one type, or remove the project's own {} if the candidates show one.";
constexpr std::string_view kDropOwnType =
    "CUDA's headers have that type. Remove the project's own, or put it in a namespace.";
constexpr std::array kAmbiguous = std::to_array<KnownError>({
    {"is ambiguous", R"(reference to '(\w+)')", kTwoMeanings, kQualify},
    {"is ambiguous", R"re(error ?: "(\w+)" is ambiguous)re", kTwoMeanings, kQualify},
    {"C2872", R"(C2872 ?: \W+(\w+))", kTwoMeanings, kQualify},
    {"ambiguous overload", R"(operand types are '(?:const )?__half' and '(?:double|int|float)')",
     "CUDA 12.2 gave half more conversions, so comparing it with a plain number is ambiguous",
     "Cast the number to half, take a later release of the project, or use CUDA 12.1."},
    {"is ambiguous", R"(call of overloaded '(\w+)\(|error: call to '(\w+)')", kTwoOverloads, kPickOverload},
    {"more than one instance of overloaded function", R"re(function "([\w:]+)" matches)re", kTwoOverloads,
     kPickOverload},
    {"redeclaration of type name", R"re(name "(half2?|[a-z]+[234])")re", kTwoMeanings, kDropOwnType},
    {"error",
     R"((?:redefinition of|conflicting declaration) '(?:typedef )?(?:struct |class )?(?:\w+ )?(half2?|(?:float|double|u?int|uchar)[234])')",
     kTwoMeanings, kDropOwnType},
    {"C2668", R"(C2668 ?: \W+([\w:]+))", kTwoOverloads, kPickOverload},
});

constexpr std::string_view kMacroInTheWay = "another header has made {} a macro, and the code uses it as a name";
constexpr std::string_view kUndefine = "Write `#undef {}` after that header, or include that header last.";
constexpr std::array kOfMacros = std::to_array<KnownError>({
    {"before numeric constant", R"(in expansion of macro '(\w+)')", kMacroInTheWay, kUndefine},
    {"expected", R"(note: expanded from macro '(Success|Status|None|Bool|True|False|major|minor|I)')", kMacroInTheWay,
     kUndefine},
    {"expected", R"(^[A-Za-z]:\\.*error.*\n.*\b(?:float|double|int|bool) (near|far|small)\b)",
     "<windows.h> has made {} a macro, and the code uses it as a name", kUndefine},
    {"Macro definition of snprintf", "", "the project defines snprintf, which Visual Studio 2015 and later have",
     "Remove that #define, or put it under `#if _MSC_VER < 1900`."},
});

constexpr std::string_view kPassCxx20 = "Pass -std=c++20, or set CMAKE_CXX_STANDARD to 20.";
constexpr std::string_view kPassCxx17 =
    "Pass -std=c++17, or set CMAKE_CXX_STANDARD and CMAKE_CUDA_STANDARD to 17. nvcc has it from CUDA 11 on.";
constexpr std::string_view kNeedsCxx11 = "the code needs C++11, and is compiled as an older standard";
constexpr std::string_view kStrictC = "{} is POSIX's or GNU's, and a strict -std=c99 or c11 hides it";
constexpr std::array kOfStandards = std::to_array<KnownError>({
    {"has no member", R"(std::.* has no member (?:named )?['"](contains|starts_with|ends_with)['"])",
     "{}() came with C++20, and the code is compiled as an older standard", kPassCxx20},
    {"C++17 feature", "error", "the code needs C++17, and is compiled as an older standard", kPassCxx17},
    {"expected", R"(error.*\n.*\bif constexpr\b)",
     "`if constexpr` needs C++17, and the code is compiled as an older standard", kPassCxx17},
    {"changes meaning in C++11", "", kNeedsCxx11, "Pass -std=c++11."},
    {"expected ';' at end of member", R"(\n.*\) *(?:const )?(?:override|noexcept)\b)", kNeedsCxx11, "Pass -std=c++11."},
    {"expected ';', ',' or ')' before", R"(\.[ch]:.*\n.*\brestrict\b)",
     "`restrict` needs C99, and this gcc takes C89 by default", "Add -std=gnu99 to the C flags."},
    {"use of deleted function", R"(function 'std::atomic<)", "an atomic is initialised with `=`, which needs C++17",
     "Pass -std=c++17, or initialise it with braces."},
    {"undeclared", R"(\.c:.*'(CLOCK_(?:MONOTONIC|REALTIME)\w*|M_PI|asm|MAP_ANONYMOUS|RTLD_(?:NEXT|DEFAULT))')",
     kStrictC, "Pass -std=gnu11, or -D_GNU_SOURCE."},
});

constexpr std::string_view kInStd =
    "{} is used without `std::`, which another header's `using` supplied for the author";
constexpr std::array kOfIncludes = std::to_array<KnownError>({
    {"std::chrono",
     R"(['"](\w+_clock|duration\w*|\w*seconds)['"].*(?:not a member|has not been)|has no member "(\w+_clock))",
     "{} needs <chrono>, which the author's compiler brought in by itself", "Add `#include <chrono>` to that file."},
    {"error",
     R"(['"](cout|cerr|endl|vector|string|[io]fstream)['"](?: was not declared| does not name a| is undefined|: undeclared))",
     kInStd, "Include its header, and write std::{}."},
    {"incomplete type is not allowed", R"(\n.*thrust::((?:device|host)_vector)<)",
     "thrust::{} needs its header, which another one used to bring in", "Add `#include <thrust/{}.h>` to that file."},
    {"implicit declaration of function", R"(error.*function '([a-z_]\w+)' \[-Werror=implicit)",
     "{} is called with no declaration: its header is not included, or this version of its library lacks it",
     "Include the header that declares it. If none does, use the version of that library that the project names."},
    {"PRI", R"(error.*(?:before|identifier) ['"](PRI[diuxX]\w+))", "{} needs <inttypes.h>",
     "Include <cinttypes>. With an old glibc, also define __STDC_FORMAT_MACROS."},
    {"error", R"(['"](CHECK(?:_[A-Z]{2}|_NOTNULL)|D?LOG|VLOG)['"] was not declared)",
     "{} is glog's, whose header another library used to bring in", "Add `#include <glog/logging.h>` to that file."},
    {"error", R"(['"](CL_DEVICE_\w+_(?:AMD|NV|INTEL)|cl_device_topology_amd)['"])",
     "{} is a vendor's extension, which these OpenCL headers lack or this file does not include",
     "Include <CL/cl_ext.h>. If it stays, use Khronos's current headers, or copy that definition into the project."},
    {"'Error'", R"(namespace 'cl'|'cl::Error'|member of 'cl')", "cl::Error exists only with exceptions turned on",
     "Define CL_HPP_ENABLE_EXCEPTIONS (__CL_ENABLE_EXCEPTIONS for cl.hpp) before including the header."},
});

constexpr std::array kOfVersions = std::to_array<KnownError>({
    {"cutil", R"(['"](cutil[A-Z]\w+)['"])", "{} is from the samples' cutil library, which CUDA 5 removed",
     "Use checkCudaErrors and the rest of the samples' helper_cuda.h in its place."},
    {"gpu", R"('gpu' is not a namespace-name|'cv::gpu' has not been|'gpu'.*(?:member of|namespace) 'cv')",
     "the code is for OpenCV 2, whose cv::gpu became cv::cuda in OpenCV 3",
     "Use OpenCV 2.4, or a port of the project; or write cv::cuda and include the opencv2/cuda*.hpp headers."},
    {"error",
     R"(/(?:nvidia|nv[\w-]*|gdrdrv|kernel[\w-]*)/[\w-]+\.c:.*(vm_flags|class_create|get_user_pages\w*|proc_ops|mmap_sem|access_ok))",
     "the kernel module is for an older Linux, where {} was different",
     "Take a later release of the module or driver, or boot the kernel that it supports."},
});

constexpr std::array kOfToolkits = std::to_array<KnownError>({
    {"__builtin_assume", "is undefined", "__builtin_assume came with CUDA 11.2, and this toolkit is older",
     "Install a newer toolkit, and put its bin folder first on PATH."},
    {"variable cannot be marked constexpr", "", "this nvcc is too old for a constexpr device variable",
     "Install a newer toolkit, and put its bin folder first on PATH."},
    {"only __shared__ variables may be", "", "this nvcc is too old for a static variable in device code",
     "Install a newer toolkit, and put its bin folder first on PATH."},
    {"requires PTX ISA", R"(PTX ISA \.version ([\d.]*\d))", "the code needs PTX {}, which is newer than this toolkit's",
     "Install a newer toolkit, or leave out the newest architecture, whose code this is."},
});

constexpr std::string_view kHostReadsCuda = "{} is CUDA's, and this file is compiled as host C++";
constexpr std::string_view kUseNvcc =
    "Compile the file with nvcc: name it .cu, set its LANGUAGE to CUDA in CMake, or its Item Type to CUDA C/C++.";
constexpr std::array kOfHostCompilers = std::to_array<KnownError>({
    {"C2", R"(C2(?:061|146|143|144|059|054).*['"](__(?:device|host|global|shared|constant|forceinline)__)['"])",
     kHostReadsCuda, kUseNvcc},
    {"C2059", R"(\.(?:cpp|cc|cuh|cu)\(.*C2059 ?: [^'"]*['"]<['"])", "cl meets a kernel launch, which only nvcc knows",
     kUseNvcc, kPossible},
});

// Gives the rule its rows, if one of them is for the log's first error.
template <const auto& kRows>
void explain_first(Case& c) {
  const Message* first = first_error_if_unclaimed(c);
  if (first == nullptr || c.options.ran_here || c.file_of(*first) != nullptr) return;
  // python/header_errors.cpp has the errors in PyTorch's own headers.
  if (contains(first->location.file, "/torch/include/")) return;
  report_known_error(c, *first, kRows);
}

const RegisteredPart kStricterPart({"source/stricter-compiler", explain_first<kStricter>});
const RegisteredPart kAmbiguousPart({"source/stricter-compiler", explain_first<kAmbiguous>});
const RegisteredPart kHostPart({"source/device-code-in-cpp", explain_first<kOfHostCompilers>});
const RegisteredPart kMacroPart({"source/macro-clash", explain_first<kOfMacros>});
const RegisteredPart kStandardPart({"host/cxx-standard-too-low", explain_first<kOfStandards>});
const RegisteredPart kIncludePart({"source/missing-standard-include", explain_first<kOfIncludes>});
const RegisteredPart kVersionPart({"deps/version-mismatch", explain_first<kOfVersions>});
const RegisteredPart kToolkitPart({"toolkit/too-old", explain_first<kOfToolkits>});

}  // namespace gpumake::rules::other_dialect
