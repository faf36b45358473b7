#include "targets/supplied_headers.h"

#include <fmt/core.h>

#include "analysis/needs.h"
#include "analysis/torch_use.h"
#include "base/system.h"
#include "diagnosis/case.h"
#include "log/log.h"
#include "rules/msvc/habits.h"
#include "rules/msvc/mixed_clocks.h"
#include "rules/msvc/windows_stand_ins.h"
#include "rules/source/helper_texts.h"
#include "rules/support/device_fields.h"
#include "rules/support/library_headers.h"
#include "rules/support/standard_headers.h"
#include "targets/failures.h"
#include "targets/supplied_windows.h"

namespace gpumake {
namespace {

// From the list of changes at the top of Khronos's opencl.hpp.
constexpr std::string_view kOldOpenClBindings = R"(#pragma once
#undef CL_HPP_TARGET_OPENCL_VERSION
#undef CL_HPP_MINIMUM_OPENCL_VERSION
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#define CL_HPP_CL_1_2_DEFAULT_BUILD
#define CL_HPP_ENABLE_SIZE_T_COMPATIBILITY
#define CL_HPP_ENABLE_PROGRAM_CONSTRUCTION_FROM_ARRAY_COMPATIBILITY
#if defined(__CL_ENABLE_EXCEPTIONS) && !defined(CL_HPP_ENABLE_EXCEPTIONS)
#define CL_HPP_ENABLE_EXCEPTIONS
#endif
#include <CL/opencl.hpp>
#define VECTOR_CLASS std::vector
namespace cl {
typedef std::string STRING_CLASS;
using compatibility::make_kernel;
}
)";

// Apple's frameworks, and NVTX's move in CUDA 12.9.
const std::map<std::string_view, std::string_view> kMovedHeaders = {
    {"OpenCL/opencl.h", "CL/opencl.h"},
    {"OpenCL/OpenCL.h", "CL/opencl.h"},
    {"OpenCL/cl.h", "CL/cl.h"},
    {"OpenCL/cl_ext.h", "CL/cl_ext.h"},
    {"OpenCL/cl_gl.h", "CL/cl_gl.h"},
    {"OpenCL/opencl.hpp", "CL/opencl.hpp"},
    {"OpenGL/gl.h", "GL/gl.h"},
    {"OpenGL/glu.h", "GL/glu.h"},
    {"GLUT/glut.h", "GL/glut.h"},
    {"nvToolsExt.h", "nvtx3/nvToolsExt.h"},
    {"nvToolsExtCuda.h", "nvtx3/nvToolsExtCuda.h"},
    {"nvToolsExtCudaRt.h", "nvtx3/nvToolsExtCudaRt.h"},
};

// From "Thread Management [DEPRECATED]" in the runtime's reference for 12.9, which calls each pair identical.
const std::map<std::string_view, std::string_view> kRenamedFunctions = {
    {"cudaThreadSynchronize", "cudaDeviceSynchronize"},
    {"cudaThreadExit", "cudaDeviceReset"},
    {"cudaThreadGetLimit", "cudaDeviceGetLimit"},
    {"cudaThreadSetLimit", "cudaDeviceSetLimit"},
    {"cudaThreadGetCacheConfig", "cudaDeviceGetCacheConfig"},
    {"cudaThreadSetCacheConfig", "cudaDeviceSetCacheConfig"},
};

// The forms of cuda_runtime_api.h in 12.9, as overloads of those in 13.0.
constexpr std::string_view kByDeviceNumber = "the managed-memory calls that take a device number";
constexpr std::string_view kCallsByDeviceNumber = R"(#include <cuda_runtime_api.h>
static inline cudaMemLocation gpumakeLocationOf(int device) {
  cudaMemLocation where = {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
  return where;
}
static inline cudaError_t cudaMemPrefetchAsync(const void* memory, size_t bytes, int device, cudaStream_t stream = 0) {
  return cudaMemPrefetchAsync(memory, bytes, gpumakeLocationOf(device), 0, stream);
}
static inline cudaError_t cudaMemAdvise(const void* memory, size_t bytes, cudaMemoryAdvise advice, int device) {
  return cudaMemAdvise(memory, bytes, advice, gpumakeLocationOf(device));
}
)";

constexpr std::string_view kOldDeviceFields = "the old fields of cudaDeviceProp";

std::string properties_with_old_fields() {
  std::string fields;
  std::string questions;
  for (const auto& [field, attribute] : removed_device_fields()) {
    fields += fmt::format("  int {};\n", field);
    questions +=
        fmt::format("  all->{0} = 0;\n  if (status == cudaSuccess) cudaDeviceGetAttribute(&all->{0}, {1}, device);\n",
                    field, attribute);
  }
  return fmt::format(R"(#include <cuda_runtime.h>
struct gpumakeDeviceProp : cudaDeviceProp {{
{}}};
static inline cudaError_t cudaGetDeviceProperties(gpumakeDeviceProp* all, int device) {{
  const cudaError_t status = cudaGetDeviceProperties(static_cast<cudaDeviceProp*>(all), device);
{}  return status;
}}
#define cudaDeviceProp gpumakeDeviceProp
)",
                     fields, questions);
}

