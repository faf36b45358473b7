#include "targets/supplied_windows.h"

#include "base/pattern.h"
#include "base/system.h"
#include "rules/msvc/windows_stand_ins.h"
#include "source/lexer.h"

namespace gpumake {
namespace {

// Those in code that is compiled here, less those that the project defines.
std::set<std::string> names_from_elsewhere(const Unit& unit) {
  std::set<std::string> names;
  for (const Unit::Reached& reached : unit.files) {
    const std::string text = try_read_file(reached.file->path).value_or("");
    for (const Token& token : lex(text)) {
      if (token.is_name() && reached.file->facts.line_using(token.text)) names.emplace(token.text);
    }
  }
  unit.for_each_declaration([&](const Declaration& declared, const Unit::Reached&) {
    if (declared.scope.empty()) names.erase(declared.name);
  });
  return names;
}

}  // namespace

std::string text_in_place_of_windows(const std::string& header, const Unit& unit) {
  const auto known = rules::msvc::windows_headers().find(lower_case(header));
  if (known == rules::msvc::windows_headers().end()) return "";
  const Pattern its_names(known->second);
  const StandInHeader& stand_ins = rules::msvc::windows_stand_ins();
  Strings wanted;
  for (const std::string& name : names_from_elsewhere(unit)) {
    if (its_names.found_in(name)) {
      if (!stand_ins.has(name)) return "";
      wanted.push_back(name);
    } else if (known->first == "windows.h" && matches(name, R"(^([A-Z][A-Z_\d]+)$)") && stand_ins.has(name)) {
      wanted.push_back(name);
    }
  }
  return stand_ins.text_for(wanted);
}

}  // namespace gpumake
