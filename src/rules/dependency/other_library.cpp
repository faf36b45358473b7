// Names of a library that no table has. The log is of someone else's code, which built for its author, so a name that
// is gone points at another copy of whatever declares it. In a build of one's own it is as likely a slip of the pen.
#include "rules/dependency/api_errors.h"

namespace gpumake::rules::other_library {

// nvcc includes the runtime's header by itself, so no #include is missing.
bool report_runtime_name(Case& c, const Message& error, const std::string& name) {
  const bool has_runtime = error.from_nvcc || error.location.file.ends_with(".cu");
  // A host compiler may only lack the header, but then it misses the basic names first.
  const bool is_special = matches(name, "^cuda(?:DevAttr|Ipc|Graph|MemPool|FuncAttribute)");
  if ((!has_runtime && !is_special) ||
      !matches(name, R"(^cuda(?:Stream|Graph|Mem|Device|Dev|Event|Func|Ipc|Launch|Error|Limit)[A-Z]\w+$)"))
    return false;
  c.report({&error}, fmt::format("this CUDA toolkit has no {}: the code is for another, most likely a newer one", name))
      .advise("Use the version of CUDA that the project names; `nvcc --version` shows the one in use.")
      .unsure(kLikely)
      .with_follow_ons();
  return true;
}

// The class or namespace that lacks a member, or the prefix of a C library's name.
std::string owner_of(const Message& error, const MissedName& missed) {
  // A class outside any namespace is probably the project's own.
  if (error.says("no member named") && !contains(missed.scope, "::")) return "";
  if (!missed.scope.empty()) return missed.scope;
  // gcc offers a name with the same prefix only if that library's header is included.
  std::string prefix = captured(missed.name, R"(^([a-z][a-z\d]+_)\w)");
  if (!prefix.empty() && error.says("did you mean '" + prefix)) return prefix;
  if (error.says("implicit declaration")) return captured(missed.name, R"(^([A-Z]\w+?_)[a-z]|^([A-Z]{2,})[A-Z][a-z])");
  if (!missed.name.empty()) return captured(missed.name, R"(^([A-Z]{2,}_)[A-Z]+_\w+$)");
  return captured(error.text, R"(no matching function for call to '((?:\w+::)*\w+)::\w+\(|)"
                              R"((?:for argument '\d+' to|arguments to function) '[^'(]* ([a-z][a-z\d]+_)\w+\()");
}

// The compiler's note shows that the declaration is an installed or bundled library's.
bool report_other_signature(Case& c, const Message& error) {
  if (!error.says_any({"too few arguments", "too many arguments", "no matching function", "cannot convert"}))
    return false;
  const Path header =
      captured(error.detail, R"((\S+\.h\w*):\d+:(?:\d+:)? note: +(?:declared here|candidate|initializing))");
  const bool is_installed = matches(header, R"(^/(?:usr|opt)/.*include/)") && !matches(header, R"(/c\+\+/|/gcc/)");
  if (!is_installed && (!is_in_vendor_folder(header) || is_in_vendor_folder(error.location.file))) return false;
  c.report({&error},
           fmt::format("a call does not fit its declaration in {}: the code is for another version of that library",
                       header))
      .advise(is_installed ? "Install the version of that library that the project names, and remove older copies."
                           : "Run `git submodule update --init --recursive`, which checks out the version that fits.")
      .unsure(kLikely)
      .with_follow_ons();
  return true;
}

// nvcc's front end does not say where the declaration is, or what the base class is.
bool report_unplaced_misfit(Case& c, const Message& error) {
  const bool is_override = error.says_any({"does not override", "C3668"});
  if (!is_override && !error.says_any({"too many arguments in function call", "too few arguments in function call"}))
    return false;
  c.report({&error}, fmt::format("{} does not fit its declaration: the code may be for another version of a library",
                                 is_override ? "a function that overrides another" : "a call"))
      .advise(
          "Use the version of that library that the project names, and remove older installed copies. If it is a "
          "submodule, run `git submodule update --init --recursive`.")
      .unsure(kPossible, "look up whose declaration that line uses.")
      .with_follow_ons();
  return true;
}

// A bare name does not tell whose it is, and a later error of the same file may. Otherwise the error itself.
const Message& member_error_after(Case& c, const Message& error) {
  const Messages later = c.where([&](const Message& each) {
    return each.kind == Kind::kNoMember && each.location.file == error.location.file && contains(each.scope, "::");
  });
  return later.empty() ? error : *later.front();
}

// A namespace that is named like a folder of the file is the project's own, so no other library is at fault.
bool report_own_namespace(Case& c, const Message& error, const MissedName& missed) {
  if (!matches(missed.scope, R"(^\w{3,}$)") ||
      !matches(error.location.file, "(?i)(?:^|/)" + missed.scope + R"(\b[^/]*/)"))
    return false;
  c.report({&error}, fmt::format("the project uses its own {}::{}, which its headers do not declare in this build",
                                 missed.scope, missed.name))
      .advise(
          "An option that is off, such as CUDA, may hide the declaration: build with the README's options, or take a "
          "later release. An older installed copy of the project's headers may also be found first.")
      .unsure(kPossible, "search the project for the name, and read the #if around it.")
      .with_follow_ons();
  return true;
}

void explain(Case& c) {
  const Message* first = first_error_if_unclaimed(c);
  if (first == nullptr || c.options.ran_here || c.file_of(*first) != nullptr) return;
  const MissedName missed = missed_name_in(*first);
  if (change_of(missed.name) != nullptr || !errors_about_apis(c).empty()) return;
  if (report_runtime_name(c, *first, missed.name) || report_other_signature(c, *first) ||
      report_unplaced_misfit(c, *first))
    return;
  const Message& telling =
      missed.name.empty() || !owner_of(*first, missed).empty() ? *first : member_error_after(c, *first);
  const MissedName told = missed_name_in(telling);
  const std::string owner = owner_of(telling, told);
  if (owner.empty() || matches(owner, R"(^(?:(?:class|struct) )?(?:std|thrust|cub)\b|global namespace)")) return;
  if (report_own_namespace(c, telling, told)) return;
  const std::string what = told.name.empty() ? "such function" : told.name;
  const bool is_prefix = owner.ends_with('_') || (told.scope.empty() && told.name.starts_with(owner));
  c.report({first, &telling},
           fmt::format("{} has no {} in the headers that the build finds: the code may be for another version",
                       is_prefix ? owner + "*" : owner, what))
      .advise(
          "Use the version of that library that the project names, built with the options that it names, and remove "
          "older installed copies. If it is a part of the project, update the whole checkout and its submodules.")
      .unsure(kPossible, "search that library's headers for the name.")
      .with_follow_ons();
}

const RegisteredPart kPart({"deps/version-mismatch", explain});

}  // namespace gpumake::rules::other_library
