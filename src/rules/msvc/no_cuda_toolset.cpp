#include "diagnosis/rule.h"

namespace gpumake::rules::msvc::no_cuda_toolset {

void explain(Case& c) {
  const Messages errors = c.saying({"No CUDA toolset found", "no CUDA toolset found"});
  if (errors.empty()) return;
  c.report(errors, "the Visual Studio that CMake's generator uses has no CUDA integration")
      // CMake's own first line, which PowerShell sets apart from the rest.
      .claim(c.saying({"CMakeDetermineCompilerId.cmake", "NativeCommandError"}));
}

const Registered kRule({
    .id = "msvc/no-cuda-toolset",
    .cause = "CMake's Visual Studio generators compile CUDA through NVIDIA's MSBuild files. The toolkit's installer "
             "puts them "
             "only into the Visual Studio that it finds, and not into the Build Tools or one installed later.",
    .repair = "Run the toolkit's installer again with \"Visual Studio Integration\"; or pass `-T cuda=<the toolkit's "
              "folder>`; or "
              "use `-G Ninja` in the x64 Native Tools prompt. Delete CMakeCache.txt first.",
    .avoid = "Setting CMAKE_CUDA_COMPILER, which these generators do not use.",
    .explain = explain,
    .supersedes = {"toolkit/nvcc-not-found"},
});

}  // namespace gpumake::rules::msvc::no_cuda_toolset
