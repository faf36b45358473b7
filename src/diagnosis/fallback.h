// Readings of a pasted log from thinner evidence than a rule needs: a script's own words, or whose file the error is
// in. They are tried in order when no rule has found anything, until one reports under the id that it names.
#pragma once

#include <span>
#include <string_view>

namespace gpumake {

class Case;

struct Fallback {
  std::string_view id;
  void (*explain)(Case&) = nullptr;
};

inline std::span<const Fallback>& all_fallbacks() {
  static std::span<const Fallback> fallbacks;
  return fallbacks;
}

struct RegisteredFallbacks {
  explicit RegisteredFallbacks(std::span<const Fallback> in_order) { all_fallbacks() = in_order; }
};

}  // namespace gpumake
