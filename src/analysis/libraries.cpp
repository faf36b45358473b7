#include "analysis/libraries.h"

#include <array>

#include "base/pattern.h"

namespace gpumake {
namespace {

using enum KnownLibrary::Home;

// From each library's public header. The first match wins.
constexpr std::array kLibraries = std::to_array<KnownLibrary>({
    {"cuda[A-Z]|__cuda", "cudart_static", kToolkit, "cuda-cudart-static"},
    {"cublasLt", "cublasLt", kToolkit, "libcublas-dev"},
    {"cublas", "cublas", kToolkit, "libcublas-dev"},
    {"cufft", "cufft", kToolkit, "libcufft-dev"},
    {"curand", "curand", kToolkit, "libcurand-dev"},
    {"cusparseLt", "cusparseLt", kToolkit, "cusparselt"},
    {"cusparse", "cusparse", kToolkit, "libcusparse-dev"},
    {"cusolverMg", "cusolverMg", kToolkit, "libcusolver-dev"},
    {"cusolver", "cusolver", kToolkit, "libcusolver-dev"},
    {"cudnn", "cudnn", kToolkit, "libcudnn-dev"},
    {"cupti", "cupti", kToolkit, "cuda-cupti-dev"},
    {"cutensor", "cutensor", kToolkit, "cutensor"},
    {"cuFile", "cufile", kToolkit, "libcufile-dev"},
    {"nccl[A-Z]", "nccl", kToolkit, "nccl"},
    {"nvrtc", "nvrtc", kToolkit, "cuda-nvrtc-dev"},
    {"(?:__)?nvJitLink", "nvJitLink", kToolkit, "libnvjitlink-dev"},
    {"nvjpeg", "nvjpeg", kToolkit, "libnvjpeg-dev"},
    {"nvtx[A-Z]", "nvToolsExt", kToolkit, "cuda-nvtx-dev"},
    {"nvml[A-Z]", "nvidia-ml", kDriver, "cuda-nvml-dev"},
    {"cu[A-Z][A-Za-z]", "cuda", kDriver, "cuda-driver-dev"},
    {"cl[A-Z][A-Za-z]", "OpenCL", kSystem, "ocl-icd-opencl-dev"},
    {"clfft", "clFFT", kSystem, "libclfft-dev"},
    {"clblas", "clBLAS", kSystem, "libclblas-dev"},
    {"CLBlast|_ZN7clblast", "clblast", kSystem, "libclblast-dev"},
    {"cblas_", "blas", kSystem, "libblas-dev"},
    {"egl[A-Z]", "EGL", kSystem, "libegl-dev"},
    {"_?_?glew", "GLEW", kSystem, "libglew-dev"},
    {"glfw", "glfw", kSystem, "libglfw3-dev"},
    {"glut", "glut", kSystem, "libglut-dev"},
    {"glu[A-Z]", "GLU", kSystem, "libglu1-mesa-dev"},
    {"gl[A-Z]", "GL", kSystem, "libgl-dev"},
    {"fftwf_", "fftw3f", kSystem, "libfftw3-dev"},
    {"fftw_", "fftw3", kSystem, "libfftw3-dev"},
    {"png_", "png", kSystem, "libpng-dev"},
    {"jpeg_", "jpeg", kSystem, "libjpeg-dev"},
    {"_Z(?:NK?|T[VI]N)2H5", "hdf5_cpp", kSystem, "libhdf5-dev"},
    {"_ZNK?5boost15program_options", "boost_program_options", kSystem, "libboost-program-options-dev"},
    {"_ZNK?5boost10filesystem", "boost_filesystem", kSystem, "libboost-filesystem-dev"},
    {"_ZNK?5boost(?:9unit_test|10test_tools)", "boost_unit_test_framework", kSystem, "libboost-test-dev"},
    {"_ZNK?5boost5timer", "boost_timer", kSystem, "libboost-timer-dev"},
    {"_ZNK?5boost6chrono", "boost_chrono", kSystem, "libboost-chrono-dev"},
    {"_ZNK?5boost6thread", "boost_thread", kSystem, "libboost-thread-dev"},
    {"_ZNK?5boost7archive", "boost_serialization", kSystem, "libboost-serialization-dev"},
    {"_ZN7testing", "gtest", kSystem, "libgtest-dev"},
});

}  // namespace

const KnownLibrary* library_for(std::string_view symbol) {
  static const Pattern kAny = [] {
    Strings groups;
    for (const KnownLibrary& library : kLibraries)
      groups.push_back(std::string("(").append(library.symbols).append(")"));
    return Pattern("^(?:" + join(groups, "|") + ")");
  }();
  const std::optional<Strings> groups = kAny.find(symbol);
  for (size_t i = 0; groups && i < groups->size(); ++i) {
    if (!(*groups)[i].empty()) return &kLibraries.at(i);
  }
  return nullptr;
}

}  // namespace gpumake
