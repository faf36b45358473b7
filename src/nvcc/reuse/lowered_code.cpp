#include "nvcc/reuse/lowered_code.h"

#include <utility>

#include "nvcc/preprocessed_tokens.h"

namespace gpumake {
namespace {

constexpr size_t kMostWrapperTokens = 300;

LoweredCode::Names names_among(Tokens tokens) {
  LoweredCode::Names names;
  for (const Token& token : tokens) {
    if (token.is_name()) names.insert(token.text);
  }
  return names;
}

// Such as min, atomicAdd and __shfl_sync. It dissolves into each caller, and has no branch to settle before that.
bool is_inline_wrapper(Tokens head, Tokens body) {
  const auto branches = [](const Token& token) {
    return is_one_of(token.text, {"if", "for", "while", "switch", "goto", "?", "&&", "||"});
  };
  return has(head, "__inline__") && body.size() <= kMostWrapperTokens && std::ranges::none_of(body, branches);
}

bool declares_no_variable(Tokens tokens) {
  return tokens.empty() || has(tokens, "typedef") || has(tokens, "___device__") || has(tokens, "__global__") ||
         is_one_of(tokens.front().text, {"struct", "union", "enum", "__asm__"});
}

// Empty for a pointer to a function, whose name is in brackets.
std::string_view name_of_variable(Tokens tokens) {
  std::string_view name;
  for (size_t i = 0; i < tokens.size() && !is_one_of(tokens[i].text, {"=", "["}); ++i) {
    if (tokens[i].text.starts_with("__") && token_at(tokens, i + 1) == "(") {
      i = closing_bracket(tokens, i + 1);  // An attribute.
    } else if (tokens[i] == "(") {
      return {};
    } else if (tokens[i].is_name()) {
      name = tokens[i].text;
    }
  }
  return name;
}

}  // namespace

std::optional<LoweredCode> LoweredCode::read(std::string_view text) {
  const std::vector<Token> all = tokens_without_line_markers(text);
  const Tokens tokens = all;
  LoweredCode code;
  size_t start = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Tokens before = tokens.subspan(start, i - start);
    if (tokens[i] == "#" && before.empty()) {
      while (i + 1 < tokens.size() && !tokens[i + 1].starts_line) ++i;
      start = i + 1;
    } else if (tokens[i] == ";") {
      if (!code.take_declaration(before)) return std::nullopt;
      start = i + 1;
    } else if (tokens[i] == "{") {
      const size_t open = std::exchange(i, closing_bracket(tokens, i));
      if (i == tokens.size()) return std::nullopt;
      if (!has(before, "___device__") && !has(before, "__global__")) continue;
      if (!code.take_function(before, tokens.subspan(open, i - open))) return std::nullopt;
      start = i + 1;
    }
  }
  return code;
}

bool LoweredCode::take_function(Tokens head, Tokens body) {
  const std::string_view name = name_of_function(head);
  const bool is_kernel = has(head, "__global__");
  definitions_[name] = {is_kernel ? Kind::kKernel : Kind::kFunction, !is_kernel && is_inline_wrapper(head, body),
                        names_among(body)};
  return !name.empty();
}

bool LoweredCode::take_declaration(Tokens tokens) {
  if (declares_no_variable(tokens)) return true;
  const std::string_view name = name_of_variable(tokens);
  Definition& variable = definitions_[name];
  variable.kind = Kind::kVariable;
  // The optimiser can assume nothing about what the host may write, nor about the memory that a launch adds.
  variable.is_same_for_all_users = has(tokens, "__shared__") ? has(tokens, "extern") : has(tokens, "__var_used__");
  const auto value = std::ranges::find(tokens, std::string_view("="), &Token::text);
  variable.mentions.merge(names_among({value, tokens.end()}));
  return !name.empty();
}

LoweredCode::Names LoweredCode::reached_from(const Names& users) const {
  Names reached;
  std::vector<std::string_view> waiting(users.begin(), users.end());
  while (!waiting.empty()) {
    const auto definition = definitions_.find(waiting.back());
    waiting.pop_back();
    if (definition == definitions_.end() || !reached.insert(definition->first).second) continue;
    waiting.insert(waiting.end(), definition->second.mentions.begin(), definition->second.mentions.end());
  }
  return reached;
}

LoweredCode::Names LoweredCode::kernels() const {
  Names names;
  for (const auto& [name, definition] : definitions_) {
    if (definition.kind == Kind::kKernel) names.insert(name);
  }
  return names;
}

LoweredCode::Names LoweredCode::pointer_tables() const {
  Names names;
  for (const auto& [name, definition] : definitions_) {
    if (definition.kind == Kind::kVariable && !reached_from(definition.mentions).empty()) names.insert(name);
  }
  return names;
}

LoweredCode::Names LoweredCode::shaped_by(const Names& users) const {
  Names names = reached_from(users);
  std::erase_if(names, [&](std::string_view name) { return definitions_.at(name).is_same_for_all_users; });
  return names;
}

LoweredCode::Names LoweredCode::variables_of(const Names& users) const {
  Names names = reached_from(users);
  std::erase_if(names, [&](std::string_view name) { return definitions_.at(name).kind != Kind::kVariable; });
  return names;
}

}  // namespace gpumake
