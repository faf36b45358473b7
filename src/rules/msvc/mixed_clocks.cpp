#include "rules/msvc/mixed_clocks.h"

#include "diagnosis/rule.h"

namespace gpumake::rules::msvc {

bool mixes_clocks(const Message& message) {
  if (!message.is_error() || !message.says_any({"operator", "conver"})) return false;
  const std::string all = message.text + message.detail;
  return contains(all, "steady_clock") && contains(all, "system_clock");
}

namespace mixed_clocks {

void explain(Case& c) {
  const Messages errors = c.where(mixes_clocks);
  if (errors.empty()) return;
  // In every file, since a time may be taken in one and compared in another.
  Edits edits;
  for (const CodeFile* file : c.compiled_files()) {
    for (const size_t use : file->uses(kFinestClock))
      edits.push_back(c.files().replace(file->all[use].text, "steady_clock"));
  }
  if (edits.empty() && c.file_of(*errors.front()) != nullptr) return;
  Report& report =
      c.report(errors, "times of steady_clock and of high_resolution_clock are mixed, and gcc has two types for them")
          .with_follow_ons();
  if (edits.empty()) {
    report.unsure(kLikely, "whether the code names high_resolution_clock, or system_clock itself.");
  } else {
    report.fix("use steady_clock, as Visual C++ does", edits).unsafe();
  }
}

const Registered kRule({
    .id = "msvc/mixed-clocks",
    .cause = "The code takes std::chrono::high_resolution_clock and steady_clock for one clock. They are one in Visual "
             "C++, and two in gcc.",
    .repair = "Write steady_clock for both.",
    .avoid = "Converting through time_since_epoch(): the two clocks start at different times.",
    .explain = explain,
});

}  // namespace mixed_clocks
}  // namespace gpumake::rules::msvc
