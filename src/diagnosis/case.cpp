#include "diagnosis/case.h"

#include <unordered_map>

#include "diagnosis/rule.h"
#include "diagnosis/rule_part.h"
#include "diagnosis/symptom.h"
#include "project/word_edits.h"

namespace gpumake {
namespace {

const Pattern& compiled_once(std::string_view expression) {
  static std::deque<std::string> expressions;
  static std::unordered_map<std::string_view, Pattern> patterns;
  const auto known = patterns.find(expression);
  if (known != patterns.end()) return known->second;
  return patterns.emplace(expressions.emplace_back(expression), Pattern(expression)).first->second;
}

bool is_from_linker(const Message& message) {
  return message.kind == Kind::kUndefinedSymbol || message.kind == Kind::kMultipleDefinition ||
         message.kind == Kind::kMissingLibrary;
}

// Empty unless the message's command was observed.
Steps steps_of_same_job(const Step* logged, const Steps& candidates) {
  if (logged == nullptr || !logged->is_observed) return {};
  const std::string job = logged->job();
  return only(candidates, [&](const Step& step) { return step.is_observed && step.job() == job; });
}

}  // namespace

Report& Report::at(const Location& location) {
  if (!location.file.empty()) finding.location = location;
  return *this;
}

Report& Report::at(std::string_view place_in_file) { return at(case_.files().location_of(place_in_file.data())); }

Report& Report::note(std::string text, const Location& location) {
  const std::string excerpt(location.line == 0 ? "" : trim(case_.files().line_at(location)));
  finding.evidence.push_back({location, std::move(text), excerpt});
  return *this;
}

Report& Report::advise(std::string advice) {
  finding.advice = std::move(advice);
  return *this;
}

Report& Report::warning() {
  finding.severity = Severity::kWarning;
  return *this;
}

Report& Report::unsure(Confidence confidence, const std::string& would_decide) {
  finding.confidence = confidence;
  return would_decide.empty() ? *this : note("To be sure: " + would_decide);
}

Report& Report::claim(const Messages& messages) {
  for (const Message* message : messages) {
    if (case_.is_claimed(*message)) continue;
    case_.is_claimed_[case_.index_of(*message)] = true;
    claimed.push_back(message);
  }
  return *this;
}

Report& Report::fix(const std::string& summary, const Edits& edits) {
  if (edits.empty()) return *this;
  if (!finding.fix) finding.fix.emplace();
  finding.fix->altered_options.reset();
  if (!contains(finding.fix->summary, summary))
    finding.fix->summary += (finding.fix->summary.empty() ? "" : "; ") + summary;
  if (edits.size() == 1) add_once(finding.fix->edits, edits.front());
  if (edits.size() == 1) return *this;
  std::set<Edit> seen(finding.fix->edits.begin(), finding.fix->edits.end());
  for (const Edit& edit : edits) {
    if (seen.insert(edit).second) finding.fix->edits.push_back(edit);
  }
  return *this;
}

Report& Report::fix(const std::string& summary, const Change& change) {
  const Edits edits = case_.project().edits_for(change);
  if (edits.empty()) return *this;
  std::optional<Strings> altered = finding.fix ? finding.fix->altered_options : Strings();
  fix(summary, edits);
  if (const std::optional<Strings> more = options_altered_by(change); altered && more) {
    append(*altered, *more);
    finding.fix->altered_options = altered;
  }
  return *this;
}

Report& Report::unsafe() {
  if (finding.fix) finding.fix->is_safe = false;
  return *this;
}

Messages Case::where(const std::function<bool(const Message&)>& wanted) const {
  Messages found;
  for (const Message& message : log.messages) {
    if (message.kind != Kind::kWrapper && !is_claimed(message) && wanted(message)) found.push_back(&message);
  }
  return found;
}

Messages Case::saying(std::initializer_list<std::string_view> any_of) const {
  return where([&](const Message& message) { return message.says_any(any_of); });
}

Messages Case::about(Message::Kind kind, std::string_view subject_pattern) const {
  return where([&](const Message& message) {
    return message.kind == kind && (subject_pattern.empty() || matches(message.subject, subject_pattern));
  });
}

Report& Case::report(const Location& location, std::string message) {
  return reports_.emplace_back(*this, Finding{.id = std::string(rule_->id),
                                              .message = std::move(message),
                                              .location = location,
                                              .advice = std::string(rule_->repair)});
}

Report& Case::report(const Messages& messages, std::string message) {
  const Message& first = *messages.front();
  Location location = contains(first.location.file, "tmpxft_") ? Location() : first.location;
  if (!location.file.empty()) location.file = path_of(first, log, files()).value_or(location.file);
  Report& made = report(location, std::move(message)).claim(messages);
  const std::string where = first.log_line == 0 ? "hidden by the build" : fmt::format("log line {}", first.log_line);
  made.finding.evidence.push_back({{}, fmt::format("{}: {}", where, demangle_all(first.text.substr(0, 300)))});
  std::set<Symptom> known;
  for (const Message* each : messages) {
    if (Symptom symptom = symptom_of(*each, log); known.insert(symptom).second)
      made.finding.symptoms.push_back(std::move(symptom));
  }
  return made;
}

UserProject& Case::project() { return *(project_ = project_ != nullptr ? project_ : &read_project_()); }

Code& Case::code() { return code_ ? *code_ : code_.emplace(files()); }

const CodeFile* Case::file_of(const Message& message) {
  const std::optional<Path> path = path_of(message, log, files());
  return path ? code().file(*path) : nullptr;
}

std::vector<const CodeFile*> Case::files_of(const Messages& messages) {
  std::vector<const CodeFile*> found;
  for (const Message* message : messages) {
    if (const CodeFile* file = file_of(*message)) add_once(found, file);
  }
  return found;
}

std::vector<const CodeFile*> Case::compiled_files() {
  if (compiled_files_) return *compiled_files_;
  std::set<Path> sources;
  for (const Step& step : project().steps) sources.insert(step.sources.begin(), step.sources.end());
  std::map<Path, const CodeFile*> reached;
  for (const Path& source : sources) {
    for (const CodeFile* file : code().reached_from(source)) reached.emplace(file->path, file);
  }
  compiled_files_ = reached.empty() ? code().all_files() : std::vector<const CodeFile*>();
  for (const auto& [path, file] : reached) compiled_files_->push_back(file);
  return *compiled_files_;
}

Steps Case::steps_for_product(const Message& message, const Steps& candidates) const {
  Strings names = {name_of(message.product)};
  if (const Step* logged = log.step_of(message); logged != nullptr && !logged->outputs.empty())
    names.push_back(name_of(logged->outputs.front()));
  return only(candidates, [&](const Step& step) {
    return std::ranges::any_of(names, [&](const std::string& name) {
      return !name.empty() &&
             (name == step.target || name.starts_with(step.target + ".cpython-") ||
              std::ranges::any_of(step.outputs, [&](const Path& output) { return name_of(output) == name; }));
    });
  });
}

Steps Case::compiles_of(const Messages& messages) {
  const Steps compiles = project().steps_where([](const Step& step) { return !step.sources.empty(); });
  Steps found;
  std::set<std::tuple<Path, std::string, Path>> done;
  for (const Message* message : messages) {
    if (!done.emplace(message->unit, message->product, message->location.file).second) continue;
    const Step* logged = log.step_of(*message);
    Steps own = steps_of_same_job(logged, compiles);
    if (own.empty()) {
      own = project().steps_compiling(
          files().find(in_folder(logged != nullptr ? logged->folder : ".", message->unit)).value_or(""));
    }
    if (own.empty()) own = steps_for_product(*message, compiles);
    if (const CodeFile* file = own.empty() ? file_of(*message) : nullptr) {
      own = only(compiles, [&](const Step& step) {
        return std::ranges::any_of(step.sources,
                                   [&](const Path& source) { return has(code().reached_from(source), file); });
      });
    }
    for (const Step* step : own) add_once(found, step);
  }
  return found.empty() && compiles.size() == 1 ? compiles : found;
}

Steps Case::links_of(const Messages& messages) {
  const Steps links = project().steps_where(&Step::links);
  Steps found;
  for (const Message* message : messages) {
    const Steps same = steps_of_same_job(log.step_of(*message), links);
    for (const Step* step : same.empty() ? steps_for_product(*message, links) : same) add_once(found, step);
  }
  // One product, though perhaps in several configurations.
  const bool are_one = std::ranges::all_of(links, [&](const Step* link) {
    return link->target == links.front()->target && link->owner == links.front()->owner;
  });
  return found.empty() && are_one ? links : found;
}

Steps Case::nvcc_steps_with(const Steps& steps) {
  Steps related = steps;
  const std::set<const Step*> given(steps.begin(), steps.end());
  for (const Step* part : project().making(project().links_using(steps))) {
    if (!given.contains(part)) related.push_back(part);
  }
  return only(related, [](const Step& step) { return step.tool == Tool::kNvcc; });
}

Steps Case::nvcc_steps() {
  return project().steps_where([](const Step& step) { return step.tool == Tool::kNvcc; });
}

const Step* Case::command_of(const Message& message) {
  if (const Step* logged = log.step_of(message)) return logged;
  const Steps own = is_from_linker(message) ? links_of({&message}) : compiles_of({&message});
  return own.empty() ? nullptr : own.front();
}

const Toolkit* Case::toolkit() {
  if (!options.ran_here) return nullptr;
  const auto logged = std::ranges::find(log.steps, Tool::kNvcc, &Step::tool);
  return machine.toolkit(logged == log.steps.end() ? "nvcc" : logged->words.front().text());
}

std::optional<Version> Case::cuda() {
  if (options.cuda) return options.cuda;
  if (const Toolkit* local = toolkit()) return local->version.release();
  return log.facts.toolkits.empty() ? std::nullopt : std::optional(log.facts.toolkits.front());
}

std::optional<Arch> Case::gpu() {
  return options.gpu ? options.gpu : log.facts.gpu ? log.facts.gpu : options.ran_here ? machine.gpu() : std::nullopt;
}

void Case::run(const Rule& rule, void (*part)(Case&)) {
  rule_ = &rule;
  is_claimed_.assign(is_claimed_.size(), false);
  for (const Report& report : reports_) {
    if (!rules_above(rule).contains(report.rule->id)) continue;
    for (const Message* message : report.claimed) is_claimed_[index_of(*message)] = true;
    for (const Message* message : report.follow_ons) is_claimed_[index_of(*message)] = true;
  }
  const size_t first_new = reports_.size();
  for (const RulePart& other : all_rule_parts()) {
    void (*const same_part)(Case&) = part == rule.explain ? other.explain : other.inspect;
    const bool is_fallback = part != rule.explain && part != rule.inspect;
    if (other.id == rule.id && same_part != nullptr && !is_fallback) same_part(*this);
  }
  if (part != nullptr) part(*this);
  for (size_t at = first_new; at < reports_.size(); ++at) {
    Report& report = reports_[at];
    report.rule = &rule;
    if (report.has_follow_ons) report.follow_ons = follow_ons_of(*this, report);
  }
}

Strings subjects_of(const Messages& messages) {
  Strings subjects;
  std::set<std::string_view> known;
  for (const Message* message : messages) {
    if (!message->subject.empty() && known.insert(message->subject).second) subjects.push_back(message->subject);
  }
  return subjects;
}

bool matches(std::string_view text, std::string_view pattern) { return compiled_once(pattern).found_in(text); }

std::string captured(std::string_view text, std::string_view pattern) {
  return join(compiled_once(pattern).find(text).value_or(Strings()), "");
}

Steps only(Steps steps, const std::function<bool(const Step&)>& wanted) {
  std::erase_if(steps, [&](const Step* step) { return !wanted(*step); });
  return steps;
}

bool is_system_path(const Path& path) {
  return matches(
      path,
      R"((?i)(^/usr/(?:include|lib|local/cuda)|/include/c\+\+/|/lib/gcc/|/targets/\w+-linux/|/cuda[^/]*/include/|Toolkit/CUDA/|/VC/))");
}

}  // namespace gpumake
