// Puts kernels from one PTX file in the place of their older versions in another, as cicc would have written them
// there.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace gpumake {

// Empty when more would have to change than the kernels' own text: when either version calls a function, or the two do
// not use the same declarations.
std::optional<std::string> with_kernels_replaced(std::string_view whole, std::string_view part,
                                                 const std::set<std::string_view>& kernels);

// False if `with_kernels_replaced` would refuse these, whatever their new versions.
bool can_replace_kernels(std::string_view whole, const std::set<std::string_view>& kernels);

}  // namespace gpumake
