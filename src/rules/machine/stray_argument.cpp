#include "model/language.h"
#include "rules/dependency/support.h"

namespace gpumake::rules::host_stray_argument {

// The words that nvcc takes for input files, and that are no sources.
Strings strays_in(const Step& step) {
  Strings strays;
  for (size_t at = 1; at < step.words.size(); ++at) {
    const std::string& word = step.words[at].text();
    const auto holds = [&](const Option& option) { return option.first <= at && at <= option.last; };
    const bool is_input = has(step.input_words, at) || std::ranges::none_of(step.options, holds);
    if (is_input && !word.starts_with('-') && !is_translation_unit(word)) strays.push_back(word);
  }
  return strays;
}

void report_repeated(Case& c) {
  const Messages errors = errors_with(c, {"redefinition of argument"});
  if (errors.empty()) return;
  c.report(errors,
           fmt::format("nvcc is given its option {} twice", captured(errors.front()->text, "argument ('[^']+')")))
      .advise(
          "Remove one. In CMake, the project's own nvcc flags often repeat what CMake or a package adds, or stay in "
          "the "
          "cache: configure in a new build folder.");
}

void report_stray_quote(Case& c) {
  const Messages errors = errors_with(c, {"Stray '\"' character"});
  if (errors.empty()) return;
  c.report(errors, "a flag reaches nvcc with half of its quotes")
      .advise(
          "Look for a flag with quotes or commas inside, such as a -D or -Xcompiler. An old CMake splits those, so try "
          "a newer one.")
      .unsure(kLikely);
}

void explain(Case& c) {
  report_stray_quote(c);
  report_repeated(c);
  const Messages errors = errors_with(c, {"A single input file is required", "Don't know what to do with"});
  if (errors.empty()) return;
  const Step* step = c.command_of(*errors.front());
  Strings strays = step == nullptr ? Strings() : strays_in(*step);
  if (const std::string named = captured(errors.front()->text, "to do with '([^']+)'"); !named.empty())
    strays = {named};
  Report& report = c.report(errors, fmt::format("nvcc takes {} for an input file",
                                                strays.empty() ? "some word of its command" : in_words(strays, 3)));
  if (strays.empty())
    report
        .advise(
            "Show the command (`make VERBOSE=1`), and look for a word that is no option: a list or a path that has "
            "split at a space or a semicolon, an -I or -D with an empty variable, or an option of cl's that lacks "
            "-Xcompiler.")
        .unsure(kLikely);
  if (!strays.empty() && matches(strays.front(), R"(\.so(?:\.\d+)+$|\.dylib$)"))
    report.advise(
        fmt::format("nvcc knows a library only by the ending .so or .a. Write `-Xlinker {}`.", strays.front()));
  if (!strays.empty() && matches(strays.front(), R"(^/[A-Za-z][^/\\]*$)"))
    report.advise(
        fmt::format("That is an option of cl's. Write `-Xcompiler={}`; in CMake, give it only to C++ with "
                    "$<$<COMPILE_LANGUAGE:CXX>:...>.",
                    strays.front()));
}

const Registered kRule({
    .id = "host/stray-argument",
    .cause =
        "A word on nvcc's command line is no option of its own: an option of cl's with a slash, half of a path with "
        "a space, or a folder that has lost its -I.",
    .repair = "Find the word in the command. Quote the path, or put -Xcompiler before cl's option.",
    .avoid = "Dropping -o; reinstalling the toolkit.",
    .explain = explain,
    .is_last_resort = true,
});

}  // namespace gpumake::rules::host_stray_argument
