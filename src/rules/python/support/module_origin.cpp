#include "rules/python/support/module_origin.h"

#include "analysis/source_tree.h"
#include "rules/python/support/known_packages.h"

namespace gpumake {
namespace {

constexpr int kDeepestExtension = 6;

// Either spelling of the name: `simple_knn` or `simple-knn`.
std::string pattern_for_package(const std::string& module) {
  return replace_all(Pattern::quote(normalised_package_name(module)), "\\-", "[-_.]");
}

// A home folder is no project: it is large, and what it holds has nothing to do with the log.
bool is_in_project() {
  return std::ranges::any_of(
      Paths{".git", "README.md", "requirements.txt", "setup.py", "pyproject.toml", "environment.yml"},
      [](const Path& mark) { return exists(mark); });
}

Path first_file_saying(int depth, std::string_view name_pattern, const std::string& text_pattern) {
  const Pattern name(name_pattern);
  const Pattern text(text_pattern);
  FileView files;
  for (const Path& path : is_in_project() ? list_tree(files, {"."}, depth) : Paths()) {
    if (name.found_in(name_of(path)) && text.found_in(try_read_file(path).value_or(""))) return tidy(path);
  }
  return "";
}

}  // namespace

Path folder_that_builds(const std::string& module) {
  const Path script = first_file_saying(
      kDeepestExtension, R"(^setup\.py$)",
      R"((?i)(?:\bname\s*=|Extension\(|\bpackages\s*=\s*\[)\s*['"])" + pattern_for_package(module) + R"(['".])");
  if (script.empty()) return "";
  return contains(script, "/") ? "./" + folder_of(script) : ".";
}

std::string advice_on_missing_module(const Case& c, const std::string& module) {
  const Cures cures = cures_for(c);
  if (const Path folder = folder_that_builds(module); !folder.empty())
    return fmt::format("It is this project's own. Build it: `{}`.",
                       cures.pip("install", "--no-build-isolation " + cures.quoted(folder)));
  const Path list = first_file_saying(0, R"(^requirements.*\.txt$)",
                                      "(?im)^" + pattern_for_package(module) + R"((?:[\s<>=~!;@\[]|$))");
  if (!list.empty())
    return fmt::format("The project requires it: `{}`.", cures.pip("install", "-r " + cures.quoted(list)));
  if (cures.source_of(module).empty() && !remark_on(module).empty())
    return "Install it as its README says." + remark_on(module);
  if (!cures.source_of(module).empty())
    return fmt::format("Install it with the interpreter that runs the program: {}.{}", cures.install(module),
                       remark_on(module));
  return fmt::format(
      "If it is a package, install it by the name that the project's README or requirements give: one of the module's "
      "name on the index may be a stranger's. If it is the project's own, run `{}` in the folder that has its "
      "setup.py, "
      "which may be a submodule, or put its parent folder in PYTHONPATH.",
      cures.pip("install", "--no-build-isolation ."));
}

}  // namespace gpumake
