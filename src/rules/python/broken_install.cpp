#include "rules/python/support/import_fault.h"
#include "rules/python/support/load_fault.h"

namespace gpumake::rules::python_broken_install {

constexpr KnownMessage kMessages[] = {
    {"invalid ELF header", "ImportError|OSError", "a compiled file of {package} is damaged, or is for another system",
     "Run {reinstall}.", kLikely},
    {": file too short", "ImportError|OSError", "a compiled file of {package} is cut short", "Run {reinstall}."},
    {"DO NOT MATCH THE HASHES", "", "a download is damaged, or is not the file that the requirements name",
     "Download it afresh: {again --no-cache-dir}.", kLikely},
    {"BadZipFile", "", "a downloaded archive is damaged", "Download it afresh: {again --no-cache-dir}.", kPossible},
    {"Could not install packages due to", R"(No such file or directory: '[^']*[/\\]([\w.-]+-info)[/\\])",
     "an earlier install left {1} incomplete", "Delete that folder from site-packages, and run {again}."},
    {"located at", R"(Wheel '([\w.-]+)' located at .* is invalid)",
     "the file given as the wheel of {1} is cut short, or is a web page",
     "Download it again, from the address of the raw file."},
    {"ELF load command", "", "a compiled file of {package} is damaged, or was patched for another page size",
     "Run {reinstall}.", kLikely},
    {"multiple CuPy packages are installed", "", "several distributions of CuPy share one folder",
     "Remove all that `pip list` shows, and run `{install} cupy-cuda12x` for your CUDA."},
    {"Found empty ", "transformer-engine", "transformer-engine is installed without its compiled parts",
     "Run `{install} --no-build-isolation \"transformer-engine[pytorch]\"`."},
    {"/python: No module named pip", "", "setup.py calls pip, which the build's environment does not have",
     "Run `python -m ensurepip`, then {again --no-build-isolation}.", kLikely},
    {"from cmake import cmake", "No module named 'cmake'",
     "the `cmake` on PATH is pip's script, which does not work in an isolated build",
     "Run {again --no-build-isolation}. Or run `{uninstall} cmake`, and use the system's."},
    {"FileNotFoundError: [Errno 2]", R"(^FileNotFoundError: [^:]+: '[^']*-packages[/\\][^']*?([\w.-]+)')",
     "{package} was installed without its file {1}",
     "Run {reinstall}. If you built it, install its checkout with `{install} -e .`, which leaves nothing out.",
     kPossible},
    {"CondaVerificationError", "", "a package in conda's cache is damaged",
     "Run `conda clean --all`, and install again."},
    {"has an invalid wheel", "", "a downloaded wheel is damaged", "Download it afresh: {again --no-cache-dir}.",
     kLikely},
    {"InvalidArchiveError", "", "a package in conda's cache is damaged", "Run `conda clean --all`, and install again."},
    {"bin/python", R"((\S+)/bin/python[\d.]*: (?:bad interpreter: )?No such file)", "the environment {1} has no Python",
     "Install one there first, as with `conda install python`. If the environment was moved, make it again.", kLikely},
};

// A popular tip changes `ninja -v` to `ninja --version` in PyTorch. That hides a compiler's error by compiling nothing.
void explain_nothing_compiled(Case& c) {
  const Messages messages = c.where([](const Message& message) {
    return message.says_any({"No such file", "LNK1181"}) &&
           matches(message.text, R"(build[/\\]+temp\.\S+\.o(?:bj)?\b)");
  });
  const auto is_earlier_failure = [&](const Message& each) {
    return &each < messages.front() && (each.is_error() || each.says("FAILED:"));
  };
  if (messages.empty() || std::ranges::any_of(c.log.messages, is_earlier_failure)) return;
  report_python(
      c, messages,
      "Ninja compiled nothing, as when `['ninja', '-v']` was changed to `--version` in PyTorch's cpp_extension.py")
      .advise(fmt::format("Undo that edit, which only hides the compiler's error, and run {}.",
                          build_again(c, *messages.front())))
      .unsure(kLikely);
}

void explain(Case& c) {
  explain_nothing_compiled(c);
  const auto advice_for = [&](const std::string& package) {
    const Cures cures = cures_for(c);
    return fmt::format("Run `{}`, delete any folder `{}` that is left in site-packages, and run {}.{}",
                       cures.pip("uninstall", cures.distribution_name(package)), package, cures.install(package),
                       remark_on(package));
  };
  for (const ImportFault& fault : import_faults(c, {ImportCause::kDamaged})) {
    report_python(c, fault.messages,
                  fmt::format("the installed {} lacks `{}`: its files are incomplete, or mixed from two releases",
                              fault.top, fault.wanted))
        .advise(
            advice_for(fault.top) +
            " If it stays, its setup.py leaves that part out: take another release, or install its checkout with `-e`.")
        .unsure(fault.confidence);
  }
  for (const ImportFault& fault : import_faults(c, {ImportCause::kEmptyFolder})) {
    report_python(c, fault.messages,
                  fmt::format("Python finds a folder `{}` with no __init__.py, in place of the package",
                              replace_all(fault.wanted.substr(0, fault.wanted.rfind('.')), ".", "/")))
        .advise(
            "If there is such a folder where you run Python, run it from another. If not, the package is not "
            "installed, or is damaged. " +
            advice_for(fault.top))
        .unsure(fault.confidence);
  }
  if (const std::optional<LoadFault> fault = load_fault(c, SymbolOwner::kTorch); fault && fault->package == "torch") {
    report_python(c, fault->messages, "PyTorch's libraries are mixed with those of another release")
        .advise("Take any other libtorch out of LD_LIBRARY_PATH. If there is none: " + advice_for("torch"))
        .unsure(kLikely);
  }
  report_known(c, kMessages);
}

const Registered kRule({
    .id = "python/broken-install",
    .cause = "An installed package misses a part of itself. An install was cut short, or two distributions, or pip and "
             "conda, wrote into one folder.",
    .repair = "Uninstall it, delete what is left of its folder, and install it once.",
    .avoid = "Installing over it.",
    .explain = explain,
    .supersedes = {"link/*"},
});

}  // namespace gpumake::rules::python_broken_install
