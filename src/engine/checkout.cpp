#include "engine/checkout.h"

#include "source/lexer.h"

namespace gpumake {
namespace {

constexpr char kPlaceholderMark = '\x01';

std::string placeholder(size_t index) { return {kPlaceholderMark, static_cast<char>('0' + index)}; }

// Not where it is the start of a longer name.
std::string replace_folder(std::string_view text, std::string_view folder, std::string_view by) {
  std::string result;
  for (size_t at = 0; (at = text.find(folder)) != std::string_view::npos;) {
    const size_t end = at + folder.size();
    const bool is_whole = end == text.size() || is_among(text[end], "/\"=");
    result.append(text.substr(0, at)).append(is_whole ? by : folder);
    text.remove_prefix(end);
  }
  return result.append(text);
}

}  // namespace

Checkout::Checkout(const Paths& roots) {
  // Compilers escape these, and the escaped path would not be found.
  const auto is_plain = [](const Path& root) { return root.size() > 1 && root.find_first_of("\"\\\n") == Path::npos; };
  if (std::ranges::all_of(roots, is_plain)) roots_ = roots;
}

bool Checkout::is_named_in(std::string_view bytes) const {
  return std::ranges::any_of(roots_, [&](const Path& root) { return contains(bytes, root); });
}

std::string Checkout::general(std::string_view text) const {
  std::string result(text);
  for (size_t i = 0; i < roots_.size(); ++i) result = replace_folder(result, roots_[i], placeholder(i));
  return result;
}

Strings Checkout::general_words(Strings words) const {
  for (std::string& word : words) word = general(word);
  return words;
}

std::string Checkout::local(std::string_view text) const {
  std::string result(text);
  for (size_t i = 0; i < roots_.size(); ++i) result = replace_all(result, placeholder(i), roots_[i]);
  return result;
}

std::optional<std::string> Checkout::with_general_markers(std::string_view code) const {
  if (!is_named_in(code) || code.find(kPlaceholderMark) != std::string_view::npos) return std::nullopt;
  std::string result;
  result.reserve(code.size());
  while (!code.empty()) {
    const std::string_view line = code.substr(0, std::min(code.find('\n'), code.size() - 1) + 1);
    if (is_line_marker(line)) {
      result += general(line);
    } else {
      result += line;
    }
    code.remove_prefix(line.size());
  }
  return result;
}

}  // namespace gpumake
