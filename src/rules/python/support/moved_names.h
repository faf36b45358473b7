// Modules and names that Python, or a package that GPU projects often use, has gained or lost.
#pragma once

#include <string_view>

namespace gpumake {

struct MovedName {
  std::string_view
      name;  // With its module, as `Class.member` or as `function(parameter`. Several are separated by spaces.
  std::string_view package;  // The distribution, or `python`.
  std::string_view added;    // The first release that has it, or empty.
  std::string_view removed;  // The first that lacks it, or empty.
};

const MovedName* moved_name(std::string_view dotted_name);

}  // namespace gpumake
