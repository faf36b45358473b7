#include "report/diagnosis.h"

#include <utility>

namespace gpumake {
namespace {

std::string coloured_diff(const std::string& diff, const Palette& palette) {
  std::string text;
  for (const std::string_view line : lines_of(diff)) {
    const std::string shown = printable(line);
    text += (line.starts_with('+')   ? palette.paint(Tint::kGreen, shown)
             : line.starts_with('-') ? palette.paint(Tint::kRed, shown)
                                     : shown) +
            "\n";
  }
  return text;
}

// The first few come with their excerpts. A log of thousands would push the findings off the screen.
std::string listed_errors(const std::vector<Message>& errors) {
  constexpr size_t kMostWithDetail = 10;
  constexpr size_t kMostListed = 100;
  std::string text;
  for (size_t at = 0; at < std::min(errors.size(), kMostListed); ++at) {
    const Message& error = errors[at];
    text += printable(fmt::format("  log line {}: {}\n", error.log_line, demangle_all(error.text.substr(0, 1000))));
    const std::string detail = at < kMostWithDetail ? error.detail.substr(0, 500) : "";
    for (const std::string_view line : lines_of(detail)) text += printable(fmt::format("    {}\n", line));
  }
  if (errors.size() > kMostListed)
    text += fmt::format("  and {} more, which `--format json` lists\n", errors.size() - kMostListed);
  return text;
}

// Five lines at most.
std::string described(const UnknownFailure& failure, size_t error_count) {
  constexpr size_t kLongestShown = 400;
  const std::string line = demangle_all(failure.message.text);
  std::string text = failure.is_cause
                         ? "The cause is not known: no rule fits this log. Its first error is:\n"
                         : "The cause is not known: a step failed, but its error is higher up or was cut off.\n";
  text += fmt::format("  log line {}: {}{}\n", failure.message.log_line, line.substr(0, kLongestShown),
                      line.size() > kLongestShown ? " ..." : "");
  if (!failure.location.file.empty()) text += fmt::format("  --> {}\n", failure.location.text());
  if (!failure.step.empty()) text += fmt::format("  while {}\n", failure.step);
  if (error_count > 1) text += fmt::format("  ({} more, which `--format json` lists)\n", error_count - 1);
  return printable(text);
}

}  // namespace

std::string render_explanation(const Diagnosis& diagnosis, const Palette& palette) {
  if (!diagnosis.unknown_failure) return render(diagnosis, palette);
  const std::string text = described(*diagnosis.unknown_failure, diagnosis.unexplained.size());
  return diagnosis.findings.empty() ? text : text + "\nBesides:\n" + render(diagnosis.findings, palette);
}

std::string render(const Findings& findings, const Palette& palette) {
  Strings blocks;
  for (const Finding& finding : findings) blocks.push_back(render(finding, palette));
  return join(blocks, "\n");
}

std::string render(const Diagnosis& diagnosis, const Palette& palette) {
  std::string text = render(diagnosis.findings, palette);
  if (diagnosis.unexplained.empty()) {
    if (!diagnosis.findings.empty()) return text;
    return diagnosis.shows_failure
               ? "The log says that a step failed, but not why. The cause is higher up, or was cut off.\n"
               : "gpumake recognises no failure in this log. If there was one, the log may be cut off or lack standard "
                 "error: capture it with `2>&1`.\n";
  }
  const size_t count = diagnosis.unexplained.size();
  text += diagnosis.findings.empty()
              ? "No known GPU build problem is in this log.\n"
              : fmt::format("\n{} no known cause.\n",
                            count == 1 ? "1 other error has" : fmt::format("{} other errors have", count));
  return text + listed_errors(diagnosis.unexplained);
}

std::string render(const RepairOutcome& outcome, bool with_diff, const Palette& palette) {
  std::string text;
  const auto list = [&](const Findings& findings, std::string_view label, Tint tint) {
    for (const Finding& finding : findings) {
      text += palette.paint(tint, fmt::format("{}[{}]", label, finding.id));
      text += printable(fmt::format(": {}\n  {}{}\n", finding.message, finding.fix->summary,
                                    finding.fix->is_safe ? "" : " (unsafe: review it)"));
    }
  };
  list(outcome.mended, "mended", Tint::kGreen);
  list(outcome.edited, "edited", Tint::kYellow);
  if (with_diff && !outcome.diff.empty()) text += "\n" + coloured_diff(outcome.diff, palette);
  const bool is_unexplained = !outcome.passes && outcome.left.findings.empty() && outcome.left.unexplained.empty();
  if (is_unexplained && outcome.builds > 0) {
    text += printable(fmt::format("\nThe command fails for a reason that gpumake does not know. Its output ends:\n{}\n",
                                  outcome.last_output));
  } else if (!outcome.passes || !outcome.left.findings.empty()) {
    text += "\n" + render(outcome.left, palette);
  }
  if (!outcome.changed_command.empty())
    text += printable(fmt::format("\nThe command itself had to change. Use:\n  {}\n", outcome.changed_command));
  if (!outcome.edited.empty()) {
    text += outcome.builds == 0 ? "\nUnproven: these edits come from a log, and nothing was built.\n"
                                : "\nUnproven: no build has shown that the edits marked `edited` are enough.\n";
  }
  for (const std::string& note : outcome.notes) text += printable("\n" + note + "\n");
  if (!outcome.proof.empty()) text += "\n";
  for (const std::string& proof : outcome.proof)
    text += palette.paint(Tint::kGreen, "proved") + printable(": " + proof + "\n");
  if (outcome.passes && outcome.mended.empty() && outcome.edited.empty()) text += "Nothing needed mending.\n";
  if (with_diff && !outcome.diff.empty()) text += "`gpumake fix --undo` restores the files.\n";
  return text.substr(text.starts_with('\n') ? 1 : 0);
}

std::string manual_of(const Rule& rule) {
  const std::string seen_by = rule.inspect == nullptr   ? "`explain`"
                              : rule.explain == nullptr ? "`check`"
                                                        : "`explain` and `check`";
  std::string text = fmt::format("### {}\n\n{}\n\n- Repair: {}\n- Avoid: {}\n- Found by {}.\n", rule.id, rule.cause,
                                 rule.repair, rule.avoid, seen_by);
  Strings general;
  for (const std::string_view entry : rule.supersedes) general.push_back(fmt::format("`{}`", entry));
  if (!general.empty()) text += fmt::format("- Supersedes {}.\n", join(general, ", "));
  if (rule.is_last_resort) text += "- Reported only where no other rule fits.\n";
  return text;
}

std::string rule_reference() {
  std::vector<Rule> rules = all_rules();
  std::ranges::sort(rules, {}, &Rule::id);
  std::string text =
      "# Rules\n\n`gpumake explain --rules` writes this page from the rules' own files. `gpumake explain --rule ID` "
      "shows one entry.\nA few more causes, such as `link/undefined-symbol`, come from [a command's own "
      "work](output.md#cause-ids).\n";
  std::string_view family;
  for (const Rule& rule : rules) {
    if (const std::string_view own = rule.id.substr(0, rule.id.find('/')); own != std::exchange(family, own))
      text += fmt::format("\n## {}\n", own);
    text += "\n" + manual_of(rule);
  }
  return text;
}

}  // namespace gpumake
