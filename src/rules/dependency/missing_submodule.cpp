#include "environment/checkout.h"
#include "project/cmake/cmake_project.h"
#include "rules/dependency/needs.h"
#include "rules/support/build_files.h"

namespace gpumake::rules::deps_missing_submodule {

constexpr std::string_view kFromZip =
    "A ZIP download has no submodules: get the project with `git clone --recursive` instead.";

std::string advice_for(const Submodule& submodule) {
  return submodule.is_in_clone ? "Run `git submodule update --init --recursive`, or `gpumake fix --submodules`."
                               : std::string(kFromZip);
}

// The file or folder that a build tool misses; or empty.
Path missed_path(const Message& message) {
  if (!message.is_error() || message.kind == Kind::kMissingHeader) return "";
  if (!message.says_any({"CMake Error", "No rule to", "no known rule", "No such file"})) return "";
  const Path path = captured(
      message.text,
      R"re(source directory:? (\S+) does not contain a CMakeLists|given source "([^"]+)" which is not an existing|)re"
      R"re(Cannot find source file: (\S+)|could not find (?:load|requested) file: (\S+)|)re"
      R"re((?:target|error:) [`']([^']+)'(?:, needed by|\.  ?Stop)|Error: File (\S+) does not exist|non-empty directory: (\S+)|(\S+): No such file)re");
  return replace_all(path, "\\", "/");
}

// The folder of the command's include path that is named like the header's library, as third_party/glm is.
Path vendor_folder_for(Case& c, const Message& message) {
  if (is_in_vendor_folder(message.subject)) return folder_of(message.subject);
  const Step* step = c.command_of(message);
  const std::string library = lower_case(stem_of(message.subject.substr(0, message.subject.find('/'))));
  for (const Word& word : step == nullptr ? Words() : step->values("-I")) {
    Path folder = replace_all(word.text(), "\\", "/");
    if (is_in_vendor_folder(folder) && !contains(folder, "site-packages") &&
        has(split(lower_case(folder), "/"), library))
      return folder;
  }
  return "";
}

bool leads_into(const Path& path, const Submodule& submodule) {
  return contains("/" + path + "/", "/" + submodule.folder + "/") ||
         (submodule.repository != "." &&
          contains(path + "/", relative_to(submodule.folder, submodule.repository) + "/"));
}

bool would_hold(Case& c, const Submodule& submodule, const Message& message) {
  if (message.kind != Kind::kMissingHeader) {
    const Path path = missed_path(message);
    return !path.empty() &&
           (leads_into(path, submodule) || leads_into(in_folder(folder_of(message.location.file), path), submodule));
  }
  const std::string name = lower_case(name_of(submodule.folder));
  const Provider* provider = provider_of_header(message.subject);
  if (has(split(lower_case(message.subject), "/."), name) ||
      (provider != nullptr && provider == provider_of_package(name)))
    return true;
  // Some other package's header is no sign of this one.
  const Step* step = provider == nullptr ? c.command_of(message) : nullptr;
  return step != nullptr && std::ranges::any_of(step->values("-I"), [&](const Word& folder) {
           return leads_into(folder.text(), submodule);
         });
}

void report_seen_empty(Case& c, const std::vector<Submodule>& empty) {
  for (const Submodule& submodule : empty) {
    const Messages errors =
        c.where([&](const Message& each) { return each.is_error() && would_hold(c, submodule, each); });
    if (!errors.empty())
      c.report(errors, fmt::format("the submodule {} is not checked out", submodule.folder))
          .advise(advice_for(submodule))
          .with_follow_ons();
  }
}

// With only the log, the shape of the path has to tell.
void report_suspected(Case& c) {
  Path first;
  const Messages errors = c.where([&](const Message& message) {
    const Path path = message.kind == Kind::kMissingHeader ? vendor_folder_for(c, message) : missed_path(message);
    const bool is_empty_folder =
        message.says_any({"does not contain a CMakeLists", "No download info"}) || contains(path, "-NOTFOUND/");
    if (path.empty() || (!is_empty_folder && !is_in_vendor_folder(path + "/"))) return false;
    // An object or a library is one that the build should have made; and a checkout at hand would have shown it.
    if (matches(path, R"(\.(?:o|a|so|lib|obj)$)") ||
        (is_at_hand(c, message) && !exists(".gitmodules") && exists(".git")))
      return false;
    if (message.kind == Kind::kMissingHeader && !c.files().files_named(name_of(message.subject)).empty()) return false;
    if (first.empty()) first = path;
    return true;
  });
  if (errors.empty()) return;
  c.report(errors, fmt::format("the build needs {}, which looks like a submodule that is not checked out", first))
      .advise(fmt::format("Run `git submodule update --init --recursive` in the project. {}", kFromZip))
      .unsure(kLikely, "see whether .gitmodules lists that folder.")
      .with_follow_ons();
}

// GitHub names the folder of a ZIP download after the branch.
void report_in_download(Case& c) {
  const Messages errors = c.where([](const Message& message) {
    if (message.kind != Kind::kMissingHeader || !matches(message.location.file, R"(\w-(?:main|master)/)")) return false;
    return is_often_bundled(provider_of_header(message.subject));
  });
  if (errors.empty() || is_at_hand(c, *errors.front())) return;
  c.report(errors, fmt::format("{} is missing from what looks like a ZIP download, which has no submodules",
                               errors.front()->subject))
      .advise(
          sentences({"Get the project with `git clone --recursive`. If it has no .gitmodules, it needs the package.",
                     install_advice(c, *provider_of_header(errors.front()->subject))}))
      .unsure(kLikely)
      .with_follow_ons();
}

// A header of a library is missed by another header of a copy of that library inside the project.
void report_partial_copy(Case& c) {
  const Messages errors = c.where([](const Message& message) {
    const size_t slash = message.subject.find('/');
    return message.kind == Kind::kMissingHeader && slash != std::string::npos && !message.subject.ends_with(".pb.h") &&
           provider_of_header(message.subject) != nullptr && is_in_vendor_folder(message.location.file) &&
           contains(message.location.file, "/" + message.subject.substr(0, slash + 1));
  });
  if (errors.empty() || !c.files().files_named(name_of(errors.front()->subject)).empty()) return;
  c.report(errors, fmt::format("the project's own copy of {} lacks {}",
                               provider_of_header(errors.front()->subject)->name, errors.front()->subject))
      .advise(
          "Run `git submodule update --init --recursive`. If that copy is no submodule, take it off the include path "
          "so "
          "that an installed one is used, or use the build that the README names.")
      .unsure(kLikely);
}

void explain(Case& c) {
  if (first_real_error(c.log) == nullptr) return;
  if (!c.files().files().empty()) report_seen_empty(c, empty_submodules());
  report_suspected(c);
  report_in_download(c);
  report_partial_copy(c);
}

// Where the build surely enters the folder, or compiles a file of it.
std::optional<Location> sure_use_of(Case& c, const Submodule& submodule) {
  for (const CMakeProject* cmake : c.project().systems<CMakeProject>()) {
    for (const CMakeCall* call : cmake->calls_of("add_subdirectory")) {
      const Path folder = from_project_root(call->directory->folder, call->first());
      if (call->is_sure() && is_within(folder, submodule.folder)) return c.files().location_of(call->source().data());
    }
  }
  const auto is_inside = [&](const Path& source) { return is_within(source, submodule.folder); };
  for (const Step& step : c.project().steps) {
    if (!step.is_conditional && std::ranges::any_of(step.sources, is_inside)) return step.where;
  }
  return std::nullopt;
}

bool is_on_include_path(Case& c, const Submodule& submodule) {
  return std::ranges::any_of(c.project().steps, [&](const Step& step) {
    return !step.is_conditional && std::ranges::any_of(step.values("-I"), [&](const Word& folder) {
      return is_within(from_project_root(step.folder, folder.text()), submodule.folder);
    });
  });
}

bool fetches_them_itself(Case& c) {
  Paths files = hand_written_build_files(c);
  files.emplace_back("setup.py");
  return std::ranges::any_of(files, [&](const Path& file) {
    return matches(c.files().text(file).value_or(""),
                   R"((?m)(?:COMMAND|^\s*@?git |\$\(shell |['"]git['"],)[^\n]*submodule['", ]+update)");
  });
}

void inspect(Case& c) {
  const std::vector<Submodule> empty = empty_submodules();
  const bool is_fetched = !empty.empty() && fetches_them_itself(c);
  for (const Submodule& submodule : empty) {
    if (is_fetched && submodule.is_in_clone) continue;
    const std::optional<Location> use = sure_use_of(c, submodule);
    const bool is_searched = !use && is_on_include_path(c, submodule);
    if (!use && !is_searched && !is_within(submodule.folder, ".")) continue;
    Report& report = c.report(use.value_or(Location{in_folder(submodule.repository, ".gitmodules"), submodule.line}),
                              fmt::format("the submodule {} is not checked out", submodule.folder));
    report.advise(advice_for(submodule));
    if (use) continue;
    report.unsure(kLikely, "whether the build needs anything in it.");
    report.finding.severity = is_searched ? Severity::kWarning : Severity::kNote;
  }
}

const Registered kRule({
    .id = "deps/missing-submodule",
    .cause = "The project keeps another repository as a git submodule, whose folder is empty after a plain clone and "
             "in a ZIP download.",
    .repair = "Run `git submodule update --init --recursive`, or get the project with `git clone --recursive`.",
    .avoid = "The system's package in its place, which is of another version.",
    .explain = explain,
    .inspect = inspect,
    .supersedes = {"cmake/wrong-source-folder", "project/step-skipped", "deps/missing-package", "deps/version-mismatch",
                   "project/missing-file", "source/stray-include"},
    .leads_to = "^CMake Error",
    .is_last_resort = true,
});

}  // namespace gpumake::rules::deps_missing_submodule
