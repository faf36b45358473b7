#include "diagnosis/rule_part.h"
#include "environment/providers.h"
#include "rules/python/support/import_fault.h"
#include "rules/python/support/known_packages.h"
#include "rules/python/support/module_origin.h"

namespace gpumake::rules::python_missing_package {

constexpr KnownMessage kMessages[] = {
    {"invalid command 'bdist_wheel'", "", "the build needs the wheel package, which is not installed",
     "Run `{install} --upgrade wheel setuptools`, and install again."},
    {"Ninja is required to load C++ extensions", "", "PyTorch builds this extension with Ninja, which is not on PATH",
     "Run `{install} ninja`, and activate the environment so that its programs are on PATH."},
    {"distribution was not found and is required", R"(The '([\w.-]+)([\w.,<>=!~]*)')",
     "{1} is not installed in the interpreter that ran", "Run `{install} \"{1}{2}\"`."},
    {"Cannot find command 'git'", "", "pip needs git for this requirement, and it is not on PATH",
     "Install git, as with `conda install git` or `sudo apt install git`."},
    {"while executing command git", "", "pip needs git for this requirement, and it is not on PATH",
     "Install git, as with `conda install git` or `sudo apt install git`."},
    {"CMake must be installed", "", "the build of {package} needs CMake, which is not on PATH",
     "Run `{install} cmake`, then {again --no-build-isolation}."},
    {"Problem with the CMake installation", "", "the build of {package} cannot run CMake",
     "Run `{install} --upgrade cmake`, then {again --no-build-isolation}."},
    {"can't find Rust compiler", "", "no wheel of {package} fits this Python, and its sources need Rust",
     "Take a Python or a release that has a wheel, as with {upgrade}, or install Rust."},
    {"import flash_attn ", "import flash_attn (rotary|rms_norm) fail",
     "flash-attn's {1} module is a package of its own, which its wheel does not hold",
     "In a checkout of that release, run `{install} --no-build-isolation csrc/rotary csrc/layer_norm`. It only adds "
     "speed.",
     kLikely},
    {" is not installed.", R"(^\w+ is not installed\..*pip3? install ([A-Za-z][\w-]*)(?: |$))",
     "{1} is not installed in the interpreter that ran", "Run `{install} {1}` first.", kLikely},
    {" is not installed", R"(([\w-]+) with minimum required version ([\d.]+) is not)",
     "{1} {2} or later is not installed", "Run `{install} \"{1}>={2}\"`."},
    {"FileNotFoundError", R"(^FileNotFoundError: \[Errno 2\] [^:]+: '(cmake|ninja)')",
     "the build of {package} runs {1}, which is not on PATH",
     "Run `{install} {1}`, then {again --no-build-isolation}."},
    {", which is not installed", R"(^([\w.-]+) \S+ requires ([\w.-]+)([\w.,<>=!~]*?),? which)",
     "{1} requires {2}, which is not installed", "Run `{install} \"{2}{3}\"`.", kPossible},
    {"does not provide the extra", R"((\S+ \S+) does not provide the extra '([\w-]+)')",
     "{1} has no extra `{2}`, so pip installed nothing for it",
     "Install that part's own package, which the README names, or take a release that has the extra.", kPossible},
    {"CMake is not installed", "", "the build of {package} needs CMake, which is not on PATH",
     "Install it, as with `conda install cmake` or `sudo apt install cmake`, and run {again}."},
    {"the Rust package manager, is not installed", "",
     "no wheel of {package} fits this Python, and its sources need Rust",
     "Take a Python or a release that has a wheel, as with {upgrade}, or install Rust."},
    {"is not in the ", R"(KeyError: .*?(\w+) is not in the ([\w: ]+) registry)",
     "nothing has registered {1}, so the code that has it is not installed or not imported",
     "Run `{install} -e .` in the project, after removing another copy of the package that it extends. Or name its "
     "module in the configuration's `custom_imports`.",
     kLikely},
};

// Helpers of a setup.py have names like these, or the package's own with an ending.
bool is_left_out_of_archive(const Case& c, const ImportFault& fault) {
  const std::string package = package_being_built(c, *fault.messages.front());
  return c.log.saying(".tar.gz") != nullptr && known_package(fault.top) == nullptr &&
         (matches(fault.top, R"(^_?(?:scripts?|tools|utils?|build_\w+|setup_\w+|\w+_(?:setup|build)\w*|version)$)") ||
          (!package.empty() && normalised_package_name(fault.top).starts_with(package + "-")));
}

void report_for_build(Case& c, const ImportFault& fault) {
  const Message& message = *fault.messages.front();
  const Cures cures = cures_for(c);
  const std::string own_name = normalised_package_name(fault.top);
  if (own_name == package_being_built(c, message) ||
      own_name == normalised_package_name(last_captured(c, "git+", R"(git\+https://\S+/([\w-]+))"))) {
    report_python(
        c, fault.messages,
        fmt::format("the setup.py of {} imports that package, and this Python does not search the script's folder",
                    fault.top))
        .advise(fmt::format(
            "Clone it, and run `{}` there. An embedded Python ignores that variable: add the folder to its ._pth file.",
            cures.with_settings("PYTHONPATH=.", cures.pip("install", "--no-build-isolation ."))))
        .unsure(kLikely);
    return;
  }
  if (is_left_out_of_archive(c, fault)) {
    report_python(c, fault.messages,
                  fmt::format("setup.py imports {}, which looks like a file that its source archive lacks", fault.top))
        .advise(fmt::format("Take another release, or clone its repository and run `{}` there. If {} is a package, "
                            "install it first.",
                            cures.pip("install", "--no-build-isolation ."), fault.top))
        .unsure(kLikely);
    return;
  }
  report_python(
      c, fault.messages,
      fmt::format("the package's build imports {}, {}", fault.top,
                  is_isolated_build(c) ? "which its isolated environment does not have" : "which is not installed"))
      .advise(fmt::format("{} Then run {}.", advice_on_missing_module(c, fault.top), build_again(c, message)))
      .unsure(known_package(fault.top) == nullptr && fault.caller.empty() ? kLikely : kCertain);
}

std::string advice_for(const Case& c, const ImportFault& fault) {
  if (!fault.place.empty())
    return "It is in this folder. Run the script from here with `python -m`, or with PYTHONPATH=.";
  const PythonEnvironment* python = failed_environment(c);
  if (python != nullptr && !python->locate(fault.top).empty())
    return fmt::format("{} has it now, so run the program with that interpreter.", shell_word(python->interpreter));
  if (fault.top == "distutils")
    return fmt::format("Python 3.12 dropped it, and setuptools has a copy: {}.", cures_for(c).install("setuptools"));
  const bool is_unknown = cures_for(c).source_of(fault.top).empty();
  if (is_unknown && !cures_for(c).source_of(fault.caller).empty()) {
    return fmt::format(
        "{} imports it without requiring it. Install the package that has that module, which its README or extras "
        "name. If it is a part of {} itself, run {}.",
        fault.caller, fault.caller, cures_for(c).install(fault.caller, "--upgrade"));
  }
  return advice_on_missing_module(c, fault.top);
}

// Messages that name a module or a distribution, which may be the project's own.
void explain_absent_name(Case& c) {
  const auto name_in = [](const Message& message) {
    if (!message.says_any({"BackendUnavailable", "PackageNotFoundError", "No package metadata"})) return std::string();
    return captured(message.text,
                    R"(Cannot import '(\w+)|metadata was found for ([\w.-]*\w)|PackageNotFoundError: ([\w-]+)\.?$)");
  };
  const Messages messages =
      c.where([&](const Message& each) { return !name_in(each).empty() && !is_quoted_code(each); });
  if (messages.empty()) return;
  const std::string name = name_in(*messages.front());
  const bool is_backend = messages.front()->says("BackendUnavailable");
  report_python(c, messages, fmt::format("{} is not installed in the interpreter that ran", name))
      .advise((is_backend ? "With `--no-build-isolation` nothing installs the build's own tools. " : "") +
              advice_on_missing_module(c, name))
      .unsure(kLikely);
}

struct Request {
  std::string name;
  bool has_command = false;  // So the name is the index's, by the word of the library's makers.
};

// A script that prints its wish, and exits.
Request printed_request_in(const Case& c, const Message& message) {
  if (!message.says_any({"not installed", "not been installed", "not found", "lease "}) ||
      message.says_any({"arning", "WARN", "INFO", "requires"}) || message.text.starts_with("-- ") ||
      is_quoted_code(message))
    return {};
  const std::string absent = captured(message.text, R"(^(?:Error: )?([\w-]+) (?:is )?not installed\.?$)");
  if (!absent.empty() && known_package(absent) != nullptr && provider_of_tool(absent) == nullptr) return {absent};
  if (std::string named =
          captured(message.text,
                   R"(\b([\w-]{3,}) (?:[Pp]ython )?(?:package|module|library) (?:is |has )?not (?:been )?installed)");
      !named.empty() && !is_one_of(lower_case(named), {"the", "this", "required", "python"}))
    return {named};
  if (!contains(text_from(c, message, 3), "subprocess-exited-with-error")) return {};
  return {captured(message.text, R"(pip3? install (?:-[\w-]+ )*([A-Za-z][\w-]*)(?:[^\w+:-]|$))"), true};
}

Request request_in(const Case& c, const Message& message) {
  if (Request printed = printed_request_in(c, message); !printed.name.empty()) return printed;
  if (!message.says("Error:") ||
      !matches(message.text, R"((?:^|\s)[\w.]*(?:Import|ModuleNotFound|Runtime|Value|Assertion|Dependency\w*)Error:)"))
    return {};
  const std::string text = text_from(c, message, 3);
  if (!message.says_any({"ImportError", "ModuleNotFound"}) &&
      !matches(text, "not (?:be )?(?:installed|found)|'pip3? install |Please install "))
    return {};
  if (message.says_any({"o module named", "cannot import name", "undefined symbol", "cannot open shared", "DLL load"}))
    return {};
  const std::string in_command =
      captured(text, R"(pip3? install (?:-[\w-]+ (?:https\S+ )?)*['"]?([A-Za-z][\w-]*)(?:[^\w+:-]|$))");
  if (!in_command.empty()) return {in_command, !matches(text, "index-url| -[if] ")};
  return {captured(
      text, R"((?:package |: )'?([\w-]+)'? (?:seems to be|is) not installed|[Pp]lease install '?([A-Za-z][\w-]{3,}))")};
}

