// One cause may show in tools that have nothing else in common: a package is missing to CMake as it is to `import`.
// A part lets a file of another family report under a rule's id. It runs before the rule's own `explain`, which does
// not see what the part accounts for.
#pragma once

#include <string_view>
#include <vector>

namespace gpumake {

class Case;

struct RulePart {
  std::string_view id;
  void (*explain)(Case&) = nullptr;
  void (*inspect)(Case&) = nullptr;
};

inline std::vector<RulePart>& all_rule_parts() {
  static std::vector<RulePart> parts;
  return parts;
}

struct RegisteredPart {
  explicit RegisteredPart(const RulePart& part) { all_rule_parts().push_back(part); }
};

// Runs when all rules have explained a log. It fits the advice of any of their findings to the one who reads it.
using Afterword = void (*)(Case&);

inline std::vector<Afterword>& all_afterwords() {
  static std::vector<Afterword> afterwords;
  return afterwords;
}

struct RegisteredAfterword {
  explicit RegisteredAfterword(Afterword afterword) { all_afterwords().push_back(afterword); }
};

}  // namespace gpumake
