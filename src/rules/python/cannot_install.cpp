#include "rules/python/support/known_messages.h"

namespace gpumake::rules::python_cannot_install {

constexpr const char* kOwnEnvironment =
    "Install into an environment of your own: `python -m venv .venv`, and activate it.";

constexpr KnownMessage kMessages[] = {
    {"externally-managed-environment", "", "this Python belongs to the system, which does not let pip change it",
     kOwnEnvironment},
    {"Could not install packages due to", "Permission denied|Access is denied|WinError 5",
     "pip may not write into this Python's folder",
     "Close the programs that use it, or install into an environment of your own: `python -m venv .venv`."},
    {"can't create or remove files in install directory", "", "pip may not write into this Python's folder",
     kOwnEnvironment},
    {"Cannot uninstall", "distutils installed project|RECORD file",
     "pip cannot replace a package that the system installed", kOwnEnvironment},
    {"Invalid cross-device link", R"(\.whl)",
     "the build of {package} moves its wheel into pip's cache, which is on another disk",
     "Run {again --no-build-isolation --no-cache-dir}."},
    {"[WinError 1314]", "", "the build of {package} makes a symbolic link, which Windows does not allow this user",
     "Turn on Developer Mode, or install from an administrator's prompt."},
    {"PermissionError: [WinError 5]", "", "Windows does not let the build of {package} change a file",
     "Close the programs that use it, or install from an administrator's prompt.", kPossible},
    {"error: [Errno 13] Permission denied", "",
     "the build may not write a file, as when an earlier one ran with `sudo`",
     "Make the project's folder yours again with `sudo chown -R $USER .`, and install without `sudo` into an "
     "environment of your own.",
     kLikely},
    {"ninja: error: loading 'build.ninja'",
     "",
     "the Microsoft Store's Python hides the folder in which PyTorch builds extensions from Ninja",
     "Run `set TORCH_EXTENSIONS_DIR=C:\\ext`, or use a Python from python.org.",
     kLikely,
     {},
     "WindowsApps|Error building extension"},
    {"[WinError 32]", "Could not install|PermissionError",
     "another program, or a virus scanner, holds a file that pip must replace",
     "Close every Python of this environment, and run {again}.", kLikely},
    {"uninstall-no-record-file", "", "pip cannot replace a package that the system installed", kOwnEnvironment},
    {"Can not perform a '--user' install", "", "pip was told `--user`, which a virtual environment does not allow",
     "Leave that option out, and take `user` out of what `pip config list` shows."},
    {"PermissionError: [Errno 13]", R"(: '(/[^']*-packages/[^']*)')", "{package} writes {1}, which this user may not",
     kOwnEnvironment, kLikely},
};

void explain(Case& c) { report_known(c, kMessages); }

const Registered kRule({
    .id = "python/cannot-install",
    .cause = "pip cannot put the package in its place.",
    .repair = "Install into a virtual environment of your own.",
    .avoid = "sudo; `--break-system-packages`.",
    .explain = explain,
});

}  // namespace gpumake::rules::python_cannot_install