// A stand-in that changes a type must not reach a header that other units see without it. One in which the compiler
// complains gives it to all that include it.
bool may_share_type(const Unit& unit, std::string_view type, const Strings& complaining_files) {
  return std::ranges::any_of(unit.files, [&](const Unit::Reached& reached) {
    if (reached.file->path == unit.path || has(complaining_files, name_of(reached.file->path))) return false;
    return reached.file->facts.line_using(type).has_value();
  });
}

constexpr std::string_view kMicrosoftsClock = "Microsoft's high_resolution_clock";
constexpr std::string_view kSteadyAsFinestClock = "#include <chrono>\n#define high_resolution_clock steady_clock\n";

// The stand-in is a larger type, so the unit must fill it itself.
bool can_enlarge_properties(const Unit& unit, const Strings& complaining_files) {
  const auto is_global = [&](const Declaration& declared) { return !declared.is_function && !declared.is_definition; };
  return unit.find_use("cudaGetDeviceProperties") && !uses_torch(unit) &&
         !may_share_type(unit, "cudaDeviceProp", complaining_files) &&
         std::ranges::none_of(unit.own_facts().declarations, is_global);
}

bool is_declared_in(const Unit& unit, std::string_view name) {
  bool is_own = false;
  unit.for_each_declaration(
      [&](const Declaration& declared, const Unit::Reached&) { is_own |= declared.name == name; });
  return is_own;
}

// In angle brackets. Empty where the unit has it, and so must include it too late or under a condition.
std::string unless_included(const std::string& header, const Unit& unit) {
  return unit.find_include([&](std::string_view each) { return each == header; }) ? "" : "<" + header + ">";
}

// Empty where the name could be the project's own, or where its place among the includes matters.
std::string standard_header_missed_by(const Message& message, const Unit& unit) {
  const std::string name = undeclared_name_in(message);
  const StandardHeader* header = standard_header_declaring(name);
  if (header == nullptr || header->name == "assert.h" || is_system_path(message.location.file)) return "";
  if (!misses_name_in_std(message) &&
      (is_declared_in(unit, name) || !header->is_of_c() || is_plain_word(name) || header->name.starts_with("cu")))
    return "";
  return unless_included(header->spelt_for(message), unit);
}

// It comes before the file's first line, so not where the file may set the library up with a macro.
std::string library_header_missed_by(const Message& message, const Unit& unit) {
  if (is_system_path(message.location.file)) return "";
  const auto sets_up = [&](std::string_view macro) { return unit.find_use(macro).has_value(); };
  if (message.kind == Message::Kind::kNoMember && message.scope == "thrust") {
    const std::string header = thrust_header_for(message.subject);
    if (header.empty() || sets_up("THRUST_DEVICE_SYSTEM") || sets_up("THRUST_HOST_SYSTEM")) return "";
    return unless_included(header, unit);
  }
  const std::string_view header = old_opencv_header_for(message);
  if (header.empty() || is_declared_in(unit, message.subject) ||
      !unit.find_include([](std::string_view each) { return each.starts_with("opencv2/"); }))
    return "";
  return unless_included(fmt::format("opencv2/{}", header), unit);
}

