// What CUDA 13 took from cudaDeviceProp.
#pragma once

#include <map>

#include "log/log.h"

namespace gpumake {

// The fields that driver_types.h has in CUDA 12.9 and not in 13.0, with their attributes there.
inline const std::map<std::string, std::string, std::less<>>& removed_device_fields() {
  static const std::map<std::string, std::string, std::less<>> kAttributes = {
      {"clockRate", "cudaDevAttrClockRate"},
      {"memoryClockRate", "cudaDevAttrMemoryClockRate"},
      {"computeMode", "cudaDevAttrComputeMode"},
      {"deviceOverlap", "cudaDevAttrGpuOverlap"},
      {"kernelExecTimeoutEnabled", "cudaDevAttrKernelExecTimeout"},
      {"singleToDoublePrecisionPerfRatio", "cudaDevAttrSingleToDoublePrecisionPerfRatio"},
      {"maxTexture1DLinear", "cudaDevAttrMaxTexture1DLinearWidth"}};
  return kAttributes;
}

inline bool misses_device_field(const Message& message) {
  return message.kind == Message::Kind::kNoMember &&
         (message.scope == "cudaDeviceProp" || message.says("aka 'struct cudaDeviceProp'"));
}

}  // namespace gpumake
