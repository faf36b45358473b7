// A program says that its build lacks something. It often goes on without, so the line need not read like a failure.
#include "rules/dependency/support.h"
#include "rules/fallback/fallbacks.h"

namespace gpumake::rules::fallback {

// A build that went well also says what it leaves out, in status lines and warnings.
const Message* programs_line(Case& c, std::string_view pattern) {
  if (log_mentions(c, "Configuring done|Built target|^Traceback")) return nullptr;
  const Message* first = first_real_error(c.log);
  const Messages lines = c.where([&](const Message& each) {
    return (first == nullptr || each.log_line <= first->log_line + 1) &&
           each.says_any({"ompile", "uilt", "uild", "nabled", "installed", "available"}) &&
           !each.text.starts_with("-- ") && !each.says_any({"CMake Warning", "Warning: ", "warning: ", "#pragma"}) &&
           matches(each.text, pattern);
  });
  return lines.empty() ? nullptr : lines.front();
}

void explain_architecture_left_out(Case& c) {
  const Message* line = programs_line(
      c, R"((?i)(?:not|n't) (?:been )?(?:compiled|built) (?:for|with)\b.{0,30}\b(?:arch|compute capab|sm_\d))");
  if (line == nullptr) return;
  c.report({line}, "the program says that it was not built for the GPU architecture that it needs")
      .advise(
          "Configure it in a new build folder with the architecture that the message names, as in "
          "-DCMAKE_CUDA_ARCHITECTURES or the project's own option, and build again.")
      .unsure(kLikely);
}

void explain_feature_left_out(Case& c) {
  constexpr std::string_view kLacks =
      R"((?i:(?:compiled|built) without|(?:not|n't) (?:been )?(?:compiled|built) with) ([\w+/-]{2,}))"
      R"(|(?i:(?:need to|must|have to|please) (?:be )?(?:re-?)?(?:buil[dt]|compiled?)|re-?(?:compile|build)|^compile|: compile))"
      R"((?: \S+){0,3} with (?:\w+ option |the )?(-?-?[A-Za-z][\w=-]*[A-Z_=][\w=-]*))"
      R"(|([\w+]+) (?:support|code|backend) (?:is |was )?not (?:compiled|built|enabled))"
      R"(|without ([\w-]+) package installed|requires (\w+), which is not available)";
  const Message* line = programs_line(c, kLacks);
  if (line == nullptr) return;
  c.report({line}, fmt::format("the copy that runs was built without {}", captured(line->text, kLacks)))
      .advise(
          "Build it in a new folder with that option on, and see that the configure step finds what the option needs. "
          "Remove other installed copies, and give Python bindings the option too.")
      .unsure(kLikely);
}

}  // namespace gpumake::rules::fallback
