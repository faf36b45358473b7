#include "nvcc/reuse/own_functions.h"

#include <utility>

#include "base/pattern.h"
#include "base/text.h"
#include "nvcc/parking/stops.h"
#include "nvcc/preprocessed_tokens.h"

namespace gpumake {
namespace {

// Since glibc 2.38 every assert asks for its own line. Elsewhere it may be a default argument, which gets its callers'.
bool may_depend_on_any_line(std::string_view preprocessed) {
  static const Pattern kPlace(R"(__builtin_(?:LINE|COLUMN|source_location)( \(\), __extension__ __PRETTY)?)");
  return std::ranges::any_of(kPlace.locate_all(preprocessed), [](const auto& found) { return found[1].empty(); });
}

bool is_kernel(Tokens head) {
  for (size_t i = 0; i < head.size(); ++i) {
    if (head[i] == "__attribute__" && token_at(head, i + 3) == "global") return true;
  }
  return false;
}

// Any other pragma may act on what follows the function too.
bool has_only_local_pragmas(Tokens body) {
  for (size_t i = 0; i < body.size(); ++i) {
    if (body[i] == "#" && !is_one_of(token_at(body, i + 2).text, {"unroll", "nv_unroll", "omp"})) return false;
  }
  return true;
}

// Macros that check for errors pass __LINE__ to a call, and it moves when a kernel above grows. An argument of a call
// that is a statement of its own cannot choose a template's instance, and so cannot reach device code.
std::vector<Token> without_line_arguments(Tokens body) {
  static const Pattern kLineNumber(R"(^(?:[1-9]\d{0,6}|__builtin_LINE)$)");
  std::vector<Token> tokens(body.begin(), body.end());
  for (size_t open = 2; open < body.size(); ++open) {
    if (body[open] != "(" || !body[open - 1].is_name()) continue;
    size_t start = open - 1;
    while (token_at(body, start - 1) == "::" && token_at(body, start - 2).is_name()) start -= 2;
    const bool is_statement = is_one_of(token_at(body, start - 1).text, {";", "{", "}", "else"}) &&
                              token_at(body, closing_bracket(body, open) + 1) == ";";
    if (!is_statement && body[open - 1] != "__assert_fail") continue;
    for (const Tokens argument : arguments_at(body, open)) {
      if (has(argument, "<")) break;  // The commas after it may be a template's.
      if (argument.empty() || !kLineNumber.found_in(argument[0].text)) continue;
      if (argument.size() == 1 || argument[0].is_name())
        tokens[static_cast<size_t>(argument.data() - body.data())].text = "1";
    }
  }
  return tokens;
}

bool opens_scope(Tokens head) {
  if (head.empty() || has(head, "(") || has(head, "=")) return false;
  return has(head, "namespace") || head.back().kind == TokenKind::kString;  // Or `extern "C"`.
}

class OwnFunctionReader {
 public:
  explicit OwnFunctionReader(std::string_view preprocessed) : text_(preprocessed) {}

  std::optional<OwnFunctions> run() {
    found_.start = end_of_libraries(text_);
    if (found_.start == 0 || may_depend_on_any_line(text_)) return std::nullopt;
    rest_.feed(text_.substr(0, found_.start));
    const std::vector<Token> all = tokens_without_line_markers(text_.substr(found_.start));
    const Tokens tokens = all;
    int open_scopes = 0;
    size_t head = 0;
    for (size_t i = 0; i < tokens.size(); ++i) {
      const Tokens before = tokens.subspan(head, i - head);
      if (tokens[i] == "(" || tokens[i] == "[") {
        i = closing_bracket(tokens, i);
        if (i == tokens.size()) return std::nullopt;
      } else if (tokens[i] == "{" && !opens_scope(before)) {
        const size_t open = std::exchange(i, closing_bracket(tokens, i));
        if (i == tokens.size()) return std::nullopt;
        take_definition(before, tokens.subspan(open, i + 1 - open));
        head = i + 1;
      } else if (is_one_of(tokens[i].text, {";", "{", "}"})) {
        if (tokens[i] == "{") ++open_scopes;
        // The last library was included inside something.
        if (tokens[i] == "}" && --open_scopes < 0) return std::nullopt;
        hash(tokens.subspan(head, i + 1 - head), rest_);
        head = i + 1;
      }
    }
    hash(tokens.subspan(head), rest_);
    found_.without_kernel_bodies = rest_.digest();
    return std::move(found_);
  }

 private:
  void hash(Tokens tokens, Hasher& hasher) const {
    bool in_directive = false;
    for (const Token& token : tokens) {
      if (token.starts_line && std::exchange(in_directive, token == "#")) hasher.add("\n");
      hasher.add(token.text);
      // The lexer leaves `>>` as two tokens.
      if (token == ">") hasher.add(text_.substr(offset_of(token) + 1, 1));
      if (token == "__builtin_LINE") hasher.add(place_in_source(text_, offset_of(token)));
    }
  }

  size_t offset_of(const Token& token) const { return static_cast<size_t>(token.text.data() - text_.data()); }

  void take_definition(Tokens head, Tokens body) {
    hash(head, rest_);
    const size_t start = offset_of(body.front());
    OwnFunction function{.body = text_.substr(start, offset_of(body.back()) + 1 - start)};
    const bool is_separable = has(head, "(") && has_only_local_pragmas(body);
    if (is_separable && is_kernel(head)) function.kernel_name = name_of_function(head);
    if (function.kernel_name.empty()) {
      if (!is_separable || !is_plain_host_function(head, body)) return hash(body, rest_);
      hash(without_line_arguments(body), rest_);
      return found_.all.push_back(function);
    }
    function.is_template = has(head, "template") || has(head, "auto");
    Hasher content;
    hash(body, content);
    function.content = content.digest();
    found_.all.push_back(function);
  }

  std::string_view text_;
  OwnFunctions found_;
  Hasher rest_;
};

}  // namespace

std::optional<OwnFunctions> own_functions_in(std::string_view preprocessed) {
  return OwnFunctionReader(preprocessed).run();
}

// The preprocessor has turned __device__ and its kin into attributes. The rest could let device code see the body.
bool is_plain_host_function(Tokens head, Tokens body) {
  const auto reaches_out = [](const Token& token) {
    return is_one_of(token.text, {"__attribute__", "__attribute", "constexpr", "consteval", "auto", "decltype",
                                  "requires", "alignas"});
  };
  if (!is_one_of(head.back().text, {")", "const", "noexcept", "override"}) || std::ranges::any_of(head, reaches_out))
    return false;
  if (has(head, "=") && std::ranges::find(head, std::string_view("="), &Token::text) <
                            std::ranges::find(head, std::string_view("("), &Token::text))
    return false;
  return !has(body, "__attribute__") && !has(body, "__attribute");
}

}  // namespace gpumake
