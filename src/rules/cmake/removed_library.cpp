#include "diagnosis/rule.h"
#include "project/cmake/command_edits.h"
#include "project/word_edits.h"

namespace gpumake::rules::cmake_removed_library {

std::string removed_in(std::string_view text) {
  return captured(lower_case(text), R"((cublas_device|nvtoolsext|nppicom|nppi)(?:[^a-z]|$))");
}

const Strings kImageLibraries = {"nppial", "nppicc", "nppidei", "nppif", "nppig",
                                 "nppim",  "nppist", "nppisu",  "nppitc"};

// Whether the whole argument stands for the library, as a name, a path, a target or a variable of FindCUDA's.
bool names_library(std::string_view text, const std::string& library) {
  return matches(lower_case(text),
                 fmt::format(R"(^(?:(?:-l|cuda::)?{0}|\$\{{cuda_{0}_library\}}|\S*/lib{0}\.(?:so|a))$)", library));
}

// CUDA 12.8 still has nvToolsExt, and its header needs it.
void keep_nvtx_where_it_exists(Case& c, Report& report, const CMakeProject& cmake, const CMakeCommand& command,
                               const CMakeArgument& argument) {
  const auto call = std::ranges::find(cmake.calls, &command, &CMakeCall::command);
  const std::string version = call == cmake.calls.end() ? "" : toolkit_version_variable(cmake, *call);
  std::string kept;
  if (argument.text.starts_with("CUDA::")) {
    kept = "$<IF:$<TARGET_EXISTS:CUDA::nvToolsExt>,CUDA::nvToolsExt,$<TARGET_NAME_IF_EXISTS:CUDA::nvtx3>>";
  } else if (argument.text.starts_with("${") && argument.text.ends_with('}')) {
    kept = fmt::format("$<$<BOOL:{0}>:{0}>", argument.text);
  } else if (!version.empty()) {
    kept = fmt::format("$<$<VERSION_LESS:${{{}}},12.9>:{}>", version, argument.text);
  } else if (call != cmake.calls.end()) {
    report.fix("drop nvtoolsext", {remove_from_list(c.files(), argument.source)}).unsafe();
  }
  if (!kept.empty())
    report.fix("link nvToolsExt only where the toolkit has it", {c.files().replace(argument.text, kept)});
}

void fix_argument(Case& c, Report& report, const CMakeProject& cmake, const CMakeCommand& command,
                  const CMakeArgument& argument, const std::string& library) {
  if (library == "nvtoolsext") {
    keep_nvtx_where_it_exists(c, report, cmake, command, argument);
  } else if (library == "nppi") {
    Strings parts;
    for (const std::string& part : kImageLibraries) parts.push_back(replace_all(argument.text, "nppi", part));
    if (contains(argument.text, "nppi"))
      report.fix("link the libraries that nppi was split into", {c.files().replace(argument.source, join(parts, " "))});
  } else {
    report.fix("drop " + library, {remove_from_list(c.files(), argument.source)});
  }
}

void fix(Case& c, Report& report, const CMakeProject& cmake, const std::string& library) {
  Strings references;
  for (const CMakeCall* search : cmake.calls_of("find_library")) {
    const auto is_it = [&](const Word& word) { return names_library(word.text(), library); };
    if (library == "nppi" || std::ranges::none_of(words_from(search->arguments, 1), is_it)) continue;
    references.push_back("${" + search->first() + "}");
    // The search stays for whatever else reads its result.
    for (const CMakeArgument& argument : search->command->arguments) {
      if (argument.text == "REQUIRED")
        report.fix("do without " + library, {remove_from_list(c.files(), argument.source)});
    }
  }
  for (const CMakeCommand* command : cmake.written_commands()) {
    if (!contains(command->name, "link_libraries") && command->name != "set" && command->name != "list") continue;
    const size_t first = command->name == "link_libraries" ? 0 : command->name == "list" ? 2 : 1;
    for (size_t i = first; i < command->arguments.size(); ++i) {
      const CMakeArgument& argument = command->arguments[i];
      if (names_library(argument.text, library) || has(references, argument.text))
        fix_argument(c, report, cmake, *command, argument, library);
    }
  }
}

void explain(Case& c) {
  const Messages messages = c.where([&](const Message& message) {
    if (message.kind == Kind::kMissingLibrary)
      return !removed_in(message.subject).empty() && (c.log.facts.is_cmake || message.subject != "nvToolsExt");
    return message.is_error() && message.says_any({"NOTFOUND", "was not found"}) && !removed_in(message.text).empty();
  });
  if (messages.empty()) return;
  const std::string library = removed_in(messages.front()->text);
  Report& report = c.report(messages, fmt::format("the toolkit no longer has the library {}", library));
  const std::vector<CMakeProject*> projects = c.project().systems<CMakeProject>();
  for (const CMakeProject* cmake : projects) fix(c, report, *cmake, library);
  if (projects.empty() && library != "nppi")
    report.fix("drop " + library, Change{kRemoveLibraries, c.links_of(messages), subjects_of(messages)});
  if (!report.finding.fix && library == "cublas_device")
    report.advise("If the project does not name it, CMake's own module does: use CMake 3.12.2 or newer. " +
                  report.finding.advice);
}

const Registered kRule({
    .id = "cmake/removed-library",
    .cause = "The project links a library that toolkits no longer ship: nppi (split in CUDA 9), cublas_device (10), "
             "nppicom (11) or nvToolsExt (12.9).",
    .repair = "Drop it if it is unused. Link CUDA::nvtx3 where there is no nvToolsExt, and the split libraries for "
              "nppi. cuBLAS "
              "calls in device code need a rewrite.",
    .avoid = "Setting the variable to false; copying the library from an old toolkit.",
    .explain = explain,
    .supersedes = {"toolkit/conda-layout", "link/retired-library", "source/nvtx-moved"},
});

}  // namespace gpumake::rules::cmake_removed_library
