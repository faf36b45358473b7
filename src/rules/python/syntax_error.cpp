#include "rules/python/support/known_messages.h"

namespace gpumake::rules::python_syntax_error {

void explain(Case& c) {
  const Messages messages = c.where([](const Message& message) {
    return message.says_any({"SyntaxError: ", "IndentationError: ", "TabError: "}) && is_exception(message);
  });
  const Paths frames = messages.empty() ? Paths() : frames_before(c, *messages.front());
  if (frames.empty()) return;
  const std::string package = installed_package_of(frames.back());
  const std::optional<Version> python = version_of_python(c);
  Report& report = report_python(c, messages,
                                 fmt::format("{} is not valid code for {}", name_of(frames.back()),
                                             python ? "Python " + python->text() : "this Python"));
  report.unsure(kLikely);
  if (package.empty() && !is_in_build_script(c, *messages.front())) {
    report.advise(
        "If the file was edited, mend the line that is quoted above the error. If not, use the Python that the project "
        "names.");
  } else {
    report.advise(fmt::format(
        "Make an environment with a newer Python, as in `uv venv --python 3.11`, or install an older release{}.",
        package.empty() ? "" : " of " + package));
  }
}

const Registered kRule({
    .id = "python/syntax-error",
    .cause = "A Python file was written for another version of Python, or an edit broke it.",
    .repair = "Use the Python that the project names, or mend the line.",
    .avoid = "Editing files in site-packages.",
    .explain = explain,
    .is_last_resort = true,
});

}  // namespace gpumake::rules::python_syntax_error
