#include "rules/python/support/python_log.h"

#include <span>

#include "rules/python/support/known_packages.h"

namespace gpumake {
namespace {

std::span<const Message> messages_up_to(const Case& c, const Message& message) {
  return {c.log.messages.data(), static_cast<size_t>(&message - c.log.messages.data()) + 1};
}

bool log_says_any(const Case& c, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(c.log.messages, [&](const Message& message) { return message.says_any(parts); });
}

Path with_forward_slashes(std::string_view path) { return replace_all(replace_all(path, "\\\\", "/"), "\\", "/"); }

// Python's own form, IPython's two, and that of pytest and rich.
Paths frames_in(const Message& message) {
  if (!message.says_any({"File ", ".py"})) return {};
  static const Pattern kFrame(
      R"re(File "([^"]+)", line \d|^File (\S.*?\.pyx?):\d|^(\S.*?\.py) in [<(\w]|^(?:\xE2\x94\x82 )?(\S+\.py):\d+:? in )re");
  Paths files;
  for (const Strings& frame : kFrame.find_all(message.text)) {
    Path file = with_forward_slashes(join(frame, ""));
    if (!contains_any(file, {"<frozen ", "/importlib/"})) files.push_back(std::move(file));
  }
  return files;
}

bool is_site_of(const PythonEnvironment& python, const Path& site) {
  return std::ranges::any_of(python.search_path,
                             [&](const Path& folder) { return real_path(folder) == real_path(site); });
}

}  // namespace

bool is_python_build(const Case& c) {
  return log_says_any(
      c, {"uilding wheel for", "uilding editable for", "pip-install-", "pip-build-env-", "pip-req-build-",
          "subprocess-exited-with-error", "running build_ext", "running bdist_wheel", "setup.py", "cpp_extension.py",
          "Error building extension", "scikit-build", "build backend", "Build backend", "pip install"});
}

bool is_in_build_script(const Case& c, const Message& message) {
  const Paths frames = frames_before(c, message);
  const auto is_builders = [](const Path& file) {
    return name_of(file) == "setup.py" ||
           contains_any(file, {"build_meta.py", "_in_process.py", "pip-setuptools-caller"});
  };
  if (std::ranges::any_of(frames, is_builders)) return true;
  if (std::ranges::any_of(frames, [](const Path& file) { return file != "<string>"; })) return false;
  if (log_says_any(c, {"metadata-generation-failed"})) return true;
  return log_says_any(c, {"subprocess-exited-with-error", "did not run successfully", "equirements to build",
                          "Failed to build", "Failed building", "egg_info", "uild backend"});
}

bool is_isolated_build(const Case& c) {
  return log_says_any(c, {"pip-build-env-", "Installing build dependencies", "equirements to build", "builds-v0",
                          "get_requires_for_build", "isolated environment", "build-env-"});
}

bool is_quoted_code(const Message& message) {
  return matches(
      message.text,
      R"(^(?:raise [\w.]+(?:\(|$| from )|assert |warnings\.warn\(|warn\(|print\(|logger\.\w+\(|f?"|-*>? ?\d+  ))");
}

bool is_exception(const Message& message) {
  if (!message.says_any({"Error", "Exception", "StopIteration"})) return false;
  if (matches(message.text, R"(^'?(?:[\w.]*(?:Error|Exception)(?::|$)|StopIteration))")) return true;
  return message.level != Message::Level::kWarning && !message.says_any({"Warning", "WARN"}) &&
         !is_quoted_code(message) && matches(message.text, R"([A-Z]\w+Error: \S)");
}

std::string text_before(const Case& c, const Message& message, size_t lines) {
  const size_t count = std::min(lines, messages_up_to(c, message).size() - 1);
  return text_from(c, *(&message - count), count);
}

std::string text_from(const Case& c, const Message& message, size_t lines) {
  std::string text;
  for (const Message* each = &message; each != c.log.messages.data() + c.log.messages.size() && lines-- > 0; ++each)
    text += (text.empty() ? "" : " ") + each->text + (each->detail.empty() ? "" : " " + each->detail);
  return text;
}

std::string last_captured(const Case& c, std::string_view holding, std::string_view pattern) {
  std::string last;
  for (const Message& message : c.log.messages) {
    if (std::string found = message.says(holding) ? captured(message.text, pattern) : ""; !found.empty())
      last = std::move(found);
  }
  return last;
}

Paths frames_before(const Case& c, const Message& message) {
  Paths frames;
  const std::span<const Message> before = messages_up_to(c, message);
  for (auto each = before.rbegin(); each != before.rend(); ++each) {
    const bool is_earlier_exception = &*each != &message && is_exception(*each);
    if (is_earlier_exception && !frames.empty()) break;
    const Paths own = frames_in(*each);
    frames.insert(frames.begin(), own.begin(), own.end());
    if (each->says("Traceback (most recent call")) break;
  }
  return frames;
}

std::string installed_package_of(const Path& file) {
  return captured(with_forward_slashes(file),
                  R"(^.*(?:(?:site|dist)-packages/(?:[^/]+\.egg/)?|/bdist\.[^/]+/egg/)(\w+))");
}

std::string calling_package(const Case& c, const Message& message, const Strings& except) {
  std::string innermost;
  for (const Path& frame : frames_before(c, message)) {
    const std::string package = installed_package_of(frame);
    if (!package.empty() && !has(except, package)) innermost = package;
  }
  return innermost;
}

std::string package_named_in(const Message& message) {
  std::string name = captured(message.text, R"(while importing (\w+)|\b(?:lib)?(\w+)(?:\.[\w-]+)?\.(?:so|pyd|dll)\b)");
  // `fbgemm_gpu_config` is a part of `fbgemm_gpu`.
  while (!name.empty() && (name == "cuda" || known_package(name) == nullptr))
    name.resize(contains(name, "_") ? name.rfind('_') : 0);
  return name == "torch" ? "" : name;
}

std::string package_being_built(const Case& c, const Message& message) {
  // The installer's verdict and its build folder name the package for certain. "Collecting" only comes before.
  static const Pattern kFailed(
      R"((?:Failed (?:building (?:wheel|editable) for|to (?:download and )?build) '?|Failed to (?:fetch wheel|download and build):? '?|)"
      R"((?:wheel|editable|install|develop) for )([\w.-]+)(?:'|==| @| \S+ did not run| did not run|$)|)"
      R"(pip-install-\w+[/\\]+([A-Za-z\d.-]+)[_/\\])");
  static const Pattern kStarted(R"((?:Collecting|Building (?:wheel|editable) for) ([\w.-]+)(?:$|[ \[<>=~!]))");
  for (const Message& each : c.log.messages) {
    const auto name =
        each.says_any({"Failed ", "did not run", "pip-install-"}) ? kFailed.find(each.text) : std::nullopt;
    if (name) return normalised_package_name(join(*name, ""));
  }
  std::string latest;
  for (const Message& each : messages_up_to(c, message)) {
    if (each.says_any({"Obtaining file:", "Processing ", " git+", "Successfully installed"})) latest.clear();
    if (const auto name = each.says_any({"Collecting ", "Building "}) ? kStarted.find(each.text) : std::nullopt)
      latest = normalised_package_name(name->front());
  }
  return latest;
}

namespace {

// The names that an installer looked up in the index, and found.
Strings names_found_in_index(const Case& c) {
  static const Pattern kFound(
      R"(Collecting ([\w.-]+)(?:\[\S*\])?(?:$|[<>=~!]| \(from)|(?:Downloading|Using cached) (?:\S+/)?([A-Za-z][\w.-]*?)-\d[\w.]*\.tar\.gz|)"
      R"(Failed to (?:download and )?build:? '([\w.-]+)==|sdists-v\d+/pypi/([\w.-]+)/)");
  Strings names;
  for (const Message& message : c.log.messages) {
    if (!message.says_any({"Collecting ", ".tar.gz", "Failed to ", "sdists-v"})) continue;
    if (const auto found = kFound.find(message.text)) add_once(names, normalised_package_name(join(*found, "")));
  }
  return names;
}

// What to give pip to try the failed install again. Empty when the log does not tell.
std::string install_target(const Case& c, const Message& message) {
  const Cures cures = cures_for(c);
  std::string package = package_being_built(c, message);
  if (has(names_found_in_index(c), package)) return package;
  const std::string url = last_captured(c, "git+", R"((?:Collecting|install) .*?(git\+https://[\w./@#=+-]+))");
  if (!url.empty()) return cures.quoted(url);
  if (!log_says_any(c, {"pip-install-", "pip-req-build-", ".tar.gz", "sdists-v"})) {
    if (log_says_any(c, {"Obtaining file:"})) return "-e .";
    const std::string folder = last_captured(c, "Processing .", R"(Processing (\.[/\\][\w./\\-]+)$)");
    if (!folder.empty()) return cures.quoted(folder);
    if (log_says_any(c, {"Processing /", " @ file:", "python setup.py install", "running install"})) return ".";
  }
  const std::string known = cures.name_in_index(package);
  return known == package ? known : "";
}

}  // namespace

std::string install_again(const Case& c, const Message& message, const Retry& retry) {
  const Cures cures = cures_for(c);
  const std::string target = install_target(c, message);
  const std::string in_front = cures.with_settings(retry.settings, retry.picks_toolkit ? "gpumake exec -- " : "");
  if (!target.empty())
    return fmt::format("`{}{}`", in_front,
                       cures.pip("install", retry.options.empty() ? target : retry.options + " " + target));
  Strings changes;
  if (!in_front.empty()) changes.push_back(fmt::format(" with `{}` in front", trim(in_front)));
  // PyTorch's `load` builds while the program runs.
  if (log_says_any(c, {"Error building extension", "torch_extensions"}) &&
      !log_says_any(c, {"setup.py", "pip install"}))
    return "the program again" + join(changes, "");
  if (!retry.options.empty()) changes.push_back(fmt::format(" with `{}`", retry.options));
  return "the same `pip install` again" + join(changes, " and");
}

std::string build_again(const Case& c, const Message& message) {
  return install_again(c, message, {.options = "--no-build-isolation"});
}

std::string advice_on_toolkit(const Case& c, const Message& message, const std::string& cuda) {
  const std::string toolkit = cuda.empty() ? "a toolkit of PyTorch's CUDA version" : "CUDA " + cuda;
  if (c.log.facts.is_windows)
    return fmt::format("Install {}, set CUDA_HOME to its folder, and run {}.", toolkit, build_again(c, message));
  return fmt::format("Run {}. That sets CUDA_HOME to {}, or prints the command that installs it.",
                     install_again(c, message, {.options = "--no-build-isolation", .picks_toolkit = true}), toolkit);
}

const PythonEnvironment* failed_environment(const Case& c) {
  static const Pattern kSite(R"re((?:^|["'(]|\s|-I)((?:/|[A-Z]:[/\\])[^"'(),:\n]*?(?:site|dist)-packages)\b)re");
  std::set<Path> sites;
  bool has_own_file = false;
  for (const Message& message : c.log.messages) {
    for (const Strings& site : message.says("-packages") ? kSite.find_all(message.text) : std::vector<Strings>()) {
      if (!contains_any(site[0], {"build-env-", "builds-v0", " -"})) sites.insert(with_forward_slashes(site[0]));
    }
    for (const Path& frame : message.says("File ") ? frames_in(message) : Paths())
      has_own_file = has_own_file || (is_absolute(frame) && is_within(frame, current_folder()) && exists(frame));
  }
  if (sites.empty() ? !has_own_file : std::ranges::none_of(sites, exists)) return nullptr;
  const PythonEnvironment* python = active_python_environment();
  if (python == nullptr) return nullptr;
  // A container's or a distribution's folder has the same name on other machines, so the files must be here too.
  for (const Message& message : c.log.messages) {
    for (const Path& frame : message.says("-packages") ? frames_in(message) : Paths()) {
      if (!contains_any(frame, {"build-env-", "builds-v0"}) && is_absolute(frame) && !exists(frame)) return nullptr;
    }
  }
  const auto is_ours = [&](const Path& site) { return is_site_of(*python, site); };
  return sites.empty() || std::ranges::any_of(sites, is_ours) ? python : nullptr;
}

std::string version_of_package(const Case& c, const std::string& package) {
  if (const PythonEnvironment* python = failed_environment(c)) {
    if (package == "torch" && python->torch) return python->torch->version;
    const Distribution* named = python->named(package);
    if (const Distribution* here = named != nullptr ? named : python->providing(package)) return here->version;
  }
  const std::string name = replace_all(Pattern::quote(normalised_package_name(package)), "\\-", "[-_]");
  const std::string said = package == "torch" ? "(?:py)?torch" : name;
  // What an installer did, then what a person or a script printed.
  const Pattern told(fmt::format(
      R"((?i)(?:Successfully installed.* {0}-|already satisfied: {0}\b[^-_].*\(|^\+ {0}==|(?:^|\] ){1}(?: {{2,}}| ?[:=]=? ?)|)"
      R"((?:^|[^\w-]){1}(?:\.__version__| version)\W+|(?:^|[^\w-]){1}[ -](?:\()?)(\d+\.\d+(?:\.\d+)?(?:\.?(?:post|dev|a|rc)\d+)?(?:\+[\w.]*\w)?)(?:$|[\s)',]))",
      name, said));
  std::string latest;
  for (const Message& message : c.log.messages) {
    if (message.says_any({"ninstall", "Collecting", "requires", "depends on", " - "})) continue;
    const bool answers_question = &message != c.log.messages.data() && (&message - 1)->says(package + ".__version__");
    const std::string answer = answers_question ? captured(message.text, R"(^(?:Out\S+ )?'?(\d+\.\d[\w.+]*))") : "";
    const std::string had = package == "torch" ? captured(message.text, R"(PyTorch .*\(you have (\d[\w.+]*))") : "";
    const std::optional<Strings> found = told.find(message.text);
    if (found || !answer.empty() || !had.empty()) latest = !had.empty() ? had : found ? found->front() : answer;
  }
  return latest;
}

std::optional<Version> version_of_python(const Case& c) {
  if (const PythonEnvironment* python = failed_environment(c)) return python->version.release();
  static const Pattern kVersion(R"((?:[/\\][Pp]ython|-cp|cpython-|^Python |python=)3\.?(\d\d?)(?:[-/\\. ]|$))");
  const bool has_refused_wheel = c.log.saying("not a supported wheel") != nullptr;
  for (const Message& message : c.log.messages) {
    if (const auto found =
            message.says_any({"ython", "-cp3"}) && !message.says("abi3") && !(has_refused_wheel && message.says(".whl"))
                ? kVersion.find(message.text)
                : std::nullopt)
      return Version{3, to_int(found->front()).value_or(0)};
  }
  return std::nullopt;
}

Cures cures_for(const Case& c) {
  const bool uses_uv = log_says_any(c, {"uv pip ", "uv sync", "uv add ", "builds-v0",
                                        "No solution found when resolving", "The build backend returned an error"});
  return {failed_environment(c), uses_uv, c.log.facts.is_windows, version_of_package(c, "torch"),
          names_found_in_index(c)};
}

}  // namespace gpumake
