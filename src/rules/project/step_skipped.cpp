#include "rules/dependency/support.h"
#include "rules/support/known_errors.h"

namespace gpumake::rules::project_step_skipped {

constexpr std::string_view kNotConfigured = "this folder has not been configured";
constexpr std::string_view kConfigureFirst =
    "Run `cmake -S . -B build` in the project's top folder, see that it ends without an error, and then `cmake --build "
    "build`.";
constexpr std::string_view kAutoreconf = "Run ./autogen.sh, or `autoreconf -fi`, and then ./configure.";

// In the words of make, Ninja, CMake and autotools.
constexpr std::array kErrors = std::to_array<KnownError>({
    {"common/common.mk: No such", "", "the Makefile includes common.mk, which came with the SDK of CUDA 4 and earlier",
     "Compile the sources with nvcc directly, or write a Makefile that stands alone."},
    {"No such file", R"(^\S*[Mm]akefile\S*:\d+: (\S+): No such file)", "the Makefile includes {}, which is not there",
     "Run the project's configure step, or copy its example of that file, as the README says. If the path starts with "
     "a slash, a variable in front of it is not set; if it is in a submodule, check that out."},
    {"No such file or directory.  Stop", R"(\*\*\* ([^/\s]\S*): No such)",
     "make is sent into {}, and there is no such folder",
     "Run the step that makes it first, or check out the submodule, as the README says."},
    {": cd: ", R"(cd: ([^/\s]\S*): No such file)", "a script enters {}, and there is no such folder",
     "Run it from the folder that the README names, in a clone with its submodules (`git clone --recursive`)."},
    {"loading 'build.ninja'", "", kNotConfigured, kConfigureFirst},
    {"could not load cache", "", kNotConfigured, kConfigureFirst},
    {"not a CMake build directory", "", kNotConfigured, kConfigureFirst},
    {"colcon", "Failed to find the following files",
     "a package that this one needs has not been built in this workspace",
     "Build with `colcon build --packages-up-to PACKAGE`, which builds those first."},
    {"MSB1009", "", "MSBuild is given a project file that is not there",
     "See that the configure step ended without an error, and that the target's name is right."},
    {"./configure: No such file", "", "the configure script has not been made yet", kAutoreconf},
    {"cannot find input file", R"((\S*Makefile\.in))", "automake has not made {}", kAutoreconf},
    {"cannot find install-sh", "", "automake has not added its helper scripts", kAutoreconf},
    {"cannot find required auxiliary files", "", "automake has not added its helper scripts", kAutoreconf},
    {"INSTALL cannot find", R"re(cannot find "([^"]+)")re", "the install step misses {}, which the build has not made",
     "Build all targets first, in the configuration that you install, and see that this ends without an error."},
});

// Visual Studio goes on to link the projects that depend on one that failed, and names its library by a relative path.
void report_unbuilt_library(Case& c) {
  const Message* first = first_error_if_unclaimed(c);
  if (first == nullptr || first->kind != Kind::kMissingLibrary) return;
  const std::string name =
      captured(first->text, R"((?:\.\.\\[\w\\. -]*|['"])(?:Debug|Release|RelWithDebInfo)\\([\w.+-]+)\.lib)");
  if (name.empty() || provider_of_library(name) != nullptr) return;
  c.report(c.about(Kind::kMissingLibrary, "^" + Pattern::quote(first->subject) + "$"),
           fmt::format("{}.lib is made by another project of this solution, which has not made it", name))
      .advise(fmt::format("Build the project {} alone, and read its first error. If it builds a DLL and no .lib, it "
                          "exports nothing: build it static, or set CMAKE_WINDOWS_EXPORT_ALL_SYMBOLS.",
                          name))
      .unsure(kLikely);
}

void explain(Case& c) {
  report_unbuilt_library(c);
  // After another error, a file that is missing is only its result.
  const Message* first = first_real_error(c.log);
  const auto is_first = [&](const KnownError& row) { return first->says(row.holding); };
  if (first == nullptr || std::ranges::any_of(kErrors, is_first)) report_known_errors(c, kErrors);
}

const Registered kRule({
    .id = "project/step-skipped",
    .cause = "A step needs a file that an earlier step makes, and that step was not run or has failed.",
    .repair = "Follow the project's README in order, and see that each step ends without an error.",
    .avoid = "Creating the file empty; looking for a package that has it.",
    .explain = explain,
    .supersedes = {"deps/missing-package", "deps/missing-tool", "project/own-check"},
    .leads_to = "No rule to make target",
    .is_last_resort = true,
});

}  // namespace gpumake::rules::project_step_skipped
