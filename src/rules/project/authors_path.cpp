#include "diagnosis/rule.h"
#include "model/language.h"
#include "project/word_edits.h"
#include "rules/support/build_files.h"

namespace gpumake::rules::project_authors_path {

constexpr std::string_view kSummary = "name it as any machine has it";

// A compiler's wrapper in the folder of a cluster's MPI, or nvcc under its name on Windows.
void report_programs(Case& c) {
  constexpr std::string_view kMissing =
      R"((?:^|: )(/\S*/mpi(?:cc|cxx|c\+\+|CC)|nvcc\.exe): (?:No such file|(?:[Cc]ommand )?not found))";
  for (const Message* error : c.where([&](const Message& each) { return matches(each.text, kMissing); })) {
    const std::string program = captured(error->text, kMissing);
    const std::string name = replace_all(name_of(program), ".exe", "");
    if (!c.machine.has_program(name)) continue;
    const Pattern written(fmt::format(R"((?m)(?:^|[\s=@])((?:\S*?/)?{})(?:\s|$))", Pattern::quote(name_of(program))));
    Edits edits;
    for (const Path& file : hand_written_build_files(c)) {
      for (const auto& match : written.locate_all(c.files().text(file).value_or(""))) {
        const std::string_view path = match[1].substr(match[1].rfind('=') + 1);
        if (path != name) edits.push_back(c.files().replace(path, name));
      }
    }
    if (!edits.empty())
      c.report({error}, fmt::format("the build runs {}, which is {} here", program, name))
          .fix(std::string(kSummary), edits)
          .unsafe();
  }
}

// A list of headers that a compiler wrote on that machine. An empty rule is what its -MP would have added.
void report_listed_headers(Case& c) {
  constexpr std::string_view kMissing = R"(No rule to make target [`'](/[\w./+-]*/include/[\w./+-]+)', needed by)";
  const Messages errors = c.where([&](const Message& each) { return matches(each.text, kMissing); });
  Paths files = hand_written_build_files(c);
  std::ranges::copy_if(c.files().files(), std::back_inserter(files), [](const Path& file) {
    return is_one_of(extension_of(file), {".d", ".dep", ".deps"}) || stem_of(file) == "depend";
  });
  Edits edits;
  for (const Path& file : errors.empty() ? Paths() : files) {
    const std::string_view text = c.files().text(file).value_or("");
    Strings rules;
    for (const Message* error : errors) {
      const std::string header = captured(error->text, kMissing);
      if (contains(text, header) && !is_cmake_file(file) && !file.ends_with(".sh")) add_once(rules, header + " :\n");
    }
    if (!rules.empty()) edits.push_back(c.files().insert_after(text, "\n" + join(rules, "")));
  }
  if (!edits.empty())
    c.report(errors, "the build depends on headers of its author's machine").fix("let make do without them", edits);
}

// The folder in which the project lay there: what is left of the path without a source of the project.
std::string old_root(Case& c, const Message& error) {
  const std::string path = captured(error.text, R"(No rule to make target [`'](/[^']+)'|error: (/\S+): No such file)");
  if (!error.is_error() || !is_translation_unit(path) || error.location.line != 0) return "";
  for (const Path& own : c.files().files_named(name_of(path))) {
    if (path.ends_with("/" + own)) return path.substr(0, path.size() - own.size() - 1);
  }
  return "";
}

void report_roots(Case& c) {
  std::map<std::string, Messages> by_root;
  for (const Message* error : c.where([&](const Message& each) { return !old_root(c, each).empty(); }))
    by_root[old_root(c, *error)].push_back(error);
  for (const auto& [root, errors] : by_root) {
    const Pattern written(fmt::format(R"((?m)(?:^|[\s="']|-[IL])({})(?:[/\s"']|$))", Pattern::quote(root)));
    Edits edits;
    for (const Path& file : exists(root) ? Paths() : hand_written_build_files(c)) {
      const std::string here = relative_to(".", folder_of(file));
      for (const auto& match : is_cmake_file(file) ? Pattern::Matches() : written.locate_all(*c.files().text(file)))
        edits.push_back(c.files().replace(match[1], here));
    }
    if (!edits.empty())
      c.report(errors, fmt::format("the build looks for the project in {}", root))
          .fix(std::string(kSummary), edits)
          .unsafe();
  }
}

// A library of the toolkit by its whole path.
void report_toolkit_libraries(Case& c) {
  constexpr std::string_view kMissing =
      R"((?:cannot find|error:|target) [`']?(/\S*cuda[^/\s]*)/lib(?:64)?/lib\w+\.(?:a|so)\b)";
  for (const Message* error : c.where([&](const Message& each) { return matches(each.text, kMissing); })) {
    const std::string root = captured(error->text, kMissing);
    const Edits edits =
        exists(root) ? Edits() : c.project().edits_for({kDeriveToolkitRoot, c.project().all_steps(), {root}});
    if (!edits.empty())
      c.report({error}, fmt::format("the build looks for the toolkit in {}", root)).fix(std::string(kSummary), edits);
  }
}

void explain(Case& c) {
  if (!c.options.ran_here) return;
  report_programs(c);
  report_listed_headers(c);
  report_roots(c);
  report_toolkit_libraries(c);
}

const Registered kRule({
    .id = "project/authors-path",
    .cause = "A build file has a whole path from its author's machine: of the project itself, of MPI's compiler, of a "
             "library, or of the system's headers in a list of dependencies.",
    .repair = "Name the project's files from its own folder, and programs as they are on PATH. Give a header that is "
              "gone an empty rule.",
    .avoid = "Making that folder here, or a link in its place.",
    .explain = explain,
    .supersedes = {"deps/missing-tool", "deps/missing-package", "project/missing-file"},
    .is_last_resort = true,
});

}  // namespace gpumake::rules::project_authors_path
