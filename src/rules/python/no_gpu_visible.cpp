#include "rules/python/support/known_messages.h"

namespace gpumake::rules::python_no_gpu_visible {

constexpr const char* kCheck =
    "Run `gpumake doctor --python`, which tells a PyTorch for the CPU from a missing driver. A container needs `--gpus "
    "all`.";

constexpr KnownMessage kMessages[] = {
    {"Torch is not able to use GPU", "", "PyTorch sees no GPU", kCheck, kLikely},
    {"torch.cuda.is_available() is False", "", "PyTorch sees no GPU", kCheck, kLikely},
    {"Unknown compute capability", "TCNN_CUDA_ARCHITECTURES",
     "the build of {package} sees no GPU to take its architecture from",
     "Set TCNN_CUDA_ARCHITECTURES for the card, such as 86, and install again with a CUDA build of PyTorch."},
    {"No GPUs found. Please specify", "", "the build of {package} sees no GPU to take its architecture from",
     "Set TORCH_CUDA_ARCH_LIST for the card, such as 8.9, and install again with a CUDA build of PyTorch."},
    {"RuntimeError: Unknown runtime environment", "",
     "the build of {package} finds a PyTorch without CUDA, or a system that it does not support",
     "On Linux, install a CUDA build of PyTorch and run {again --no-build-isolation}.", kLikely},
    {"CUDA driver library cannot be found", "", "there is no NVIDIA driver here",
     "Install the driver, or start the container with `--gpus all`."},
    {"0 active drivers", "", "Triton finds no GPU that PyTorch can use", kCheck, kLikely},
    {"Unable to initialize backend 'cuda'", "No visible GPU", "JAX sees no GPU",
     "See that `nvidia-smi` works. A container needs `--gpus all`.", kLikely},
    {"Failed to infer device type", "", "vLLM sees no GPU that it was built for", kCheck, kLikely},
    {"NVML Shared Library Not Found", "", "there is no NVIDIA driver here",
     "Install the driver, or start the container with `--gpus all`."},
    {"RuntimeError: No CUDA GPUs are available", "", "PyTorch sees no GPU",
     "See that `nvidia-smi` shows one, and that CUDA_VISIBLE_DEVICES names it. A container needs `--gpus all`.",
     kLikely},
    {"Error: ",
     R"((?i)^\S*Error: (?:[^.]{0,40}(?:cuda|gpu) (?:is )?(?:required but )?(?:not |un)available|[^.]{0,40}no (?:nvidia |cuda )?(?:gpu|accelerator)s? (?:found|detected|available)|[^.]{0,30}requires (?:an? )?(?:nvidia |cuda )?gpu))",
     "{package} sees no GPU", kCheck, kLikely},
    {"CUDA driver initialization failed", "", "PyTorch cannot start the NVIDIA driver", kCheck, kLikely},
    {"Not implemented on the CPU", "Error: ", "the operator exists only for a GPU, and got a tensor on the CPU",
     "Move the model and its input to `cuda`. `gpumake doctor --python` says whether PyTorch can use the GPU.",
     kLikely},
    {"AssertionError: Invalid device id", "", "the program asks for more GPUs than PyTorch sees",
     "Give it only those that `nvidia-smi` and CUDA_VISIBLE_DEVICES show, counted from 0."},
};

void explain(Case& c) {
  // Under setup.py it is python/build-needs-gpu, or python/torch-arch-list.
  const Messages errors = c.saying({"No CUDA GPUs are", "not avail", "navailable"});
  if (errors.empty() || !is_in_build_script(c, *errors.front())) report_known(c, kMessages);
}

const Registered kRule({
    .id = "python/no-gpu-visible",
    .cause =
        "A package needs a GPU, and PyTorch sees none: it is a build for the CPU, or the driver is missing or too old.",
    .repair = "Run `gpumake doctor --python`, which says which.",
    .avoid = "Installing a toolkit, which PyTorch's wheels do not use.",
    .explain = explain,
});

}  // namespace gpumake::rules::python_no_gpu_visible
