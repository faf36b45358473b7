#include "rules/python/support/makers_builds.h"

#include <array>

#include "diagnosis/case.h"
#include "environment/providers.h"
#include "environment/python_environment.h"

namespace gpumake {
namespace {

// From each project's installation instructions. {torch} is PyTorch's version as 2.4.0, {minor} as 2.4, and {cuda} its
// build as cu121.
constexpr std::array kMakersBuilds = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"torch-scatter torch-sparse torch-cluster torch-spline-conv pyg-lib",
     "{name} -f https://data.pyg.org/whl/torch-{torch}+{cuda}.html"},
    {"mmcv mmcv-full", "{name} -f https://download.openmmlab.com/mmcv/dist/{cuda}/torch{minor}/index.html"},
    {"dgl", "dgl -f https://data.dgl.ai/wheels/torch-{minor}/{cuda}/repo.html"},
    {"kaolin", "kaolin -f https://nvidia-kaolin.s3.us-east-2.amazonaws.com/torch-{torch}_{cuda}.html"},
    {"k2", "k2 -f https://k2-fsa.github.io/k2/cuda.html"},
    {"natten", "natten -f https://whl.natten.org"},
    {"xformers fbgemm-gpu torchrec", "{name} --index-url https://download.pytorch.org/whl/{cuda}"},
    {"llama-cpp-python llama-cpp",
     "llama-cpp-python --prefer-binary --extra-index-url https://abetlen.github.io/llama-cpp-python/whl/{cuda}"},
    {"paddle paddlepaddle-gpu", "paddlepaddle-gpu -i https://www.paddlepaddle.org.cn/packages/stable/{cuda}/"},
    {"cudf cuml cugraph cuspatial cucim cuvs rmm pylibraft", "{name}-cu12 --extra-index-url https://pypi.nvidia.com"},
    {"cupy", "cupy-cuda12x"},
    {"jax jaxlib", "\"jax[cuda12]\" -f https://storage.googleapis.com/jax-releases/jax_cuda_releases.html"},
    {"tensorflow tensorflow-gpu", "\"tensorflow[and-cuda]\""},
    {"mxnet", "mxnet-cu117"},
    {"nvidia-dali", "nvidia-dali-cuda120 --extra-index-url https://pypi.nvidia.com"},
    {"torch-tensorrt", "torch-tensorrt --extra-index-url https://download.pytorch.org/whl/{cuda}"},
});

}  // namespace

std::string makers_build_of(std::string_view package, const std::string& torch_version) {
  const std::string name = normalised_package_name(package);
  const auto row = std::ranges::find_if(kMakersBuilds, [&](const auto& each) { return is_in_list(each.first, name); });
  if (name.empty() || row == kMakersBuilds.end()) return "";
  const std::string minor = captured(torch_version, R"(^(\d+\.\d+))");
  const std::string cuda = captured(torch_version, R"(\+(cu\d+))");
  std::string arguments = replace_all(row->second, "{name}", name);
  arguments = replace_all(arguments, "{torch}", minor.empty() ? "TORCH" : minor + ".0");
  arguments = replace_all(arguments, "{minor}", minor.empty() ? "TORCH" : minor);
  return replace_all(arguments, "{cuda}", cuda.empty() ? "cuXYZ" : cuda);
}

}  // namespace gpumake