// A keyword that the compiler does not know draws any sort of error, so the line that it quotes is searched.
Strings microsoft_names_in(const Message& message, const Unit& unit) {
  Strings names;
  for (const auto& [name, habit] : rules::msvc::microsoft_habits()) {
    if (habit.way == rules::msvc::Habit::Way::kAdvise || !unit.find_use(name) || is_declared_in(unit, name)) continue;
    if (matches(message.text + message.detail, fmt::format(R"(\b({})\b)", name))) names.emplace_back(name);
  }
  return names;
}

// Not scanf_s and its kin, whose stand-ins are right only for numbers.
std::string microsoft_function_missed_by(const Message& message, const Unit& unit) {
  std::string name = rules::msvc::missed_stand_in(message);
  return contains(name, "scanf") || is_declared_in(unit, name) ? "" : name;
}

std::string macro_for(const std::string& name, const rules::msvc::Habit& habit) {
  const std::string include = habit.header.empty() ? "" : fmt::format("#include <{}>\n", habit.header);
  const std::string_view gap = habit.way == rules::msvc::Habit::Way::kRename ? " " : "";
  return fmt::format("{}#define {}{}{}\n", include, name, gap, habit.text);
}

// Windows and macOS find <Math.h> too, Windows <sys\types.h>, and some Linux packages <cuda/cuda_runtime.h>.
std::string system_header_meant_by(const std::string& header) {
  std::string lower = lower_case(replace_all(header, "\\", "/"));
  if (matches(lower, R"(^gl/((?:gl|glu|glut|glew|freeglut|glext)\.h)$)")) return "GL/" + name_of(lower);
  if (matches(lower, R"(^cl/((?:cl|opencl)\.h)$)")) return "CL/" + name_of(lower);
  if (is_standard_header(lower) || is_toolkit_header(lower)) return lower;
  if (contains(header, "\\")) return replace_all(header, "\\", "/");
  const std::string in_toolkit = captured(header, R"(^cuda(?:/include)?/([^/]+\.h)$)");
  return is_toolkit_header(in_toolkit) ? in_toolkit : "";
}

std::string samples_header_for(const std::string& name, const Unit& unit) {
  if (contains(name_of(name), "math")) return std::string(vector_math_header());
  std::set<std::string> own;
  unit.for_each_declaration([&](const Declaration& declared, const Unit::Reached&) {
    if (declared.is_definition && declared.scope.empty()) own.insert(declared.name);
  });
  const auto is_used = [&](const std::string& helper) { return unit.find_use(helper) && !own.contains(helper); };
  std::string text(sample_helpers_start());
  for (const SampleHelper* helper : sample_helpers_for({name_of(name)}, is_used)) text += helper->guarded_code();
  return text;
}

// Empty for a header that has no stand-in.
std::string text_in_place_of(const std::string& header, const Unit& unit) {
  if (is_absolute(header) || contains(header, "../")) return "";
  if (const auto own = unit.misspelt_headers.find(header); own != unit.misspelt_headers.end())
    return fmt::format("#include <{}>\n", own->second);
  if (const std::string meant = system_header_meant_by(header); !meant.empty() && meant != header)
    return fmt::format("#include <{}>\n", meant);
  if (const auto moved = kMovedHeaders.find(header); moved != kMovedHeaders.end())
    return fmt::format("#include <{}>\n", moved->second);
  if (is_one_of(header, {"CL/cl.hpp", "OpenCL/cl.hpp", "cl.hpp"})) return std::string(kOldOpenClBindings);
  return matches(header, kSamplesHeader) ? samples_header_for(header, unit) : text_in_place_of_windows(header, unit);
}

