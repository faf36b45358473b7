// A library's namespace or its most basic types are unknown, so the file sees none of that library's headers. That is
// no matter of versions, which add and remove only single names.
#include "rules/dependency/support.h"

namespace gpumake::rules::not_included {

struct BasicNames {
  std::string_view names;  // A list, as in providers.h.
  std::string_view header;
};

// Each header declares its names in every version.
constexpr std::array kBasicNames = std::to_array<BasicNames>({
    {"CUresult CUdevice CUdeviceptr CUcontext CUmodule CUfunction CUstream CUDA_SUCCESS", "cuda.h"},
    {"float2 float3 float4 int2 int3 int4 uchar3 uchar4 uint2 uint3 uint4 double2 make_float* make_int* cudaArray "
     "cudaArray_t cudaTextureObject_t cudaMallocManaged cudaMallocHost cudaMemset cudaStreamSynchronize",
     "cuda_runtime.h"},
    {"half half2", "cuda_fp16.h"},
    {"cublasHandle_t cublasStatus_t", "cublas_v2.h"},
    {"cudnnHandle_t cudnnStatus_t", "cudnn.h"},
    {"checkCudaErrors getLastCudaError", "helper_cuda.h"},
    {"cl_mem cl_int cl_uint cl_context cl_kernel cl_program cl_device_id cl_platform_id cl_command_queue", "CL/cl.h"},
    {"cl", "CL/opencl.hpp"},
    {"GLuint GLint GLenum GLfloat", "GL/gl.h"},
    {"glGenBuffers glBindBuffer glCreateShader glCreateProgram glUseProgram", "GL/glew.h"},
    {"cv imread imwrite imshow waitKey cvtColor", "opencv2/opencv.hpp"},
    {"nvinfer1", "NvInfer.h"},
    {"nvonnxparser", "NvOnnxParser.h"},
    {"Eigen", "Eigen/Dense"},
    {"ImGui", "imgui.h"},
    {"glm", "glm/glm.hpp"},
    {"cub", "cub/cub.cuh"},
    {"YAML", "yaml-cpp/yaml.h"},
    {"MPI_Comm MPI_COMM_WORLD", "mpi.h"},
});

void explain(Case& c) {
  const Message* first = first_error_if_unclaimed(c);
  if (first == nullptr || first->kind != Kind::kUndeclared || c.options.ran_here || c.file_of(*first) != nullptr ||
      is_system_path(first->location.file))
    return;
  const auto row =
      std::ranges::find_if(kBasicNames, [&](const BasicNames& each) { return is_in_list(each.names, first->subject); });
  // nvcc includes the runtime's header by itself.
  if (row == kBasicNames.end() || (first->from_nvcc && row->header == "cuda_runtime.h")) return;
  c.report({first}, fmt::format("{} is declared in <{}>, which this file does not see", first->subject, row->header))
      .advise(fmt::format("Add `#include <{}>`. If it is there under an #if, turn that option of the project on. If it "
                          "is there plainly, an empty or other file of that name is found first.",
                          row->header))
      .unsure(kLikely)
      .with_follow_ons();
}

const RegisteredPart kPart({"source/missing-standard-include", explain});

}  // namespace gpumake::rules::not_included
