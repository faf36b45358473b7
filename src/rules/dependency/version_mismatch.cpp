#include "environment/api_history.h"
#include "environment/installed.h"
#include "rules/dependency/api_errors.h"
#include "rules/dependency/needs.h"

namespace gpumake::rules::deps_version_mismatch {

using Sort = ApiChange::Sort;

// The version that the log or this machine shows.
void note_copy(Case& c, Report& report, const Provider* provider, const Message& message) {
  if (provider == nullptr || provider->is_toolkit_part) return;
  for (const Message& line : c.log.messages) {
    const std::string package = line.says("Found ") ? captured(line.text, R"(^-- Found (\w+).*\d\.\d)") : "";
    if (package.empty() || provider_of_package(package) != provider) continue;
    report.note(fmt::format("log line {}: {}", line.log_line, line.text.substr(0, 200)));
    break;
  }
  const std::optional<InstalledCopy> copy =
      is_at_hand(c, message) ? installed_copy(install_prefixes(), *provider) : std::nullopt;
  if (copy) report.note(fmt::format("This machine has {} {}, by {}.", provider->name, copy->version, copy->header));
}

void report_known_changes(Case& c) {
  for (const ChangedNames& names : changed_names(c)) {
    const ApiChange& change = *names.change;
    const bool is_toolkits = change.provider == kToolkitProvider;
    // toolkit/too-old has those, and a header that a later version added may be missing with all the others.
    if (change.sort == Sort::kAdded && (is_toolkits || names.is_file)) continue;
    const std::string release = fmt::format("{} {}", is_toolkits ? "CUDA" : change.provider, change.version);
    const std::string listed = in_words(names.names, 3);
    Report& report =
        change.sort == Sort::kAdded
            ? c.report(names.messages,
                       fmt::format("{} came with {}, and the build uses an older version", listed, release))
                  .advise(fmt::format("Install {} or later, and make sure that the build finds that copy.", release))
            : c.report(names.messages,
                       fmt::format("the code is for a version before {}, which removed {}", release, listed))
                  .advise(sentences({fmt::format("Take a release of the project that supports {}, or use an older {}.",
                                                 release, is_toolkits ? "toolkit" : "one"),
                                     std::string(change.port)}));
    report.unsure(kLikely).with_follow_ons();
    note_copy(c, report, provider_named(change.provider), *names.messages.front());
  }
}

// The build itself has compared the versions.
void report_refused_versions(Case& c) {
  for (const Message* error : errors_with(c, {"unsuitable version", "requested version", "but version of"})) {
    const std::string name =
        captured(error->text, R"re(Could NOT find ([\w+-]+):|for package "([\w+-]+)"|but version of (\S+) is)re");
    const std::string found =
        captured(error->text, R"re(unsuitable version "([^"]*)"|, version: (\d[\w.]*)|version of \S+ is (\S+))re");
    const std::string wanted = captured(
        error->text,
        R"re(required is (at least "[^"]*"|exact version "[^"]*")|requested version ("[^"]*")|Requested ('[^']*'))re");
    if (name.empty() || (error->says("unsuitable version") && !tells_of_other_version(error->text))) continue;
    Report& report = c.report(
        {error}, fmt::format("the project asks for {} {}, and the build finds {}", name, replace_all(wanted, "\"", ""),
                             found.empty() ? "another version" : "version " + found));
    report.advise(fmt::format("Install that version of {}, pass its folder in {}, and configure in a new build folder.",
                              name,
                              name == "CUDA"          ? "-DCUDA_TOOLKIT_ROOT_DIR"
                              : name == "CUDAToolkit" ? "-DCUDAToolkit_ROOT"
                                                      : "-DCMAKE_PREFIX_PATH"));
    report.with_follow_ons();
  }
}

void report_generated_code(Case& c) {
  const Messages errors = errors_with(c, {"version of protoc", "Protobuf C++ gencode", "PROTOBUF_VERSION"});
  if (errors.empty()) return;
  c.report(errors, "the .pb.h files were made by another version of protobuf than the headers that the build finds")
      .advise(
          "Use the protoc that belongs to those headers, and generate the files again. `which -a protoc` shows "
          "whether there are two, as with conda's and the system's.")
      .claim(c.where([](const Message& each) { return each.is_error() && contains(each.location.file, ".pb."); }));
}

std::string what_differs(const Provider& provider, const Message& first) {
  if (first.says_any({"exception specif", "throw specifier"}))
    return fmt::format("this version of {} declares its interfaces noexcept, and the code was written for an older one",
                       provider.name);
  if (!first.subject.empty())
    return fmt::format("{} has no {} in the version that the build finds: the code is for another", provider.name,
                       first.subject);
  return fmt::format("the code does not fit the headers of {} that the build finds: it is for another version",
                     provider.name);
}

// No table has every name. Errors about a library's names still mostly mean this, in code that built for its author.
void report_other_misfits(Case& c) {
  for (const auto& [provider, messages] : errors_about_apis(c)) {
    const bool is_toolkits = provider->is_toolkit_part;
    Report& report = c.report(messages, what_differs(*provider, *messages.front()));
    // A class has all its members in one header, and a namespace does not.
    const Message& first = *messages.front();
    const bool may_lack_include = !first.subject.empty() && !first.says_any({"no member named", "class \""});
    report.advise(sentences(
        {fmt::format("Use the version of {} that the project names, or a release of the project that supports this "
                     "one. Check that no second copy is found first.",
                     is_toolkits ? "CUDA" : provider->name),
         may_lack_include ? "If its headers do have the name, include the one that declares it." : "",
         provider->name.starts_with("OpenCV's") ? std::string(provider->elsewhere) : ""}));
    report.unsure(c.options.ran_here ? kPossible : kLikely,
                  "compare that version with the one in the project's README.");
    note_copy(c, report.with_follow_ons(), provider, *messages.front());
  }
}

void explain(Case& c) {
  report_refused_versions(c);
  report_generated_code(c);
  report_known_changes(c);
  report_other_misfits(c);
}

const Registered kRule({
    .id = "deps/version-mismatch",
    .cause = "The copy of a library or Python package that is found is older or newer than the code expects, or was "
             "built with other options.",
    .repair = "Use the version that the project asks for, or a release of the project that supports this one.",
    .avoid = "Casts; stubs for the missing names; editing the installed headers.",
    .explain = explain,
    .supersedes = {"deps/missing-package", "project/own-check"},
    .is_last_resort = true,
});

}  // namespace gpumake::rules::deps_version_mismatch
