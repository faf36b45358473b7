#include "rules/python/support/import_fault.h"
#include "rules/python/support/known_packages.h"
#include "rules/python/support/module_origin.h"

namespace gpumake::rules::python_bad_requirement {

constexpr KnownMessage kMessages[] = {
    {"Invalid requirement: \"'", "", "cmd.exe keeps single quotes, so they reach pip as a part of the requirement",
     "Put double quotes around it."},
    {"Invalid requirement: ", R"(Invalid requirement: ['"]([^'"/]*)['"])", "pip cannot read `{1}` as a requirement",
     "Write it as NAME==VERSION, with two equals signs and in double quotes, or as a path that starts with `./`."},
    {"no matches found: ", R"(no matches found: ([\w.-]*\[[\w,-]+\]))",
     "the shell takes the brackets of {1} for a pattern", "Put it in quotes: `{install} \"{1}\"`."},
    {"wheel filename", "is not a valid wheel filename|Invalid wheel filename",
     "the wheel's file was renamed, and pip reads its version and tags from the name",
     "Give it back the name that it was published with."},
    {"'sklearn' PyPI package is deprecated", "", "the requirements name sklearn, and the package is scikit-learn",
     "Replace it there, and run `{install} scikit-learn`."},
    {"package named \"pytorch\"", "", "the requirements name pytorch, and the package is torch",
     "Run `{install} torch`."},
    {"\"tensorflow-gpu\" package has been removed", "",
     "tensorflow-gpu is no longer published, and tensorflow has its GPU code",
     "Run `{install} \"tensorflow[and-cuda]\"`."},
    {"from 'pyramid.session'", "", "the `apex` that is installed is another project of that name",
     "Run `{uninstall} apex`, then `{install} --no-build-isolation git+https://github.com/NVIDIA/apex`."},
    {"is not recognized as", R"(^\W*(?:The term ')?([A-Z][A-Z\d]*_[A-Z_\d]+)(?:=\S*)?' is not recognized)",
     "Windows does not take {1}=VALUE in front of a command",
     "Set it first, with `set {1}=VALUE` in cmd or `$env:{1}=\"VALUE\"` in PowerShell, and then run the rest."},
    {"looks like a filename, but the file does not exist", R"(Requirement '([^']+)')", "there is no file {1}",
     "Download it, and give pip its whole path. Or give pip its address."},
    {"Could not install packages due to",
     R"(No such file or directory: '(/(?:\S*/)?(?:croot|tmp/build|conda-bld|feedstock_root|ci\w*)/[^']*))",
     "the requirements were frozen in a conda environment, and name its builder's folder {1}",
     "Delete each ` @ file://...` in requirements.txt, or write it anew with `pip list --format=freeze`."},
    {"HTTP error 404 while getting", R"(getting (\S+))", "there is no file at {1}",
     "Take the address from the project's page of releases: it has wheels for only some versions."},
    {"did not match any file(s) known to git", R"(pathspec '([^']+)'.*git checkout)",
     "the repository has no branch or tag {1}", "Name one that it has after the `@`, or leave that part out."},
    {"Could not install packages due to", R"(No such file or directory: '([^']+\.whl)')", "there is no file {1}",
     "Give pip the wheel's true name, which holds the versions of the package and of Python. If it was to be built, "
     "see why that failed."},
    {"tensorflow-gpu-2.12.0.tar.gz", "error|Error",
     "tensorflow-gpu is no longer published, and tensorflow has its GPU code",
     "Run `{install} \"tensorflow[and-cuda]\"`. On Windows, the last release for a GPU is `tensorflow<2.11`."},
    {"fatal: repository '", R"(repository '(http\S+)' not found)", "there is no public repository {1}",
     "Check the address. If the project has moved or is private, take a fork or a release of it."},
    {"usage: setup.py [global_opts]", "^usage(?:[^e]|e[^r]|er[^r])*(?:$|error: no commands)",
     "setup.py was run without a command", "Run `{install} --no-build-isolation .` in its folder.", kPossible},
};

void explain_taken_name(Case& c) {
  const auto name_in = [](const Message& message) {
    return message.says("Collecting ") ? captured(message.text, R"(Collecting (\w+)(?:$|[<>=~]| \(from))") : "";
  };
  const Messages messages = c.where([&](const Message& each) {
    const std::string name = name_in(each);
    return is_taken_name(name) && package_being_built(c, each) == name;
  });
  const Messages errors = c.where(&Message::is_error);
  if (messages.empty() || (errors.empty() && c.log.saying("... error") == nullptr)) return;
  const std::string name = name_in(*messages.front());
  report_python(c, messages, fmt::format("the `{}` of the package index is not the project that has that module", name))
      .claim(errors)
      .advise(advice_on_missing_module(c, name))
      .unsure(kLikely);
}

void explain_strangers_package(Case& c) {
  for (const ImportFault& fault : import_faults(c, {ImportCause::kOtherRelease})) {
    const KnownPackage* known = known_package(fault.top);
    if (!is_taken_name(fault.top) || known == nullptr || known->is_in_index() || failed_environment(c) != nullptr)
      continue;
    report_python(
        c, fault.messages,
        fmt::format(
            "the installed {0} has no `{1}`: it is the other project that `pip install {0}` brings, or another release",
            fault.top, fault.wanted))
        .advise(fmt::format("Run `{}`. {}", cures_for(c).pip("uninstall", fault.top),
                            advice_on_missing_module(c, fault.top)))
        .unsure(kLikely);
  }
}

// The other projects of these names are single files, and the ones that people want are folders.
void explain_strangers_file(Case& c) {
  const auto module_in = [&](const Message& message) {
    for (const Path& frame : is_exception(message) ? frames_before(c, message) : Paths()) {
      std::string module = captured(frame, R"(-packages/(\w+)\.py$)");
      if (is_taken_name(module)) return module;
    }
    return std::string();
  };
  const Messages messages = c.where([&](const Message& each) { return !module_in(each).empty(); });
  if (messages.empty()) return;
  const std::string module = module_in(*messages.front());
  report_python(c, messages, fmt::format("the `{}` that is installed is another project of that name", module))
      .advise(fmt::format("Run `{}`. {}", cures_for(c).pip("uninstall", module), advice_on_missing_module(c, module)))
      .unsure(kLikely);
}

void explain(Case& c) {
  explain_strangers_file(c);
  explain_strangers_package(c);
  explain_taken_name(c);
  report_known(c, kMessages);
}

const Registered kRule({
    .id = "python/bad-requirement",
    .cause = "What pip was asked to install is misspelt, or the shell changed it on the way.",
    .repair = "Write NAME==VERSION in double quotes, which every shell removes.",
    .avoid = "Another version of pip.",
    .explain = explain,
    .supersedes = {"python/broken-install", "python/wrong-folder"},
});

}  // namespace gpumake::rules::python_bad_requirement
