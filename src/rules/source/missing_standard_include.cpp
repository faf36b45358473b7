#include "diagnosis/rule.h"

#include "rules/dependency/support.h"
#include "rules/support/name_uses.h"
#include "rules/support/standard_headers.h"

namespace gpumake::rules::source_missing_standard_include {

const StandardHeader* standard_header_for(Case& c, const Message& message) {
  const std::string name = undeclared_name_in(message);
  const StandardHeader* header = standard_header_declaring(name);
  const CodeFile* file = header == nullptr ? nullptr : c.file_of(message);
  // The second has its header, and lacks only the namespace.
  if (file == nullptr || (name.starts_with("is") && message.says("did you mean 'std::" + name))) return nullptr;
  if (misses_name_in_std(message)) return header;
  // A bare `time` or `count` may be a variable that nobody declared, or a function of the project's.
  const auto opens_std = [](const CodeFile* each) { return contains(each->text, "using namespace std"); };
  const bool is_called = matches(c.files().line_at({file->path, message.location.line}), "\\b(" + name + ")\\s*[(<]");
  if ((is_plain_word(name) && !is_called) || !c.code().declarations_of(name).empty()) return nullptr;
  return header->is_of_c() || std::ranges::any_of(units_behind(c, {&message}), opens_std) ? header : nullptr;
}

std::string header_for(Case& c, const Message& message) {
  const StandardHeader* header = standard_header_for(c, message);
  return header == nullptr ? "" : header->spelt_for(message);
}

// Names that other rules account for: those of a later standard, of POSIX under Windows, and of CUDA's own language.
bool has_other_cause(bool is_windows, const std::string& name, const StandardHeader& header) {
  if (is_windows && is_one_of(header.name, {"unistd.h", "sys/time.h", "sys/types.h", "sys/stat.h"})) return true;
  return is_one_of(name, {"make_unique", "optional", "nullopt", "clamp", "exchange", "random_shuffle", "dim3", "M_PI"});
}

// With no source to read, only the first error counts, and only a name that can be nothing else.
void explain_from_log(Case& c) {
  const Message* first = first_error_if_unclaimed(c);
  if (first == nullptr || c.file_of(*first) != nullptr) return;
  const std::string name = undeclared_name_in(*first);
  const StandardHeader* header = standard_header_declaring(name);
  const bool is_windows = c.log.facts.is_windows || first->code.starts_with('C');
  if (header == nullptr || has_other_cause(is_windows, name, *header) || is_system_path(first->location.file)) return;
  if (!misses_name_in_std(*first) && (!header->is_of_c() || is_plain_word(name))) return;
  const std::string file = header->spelt_for(*first);
  // nvcc says the same of a name that the standard in use does not have yet.
  const bool is_of_cxx11 =
      is_one_of(name, {"unique_ptr", "shared_ptr", "make_shared", "function", "array", "tuple", "unordered_map",
                       "unordered_set", "mutex", "thread", "atomic", "to_string"});
  const std::string_view if_it_stays = first->from_nvcc && is_of_cxx11
                                           ? " If it is there, pass -std=c++11 to nvcc: gcc before 6 defaults to C++98."
                                           : "";
  c.report({first}, fmt::format("{} needs <{}>, which the author's compiler brought in by itself", name, file))
      .advise(is_one_of(name, {"isnan", "isinf"})
                  ? fmt::format("Include <cmath>, and write std::{}.", name)
                  : fmt::format("Add `#include <{}>` to that file.{}", file, if_it_stays))
      .unsure(kLikely)
      .with_follow_ons();
}

void explain(Case& c) {
  if (!c.options.ran_here) {
    explain_from_log(c);
    return;
  }
  const Messages messages = c.where([&](const Message& message) { return standard_header_for(c, message) != nullptr; });
  if (messages.empty()) return;
  Report& report =
      c.report(messages, fmt::format("{} needs <{}>, which other headers used to bring in",
                                     undeclared_name_in(*messages.front()), header_for(c, *messages.front())))
          .with_follow_ons();
  std::map<std::string, Messages> by_header;
  for (const Message* message : messages) by_header[header_for(c, *message)].push_back(message);
  for (const auto& [header, own] : by_header) {
    report.fix("include it", add_above(c, places_of(c, own), fmt::format("#include <{}>\n", header)));
    if (standard_header_for(c, *own.front())->adds_overloads) report.unsafe();
  }
}

const Registered kRule({
    .id = "source/missing-standard-include",
    .cause = "The code uses a standard name without its header, which an older compiler's or toolkit's headers "
             "included by the way.",
    .repair = "Include the header.",
    .avoid = "Defining the type by hand.",
    .explain = explain,
});

}  // namespace gpumake::rules::source_missing_standard_include
