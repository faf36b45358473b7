// Chooses the objects of a link from their symbols, as a linker chooses members of an archive, except that where
// several define a symbol the nearest wins, and a tie is an error instead of a matter of order.
#pragma once

#include <optional>

#include "analysis/units.h"
#include "binary/object_symbols.h"

namespace gpumake {

struct LinkInput {
  const Unit* unit = nullptr;
  const ObjectSymbols* symbols = nullptr;
  bool required = false;
  int nearness = 0;
};

struct SymbolUse {
  std::string symbol;
  const Unit* user = nullptr;
};

struct DoubleDefinition {
  std::string symbol;
  const Unit* first = nullptr;
  const Unit* second = nullptr;
};

struct LinkSelection {
  std::vector<size_t> chosen;  // Indices into the inputs, in order.
  std::vector<SymbolUse> left_for_libraries;
  std::vector<SymbolUse> missing_on_device;
  std::optional<DoubleDefinition> clash;
};

LinkSelection select_objects(const std::vector<LinkInput>& inputs);
// For a unit that does not compile, and so has no symbols: whether its tokens leave a chance that it would have been
// chosen, or would have vied with a file that was.
bool might_be_chosen(const Unit& unit, const std::vector<LinkInput>& inputs, const LinkSelection& selection);

}  // namespace gpumake
