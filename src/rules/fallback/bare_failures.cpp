// Failures whose rules need the project or the failed program's own message, in a log that has neither.
#include "rules/dependency/support.h"
#include "rules/fallback/fallbacks.h"

namespace gpumake::rules::fallback {

// sh gives 127 for a program that it does not find, and cmd 9009.
void explain_bare_status(Case& c) {
  if (first_real_error(c.log) != nullptr) return;
  for (const Message& message : c.log.messages) {
    if (!message.is_error() || !matches(message.text, R"(\] Error 127$|exited with code 9009)")) continue;
    // What was being made tells which program makes it.
    const std::string program = matches(message.text, R"(\.pb\.(?:cc|h)\]|_pb2\.py\])")         ? "protoc"
                                : matches(message.text, R"((?:\.cu\.o|\.cuo|\.ptx|\.cubin)\])") ? "nvcc"
                                                                                                : "";
    const ToolProvider* tool = provider_of_tool(program);
    c.report({&message}, fmt::format("{} is not installed, or is not on PATH",
                                     program.empty() ? "a command of the build" : program))
        .advise(sentences({tool == nullptr ? "The line above this one names it. Install it."
                                           : install_advice(c, tool->install, tool->elsewhere),
                           "If it is installed, put its folder on PATH."}))
        .unsure(kLikely);
    return;
  }
}

// A project may look for a package as if it were optional, and stop later for the lack of it.
void explain_optional_search(Case& c) {
  if (first_real_error(c.log) != nullptr || c.log.saying("Configuring incomplete") == nullptr) return;
  const Messages searches = c.saying({"-- Could NOT find"});
  const Provider* provider =
      searches.empty() ? nullptr : provider_of_package(captured(searches.back()->text, R"(NOT find ([\w+-]+))"));
  if (provider == nullptr) return;
  c.report({searches.back()}, fmt::format("CMake does not find {}, the last thing that it misses", provider->name))
      .advise(sentences({install_advice(c, *provider), "If it is installed, pass its folder in -DCMAKE_PREFIX_PATH."}))
      .unsure(kPossible, "the paragraph that starts with `CMake Error`, which this log does not have.");
}

const Message* first_double_definition(Case& c) {
  const Message* first = first_real_error(c.log);
  return first != nullptr && first->kind == Kind::kMultipleDefinition && c.files().files().empty() ? first : nullptr;
}

// With debug information the linker names the header; without, the section of variables that have no value.
void explain_common_symbol(Case& c) {
  const Message* first = first_double_definition(c);
  if (first == nullptr || !matches(first->subject, R"(^\w+$)") || first->subject == "main" ||
      !matches(first->text, R"(\(\.bss|\.h:\d+: multiple)") || matches(first->text, R"(\.(?:cpp|cc|cxx|cu)\.o)"))
    return;
  c.report(c.about(Kind::kMultipleDefinition),
           fmt::format("several C files define {}, which gcc merged until version 10", first->subject))
      .unsure(kLikely);
}

void explain_defined_twice(Case& c) {
  const Message* first = first_double_definition(c);
  if (first == nullptr || !matches(first->text, R"(\.(?:a|lib)\()")) return;
  c.report(c.about(Kind::kMultipleDefinition), fmt::format("{} is linked twice", first->subject.substr(0, 200)))
      .advise(
          "Two libraries hold a copy of the same code, or one library is linked both static and shared. Link only one, "
          "and build from clean.")
      .unsure(kLikely);
}

// The linker's warning, in a paste that has lost the undefined references after it.
void explain_absent_neighbour(Case& c) {
  const Message* warning = c.log.saying("not found (try using -rpath");
  const std::string needed = warning == nullptr ? "" : captured(warning->text, R"(warning: (\S+), needed by)");
  if (needed.empty() || first_real_error(c.log) != nullptr || !log_mentions(c, R"(ld returned|\] Error \d)")) return;
  const Path user = name_of(captured(warning->text, R"(needed by (\S+),)"));
  c.report({warning}, fmt::format("{} needs {}, which the linker does not find", user, needed))
      .advise(fmt::format("Install that very version, and put its folder on LD_LIBRARY_PATH; or rebuild {}.", user))
      .unsure(kLikely);
}

// A link needs an object or a library that the same build should have made.
void explain_unmade_input(Case& c) {
  const Message* first = first_real_error(c.log);
  if (first == nullptr) return;
  const std::string file =
      captured(first->text, R"((?:target|error:) [`']([^']+\.(?:a|so|lib))', needed by|LNK1181.*['"]([^'"]+\.obj)['"]|)"
                            R"((?:error:|cannot find) (\S+\.(?:a|so|o)): No such file|cannot stat '([^']+\.(?:a|so))'|)"
                            R"(^(?:-|/bin/)?(?:ba)?sh: (?:line \d+: |\d+: )?(\./\S+): (?:No such file|not found))");
  if (file.empty()) return;
  c.report({first}, fmt::format("the build needs {}, and nothing has made it", file))
      .advise(
          "Build the part that makes it first, as the README says, and read that step's first error; try with one job. "
          "If it is another package's, correct its path and configure in a new build folder.")
      .unsure(kLikely);
}

}  // namespace gpumake::rules::fallback
