#include "diagnosis/diagnose.h"

#include "analysis/source_tree.h"
#include "diagnosis/fallback.h"
#include "diagnosis/rule.h"
#include "diagnosis/rule_part.h"
#include "project/msbuild/visual_studio.h"
#include "project/read_project.h"

namespace gpumake {
namespace {

// The line, and then the message, since a log that has lost its breaks is all one line.
using PlaceInLog = std::pair<size_t, const Message*>;

PlaceInLog first_place_in_log(const Report& report) {
  PlaceInLog first = {SIZE_MAX, nullptr};
  for (const Message* message : report.claimed) first = std::min(first, {message->log_line, message});
  return first;
}

std::vector<size_t> log_lines_of(const Messages& messages) {
  std::set<size_t> lines;
  for (const Message* message : messages) lines.insert(message->log_line);
  return {lines.begin(), lines.end()};
}

// The first edit shows the user where the setting is made.
void point_at_edit(Report& report, Workspace& files) {
  if (!report.finding.fix) return;
  const Edit& edit = report.finding.fix->edits.front();
  const std::optional<std::string_view> text = files.text(edit.file);
  if (!text || text->empty()) return;
  const Location place = files.location_of(text->data() + std::min(edit.offset, text->size() - 1));
  if (report.finding.location.file.empty() || is_system_path(report.finding.location.file)) report.at(place);
  if (!std::ranges::any_of(report.finding.evidence, [&](const Evidence& each) { return each.location == place; }))
    report.note("to change", place);
}

// What only a warning shows may be a fault, but it is not what stopped the build.
bool rests_on_warnings(const Report& report) {
  const auto is_warning = [](const Message* message) {
    // Python code often catches the real error, and passes it on as a warning.
    return message->level == Message::Level::kWarning && !message->location.file.ends_with(".py");
  };
  return !report.claimed.empty() && report.follow_ons.empty() && std::ranges::all_of(report.claimed, is_warning);
}

// Errors before warnings, and guesses last. Then the log's order; where that does not decide, the surer finding, the
// earlier place and the rule that fewer others supersede. The id only makes what is left repeatable.
std::vector<Report*> ranked_reports(Case& evidence) {
  std::vector<Report*> reports;
  std::map<const Report*, PlaceInLog> places;
  for (Report& report : evidence.reports()) {
    places.emplace(&report, first_place_in_log(report));
    report.finding.log_lines = log_lines_of(report.claimed);
    reports.push_back(&report);
  }
  std::ranges::stable_sort(reports, {}, [&](const Report* report) {
    const Finding& finding = report->finding;
    return std::tuple(finding.severity, rests_on_warnings(*report), finding.confidence == kPossible, places.at(report),
                      finding.confidence, std::string_view(finding.location.file), finding.location.line,
                      rules_above(*report->rule).size(), report->rule->id);
  });
  return reports;
}

using Owners = std::map<const Message*, Finding*>;

// A message that one rule names as its cause is no follow-on of another.
Owners owners_of_messages(const std::vector<Report*>& reports) {
  Owners owners;
  for (Report* report : reports) {
    for (const Message* message : report->claimed) owners.emplace(message, &report->finding);
  }
  for (Report* report : reports) {
    for (const Message* message : report->follow_ons) owners.emplace(message, &report->finding);
  }
  return owners;
}

// A wrapper belongs to the nearest error before it.
void count_follow_ons(const Log& log, const Owners& owners) {
  Finding* latest = nullptr;
  std::set<Finding*> met;
  for (const Message& message : log.messages) {
    const auto owner = owners.find(&message);
    if (owner != owners.end() ? message.kind != Kind::kWrapper : message.is_error() && !only_announces_failure(message))
      latest = owner == owners.end() ? nullptr : owner->second;
    if (latest != nullptr && message.is_error())
      latest->follow_ons += message.repeats - (met.insert(latest).second ? 1 : 0);
  }
}

bool is_silenced(const Finding& finding, Workspace& files) {
  const auto says_so = [&](uint32_t line) {
    const std::string_view text = files.line_at({finding.location.file, line});
    return contains(text, "gpumake: ignore") && contains(text, finding.id);
  };
  return finding.location.line > 0 && (says_so(finding.location.line) || says_so(finding.location.line - 1));
}

Findings findings_of(Case& evidence, const std::vector<Report*>& reports) {
  Findings findings;
  for (Report* report : reports) {
    // What is only suspected is changed only on request.
    if (report->finding.severity != Severity::kError || report->finding.confidence == kPossible) report->unsafe();
    point_at_edit(*report, evidence.files());
    findings.push_back(report->finding);
  }
  return findings;
}

}  // namespace

Diagnosis explain_case(Case& evidence) {
  for (const Rule& rule : all_rules()) evidence.run(rule, rule.explain);
  for (const Fallback& fallback : all_fallbacks()) {
    if (evidence.options.ran_here || !evidence.reports().empty()) break;
    evidence.run(rule_named(fallback.id), fallback.explain);
  }
  for (const Afterword afterword : all_afterwords()) afterword(evidence);
  return diagnosis_of(evidence);
}

Diagnosis diagnosis_of(Case& evidence) {
  const std::vector<Report*> reports = ranked_reports(evidence);
  const Owners owners = owners_of_messages(reports);
  count_follow_ons(evidence.log, owners);
  Diagnosis diagnosis{findings_of(evidence, reports)};
  for (const Message& message : evidence.log.messages) {
    if (!message.is_error()) continue;
    diagnosis.shows_failure = true;
    if (!owners.contains(&message) && !only_announces_failure(message)) diagnosis.unexplained.push_back(message);
  }
  const bool is_explained = std::ranges::any_of(reports, [](const Report* report) {
    return report->finding.severity == Severity::kError && !rests_on_warnings(*report);
  });
  if (reports.empty() || (!is_explained && !diagnosis.unexplained.empty()))
    diagnosis.unknown_failure = unknown_failure_in(evidence.log, diagnosis.unexplained);
  return diagnosis;
}

UserProject& LazyProject::get() {
  if (project_) return *project_;
  FileView view;
  project_ = std::make_unique<UserProject>(list_tree(view, {"."}, depth_));
  read_project(*project_, command_);
  return *project_;
}

Diagnosis explain_log(const Log& log, LazyProject& project, LocalMachine& machine, const CaseOptions& options) {
  const auto read = [&]() -> UserProject& {
    // The folder may also have a makefile, which this build did not use.
    if (log.facts.is_msbuild) msbuild::read_visual_studio(project.get());
    return project.get();
  };
  Case evidence(log, read, machine, options);
  return explain_case(evidence);
}

Findings inspect_project(LazyProject& project, LocalMachine& machine, const CaseOptions& options,
                         bool only_silent_faults) {
  const Log no_log;
  Case evidence(
      no_log, [&]() -> UserProject& { return project.get(); }, machine, options);
  for (const Rule& rule : all_rules()) {
    if (rule.is_silent || !only_silent_faults) evidence.run(rule, rule.inspect);
  }
  Findings findings = only_silent_faults ? Findings() : project.get().problems;
  append(findings, findings_of(evidence, ranked_reports(evidence)));
  std::erase_if(findings, [&](const Finding& finding) { return is_silenced(finding, evidence.files()); });
  return findings;
}

Findings causes_in(std::string_view output, const Strings& command) {
  const Log log = parse_log(shell_line(command) + "\n" + std::string(output));
  UserProject none({});
  LocalMachine machine;
  Case evidence(log, [&]() -> UserProject& { return none; }, machine, {.ran_here = true});
  Findings findings = explain_case(evidence).findings;
  std::erase_if(findings, [](const Finding& finding) {
    return finding.severity != Severity::kError || finding.confidence == kPossible;
  });
  for (Finding& finding : findings) {
    std::erase_if(finding.evidence, [](const Evidence& each) { return each.text.starts_with("log line"); });
    finding.follow_ons = 0;  // The compiler's output is shown whole.
  }
  return findings;
}

std::string name_the_cause(std::string_view output, const Strings& command) {
  const Findings findings = causes_in(output, command);
  return findings.empty() ? ""
                          : printable(fmt::format("[{}] {}. {}", findings.front().id, findings.front().message,
                                                  findings.front().advice));
}

}  // namespace gpumake
