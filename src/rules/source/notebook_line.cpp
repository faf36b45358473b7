#include "source/notebook_line.h"

#include "diagnosis/rule.h"

namespace gpumake::rules::source_notebook_line {

constexpr std::string_view kMessage = "this file starts with a notebook's `%%` command, which is not code";

void describe(Case& c, Report& report, std::string_view line) {
  report.fix("make it a comment", Edits{c.files().replace(line, "// " + replace_all(line, "\n", "\n// "))});
}

bool quotes_command(const Message& error) {
  return error.location.line == 1 && matches(error.detail, R"(\A\s*(?:1 \| *)?(%%[A-Za-z]))");
}

void explain(Case& c) {
  for (const Message* error : c.where([](const Message& each) { return each.is_error() && each.says("expected"); })) {
    const CodeFile* file = c.file_of(*error);
    const std::string_view line = file == nullptr ? "" : notebook_line_in(file->text);
    const bool is_there = !line.empty() && c.files().location_of(line.data()).line == error->location.line;
    if (!is_there && !quotes_command(*error)) continue;
    Report& report = c.report({error}, std::string(kMessage)).with_follow_ons();
    if (is_there) describe(c, report, line);
  }
}

const Registered kRule({
    .id = "source/notebook-line",
    .cause = "The file was saved from a cell of Jupyter or Colab, with the cell's `%%cuda` or `%%writefile` line.",
    .repair = "Delete that line, or make it a comment.",
    .avoid = "Mending the errors in system headers that follow from it.",
    .explain = explain,
});

}  // namespace gpumake::rules::source_notebook_line
