// Old code includes headers and calls functions that today's toolchain has dropped or renamed. `build` edits no
// source, so where the successor does the same it writes a header that gives the old name back.
//
// Only the compiler's complaint brings one in, and its folder is searched last. So it never hides the real thing.
#pragma once

#include <set>

#include "analysis/units.h"
#include "nvcc/context.h"

namespace gpumake {

// The names of the headers and functions that the compiler missed, and for which there is a stand-in.
std::set<std::string> stand_ins_shown_by(const std::string& output, const Unit& unit, Language language);

// Such a name is a header's, in angle brackets.
inline bool is_forgotten_include(std::string_view name) { return name.starts_with('<'); }

struct StandInFlags {
  Strings for_preprocessor;
  Strings for_driver;  // Passed through nvcc, -include would reach the host compiler's second run too.
};

// Writes them into the output folder, and returns the flags that lead to them.
StandInFlags supply_headers(const Context& context, const Unit& unit, const std::set<std::string>& names);

}  // namespace gpumake
