#include "diagnosis/rule.h"
#include "environment/installed.h"
#include "project/word_edits.h"

namespace gpumake::rules::link_renamed_library {

struct OtherName {
  std::string_view written;  // A pattern. `{}` below is its group.
  std::string_view here;     // Empty for a module whose contents went into others.
};

// The names of static builds, of Windows, of the old SDK and of older releases, beside those of Debian 12.
const std::vector<OtherName> kOtherNames = {
    {"^(glfw)3(?:dll)?$", "glfw"},
    {"^(?i)(glew)(?:32s?|64|_x86_64|_static)?$", "GLEW"},
    {"^(?i)((?:free)?glut)(?:32|64)?$", "glut"},
    {"^(?i)(opengl32|gl)$", "GL"},
    {"^(?i)(glu)(?:32)?$", "GLU"},
    {"^(?i)(freeimage)$", "freeimage"},
    {"^(png)1[245]$", "png"},
    {R"(^(boost_\w+?)-(?:mt|gcc|vc|mgw).*$)", "{}"},
    {R"(^(opencv_[a-z]+(?:[23]d)?)\d{3,4}d?$)", "{}"},
    {"^(opencv_(?:contrib|legacy|gpu|ocl|nonfree|ts|world))$", ""},
    {"^(mpich|mpl|msmpi)$", "mpi"},
};

bool is_installed(const std::string& library) {
  return std::ranges::any_of(library_files(install_prefixes(), library),
                             [](const Path& file) { return file.ends_with(".so") || file.ends_with(".a"); });
}

Edits rename(Case& c, const std::string& old, const std::string& name) {
  Edits edits;
  for (const Step* link : c.project().steps_where(&Step::links)) {
    for (const Word& library : link->values("-l")) {
      if (library == old && !library.source().empty()) add_once(edits, c.files().replace(library.source(), name));
    }
  }
  return edits;
}

void explain(Case& c) {
  if (!c.options.ran_here) return;
  for (const OtherName& row : kOtherNames) {
    for (const Message* error : c.about(Kind::kMissingLibrary, row.written)) {
      const std::string& old = error->subject;
      const std::string name = fmt::format(fmt::runtime(row.here), captured(old, row.written));
      if (name == old || !is_installed(name.empty() ? "opencv_core" : name)) continue;
      const Change drop{kRemoveLibraries, c.project().steps_where(&Step::links), {old}};
      const Edits edits = name.empty() ? c.project().edits_for(drop) : rename(c, old, name);
      if (edits.empty()) continue;
      c.report({error}, name.empty() ? fmt::format("the installed version has no library {}", old)
                                     : fmt::format("the library {} is named {} here", old, name))
          .fix(name.empty() ? "drop the library" : "link " + name, edits)
          .unsafe();
    }
  }
}

const Registered kRule({
    .id = "link/renamed-library",
    .cause = "The link names an installed library as another system or version does: glfw3, glew32, boost_system-mt, "
             "or a module of OpenCV 2.",
    .repair = "Use the name that it has here.",
    .avoid = "A link under the old name in /usr/lib.",
    .explain = explain,
    .supersedes = {"deps/missing-package", "deps/version-mismatch", "link/unused-library"},
    .is_last_resort = true,
});

}  // namespace gpumake::rules::link_renamed_library
