#include "rules/python/support/import_fault.h"
#include "rules/python/support/load_fault.h"

namespace gpumake::rules::python_interpreter_version {

constexpr const char* kNewerPython =
    "Make an environment with a newer Python, as in `uv venv --python 3.11`, or install an older release of {package}.";
constexpr const char* kOlderPython =
    "Install a newer release of {package}, or make an environment with an older Python, as in `uv venv --python 3.10`.";

constexpr KnownMessage kMessages[] = {
    {"TypeError: 'type' object is not subscriptable", "", "{package} uses syntax that came with Python 3.9",
     kNewerPython, kLikely},
    {"unsupported operand type(s) for |: '", R"(for \|: '(?:type|_?\w*Alias|\w*Meta)' and)",
     "{package} uses syntax that came with Python 3.10", kNewerPython, kLikely},
    {"future feature annotations is not defined", "", "{package} needs Python 3.7 or later", kNewerPython},
    {"ValueError: mutable default", "use default_factory", "{package} has a dataclass that Python refuses since 3.11",
     kOlderPython},
    {"longintrepr.h", "No such file|not found", "{package} uses a header that Python 3.11 removed", kOlderPython},
    {"has no member named", R"('(?:const |struct )*(PyThreadState|PyFrameObject|PyLongObject|PyCodeObject|_PyCFrame)')",
     "{package} uses fields of {1} that this Python no longer has", kOlderPython},
    {"Python version mismatch: module was compiled for", R"(for Python (\d\.\d+))",
     "{package} was compiled for Python {1}", "Run {rebuild}."},
    {"libpython3", R"(libpython(3\.\d+)\S*: cannot open shared)", "{package} needs the shared library of Python {1}",
     "With conda, run `export LD_LIBRARY_PATH=$CONDA_PREFIX/lib`. If this Python is another version, run {rebuild}.",
     kLikely},
    {"Error: ",
     R"((?i)^\S*Error: .*(?:python(?: version)? ?(>=? ?3\.\d+|3\.\d+ or (?:later|newer|higher|above)) (?:is )?required|requires python ?(>=? ?3\.\d+|3\.\d+ or \w+)))",
     "{package} needs Python {1}{2}", kNewerPython},
    {"Cannot install on Python version", R"(only versions (\S+) are)", "{package} needs Python {1}", kOlderPython},
    {"symbol not found in flat namespace", R"(namespace \(?'?_(_?Py\w+))",
     "{package} was written or built for another Python: this one has no `{1}`", kOlderPython, kLikely},
    {"Error: ",
     R"((?i)^\S*Error: [^.]{0,40}(?:not (?:yet )?supported (?:on|for|with) python (3\.\d+)|python (3\.\d+)\+? (?:is )?not (?:yet )?supported))",
     "{package} does not support Python {1}{2}", kOlderPython},
};

void report_on(Case& c, const ImportFault& fault) {
  if (fault.moved == nullptr && fault.wanted != fault.top) {
    report_python(c, fault.messages,
                  fmt::format("this Python's standard library has no `{}`, so the code was written for another Python",
                              fault.wanted))
        .advise(fault.caller.empty() ? "Use the Python that the project names, or upgrade the package that imports it."
                                     : fmt::format("Run {}, or use the Python that the project names.",
                                                   cures_for(c).install(fault.caller, "--upgrade")))
        .unsure(fault.confidence);
    return;
  }
  if (fault.moved == nullptr) {
    report_python(c, fault.messages, fmt::format("this Python was built without its module {}", fault.top))
        .advise(
            "Use a complete one, as in `uv venv --managed-python`, or install that library's headers and build Python "
            "again.");
    return;
  }
  const bool is_gone = !fault.moved->removed.empty();
  const std::string user = is_python_build(c) && !package_being_built(c, *fault.messages.front()).empty()
                               ? package_being_built(c, *fault.messages.front())
                               : fault.caller;
  const Version first = Version::parse(is_gone ? fault.moved->removed : fault.moved->added).value_or(Version());
  report_python(c, fault.messages,
                fmt::format("{} uses `{}`, which {} Python {}", user.empty() ? "the code" : user, fault.wanted,
                            is_gone ? "was removed in" : "came with", first.text()))
      .advise(fmt::format(
          "Make an environment with a Python that has it, as in `uv venv --python 3.{}`, or take {} release{}.",
          first.minor - (is_gone ? 1 : 0), is_gone ? "a newer" : "an older", user.empty() ? "" : " of " + user));
}

void explain(Case& c) {
  for (const ImportFault& fault : import_faults(c, {ImportCause::kOtherPython})) report_on(c, fault);
  if (const std::optional<LoadFault> fault = load_fault(c, SymbolOwner::kPython)) {
    report_python(
        c, fault->messages,
        fmt::format("{} was built for another Python: this one has no `{}`", name_of(fault->binary), fault->symbol))
        .advise(fmt::format("Install it with this interpreter: {}.", cures_for(c).reinstall(fault->package)))
        .unsure(kLikely);
  }
  report_known(c, kMessages);
}

const Registered kRule({
    .id = "python/interpreter-version",
    .cause = "The package was written or compiled for another version of Python.",
    .repair = "Make an environment with the Python that the project names, or take a release for this one.",
    .avoid = "Changing CUDA or PyTorch; editing files in site-packages.",
    .explain = explain,
    .supersedes = {"link/*", "runtime/library-not-found"},
});

}  // namespace gpumake::rules::python_interpreter_version
