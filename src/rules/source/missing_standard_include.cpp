#include <array>

#include "diagnosis/rule.h"

#include "rules/dependency/support.h"
#include "rules/support/name_uses.h"

namespace gpumake::rules::source_missing_standard_include {

struct StandardHeader {
  std::string_view name;
  std::string_view declares;    // A pattern.
  bool adds_overloads = false;  // So a call that compiled without it may now mean another function.
};

// Those that libstdc++, glibc, the toolkit's headers and cl.hpp have stopped bringing in. First those of C.
constexpr std::array kHeaders = std::to_array<StandardHeader>({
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
     "(?:random_)?shuffle|(?:all|any|none)_of|(?:lower|upper)_bound|find|count|fill|copy|unique|min|max|clamp",
     true},
});

bool is_of_c(const StandardHeader& header) { return header.name.ends_with(".h"); }

// A class that another header only declares is said to be incomplete.
std::string missing_name(const Message& message) {
  if (!message.is_error() || message.says("undefined in device code")) return "";
  if (message.kind == Kind::kUndeclared || (message.kind == Kind::kNoMember && message.scope.starts_with("std")))
    return captured(message.subject, R"(^(?:std::)?(\w+))");
  // Without <algorithm>, the only remove() is the one that deletes a file.
  if (message.says("iterator") && message.says("to 'const char*'") && contains(message.detail, "remove("))
    return "remove_if";
  if (!message.says("incomplete type")) return "";
  return captured(message.text + message.detail, R"(\b(?:std::(array)\b|([io]?(?:string|f)stream)\b))");
}

bool is_qualified(const Message& message) {
  if (contains(message.detail, "std::remove(")) return true;
  return message.scope.starts_with("std") || contains(message.text + message.detail, "std::" + missing_name(message));
}

const StandardHeader* header_declaring(const std::string& name) {
  if (name.empty()) return nullptr;
  const auto header = std::ranges::find_if(
      kHeaders, [&](const StandardHeader& each) { return matches(name, fmt::format("^({})$", each.declares)); });
  return header == kHeaders.end() ? nullptr : &*header;
}

bool is_plain_word(const std::string& name) {
  return matches(name, "^(time|clock|free|access|exp|log|round|array|map|set|list|queue|stack|count|min|max|copy)$");
}

const StandardHeader* standard_header_for(Case& c, const Message& message) {
  const std::string name = missing_name(message);
  const StandardHeader* header = header_declaring(name);
  const CodeFile* file = header == nullptr ? nullptr : c.file_of(message);
  // The second has its header, and lacks only the namespace.
  if (file == nullptr || (name.starts_with("is") && message.says("did you mean 'std::" + name))) return nullptr;
  if (is_qualified(message)) return header;
  // A bare `time` or `count` may be a variable that nobody declared, or a function of the project's.
  const auto opens_std = [](const CodeFile* each) { return contains(each->text, "using namespace std"); };
  const bool is_called = matches(c.files().line_at({file->path, message.location.line}), "\\b(" + name + ")\\s*[(<]");
  if ((is_plain_word(name) && !is_called) || !c.code().declarations_of(name).empty()) return nullptr;
  return is_of_c(*header) || std::ranges::any_of(units_behind(c, {&message}), opens_std) ? header : nullptr;
}

// Only <cstdio> and its kin promise the names in std.
std::string header_for(Case& c, const Message& message) {
  const StandardHeader* header = standard_header_for(c, message);
  if (header == nullptr) return "";
  return is_of_c(*header) && is_qualified(message) ? "c" + stem_of(Path(header->name)) : std::string(header->name);
}

// Names that other rules account for: those of a later standard, of POSIX under Windows, and of CUDA's own language.
bool has_other_cause(bool is_windows, const std::string& name, const StandardHeader& header) {
  if (is_windows && is_one_of(header.name, {"unistd.h", "sys/time.h", "sys/types.h", "sys/stat.h"})) return true;
  return is_one_of(name, {"make_unique", "optional", "nullopt", "clamp", "exchange", "random_shuffle", "dim3", "M_PI"});
}

// With no source to read, only the first error counts, and only a name that can be nothing else.
void explain_from_log(Case& c) {
  const Message* first = first_error_if_unclaimed(c);
  if (first == nullptr || c.file_of(*first) != nullptr) return;
  const std::string name = missing_name(*first);
  const StandardHeader* header = header_declaring(name);
  const bool is_windows = c.log.facts.is_windows || first->code.starts_with('C');
  if (header == nullptr || has_other_cause(is_windows, name, *header) || is_system_path(first->location.file)) return;
  if (!is_qualified(*first) && (!is_of_c(*header) || is_plain_word(name))) return;
  const bool is_in_std = is_of_c(*header) && is_qualified(*first);
  const std::string file = is_in_std ? "c" + stem_of(Path(header->name)) : std::string(header->name);
  // nvcc says the same of a name that the standard in use does not have yet.
  const bool is_of_cxx11 =
      is_one_of(name, {"unique_ptr", "shared_ptr", "make_shared", "function", "array", "tuple", "unordered_map",
                       "unordered_set", "mutex", "thread", "atomic", "to_string"});
  const std::string_view if_it_stays = first->from_nvcc && is_of_cxx11
                                           ? " If it is there, pass -std=c++11 to nvcc: gcc before 6 defaults to C++98."
                                           : "";
  c.report({first}, fmt::format("{} needs <{}>, which the author's compiler brought in by itself", name, file))
      .advise(is_one_of(name, {"isnan", "isinf"})
                  ? fmt::format("Include <cmath>, and write std::{}.", name)
                  : fmt::format("Add `#include <{}>` to that file.{}", file, if_it_stays))
      .unsure(kLikely)
      .with_follow_ons();
}

void explain(Case& c) {
  if (!c.options.ran_here) {
    explain_from_log(c);
    return;
  }
  const Messages messages = c.where([&](const Message& message) { return standard_header_for(c, message) != nullptr; });
  if (messages.empty()) return;
  Report& report = c.report(messages, fmt::format("{} needs <{}>, which other headers used to bring in",
                                                  missing_name(*messages.front()), header_for(c, *messages.front())))
                       .with_follow_ons();
  std::map<std::string, Messages> by_header;
  for (const Message* message : messages) by_header[header_for(c, *message)].push_back(message);
  for (const auto& [header, own] : by_header) {
    report.fix("include it", add_above(c, places_of(c, own), fmt::format("#include <{}>\n", header)));
    if (standard_header_for(c, *own.front())->adds_overloads) report.unsafe();
  }
}

const Registered kRule({
    .id = "source/missing-standard-include",
    .cause = "The code uses a standard name without its header, which an older compiler's or toolkit's headers "
             "included by the way.",
    .repair = "Include the header.",
    .avoid = "Defining the type by hand.",
    .explain = explain,
});

}  // namespace gpumake::rules::source_missing_standard_include
