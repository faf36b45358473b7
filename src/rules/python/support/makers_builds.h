// Packages whose builds for a GPU are not the ones that a plain `pip install` takes.
#pragma once

#include <string>
#include <string_view>

namespace gpumake {

// The arguments for `pip install` that take its maker's build for this PyTorch, whose version may be empty. What that
// does not tell is left as TORCH and cuXYZ. Empty for any other package.
std::string makers_build_of(std::string_view package, const std::string& torch_version);

}  // namespace gpumake
