#include "rules/python/support/import_fault.h"

namespace gpumake::rules::python_wrong_folder {

constexpr KnownMessage kMessages[] = {
    {"either 'setup.py' nor 'pyproject.toml' found", "", "the folder that pip was given holds no Python project",
     "Name the folder that has setup.py. If that is an empty submodule, run `git submodule update --init --recursive` "
     "first."},
    {"Could not open requirements file", "", "the requirements file is not in the current folder",
     "`cd` into the project first."},
    {"can't open file", R"(can't open file '[^']*setup\.py')", "there is no setup.py in the current folder",
     "`cd` into the project, and run `{install} --no-build-isolation .`, which also works where there is only a "
     "pyproject.toml."},
    {"unable to detect version for", "setuptools.scm",
     "the build takes its version from git, and this copy is no clone",
     "Clone it with git, or set SETUPTOOLS_SCM_PRETEND_VERSION to its version."},
    {"setup script specifies an absolute path", "",
     "setup.py lists a file by its absolute path, which setuptools refuses when it packs a wheel",
     "Run `{install} --no-build-isolation -e .` in its folder, or make the paths in setup.py relative."},
    {"attempted relative import", "", "a module of a package was started as a script",
     "Run it from the folder above the package, as `python -m PACKAGE.MODULE`.", kLikely},
};

void explain(Case& c) {
  report_known(c, kMessages);
  for (const ImportFault& fault : import_faults(c, {ImportCause::kOwnFolder})) {
    report_python(c, fault.messages,
                  fmt::format("Python does not find `{}` among the project's own folders", fault.wanted))
        .advise(fmt::format(
            "Run it with the folder that holds `{0}` in PYTHONPATH, most often the project's root. Uninstall any "
            "package named {0}, which hides it. If the file is absent, run `git submodule update --init --recursive`.",
            fault.top))
        .unsure(fault.confidence);
  }
  for (const Message* message : c.saying({"FileNotFoundError"})) {
    const std::string file = captured(message->text, R"(No such file or directory: '([\w.][^':]*\.\w+)')");
    const std::string folder = last_captured(c, "setup.py", R"(python[\d.]* ([\w./\\-]+)[/\\]setup\.py)");
    if (file.empty() || folder.empty() || folder == "." || !is_in_build_script(c, *message)) continue;
    report_python(c, {message},
                  fmt::format("setup.py opens {} from the current folder, and was run from another than its own", file))
        .advise(fmt::format("Run `{}`, which changes into it.",
                            cures_for(c).pip("install", "--no-build-isolation " +
                                                            shell_word(is_absolute(folder) ? folder : "./" + folder))));
  }
}

const Registered kRule({
    .id = "python/wrong-folder",
    .cause = "pip or setup.py was run in another folder than the project's.",
    .repair = "Run `pip install FOLDER`, which changes into it.",
    .avoid = "Creating the file that it misses.",
    .explain = explain,
});

}  // namespace gpumake::rules::python_wrong_folder
