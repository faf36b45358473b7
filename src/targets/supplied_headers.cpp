#include "targets/supplied_headers.h"

#include <fmt/core.h>

#include "base/system.h"
#include "diagnosis/case.h"
#include "log/log.h"
#include "rules/source/helper_texts.h"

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
  if (is_absolute(header) || contains(header, "..")) return "";
  if (const auto moved = kMovedHeaders.find(header); moved != kMovedHeaders.end())
    return fmt::format("#include <{}>\n", moved->second);
  if (is_one_of(header, {"CL/cl.hpp", "OpenCL/cl.hpp", "cl.hpp"})) return std::string(kOldOpenClBindings);
  return matches(header, kSamplesHeader) ? samples_header_for(header, unit) : "";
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

std::set<std::string> stand_ins_shown_by(const std::string& output, const Unit& unit) {
  std::set<std::string> names;
  if (kOnWindows || !contains(output, "error")) return names;
  for (const Message& message : parse_log(output).messages) {
    const bool is_missed_header =
        message.kind == Message::Kind::kMissingHeader && !text_in_place_of(message.subject, unit).empty();
    const bool is_missed_function =
        message.kind == Message::Kind::kUndeclared && kRenamedFunctions.contains(message.subject);
    if (is_missed_header || is_missed_function) names.insert(message.subject);
    if (message.is_error() && unit.language != Language::kC && message.says("cudaMemLocation") && message.says("int"))
      names.emplace(kByDeviceNumber);
  }
  return names;
}

StandInFlags supply_headers(const Context& context, const Unit& unit, const std::set<std::string>& names) {
  StandInFlags flags;
  for (const std::string& name : names) {
    if (const auto renamed = kRenamedFunctions.find(name); renamed != kRenamedFunctions.end()) {
      flags.for_preprocessor.push_back(fmt::format("-D{}={}", name, renamed->second));
    } else if (name == kByDeviceNumber) {
      const Path folder = write_supplied(context, "old_calls.h", std::string(kCallsByDeviceNumber));
      append(flags.for_driver, {"-include", in_folder(folder, "old_calls.h")});
    } else {
      append(flags.for_preprocessor, {"-idirafter", write_supplied(context, name, text_in_place_of(name, unit))});
    }
  }
  return flags;
}

}  // namespace gpumake
