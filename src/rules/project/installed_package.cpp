#include <array>

#include "diagnosis/rule.h"
#include "project/cmake/command_edits.h"
#include "project/command_files.h"
#include "project/word_edits.h"
#include "rules/support/build_files.h"

namespace gpumake::rules::project_installed_package {

struct Installed {
  std::string_view headers;  // Patterns.
  std::string_view symbols;
  std::string_view packages;  // As pkg-config names it, the best first.
  std::string_view cmake_package;
  std::string_view cmake_libraries;
};

// Those that Debian and Fedora keep outside the compiler's own folders. From their .pc and CMake files.
constexpr std::array kInstalled = std::to_array<Installed>({
    {"^(opencv2/)", "^((?:vtable for |typeinfo for )?cv::|cv[A-Z])", "opencv4", "OpenCV", "${OpenCV_LIBS}"},
    {R"(^(mpi\.h)$)", "^(MPI_|MPI::|ompi_)", "mpi-cxx ompi-cxx mpich", "MPI", "MPI::MPI_CXX"},
    {"^((?:unsupported/)?Eigen/)", "^$", "eigen3", "Eigen3", "Eigen3::Eigen"},
    {R"(^(SDL(?:_\w+)?\.h)$)", "^(SDL_)", "sdl2", "SDL2", "SDL2::SDL2"},
    {R"(^(hdf5\.h)$)", "^(H5[A-Za-z])", "hdf5", "HDF5", "HDF5::HDF5"},
    {R"(^(ft2build\.h)$)", "^(FT_)", "freetype2", "Freetype", "Freetype::Freetype"},
});

// Empty where pkg-config has none of them.
std::string package_here(Case& c, const Installed& row) {
  const std::optional<Path> program = find_program(c.machine.inventory().files(), "pkg-config");
  for (const std::string& name : program ? split(row.packages, " ") : Strings()) {
    if (run_process({{*program, "--exists", name}}, {.timeout_seconds = Prober::timeout()}).ok()) return name;
  }
  return "";
}

// Backquotes mean the same in a recipe and in a script. The `only` options leave out what nvcc would refuse.
Edits ask_pkg_config(Case& c, const Step& step, const std::string& question) {
  const char* site = step.words.back().trace().site;
  if (site == nullptr || dynamic_cast<const CommandFiles*>(step.owner) == nullptr) return {};
  if (contains(c.files().line_around(site), question)) return {};
  return {c.files().insert_after(word_at_site(c.files(), site), fmt::format(" `pkg-config {}`", question))};
}

Edits use_in_cmake(const CMakeProject& cmake, const Step& step, const Installed& row) {
  const CMakeTarget* target = cmake.target_of(step);
  if (target == nullptr) return {};
  Edits edits = require_package(cmake, *target->made_by, std::string(row.cmake_package));
  append(edits, link_target(cmake, *target, {std::string(row.cmake_libraries)}));
  return edits;
}

void report_on(Case& c, const Installed& row, const Messages& errors, bool is_about_headers) {
  const Steps steps = errors.empty() ? Steps() : is_about_headers ? c.compiles_of(errors) : c.links_of(errors);
  const std::string package = steps.empty() ? "" : package_here(c, row);
  if (package.empty()) return;
  Edits edits;
  for (const Step* step : steps) {
    const auto* cmake = dynamic_cast<const CMakeProject*>(step->owner);
    const std::string question = (is_about_headers ? "--cflags-only-I " : "--libs-only-L --libs-only-l ") + package;
    for (const Edit& edit : cmake != nullptr ? use_in_cmake(*cmake, *step, row) : ask_pkg_config(c, *step, question))
      add_once(edits, edit);
  }
  if (edits.empty()) return;
  c.report(errors, fmt::format("{} is installed, but not where the build looks", row.cmake_package))
      .with_follow_ons()
      .fix("let the build ask where it is", edits)
      .unsafe();  // It may be another version than the author's.
}

// OpenCV 4 renamed its .pc file.
void report_renamed_package(Case& c) {
  static const Pattern kAsked(R"((?m)pkg-config(?: +--[\w-]+)* +(opencv)(?:[\s`)]|$))");
  const Messages errors = c.saying({"Package opencv was not found", "'opencv' found", "Package 'opencv'"});
  if (errors.empty() || package_here(c, kInstalled.front()).empty()) return;
  Edits edits;
  for (const Path& file : hand_written_build_files(c)) {
    for (const auto& match : kAsked.locate_all(c.files().text(file).value_or("")))
      edits.push_back(c.files().replace(match[1], "opencv4"));
  }
  if (edits.empty()) return;
  c.report(errors, "pkg-config knows the installed OpenCV as opencv4")
      .claim(c.about(Kind::kMissingHeader, kInstalled.front().headers))
      .fix("ask for opencv4", edits)
      .unsafe();
}

// Such a package takes a request for version 3 to rule out 4.
void report_older_version_asked(Case& c) {
  for (const Message* error : errors_saying(c, {"that is compatible with requested version", "exactly matches"})) {
    const std::string name = captured(error->text, R"re(for package\s+"(\w+)")re");
    const std::optional<Version> found = Version::parse(captured(error->text, R"(version: ([\d.]+))"));
    for (const CMakeCommand& search : written_cmake_commands(c, "find_package")) {
      if (search.arguments.size() < 2 || search.arguments[0].text != name) continue;
      const std::optional<Version> asked = Version::parse(search.arguments[1].text);
      if (!asked || !found || *found < *asked) continue;
      const bool is_exact = search.arguments.size() > 2 && search.arguments[2].text == "EXACT";
      const std::string_view version = spanning(search.arguments[1].source, search.arguments[is_exact ? 2 : 1].source);
      c.report({error},
               fmt::format("the build asks for {} {}, and {} is installed", name, asked->text(), found->text()))
          .fix("take the installed version", {remove_from_list(c.files(), version)})
          .unsafe();
    }
  }
}

void explain(Case& c) {
  if (!c.options.ran_here) return;
  report_renamed_package(c);
  report_older_version_asked(c);
  for (const Installed& row : kInstalled) {
    Messages headers = c.about(Kind::kMissingHeader, row.headers);
    std::erase_if(headers, [&](const Message* each) { return !c.files().files_named(name_of(each->subject)).empty(); });
    report_on(c, row, headers, true);
    report_on(c, row, c.about(Kind::kUndefinedSymbol, row.symbols), false);
  }
}

const Registered kRule({
    .id = "project/installed-package",
    .cause = "A library such as OpenCV, MPI or Eigen is installed, but the build has the folders, the name or the "
             "version that it had on its author's machine.",
    .repair = "Ask pkg-config or find_package for it.",
    .avoid = "Writing this machine's folders instead; a link in /usr/include.",
    .explain = explain,
    .supersedes = {"deps/missing-package", "deps/version-mismatch", "link/dependency-not-linked",
                   "source/stray-include"},
    .is_last_resort = true,
});

}  // namespace gpumake::rules::project_installed_package
