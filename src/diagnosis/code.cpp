#include "diagnosis/code.h"

#include "analysis/source_tree.h"
#include "base/demangle.h"
#include "base/pattern.h"

namespace gpumake {
namespace {

const Token* token_with_text(Tokens tokens, const Token& wanted) {
  const auto found =
      std::ranges::lower_bound(tokens, wanted.text.data(), {}, [](const Token& token) { return token.text.data(); });
  return found != tokens.end() && found->text.data() == wanted.text.data() ? &*found : nullptr;
}

const Token* live_token(const CodeFile& file, const Token& token) {
  const Token* in_code = token_with_text(file.live.code, token);
  return in_code != nullptr ? in_code : token_with_text(file.live.macro_bodies, token);
}

// Not only as a part of a longer name.
bool may_have_token(std::string_view text, std::string_view token) {
  if (token.empty() || !is_word_letter(token.back())) return contains(text, token);
  for (size_t at = text.find(token); at != std::string_view::npos; at = text.find(token, at + 1)) {
    const size_t end = at + token.size();
    const bool starts_word = at == 0 || !is_word_letter(text[at - 1]) || !is_word_letter(token.front());
    if (starts_word && (end == text.size() || !is_word_letter(text[end]))) return true;
  }
  return false;
}

size_t start_of_declaration(Tokens code, size_t name) {
  const auto ends_another = [&](size_t i) {
    return is_one_of(code[i].text, {";", "{", "}"}) ||
           (code[i] == ":" && is_one_of(token_at(code, i - 1).text, {"public", "private", "protected"}));
  };
  while (name > 0 && !ends_another(name - 1)) --name;
  return name;
}

}  // namespace

const std::vector<Token>& FileTokens::read() const {
  if (part_ == Part::kAll) {
    tokens_ = lex(file_.text);
  } else {
    LiveSource source = live_source(file_.text, file_.macros);
    tokens_ = std::move(part_ == Part::kCode ? source.code : source.macro_bodies);
  }
  tokens_->shrink_to_fit();
  return *tokens_;
}

CodeFile::CodeFile(Path file, std::string_view source, const ProjectMacros& project_macros)
    : path(std::move(file)), text(source), macros(project_macros) {
  LiveSource read = live_source(text, macros);
  outline = outline_of(read.code, macros);
  outline.declarations.shrink_to_fit();
  live.includes = std::move(read.includes);
  live.openmp_line = read.openmp_line;
  live.rdc_test_line = read.rdc_test_line;
}

std::vector<size_t> CodeFile::uses(std::string_view name) const {
  std::vector<size_t> found;
  if (!may_have_token(text, name)) return found;
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i] == name && live_token(*this, all[i]) != nullptr) found.push_back(i);
  }
  return found;
}

bool CodeFile::is_version_guarded(size_t index) const {
  const Token* token = live_token(*this, all[index]);
  return token != nullptr && token->guards.version;
}

bool CodeFile::is_in_device_code(const Token& token) const {
  return std::ranges::any_of(outline.device_bodies, [&](const TokenRange& body) {
    return body.begin < body.end && body.end <= live.code.size() &&
           live.code[body.begin].text.data() <= token.text.data() &&
           token.text.data() <= live.code[body.end - 1].text.data();
  });
}

std::string_view CodeFile::include_line(std::string_view header) const {
  const auto include = std::ranges::find(live.includes, header, &Include::name);
  if (include == live.includes.end()) return {};
  // By its token, since a lone CR also ends a line.
  const auto at = static_cast<size_t>(std::ranges::find(all, include->line, &Token::line)->text.data() - text.data());
  const size_t start = text.find_last_of("\r\n", at) + 1;
  return without_byte_order_mark(text.substr(start, text.find_first_of("\r\n", at) - start));
}

bool CodeFile::is_header() const { return language_of(path) == Language::kHeader; }

Tokens Declared::tokens() const {
  const Tokens code = file->live.code;
  size_t first = start_of_declaration(code, name);
  while (code[first] == "template" && token_at(code, first + 1) == "<") {
    for (int depth = 0; ++first < name && (depth += code[first] == "<" ? 1 : code[first] == ">" ? -1 : 0) > 0;) {
    }
    first = std::min(first + 1, name);
  }
  size_t last = name;
  while (last + 1 < code.size() && code[last] != ";") {
    const bool is_body = code[last] == "{" && facts->is_function;
    if (is_one_of(code[last].text, {"(", "{"})) last = std::min(closing_bracket(code, last), code.size() - 1);
    if (is_body || last + 1 == code.size()) break;
    ++last;
  }
  return code.subspan(first, last + 1 - first);
}

