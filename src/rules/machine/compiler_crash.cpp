#include "rules/dependency/support.h"

namespace gpumake::rules::toolkit_compiler_crash {

// make gives 128 plus the signal's number, or the signal's name.
void report_silent_crash(Case& c) {
  if (first_real_error(c.log) != nullptr) return;
  const Message* line = c.log.saying("Segmentation fault");
  const bool is_of_object = std::ranges::any_of(c.log.messages, [](const Message& each) {
    // FindCUDA's script hides the status.
    return each.kind == Kind::kWrapper &&
           matches(each.text, R"(\.o(?:bj)?\] (?:Error 139|Segmentation fault)|Error generating)");
  });
  if (line != nullptr && is_of_object) c.report({line}, "the compiler crashed").unsure(kLikely);
}

void explain(Case& c) {
  const Messages of_nvcc = c.where([](const Message& message) {
    return (message.says_any({"died with status", "died due to signal"}) && message.says("nvcc")) ||
           message.says_any({"Internal Compiler Error (codegen)", "internal error: assertion failed"});
  });
  if (!of_nvcc.empty()) {
    const std::string program = captured(of_nvcc.front()->text, R"('([\w+]+)' died)");
    Report& report = c.report(of_nvcc, fmt::format("nvcc's {} crashed", program.empty() ? "compiler" : program));
    if (c.log.facts.is_windows || of_nvcc.front()->says("0xC0"))
      report.advise(
          "It mostly crashes on the headers of an MSVC that it was not tried with, or under the 32-bit cl. Use "
          "the x64 Native Tools prompt, and a newer toolkit or an older Visual Studio toolset.");
    report.with_follow_ons();
  }
  const Messages of_host = c.where([](const Message& message) {
    return message.says_any({"internal compiler error", "frontend command failed due to signal"}) ||
           message.code == "C1001";
  });
  if (!of_host.empty())
    c.report(of_host, "the host compiler crashed")
        .advise(
            "That is a fault of that compiler's version. Use another one that the toolkit supports (`-ccbin` for "
            "nvcc), or lower the optimisation for that file. If it fails in another place each time, run fewer jobs.")
        .with_follow_ons();
  if (of_nvcc.empty() && of_host.empty()) report_silent_crash(c);
}

const Registered kRule({
    .id = "toolkit/compiler-crash",
    .cause =
        "A compiler crashed. That is its own fault, and mostly one of a certain pair of toolkit and host compiler.",
    .repair = "Use another version of the toolkit or of the host compiler.",
    .avoid = "Editing the source that is named.",
    .explain = explain,
    .is_last_resort = true,
});

}  // namespace gpumake::rules::toolkit_compiler_crash
