#include "rules/python/support/known_messages.h"

namespace gpumake::rules::python_installer_too_old {

constexpr const char* kUpgrade = "Run `{install} --upgrade pip setuptools wheel`, then {again}.";
constexpr const char* kEditable = "this pip or setuptools is too old for an editable install from pyproject.toml";
constexpr const char* kAncient = "this pip is older than version 6, and does not take today's wheels";
constexpr const char* kNewPip = "Run `{install} --upgrade pip`, or make an environment with a current Python.";

constexpr KnownMessage kMessages[] = {
    {"missing the 'build_editable' hook", "", kEditable, kUpgrade},
    {"editable mode currently requires a setup", "", kEditable, kUpgrade},
    {"must be valid exactly by one definition", R"(project\.license)",
     "pyproject.toml names its licence as only setuptools 77 and later read it",
     "Run `{install} \"setuptools>=77\"`, which needs Python 3.9, then {again}."},
    {"Successfully installed UNKNOWN-0.0.0", "",
     "this setuptools is too old to read pyproject.toml, so it installed an empty package named UNKNOWN", kUpgrade,
     kLikely},
    {"no such option: ", "no such option: (--config-settings|-C|--no-build-isolation)", "this pip is too old for {1}",
     kUpgrade},
    {"cannot be installed in editable mode", "", kEditable, kUpgrade, kLikely},
    {"invalid command 'egg_info'", "", "setuptools is missing or too old", kUpgrade, kLikely},
    {"since setuptools is not available", "", "setuptools is missing, or fails when it is imported", kUpgrade, kLikely},
    {"since setuptools failed to import", "", "setuptools is missing, or fails when it is imported", kUpgrade, kLikely},
    {"must not contain {", "configuration error", "this setuptools is too old for the keys of pyproject.toml", kUpgrade,
     kLikely},
    {"Couldn't find a setup script in", R"(([\w.-]+)\.tar\.gz)",
     "`setup.py install` fetches requirements with easy_install, which cannot build {1}",
     "Run `{install} --no-build-isolation .` in its place."},
    {"does not provide the extra", R"((jax) \S+ does not provide the extra '(cuda\w*)')",
     "this Python gets only an old {1}, which has no `{2}`",
     "Make an environment with a newer Python, as in `uv venv --python 3.12`.", kLikely},
    {"metadata ", "(?i)(?:produced metadata for project name |metadata has ')unknown",
     "this pip or setuptools is too old to read the package's name from pyproject.toml", kUpgrade, kLikely},
    {"--single-version-externally-managed not recognized", "", "setuptools is missing or too old", kUpgrade, kLikely},
    {"Could not find any downloads that satisfy", "", kAncient, kNewPip, kLikely},
    {"No distributions at all found for", "", kAncient, kNewPip, kLikely},
    {"invalid command 'develop'", "", "setup.py uses distutils alone, which has no editable install",
     "Run `{install} --no-build-isolation -e .` in its place.", kLikely},
};

void explain(Case& c) { report_known(c, kMessages); }

const Registered kRule({
    .id = "python/installer-too-old",
    .cause = "The project's pyproject.toml needs a newer pip or setuptools than the one installed.",
    .repair = "Run `pip install --upgrade pip setuptools wheel`.",
    .avoid = "Writing a setup.py for it.",
    .explain = explain,
});

}  // namespace gpumake::rules::python_installer_too_old
