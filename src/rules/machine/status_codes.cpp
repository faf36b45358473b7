// The numbers and names are those of driver_types.h, cuda.h, cublas_api.h, cudnn.h and CL/cl.h. A test holds CUDA's to
// the installed toolkit.
#include "rules/machine/status_codes.h"

#include <array>

#include "environment/providers.h"

namespace gpumake {
namespace {

constexpr std::string_view kNoAccess = "runtime/device-not-accessible";
constexpr std::string_view kCallFailed = "runtime/call-failed";
constexpr std::string_view kFindTheAccess =
    "Run the program under `compute-sanitizer`, built with -lineinfo, to find the line. The call that reports it is "
    "usually a later one; CUDA_LAUNCH_BLOCKING=1 shows the kernel.";
constexpr std::string_view kUseLessMemory =
    "Use a smaller batch, model or image. `nvidia-smi` shows what else holds the GPU's memory.";
constexpr std::string_view kCheckLibraryStart =
    "See with `nvidia-smi` that the GPU has free memory, and that the library is the one for this CUDA and driver.";

constexpr std::string_view kOtherKernel = "the kernel that was loaded is not the one that the program expects";
constexpr std::string_view kMatchKernels =
    "Take the kernel files from the same release as the program, see that it finds them, and delete cached kernels.";
constexpr std::string_view kOtherDevice = "the program asks for an OpenCL platform or device that is not there";
constexpr std::string_view kChooseDevice = "Choose one that `clinfo -l` lists.";

constexpr std::array kStatusCodes = std::to_array<StatusCode>({
    {2, "cudaErrorMemoryAllocation CUDA_ERROR_OUT_OF_MEMORY", "out of memory", kCallFailed, "the GPU is out of memory",
     kUseLessMemory},
    {3, "cudaErrorInitializationError CUDA_ERROR_NOT_INITIALIZED", "initialization error", kNoAccess,
     "CUDA could not start, as happens without a working driver or after fork()", ""},
    {9, "cudaErrorInvalidConfiguration", "invalid configuration argument", kCallFailed,
     "a kernel was launched with an empty or too large grid or block",
     "Print the launch's sizes: none may be 0, and a block has at most 1024 threads."},
    {13, "cudaErrorInvalidSymbol", "invalid device symbol", "runtime/no-kernel-image",
     "a device variable was not found, as when the program has no code for this GPU", ""},
    {18, "cudaErrorInvalidTexture", "invalid texture reference", "runtime/no-kernel-image",
     "a texture was not found, as when the program has no code for this GPU", ""},
    {35, "cudaErrorInsufficientDriver", "driver version is insufficient", "runtime/driver-too-old",
     "the NVIDIA driver is older than the toolkit that built the program, or there is none", ""},
    {46, "cudaErrorDevicesUnavailable CUDA_ERROR_DEVICE_UNAVAILABLE", "busy or unavailable", kNoAccess,
     "the GPU is busy or unavailable", "See with `nvidia-smi` whether another process holds it in exclusive mode."},
    {98, "cudaErrorInvalidDeviceFunction", "invalid device function", "runtime/no-kernel-image",
     "the program holds no code that runs on this GPU", ""},
    {100, "cudaErrorNoDevice CUDA_ERROR_NO_DEVICE", "no CUDA-capable device", kNoAccess, "CUDA sees no GPU", ""},
    {101, "cudaErrorInvalidDevice CUDA_ERROR_INVALID_DEVICE", "invalid device ordinal", kCallFailed,
     "the program asks for a GPU that is not there",
     "GPUs count from 0, among those in CUDA_VISIBLE_DEVICES. Ask for one of them."},
    {200, "cudaErrorInvalidKernelImage CUDA_ERROR_INVALID_IMAGE", "device kernel image is invalid", kCallFailed,
     "the driver cannot load the program's GPU code", "Build for this GPU, with a toolkit no newer than the driver."},
    {209, "cudaErrorNoKernelImageForDevice CUDA_ERROR_NO_BINARY_FOR_GPU", "no kernel image is available",
     "runtime/no-kernel-image", "the program holds no code that runs on this GPU", ""},
    {218, "cudaErrorInvalidPtx CUDA_ERROR_INVALID_PTX", "PTX JIT compilation failed", kCallFailed,
     "the driver cannot compile the program's PTX",
     "Build for this GPU's architecture, with a toolkit no newer than the driver."},
    {222, "cudaErrorUnsupportedPtxVersion CUDA_ERROR_UNSUPPORTED_PTX_VERSION", "unsupported toolchain",
     "runtime/unsupported-ptx", "the program has only PTX for this GPU, and the driver is too old to compile it", ""},
    {304, "cudaErrorOperatingSystem CUDA_ERROR_OPERATING_SYSTEM", "OS call failed", kNoAccess,
     "the system refused a call of the driver's, as a sandbox does", ""},
    {700, "cudaErrorIllegalAddress CUDA_ERROR_ILLEGAL_ADDRESS", "illegal memory access", kCallFailed,
     "a kernel used an address that is not its own", kFindTheAccess},
    {701, "cudaErrorLaunchOutOfResources CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", "too many resources requested",
     kCallFailed, "a kernel needs more registers for its block than this GPU has",
     "Launch fewer threads in a block, or limit the registers with __launch_bounds__ or -maxrregcount."},
    {702, "cudaErrorLaunchTimeout CUDA_ERROR_LAUNCH_TIMEOUT", "launch timed out", kCallFailed,
     "the display's watchdog stopped a kernel that ran too long", "Split the work, or use a GPU with no display."},
    {710, "cudaErrorAssert CUDA_ERROR_ASSERT", "device-side assert triggered", kCallFailed,
     "an assert failed in a kernel", "Its text is printed above. CUDA_LAUNCH_BLOCKING=1 shows which launch it was."},
    {715, "cudaErrorIllegalInstruction CUDA_ERROR_ILLEGAL_INSTRUCTION", "illegal instruction was", kCallFailed,
     "a kernel ran an illegal instruction", kFindTheAccess},
    {716, "cudaErrorMisalignedAddress CUDA_ERROR_MISALIGNED_ADDRESS", "misaligned address", kCallFailed,
     "a kernel used an address that is not aligned for its type", kFindTheAccess},
    {719, "cudaErrorLaunchFailure CUDA_ERROR_LAUNCH_FAILED", "unspecified launch failure", kCallFailed,
     "a kernel crashed", kFindTheAccess},
    {801, "cudaErrorNotSupported CUDA_ERROR_NOT_SUPPORTED", "operation not supported", kCallFailed,
     "this GPU or driver lacks a feature that the program uses",
     "Turn that feature off. Virtual GPUs, WSL, Windows and Jetson lack some, such as memory pools, IPC and peer "
     "access."},
    {802, "cudaErrorSystemNotReady CUDA_ERROR_SYSTEM_NOT_READY", "system not yet initialized", kNoAccess,
     "the GPUs' fabric is not ready", "Start nvidia-fabricmanager, of the driver's own version."},
    {803, "cudaErrorSystemDriverMismatch CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "unsupported display driver",
     "runtime/driver-library-mismatch", "the driver's libraries and its loaded kernel module are of different versions",
     ""},
    {804, "cudaErrorCompatNotSupportedOnDevice CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE",
     "forward compatibility was attempted", "runtime/driver-library-mismatch",
     "the driver's libraries are newer than its kernel module", ""},
    {999, "cudaErrorUnknown CUDA_ERROR_UNKNOWN", "unknown error", kNoAccess, "CUDA cannot reach the GPU", ""},

    {0, "CUBLAS_STATUS_ALLOC_FAILED CUDNN_STATUS_ALLOC_FAILED CUFFT_ALLOC_FAILED", "", kCallFailed,
     "the GPU is out of memory", kUseLessMemory},
    {0, "CUBLAS_STATUS_NOT_INITIALIZED CUDNN_STATUS_NOT_INITIALIZED CUDNN_STATUS_INTERNAL_ERROR", "", kCallFailed,
     "a CUDA library could not start", kCheckLibraryStart},
    {0, "CUBLAS_STATUS_ARCH_MISMATCH CUDNN_STATUS_ARCH_MISMATCH", "", kCallFailed,
     "the library does not support this GPU for that call", "Use a version of it that does, or another data type."},
    {0, "CUDNN_STATUS_BAD_PARAM", "", kCallFailed, "cuDNN refuses a shape or a setting that the program gives it",
     "Check that no size is 0 and that the input fits the model. If they do, use the cuDNN that the project names."},
    {0,
     "CUBLAS_STATUS_EXECUTION_FAILED CUDNN_STATUS_EXECUTION_FAILED CUBLAS_STATUS_MAPPING_ERROR "
     "CUDNN_STATUS_MAPPING_ERROR",
     "", kCallFailed, "a kernel of a CUDA library failed",
     "Use a CUDA release that knows this GPU. If it does, look for an earlier fault with `compute-sanitizer`."},
    {0, "CUBLAS_STATUS_NOT_SUPPORTED CUDNN_STATUS_NOT_SUPPORTED CUSPARSE_STATUS_NOT_SUPPORTED",
     "functionality is not supported", kCallFailed, "the library does not support that data type or layout on this GPU",
     "Use float in place of half or bfloat16, or a version of the library for this GPU."},
    {0, "CURAND_STATUS_LAUNCH_FAILURE CUFFT_EXEC_FAILED", "", kCallFailed, "a kernel of a CUDA library did not run",
     "Use a CUDA release that knows this GPU, and build for it. If it is so, look for an earlier fault with "
     "`compute-sanitizer`."},
    {-43, "CL_INVALID_BUILD_OPTIONS", "", kCallFailed, "this OpenCL driver refuses an option of the kernel's build",
     "Take out other vendors' options and a -cl-std that the device lacks, and use no -I folder with a space."},
    {-2, "CL_DEVICE_NOT_AVAILABLE", "", kCallFailed, "the OpenCL driver lists the device, and cannot open it",
     "Close what else holds the GPU, see that you are in the groups video and render, or choose another platform."},
    {-4, "CL_MEM_OBJECT_ALLOCATION_FAILURE", "", kCallFailed, "the GPU is out of memory", kUseLessMemory},
    {-6, "CL_OUT_OF_HOST_MEMORY", "", kCallFailed, "the OpenCL driver cannot get memory, or cannot start on this GPU",
     "Free some memory. If the first call fails so, the driver does not fit the GPU or the kernel: install another."},
    {-61, "CL_INVALID_BUFFER_SIZE", "", kCallFailed, "a buffer is empty, or larger than the device allows for one",
     "Use a smaller size or intensity; `clinfo` shows the limit as \"Max memory allocation\"."},
    {-5, "CL_OUT_OF_RESOURCES", "", kCallFailed, "the OpenCL device ran out of resources, or a kernel crashed",
     "Use smaller buffers or work groups, and check the kernel's indexes."},
    {-45, "CL_INVALID_PROGRAM_EXECUTABLE", "", kCallFailed, "the program uses a kernel that did not compile",
     "Print the build log (CL_PROGRAM_BUILD_LOG), and see that the kernel files are where the program runs."},
    {-46, "CL_INVALID_KERNEL_NAME", "", kCallFailed, kOtherKernel, kMatchKernels},
    {-48, "CL_INVALID_KERNEL", "", kCallFailed, kOtherKernel, kMatchKernels},
    {-49, "CL_INVALID_ARG_INDEX", "", kCallFailed, kOtherKernel, kMatchKernels},
    {-51, "CL_INVALID_ARG_SIZE", "", kCallFailed, kOtherKernel, kMatchKernels},
    {-52, "CL_INVALID_KERNEL_ARGS", "", kCallFailed, kOtherKernel, kMatchKernels},
    {-32, "CL_INVALID_PLATFORM", "", kCallFailed, kOtherDevice, kChooseDevice},
    {-33, "CL_INVALID_DEVICE", "", kCallFailed, kOtherDevice, kChooseDevice},
    {-42, "CL_INVALID_BINARY", "", kCallFailed, "a stored kernel was compiled for another device or driver",
     "Delete the program's cached kernels, so that it compiles them again."},
    {-54, "CL_INVALID_WORK_GROUP_SIZE", "", kCallFailed, "the work group does not fit the device or the kernel",
     "Keep it within CL_KERNEL_WORK_GROUP_SIZE, and let it divide the global size."},
});

// CUDA 10.1 renumbered these, and left the old numbers unused.
constexpr std::array kOldStatusNumbers =
    std::to_array<std::pair<int, int>>({{8, 98}, {30, 999}, {38, 100}, {48, 209}, {59, 710}, {77, 700}});

// Only right after words that make it CUDA's: exit codes and line numbers stand in the same lines.
int status_number_in(const Message& message) {
  const std::string digits = captured(
      message.text,
      R"((?i)\bcuda(?: runtime| driver)?(?: api)?[ _]?(?:error|failure|status)(?: code)?[ :=#(]+(\d+)\b(?:[^.\d]|\.?$)|)"
      R"(\b(?:cuda|cu)[A-Z]\w+(?:\(.*\))? (?:returned|failed with(?: error)?)(?: code)?:? (\d+)\b)");
  const int number = to_int(digits).value_or(0);
  const auto old = std::ranges::find(kOldStatusNumbers, number, &std::pair<int, int>::first);
  return old == kOldStatusNumbers.end() ? number : old->second;
}

// A negative number, in a line that names one of OpenCL's calls.
int opencl_number_in(const Message& message) {
  if (!message.says_any({"clBuild", "clCreate", "clEnqueue", "clFinish", "OpenCL error", "OpenCL Error"})) return 0;
  return -to_int(captured(message.text, R"([\s(:=]-(\d\d?)\b)")).value_or(0);
}

}  // namespace

std::optional<StatusSeen> status_in(const Message& message) {
  // A compiler quotes such names too.
  if (message.kind != Kind::kOther || message.level == Message::Level::kWarning || message.says("case "))
    return std::nullopt;
  const bool is_of_cuda = message.says_any({"cuda", "CUDA", "Cuda", "GPU", ".cu", "cuInit"});
  // Only CUDA has these words, unlike "out of memory" or "unknown error".
  const bool has_its_words = message.says_any(
      {"invalid device ", "invalid texture ref", "illegal memory access", "unspecified launch",
       "resources requested for launch", "device-side assert", "invalid configuration arg", "launch timed out",
       "PTX JIT", "cuBLAS error", "system not yet initialized", "OS call failed or operation",
       "unsupported display driver", "bad_alloc: out of memory", "misaligned address"});
  const int of_opencl = opencl_number_in(message);
  if (!is_of_cuda && !has_its_words && of_opencl == 0 && !message.says_any({"_STATUS_", "CL_", "CUFFT_"}))
    return std::nullopt;
  const Strings words = split(message.text, " \t,;:.()[]{}<>'\"=");
  for (const StatusCode& code : kStatusCodes) {
    const bool is_named =
        std::ranges::any_of(words, [&](const std::string& word) { return is_in_list(code.names, word); });
    if (is_named || ((is_of_cuda || has_its_words) && !code.text.empty() && message.says(code.text)))
      return StatusSeen{&code};
  }
  const int number = is_of_cuda ? status_number_in(message) : of_opencl;
  const auto numbered = std::ranges::find(kStatusCodes, number, &StatusCode::number);
  return number == 0 || numbered == kStatusCodes.end() ? std::nullopt : std::optional(StatusSeen{&*numbered, true});
}

}  // namespace gpumake
