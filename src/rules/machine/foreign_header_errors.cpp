// When the first error of a build lies in a header that thousands compile every day, the header is not at fault: the
// compiler that reads it is not one that it was written for. Whose header it is tells which two versions to compare.
#include "rules/dependency/support.h"

namespace gpumake::rules::toolkit_foreign_header_errors {

// A template reports its misuse from inside its header too.
bool may_be_misuse(const Message& error) {
  // How nvcc's front end garbles a libstdc++ that is too new for it.
  if (error.says_any({"mismatched argument pack", "body of constexpr function", "packs not expanded"})) return false;
  return error.says_any({"static assert", "static_assert", "no matching", "no instance of", "no match for", "#error",
                         "deleted function", "incomplete type", "no operator", "no suitable", "calling a __"}) ||
         contains_any(error.detail, {"instantiation of", "required from"}) || error.kind == Kind::kMissingHeader;
}

bool is_host_compilers(const Path& file) {
  return matches(
      file,
      R"(/lib(?:64)?/gcc/|/include/c\+\+/|/bits/\w[\w-]*\.h$|^/usr/include/\w+\.h$|/(?:VC|MSVC)/.*include/|/Windows Kits/)");
}

bool is_toolkits(const Path& file) {
  return matches(file, R"((?i)/cuda[^/]*/(?:v[\d.]+/)?(?:bin/+\.\./+)?(?:targets/[^/]+/)?include/)");
}

void report_toolkits(Case& c, const Messages& errors) {
  const Message& first = *errors.front();
  const std::string header = name_of(first.location.file);
  const bool is_cccl = matches(first.location.file, "/(?:cub|thrust)/");
  if (is_cccl && first.says_any({"already been", "redefinition", "ambiguous"})) {
    c.report(
         errors,
         fmt::format("the toolkit's {} clashes with another copy of CUB or Thrust, such as the project's own", header))
        .advise(
            "The toolkit has had both since CUDA 11. Take the project's copy off the include path and include "
            "<cub/cub.cuh>, take a later release of the project, or use the older toolkit that it was made for.");
  } else if (first.says_any({"is ambiguous", "redefinition", "conflicting decl", "invalid redeclaration"})) {
    c.report(errors, fmt::format("the toolkit's {} clashes with a name that was declared before it", header))
        .advise("Remove the project's own declaration of that name, or use the older toolkit that it was made for.");
  } else if (first.says("libc++ is not supported")) {
    c.report(errors, "the toolkit does not support libc++ on this processor")
        .advise("Take -stdlib=libc++ out of the flags, so that libstdc++ is used.");
  } else if (is_cccl && c.log.facts.is_windows && first.says("invalid combination of type specifiers")) {
    c.report(errors, fmt::format("a macro of <windows.h>, such as `small`, breaks the toolkit's {}", header))
        .advise(
            "Use a newer toolkit, whose CUB avoids the name; or define WIN32_LEAN_AND_MEAN, or `#undef small` before "
            "including Thrust.");
  } else {
    c.report(errors, fmt::format("the toolkit's own {} does not compile, as happens with a host compiler that it does "
                                 "not support",
                                 header));
  }
}

void explain(Case& c) {
  const Message* first = first_error_if_unclaimed(c);
  if (first == nullptr || may_be_misuse(*first) || c.file_of(*first) != nullptr) return;
  // msvc/toolkit-header-errors has cl's.
  const Path& file = first->location.file;
  if (first->code.starts_with('C') && is_toolkits(file)) return;
  const Messages errors = c.where([&](const Message& each) { return each.is_error() && each.location.file == file; });
  const Provider* library = provider_of_header_path(file);
  const size_t reports_before = c.reports().size();
  if (is_toolkits(file)) {
    report_toolkits(c, errors);
  } else if (library != nullptr && !is_host_compilers(folder_of(file) + "/")) {
    c.report(errors, fmt::format("a header of {} does not compile with this {}", library->name,
                                 first->from_nvcc ? "nvcc" : "compiler"))
        .advise(
            fmt::format("Use a later release of {0}, or a compiler of its time. See also that the C++ standard is as "
                        "high as this version of {0} needs, and keep its headers out of .cu files where you can.",
                        library->name));
  } else if (is_host_compilers(file) &&
             (first->from_nvcc || first->unit.ends_with(".cu") || log_mentions(c, "NVCC|nvcc"))) {
    Report& report =
        c.report(errors, fmt::format("nvcc cannot read {} of this host compiler or C library", name_of(file)));
    if (first->subject == "memcpy") report.advise("Pass -D_FORCE_INLINES to nvcc, or use CUDA 8 or later.");
  }
  if (c.reports().size() > reports_before)
    c.reports()
        .back()
        .unsure(c.options.ran_here ? kPossible : kLikely, "compile a file that only includes it.")
        .with_follow_ons();
}

const Registered kRule({
    .id = "toolkit/foreign-header-errors",
    .cause =
        "The first error is inside a header of the toolkit, the host compiler or a library. That version of it and "
        "this compiler do not fit together.",
    .repair =
        "Use a host compiler of the toolkit's time (`-ccbin g++-N`, or an older MSVC toolset), or a newer toolkit. "
        "`gpumake doctor` tries the pairs that are here.",
    .avoid = "Editing the installed header.",
    .explain = explain,
    .supersedes = {"deps/version-mismatch"},
    .is_last_resort = true,
});

}  // namespace gpumake::rules::toolkit_foreign_header_errors
