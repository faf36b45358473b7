#include "diagnosis/rule.h"

#include "rules/support/linked_libraries.h"

namespace gpumake::rules::link_library_order {

void explain(Case& c) {
  Messages messages;
  Strings libraries;
  for (const auto& [library, own] : undefined_by_library(c)) {
    const Step* link = c.command_of(*own.front());
    if (link == nullptr || !is_linked_too_early(*link, library)) continue;
    append(messages, own);
    libraries.push_back("-l" + library);
  }
  if (messages.empty()) return;
  fix_library_order(c.report(messages, fmt::format("{} {}", in_words(libraries),
                                                   libraries.size() == 1 ? "comes before the objects that need it"
                                                                         : "come before the objects that need them")),
                    c.links_of(messages));
}

const Registered kRule({
    .id = "link/library-order",
    .cause = "The linker reads from left to right, and drops a library that nothing has asked for yet.",
    .repair = "Move the libraries after the objects and archives.",
    .avoid = "Reinstalling; more -L.",
    .explain = explain,
    .supersedes = {"link/missing-library"},
});

}  // namespace gpumake::rules::link_library_order
