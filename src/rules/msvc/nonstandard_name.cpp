#include "rules/msvc/habits.h"
#include "rules/msvc/shared.h"
#include "rules/msvc/windows_stand_ins.h"

namespace gpumake::rules::msvc::nonstandard_name {

using enum Habit::Way;

std::vector<size_t> uses_in(const CodeFile& file, std::string_view name) {
  std::vector<size_t> uses = contains(file.text, name) ? file.uses(name) : std::vector<size_t>();
  const std::vector<bool> specific = uses.empty() ? std::vector<bool>() : system_specific_tokens(file);
  std::erase_if(uses, [&](size_t index) { return specific[index]; });
  return uses;
}

// After the includes that open the file: cl ignores whatever comes before a precompiled header's.
Edit definition_in(Case& c, const CodeFile& file, size_t first_use, std::string_view name) {
  const Habit& habit = microsoft_habits().at(name);
  const std::string lines =
      fmt::format("#ifndef _WIN32\n{}#define {}{}\n#endif\n",
                  habit.header.empty() ? "" : fmt::format("#include <{}>\n", habit.header), name, habit.text);
  int depth = 0;
  std::string_view last;
  for (size_t i = 0; i < first_use && (!file.all[i].starts_line || file.all[i] == "#"); ++i) {
    const std::string_view directive = file.all[i].starts_line ? token_at(file.all, i + 1).text : "";
    depth += directive.starts_with("if") ? 1 : directive == "endif" ? -1 : 0;
    if (depth == 0 && is_one_of(directive, {"include", "endif"})) last = file.all[i].text;
  }
  return last.empty() ? c.files().insert_before(without_byte_order_mark(file.text), lines)
                      : c.files().insert_lines_after(last, lines);
}

void mend(Case& c, Report& report, const CodeFile& file, std::string_view name) {
  const Habit& habit = microsoft_habits().at(name);
  const std::vector<size_t> uses = uses_in(file, name);
  if (habit.way == kAdvise) report.advise(fmt::format("Use {}.", habit.text));
  if (habit.way == kAdvise || uses.empty()) return;
  Edits edits;
  for (const size_t use : habit.way == kRename ? uses : std::vector<size_t>()) {
    // `__int64(x)` is a cast only while the type is one word.
    if (token_at(file.all, use + 1) == "(" && contains(habit.text, " ")) return;
    edits.push_back(c.files().replace(file.all[use].text, habit.text));
  }
  if (habit.way == kDefine) edits = {definition_in(c, file, uses.front(), name)};
  report.fix(habit.way == kRename ? fmt::format("write {}", habit.text) : "define it for other systems", edits);
}

std::string message_for(std::string_view name) {
  return fmt::format("only Microsoft's compiler and library have {}", name);
}

// The standard has these in std too, but gcc's library only since 14.
void report_float_functions(Case& c) {
  constexpr std::string_view kNames =
      "(?:sqrt|pow|exp|log|log10|a?sin|a?cos|a?tan|atan2|sinh|cosh|tanh|fabs|floor|ceil|fmod|modf|frexp|ldexp)f";
  Messages errors = c.about(Kind::kNoMember, fmt::format("^({})$", kNames));
  std::erase_if(errors, [](const Message* error) { return error->scope != "std"; });
  if (errors.empty()) return;
  Report& report = c.report(errors, fmt::format("this C++ library has {} only outside std", errors.front()->subject));
  for (const CodeFile* file : c.files_of(errors)) {
    for (const auto& match : Pattern(fmt::format(R"((?:^|[^\w:])(std)::{}\b)", kNames)).locate_all(file->text))
      report.fix("take it from the global namespace", {c.files().replace(match[1], "")});
  }
}

// Microsoft's scanf_s takes a size after each string, which scanf would take for the next place to write to.
bool scans_text(const NameUseIn& call) {
  if (!call.token().text.ends_with("scanf_s")) return false;
  const Tokens all = call.file->all;
  const std::string_view arguments =
      text_of(all.subspan(call.index, closing_bracket(all, call.index + 1) - call.index));
  return !contains(arguments, "\"") || matches(arguments, R"((%\d*[lh]?[sScC\[]))");
}

void report_stand_ins(Case& c) {
  Messages errors;
  Strings names;
  for (const Message* error : c.where([](const Message& each) { return !missed_stand_in(each).empty(); })) {
    const std::string name = missed_stand_in(*error);
    if (c.file_of(*error) == nullptr) continue;
    if (!has(names, name) && (is_defined_by_project(c, name) || c.code().definition_of(name)) &&
        !name.ends_with("declspec"))
      continue;
    errors.push_back(error);
    add_once(names, name);
  }
  if (errors.empty()) return;
  NameUses uses = uses_to_repair(c, units_behind(c, errors), names, errors);
  std::erase_if(uses, [](const NameUseIn& use) {
    return contains(use.file->text, "#define STAND_IN_") || system_specific_tokens(*use.file)[use.index];
  });
  if (uses.empty() || std::ranges::any_of(uses, scans_text)) return;
  Report& report = c.report(errors, message_for(in_words(names))).with_follow_ons();
  fix_with_stand_ins(c, report, windows_stand_ins(), uses, "#ifndef _WIN32");
}

void explain(Case& c) {
  if (c.log.facts.is_windows) return;
  report_float_functions(c);
  report_stand_ins(c);
  std::map<std::pair<std::string_view, Path>, Messages> found;
  for (const Message* error : c.where([](const Message& each) { return each.is_error() && each.code != "C4996"; })) {
    // A type that the compiler does not know draws a syntax error, which may not name it.
    for (const Strings& word :
         Pattern(R"(\b(\w*_\w+)\b)").find_all(error->text + " " + error->detail.substr(0, error->detail.find('\n')))) {
      const auto habit = microsoft_habits().find(word[0]);
      if (habit != microsoft_habits().end()) add_once(found[{habit->first, error->location.file}], error);
    }
  }
  for (const auto& [what, errors] : found) {
    if (is_defined_by_project(c, what.first)) continue;
    Report& report = c.report(errors, message_for(what.first)).with_follow_ons();
    if (const CodeFile* file = c.file_of(*errors.front())) mend(c, report, *file, what.first);
  }
}

void inspect(Case& c) {
  const std::vector<const CodeFile*> files = own_sources(c);
  for (const auto& [name, habit] : microsoft_habits()) {
    Report* report = nullptr;
    for (const CodeFile* file : files) {
      const std::vector<size_t> uses = uses_in(*file, name);
      if (uses.empty()) continue;
      if (report == nullptr && is_defined_by_project(c, name)) break;
      if (report == nullptr)
        report = &c.report(Location{file->path, file->all[uses.front()].line}, message_for(name)).warning();
      mend(c, *report, *file, name);
    }
  }
}

const Registered kRule({
    .id = "msvc/nonstandard-name",
    .cause = "The source uses a type, keyword or function that only MSVC has, such as __int64 or fopen_s.",
    .repair =
        "Write the standard name, such as long long, or define the name for other systems under `#ifndef _WIN32`.",
    .avoid =
        "`long` for __int64, which has 32 bits on Windows; -Dsprintf_s=sprintf, which takes the size for the format.",
    .explain = explain,
    .inspect = inspect,
    .supersedes = {"source/missing-standard-include"},
});

}  // namespace gpumake::rules::msvc::nonstandard_name
