#include "rules/support/standard_headers.h"

#include <array>

#include "diagnosis/rule.h"

namespace gpumake {
namespace {

// Those that libstdc++, glibc, the toolkit's headers and cl.hpp have stopped bringing in. First those of C.
constexpr std::array kStandardHeaders = std::to_array<StandardHeader>({
    {"stdint.h", "u?int(?:8|16|32|64|ptr|max|_(?:fast|least)\\d+)_t|U?INT(?:8|16|32|64)_(?:MAX|MIN|C)|SIZE_MAX"},
    {"stddef.h", "size_t|ptrdiff_t|NULL|offsetof"},
    {"string.h", "str(?:len|n?cmp|n?cpy|n?cat|str|r?chr|tok|dup|error)|mem(?:set|cpy|cmp|move)"},
    {"stdio.h",
     "(?:f|s|sn)?printf|[fs]?scanf|std(?:err|out|in)|FILE|EOF|f(?:open|close|read|write|flush|gets)|puts|perror"},
    {"assert.h", "assert"},
    {"float.h", "(?:FLT|DBL)_(?:MAX|MIN|EPSILON)"},
    {"limits.h", "U?(?:INT|LONG|LLONG|SHRT|CHAR)_(?:MAX|MIN)|CHAR_BIT|PATH_MAX"},
    {"stdlib.h",
     "EXIT_(?:FAILURE|SUCCESS)|exit|abort|(?:m|c|re)alloc|free|ato[ifl]|s?rand|RAND_MAX|getenv|qsort|strto\\w+"},
    {"time.h", "time|clock|CLOCKS_PER_SEC|clock_gettime|localtime|strftime"},
    {"ctype.h", "is(?:alpha|digit|space|alnum)|to(?:lower|upper)"},
    {"errno.h", "errno"},
    {"stdarg.h", "va_(?:start|end|list)"},
    {"math.h",
     "(?:sqrt|pow|exp|log(?:2|10)?|sin|cos|tan|atan2|fabs|floor|ceil|round|fmod|fmin|fmax)f?|isnan|isinf|M_PI", true},
    {"unistd.h",
     "u?sleep|getopt|optarg|optind|getpid|getcwd|sysconf|unlink|access|"
     "readlink|isatty|chdir|rmdir|fork|execvp?|ftruncate|fsync|lseek|gethostname|getuid|STD(?:IN|OUT|ERR)_FILENO"},
    {"sys/time.h", "gettimeofday|timeval"},
    {"sys/stat.h", "mkdir|S_IS(?:DIR|REG)|S_IRWXU"},
    {"fcntl.h", "O_(?:RDONLY|WRONLY|RDWR|CREAT)"},
    {"signal.h", "SIG(?:INT|TERM|SEGV|KILL)|sigaction"},
    {"sys/types.h", "uint|ushort|ulong|ssize_t"},
    {"stdbool.h", "bool|true|false"},
    {"omp.h", "omp_[gs]et_\\w+"},
    {"cuda_runtime.h",
     "dim3|cudaError_t|cudaStream_t|cudaEvent_t|cudaSuccess|cuda(?:Malloc|Free|Memcpy|DeviceSynchronize)|"
     "cudaMemcpy(?:Host|Device)To\\w+|cuda[GS]etDevice|cudaGet(?:LastError|ErrorString|DeviceCount)|cudaDeviceProp"},
    {"cuda_profiler_api.h", "cudaProfilerSt(?:art|op)"},
    {"cuda_fp16.h", "__half2?|__float2half(?:_r[nzud])?|__half2float"},
    {"curand_kernel.h", "curandState(?:_t)?|curand_init"},
    {"math_constants.h", "CUDART_(?:PI|INF|NAN)(?:_F)?"},
    {"limits", "numeric_limits"},
    {"stdexcept", "runtime_error|logic_error|invalid_argument|out_of_range|length_error"},
    {"iostream", "cout|cerr|cin|endl"},
    {"iomanip", "setw|setprecision|setfill"},
    {"sstream", "[io]?stringstream"},
    {"fstream", "[io]?fstream"},
    {"string", "string|to_string|sto[ifdl]"},
    {"vector", "vector"},
    {"array", "array"},
    {"map", "map"},
    {"set", "set"},
    {"list", "list"},
    {"deque", "deque"},
    {"queue", "queue|priority_queue"},
    {"stack", "stack"},
    {"bitset", "bitset"},
    {"iterator", "[io]stream_iterator|back_inserter"},
    {"unordered_set", "unordered_set"},
    {"condition_variable", "condition_variable"},
    {"unordered_map", "unordered_map"},
    {"tuple", "tuple|make_tuple|tie"},
    {"utility", "pair|make_pair|exchange"},
    {"memory", "(?:unique|shared|weak)_ptr|make_(?:unique|shared)"},
    {"functional", "function|bind"},
    {"optional", "optional|nullopt"},
    {"chrono", "chrono"},
    {"thread", "thread|this_thread|sleep_for"},
    {"mutex", "mutex|lock_guard|unique_lock"},
    {"atomic", "atomic"},
    {"random", "mt19937(?:_64)?|random_device|default_random_engine|\\w+_distribution"},
    {"numeric", "accumulate|iota|partial_sum|inner_product", true},
    {"algorithm",
     "(?:stable_)?sort|(?:min|max|nth)_element|(?:find|count|copy|remove)_if|for_each|transform|generate|reverse|"
     "(?:random_)?shuffle|(?:all|any|none)_of|(?:lower|upper)_bound|find|count|fill|copy|unique|min|max|minmax|clamp",
     true},
});

// Other headers bring in the min and max of two values, but not those of a list.
std::string list_function_missed_by(const Message& message) {
  if (!message.says_any({"no matching function", "no instance of overloaded function"})) return "";
  const std::string name = captured(message.text, R"(['"](?:std::)?(min|max|minmax)['"(])");
  if (name.empty() || contains(message.detail, "initializer_list<")) return "";
  return matches(message.text + message.detail, R"((\(<brace-enclosed initializer list>\)|types are: \(\{\.\.\.\}\)))")
             ? name
             : "";
}

}  // namespace

// Only <cstdio> and its kin promise the names in std.
std::string StandardHeader::spelt_for(const Message& message) const {
  return is_of_c() && misses_name_in_std(message) ? "c" + stem_of(Path(name)) : std::string(name);
}

// A class that another header only declares is said to be incomplete.
std::string undeclared_name_in(const Message& message) {
  if (!message.is_error() || message.says("undefined in device code")) return "";
  if (message.kind == Kind::kUndeclared || (message.kind == Kind::kNoMember && message.scope.starts_with("std")))
    return captured(message.subject, R"(^(?:std::)?(\w+))");
  // Without <algorithm>, the only remove() is the one that deletes a file.
  if (message.says("iterator") && message.says("to 'const char*'") && contains(message.detail, "remove("))
    return "remove_if";
  if (!message.says("incomplete type")) return list_function_missed_by(message);
  return captured(message.text + message.detail, R"(\b(?:std::(array)\b|([io]?(?:string|f)stream)\b))");
}

bool misses_name_in_std(const Message& message) {
  if (contains(message.detail, "std::remove(") || !list_function_missed_by(message).empty()) return true;
  return message.scope.starts_with("std") ||
         contains(message.text + message.detail, "std::" + undeclared_name_in(message));
}

const StandardHeader* standard_header_declaring(const std::string& name) {
  if (name.empty()) return nullptr;
  const auto header = std::ranges::find_if(kStandardHeaders, [&](const StandardHeader& each) {
    return matches(name, fmt::format("^({})$", each.declares));
  });
  return header == kStandardHeaders.end() ? nullptr : &*header;
}

bool is_standard_header(std::string_view name) {
  return std::ranges::any_of(kStandardHeaders, [&](const StandardHeader& each) {
    return name == each.name || (each.is_of_c() && name == "c" + stem_of(Path(each.name)));
  });
}

bool is_plain_word(const std::string& name) {
  return matches(name, "^(time|clock|free|access|exp|log|round|array|map|set|list|queue|stack|count|min|max|copy)$");
}

}  // namespace gpumake
