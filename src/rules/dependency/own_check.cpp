#include "rules/dependency/support.h"

namespace gpumake::rules::project_own_check {

// CMake's own modules, and the scripts that only pass on the failure of another program.
bool is_from_machinery(const Message& message) {
  return matches(message.location.file,
                 R"((?i)cmake[^/]*/Modules/|/share/cmake|vcpkg_execute|_generated_|-stamp/|/tmp/.*-git\w+\.cmake|)"
                 R"(\.(?:o|obj)(?:\.\w+)?\.cmake$)");
}

// What the authors wrote; empty for any other message.
std::string authors_words(const Message& message) {
  if (!message.is_error()) return "";
  if (message.says("CMake Error"))
    return contains(lower_case(message.text), "(message)") && !is_from_machinery(message) ? cmake_error_words(message)
                                                                                          : "";
  if (message.says("#error") && !message.location.file.empty())
    return captured(message.text, R"re(#error(?: directive)? ?:? *(?:-- )?"?(.*?)"?(?: \[\S+proj\])?$)re");
  if (message.says("static assertion failed") && !is_system_path(message.location.file))
    return captured(message.text, R"re(static assertion failed(?:: | with ")([^"]+))re");
  if (message.code == "C2338" && !is_system_path(message.location.file))
    return captured(message.text, R"re(C2338 ?: (?:static_assert failed: )?'?([^'\[]+))re");
  if (!message.says_any({"configure: error", "Stop.", "Problem encountered"})) return "";
  const std::string words =
      captured(message.text, R"(configure: error: (.*)|:\d+: \*\*\* (.*?)\.  ?Stop\.|Problem encountered: (.*))");
  // make's own complaints have the same form as $(error).
  return matches(words,
                 R"(^(?:missing |recipe commences|commands commence|unterminated|multiple target|target pattern|)"
                 R"(mixed implicit|extraneous|empty variable|invalid syntax|Recursive variable|in ))")
             ? ""
             : words;
}

std::string advice_on(Case& c, const std::string& words) {
  const bool misses = matches(words, R"((?i)not (?:be )?found|(?:not|n't|unable to|failed to) (?:find|locate)|missing|)"
                                     R"(required|requires|install|need)");
  const Provider* provider = misses ? provider_mentioned_in(words) : nullptr;
  if (provider != nullptr && matches(words, "(?i)" + Pattern::quote(provider->name) + "_(?-i:[a-z])"))
    return fmt::format(
        "Do as it says; it speaks of a part of {0}. Build {0} with that part, which may be a separate "
        "download.",
        provider->name);
  // find_package refuses a later major version too, and the project's message then says "not found".
  if (provider != nullptr && matches(words, R"(\b\d+\.\d)"))
    return sentences({fmt::format("It speaks of a version of {}. If a later major version is installed, the project's "
                                  "find_package may refuse it: write that number there, or install the one it names.",
                                  provider->name),
                      install_advice(c, *provider)});
  if (provider != nullptr)
    return sentences({fmt::format("Do as it says; it speaks of {}.", provider->name), install_advice(c, *provider),
                      "If it is installed, tell the build where it is."});
  if (misses && matches(words, R"((?i)\b(?:cuda|nvcc))"))
    return "Do as it says. `gpumake toolchain list` shows the CUDA toolkits here; the build usually takes the one "
           "whose "
           "nvcc is first on PATH.";
  if (matches(words, R"((?i)\b(?:cuda|gpu|opencl)\b.*\b(?:must|only|enabled?|configured)\b)"))
    return "Do as it says. If you build without the GPU on purpose, leave that part of the project out.";
  return "Do as it says. The lines around that check show what was tested.";
}

void explain(Case& c) {
  constexpr size_t kMostReports = 5;
  constexpr size_t kMostQuoted = 400;
  std::map<Path, Report*> by_file;
  for (const Message& message : c.log.messages) {
    const std::string words = c.is_claimed(message) ? "" : authors_words(message);
    if (words.empty() || (message.kind == Kind::kWrapper && message.says("CMake Error"))) continue;
    if (by_file.size() == kMostReports && !by_file.contains(message.location.file)) continue;
    Report*& report = by_file[message.location.file];
    if (report != nullptr) {
      report->claim({&message});
      continue;
    }
    const Provider* library = provider_of_header_path(message.location.file);
    const std::string who = library != nullptr                      ? std::string(library->name)
                            : is_system_path(message.location.file) ? "an installed header"
                                                                    : "the project";
    report = &c.report({&message}, fmt::format("{} stops the build, and says: {}", who, words.substr(0, kMostQuoted)))
                  .advise(advice_on(c, words))
                  .with_follow_ons();
    // It may only pass on the failure before it.
    const Message* first = first_real_error(c.log);
    if (first != nullptr && first->log_line < message.log_line) report->unsure(kLikely);
  }
}

const Registered kRule({
    .id = "project/own-check",
    .cause = "The authors foresaw this fault, and stop the build with #error, message(FATAL_ERROR), $(error) or a "
             "check in configure.",
    .repair = "Do what their message says.",
    .avoid = "Deleting the check; chasing the errors after it.",
    .explain = explain,
    .is_last_resort = true,
});

}  // namespace gpumake::rules::project_own_check
