#include "log/pasted/stages.h"

namespace gpumake {
namespace {

constexpr int kMostNestedPrefixes = 12;

// Each takes the one space after it, so that the tool's own indentation stays.
const Pattern& known_prefix() {
  static const Pattern kPrefix(
      R"re(^\s*(?:)re"
      // Times: CI services (after the job and step, from `gh run view`), GitLab's stream, colcon, glog's and vLLM's.
      R"re((?:[^\t]*\t[^\t]*\t)?\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?(?: \d\d[OE][ +]| |$)|)re"
      R"re(\[ *\d+\.\d+s?\](?: |$)|(?:ERROR|INFO|WARNING) \d\d-\d\d \d\d:\d\d:\d\d \[?[\w./]+:\d+\](?: |$)|)re"
      // Docker's step and seconds, its summary's seconds, Compose's service, Cloud Build's step.
      R"re(#\d+ \d+\.\d+(?: |$)|\d+\.\d{1,3}(?: |$)|=> => # |[A-Za-z][\w.-]*[-_]\d+ +\|(?: |$)|Step #\d+(?: - "[^"]*")?:(?: |$)|)re"
      // Ranks: torchrun, mpirun --tag-output, Ray and vLLM.
      R"re(\[(?:rank|default)\d+\]: ?|\[\d+,\d+\]<std(?:out|err)>: ?|\([\w. -]+ pid=\d+[^)]*\)(?: |$)|)re"
      // Tools that run a build: VS Code, catkin, npm, Cargo, pipenv, git, pytest, uv.
      R"re(\[(?:build|cmake|[\w-]+:c?make)\](?: |$)|npm (?:ERR!|error)(?: |$)|cargo:warning=|\[pipenv\.[\w.]+\]: ?|remote: |E {3}|DEBUG |)re"
      // Marks of GitHub Actions, a quotation, and MSBuild's job.
      R"re(##\[\w+\]|::error::|>(?: |$)?|(\d{1,3})(?::\d+)?>))re");
  return kPrefix;
}

// `[node7 12.5] ` gives a pattern that also fits `[node12 130.25] `.
std::string shape_of_prefix(std::string_view prefix) {
  static const Pattern kPart(R"((\d+)|(\s+)|.)");
  const std::string shape = with_matches_replaced(trim(prefix), kPart, [](const PatternMatch& part) -> std::string {
    return !part[1].empty() ? " *\\d+" : !part[2].empty() ? "\\s+" : Pattern::quote(part[0]);
  });
  return "^\\s*" + shape + "(?: |$)";
}

// What stands before a tool's own words on this line, unless that is part of the tool's line too.
std::string_view text_before_message(std::string_view line) {
  constexpr size_t kLongestPrefix = 80;
  const Pattern::Matches found = sure_line_starts().locate_all(line, 1);
  if (found.empty()) return {};
  const std::string_view before = trim(line.substr(0, static_cast<size_t>(found.front()[0].data() - line.data())));
  static const Pattern kMarked(R"((?:[\]|:>)*#+-]|\d)$)");
  static const Pattern kOwn(R"((?i)^(?:--$|/|[a-z]:\\)|error|warning|fatal|\bld\b|custombuild)");
  return before.size() <= kLongestPrefix && kMarked.found_in(before) && !kOwn.found_in(before) ? before : "";
}

}  // namespace

void remove_known_prefixes(CleanLine& line) {
  for (int count = 0; count < kMostNestedPrefixes && known_prefix().found_in(line.text); ++count) {
    const PatternMatch prefix = known_prefix().locate_all(line.text, 1).front();
    line.job = to_int(prefix[1]).value_or(line.job);
    line.text.erase(0, prefix[0].size());
  }
  // MSBuild's diagnostic verbosity.
  if (const size_t task = line.text.rfind(" (TaskId:"); task != std::string::npos && line.text.ends_with(')'))
    line.text.resize(task);
}

bool has_known_prefix(const std::string& text) { return known_prefix().found_in(text); }

void remove_common_prefix(CleanLines& lines) {
  constexpr size_t kMostTries = 3;
  const auto written = std::ranges::count_if(lines, [](const CleanLine& line) { return !trim(line.text).empty(); });
  Strings tried;
  for (size_t at = 0; at < lines.size() && tried.size() < kMostTries; ++at) {
    const std::string_view before = text_before_message(lines[at].text);
    if (before.empty() || has(tried, shape_of_prefix(before))) continue;
    const Pattern prefix(tried.emplace_back(shape_of_prefix(before)));
    const auto sharing =
        std::ranges::count_if(lines, [&](const CleanLine& line) { return prefix.found_in(line.text); });
    if (sharing < 2 || 2 * sharing <= written) continue;
    for (CleanLine& line : lines) {
      line.text = with_matches_replaced(line.text, prefix, [](const PatternMatch&) { return ""; });
      remove_known_prefixes(line);
    }
    return;
  }
}

}  // namespace gpumake
