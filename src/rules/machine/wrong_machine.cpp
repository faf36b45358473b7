#include "rules/dependency/support.h"

namespace gpumake::rules::link_wrong_machine {

void explain(Case& c) {
  Messages messages =
      c.saying({"file in wrong format", "File in wrong format", "LNK1112", "is incompatible with elf",
                "is incompatible with aarch64", "Relocations in generic ELF", "Exec format error", "wrong ELF class"});
  // The linker passes over such a library, which matters only if it then finds no other.
  for (const Message* skipped : c.saying({"skipping incompatible"})) {
    const std::string library = captured(skipped->text, R"(searching for -l([\w+.-]+))");
    const Messages errors = c.about(Kind::kMissingLibrary, "^" + Pattern::quote(library) + "$");
    if (errors.empty()) continue;
    messages.push_back(skipped);
    append(messages, errors);
  }
  if (messages.empty()) return;
  const std::string file = captured(messages.front()->text, R"(((?:\b[A-Z]:)?[^\s:'"]+\.(?:so[\d.]*|a|lib|o|obj))\b)");
  Report& report = c.report(messages, fmt::format("{} is for another kind of processor than the rest of the build",
                                                  file.empty() ? "a library or program" : file));
  if (file.ends_with(".lib") && messages.front()->says("in wrong format"))
    report.advise("The first MinGW makes only 32-bit programs. Use MinGW-w64's x86_64 compiler with 64-bit libraries.");
}

const Registered kRule({
    .id = "link/wrong-machine",
    .cause = "A library or program is for another processor or width: x86 on a Jetson, or 32 bits in a 64-bit build.",
    .repair = "Take its build for this machine, or rebuild it here from clean. In Visual Studio, choose x64 for every "
              "project.",
    .avoid = "More -L folders with the same file.",
    .explain = explain,
    .supersedes = {"deps/missing-package", "link/unused-library"},
    .is_last_resort = true,
});

}  // namespace gpumake::rules::link_wrong_machine