// Its folder is named for its text, so that units that need the same share it, and others do not overwrite it.
Path write_supplied(const Context& context, const std::string& name, const std::string& text) {
  Path folder = context.layout.inner("stand-ins/" + digest_of(name + text).hex().substr(0, 12));
  const Path path = in_folder(folder, name);
  make_folders(folder_of(path));
  if (try_read_file(path) != text) write_file(path, text);
  context.files.wrote(path, digest_of(text));
  return folder;
}

}  // namespace

std::set<std::string> stand_ins_shown_by(const std::string& output, const Unit& unit, Language language) {
  std::set<std::string> names;
  if (kOnWindows || !contains(output, "error")) return names;
  const std::optional<MissingHeader> missing = missing_header_in(output);
  if (missing && !text_in_place_of(missing->name, unit).empty()) names.insert(missing->name);
  Strings missing_fields_in;
  Strings clocks_mixed_in;
  for (const Message& message : parse_log(output).messages) {
    if (message.kind == Message::Kind::kUndeclared && kRenamedFunctions.contains(message.subject))
      names.insert(message.subject);
    // The others come before the file's first line, where C's macros for the system's headers are not yet defined.
    if (!message.is_error() || language == Language::kC) continue;
    if (message.says("cudaMemLocation") && message.says("int")) names.emplace(kByDeviceNumber);
    if (misses_device_field(message) && removed_device_fields().contains(message.subject))
      missing_fields_in.push_back(name_of(message.location.file));
    if (rules::msvc::mixes_clocks(message)) clocks_mixed_in.push_back(name_of(message.location.file));
    for (const auto missed_by : {standard_header_missed_by, library_header_missed_by}) {
      if (std::string header = missed_by(message, unit); !header.empty()) names.insert(std::move(header));
    }
    for (std::string& name : microsoft_names_in(message, unit)) names.insert(std::move(name));
    if (std::string name = microsoft_function_missed_by(message, unit); !name.empty()) names.insert(std::move(name));
  }
  if (!missing_fields_in.empty() && can_enlarge_properties(unit, missing_fields_in)) names.emplace(kOldDeviceFields);
  if (!clocks_mixed_in.empty() && unit.find_use(rules::msvc::kFinestClock) &&
      !may_share_type(unit, rules::msvc::kFinestClock, clocks_mixed_in))
    names.emplace(kMicrosoftsClock);
  return names;
}

StandInFlags supply_headers(const Context& context, const Unit& unit, const std::set<std::string>& names) {
  StandInFlags flags;
  std::string first_lines;
  for (const std::string& name : names) {
    if (const auto renamed = kRenamedFunctions.find(name); renamed != kRenamedFunctions.end()) {
      flags.for_preprocessor.push_back(fmt::format("-D{}={}", name, renamed->second));
    } else if (name == kByDeviceNumber) {
      first_lines += kCallsByDeviceNumber;
    } else if (name == kMicrosoftsClock) {
      first_lines += kSteadyAsFinestClock;
    } else if (name == kOldDeviceFields) {
      first_lines += properties_with_old_fields();
    } else if (rules::msvc::windows_stand_ins().has(name)) {
      first_lines += rules::msvc::windows_stand_ins().text_for({name});
    } else if (rules::msvc::microsoft_habits().contains(name)) {
      first_lines += macro_for(name, rules::msvc::microsoft_habits().at(name));
    } else if (is_forgotten_include(name)) {
      first_lines += fmt::format("#include {}\n", name);
    } else {
      append(flags.for_preprocessor, {"-idirafter", write_supplied(context, name, text_in_place_of(name, unit))});
      // Its stand-in names the header from the project's root.
      if (unit.misspelt_headers.contains(name)) append(flags.for_preprocessor, {"-idirafter", "."});
    }
  }
  if (!first_lines.empty())
    flags.for_driver = {"-include", in_folder(write_supplied(context, "first.h", first_lines), "first.h")};
  return flags;
}

}  // namespace gpumake
