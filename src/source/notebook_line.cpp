#include "source/notebook_line.h"

#include "base/pattern.h"
#include "base/text.h"

namespace gpumake {

std::string_view notebook_line_in(std::string_view text) {
  // clang-format takes the two signs for operators, and parts them.
  static const Pattern kCommand(R"(\A\s*(%\s*%[ \t]*[A-Za-z][^\r\n]*))");
  const auto found = kCommand.locate_all(without_byte_order_mark(text), 1);
  return found.empty() ? std::string_view() : found.front()[1];
}

}  // namespace gpumake
