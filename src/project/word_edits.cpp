#include "project/word_edits.h"

#include <fmt/core.h>

#include "base/pattern.h"
#include "project/list_edits.h"

namespace gpumake {
namespace {

size_t end_of_word(std::string_view line, size_t at, char outer_quote) {
  char quote = 0;
  for (int depth = 0; at < line.size() && !is_among(line[at], "\r\n"); ++at) {
    const char letter = line[at];
    if (letter == '\\') {
      if (at + 1 >= line.size() || is_among(line[at + 1], "\r\n")) break;
      ++at;
    } else if (quote != 0) {
      quote = letter == quote ? '\0' : quote;
    } else if (depth == 0 && (letter == outer_quote || is_among(letter, " \t;)>#"))) {
      break;
    } else if (is_among(letter, "\"'`")) {
      quote = letter;
    } else {
      depth += is_among(letter, "({") ? 1 : is_among(letter, ")}") ? -1 : 0;
    }
  }
  return at;
}

}  // namespace

char open_quote(std::string_view start) {
  char quote = 0;
  for (size_t i = 0; i < start.size(); ++i) {
    if (start[i] == '\\') {
      ++i;
    } else if (is_among(start[i], "\"'") && (quote == 0 || quote == start[i])) {
      quote = quote == 0 ? start[i] : '\0';
    }
  }
  return quote;
}

std::string_view written_from(const Workspace& files, const char* origin) {
  const std::string_view line = files.line_around(origin);
  const auto at = static_cast<size_t>(origin - line.data());
  // A string may have begun on an earlier line.
  const bool closes_here = open_quote(line.substr(at)) == '"' && open_quote(line.substr(0, at)) == 0;
  if (std::ranges::count(line.substr(0, at), '`') % 2 == 1) return line.substr(at, end_of_word(line, at, '`') - at);
  return line.substr(at, end_of_word(line, at, closes_here ? '"' : open_quote(line.substr(0, at))) - at);
}

std::string_view word_at_site(const Workspace& files, const char* site) {
  const std::string_view line = files.line_around(site);
  for (size_t start = 0; start < line.size();) {
    const size_t end = end_of_word(line, start, 0);
    if (site < line.data() + end) return line.substr(start, end - start);
    start = end + 1;
  }
  return {site, 1};
}

std::string_view written_option(const Workspace& files, const Step& step, const Option& option) {
  const char* first = step.words[option.first].trace().origin;
  const char* last = step.words[option.last].trace().origin;
  if (first == nullptr || last == nullptr || last < first ||
      files.text_around(first).data() != files.text_around(last).data())
    return {};
  const std::string_view name = written_from(files, first);
  if (first == last) return name;
  const char* name_end = name.data() + name.size();
  const bool are_together =
      name_end <= last && std::all_of(name_end, last, [](char letter) { return is_among(letter, " \t\r\n\\;,\"'"); });
  const std::string_view value = written_from(files, last);
  if (!are_together) return {};
  // With the quote that closes the value, where the name has none.
  const bool value_alone_is_quoted =
      is_among(last[-1], "\"'") && *name_end != last[-1] && value.data()[value.size()] == last[-1];
  return {first, value.data() + value.size() + (value_alone_is_quoted ? 1 : 0)};
}

Edit remove_from_list(const Workspace& files, std::string_view words) {
  const std::string_view text = files.text_around(words.data());
  auto start = static_cast<size_t>(words.data() - text.data());
  size_t end = start + words.size();
  const auto at = [&](size_t index) { return index < text.size() ? text[index] : '\n'; };
  const bool has_commas = has_comma_lists(files.location_of(words.data()).file);
  if (is_among(at(start - 1), "\"'") && at(start - 1) == at(end) && at(start - 2) != '=') {
    --start;
    ++end;
  }
  const std::string_view separators = has_commas ? " \t,"
                                      : open_quote(text.substr(0, start).substr(text.rfind('\n', start) + 1)) != 0
                                          ? " \t;"
                                          : " \t";
  size_t before = start;
  size_t after = end;
  while (is_among(at(before - 1), separators)) --before;
  while (is_among(at(after), separators)) ++after;
  const bool starts_line = at(before - 1) == '\n';
  const bool ends_line = is_among(at(after), "\r\n") || (at(after) == '\\' && is_among(at(after + 1), "\r\n"));
  if (starts_line && ends_line && before > 0) {
    // From the end of the line above, so that its backslash goes too.
    size_t above = before - 1 - (at(before - 2) == '\r' ? 1 : 0);
    const bool is_continued = at(above - 1) == '\\';
    for (above -= is_continued ? 1 : 0; is_continued && is_among(at(above - 1), " \t");) --above;
    return files.replace(text.substr(above, (is_continued ? end : after) - above), "");
  }
  const bool is_last = ends_line || is_among(at(after), ")]\"'>") ? !has_commas || is_among(at(after), ")]") : false;
  return is_last && !starts_line ? files.replace(text.substr(before, end - before), "")
                                 : files.replace(text.substr(start, after - start), "");
}

Edits replace_standard(const Workspace& files, const Change& change) {
  Edits edits;
  for (const Step* step : change.steps) {
    for (const Option& option : step->options) {
      if (option.name != "-std" || !contains(option.value.text(), "++")) continue;
      const std::string_view year = option.value.part(option.value.size() - 2).source();
      if (!year.empty() && step->standard() < to_int(change.values[0]))
        add_once(edits, files.replace(year, change.values[0]));
    }
  }
  return edits;
}

Edits remove_libraries(const Workspace& files, const Change& change) {
  Edits edits;
  for (const Step* step : change.steps) {
    for (const Option& option : step->options) {
      if (option.name != "-l" || !has(change.values, option.value.text())) continue;
      std::string_view written = written_option(files, *step, option);
      if (written.empty()) written = option.value.source();
      if (!written.empty()) add_once(edits, remove_from_list(files, written));
    }
  }
  return edits;
}

Strings flags_for_arch(Arch arch, bool beside_others) {
  // `-arch=sm_90a` also makes PTX for plain compute_90, which lacks the instructions that the suffix is for.
  if (arch.suffix != 0) return {fmt::format("-gencode=arch=compute_{0},code=sm_{0}", arch.text())};
  return {beside_others ? fmt::format("-gencode=arch=compute_{0},code=[sm_{0},compute_{0}]", arch.text())
                        : "-arch=" + arch.sm()};
}

Strings flags_to_add(const Change& change, const Step& step) {
  using enum Change::Kind;
  const bool is_nvcc = step.tool == Tool::kNvcc;
  switch (change.kind) {
    case kReplaceArchs:
      return step.has("-arch") || step.has("-gencode") ? Strings() : flags_for_arch(change.arch, false);
    case kAddArch:
      return step.runs_on(change.arch) ? Strings() : flags_for_arch(change.arch, true);
    case kSetStandard:
      return step.standard() || step.sources.empty() ? Strings() : Strings{"-std=c++" + change.values[0]};
    case kSetHostCompiler:
      return step.has("-ccbin") ? Strings() : Strings{"-ccbin", change.values[0]};
    case kSeparableCompilation:
      return step.compiles_cuda() && !step.is_relocatable() && !step.has("-rdc") ? Strings{"-rdc=true"} : Strings();
    case kPositionIndependent:
      if (step.mentions("-fPIC") || step.mentions("-fpic") || (step.sources.empty() && !step.has("-dlink"))) return {};
      return is_nvcc ? Strings{"-Xcompiler", "-fPIC"} : Strings{"-fPIC"};
    case kAddFlags:
      return step.mentions(change.values.back()) ? Strings() : change.values;
    default:
      return {};
  }
}

std::optional<Strings> options_altered_by(const Change& change) {
  using enum Change::Kind;
  switch (change.kind) {
    case kReplaceArchs:
    case kAddArch:
      return Strings{"-arch", "-code", "-gencode"};
    case kSetStandard:
      return Strings{"-std"};
    case kAddLibraries:
    case kRemoveLibraries:
    case kLibrariesLast:
    case kToolkitLibraries:
      return Strings{"-l", "-L", "-pthread"};
    default:
      return std::nullopt;
  }
}

}  // namespace gpumake
