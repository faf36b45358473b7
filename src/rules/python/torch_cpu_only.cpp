#include "rules/dependency/support.h"
#include "rules/python/support/known_messages.h"

namespace gpumake::rules::python_torch_cpu_only {

// What a package says when it finds PyTorch without CUDA, though it has other causes too.
bool may_follow(const Message& message) {
  return message.says_any({"CUDA_HOME environment variable is not set", "CUDA_HOME does not exist",
                           "nvcc was not found", "you have ", "can't load C++/CUDA", "No CUDA runtime is found",
                           "bare_metal_version' is not", "'NoneType' object has no attribute 'split'",
                           "DLL load failed", "is_available() is False"}) ||
         (message.says("cannot open shared") && message.says_any({"libc10_cuda", "libtorch_cuda"}));
}

// The code above the error uses torch.version.cuda, which is None in such a build.
bool trips_over_no_cuda(const Case& c, const Message& message) {
  return is_exception(message) && message.says_any({"NoneType", "expected string or bytes-like"}) &&
         contains(text_before(c, message, 8), "torch.version.cuda");
}

bool states_no_cuda(const Message& message) {
  return message.says_any({"Torch not compiled with CUDA enabled", "PyTorch is not linked with support for cuda",
                           "'torch._C' has no attribute '_cuda_setDevice'",
                           "Could not run 'aten::empty_strided' with arguments from the 'CUDA'"});
}

bool is_cpu_build(const Case& c) {
  if (const PythonEnvironment* python = failed_environment(c))
    return python->torch && !python->torch->cuda && !python->torch->is_for_other_gpus;
  return version_of_package(c, "torch").ends_with("+cpu");
}

// PyTorch 1.10.0 parses its own CUDA version without looking whether it has one.
constexpr KnownMessage kBareTrip[] = {
    {"TypeError: expected string or bytes-like object",
     "",
     "the build trips over a version that is None, as that of CUDA is in a PyTorch for the CPU",
     "If `torch.version.cuda` is None, run `{cuda_torch}`, then {again --no-build-isolation}.",
     kPossible,
     {},
     "setup.py|_check_cuda_version"},
};

void explain(Case& c) {
  Messages messages = c.where([&](const Message& message) {
    return !is_quoted_code(message) &&
           (trips_over_no_cuda(c, message) || states_no_cuda(message) || may_follow(message));
  });
  if (messages.empty()) report_known(c, kBareTrip);
  if (messages.empty() || c.log.facts.is_macos) return;
  const bool says_so = std::ranges::any_of(
      messages, [&](const Message* each) { return trips_over_no_cuda(c, *each) || states_no_cuda(*each); });
  if (!says_so && !is_cpu_build(c)) return;
  const std::string version = version_of_package(c, "torch");
  const std::optional<Version> cuda = c.log.facts.driver_cuda ? c.log.facts.driver_cuda : c.cuda();
  if (log_mentions(c, R"(pip-build-env-\S*site-packages.torch\W)")) {
    report_python(c, messages, "pip gave the build a PyTorch of its own, which is for the CPU only")
        .advise(fmt::format("With a CUDA build installed, as by `{}`, run {}.", cures_for(c).install_torch_for(cuda),
                            build_again(c, *messages.front())));
    return;
  }
  report_python(c, messages,
                fmt::format("the PyTorch that is installed{} is a build for the CPU only",
                            version.empty() ? "" : ", " + version + ","))
      .advise(fmt::format("Install a CUDA build of PyTorch: `{}`. Then install its extensions again.",
                          cures_for(c).install_torch_for(cuda)));
}

const Registered kRule({
    .id = "python/torch-cpu-only",
    .cause = "The installed PyTorch has no CUDA, as the default wheel on Windows has not. Such a build never reads "
             "CUDA_HOME.",
    .repair = "Install PyTorch from one of its CUDA indexes, with `--index-url`, and then its extensions again.",
    .avoid = "Setting CUDA_HOME again; reinstalling only the extension, as its warning asks.",
    .explain = explain,
    .supersedes = {"python/cuda-not-built", "python/cuda-home", "python/torch-version-mismatch",
                   "python/no-gpu-visible"},
});

}  // namespace gpumake::rules::python_torch_cpu_only
