// What the output of pip, uv, conda and Python tells besides its errors. Each function reads the log when it is asked.
#pragma once

#include "diagnosis/rule.h"
#include "rules/python/support/cures.h"

namespace gpumake {

// An installer, or setup.py, ran the build. Its user has no command line to put a compiler's option on.
bool is_python_build(const Case& c);
// The message comes from a package's build script, and not from a program that imports the package.
bool is_in_build_script(const Case& c, const Message& message);
// pip or uv gave that script a fresh environment.
bool is_isolated_build(const Case& c);
// A line of code that a traceback or a warning quotes. What it says did not happen.
bool is_quoted_code(const Message& message);
// The message and the lines after it, for a sentence that was broken over several.
std::string text_from(const Case& c, const Message& message, size_t lines);
// The last line of a traceback.
bool is_exception(const Message& message);
// The lines before the message, which quote the code that raised it.
std::string text_before(const Case& c, const Message& message, size_t lines);
// The groups of the pattern in the last line that holds the text and matches; or empty.
std::string last_captured(const Case& c, std::string_view holding, std::string_view pattern);

// The files of the traceback that ends in the message, outermost first, with forward slashes. Those of the import
// machinery are left out.
Paths frames_before(const Case& c, const Message& message);
// `flash_attn` for a file under site-packages/flash_attn; empty for one that is not installed.
std::string installed_package_of(const Path& file);
// The innermost installed package in the traceback, but for these.
std::string calling_package(const Case& c, const Message& message, const Strings& except = {});
// The known package whose compiled module or library the message names; or empty.
std::string package_named_in(const Message& message);
// The distribution that the installer was building at that point; or empty.
std::string package_being_built(const Case& c, const Message& message);

struct Retry {
  std::string options = {};
  std::string settings = {};   // NAME=VALUE, separated by spaces.
  bool picks_toolkit = false;  // Through `gpumake exec`.
};
// A phrase to put after "Run": the command for the failed install with these changes, or, where the log does not tell
// what was being installed, the changes to make to it.
std::string install_again(const Case& c, const Message& message, const Retry& retry);
// With `--no-build-isolation`, which lets a build see what is installed.
std::string build_again(const Case& c, const Message& message);
// A sentence on building with a toolkit that fits PyTorch. `cuda` is PyTorch's version of it, or empty.
std::string advice_on_toolkit(const Case& c, const Message& message, const std::string& cuda);

// The active environment, if the log's paths show that it is the one that failed. No program that a log names is run.
const PythonEnvironment* failed_environment(const Case& c);
// These ask that environment, and then the log. They are empty when neither tells.
std::string version_of_package(const Case& c, const std::string& package);
std::optional<Version> version_of_python(const Case& c);
Cures cures_for(const Case& c);

}  // namespace gpumake
