// What each kernel uses, read from the plain C that cicc's front end lowers device code to (--gen_device_file_name).
// Every call there is spelt out under a mangled name, also those of operators, constructors and templates.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "base/text.h"
#include "source/lexer.h"

namespace gpumake {

// Begins the names of local variables there, and is followed by a line and a column.
constexpr std::string_view kLoweredLocal = "__cuda_local_var_";

class LoweredCode {
 public:
  using Names = std::set<std::string_view>;

  // It points into `text`. Empty when a definition's name cannot be told.
  static std::optional<LoweredCode> read(std::string_view text);

  Names kernels() const;
  // What these use, directly or not, whose code the optimiser may shape to suit all of its users.
  Names shaped_by(const Names& users) const;
  Names variables_of(const Names& users) const;
  // The variables whose first values hold addresses.
  Names pointer_tables() const;

 private:
  enum class Kind : uint8_t { kKernel, kFunction, kVariable };

  struct Definition {
    Kind kind = Kind::kFunction;
    bool is_same_for_all_users = false;
    Names mentions;
  };

  bool take_function(Tokens head, Tokens body);
  bool take_declaration(Tokens tokens);
  Names reached_from(const Names& users) const;

  std::map<std::string_view, Definition> definitions_;
};

}  // namespace gpumake
