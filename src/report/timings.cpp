#include "report/timings.h"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>

namespace gpumake {
namespace {

constexpr double kLeastShownSeconds = 0.05;

std::string_view origin_name(Origin origin) {
  constexpr std::array<std::string_view, 4> kNames = {"local cache", "remote cache", "shortened", "ran"};
  return kNames.at(static_cast<size_t>(origin));
}

// A cache hit is looked up the moment that a core is free, so it waited for whatever ended last.
bool waited_for(const ActionSpan& later, const ActionSpan& earlier) {
  return earlier.end <= later.start && (earlier.name == later.after || later.origin == Origin::kLocalCache);
}

// Spans come in the order of their ends, so what one waited for is before it.
std::vector<const ActionSpan*> critical_path(const ActionSpans& spans) {
  std::vector<const ActionSpan*> path;
  for (size_t left = spans.size(); left > 0; --left) {
    const ActionSpan& span = spans[left - 1];
    if (path.empty() || waited_for(*path.back(), span)) path.push_back(&span);
  }
  std::ranges::reverse(path);
  return path;
}

double first_start(const ActionSpans& spans) {
  return spans.empty() ? 0 : std::ranges::min(spans, {}, &ActionSpan::start).start;
}

}  // namespace

std::string chrome_trace(const ActionSpans& spans) {
  const std::vector<const ActionSpan*> critical = critical_path(spans);
  std::vector<const ActionSpan*> by_start;
  for (const ActionSpan& span : spans) by_start.push_back(&span);
  std::ranges::stable_sort(by_start, {}, &ActionSpan::start);
  const double zero = first_start(spans);
  std::vector<double> lane_ends;
  nlohmann::json events = nlohmann::json::array();
  for (const ActionSpan* span : by_start) {
    auto lane = std::ranges::find_if(lane_ends, [&](double end) { return end <= span->start; });
    if (lane == lane_ends.end()) lane = lane_ends.emplace(lane);
    *lane = span->end;
    events.push_back(
        {{"name", span->name},
         {"cat", origin_name(span->origin)},
         {"ph", "X"},
         {"pid", 1},
         {"tid", lane - lane_ends.begin() + 1},
         {"ts", static_cast<int64_t>((span->start - zero) * 1e6)},
         {"dur", static_cast<int64_t>((span->end - span->start) * 1e6)},
         {"args", {{"after", span->after}, {"ahead_of_time", span->speculative}, {"critical", has(critical, span)}}}});
  }
  const nlohmann::json trace = {{"traceEvents", events}, {"otherData", {{"version", 1}}}};
  return trace.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::string describe_critical_path(const ActionSpans& spans) {
  if (spans.empty()) return "critical path: no step was needed\n";
  double clock = first_start(spans);
  std::string text = fmt::format("critical path, {:.2f} s:\n", spans.back().end - clock);
  for (const ActionSpan* span : critical_path(spans)) {
    if (span->start - clock >= kLeastShownSeconds)
      text += fmt::format("{:7.2f} s  (waiting for a core, for memory or for gpumake)\n", span->start - clock);
    clock = span->end;
    if (span->origin == Origin::kLocalCache && span->end - span->start < kLeastShownSeconds) continue;
    text += fmt::format("{:7.2f} s  {}{}{}\n", span->end - span->start, span->name,
                        span->speculative ? ", ahead of time" : "",
                        span->origin == Origin::kRan ? "" : fmt::format(" ({})", origin_name(span->origin)));
  }
  return text;
}

}  // namespace gpumake
