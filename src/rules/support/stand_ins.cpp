#include "rules/support/stand_ins.h"

#include "diagnosis/rule.h"
#include "rules/support/own_header.h"

namespace gpumake {
namespace {

// Those with the names, and those that these use in turn.
std::vector<const StandIn*> stand_ins_needed(const StandInHeader& header, const Strings& names) {
  std::set<std::string> wanted(names.begin(), names.end());
  std::vector<const StandIn*> needed;
  for (auto part = header.parts.rbegin(); part != header.parts.rend(); ++part) {
    const auto is_wanted = [&](const std::string& name) { return wanted.contains(name); };
    if (std::ranges::none_of(split(part->names, " "), is_wanted)) continue;
    needed.insert(needed.begin(), &*part);
    for (const Token& token : lex(part->code)) wanted.emplace(token.text);
  }
  return needed;
}

std::string guard_of(const StandIn& part) {
  return fmt::format("STAND_IN_{}", part.names.substr(0, part.names.find(' ')));
}

std::string guarded_code_of(const StandIn& part) {
  return fmt::format("\n#ifndef {0}\n#define {0}\n{1}#endif\n", guard_of(part), part.code);
}

}  // namespace

bool StandInHeader::has(std::string_view wanted) const { return gpumake::has(names(), wanted); }

Strings StandInHeader::names() const {
  Strings all;
  for (const StandIn& part : parts) append(all, split(part.names, " "));
  return all;
}

std::string StandInHeader::text_for(const Strings& wanted) const {
  std::string text(start);
  for (const StandIn* part : stand_ins_needed(*this, wanted)) text += guarded_code_of(*part);
  return text;
}

Path write_stand_ins(Case& c, Report& report, const StandInHeader& header, const CodeFiles& users,
                     const Strings& names) {
  Path path = place_for_header(c, std::string(header.name), header.start, users);
  const std::string_view old = c.files().text(path).value_or("");
  const std::string old_with_line_feeds = replace_all(old, "\r", "");
  const std::string summary = fmt::format("define what is used of it, in {}", name_of(path));
  // An edit for each part, so that two findings that need the same one add it once.
  const auto add = [&](std::string_view text) {
    report.fix(summary, {{path, old.size(), 0, with_line_ends_of(old, text)}});
  };
  if (old.empty()) add(header.start);
  for (const StandIn* part : stand_ins_needed(header, names)) {
    if (!contains(old_with_line_feeds, guard_of(*part) + "\n")) add(guarded_code_of(*part));
  }
  return path;
}

void fix_with_stand_ins(Case& c, Report& report, const StandInHeader& header, const NameUses& uses,
                        std::string_view condition) {
  if (uses.empty()) return;
  std::map<Path, NameUses> by_file;
  CodeFiles users;
  Strings names;
  for (const NameUseIn& use : uses) {
    by_file[use.file->path].push_back(use);
    add_once(users, use.file);
    add_once(names, std::string(use.token().text));
  }
  const Path path = write_stand_ins(c, report, header, users, names);
  for (const CodeFile* user : users) {
    const std::string line = fmt::format("#include {}", as_included_from(*user, path));
    if (contains(user->text, line)) continue;
    const std::string lines = condition.empty() ? line + "\n" : fmt::format("{}\n{}\n#endif\n", condition, line);
    report.fix(fmt::format("in {}", name_of(path)), add_above(c, by_file[user->path], lines));
  }
  report.unsafe();
}

}  // namespace gpumake
