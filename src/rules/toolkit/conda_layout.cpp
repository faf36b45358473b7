#include "diagnosis/rule.h"
#include "project/cmake/cmake_project.h"
#include "rules/support/toolkit_parts.h"

namespace gpumake::rules::toolkit_conda_layout {

bool is_in_conda(Case& c) {
  if (const Toolkit* toolkit = c.toolkit()) return exists(in_folder(toolkit->root, "conda-meta"));
  const auto names_conda = [](const std::string& text) {
    return matches(text, R"((conda|mamba|miniforge|/envs/|\.pixi))");
  };
  return std::ranges::any_of(c.log.messages, [&](const Message& message) { return names_conda(message.text); }) ||
         std::ranges::any_of(c.log.steps, [&](const Step& step) { return names_conda(joined(step.words).text()); });
}

void explain(Case& c) {
  const Messages unfound = c.where([](const Message& message) {
    return message.says("Could NOT find CUDA") &&
           message.says_any({"missing: CUDA_INCLUDE_DIRS", "missing: CUDA_CUDART_LIBRARY"});
  });
  if (!unfound.empty()) {
    Report& report =
        c.report(unfound, "FindCUDA found nvcc, but no headers or libraries where it expects them").with_follow_ons();
    if (!is_in_conda(c))
      report
          .advise(
              "Pass the toolkit's folder in -DCUDA_TOOLKIT_ROOT_DIR, and the whole path of its libcudart.so in "
              "-DCUDA_CUDART_LIBRARY, in a new build folder. If it has none, install its development files.")
          .unsure(kLikely,
                  "see whether the toolkit has them under targets/, as conda's does, or lacks its development files.");
    // The two pass flags to nvcc and to the host compiler differently.
    for (const CMakeProject* cmake : c.project().systems<CMakeProject>())
      report.fix("move from FindCUDA to the CUDA language", cmake->migrate_from_findcuda()).unsafe();
  }
  const Messages libraries = c.about(Kind::kMissingLibrary, "^(cudart|cudadevrt|cublas|cufft|curand)");
  if (libraries.empty() || !is_in_conda(c)) return;
  Report& report = c.report(libraries, fmt::format("a conda toolkit keeps {} in lib, and the build looks in lib64",
                                                   libraries.front()->subject));
  for (const std::string& library : subjects_of(libraries))
    report.fix(
        "add the toolkit's real library folder",
        Change{
            kToolkitLibraries, c.links_of(libraries), {toolkit_folder_with(c, "libcudart_static.a", "lib"), library}});
}

const Registered kRule({
    .id = "toolkit/conda-layout",
    .cause = "conda's toolkit keeps its files under targets/x86_64-linux and lib, not in include and lib64.",
    .repair = "In CMake, use the CUDA language with FindCUDAToolkit. Otherwise add -L with the environment's lib "
              "folder, and install cuda-cudart-dev.",
    .avoid = "Borrowing the system toolkit's folders.",
    .explain = explain,
    .supersedes = {"toolkit/hard-coded-path"},
    .leads_to = "^CMake Error.*CUDA",
});

}  // namespace gpumake::rules::toolkit_conda_layout
