#include "rules/dependency/api_errors.h"

namespace gpumake::rules::toolkit_too_old {

std::string advice_for(std::string_view version) {
  return fmt::format(
      "Check `nvcc --version`: nvidia-smi and PyTorch show other versions. Install CUDA {} or later, put its bin "
      "folder "
      "first on PATH, and set CUDA_HOME to it. `gpumake toolchain list` shows those here.",
      version);
}

void report_later_names(Case& c) {
  for (const ChangedNames& names : changed_names(c)) {
    const ApiChange& change = *names.change;
    if (change.provider != kToolkitProvider || change.sort != ApiChange::Sort::kAdded) continue;
    if (c.cuda() && c.cuda()->release() >= *Version::parse(change.version)) continue;
    // A host compiler may only lack the toolkit's folder.
    const Message& first = *names.messages.front();
    if (!c.cuda() && names.is_file && !first.unit.ends_with(".cu") && !first.location.file.ends_with(".cuh")) continue;
    Report& report =
        c.report(names.messages, fmt::format("{} came with CUDA {}, and this toolkit is {}", in_words(names.names, 3),
                                             change.version, c.cuda() ? c.cuda()->text() : "older"));
    report.advise(advice_for(change.version)).with_follow_ons();
    if (!c.cuda()) report.unsure(kLikely);
  }
}

// A check that knows only some releases refuses a newer one in the same words.
bool has_found_enough(const Message& error, const std::string& demanded) {
  const std::optional<Version> found =
      Version::parse(captured(error.text, R"((?i)\b(?:got|found|detected|you have)\b[^\d.]{0,30}(\d+\.\d+))"));
  return found && *found >= *Version::parse(demanded);
}

// The project's own check, in a setup.py, a CMake list or an #error.
void report_demands(Case& c) {
  for (const Message* error : errors_with(c, {"CUDA", "cuda", "nvcc"})) {
    const std::string version = captured(
        error->text, R"((?i)(?:support\w*(?: on| for)?|requires?|needs?) (?:CUDA|nvcc)(?: toolkit)?(?: version)? )"
                     R"((?:(\d+(?:\.\d)?)(?:\+| (?:and|or) (?:above|later|higher|newer|greater))|>= ?(\d+(?:\.\d)?))|)"
                     R"(CUDA(?: toolkit)?(?: version)? (\d+\.\d) or (?:above|later|higher|newer|greater) is required)");
    if (version.empty() || has_found_enough(*error, version)) continue;
    c.report({error}, fmt::format("the project needs CUDA {} or later, and the nvcc that it finds is older", version))
        .advise(advice_for(version))
        .with_follow_ons();
  }
}

void explain(Case& c) {
  report_later_names(c);
  report_demands(c);
  const Messages messages = c.where([](const Message& message) {
    return message.says("nvcc") &&
           (matches(message.text, R"(Value '(c\+\+\d\d|native|all-major)' is not defined for option)") ||
            matches(
                message.text,
                R"(Unknown option '-*(extended-lambda|threads|generate-dependencies-with-compile|forward-unknown|allow-unsupported|static-global|std))"));
  });
  if (!messages.empty())
    c.report(messages, fmt::format("this nvcc is too old for `{}`", captured(messages.front()->text, "'([^']+)'")));
}

const Registered kRule({
    .id = "toolkit/too-old",
    .cause = "The build uses a flag, a name or a C++ standard that this nvcc predates. Often a distribution's old nvcc "
             "is on "
             "PATH before the one that was meant.",
    .repair =
        "Check `nvcc --version`, and put a newer toolkit first on PATH. `gpumake toolchain list` shows those here.",
    .avoid = "Lowering the standard below what the code needs.",
    .explain = explain,
    .supersedes = {"host/flag-needs-xcompiler", "toolkit/headers-not-found"},
});

}  // namespace gpumake::rules::toolkit_too_old
