#include "targets/corrections.h"

#include <fmt/core.h>

#include "analysis/features.h"
#include "base/demangle.h"
#include "base/pattern.h"
#include "base/system.h"
#include "log/log.h"
#include "source/notebook_line.h"
#include "targets/supplied_headers.h"

namespace gpumake {
namespace {

// Quoted source lines are indented, and may say anything.
Reason complaint(const std::string& output, const Pattern& pattern) {
  for (const std::string_view line : lines_of(output)) {
    if (!line.starts_with(' ') && pattern.found_in(line))
      return "the compiler said: " + demangle_all(line.substr(0, 200));
  }
  return std::nullopt;
}

bool has_error(const std::string& output) {
  static const Pattern kError(R"((?m)^\S.*\b(?:error|fatal)\b)");
  return kError.found_in(output);
}

std::optional<Needed<Arch>> arch_shown_by(const std::string& output, const CompileSpec& spec) {
  if (!spec.is_cuda || !has_error(output)) return std::nullopt;
  std::optional<Needed<Arch>> least;
  const auto raise = [&](Arch arch, const std::string& why) {
    if (spec.archs.front() < arch && (!least || least->value < arch)) least = {arch, why};
  };
  static const Pattern kRequires(R"((?m)([^:\n]*(?:requires \.target|only supported for) sm_(\d+a?).*))");
  for (const Strings& match : kRequires.find_all(output)) {
    raise(Arch::parse(match[1]).value_or(Arch()), fmt::format("the compiler said: {}", trim(match[0])));
  }
  for (const ArchFeature& feature : arch_features()) {
    const std::string word = replace_all(feature.name, construct::kAssembly, "");
    if (!contains(output, word)) continue;
    const std::optional<Location> use = spec.unit->find_use(feature.name);
    const bool from_ptxas = contains(output, "'" + word) && contains(output, "not supported on .target");
    if (use || from_ptxas) raise(feature.least, fmt::format("{} uses {}", use ? use->text() : spec.unit->path, word));
  }
  return least;
}

std::optional<Needed<int>> standard_shown_by(const std::string& output, const CompileSpec& spec) {
  static const Pattern kTooOld(R"(only available (?:with .-std=c\+\+2|from C\+\+20)|requires at least C\+\+20)");
  static const Pattern kTooNew(R"(error: ISO C\+\+17 does not allow (?:dynamic exception|'register'))");
  if (spec.standard == 0 || !has_error(output)) return std::nullopt;
  if (Reason why = complaint(output, kTooOld)) return {{20, *why}};
  if (Reason why = complaint(output, kTooNew)) return {{14, *why}};
  // A compiler seldom says which standard has what it refuses.
  return find_cxx20(*spec.unit, spec.unit->files.size());
}

// Of C++20's library, this alone came after the gcc of Debian 12 and Ubuntu 22.04. From libstdc++'s "C++ status".
void add_needs_of_format(const std::string& output, const CompileSpec& spec, UnitNeeds& needs) {
  constexpr int kFirstGcc = 13;
  if (spec.standard == 0 || !has_error(output) || !contains(output, "format")) return;
  for (const Message& message : parse_log(output).messages) {
    const bool misses_header = message.kind == Message::Kind::kMissingHeader && message.subject == "format";
    const bool misses_name = message.kind == Message::Kind::kNoMember && message.scope == "std" &&
                             is_one_of(message.subject, {"format", "format_to", "vformat", "formatter"});
    if (!misses_header && !misses_name) continue;
    const std::string why = fmt::format("{} uses <format>", message.location.text());
    needs.raise_to({.standard = {{20, why}}, .least_libstdcxx = {{kFirstGcc, why}}});
  }
}

Reason notebook_line_shown_by(const std::string& output, const Unit& unit) {
  if (kOnWindows || !has_error(output) || notebook_line_in(try_read_file(unit.path).value_or("")).empty())
    return std::nullopt;
  return fmt::format("{} starts with a notebook's `%%` command", unit.path);
}

}  // namespace

UnitNeeds needs_shown_by(const std::string& output, const CompileSpec& spec) {
  // The numbers are those of warnings: without rdc such code compiles, and then does the wrong thing.
  static const Pattern kRdc(
      "Unresolved extern function|requires separate compilation|#20044-D|treated as a static definition|#20280-D");
  static const Pattern kLambda("--(?:expt-)?extended-lambda");
  static const Pattern kConstexpr("--expt-relaxed-constexpr");
  static const Pattern kCudaWord(
      R"(error: .*'(?:threadIdx|blockIdx|blockDim|gridDim|__syncthreads|__(?:global|device|host|shared|constant|forceinline)__)')");
  static const Pattern kCxxWord(
      R"(error: (?:unknown type name '(?:namespace|template|using|class)'|)"
      R"('?(?:algorithm|chrono|cmath|cstd(?:io|lib|int)|cstring|[if]o?stream|map|sstream|string|vector)(?:: No such file|' file not found)))");
  UnitNeeds needs;
  if (output.empty()) return needs;
  const Language language = language_for(*spec.unit, spec.needs);
  if (spec.is_cuda) {
    needs.rdc = complaint(output, kRdc);
    needs.extended_lambda = complaint(output, kLambda);
    needs.relaxed_constexpr = complaint(output, kConstexpr);
    needs.without_notebook_line = notebook_line_shown_by(output, *spec.unit);
  } else if (language == Language::kC) {
    needs.as_cxx = complaint(output, kCxxWord);
  } else {
    needs.as_cuda = complaint(output, kCudaWord);
  }
  needs.stand_ins = stand_ins_shown_by(output, *spec.unit, language);
  needs.standard = standard_shown_by(output, spec);
  needs.least_arch = arch_shown_by(output, spec);
  add_needs_of_format(output, spec, needs);
  return needs;
}

std::optional<UnitNeeds> correction_from(const std::string& output, const CompileSpec& spec) {
  UnitNeeds shown = needs_shown_by(output, spec);
  if (spec.rdc_is_fixed || spec.rdc) shown.rdc.reset();
  if (spec.standard_is_fixed) shown.standard.reset();
  const bool only_lacks_suffix =
      shown.least_arch && shown.least_arch->value.suffix != 0 && has(spec.archs, Arch{shown.least_arch->value.number});
  if (spec.archs_are_fixed && !only_lacks_suffix) shown.least_arch.reset();
  UnitNeeds raised = spec.needs;
  return raised.raise_to(shown) ? std::optional(shown) : std::nullopt;
}

}  // namespace gpumake