// A library that catches the ImportError, and raises one of its own.
void explain_request(Case& c) {
  const Messages messages = c.where([&](const Message& each) { return !request_in(c, each).name.empty(); });
  if (messages.empty()) return;
  Request request = request_in(c, *messages.front());
  if (lower_case(request.name) == "pytorch") request.name = "torch";
  const Cures cures = cures_for(c);
  std::string advice = "Install it as the message or the project's README says.";
  if (!cures.source_of(request.name).empty()) {
    advice = fmt::format("Run {}.{}", cures.install(request.name, "--upgrade"), remark_on(request.name));
  } else if (request.has_command) {
    advice = fmt::format("Run `{}`.", cures.pip("install", "--upgrade " + request.name));
  }
  report_python(c, messages, fmt::format("{} is not installed, is too old, or fails when it is imported", request.name))
      .advise(advice + " If it is there, importing it alone shows the error that was hidden.")
      .unsure(kLikely);
}

void explain_other_interpreter(Case& c) {
  for (const ImportFault& fault : import_faults(c, {ImportCause::kOtherInterpreter})) {
    const bool is_root = c.log.saying("sudo ") != nullptr;
    report_python(
        c, fault.messages,
        is_root
            ? fmt::format("the Python that `sudo` starts is the system's, and has no {}", fault.top)
            : fmt::format(
                  "{} was installed for another Python than the one that ran, or in a folder that it does not search",
                  fault.top))
        .advise((is_root ? "Run it without `sudo`, in your own environment, which may have it already. " : "") +
                advice_on_missing_module(c, fault.top))
        .unsure(fault.confidence);
  }
}

void explain(Case& c) {
  explain_other_interpreter(c);
  for (const ImportFault& fault : import_faults(c, {ImportCause::kNotInstalled, ImportCause::kHiddenFromBuild})) {
    if (fault.cause == ImportCause::kHiddenFromBuild) {
      report_for_build(c, fault);
    } else {
      const bool may_be_own =
          fault.confidence != kCertain && fault.caller.empty() && known_package(fault.top) == nullptr;
      report_python(c, fault.messages,
                    fmt::format("{} is not installed in the interpreter that ran{}", fault.top,
                                may_be_own ? ", or is a part of the project that is not on Python's path" : ""))
          .claim(c.saying({"Package '" + fault.top + "' not found"}))
          .advise(advice_for(c, fault))
          .unsure(fault.confidence);
    }
  }
  report_known(c, kMessages);
  explain_absent_name(c);
  explain_request(c);
}

const RegisteredPart kPart({"deps/missing-package", explain});

}  // namespace gpumake::rules::python_missing_package
