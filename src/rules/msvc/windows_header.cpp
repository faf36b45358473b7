#include "rules/msvc/shared.h"
#include "rules/msvc/windows_stand_ins.h"
#include "rules/support/own_header.h"

namespace gpumake::rules::msvc::windows_header {

// In the file, in all that include it, and in what those include. The first use of each name.
NameUses uses_of(Case& c, const CodeFile& file, std::string_view names) {
  const Pattern used(names);
  NameUses uses;
  std::set<std::string_view> seen;
  for (const CodeFile* each : with_includers(c, {}, {&file})) {
    if (each->text.starts_with(windows_stand_ins().start.substr(0, 40))) continue;
    const std::vector<bool> specific = system_specific_tokens(*each);
    for (size_t i = 0; i < specific.size(); ++i) {
      const Token& token = each->all[i];
      if (specific[i] || !token.is_name() || !seen.insert(token.text).second || !used.found_in(token.text)) continue;
      if (!is_defined_by_project(c, token.text)) uses.push_back({each, i});
    }
  }
  return uses;
}

void describe(Case& c, Report& report, const CodeFile& file, const std::string& header) {
  const std::string_view line = file.include_line(header);
  if (line.empty() || contains(line, "/*") != contains(line, "*/")) return;
  Strings names;
  for (const NameUseIn& use : uses_of(c, file, windows_headers().at(lower_case(header)))) {
    names.emplace_back(use.token().text);
    if (windows_stand_ins().has(names.back())) continue;
    report.note(fmt::format("{} comes from it, and needs a portable replacement", names.back()), use.location());
    return;
  }
  std::string elsewhere;
  if (!names.empty()) {
    const Path stand_ins = write_stand_ins(c, report, windows_stand_ins(), {&file}, names);
    elsewhere = fmt::format("#else\n#include {}\n", as_included_from(file, stand_ins));
  }
  report.fix("include it only on Windows",
             Edits{c.files().replace(line, fmt::format("#ifdef _WIN32\n{}\n{}#endif", line, elsewhere))});
  if (!names.empty()) report.unsafe();
}

std::string message_for(const std::string& header) { return fmt::format("only Windows has {}", header); }

void explain(Case& c) {
  for (const Message* error : c.about(Kind::kMissingHeader)) {
    if (!windows_headers().contains(lower_case(error->subject)) || c.log.facts.is_windows) continue;
    const CodeFile* file = c.file_of(*error);
    if (file != nullptr && !c.files().files_named(error->subject).empty()) continue;
    Report& report = c.report({error}, message_for(error->subject));
    if (file != nullptr) describe(c, report, *file, error->subject);
  }
}

void inspect(Case& c) {
  for (const CodeFile* file : own_sources(c)) {
    for (const Include& include : file->live.includes) {
      if (!windows_headers().contains(lower_case(include.name)) || !c.files().files_named(include.name).empty())
        continue;
      const auto index =
          static_cast<size_t>(std::ranges::find(file->all, include.line, &Token::line) - file->all.begin());
      if (index == file->all.size() || system_specific_tokens(*file)[index]) continue;
      describe(c, c.report(Location{file->path, include.line}, message_for(include.name)).warning(), *file,
               include.name);
    }
  }
}

const Registered kRule({
    .id = "msvc/windows-header",
    .cause = "The source includes a header that only Windows has, such as windows.h, conio.h or tchar.h. Often a "
             "template put "
             "it there and nothing uses it.",
    .repair = "Put the #include under `#ifdef _WIN32`. Define its types, timers and Sleep for other systems; windows, "
              "threads and files need a port.",
    .avoid = "An empty windows.h; Wine's or MinGW's headers on the include path.",
    .explain = explain,
    .inspect = inspect,
});

}  // namespace gpumake::rules::msvc::windows_header
