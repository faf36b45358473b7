// Names the cause of the failures that a build can recognise from what it already knows.
#pragma once

#include "analysis/link_selection.h"
#include "targets/compile_spec.h"

namespace gpumake {

struct MissingHeader {
  std::string name;
  Location included_at;
};

// Its name is as the source spells it.
std::optional<MissingHeader> missing_header_in(const std::string& log);

// `surroundings` is for looks outside the project, which the build does not depend on.
Findings explain_compile_failure(const Context& context, const CompileSpec& spec, const std::string& log,
                                 FileView& surroundings);

// The symbols that a linker or Python's loader says are undefined, as it spells them.
Strings undefined_symbols_in(const std::string& log);
Finding undefined_symbol(const Target& target, const std::vector<const Unit*>& linked, const SymbolUse& use,
                         bool on_device);
Finding double_definition(const Target& target, const DoubleDefinition& clash);

}  // namespace gpumake
