// An import that kills the interpreter leaves no traceback, so the log has only the import and the shell's last word.
#include "diagnosis/rule_part.h"
#include "rules/python/support/known_messages.h"

namespace gpumake::rules::python_import_crashes {

std::string module_imported_before(const Case& c, const Message& message) {
  if (!matches(message.text, R"(Segmentation fault|^Aborted|^free\(\): invalid|Fatal Python error: Aborted)"))
    return "";
  return captured(text_before(c, message, 1), R"((?:^|>>> |-c ['"])(?:.*; ?)?(?:import|from) (\w+))");
}

void explain(Case& c) {
  const Messages messages = c.where([&](const Message& each) { return !module_imported_before(c, each).empty(); });
  if (messages.empty()) return;
  const std::string module = module_imported_before(c, *messages.front());
  report_python(c, messages,
                fmt::format("importing {} crashes Python, as when it was built for another PyTorch or with another "
                            "compiler, or its libraries clash with those that are loaded",
                            module))
      .advise(
          fmt::format("Try it as the first import, with LD_LIBRARY_PATH unset. If it still crashes, make it fit: {}. "
                      "`python -X faulthandler` names the file.",
                      cures_for(c).rebuild(module)))
      .unsure(kPossible);
}

const RegisteredPart kPart({"runtime/wrong-library", explain});

}  // namespace gpumake::rules::python_import_crashes