std::string_view Declared::text_with_template() const {
  return spanning(file->live.code[start_of_declaration(file->live.code, name)].text, text());
}

bool Declared::says(std::string_view word) const {
  return std::any_of(tokens().data(), &file->live.code[name], [&](const Token& token) { return token == word; });
}

const ProjectMacros& Code::macros() {
  if (macros_) return *macros_;
  macros_.emplace();
  for (const Path& path : files_.files()) {
    if (language_of(path) && !is_vendored(path)) macros_->learn_from(files_.text(path).value_or(""));
  }
  return *macros_;
}

const CodeFile* Code::file(const Path& path) {
  if (const auto known = read_.find(path); known != read_.end()) return &known->second;
  const std::optional<std::string_view> text = language_of(path) ? files_.text(path) : std::nullopt;
  if (!text) return nullptr;
  return &read_.try_emplace(path, path, *text, macros()).first->second;
}

std::vector<const CodeFile*> Code::all_files() {
  std::vector<const CodeFile*> all;
  for (const Path& path : files_.files()) {
    if (const CodeFile* each = file(path)) all.push_back(each);
  }
  return all;
}

std::vector<const CodeFile*> Code::reached_from(const Path& source) {
  std::vector<const CodeFile*> reached;
  if (const CodeFile* first = file(source)) reached.push_back(first);
  std::set<const CodeFile*> seen(reached.begin(), reached.end());
  for (size_t i = 0; i < reached.size(); ++i) {
    const Path& includer = reached[i]->path;
    const auto [known, is_new] = included_by_.try_emplace(includer);
    for (const Include& include : is_new ? reached[i]->live.includes : std::vector<Include>()) {
      Paths candidates = files_.files_named(tidy(in_folder(folder_of(includer), include.name)));
      if (candidates.empty()) candidates = files_.files_named(tidy(include.name));
      const auto nearest =
          std::ranges::max_element(candidates, {}, [&](const Path& path) { return shared_depth(path, includer); });
      if (const CodeFile* header = nearest == candidates.end() ? nullptr : file(*nearest))
        known->second.push_back(header);
    }
    for (const CodeFile* header : known->second) {
      if (seen.insert(header).second) reached.push_back(header);
    }
  }
  return reached;
}

std::vector<Declared> Code::declarations_in(const CodeFile& file) const {
  std::vector<Declared> all;
  for (size_t i = 0; i < file.outline.declarations.size(); ++i)
    all.push_back({&file, &file.outline.declarations[i], file.outline.declared_names[i]});
  return all;
}

std::vector<Declared> Code::declarations_of(std::string_view name) {
  // A search of the texts reads few files, and an index reads all.
  constexpr size_t kSearchesWorthAnIndex = 30;
  if (++searches_by_name_ == kSearchesWorthAnIndex) {
    for (const CodeFile* each : all_files()) {
      for (const Declared& declared : declarations_in(*each)) declarations_.emplace(declared.facts->name, declared);
    }
  }
  std::vector<Declared> found;
  if (searches_by_name_ >= kSearchesWorthAnIndex) {
    for (auto [each, end] = declarations_.equal_range(name); each != end; ++each) found.push_back(each->second);
    return found;
  }
  for (const Path& path : files_.files()) {
    if (!language_of(path) || !contains(files_.text(path).value_or(""), name) || file(path) == nullptr) continue;
    for (const Declared& declared : declarations_in(*file(path))) {
      if (declared.facts->name == name) found.push_back(declared);
    }
  }
  return found;
}

std::optional<Declared> Code::definition_of(std::string_view name) {
  for (const Declared& declared : declarations_of(name)) {
    if (declared.facts->is_definition) return declared;
  }
  return std::nullopt;
}

std::optional<Declared> Code::function_around(const CodeFile& file, const Token& token) const {
  for (const Declared& each : declarations_in(file)) {
    if (!each.facts->is_function || !each.facts->is_definition) continue;
    if (points_into(each.text(), token.text.data())) return each;
  }
  return std::nullopt;
}

}  // namespace gpumake
