#include <array>

#include "diagnosis/rule.h"
#include "rules/support/build_files.h"

namespace gpumake::rules::project_failing_chore {

struct Chore {
  std::string_view complaint;  // Patterns: the message, whose group is the file,
  std::string_view written;    // and the command, whose first group is replaced.
  std::string_view today;      // `{0}` is that group, and `{1}` the last one.
  std::string_view summary;
};

// In the words of GNU coreutils and bash.
constexpr std::array kChores = std::to_array<Chore>({
    {"rm: cannot remove '([^']*)': No such file", R"((rm)(?: +-[rRv]+)* +[^-\s])", "rm -f",
     "remove only what is there"},
    {"mkdir: cannot create directory '([^']*)': (?:File exists|No such file)", R"((mkdir) +[^-\s])", "mkdir -p",
     "make the folder only if it is missing"},
    {"(?:mv|cp): .*'([^']*/[^']*)': (?:Not a directory|No such file)",
     R"(((?:mv|cp) [^;&|\n]* ([\w./$(){}-]+)/)[ \t]*\r?$)", "mkdir -p {1} && {0}", "make the folder first"},
    {R"((\./[\w./-]+\.sh): Permission denied)", R"((\./[\w./-]+\.sh)\b)", "bash {0}", "run the script with bash"},
    {"(module): (?:command )?not found|make.*: (module): No such file", R"((module) +(?:load|add|purge|unload)\b)",
     "! command -v module >/dev/null || module", "load modules only where there are any"},
});

bool has_failed(const Message& message, const Chore& chore) {
  // A file that is not there to be copied is another fault.
  return !message.says("cannot stat") && matches(message.text, chore.complaint);
}

// With variables in the command, there is no telling that it is not the one.
bool may_be_about(std::string_view line, const Strings& files) {
  return contains(line, "$") ||
         std::ranges::any_of(files, [&](const std::string& file) { return contains(line, file); });
}

Edits edits_for(Case& c, const Chore& chore, const Strings& files, bool stopped_make) {
  const Pattern command(fmt::format(R"((?m)(?:^[ \t]*@?|[;&] *){})", chore.written));
  Edits edits;
  for (const Path& file : hand_written_build_files(c)) {
    // A chore that fails and stops nothing is left as it is.
    const bool stops_on_failure = matches(c.files().text(file).value_or(""), R"((?m)^(set|#!\S+) +-\w*e)");
    if (is_cmake_file(file) || (!stopped_make && !stops_on_failure)) continue;
    for (const auto& match : command.locate_all(c.files().text(file).value_or(""))) {
      const std::string_view line = c.files().line_around(match[1].data());
      const std::string today = fmt::format(fmt::runtime(chore.today), match[1], match.back());
      if (may_be_about(line, files) && !contains(line, today) && !trim(line).starts_with('#'))
        edits.push_back(c.files().replace(match[1], today));
    }
  }
  return edits;
}

bool has_stopped_make(Case& c, const Message& complaint) {
  const auto next = std::ranges::find_if(c.log.messages, [&](const Message& later) {
    return later.log_line > complaint.log_line && !later.text.starts_with(complaint.text.substr(0, 3));
  });
  const auto is_failure = [&](const Message& later) {
    return later.log_line > complaint.log_line && later.says("***");
  };
  if (complaint.text.starts_with("make")) return std::ranges::any_of(c.log.messages, is_failure);
  return next != c.log.messages.end() && is_failure(*next);
}

void explain(Case& c) {
  if (!c.options.ran_here) return;
  for (const Chore& chore : kChores) {
    const Messages complaints = c.where([&](const Message& message) { return has_failed(message, chore); });
    const bool stopped_make =
        std::ranges::any_of(complaints, [&](const Message* each) { return has_stopped_make(c, *each); });
    Strings files;
    for (const Message* complaint : complaints) files.push_back(captured(complaint->text, chore.complaint));
    const Edits edits = complaints.empty() ? Edits() : edits_for(c, chore, files, stopped_make);
    if (edits.empty()) continue;
    // A script may count on the failure, as one that uses a folder for a lock does.
    c.report(complaints, "a command of the build counts on what was on its author's machine")
        .unsure(kLikely)
        .fix(std::string(chore.summary), edits)
        .unsafe();
  }
}

const Registered kRule({
    .id = "project/failing-chore",
    .cause = "The build removes files that a fresh checkout lacks, makes a folder that is there, moves its program "
             "into one that is not, runs a script that has lost its x bit, or loads a cluster's modules.",
    .repair =
        "Write `rm -f` and `mkdir -p`, run the script with bash, and load modules only where that command exists.",
    .avoid = "`make -i`, which also goes on after a compiler's error.",
    .explain = explain,
    .supersedes = {"deps/missing-tool", "host/not-writable"},
    .is_last_resort = true,
});

}  // namespace gpumake::rules::project_failing_chore
