#include "diagnosis/rule_part.h"
#include "rules/python/support/import_fault.h"

namespace gpumake::rules::python_version_mismatch {

constexpr const char* kOldNumpy = "Run `{install} \"numpy<2\"`, or upgrade {package} to a release for NumPy 2.";
constexpr const char* kForNumpy1 = "a compiled module was built for NumPy 1, and NumPy 2 is installed";

constexpr const char* kOldCython = "Run `{install} \"cython<3\" wheel`, then {again --no-build-isolation}.";

constexpr KnownMessage kMessages[] = {
    {"size changed, may indicate binary incompatibility",
     R"(^ValueError: (pyarrow|pandas|scipy|sklearn|cuda|rmm|spacy|cymem)\.)",
     "{package} was built for another version of {1}", "Install the version that it requires: {upgrade}.", kLikely},
    {"compiled using NumPy 1.x cannot be run in", "", kForNumpy1, kOldNumpy},
    {"_ARRAY_API not found", "", kForNumpy1, kOldNumpy},
    {"numpy.dtype size changed", "Expected 96", kForNumpy1, kOldNumpy},
    {"RuntimeError: Numpy is not available", "", "this PyTorch was built for NumPy 1, and finds NumPy 2 or none",
     "Run `{install} \"numpy<2\"`, or upgrade PyTorch.", kLikely},
    {"was removed in the NumPy 2.0 release", "", "the code was written for NumPy 1, and NumPy 2 is installed",
     kOldNumpy},
    {"size changed, may indicate binary incompatibility", "ValueError",
     "{package} was built for a newer NumPy than the one installed",
     "Run `{install} --upgrade numpy`, or build it again: {rebuild}.", kLikely},
    {"module compiled against A", "version", "{package} was built for another version of NumPy",
     "Run `{install} --upgrade numpy`, or build it again: {rebuild}.", kLikely},
    {"numpy.core.multiarray failed to import", "", "{package} was built for another version of NumPy",
     "With NumPy 2, run `{install} \"numpy<2\"`. With NumPy 1, run `{install} --upgrade \"numpy<2\"`.", kLikely},
    {"Descriptors can", "Descriptors can ?not be created directly",
     "{package} was generated for protobuf 3, and a later version is installed", "Run `{install} \"protobuf<3.21\"`."},
    {"is used but incompatible",
     R"((\w+)==([\w.]+) is used but incompatible\. Please install ([\w-]+)(>=[\w.]*\w), ?(<=?[\w.]*\w))",
     "{package} does not accept version {2} of {1}", "Run `{install} \"{3}{4},{5}\"`."},
    {"is required for a normal functioning of this module",
     R"(([\w-]+[<>=!][\w.,<>=!]+) is required.*found ([\w-]+==[\w.]*\w))", "{package} needs {1}, and {2} is installed",
     "Run `{install} \"{1}\"`."},
    {"jaxlib", "jaxlib (?:is version|version \\S+ is newer than)", "the versions of jax and jaxlib do not fit",
     "Install them together: `{install} --upgrade \"jax[cuda12]\"`."},
    {"generic_type: ", "is already (?:defined|registered)",
     "{package} registers a type twice, as when two of its distributions (for the CPU and for CUDA) share one folder",
     "Find them with `pip list`, remove all with `{uninstall}`, and install only one.", kLikely},
    {"The conflict is caused by", R"(caused by: (.*?(?:depends on|requested) \S+ .*?(?:depends on|requested) \S+))",
     "the requirements ask for versions that exclude each other: {1}",
     "Loosen one of those pins, or install the package that has it last, with `{install} --no-deps`."},
    {"ResolutionImpossible", "", "the requirements ask for versions that exclude each other",
     "Loosen one of the pins, or install the package that has it last, with `{install} --no-deps`."},
    {"which is incompatible",
     R"(([\w.-]+ [\w.+]+) (?:requires|has requirement) ([\w.-]+[\w.,<>=!~+*]*).*?, but you(?:'ll)? have ([\w.-]+ [\w.+]*\w))",
     "{1} needs {2}, and {3} is installed", "Run `{install} \"{2}\"`, or take a release of it for that version.",
     kPossible},
    {"unexpected keyword argument", R"(TypeError: ([\w.]+)\(\) got an unexpected keyword argument '(\w+)')",
     "the installed version of {1}() has no parameter `{2}`, so its caller was written for another",
     "Install the versions that the project's requirements name: `{install} -r requirements.txt`.", kPossible},
    {"(type not registered yet?)", "",
     "the compiled module of {package} does not fit that of a package that it builds on",
     "Remove every variant of both with `{uninstall}`, and install {package} once, so that pip picks the versions that "
     "it requires.",
     kLikely},
    {"has no attribute 'cython_sources'", "", "{package} was written for Cython 0.29, and its build gets Cython 3",
     kOldCython},
    {"Cython.Compiler.Errors.CompileError", "", "{package} was written for another version of Cython", kOldCython,
     kLikely},
    {"incompatible function arguments", R"(^TypeError: (\w+)\(\))",
     "the compiled {1}() takes other arguments than its caller gives, as when they are of different releases",
     "Install the release that the project names, or build the project's own copy: {rebuild}.", kPossible},
    {"initialization of _internal failed", "", "this Numba was built for an older NumPy",
     "Run `{install} --upgrade numba`, or `{install} \"numpy<1.24\"`."},
    {"Unable to convert function return value", R"(\(\) -> handle)",
     "TensorFlow was built for another version of NumPy",
     "With NumPy 2, run `{install} \"numpy<2\"`. With NumPy 1, run `{install} --upgrade \"numpy<2\"`.", kLikely},
    {"Protobuf Gencode", R"(gencode (\d[\d.]*\d))",
     "{package} was generated for protobuf {1}, and an older one is installed", "Run `{install} \"protobuf>={1}\"`."},
    {"pydantic.errors.Pydantic", "^pydantic.errors.Pydantic(?:Import|User)Error",
     "{package} was written for another major version of pydantic", "Run `{install} \"pydantic<2\"`, or {upgrade}.",
     kLikely},
    {"VersionConflict: (", R"(Conflict: \((\S+ \S+) .*Requirement\.parse\('([^';]+))",
     "{2} is required, and {1} is installed", "Run `{install} \"{2}\"`."},
    {"Transformers does not recognize this architecture", "", "this transformers is older than the model",
     "Run `{install} --upgrade transformers`."},
    {"is already used by a Transformers config", "",
     "{package} registers a model that this newer transformers has itself",
     "Run {upgrade}, or install the older transformers that it names."},
    {"is already registered in", R"(^KeyError|registered in \w+ at )",
     "{package} registers a name that another package, or a newer PyTorch, has taken",
     "Run {upgrade}, or install the versions that the project names.", kLikely},
    {"Weights only load failed", "", "the code was written for a PyTorch before 2.6, whose torch.load ran any pickle",
     "If you trust the file, set TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD=1. Or run `{install} \"torch<2.6\"`.", kLikely},
    {"Legacy autograd function", "", "{package} has an autograd function of the form that PyTorch 1.5 removed",
     "Make `forward` and `backward` static and call `.apply`, or run `{install} \"torch<1.5\"`."},
    {"infer_schema(func)", "unsupported type",
     "{package} declares an operator in a way that only a newer PyTorch reads",
     "Run `{install} --upgrade torch`, or take an older release of {package}.", kLikely},
    {"Only a single TORCH_LIBRARY", "",
     "one operator library is loaded twice, from two copies or after a reinstall in a running kernel",
     "Restart Python. If it stays, remove the second copy, and run {reinstall}.", kLikely},
    {"same name and overload name multiple times", "", "two copies of one operator library are loaded",
     "Restart Python. If it stays, remove the second copy, and run {reinstall}.", kLikely},
    {"version solving failed", R"((?:Because|because) (.{0,200}?), version solving)",
     "the requirements ask for versions that exclude each other: {1}",
     "Loosen one of those pins in pyproject.toml, or narrow its range of Python versions.", kLikely},
    {"No solution found when resolving", R"(Because (.{0,200}?), we can conclude)",
     "the requirements ask for versions that exclude each other: {1}",
     "Loosen one of those pins, or install the package that has it last, with `{install} --no-deps`.", kLikely},
    {"esolution", "resolution-too-deep|ResolutionTooDeep", "pip gave up its search for versions that fit each other",
     "Pin the largest packages, such as torch, or resolve with `uv pip install`."},
    {"KeyError: '__version__'",
     "",
     "setup.py reads its version through `exec` and `locals()`, which Python 3.13 changed",
     "Make an environment with an older Python, as in `uv venv --python 3.12`.",
     kLikely,
     {},
     "get_version"},
    {"these package versions have conflicting dependencies", R"(Cannot install (.{0,200}) because)",
     "the requirements ask for versions that exclude each other: {1}",
     "Loosen one of those pins, or install the package that has it last, with `{install} --no-deps`."},
    {" is installed but ", R"(error: (\S+ \S+) is installed but (\S+) is required)",
     "{2} is required, and {1} is installed", "Run `{install} \"{2}\"`, and `{install} .` in place of setup.py."},
    {"positional argument",
     R"(^TypeError: ([\w.]+)\(\) (?:takes .* but \d+ w|missing \d+ required))",
     "the installed version of {1}() takes other arguments than its caller gives",
     "Install the versions that the project's requirements name, or the project's own copy of that package.",
     kPossible,
     {},
     "-packages"},
    {"could not convert default argument", "",
     "the compiled module of {package} does not fit that of a package that it builds on",
     "Remove every variant of both with `{uninstall}`, and install {package} once.", kLikely},
    {"compiled without NumPy support", "", "this PyTorch was built for another NumPy, or finds none",
     "Run `{install} --upgrade torch \"numpy<2\"`.", kLikely},
    {"does not exist or is not currently imported", "Tokenizer class", "this transformers does not fit the model",
     "Run `{install} --upgrade transformers sentencepiece`.", kLikely},
    {"Are this object's requirements defined correctly", "",
     "a package that transformers imports does not load, most often a torchvision for another PyTorch",
     "Run `{install} --force-reinstall torch torchvision`. The first error of the traceback names the package.",
     kPossible},
    {"Double requirement given", R"(given: ([\w.-]+))", "the requirements name {1} twice",
     "Delete one of those lines."},
    {" to unpack",
     R"(^ValueError: (?:too many|not enough) values)",
     "a function returns another number of values than its caller takes, as when their packages' versions do not fit",
     "Install the versions that the project's requirements name, or its own copy of an extension. Or upgrade "
     "{package}.",
     kPossible,
     {},
     R"(-packages|rasterizer\(|_C\.\w+\()"},
};

// These read like any missing attribute.
constexpr KnownMessage kClashes[] = {
    {"partially initialized module 'cv2'", "", "several distributions of OpenCV share one folder",
     "Remove all that `pip list` shows, and run `{install} opencv-python`.", kLikely},
    {"module 'lib' has no attribute", "'(?:X509|OpenSSL)", "pyOpenSSL is too old for the installed cryptography",
     "Delete the folder OpenSSL from site-packages, and run `{install} --upgrade pyopenssl`."},
};

// `callee` alone, unless the index is known to have both.
std::string upgrade_together(const Cures& cures, const std::string& caller, const std::string& callee) {
  const std::string first = cures.name_in_index(caller);
  const std::string second = cures.name_in_index(callee);
  if (first.empty() || second.empty() || first == second) return cures.install(callee, "--upgrade");
  return fmt::format("`{}`", cures.pip("install", fmt::format("--upgrade {} {}", first, second)));
}

// No table and no environment tells which version has the name.
void advise_on_unknown_release(const Case& c, const ImportFault& fault, Report& report) {
  // `pkg.part` may be a distribution that shares the folder.
  const bool may_be_separate =
      fault.is_module && std::ranges::count(fault.wanted, '.') == 1 && known_package(fault.top) == nullptr;
  const bool may_be_own = fault.place.empty() && fault.caller.empty() && known_package(fault.top) == nullptr &&
                          failed_environment(c) == nullptr;
  if (may_be_separate) report.finding.message += ", or that part is packaged separately or not at all";
  if (may_be_own)
    report.finding.message += fmt::format(". Or {} is the project's own, and this copy is incomplete", fault.top);
  Strings advice;
  // Nothing shows that the module is the package, and a script of its name would lack every attribute.
  if (fault.is_attribute && fault.place.empty() && fault.caller.empty() && std::ranges::count(fault.wanted, '.') == 1) {
    report.finding.message += fmt::format(". Or a file of yours named {}.py hides it", fault.top);
    advice.push_back(fmt::format("Rename any {}.py beside your script.", fault.top));
  }
  if (may_be_separate) advice.emplace_back("If the README gives a package or an extra for that part, install it.");
  advice.push_back(
      fmt::format("If the name is new, run {}. If only the repository has it, install a checkout with `-e`. It has as "
                  "often been removed: then install the older version that the project's requirements name.{}",
                  upgrade_together(cures_for(c), fault.caller, fault.top), remark_on(fault.top)));
  if (fault.is_attribute)
    advice.emplace_back(
        "A submodule must be imported by its whole name. If the version is right, its compiled module did not load, "
        "and `gpumake doctor --python` says why.");
  if (may_be_own)
    advice.emplace_back(
        "In a checkout, run `git pull` and `git submodule update --init --recursive`, and build its extensions.");
  report.advise(join(advice, " "));
}

void report_on(Case& c, const ImportFault& fault) {
  const Cures cures = cures_for(c);
  const std::string name =
      fault.moved != nullptr ? std::string(fault.moved->package) : cures.distribution_name(fault.top);
  const std::string version = version_of_package(c, fault.moved != nullptr ? name : fault.top);
  const std::string caller =
      fault.caller.empty() || fault.caller == fault.top ? "the code that imports it" : fault.caller;
  const std::string installed = version.empty()
                                    ? "the installed version of " + (fault.moved != nullptr ? name : fault.top)
                                    : name + " " + version;
  Report& report =
      report_python(c, fault.messages,
                    fmt::format("{} has no `{}`: {} was written for another version", installed, fault.wanted, caller))
          .unsure(fault.confidence);
  if (fault.moved != nullptr) {
    const bool is_gone = !fault.moved->removed.empty();
    const std::string_view release = is_gone ? fault.moved->removed : fault.moved->added;
    const std::string cure =
        name == "python"
            ? "Use a Python that has it"
            : fmt::format("Run `{}`",
                          cures.pip("install", fmt::format("\"{}{}{}\"", name, is_gone ? "<" : ">=", release)));
    report.advise(fmt::format("It {} {} {}. {}, or take {} release of {}.", is_gone ? "was removed in" : "came with",
                              name, release, cure, is_gone ? "a newer" : "an older", caller));
    return;
  }
  const PythonEnvironment* python = failed_environment(c);
  for (const UnmetRequirement& unmet :
       python != nullptr && python->unmet ? *python->unmet : std::vector<UnmetRequirement>()) {
    if (unmet.name != name) continue;
    report.unsure(kCertain).advise(fmt::format("{} requires another: `{}`.", unmet.needed_by,
                                               cures.pip("install", shell_word(name + unmet.specifier))));
    return;
  }

  advise_on_unknown_release(c, fault, report);
}

// A member or a parameter that a release is known to have gained or lost.
void explain_moved_member(Case& c) {
  const auto name_in = [](const Message& message) {
    if (!message.says_any({"object has no attribute", "unexpected keyword argument"})) return std::string();
    const std::string owner = captured(message.text, R"((\w+)' object has no|(\w+\()\) got an)");
    return owner + (owner.ends_with('(') ? "" : ".") + captured(message.text, R"((?:attribute|argument) '(\w+)')");
  };
  const Messages messages =
      c.where([&](const Message& each) { return !name_in(each).empty() && moved_name(name_in(each)) != nullptr; });
  if (messages.empty()) return;
  const std::string name = name_in(*messages.front());
  const MovedName* moved = moved_name(name);
  report_on(c, {.messages = messages,
                .wanted = contains(name, "(") ? name + "=)" : name,
                .top = std::string(moved->package),
                .caller = calling_package(c, *messages.front()),
                .moved = moved});
}

// A package's own check of another's version.
void explain_demand(Case& c) {
  static const Pattern kDemand(
      R"((?i)(?:needs|requires?|install|expected|supports?|upgrade|update) (?:a |the |your )?(?:version of )?'?([a-z][\w-]+)'? ?(?:version )?(?:to )?(?:([<>=]=?|at least) ?v?(\d[\d.]*\d)|v?(\d[\d.]*\d) or (less|lower|earlier|greater|higher|later|newer|above)))");
  const auto demand_in = [&](const Message& message) {
    const bool complains =
        is_exception(message) || (message.says_any({"but found", "but you have", "but got"}) &&
                                  !message.says("which is incompatible") && !is_quoted_code(message));
    std::optional<Strings> demand = complains ? kDemand.find(message.text) : std::nullopt;
    return demand &&
                   !matches(demand->front(), "(?i)^(?:cuda|gcc|python|cmake|to|version|driver|capability|nvcc|glibc)$")
               ? demand
               : std::nullopt;
  };
  const Messages messages = c.where([&](const Message& message) { return demand_in(message).has_value(); });
  if (messages.empty()) return;
  const Strings demand = *demand_in(*messages.front());
  const std::string name = lower_case(demand[0]) == "pytorch" ? "torch" : normalised_package_name(demand[0]);
  const std::string in_index = cures_for(c).name_in_index(name);
  const std::string bound = !demand[1].empty() ? (demand[1] == "="          ? "=="
                                                  : demand[1] == "at least" ? ">="
                                                                            : demand[1]) +
                                                     demand[2]
                            : matches(demand[4], "(?i)less|lower|earlier") ? "==" + demand[3] + ".*"
                                                                           : ">=" + demand[3];
  report_python(c, messages,
                fmt::format("a package asks for {}{}, and another version or none is installed", name, bound))
      .advise(fmt::format(
          "{}, or take another release of the package that asks.{}",
          in_index.empty()
              ? "Install that version as its README says"
              : fmt::format("Run `{}`", cures_for(c).pip("install", fmt::format("\"{}{}\"", in_index, bound))),
          remark_on(name)))
      .unsure(kLikely);
}

// While a package is imported it runs no code of the user's. So an error in another package is between those two.
void explain_error_at_import(Case& c) {
  const Messages errors = c.where(is_exception);
  if (errors.empty() || errors.front() != &*std::ranges::find_if(c.log.messages, is_exception)) return;
  const Message& error = *errors.front();
  const std::string callee = calling_package(c, error);
  const std::string other = calling_package(c, error, {callee});
  const std::string caller = other.empty() ? callee : other;
  const auto is_callers_import = [&](const Message& each) {
    return each.log_line < error.log_line && each.says("in <module>") && installed_package_of(each.text) == caller;
  };
  // What a package raises itself has a reason in words.
  const char* kinds = other.empty() ? "^(?:Type|Attribute)Error" : "^(?:Type|Attribute|Runtime|Value|Key)Error";
  if (caller.empty() || !matches(error.text, kinds) || std::ranges::none_of(c.log.messages, is_callers_import)) return;
  const Cures cures = cures_for(c);
  report_python(c, {&error},
                other.empty()
                    ? fmt::format("importing {} fails in its own code, as when this release does not fit this "
                                  "Python or a package that it uses",
                                  caller)
                    : fmt::format("importing {} fails inside {}, as when their versions do not fit", caller, callee))
      .advise(fmt::format("Install the versions that the project's requirements name, or run {}.",
                          upgrade_together(cures, caller, callee)))
      .unsure(kPossible);
}

// An installed package asks an object for a member that its class does not have.
void explain_absent_member(Case& c) {
  const auto package_in = [&](const Message& message) {
    if (!message.says("object has no attribute") || !matches(message.text, R"(Error: '_?[A-Z]\w+' object)") ||
        message.says("'NoneType'"))
      return std::string();
    Paths frames = frames_before(c, message);
    // A torch.nn.Module raises this itself, whoever asked.
    if (!frames.empty() && frames.back().ends_with("nn/modules/module.py")) frames.pop_back();
    return frames.empty() ? "" : installed_package_of(frames.back());
  };
  const Messages messages = c.where([&](const Message& each) { return !package_in(each).empty(); });
  if (messages.empty()) return;
  const std::string package = package_in(*messages.front());
  report_python(c, messages,
                fmt::format("{} uses a member that the installed {} lacks, as when it was written for another version "
                            "of that class's package",
                            package, captured(messages.front()->text, R"('(\w+)' object)")))
      .advise(fmt::format("Install the versions that the project's requirements name, or run {}.",
                          cures_for(c).install(package, "--upgrade")))
      .unsure(kPossible);
}

// The package was found in a checkout, which may also be incomplete.
void report_on_sources(Case& c, const ImportFault& fault) {
  report_python(c, fault.messages,
                fmt::format("the sources of {} have no `{}`: it is in a submodule that was not fetched, is made by the "
                            "build, was left out of the commit, or belongs to another version",
                            fault.top, fault.wanted))
      .advise(
          fmt::format("In that checkout run `git submodule update --init --recursive`, then `{}`, which also replaces "
                      "an installed copy that hides it. If it stays, run `git pull`, or check "
                      "out the version that the project names.",
                      cures_for(c).pip("install", "--no-build-isolation -e .")))
      .unsure(kPossible);
}

void explain(Case& c) {
  explain_moved_member(c);
  report_known(c, kClashes);
  for (const ImportFault& fault : import_faults(c, {ImportCause::kOtherRelease})) {
    const bool is_in_sources =
        fault.moved == nullptr && !fault.place.empty() && installed_package_of(fault.place).empty();
    is_in_sources ? report_on_sources(c, fault) : report_on(c, fault);
  }
  for (const ImportFault& fault : import_faults(c, {ImportCause::kUnknown})) {
    if (fault.wanted != fault.top) continue;
    report_python(
        c, fault.messages,
        fmt::format("the package that `{}` is imported from has no such name, as when it is of another version",
                    fault.top))
        .advise("Upgrade that package, or install the version that the project's requirements name.")
        .unsure(kPossible);
  }
  report_known(c, kMessages);
  explain_demand(c);
  explain_error_at_import(c);
  explain_absent_member(c);
}

const RegisteredPart kPart({"deps/version-mismatch", explain});

}  // namespace gpumake::rules::python_version_mismatch
