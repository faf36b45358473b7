// In the words of dash, which is /bin/sh on Debian and Ubuntu, of cmd and PowerShell, and of make and NMake.
#include "rules/support/known_errors.h"

namespace gpumake::rules::project_wrong_shell {

constexpr std::string_view kNeedsBash = "a script that is written for bash is run by sh";

constexpr std::array kErrors = std::to_array<KnownError>({
    {": not found", R"(: \d+: (?:\S+: )?(?:source|\[\[|pushd|popd|function|declare|shopt): not found)", kNeedsBash},
    {"ELF", R"(: 1: .*ELF.*: not found)", "a compiled program is given to sh as if it were a script",
     "Run it directly, as ./PROGRAM. If that fails too, it was built for another processor."},
    {"make: /bin/sh: Command not found", "", "a Makefile for Unix is run where there is no Unix shell",
     "Follow the project's steps for Windows, or build under WSL."},
    {"CreateProcess(NULL, uname", "", "a Makefile for Unix is run where there is no Unix shell or compiler",
     "Follow the project's steps for Windows, or build under WSL or MSYS2."},
    {": Bad substitution", "", kNeedsBash},
    {"Illegal option -o pipefail", "", kNeedsBash},
    {"Syntax error: \"(\" unexpected", R"(^\S+\.sh: \d+:)", kNeedsBash},
    {"Syntax error: \"(\" unexpected", R"(^/bin/sh: \d+:)",
     "a command of the build has a parenthesis that sh cannot read",
     "Move the project to a folder with no parentheses or spaces in its path. Otherwise run `make SHELL=/bin/bash`."},
    {"is not recognized as", R"('(\.|export|source|rm|cp|uname|chmod|sed|grep|cat|touch)' is not recognized)",
     "the command `{}` is a Unix shell's, and is run by Windows",
     "Follow the project's steps for Windows, or build under WSL. In cmd, write `.\\x` for `./x` and `set` for "
     "`export`."},
    {"fatal error U10", R"(U10(?:00|01|33|34|35|36)\b)", "NMake is given a Makefile that is written for GNU make",
     "Use the project's CMake or Visual Studio build, or build under WSL."},
    {"=</", R"(\b(\w+)=</[^<>]*>)", "the value of {} is typed with the < and > that only mark its place in the README",
     "Leave out the < and >."},
    {"make: invalid option", "", "make is given an option that is not its own",
     "Check the command: two commands may have run together on one line."},
});

// sh takes such a test for false and goes on, so a compiler's error after it most likely has its own cause.
void explain_passed_test(Case& c) {
  const Messages tests = c.saying({": [[: not found"});
  if (tests.empty()) return;
  const auto is_later_error = [&](const Message& each) {
    return &each > tests.back() && each.is_error() && !each.location.file.empty();
  };
  if (std::ranges::any_of(c.log.messages, is_later_error))
    c.report(tests, std::string(kNeedsBash)).warning().unsure(kPossible, "whether it matters; the script went on.");
}

void explain(Case& c) {
  explain_passed_test(c);
  report_known_errors(c, kErrors);
}

const Registered kRule({
    .id = "project/wrong-shell",
    .cause = "A script, Makefile or command is given to another shell or program than it was written for.",
    .repair = "Run the script with `bash SCRIPT`, not with sh. For a Makefile, run `make SHELL=/bin/bash`.",
    .avoid = "Looking for a package with the command; pointing /bin/sh at bash.",
    .explain = explain,
    .supersedes = {"deps/missing-tool"},
    .is_last_resort = true,
});

}  // namespace gpumake::rules::project_wrong_shell
