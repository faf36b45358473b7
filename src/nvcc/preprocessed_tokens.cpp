#include "nvcc/preprocessed_tokens.h"

#include <fmt/core.h>

#include "base/text.h"

namespace gpumake {

std::vector<Token> tokens_without_line_markers(std::string_view text) {
  std::vector<Token> kept;
  bool in_marker = false;
  for (const Token& token : lex(text)) {
    if (token.starts_line)
      in_marker = token == "#" && is_line_marker(text.substr(static_cast<size_t>(token.text.data() - text.data())));
    if (!in_marker) kept.push_back(token);
  }
  return kept;
}

std::string place_in_source(std::string_view preprocessed, size_t offset) {
  const size_t marker = preprocessed.rfind("\n# ", offset);
  if (marker == std::string_view::npos) return "";
  const std::string_view since = preprocessed.substr(marker + 3, offset - marker - 3);
  const std::string_view words = since.substr(0, since.find('\n'));
  const size_t space = std::min(words.find(' '), words.size());
  const int64_t line = to_int(words.substr(0, space)).value_or(0) + std::ranges::count(since, '\n') - 1;
  return fmt::format("{}:{}", trim(words.substr(space, words.rfind('"') + 1 - space)), line);
}

std::string_view name_of_function(Tokens head) {
  for (size_t i = 1; i < head.size(); ++i) {
    if (head[i] != "(") continue;
    const Token& name = head[i - 1];
    i = closing_bracket(head, i);
    if (i + 1 == head.size() && name.is_name() && !name.text.starts_with("__attribute")) return name.text;
  }
  return {};
}

}  // namespace gpumake
