#include "rules/python/support/known_messages.h"

namespace gpumake {
namespace {

constexpr size_t kLinesOfOneMessage = 8;

// People quote an error within a sentence of their own, so a pattern may also start where the error does.
std::optional<Strings> groups_of_row(const Case& c, const Message& message, const KnownMessage& row) {
  const std::string text = text_from(c, message, kLinesOfOneMessage);
  static std::map<std::string_view, Pattern> compiled;
  const Pattern& pattern = compiled.try_emplace(row.pattern, row.pattern).first->second;
  if (std::optional<Strings> groups = pattern.find(text)) return groups;
  const std::string error = captured(message.text, R"([^\w.]([\w.]*(?:Error|Exception|\berror): .*))");
  return error.empty() ? std::nullopt : pattern.find(text.substr(message.text.size() - error.size()));
}

bool fits_row(const Case& c, const Message& message, const KnownMessage& row) {
  if (!message.says(row.holding) || is_quoted_code(message)) return false;
  if (!row.before.empty() && !matches(text_before(c, message, kLinesOfOneMessage), row.before)) return false;
  return row.pattern.empty() || groups_of_row(c, message, row).has_value();
}

bool is_worded_as_warning(const Message* message) {
  return matches(message->text, R"(Warning\b|WARN|\bwarning\b|\bINFO\b|^W\d{4} |: [WI] )");
}

// A package that warns of a fault and then fails itself has not outlived it. Null when it does not.
const Message* failure_after_warning(const Case& c, const Message& message) {
  const auto next =
      std::ranges::find_if(c.log.messages, [&](const Message& each) { return &each > &message && is_exception(each); });
  const std::string failing = next == c.log.messages.end() ? "" : calling_package(c, *next);
  return !failing.empty() && failing != "torch" && message.says(failing) ? &*next : nullptr;
}

std::string retry_phrase(const Case& c, const Message& message, std::string_view changes) {
  Strings options;
  Strings settings;
  for (const std::string& word : split(changes, " ")) (matches(word, "^[A-Z_]+=") ? settings : options).push_back(word);
  return install_again(c, message, {.options = join(options, " "), .settings = join(settings, " ")});
}

std::string fitted_phrase(const Case& c, const Message& message) {
  if (c.log.facts.is_windows) return build_again(c, message) + ", with CUDA_HOME set to the toolkit's folder";
  return install_again(c, message, {.options = "--no-build-isolation", .picks_toolkit = true});
}

}  // namespace

std::string with_fields_filled(const Case& c, const Message& message, const KnownMessage& row, std::string_view text) {
  std::string package(row.package);
  if (package.empty() && is_python_build(c)) package = package_being_built(c, message);
  if (package.empty()) package = calling_package(c, message, {"torch", "pip", "setuptools", "numpy"});
  // A warning starts with the file that gave it.
  if (package.empty() && message.says("Warning: "))
    package = installed_package_of(message.text.substr(0, message.text.find("Warning: ")));
  if (package.empty()) package = installed_package_of(message.text);
  if (package.empty()) package = package_named_in(message);
  const Cures cures = cures_for(c);
  std::map<std::string, std::string, std::less<>> values = {
      {"package", package.empty() ? "the package" : package},
      {"remark", remark_on(package)},
      {"install", std::string(trim(cures.pip("install", "")))},
      {"uninstall", std::string(trim(cures.pip("uninstall", "")))},
      {"upgrade", cures.install(package, "--upgrade")},
      {"rebuild", cures.rebuild(package)},
      {"reinstall", cures.reinstall(package)},
      {"cuda_torch", cures.install_torch_for({})}};
  const Strings groups = groups_of_row(c, message, row).value_or(Strings());
  for (size_t i = 0; i < groups.size(); ++i) values[std::to_string(i + 1)] = groups[i];

  static const Pattern kField(R"(\{(\w+) ?([^{}]*)\})");
  std::string filled;
  const char* from = text.data();
  for (const auto& field : kField.locate_all(text)) {
    filled.append(from, field[0].data());
    if (field[1] == "again") filled += retry_phrase(c, message, field[2]);
    if (field[1] == "fitted") filled += fitted_phrase(c, message);
    filled += values[std::string(field[1])];
    from = field[0].data() + field[0].size();
  }
  return filled.append(from, text.data() + text.size());
}

Report& report_python(Case& c, const Messages& messages, std::string finding) {
  Report& report = c.report(messages, std::move(finding)).with_follow_ons();
  report.finding.location = {};  // A line in an installed package is not where to mend it.
  if (!std::ranges::all_of(messages, is_worded_as_warning)) return report;
  const Message* failure = failure_after_warning(c, *messages.back());
  return failure == nullptr ? report.warning() : report.claim({failure});
}

Report* report_known(Case& c, std::span<const KnownMessage> rows) {
  const auto row_of = [&](const Message& message) {
    return std::ranges::find_if(rows, [&](const KnownMessage& row) { return fits_row(c, message, row); });
  };
  const Messages messages = c.where([&](const Message& message) { return row_of(message) != rows.end(); });
  if (messages.empty()) return nullptr;
  const Message& first = *messages.front();
  const KnownMessage& row = *row_of(first);
  return &report_python(c, messages, with_fields_filled(c, first, row, row.finding))
              .advise(with_fields_filled(c, first, row, row.advice))
              .unsure(row.confidence);
}

}  // namespace gpumake
