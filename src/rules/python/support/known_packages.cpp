#include "rules/python/support/known_packages.h"

#include <array>

#include "environment/providers.h"
#include "environment/python_environment.h"
#include "rules/python/support/same_named_packages.h"

namespace gpumake {
namespace {

using enum KnownPackage::Kind;

// From each project's installation instructions and setup.py, and its entry in the Python Package Index.
constexpr std::array kKnownPackages = std::to_array<KnownPackage>({
    {"torchvision", "torchvision", kPinsTorch},
    {"torchaudio torio", "torchaudio", kPinsTorch},
    {"torchtext", "torchtext", kPinsTorch, {}, {}, "Its last release, 0.18, is for PyTorch 2.3."},
    {"xformers", "xformers", kPinsTorch},
    {"vllm", "vllm", kPinsTorch},
    {"flash_attn flash_attention flash_attn_cuda flash_attn_2_cuda", "flash-attn", kBuildsHere,
     "Dao-AILab/flash-attention", "FLASH_ATTENTION_FORCE_BUILD=TRUE"},
    {"mamba_ssm selective_scan_cuda", "mamba-ssm", kBuildsHere, "state-spaces/mamba", "MAMBA_FORCE_BUILD=TRUE"},
    {"causal_conv1d causal_conv1d_cuda", "causal-conv1d", kBuildsHere, "Dao-AILab/causal-conv1d",
     "CAUSAL_CONV1D_FORCE_BUILD=TRUE"},
    {"apex amp_C apex_C syncbn fused_layer_norm_cuda fused_dense_cuda fused_weight_gradient_mlp_cuda "
     "scaled_softmax_cuda scaled_masked_softmax_cuda scaled_upper_triang_masked_softmax_cuda",
     "apex", kFromRepository, "NVIDIA/apex", "APEX_CPP_EXT=1 APEX_CUDA_EXT=1",
     "The `apex` of the package index is another project."},
    {"tinycudann tinycudann_bindings", "tinycudann", kFromRepository,
     "NVlabs/tiny-cuda-nn#subdirectory=bindings/torch"},
    {"detectron2", "detectron2", kFromRepository, "facebookresearch/detectron2", "FORCE_CUDA=1"},
    {"pytorch3d", "pytorch3d", kFromRepository, "facebookresearch/pytorch3d", "FORCE_CUDA=1"},
    {"nvdiffrast", "nvdiffrast", kFromRepository, "NVlabs/nvdiffrast"},
    {"kaolin", "kaolin", kFromRepository, "NVIDIAGameWorks/kaolin", "FORCE_CUDA=1"},
    {"MinkowskiEngine MinkowskiEngineBackend", "minkowskiengine", kFromRepository, "NVIDIA/MinkowskiEngine"},
    {"torchsparse", "torchsparse", kFromRepository, "mit-han-lab/torchsparse"},
    {"pointnet2_ops", "pointnet2-ops", kFromRepository, "erikwijmans/Pointnet2_PyTorch#subdirectory=pointnet2_ops_lib"},
    {"maskrcnn_benchmark",
     "maskrcnn-benchmark",
     kFromRepository,
     "facebookresearch/maskrcnn-benchmark",
     {},
     "If the project has its own copy, install that."},
    {"groundingdino", "groundingdino", kFromRepository, "IDEA-Research/GroundingDINO"},
    {"diff_gaussian_rasterization",
     "diff-gaussian-rasterization",
     kFromRepository,
     "graphdeco-inria/diff-gaussian-rasterization",
     {},
     "If the project has its own copy in submodules/, install that."},
    {"mmcv", "mmcv", kBuildsHere, "open-mmlab/mmcv", "FORCE_CUDA=1",
     "Its operators are in mmcv-full before 2.0, and never in mmcv-lite."},
    {"torch_scatter", "torch-scatter", kBuildsHere, {}, "FORCE_CUDA=1"},
    {"torch_sparse", "torch-sparse", kBuildsHere, {}, "FORCE_CUDA=1"},
    {"torch_cluster", "torch-cluster", kBuildsHere, {}, "FORCE_CUDA=1"},
    {"torch_spline_conv", "torch-spline-conv", kBuildsHere, {}, "FORCE_CUDA=1"},
    {"auto_gptq autogptq_cuda autogptq_cuda_64 autogptq_cuda_256", "auto-gptq", kBuildsHere, "AutoGPTQ/AutoGPTQ"},
    {"awq_ext", "autoawq-kernels", kBuildsHere},
    {"exllamav2 exllamav2_ext", "exllamav2", kBuildsHere},
    {"transformer_engine_torch", "transformer-engine-torch", kBuildsHere},
    {"sageattention",
     "sageattention",
     kFromRepository,
     "thu-ml/SageAttention",
     {},
     "The index has only version 1, which needs no compiler."},
    {"flash_attn_interface flash_attn_3", "flash-attn-3", kFromRepository,
     "Dao-AILab/flash-attention#subdirectory=hopper"},
    {"dropout_layer_norm", "dropout-layer-norm", kFromRepository,
     "Dao-AILab/flash-attention#subdirectory=csrc/layer_norm"},
    {"fused_dense_lib", "fused-dense-lib", kFromRepository,
     "Dao-AILab/flash-attention#subdirectory=csrc/fused_dense_lib"},
    {"clip", "clip", kFromRepository, "openai/CLIP"},
    {"segment_anything", "segment-anything", kFromRepository, "facebookresearch/segment-anything"},
    {"sam2", "sam-2", kFromRepository, "facebookresearch/sam2"},
    {"nunchaku",
     "nunchaku",
     kFromRepository,
     {},
     {},
     "The `nunchaku` of the package index is another project: take the wheel for this Python and PyTorch from its "
     "releases."},
    {"torchcodec",
     "torchcodec",
     kWheel,
     {},
     {},
     "Each release fits one PyTorch: its README has the table. It also needs FFmpeg's shared libraries."},
    {"torch2trt", "torch2trt", kFromRepository, "NVIDIA-AI-IOT/torch2trt"},
    {"nvidia",
     "nvidia",
     kFromRepository,
     {},
     {},
     "NVIDIA's wheels share that folder: `nvidia.dali` is nvidia-dali-cuda120, and `nvidia.cudnn` is "
     "nvidia-cudnn-cu12."},
    {"natten", "natten", kBuildsHere},
    {"gsplat", "gsplat", kBuildsHere},
    {"nerfacc", "nerfacc", kBuildsHere},
    {"gptqmodel", "gptqmodel", kBuildsHere},
    {"deepspeed", "deepspeed", kBuildsHere},
    {"horovod", "horovod", kBuildsHere},
    {"awq", "autoawq"},
    {"transformer_engine",
     "transformer-engine",
     kWheel,
     {},
     {},
     "Its part for PyTorch comes with `transformer-engine[pytorch]`."},
    {"triton", "triton", kWheel, {}, {}, "It has wheels only for Linux; Windows has triton-windows."},
    {"cupy cupy_backends cupyx", "cupy-cuda12x", kWheel, {}, {}, "Its name ends in the major version of your CUDA."},
    {"spconv", "spconv-cu126", kWheel, {}, {}, "For CUDA 11 it is spconv-cu118."},
    {"cudf", "cudf-cu12", kWheel, {}, {}, "Its name ends in the major version of your CUDA."},
    {"cuml", "cuml-cu12", kWheel, {}, {}, "Its name ends in the major version of your CUDA."},
    {"cuda", "cuda-python"},
    {"faiss", "faiss-cpu", kWheel, {}, {}, "For a GPU it is faiss-gpu."},
    {"", "faiss-gpu", kWheel, {}, {}, "Its makers also publish it for conda: `conda install -c pytorch faiss-gpu`."},
    {"flashinfer", "flashinfer-python"},
    {"llama_cpp", "llama-cpp-python"},
    {"onnxruntime", "onnxruntime-gpu"},
    {"paddle", "paddlepaddle-gpu", kWheel, {}, {}, "Without an NVIDIA GPU it is paddlepaddle."},
    {"warp", "warp-lang"},
    {"pynvml", "nvidia-ml-py"},
    {"cpuinfo", "py-cpuinfo"},
    {"cv2", "opencv-python"},
    {"PIL", "pillow"},
    {"yaml", "pyyaml"},
    {"sklearn", "scikit-learn"},
    {"skimage", "scikit-image"},
    {"skbuild", "scikit-build"},
    {"mesonpy", "meson-python"},
    {"OpenGL", "pyopengl"},
    {"Cython", "cython"},
    {"IPython", "ipython"},
    {"absl", "absl-py"},
    {"attr", "attrs"},
    {"dateutil", "python-dateutil"},
    {"dotenv", "python-dotenv"},
    {"git", "gitpython"},
    {"hydra", "hydra-core"},
    {"fla", "flash-linear-attention"},
    {"megatron", "megatron-core"},
    {"mim", "openmim"},
    {"nemo", "nemo-toolkit"},
    {"mmseg", "mmsegmentation"},
    {"open_clip", "open-clip-torch"},
    {"tensorboardX", "tensorboardx"},
    {"whisper", "openai-whisper"},
    {"pyg_lib", "pyg-lib", kFromRepository, "pyg-team/pyg-lib"},
    {"simple_knn",
     "simple-knn",
     kFromRepository,
     {},
     {},
     "Projects bring it in submodules/simple-knn: give pip that folder."},
    {"fused_ssim fused_ssim_cuda", "fused-ssim", kFromRepository, "rahul-goel/fused-ssim"},
    {"lietorch lietorch_backends", "lietorch", kFromRepository, "princeton-vl/lietorch"},
    {"pcdet", "pcdet", kFromRepository, "open-mmlab/OpenPCDet"},
    {"adet", "adelaidet", kFromRepository, "aim-uofa/AdelaiDet"},
    {"neural_renderer", "neural-renderer-pytorch", kFromRepository, "daniilidis-group/neural_renderer"},
    {"torchmcubes torchmcubes_module", "torchmcubes", kFromRepository, "tatsy/torchmcubes"},
    {"deep_ep deep_ep_cpp", "deep-ep", kFromRepository, "deepseek-ai/DeepEP"},
    {"deep_gemm deep_gemm_cpp", "deep-gemm", kFromRepository, "deepseek-ai/DeepGEMM"},
    {"curobo", "nvidia-curobo", kFromRepository, "NVlabs/curobo"},
    {"spatial_correlation_sampler spatial_correlation_sampler_backend", "spatial-correlation-sampler", kBuildsHere},
    {"inplace_abn", "inplace-abn", kBuildsHere},
    {"grouped_gemm grouped_gemm_backend", "grouped-gemm", kBuildsHere},
    {"megablocks megablocks_ops", "megablocks", kBuildsHere},
    {"torchsort", "torchsort", kBuildsHere},
    {"diso", "diso", kBuildsHere},
    {"k2 _k2", "k2", kWheel, {}, {}, "Each of its wheels is for one PyTorch and CUDA."},
    {"isaacgym",
     "isaacgym",
     kFromRepository,
     {},
     {},
     "It is a download from NVIDIA's site, for Python 3.8 and older: give pip its `python` folder."},
    {"caffe",
     "caffe",
     kFromRepository,
     {},
     {},
     "Run `make pycaffe` in its checkout, and put its `python` folder in PYTHONPATH."},
    {"cugraph", "cugraph-cu12", kWheel, {}, {}, "Its name ends in the major version of your CUDA."},
    {"rmm", "rmm-cu12", kWheel, {}, {}, "Its name ends in the major version of your CUDA."},
    {"pycuda", "pycuda", kWheel, {}, {}, "pip builds it from source; `conda install -c conda-forge pycuda` does not."},
    {"google", "protobuf", kWheel, {}, {}, "Google's other packages share that folder."},
    {"exllamav3 exllamav3_ext", "exllamav3", kBuildsHere},
    {"pygpu",
     "pygpu",
     kFromRepository,
     {},
     {},
     "The index does not have it: run `conda install -c conda-forge pygpu`."},
    {"tf_keras", "tf-keras"},
    {"theano", "theano"},
    {"mcubes", "pymcubes"},
    {"pytorch_lightning", "pytorch-lightning"},
    {"",
     "cudatoolkit",
     kFromRepository,
     {},
     {},
     "That is conda's package, and PyTorch's wheels need none: leave it out, or run `conda install cudatoolkit`."},
    {"", "cudnn", kFromRepository, {}, {}, "That is conda's package; for pip it is nvidia-cudnn-cu12."},
    {"antlr4", "antlr4-python3-runtime"},
    {"Bio", "biopython"},
    {"skvideo", "scikit-video"},
    {"skcuda", "scikit-cuda"},
    {"haiku", "dm-haiku"},
    {"tree", "dm-tree"},
    {"zmq", "pyzmq"},
    {"bs4", "beautifulsoup4"},
    {"fitz", "pymupdf"},
    {"nuscenes", "nuscenes-devkit"},
    {"umap", "umap-learn"},
    {"orbax", "orbax-checkpoint"},
    {"pywt", "pywavelets"},
    {"ot", "pot"},
    {"ignite", "pytorch-ignite"},
    {"modelopt", "nvidia-modelopt"},
    {"igl", "libigl"},
    {"grpc", "grpcio"},
});

constexpr std::string_view kPackagesWithWheels =
    "av blis cffi ctranslate2 faiss-cpu faiss-gpu grpcio h5py llvmlite lxml matplotlib numba numpy onnx opencv-python "
    "opencv-python-headless pandas pillow pyarrow pydantic-core pyyaml safetensors scikit-image scikit-learn scipy "
    "sentencepiece spacy thinc tiktoken tokenizers vllm contourpy gensim kiwisolver lmdb markupsafe mujoco numexpr "
    "onnxsim orjson pycocotools pygame pyproj pywavelets pyzmq regex shapely statsmodels";

constexpr std::string_view kPackagesForAll =
    "addict cmake cython einops filelock fsspec fvcore hatchling iopath jinja2 mpmath networkx ninja numpy packaging "
    "pillow pip portalocker psutil pybind11 pyyaml requests scipy setuptools setuptools-scm six sympy tabulate "
    "termcolor tqdm typing-extensions wheel yacs";

std::vector<KnownPackage> both_lists() {
  std::vector<KnownPackage> all(kKnownPackages.begin(), kKnownPackages.end());
  for (std::string_view rest = kSameNamedPackages; !rest.empty();) {
    all.push_back({.name = first_in_list(rest)});
    rest.remove_prefix(std::min(all.back().name.size() + 1, rest.size()));
  }
  return all;
}

const std::vector<KnownPackage>& all_known_packages() {
  static const std::vector<KnownPackage> kAll = both_lists();
  return kAll;
}

const KnownPackage* find_package(const auto& fits) {
  const std::vector<KnownPackage>& all = all_known_packages();
  const auto found = std::ranges::find_if(all, fits);
  return found == all.end() ? nullptr : &*found;
}

}  // namespace

bool is_taken_name(std::string_view module) {
  return !module.empty() &&
         is_in_list("apex clip cudf cugraph cuml hydra nemo nunchaku paddle torchsparse whisper", module);
}

bool has_own_wheels(std::string_view name) { return !name.empty() && is_in_list(kPackagesWithWheels, name); }

bool installs_everywhere(std::string_view name) { return !name.empty() && is_in_list(kPackagesForAll, name); }

const KnownPackage* known_package(std::string_view name) {
  const std::string normalised = normalised_package_name(name);
  return find_package(
      [&](const KnownPackage& each) { return each.name == normalised || is_in_list(each.modules, name); });
}

const KnownPackage* known_package_spelt_like(std::string_view name) {
  const auto letters_of = [](std::string_view spelt) {
    std::string letters = normalised_package_name(spelt);
    std::erase(letters, '-');
    return letters;
  };
  return find_package([&](const KnownPackage& each) { return letters_of(each.name) == letters_of(name); });
}

}  // namespace gpumake
