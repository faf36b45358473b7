// A header, written into the project, that gives back names which its old platform or toolkit had. It holds only the
// parts that the project uses, each under its own guard, so that a later repair only appends to it.
#pragma once

#include "rules/support/name_uses.h"

namespace gpumake {

struct StandIn {
  std::string_view names;  // Between spaces.
  std::string_view code;   // It may use the names of earlier stand-ins.
};

struct StandInHeader {
  std::string_view name;
  std::string_view start;  // Its first line tells it from a file of the project's own.
  std::vector<StandIn> parts;

  bool has(std::string_view wanted) const;
  Strings names() const;
  // A whole header with just these.
  std::string text_for(const Strings& wanted) const;
};

// Makes or extends the header, in the folder that holds all of `users`. Returns where it is.
Path write_stand_ins(Case& c, Report& report, const StandInHeader& header, const CodeFiles& users,
                     const Strings& names);
// Also includes it above the uses, under `condition` if there is one.
void fix_with_stand_ins(Case& c, Report& report, const StandInHeader& header, const NameUses& uses,
                        std::string_view condition = "");

}  // namespace gpumake
