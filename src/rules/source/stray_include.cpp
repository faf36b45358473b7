#include "diagnosis/rule.h"

#include "rules/support/own_header.h"

namespace gpumake::rules::source_stray_include {

// A copy of CUB or Thrust that lay beside the project. The toolkit has both, in another version.
std::string name_in_toolkit(const std::string& path) { return captured(path, R"(^.*/((?:cub|thrust)/[\w./]+)$)"); }

// `random` for /usr/include/c++/11/random; empty for a path that leads to no such folder.
std::string usual_name(const std::string& path) {
  return captured(
      replace_all(path, "\\", "/"),
      R"(^(?:/|\.\./|[A-Za-z]:/).*(?:include/c\+\+/(?:[\d.]+|v1)|/include/[\w]+-linux-gnu|(?:usr|[Cc][Uu][Dd][Aa][^/]*(?:/v[\d.]+)?|targets/[^/]+|MSVC/[\d.]+)/include)/([\w./]+)$)");
}

const Include* include_at(Case& c, const Message& error) {
  const CodeFile* file = error.is_error() && error.says("No such file") ? c.file_of(error) : nullptr;
  if (file == nullptr) return nullptr;
  const auto include = std::ranges::find(file->live.includes, error.location.line, &Include::line);
  return include == file->live.includes.end() ? nullptr : &*include;
}

Report& report_path(Case& c, const Message& error, std::string_view line, const std::string& name) {
  const size_t start = line.find_first_of("\"<");
  const std::string_view written = line.substr(start, line.find_first_of("\">", start + 1) + 1 - start);
  return c.report({&error}, fmt::format("<{}> is included by its path on another machine", name))
      .fix("include it by its name", {c.files().replace(written, "<" + name + ">")});
}

// Only a build can show that nothing uses it. One of settings could be missed without any error.
void report_unused(Case& c, const Message& error, std::string_view line, const Include& include) {
  if (!c.options.ran_here || contains(line, "/*") ||
      contains_any(lower_case(include.name), {"conf", "version", "setting", "defin"}))
    return;
  const std::string name = include.angled ? "<" + include.name + ">" : '"' + include.name + '"';
  c.report({&error}, fmt::format("there is no header {} here", include.name))
      .unsure(kPossible, "whether the file compiles without it.")
      .advise("If the code uses it, install the package that has it. Otherwise drop the #include.")
      .fix("include it only where it exists",
           {c.files().replace(line, fmt::format("#if __has_include({})\n{}\n#endif", name, line))});
}

// The one file of the project that has the name, for a path that leads out of the includer's folder.
std::optional<Path> own_file_for(Case& c, const std::string& path) {
  if (!is_absolute(path) && !path.starts_with("../") && !path.starts_with("~/")) return std::nullopt;
  const Paths namesakes = c.files().files_named(name_of(path));
  return namesakes.size() == 1 ? std::optional(namesakes.front()) : std::nullopt;
}

void report_own_file(Case& c, const Message& error, std::string_view line, const Path& own) {
  const size_t start = line.find_first_of("\"<");
  const std::string_view written = line.substr(start, line.find_first_of("\">", start + 1) + 1 - start);
  c.report({&error}, fmt::format("{} is included by a path that it no longer has", own))
      .unsure(kLikely, "whether that is the file that was meant.")
      .fix("include it from where it is", {c.files().replace(written, as_included_from(*c.file_of(error), own))})
      .unsafe();
}

void explain(Case& c) {
  for (const Message* error : c.where([&](const Message& each) { return include_at(c, each) != nullptr; })) {
    const Include& include = *include_at(c, *error);
    const std::string_view line = c.file_of(*error)->include_line(include.name);
    if (line.find_first_of("\"<") == std::string_view::npos) continue;
    if (const std::string name = usual_name(include.name); !name.empty()) {
      report_path(c, *error, line, name);
    } else if (const std::string copied = name_in_toolkit(include.name); !copied.empty()) {
      report_path(c, *error, line, copied).unsafe();
    } else if (const std::optional<Path> own = own_file_for(c, include.name)) {
      report_own_file(c, *error, line, *own);
    } else if (c.files().files_named(name_of(include.name)).empty()) {
      report_unused(c, *error, line, include);
    }
  }
}

const Registered kRule({
    .id = "source/stray-include",
    .cause = "An editor added an #include by itself: with the header's whole path on that machine, or of some library "
             "that happened to declare a name.",
    .repair = "Include a system header by its usual name, and drop one that nothing uses.",
    .avoid = "Writing this machine's path instead; dropping a header whose macros the code only tests.",
    .explain = explain,
    .is_last_resort = true,
});

}  // namespace gpumake::rules::source_stray_include
