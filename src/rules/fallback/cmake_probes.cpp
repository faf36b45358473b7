// CMake tells that its trial of a compiler failed, and the paste ends before the compiler's own error.
#include "rules/dependency/support.h"
#include "rules/fallback/fallbacks.h"

namespace gpumake::rules::fallback {

// Null if the log has the reason after all.
const Message* bare_trial(Case& c) {
  if (first_real_error(c.log) != nullptr) return nullptr;
  const Message* trial = c.log.saying("compiler identification source");
  return trial != nullptr ? trial : c.log.saying("is not able to compile a simple test program");
}

// Debian's and Ubuntu's package puts its nvcc there, ahead of the toolkit that was installed for the project.
void explain_distributions_nvcc(Case& c) {
  const Message* trial = bare_trial(c);
  if (trial == nullptr || !matches(trial->text, R"([ "]/usr/bin/nvcc)")) return;
  const std::string other = captured(trial->text, R"((/usr/local/cuda[\d.-]*)/bin)");
  c.report({trial}, "CMake has taken the distribution's /usr/bin/nvcc, and that fails on its trial program")
      .advise(fmt::format("Pass -DCMAKE_CUDA_COMPILER={}/bin/nvcc in a new build folder, or remove the package "
                          "nvidia-cuda-toolkit. If it is the only toolkit, name an older g++ in "
                          "-DCMAKE_CUDA_HOST_COMPILER.",
                          other.empty() ? "/usr/local/cuda" : other))
      .unsure(other.empty() ? kPossible : kLikely, "the compiler's own error, further down in the log.");
}

// check_language() and a find_package() that is not REQUIRED let the build go on without the GPU.
void explain_cuda_passed_over(Case& c) {
  if (first_real_error(c.log) != nullptr || log_mentions(c, "Configuring done|Built target")) return;
  const Messages lines = c.where([](const Message& each) {
    return matches(each.text,
                   "Looking for a CUDA compiler - NOTFOUND|CUDA compiler identification is unknown|"
                   "Could NOT find CUDA(?:Toolkit)?\\b");
  });
  if (lines.empty()) return;
  c.report(lines, "CMake finds no nvcc that works")
      .advise(
          "Put the toolkit's bin folder on PATH, or pass -DCMAKE_CUDA_COMPILER, in a new build folder. If nvcc is "
          "found, it fails with this host compiler: compile a small .cu file by hand to see why.")
      .unsure(kLikely);
}

}  // namespace gpumake::rules::fallback
