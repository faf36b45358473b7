#include "diagnosis/rule.h"
#include "project/make/makefiles.h"
#include "project/word_edits.h"

namespace gpumake::rules::project_missing_folder {

// In the build file's own words, so that it follows the variables that the output's name is made of.
std::string folder_as_written(Case& c, const Step& step, const Path& output, bool is_make) {
  const Option* named = step.find("-o");
  const char* site = named == nullptr || named->first == named->last ? nullptr : named->value.trace().site;
  const bool has_own_word = site != nullptr && site != step.words[named->first].trace().site;
  const std::string_view word = has_own_word ? word_at_site(c.files(), site) : "";
  if (word == "$@") return "$(@D)";
  if (contains(word, "$") && is_make) return fmt::format("$(dir {})", word);
  if (contains(word, "$")) return fmt::format("\"$(dirname {})\"", word);
  const std::string folder = shell_word(as_argument(relative_to(folder_of(output), step.folder)));
  return is_make ? replace_all(folder, "$", "$$") : folder;
}

Edits make_folder_before(Case& c, const Step& step, const Path& output) {
  const char* site = step.words.front().trace().site;
  if (site == nullptr || dynamic_cast<const CommandFiles*>(step.owner) == nullptr) return {};
  const bool is_make = dynamic_cast<const Makefiles*>(step.owner) != nullptr && !step.where.file.ends_with(".sh");
  const std::string command = "mkdir -p " + folder_as_written(c, step, output, is_make);
  const std::string_view program = word_at_site(c.files(), site);
  const std::string_view line = c.files().line_around(site);
  const std::string_view before(line.data(), program.data());
  const std::string_view above = trim({c.files().text_around(site).data(), line.data()});
  const bool is_continued = above.ends_with('\\') || above.ends_with('&') || above.ends_with('|');
  const bool starts_command = trim(before).empty() || (is_make && before.starts_with('\t') && !contains(before, "cd "));
  if (starts_command && !is_continued && step.where.file != kCommandFile)
    return {c.files().insert_lines_before(program, (is_make ? "@" : "") + command + "\n")};
  return {c.files().insert_before(program.substr(program.find_first_not_of("@-+(")), command + " && ")};
}

// Any of them may be the first to run in a fresh checkout, unless it reads from the folder too.
Steps first_writers_in(Case& c, const Path& folder) {
  const auto is_there = [&](const Path& file) { return folder_of(file) == folder; };
  return c.project().steps_where([&](const Step& step) {
    return !step.outputs.empty() && is_there(step.outputs.front()) && std::ranges::none_of(step.objects, is_there);
  });
}

bool cannot_write(const Message& error, const Path& output) {
  // A later step of the same build may have made the folder.
  if (exists(folder_of(output)) && !error.says("No such file")) return false;
  return matches(error.text, fmt::format(R"((?:create|output file|dependency file|ar:|Output file) \S*?({}/+{})\b)",
                                         Pattern::quote(name_of(folder_of(output))), Pattern::quote(stem_of(output))));
}

void explain(Case& c) {
  const Messages errors = c.where([](const Message& message) {
    return message.is_error() && message.says_any({"No such file", "ould not open", "ould not be opened"});
  });
  if (errors.empty()) return;
  std::map<Path, Report*> reports;
  for (const Step& step : c.project().steps) {
    if (step.outputs.empty() || (c.options.ran_here && !step.is_observed)) continue;
    const Path& output = step.outputs.front();
    const Path folder = folder_of(output);
    if (!is_within(folder, ".") || (exists(folder) && !c.options.ran_here)) continue;
    Messages own = errors;
    std::erase_if(own, [&](const Message* error) { return !cannot_write(*error, output); });
    if (own.empty()) continue;
    Report*& report = reports[folder];
    if (report == nullptr)
      report = &c.report(own, fmt::format("the build writes into {}, and never makes that folder", folder));
    Steps writers = dynamic_cast<const Makefiles*>(step.owner) != nullptr ? first_writers_in(c, folder) : Steps();
    add_once(writers, &step);
    Edits edits;
    for (const Step* writer : writers) {
      for (const Edit& edit : make_folder_before(c, *writer, writer->outputs.front())) add_once(edits, edit);
    }
    report->claim(own).fix("make the folder first", edits);
  }
}

const Registered kRule({
    .id = "project/missing-folder",
    .cause =
        "The build writes into a folder that it does not make. It was there on the author's machine, and git keeps "
        "no empty folder.",
    .repair = "Run `mkdir -p` for it before the command, as in `@mkdir -p $(@D)`.",
    .avoid = "Making the folder by hand, which the next checkout lacks again.",
    .explain = explain,
    .is_last_resort = true,
});

}  // namespace gpumake::rules::project_missing_folder
