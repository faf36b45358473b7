#include "diagnosis/rule_part.h"
#include "rules/python/support/known_messages.h"

namespace gpumake::rules::python_unsupported_gpu {

constexpr KnownMessage kMessages[] = {
    {"Bfloat16 is only supported on GPUs", "", "this GPU is older than compute capability 8.0, and has no bfloat16",
     "Use float16, as with `--dtype half`."},
    {"(too new)", "but your GPU has capability", "this release of xformers has no kernels for so new a GPU",
     "Run `{install} --upgrade xformers`, or `{uninstall} xformers` so that PyTorch's own attention is used.", kLikely},
    {"out of resource: shared memory", "", "a Triton kernel was tuned for a GPU with more shared memory",
     "Lower its block sizes or `num_stages`, or run {upgrade}."},
    {"fp8e4nv", "not supported", "the kernel uses fp8, which needs a GPU of compute capability 8.9 or later",
     "Use weights of another type, such as float16 or fp8_e5m2."},
    {"apabilit",
     R"((?i)^\S*(?:Error|Exception): .{0,120}(?:capability (?:below|less than|of at least|>=?) ?\(?\d|)"
     R"(minimum (?:compute )?capability|capability \d\.\d or (?:higher|above|greater|later|newer)))",
     "{package} needs a newer GPU than this one",
     "Leave it out where it is optional, or take an older release. If the build only saw another GPU or none, set "
     "TORCH_CUDA_ARCH_LIST for yours.",
     kLikely},
    {" SM", R"(Unsupported SM: 0x|Target GPU SM \d+ is not supported)",
     "this release of TensorRT does not support the GPU",
     "Take one that does: `{install} \"tensorrt<10\"` for a GPU older than Turing, and the latest for a new one."},
    {"do not support efficient", R"(Requested (\w+) compute type)", "this GPU or CPU cannot compute in {1}",
     "Pass `compute_type=\"int8\"` or `\"float32\"`."},
};

const RegisteredPart kPart({"python/unsupported-platform", [](Case& c) { report_known(c, kMessages); }});

}  // namespace gpumake::rules::python_unsupported_gpu
