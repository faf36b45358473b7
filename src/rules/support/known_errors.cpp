#include "rules/support/known_errors.h"

#include <set>

#include "rules/dependency/support.h"

namespace gpumake {
namespace {

std::string with_excerpt(const Message& message) { return message.text + "\n" + message.detail; }

bool fits_known_error(const Message& message, const KnownError& row) {
  if (!message.says(row.holding) || message.level == Message::Level::kWarning || message.text.starts_with("-- "))
    return false;
  return matches(with_excerpt(message), row.pattern) && (message.says("CMake Error") || !is_from_probe(message));
}

void report_known_row(Case& c, const Messages& messages, const KnownError& row) {
  constexpr size_t kMostQuoted = 200;
  if (messages.empty()) return;
  const std::string named = captured(with_excerpt(*messages.front()), row.pattern).substr(0, kMostQuoted);
  Report& report = c.report(messages, replace_all(row.finding, "{}", named));
  report.unsure(row.confidence).with_follow_ons();
  if (!row.advice.empty()) report.advise(replace_all(row.advice, "{}", named));
}

}  // namespace

void report_known_errors(Case& c, std::span<const KnownError> rows) {
  std::set<const Message*> told;
  for (const KnownError& row : rows) {
    const Messages messages =
        c.where([&](const Message& each) { return fits_known_error(each, row) && !told.contains(&each); });
    if (messages.empty()) continue;
    told.insert(messages.begin(), messages.end());
    report_known_row(c, messages, row);
  }
}

void report_known_error(Case& c, const Message& message, std::span<const KnownError> rows) {
  const auto row = std::ranges::find_if(rows, [&](const KnownError& each) { return fits_known_error(message, each); });
  if (row == rows.end()) return;
  report_known_row(c, c.where([&](const Message& each) { return fits_known_error(each, *row); }), *row);
}

}  // namespace gpumake
