// Names of half precision, tensor cores and gcc's dialect that one target, toolkit or compiler lacks. From the
// `#if __CUDA_ARCH__` guards of cuda_fp16.hpp, cuda_bf16.hpp and mma.h, and from "C Extensions" in gcc's manual.
#include "rules/dependency/support.h"
#include "rules/support/known_errors.h"

namespace gpumake::rules::missing_features {

constexpr std::string_view kOwnGpuOnly =
    "Compile only for your own GPU, as with -arch=sm_86 or -DCMAKE_CUDA_ARCHITECTURES=86. If it is older than that, "
    "turn this part of the project off.";

constexpr std::array kOfTargets = std::to_array<KnownError>({
    {"no operator", R"(operand types are: (?:const )?(?:__)?half2? \S+ (?:const )?(?:__)?half)",
     "arithmetic on half needs sm_53 before CUDA 12.2, and the build is also for something older", kOwnGpuOnly},
    {"\"atomicAdd\"", R"(argument types are: \((?:__)?(?:nv_)?((?:half|bfloat16)2?) \*)",
     "atomicAdd on {} needs a newer target than the build's: sm_60 for half2, sm_70 for half, sm_80 for bfloat16",
     kOwnGpuOnly},
    // The project's own name for its numbers, which an option has made double.
    {"\"atomicAdd\"", R"(argument types are: \(((?:\w+::)*\w*(?i:real|float|scalar|dtype|value|precision)\w*) \*)",
     "if {} is double, atomicAdd on it needs sm_60, and the build is also for something older", kOwnGpuOnly},
    {"\"atomicCAS\"", R"(argument types are: \(unsigned short \*)",
     "atomicCAS on 16 bits needs sm_70, and the build is also for something older", kOwnGpuOnly},
    {"is undefined", R"re(identifier "(__funnelshift_[lr]c?)")re",
     "{} needs sm_32, and the code is also compiled for something older", kOwnGpuOnly},
    {"is undefined", R"re(identifier "(atomic[A-Z]\w+_(?:block|system))")re",
     "{} needs sm_60, and the build is also for something older", kOwnGpuOnly},
    {"no operator", R"(operand types are: (?:const )?(?:__)?nv_bfloat162? \S+ (?:const )?(?:__)?nv_bfloat16)",
     "arithmetic on bfloat16 needs sm_80 before CUDA 12.2, and the build is also for something older", kOwnGpuOnly},
    {"more than one conversion function", R"(from "(?:const )?(?:__)?half")",
     "arithmetic on half needs sm_53 before CUDA 12.2, and the build is also for something older", kOwnGpuOnly},
    {"no suitable",
     R"re(conversion (?:function )?from "(?:const )?(?:__half|float|int)" to "(?:__half|float)" exists)re",
     "the code converts between half and float by itself, which needs CUDA 9 and no __CUDA_NO_HALF_CONVERSIONS__",
     "Use a newer toolkit and drop that macro, or call __half2float and __float2half."},
    {"ptxas", R"(error +: (?:Unknown modifier|Not a name of any known instruction:) '([^']+)')",
     "the code's PTX has {}, which this toolkit or this target lacks",
     "Use the CUDA version that the project names, and compile only for GPUs that it supports."},
    {"is undefined", R"re(identifier "(__h(?:max|min)2?(?:_nan)?|__hfma2?_relu)")re",
     "{} needs CUDA 11, and sm_80 before CUDA 12.2", kOwnGpuOnly},
    {"error", R"((?:namespace name|is undefined).*\n.*\bnvcuda\b|"nvcuda" is undefined)",
     "the tensor cores' functions need sm_70, and the build is also for something older", kOwnGpuOnly},
});

constexpr std::string_view kGccOnly = "{} is gcc's, and Visual Studio does not have it";

constexpr std::array kOfDialects = std::to_array<KnownError>({
    {"error C",
     R"(C(?:2065|3861|3646|2061).*['"](__builtin_\w+|__attribute__|__int128\w*|__restrict__|__PRETTY_FUNCTION__)['"])",
     kGccOnly, "Build on Linux or under WSL, or with clang-cl; or write a stand-in under `#ifdef _MSC_VER`."},
    {"error", R"((?:C2065|C2146|C3861|identifier).*['"](and|or|not)['"])",
     "Visual Studio takes `{}` for an operator only in conformance mode",
     "Pass /permissive- (-Xcompiler=/permissive- to nvcc), or include <iso646.h>."},
    {"C2065", R"(['"](uint|ushort|ulong|ssize_t)['"])",
     "{} is a type of POSIX's headers, which Visual Studio does not have",
     "Add a typedef for it under `#ifdef _WIN32`."},
    {"error",
     R"((?:C3861|C2065).*['"](u?sleep|nanosleep|gettimeofday|clock_gettime|strn?casecmp|[sd]rand48|posix_memalign|popen|getopt|sysconf)['"])",
     "{} is POSIX's, and Visual Studio does not have it",
     "Write a stand-in under `#ifdef _WIN32`, or build on Linux or under WSL."},
    {"asm operand type size", R"(size\((\d+)\) does not match.*constraint '[rl]')",
     "inline PTX gets an operand of {} bytes, which is not the size that its author's platform gave that type",
     "Use types of a fixed size: uint32_t for \"r\" and uint64_t for \"l\". `long` has 4 bytes on Windows and 8 on "
     "Linux."},
    {"C4235", "__asm", "the code has inline assembly, which cl takes only for 32 bits",
     "Turn the project's assembly code off, or write that part with intrinsics."},
    {"impossible constraint in 'asm'", "", "the inline assembly is for another processor, most often x86",
     "Turn the project's assembly or SIMD code off, or build on x86-64."},
    {"LNK1", R"(LNK11(?:04|81).*['"](m|pthread|dl|rt|stdc\+\+(?:fs)?)\.lib)", "the build links {}, which only Unix has",
     "Take it off the link line for Windows, as under `if(UNIX)`."},
});

// PyTorch turns the operators of half off with a macro, which looks the same.
void explain_targets(Case& c) {
  if (!c.options.ran_here && !log_mentions(c, "NO_HALF|torch")) report_known_errors(c, kOfTargets);
}

void explain_dialects(Case& c) { report_known_errors(c, kOfDialects); }

const RegisteredPart kTargets({"arch/feature-needs-newer", explain_targets});
const RegisteredPart kDialects({"source/unsupported-platform", explain_dialects});

}  // namespace gpumake::rules::missing_features
