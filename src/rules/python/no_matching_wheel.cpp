#include "rules/dependency/support.h"
#include "rules/python/support/import_fault.h"
#include "rules/python/support/known_packages.h"

namespace gpumake::rules::python_no_matching_wheel {

constexpr const char* kOtherPython =
    "Make an environment with such a Python, which `uv venv --python` can fetch, or take another release.";
constexpr const char* kNvidiasPythons =
    "Use Linux or WSL 2, and a Python that it has wheels for, as in `uv venv --python 3.10` or 3.12.";
constexpr const char* kOtherChannel =
    "Add `-c conda-forge` or its maker's channel, loosen the version, or use pip. Many GPU packages have builds only "
    "for Linux "
    "on "
    "x86-64, so Windows needs WSL 2.";
constexpr const char* kConda =
    "Make an environment with a Python that it has builds for (`conda search --info` lists them), add its maker's "
    "channel with `-c`, or use pip.";

constexpr KnownMessage kMessages[] = {
    {".whl is not a", R"(([\w.+-]+\.whl) is not a(?: supported|$))", "{1} is for another Python or platform",
     "Take the wheel whose name has one of the tags that `python -m pip debug --verbose` lists."},
    {"requires a different Python", R"('?([\w.-]+)'? requires a different Python: ([\d.]+) not in '([^']+)')",
     "{1} needs Python {3}, and this is {2}", kOtherPython},
    {"UnsatisfiableError", R"(- (?:\S+::)?([\w.-]+)\S* -> python)",
     "the channels have no build of {1} for this environment's Python", kConda},
    {"PackagesNotFoundError", R"(- ([\w.=*<>-]+))", "the channels have no {1} for this platform", kOtherChannel},
    {"ResolvePackageNotFound", R"(- ([\w.=*<>-]+))", "the channels have no {1} for this platform",
     "Drop the build string or the version from environment.yml, or add its maker's channel. A file that was exported "
     "on one system does not fit another."},
    {"nothing provides ", R"(nothing provides (?:requested )?(\S+))", "the channels have no {1} for this platform",
     kOtherChannel},
    {"UnsatisfiableError", R"(nothing provides (?:requested )?(\S+))", "the channels have no {1} for this platform",
     kOtherChannel},
    {"UnsatisfiableError", "", "the channels have no builds that fit each other and this environment", kConda, kLikely},
    {"Could not solve for environment specs", R"(([\w.-]+)[^a-z]* does not exist)",
     "the channels have no {1} for this platform", kOtherChannel},
    {"Could not solve for environment specs", "",
     "the channels have no builds that fit each other and this environment", kConda, kLikely},
    {"doesn't have a source distribution or wheel for the current platform", R"('([\w.=+-]+))",
     "{1} has no wheel for this Python and platform", kOtherPython},
    {"No solution found when resolving", R"(([\w.=<>+-]+)\s+ha(?:s|ve)\s+no\s+wheels\s+with\s+a\s+matching\s+platform)",
     "{1} has no wheel for this platform",
     "Use one that it has wheels for. If those are `manylinux` ones, this glibc is too old: use a newer container."},
    {"No solution found when resolving", R"(([\w.=<>+-]+)\s+ha(?:s|ve)\s+no\s+wheels\s+with)",
     "{1} has no wheel for this Python and platform", kOtherPython},
    {"No solution found when resolving", R"(there\s+(?:is|are)\s+no\s+versions?\s+of\s+([\w.=<>+-]+))",
     "the index has no version {1}", "Loosen the pin, or add the index that has it with `--extra-index-url`."},
    {"No solution found when resolving", R"(([\w.-]+)\s+was\s+not\s+found\s+in\s+the)", "the index has no package {1}",
     "Check the name, or add its maker's index with `--extra-index-url`."},
    {"No solution found when resolving", R"(does\s+not\s+satisfy\s+Python([\d.,<>=]*\d))",
     "a requirement needs Python{1}", kOtherPython},
    {"Unable to find installation candidates for", R"(for ([\w.-]+))", "{1} has no wheel for this Python and platform",
     kOtherPython},
    {"Could not find suitable distribution for", R"(parse\('([\w.-]+))",
     "setup.py requires {1}, which is not installed and has no file in the index for this Python",
     "Install {1} first, as the project's README says. Then run `{install} .` in place of setup.py.", kLikely},
    {"has inconsistent name", R"(expected '([\w.-]+)', but ?metadata has '([\w.-]+-cu(?:da)?\d+x?)')",
     "{1} is published under a name for each CUDA, such as {2}", "Run `{install} {2}`, with the number of your CUDA.",
     kLikely},
    {"has inconsistent name", R"(expected '([\w.-]+)', but ?metadata has '(?:[^uU]|.[^nN]))",
     "{1} has no wheel for this Python and platform, and its source archive is another package's",
     "Use a Python and platform that it has wheels for, or install it with conda.", kLikely},
    {"Could not fetch URL", R"(/([\w.-]+)/: 40[34] Client Error)", "the index that pip was given has no {1}",
     "`--index-url` hides every other index. Leave it out, or name the one that the package's README gives.", kLikely},
    {"HTTP Error 404", "(?:nvidia|wheel)_stub", "NVIDIA has no wheel of {package} for this Python and platform",
     kNvidiasPythons, kLikely},
    {"HTTP Error 404", "^urllib.error.HTTPError",
     "the build of {package} finds no prebuilt file for these versions of Python, PyTorch and CUDA",
     "Take versions that its releases have a wheel for, or build it: {rebuild}.", kPossible},
    {"placeholder wheel", "", "the index has only a placeholder for {package}",
     "Run `{uninstall} {package}`, then {rebuild}."},
    {"RuntimeError: Bad params", "", "NVIDIA has no wheel of {package} for this Python and platform", kNvidiasPythons,
     kLikely},
    {"PackagesNotFoundError", "not available from", "the channels do not have a package for this platform",
     kOtherChannel, kLikely},
    {"Error: ",
     R"((?i)^\S*Error: [^.]{0,40}(?:unsupported cuda version|cuda version \S+ is not supported|no (?:pre-?built|precompiled) (?:wheel|binar)))",
     "{package} has no build for this version of CUDA",
     "Run {upgrade}, or use a toolkit and a PyTorch of a CUDA that it lists.", kLikely},
    {"Didn't find wheel for", "", "NVIDIA has no wheel of {package} for this Python and platform", kNvidiasPythons,
     kLikely},
};

// Alone this is no failure: pip says it of any release that it passes over.
constexpr KnownMessage kIgnoredReleases[] = {
    {"ERROR: Ignored the following versions that require", R"(.*Requires-Python ((?:, ?|[\w.<>=!~*])+))",
     "the releases that pip ignored need Python {1}, and this is another", kOtherPython, kPossible},
};

// NVIDIA's packages are wheels on its own index, and on the public one archives that only fetch or name them.
bool is_nvidias_stub(const std::string& name) {
  return matches(name, R"(^(?:nvidia-(?:cu|dali|nccl|tensorrt|tensorflow)|tensorrt)|-cu1\d$)");
}

bool is_named_for_cuda(const std::string& name) {
  return matches(name, R"(^nvidia[-_]|[-_](?:cu|cuda)\d+x?$|[-_]gpu$)");
}

// Wheels name the oldest glibc that they run on, and those for GPUs have asked for 2.28 since about 2024.
bool has_old_glibc(Case& c) {
  return log_mentions(c, R"(glibc-?2\.(?:1\d|2[0-7])\b|\.el7\.|platform tag \(e\.g\., .manylinux_2_(?:1\d|2[0-7])_)");
}

// Wheels come late for a new Python, and stop for an old one.
std::string advice_on_python(const Case& c) {
  const std::optional<Version> python = version_of_python(c);
  const bool is_old_pip = c.log.saying("(from versions: )") != nullptr;
  return fmt::format(
      "{} a 64-bit Python that it has wheels for, most often {} (`uv venv --python 3.{}`). Many GPU packages have them "
      "only for Linux on x86-64, so Windows needs WSL 2, and a Jetson NVIDIA's own wheels for its JetPack. Recent ones "
      "need glibc 2.28 or later.",
      is_old_pip ? fmt::format("Run `{}`, since an old pip does not take new wheels, and use",
                               cures_for(c).pip("install", "--upgrade pip"))
                 : "Use",
      python && python->minor >= 9 ? "an older one" : "one that is neither old nor new",
      python && python->minor >= 9 ? python->minor - 1 : 10);
}

std::string advice_without_versions(const Case& c, const std::string& name) {
  const Cures cures = cures_for(c);
  // The user or a requirement gave this name to pip, so it is no guess.
  const std::string plainly =
      cures.source_of(name).empty() ? fmt::format("`{}`", cures.pip("install", name)) : cures.install(name);
  if (c.log.saying("Looking in links") != nullptr && c.log.saying("--no-index") != nullptr)
    return fmt::format(
        "`--no-index` hides the package index, so the links must hold a wheel for this Python. If {0} is an "
        "ordinary dependency, install it first: {1}.",
        name, plainly);
  // A mirror has what the public index has.
  const std::string index = last_captured(c, "install", R"(pip3? install .*(?: -i| --index-url)[ =]+(\S+))");
  if (!index.empty() && !matches(index, R"((?:mirror|tuna|douban|ustc|pypi\.org)\S*/simple)"))
    return fmt::format(
        "`-i` and `--index-url` hide every other index, and that one has none. If {} is a public package, run {}.{} If "
        "it is the right index: {}",
        name, plainly, remark_on(name), advice_on_python(c));
  if (matches(name, R"(^cupy[-_]cuda\d*$)"))
    return fmt::format(
        "That name has wheels only for old Pythons, and none for macOS. Run `{}`, with the major version of your CUDA.",
        cures.pip("install", "cupy-cuda12x"));
  const KnownPackage* known = known_package(name);
  if (known != nullptr && !known->is_in_index() && known->repository.empty() && !known->remark.empty())
    return std::string(known->remark);
  if (known != nullptr && !known->is_in_index()) return fmt::format("Run {}.{}", cures.install(name), remark_on(name));
  if (known != nullptr && known->name != normalised_package_name(name))
    return fmt::format("Run {}.{} If that fails too: {}", cures.install(name), remark_on(name), advice_on_python(c));
  if (!remark_on(name).empty()) return std::string(trim(remark_on(name))) + " " + advice_on_python(c);
  if (known != nullptr || is_named_for_cuda(name) || c.log.saying("pip subprocess to install") != nullptr)
    return fmt::format("{} If the command has `--no-index` or `--index-url`, first run {}.", advice_on_python(c),
                       plainly);
  const std::string if_not_in_index = fmt::format(
      "If it is one of the project's own extensions, no index has it: run `{}` in the folder that has its "
      "setup.py. Otherwise check the name, and use its maker's own index or repository.",
      cures.pip("install", "--no-build-isolation ."));
  // `pip freeze` lists a project's own extensions too, each with its version.
  if (c.log.saying(name + "==") != nullptr)
    return fmt::format("{} If the index has it: {}", if_not_in_index, advice_on_python(c));
  return fmt::format("{} {}", advice_on_python(c), if_not_in_index);
}

// Where pip found no version at all, the name or the system may tell why.
bool explain_by_name(Case& c, const Messages& messages, const std::string& name) {
  const Cures cures = cures_for(c);
  const KnownPackage* meant = known_package(name) == nullptr ? known_package_spelt_like(name) : nullptr;
  if (meant != nullptr) {
    report_python(c, messages, fmt::format("the package is named {}, not {}", meant->name, name))
        .advise(fmt::format("Run {}.", cures.install(std::string(meant->name))))
        .unsure(kLikely);
  } else if (installs_everywhere(normalised_package_name(name))) {
    report_python(c, messages,
                  fmt::format("pip did not look for {} in the public index: `--no-index` or `--index-url` hides that, "
                              "or it cannot be reached",
                              name))
        .advise(fmt::format("Run `{}` without those options, then {}.", cures.pip("install", name),
                            install_again(c, *messages.front(), {.options = "--no-build-isolation"})))
        .unsure(kLikely);
  } else if (has_old_glibc(c)) {
    report_python(c, messages, fmt::format("this system's glibc is too old for the wheels of {}", name))
        .claim(c.saying({"No solution found when resolving"}))
        .advise("Use a container or a system with a newer one, or install it with conda, or take an older release.")
        .unsure(kLikely);
  } else if (is_nvidias_stub(name) && c.log.saying("pypi.nvidia.com") == nullptr) {
    report_python(c, messages, fmt::format("the index has no wheel of {} for this Python and platform", name))
        .advise(fmt::format("NVIDIA has its own: run `{}`. If that has none either: {}",
                            cures.pip("install", "--extra-index-url https://pypi.nvidia.com " + name), kNvidiasPythons))
        .unsure(kLikely);
  } else {
    return false;
  }
  return true;
}

bool wants_later_release(const std::string& wanted, const std::string& latest) {
  const std::optional<Version> pinned = Version::parse(captured(wanted, R"(==(\d+\.\d+))"));
  const std::optional<Version> last = Version::parse(captured(latest, R"(^(\d+\.\d+))"));
  return pinned && last ? *pinned > *last : contains(wanted, ">") && !contains(wanted, "<");
}

std::string range_of(const Strings& versions) {
  return versions.size() == 1 ? versions.front() : fmt::format("{} to {}", versions.front(), versions.back());
}

void explain_pip(Case& c) {
  const Messages messages = c.saying(
      {"Could not find a version that satisfies", "Could not find a final version", "No matching distribution found"});
  // pip discarded what it had found, and has said why.
  if (messages.empty() || (messages.front()->says("(unavailable)") && c.log.saying("metadata has") != nullptr)) return;
  const std::string text = text_from(c, *messages.front(), 2);
  const std::string wanted = captured(text, R"((?:the requirement|found for) ([\w.\[\],<>=!~+*-]+))");
  const std::string name = captured(wanted, R"(^([\w.-]+))");
  const Strings versions = split(captured(text, R"(from versions: (\d[^)]*))"), ", ");
  const std::optional<Version> python = version_of_python(c);
  const std::string for_python =
      fmt::format("for {} on this platform", python ? "Python " + python->text() : "this Python");
  const std::string build = captured(wanted, R"(\+(cu\d+|cpu)\b)");
  const bool has_versions = !versions.empty() || !build.empty();
  const bool has_none = !has_versions && (wanted == name || matches(text, R"(from versions: (?:none)?\))"));
  if (has_none && explain_by_name(c, messages, name)) return;
  Report& report =
      report_python(c, messages,
                    has_versions ? fmt::format("the index has no version {} {}", wanted, for_python)
                                 : fmt::format("pip finds no wheel or source of {} {}", wanted, for_python));
  report.claim(c.saying({"Ignored the following"}));
  const KnownPackage* known = known_package(name);
  if (has_none && known == nullptr && !is_named_for_cuda(name))
    report.finding.message += ": the index does not have that name, or has it only for others";
  const std::string needed_python =
      last_captured(c, "require a different python", R"(.*Requires-Python ((?:, ?|[\w.<>=!~*])+))");
  if (!build.empty() && !is_one_of(name, {"torch", "torchvision", "torchaudio"})) {
    report
        .advise(
            "Such builds are on the maker's own page of wheels, each for a few versions of Python and PyTorch. Name "
            "the page for yours with `-f`, or drop the `+` part and build it.")
        .unsure(kLikely);
  } else if (!build.empty()) {
    report.advise(fmt::format(
        "Such builds are in PyTorch's own index, each for a few versions of Python: `{}`.",
        cures_for(c).pip("install",
                         fmt::format("\"{}\" --extra-index-url https://download.pytorch.org/whl/{}", wanted, build))));
  } else if (!versions.empty() && matches(versions.back(), R"(^0\.0\.[01]\b)")) {
    report
        .advise(
            "The index has only a placeholder. Add its maker's index or page of wheels, as its README says. If you "
            "did, it has no wheel for this Python and platform.")
        .unsure(kLikely);
  } else if (!versions.empty() &&
             std::ranges::all_of(versions, [](const std::string& version) { return contains(version, "+"); })) {
    // The public index takes no version with a `+`.
    report
        .advise(fmt::format("pip saw only the builds of one site or maker ({}). Take one of them, or remove what "
                            "hides the public index from the command and from `pip config list`.",
                            range_of(versions)))
        .unsure(kLikely);
  } else if (versions.empty() || (known != nullptr && !known->is_in_index())) {
    // pip lists the releases that it ignored of every package, and not of this one alone.
    report
        .advise(
            advice_without_versions(c, name) +
            (needed_python.empty()
                 ? ""
                 : fmt::format(" If the releases that pip ignored are its own, they need Python {}.", needed_python)))
        .unsure(kLikely);
  } else if (is_one_of(name, {"torch", "torchvision", "torchaudio"}) && versions.back().starts_with("0.1.")) {
    report.advise(fmt::format("For this system it is only in PyTorch's own index, and only for a 64-bit Python: `{}`.",
                              cures_for(c).install_torch_for({})));
  } else if (wants_later_release(wanted, versions.back())) {
    report
        .advise(fmt::format("For this Python it stops at {}. Make an environment with a newer one, as in `uv venv "
                            "--python 3.11`, or add its maker's index.{}",
                            versions.back(), remark_on(name)))
        .unsure(kLikely);
  } else {
    report.advise(
        fmt::format("Loosen the pin to a version that it has ({}), or use a Python that the pinned one was "
                    "made for.{}",
                    range_of(versions), remark_on(name)));
  }
  if (name == "install")
    report.advise("pip took the word `install` for a package: the command has `pip install` twice.").unsure(kLikely);
  if (const std::string makers = cures_for(c).install_makers_build(name); !makers.empty())
    report.finding.advice += fmt::format(" Its maker's builds: {}.", makers);
}

// Makers reserve a name with an empty release, which pip takes where no real one fits.
void explain_empty_release(Case& c) {
  for (const ImportFault& fault : import_faults(c, {ImportCause::kOtherRelease})) {
    const std::string version = version_of_package(c, fault.top);
    if (!matches(version, R"(^0\.0\.[01]\.?dev)")) continue;
    report_python(
        c, fault.messages,
        fmt::format("{} {} is an empty release, which pip takes when none has a wheel for this Python and platform",
                    fault.top, version))
        .advise(
            "Use a system and a Python that it has wheels for, such as Linux on x86-64 or WSL 2, or install it as its "
            "README says.")
        .unsure(kLikely);
  }
}

// Or they reserve it with a source archive whose setup.py only raises an error.
void explain_refusing_archive(Case& c) {
  const bool is_first_release = !last_captured(c, ".tar.gz", R"(-(0\.0\.[01])(?:\.\w+)?\.tar\.gz)").empty();
  const Messages messages = c.where([&](const Message& each) {
    if (each.says_any({"placeholder project", "placeholder package", "open(\"ERROR.txt\""})) return true;
    return is_exception(each) && is_in_build_script(c, each) &&
           (each.says("should not be installed") || (is_first_release && contains(text_before(c, each, 1), "raise ")));
  });
  if (messages.empty()) return;
  std::string package = last_captured(c, ".tar.gz", R"(.*[ /]([A-Za-z][\w.-]*?)-\d[\w.]*\.tar\.gz)");
  if (package.empty()) package = package_being_built(c, *messages.front());
  const Cures cures = cures_for(c);
  const bool is_nvidias = c.log.saying("NVIDIA Python Package Index") != nullptr || is_nvidias_stub(package);
  const std::string makers =
      is_nvidias && !package.empty()
          ? fmt::format("`{}`", cures.pip("install", "--extra-index-url https://pypi.nvidia.com " + package))
          : cures.install_makers_build(package);
  const std::string first = makers.empty()
                                ? "Upgrade pip, and add its maker's index with `--extra-index-url` as its README says."
                                : fmt::format("Run {}.", makers);
  report_python(c, messages,
                fmt::format("pip found no wheel of {} that fits, and took the placeholder that reserves its name",
                            package.empty() ? "the package" : package))
      .claim(c.where([](const Message& each) { return is_exception(each) && each.says("RuntimeError"); }))
      .advise(fmt::format("{} If you did, none fits this Python and platform, or the other requirements. {}", first,
                          kNvidiasPythons))
      .unsure(kLikely);
}

// Whatever stopped that build, it was not meant to happen.
void explain_needless_build(Case& c) {
  std::string package;
  const auto failed = std::ranges::find_if(c.log.messages, [&](const Message& each) {
    if (each.says_any({"Collecting ", ".tar.gz"}))
      package = normalised_package_name(
          captured(each.text, R"((?:Downloading|Using cached) (?:\S+/)?([A-Za-z][\w.-]*?)-\d[\w.]*\.tar\.gz)"));
    return (has_own_wheels(package) || is_nvidias_stub(package)) &&
           each.says_any({" ... error", "status 'error'", "subprocess-exited-with-error", "Command errored out"});
  });
  if (failed == c.log.messages.end() || c.log.saying("ERROR.txt") != nullptr) return;
  const Cures cures = cures_for(c);
  if (is_nvidias_stub(package)) {
    report_python(c, {&*failed},
                  fmt::format("pip found no wheel of {}, and took the placeholder that the index has for it", package))
        .advise(fmt::format("Run `{}`. If you did, NVIDIA has none for this Python and platform. {}",
                            cures.pip("install", "--extra-index-url https://pypi.nvidia.com " + package),
                            kNvidiasPythons))
        .unsure(kPossible);
    return;
  }
  report_python(
      c, {&*failed},
      fmt::format("pip finds no wheel of this release of {} for this Python and platform, and its sources do not build",
                  package))
      .advise(
          fmt::format("Run `{}`, then `{}`. If there is none, use an older Python, as in `uv venv --python 3.10`.{}",
                      cures.pip("install", "--upgrade pip"),
                      cures.pip("install", fmt::format("--only-binary {0} {0}", package)), remark_on(package)))
      .unsure(kPossible);
}

// pip shows nothing while it compiles, so people take it for hung.
void explain_cancelled_build(Case& c) {
  const Messages messages = c.where([&](const Message& each) {
    return each.says("Operation cancelled by user") && contains(text_before(c, each, 2), "Building wheel for");
  });
  if (messages.empty()) return;
  const std::string package = package_being_built(c, *messages.front());
  const std::string makers = cures_for(c).install_makers_build(package);
  report_python(
      c, messages,
      fmt::format("no wheel of {} fits, so pip was compiling it, which can take an hour and shows nothing", package))
      .advise(fmt::format(
          "{}Run `{}`, then {} to see it work.",
          makers.empty() ? "" : fmt::format("Its maker's wheels need no build: {}. Or wait for it. ", makers),
          cures_for(c).pip("install", "ninja"),
          install_again(c, *messages.front(), {.options = "-v --no-build-isolation"})))
      .unsure(kLikely);
}

void explain(Case& c) {
  explain_cancelled_build(c);
  explain_refusing_archive(c);
  explain_needless_build(c);
  explain_empty_release(c);
  explain_pip(c);
  report_known(c, kMessages);
  report_known(c, kIgnoredReleases);
}

const Registered kRule({
    .id = "python/no-matching-wheel",
    .cause = "The index or channel has no file of that version for this Python and platform, or `--no-index` hides it.",
    .repair = "Use a Python that has wheels, the maker's own index, or the sources. Loosen the pin.",
    .avoid = "Changing CUDA; upgrading pip because its notice stands next to the error; a package of a similar name.",
    .explain = explain,
});

}  // namespace gpumake::rules::python_no_matching_wheel
