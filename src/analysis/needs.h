// What compiling one unit takes. Each need carries the reason for it, which --why prints.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "analysis/units.h"
#include "model/arch.h"

namespace gpumake {

using Reason = std::optional<std::string>;

template <class Value>
struct Needed {
  Value value;
  std::string why;
};

struct UnitNeeds {
  Reason as_cuda;  // For a file that is not named .cu.
  Reason as_cxx;   // For a .c file.
  Reason rdc;
  Reason extended_lambda;
  Reason relaxed_constexpr;
  Reason openmp;
  Reason without_notebook_line;
  std::optional<Needed<int>> standard;
  std::optional<Needed<int>> least_libstdcxx;  // By its gcc release.
  std::optional<Needed<Arch>> least_arch;
  std::set<std::string> stand_ins;  // By name; see targets/supplied_headers.h.

  // Adds what `other` needs. Returns whether that was news.
  bool raise_to(const UnitNeeds& other);
};

// From the tokens. The compiler's complaints correct it; see plan/corrections.h.
UnitNeeds guess_needs(const Unit& unit, const ProjectMacros& macros);

inline bool is_cuda(const Unit& unit, const UnitNeeds& needs) {
  return unit.language == Language::kCuda || needs.as_cuda;
}
inline Language language_for(const Unit& unit, const UnitNeeds& needs) {
  if (is_cuda(unit, needs)) return Language::kCuda;
  return needs.as_cxx ? Language::kCxx : unit.language;
}
// Looks in the first `file_count` of the unit's files.
std::optional<Needed<int>> find_cxx20(const Unit& unit, size_t file_count);
// Where it includes Thrust, CUB or libcu++.
std::optional<Location> uses_cccl(const Unit& unit);
bool is_toolkit_header(std::string_view name);
// One of the toolkit's headers, or a library's that includes them.
bool leads_to_toolkit(std::string_view name);
// Whether it defines a module's PyInit_ function without PyMODINIT_FUNC, which is what would export it.
bool has_bare_module_init(const Unit& unit);
// Whether its object can differ though no file did: it embeds the time, or a file that no depfile lists.
bool is_unrepeatable(const Unit& unit);

}  // namespace gpumake
