// Which standard header declares a name that the compiler missed.
#pragma once

#include "log/log.h"

namespace gpumake {

struct StandardHeader {
  std::string_view name;
  std::string_view declares;    // A pattern.
  bool adds_overloads = false;  // So a call that compiled without it may now mean another function.

  bool is_of_c() const { return name.ends_with(".h"); }
  std::string spelt_for(const Message& message) const;
};

// Without its `std::`. Empty for any other message.
std::string undeclared_name_in(const Message& message);
bool misses_name_in_std(const Message& message);
// May be null.
const StandardHeader* standard_header_declaring(const std::string& name);
bool is_standard_header(std::string_view name);
// One that is as likely to be a variable which nobody declared.
bool is_plain_word(const std::string& name);

}  // namespace gpumake
