#include "diagnosis/rule.h"
#include "project/word_edits.h"
#include "rules/support/build_files.h"
#include "rules/support/noticed_settings.h"

namespace gpumake::rules::host_compiler_not_found {

std::string missing_compiler(Case& c, const Message& message) {
  if (!message.says_any({"No such file", "not found"})) return "";
  std::string name = captured(message.text, R"((?:^|: )([\w./+-]+): (?:No such file|(?:[Cc]ommand )?not found))");
  if (matches(name_of(name), R"(^((?:gcc|g\+\+|clang\+*)(?:-mp)?-?[\d.]*)$)")) return name;
  // -ccbin also takes a folder, or a compiler of any name.
  const bool is_host_compiler = !name.empty() && c.log.saying("Failed to preprocess host compiler") != nullptr &&
                                std::ranges::any_of(c.nvcc_steps(), [&](const Step* step) {
                                  return std::ranges::any_of(step->values("-ccbin"), [&](const Word& value) {
                                    return name.starts_with(value.text());
                                  });
                                });
  return is_host_compiler ? name : "";
}

bool is_absent(Case& c, const Word& name) {
  if (!name.is_known() || name.empty()) return false;
  // nvcc looks in a folder for gcc. Projects keep links to an old version in one.
  if (status_of(name.text()).kind == FileKind::kFolder) return !exists(in_folder(name.text(), "gcc"));
  return !c.machine.has_program(name.text()) && !exists(name.text());
}

// The default compiler, in place of a version or a path that this machine does not have.
Edits unpin(Case& c, const Word& name) {
  const std::string version = captured(name.text(), R"((-[\d.]+)$)");
  const Word unversioned = name.part(0, name.size() - version.size());
  const std::string_view suffix = name.part(unversioned.size()).source();
  if (!suffix.empty() && !is_absent(c, unversioned)) return {c.files().replace(suffix, "")};
  const char* usual = matches(name_of(name.text()), R"(^(gcc|icc|cc|clang(?:-|$)))") ? "gcc" : "g++";
  if (!name.source().empty()) return {c.files().replace(name.source(), usual)};
  // Put together from parts, as `g++-$(VERSION)` is.
  const char* origin = name.trace().origin;
  const std::string_view written = origin == nullptr ? "" : written_from(c.files(), origin);
  return contains_any(written, {"gcc-$", "g++-$", "clang-$", "clang++-$"}) ? Edits{c.files().replace(written, usual)}
                                                                           : Edits();
}

// For `-ccbin $(FOLDER)/g++`, where no one piece is at fault.
Edits drop_option(Case& c, const Step& step) {
  const char* origin = step.words[step.find("-ccbin")->first].trace().origin;
  if (origin == nullptr) return {};
  std::string_view written = written_from(c.files(), origin);
  if (const char* after = written.data() + written.size(); !contains(written, "=") && *after == ' ')
    written = spanning(written, written_from(c.files(), after + 1));
  return contains(written, "$") ? Edits{remove_from_list(c.files(), written)} : Edits();
}

bool says_something_is_missing(const Message& message) {
  return message.is_error() && message.says_any({"No such file", "not found", "not a full path"});
}

// The set() commands that choose a host compiler which this machine lacks.
std::vector<CMakeCommand> absent_cmake_pins(Case& c) {
  if (!c.options.ran_here || c.where(says_something_is_missing).empty()) return {};
  std::vector<CMakeCommand> pins = written_cmake_commands(c, "set");
  std::erase_if(pins, [&](const CMakeCommand& set) {
    return set.arguments.size() < 2 ||
           !matches(set.arguments[0].text, "^(CMAKE_(?:C|CXX)|(?:CMAKE_)?CUDA_HOST)_COMPILER$") ||
           !is_absent(c, Word(std::string(set.arguments[1].text)));
  });
  return pins;
}

bool misses(const Message& message, const CMakeCommand& pin) {
  return says_something_is_missing(message) &&
         matches(message.text, fmt::format(R"((?:^|\s)({})(?:[:\s]|$))", Pattern::quote(pin.arguments[1].text)));
}

// Where it is installed, it stays in use.
Edits pin_only_where_installed(Case& c, const CMakeCommand& set) {
  const std::string found = lower_case(set.arguments[0].text) + "_found";
  const std::string_view line = c.files().line_around(set.source.data());
  const std::string indent(line.substr(0, line.find_first_not_of(" \t")));
  return {c.files().replace(set.source, fmt::format("find_program({1} {2})\n{0}if({1})\n{0}  {3}\n{0}endif()", indent,
                                                    found, set.arguments[1].source, set.source))};
}

void explain(Case& c) {
  std::vector<CMakeCommand> pins = absent_cmake_pins(c);
  const Messages messages = c.where([&](const Message& message) {
    return !missing_compiler(c, message).empty() ||
           std::ranges::any_of(pins, [&](const CMakeCommand& pin) { return misses(message, pin); });
  });
  if (messages.empty()) return;
  std::erase_if(pins, [&](const CMakeCommand& pin) { return !misses(*messages.front(), pin); });
  if (pins.empty() && c.log.saying("nvcc") == nullptr && c.nvcc_steps().empty()) return;
  const std::string missing =
      pins.empty() ? missing_compiler(c, *messages.front()) : std::string(pins.front().arguments[1].text);
  Report& report =
      c.report(messages, fmt::format("the build asks for the host compiler {}, which is not installed", missing));
  report.claim(c.saying({"Failed to preprocess host compiler properties"}));
  if (!c.options.ran_here || !c.machine.has_program("g++")) return;
  for (const CMakeCommand& pin : pins)
    report.fix("use the default compiler where that one is missing", pin_only_where_installed(c, pin)).unsafe();
  if (!pins.empty()) return;
  bool served_kept_toolkits = false;
  const auto replace = [&](const Word& name, const Edits& edits) {
    report.fix("use the default compiler", edits);
    const std::optional<int> gcc = to_int(captured(name.text(), R"(g(?:cc|\+\+)-(\d+)[\d.]*$)"));
    served_kept_toolkits |= !gcc || *gcc >= find_release(kOldestKeptToolkit)->gcc.least;
  };
  for (const Step& step : c.project().steps) {
    if (step.tool == Tool::kHostCompiler && is_absent(c, step.words.front()))
      replace(step.words.front(), unpin(c, step.words.front()));
    for (const Word& name : step.values("-ccbin")) {
      if (!is_absent(c, name)) continue;
      const Edits edits = unpin(c, name);
      replace(name, edits.empty() ? drop_option(c, step) : edits);
    }
  }
  // The pin may be what lets an older toolkit build on another machine.
  if (served_kept_toolkits || sources_name(c, {"__GNUC_MINOR__", "_GLIBCXX_USE_CXX11_ABI"}) ||
      sources_tell_apart(c, "__GNUC__", 4, 99))
    report.unsafe();
}

const Registered kRule({
    .id = "host/compiler-not-found",
    .cause = "There is no C++ compiler, or the build names the version or path that its author's toolkit needed. nvcc "
             "cannot work without one.",
    .repair = "Install g++, or run `gpumake toolchain install gcc@13`. Drop a pinned version that today's toolkit does "
              "not need.",
    .avoid = "A link under the old version's name.",
    .explain = explain,
});

}  // namespace gpumake::rules::host_compiler_not_found
