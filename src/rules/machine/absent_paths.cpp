// A compiler, a linker or CMake misses a file or folder of the project's, and nothing failed before. With the project
// at hand, the rules of these causes find the line to change instead.
#include "rules/dependency/support.h"

namespace gpumake::rules::absent_paths {

// The shell says so when the folder that it runs in is gone.
const Message* lost_folder(const Case& c) {
  const Message* line = c.log.saying("getcwd");
  return line != nullptr && line->says("No such file") ? line : nullptr;
}

// Null beside a project.
const Message* lone_first_error(Case& c) {
  const Message* first = first_error_if_unclaimed(c);
  return first == nullptr || !c.files().files().empty() || lost_folder(c) != nullptr ? nullptr : first;
}

void explain_lost_folder(Case& c) {
  if (lost_folder(c) == nullptr) return;
  const Messages errors = errors_with(c, {"No such file"});
  c.report(errors.empty() ? Messages{lost_folder(c)} : errors, "the folder that the build runs in has been deleted")
      .advise("See that no second build or clean-up removes it. Then change into it anew, and build again.")
      .unsure(kLikely);
}

void explain_output_folder(Case& c) {
  const Message* first = lone_first_error(c);
  if (first == nullptr || !first->says("No such file")) return;
  const Path output =
      captured(first->text, R"((?:can't create|open output file|opening dependency file) '?([^\s:']+/))");
  if (output.empty()) return;
  c.report({first}, fmt::format("the build writes into {}, and there is no such folder", output))
      .advise(fmt::format("Run `mkdir -p {}` in the folder of the build.", shell_word(as_argument(output))))
      .unsure(kLikely);
}

void explain_input(Case& c) {
  const Message* first = lone_first_error(c);
  if (first == nullptr) return;
  const Path path =
      captured(first->text, R"re((?:\+\+|cc|cc1\w*): (?:fatal )?error: (\S+\.(?:cu|c|cc|cpp|cxx)): No such file|)re"
                            R"re(given source "([^"]+)" which is not an existing dir)re");
  if (path.empty() || is_in_vendor_folder(path + "/")) return;
  c.report({first}, fmt::format("the build lists {}, and does not find it", path))
      .advise(
          "Run the build from the folder that the README names, in a complete copy: `git clone --recursive`. A path "
          "with a space needs quotes.")
      .unsure(kLikely)
      .with_follow_ons();
}

// A recursive make finds no Makefile in a submodule that is empty.
void explain_empty_folder(Case& c) {
  const Message* first = lone_first_error(c);
  if (first == nullptr ||
      !matches(first->text, R"(^make\[\d+\]: .*No (?:rule to make target .\w+'\.|targets specified))"))
    return;
  Path folder;
  for (const Message* line = c.log.messages.data(); line != first; ++line) {
    if (line->says("Entering directory")) folder = captured(line->text, R"(directory ?[`']([^']+)')");
  }
  if (!is_in_vendor_folder(folder)) return;
  c.report({first}, fmt::format("make finds nothing to build in {}, which looks like an empty submodule", folder))
      .advise("Get the project with `git clone --recursive`, and configure again: an archive has no submodules.")
      .unsure(kLikely, "see whether that folder is empty.");
}

const RegisteredPart kOutputFolder({"project/missing-folder", explain_output_folder});
const RegisteredPart kLostFolder({"project/missing-folder", explain_lost_folder});
const RegisteredPart kInput({"project/missing-file", explain_input});
const RegisteredPart kEmptyFolder({"deps/missing-submodule", explain_empty_folder});

}  // namespace gpumake::rules::absent_paths
