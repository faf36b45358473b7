#include "rules/dependency/support.h"

namespace gpumake::rules::host_out_of_memory {

bool says_so(const Message& message) {
  if (message.says_any({"virtual memory exhausted", "out of memory allocating", "LLVM ERROR: out of memory",
                        "atastrophic error: out of memory", "Memory allocation failure", "memory exhausted"}))
    return true;
  // Windows' STATUS_COMMITMENT_LIMIT and STATUS_NO_MEMORY.
  if (message.says_any({"status 0xC000012D", "status 0xC0000017", "paging file is too small"})) return true;
  return is_one_of(message.code, {"C1060", "C1002", "C1076", "C3859", "LNK1102"});
}

// The kernel sends signal 9, which a shell reports as status 137.
bool was_killed(const Message& message) {
  if (!message.says_any({"illed", "signal 9", "137", "Getötet", "已杀死", "Processus arrêté"})) return false;
  return matches(
      message.text,
      R"((?:Killed|Getötet|已杀死|arrêté).*\b(?:cc1\w*|lto1|ld|as|cicc|ptxas|nvcc)\b|^Killed$|)"
      R"((?:died due to|terminated with) signal 9|execute command: Killed|\] (?:Error 137|Killed)|code=137)");
}

void explain(Case& c) {
  Messages messages;
  for (const Message& message : c.log.messages) {
    if (!c.is_claimed(message) && (says_so(message) || was_killed(message))) messages.push_back(&message);
  }
  if (messages.empty()) return;
  const bool is_stated = std::ranges::any_of(messages, [](const Message* message) { return says_so(*message); });
  Report& report = c.report(messages, is_stated ? "the compiler ran out of memory"
                                                : "a program was killed, as the system does when memory runs out");
  const bool is_pip = log_mentions(c, R"(MAX_JOBS|pip install|setup\.py|bdist_wheel)");
  report.advise(
      fmt::format("Run fewer jobs at once: {}. Compile for your own GPU alone, or add memory or swap; Docker and WSL "
                  "have limits of "
                  "their own.",
                  is_pip ? "put `MAX_JOBS=2` (CMAKE_BUILD_PARALLEL_LEVEL for CMake) before the pip command"
                         : "`make -j2`, or even -j1"));
  if (!is_stated) report.unsure(kLikely, "`dmesg` then has a line with \"Out of memory\".");
  if (c.options.ran_here)
    report.note(
        fmt::format("This machine has {} cores, and {} MB of memory free.", usable_cores(), available_memory() >> 20));
  report.with_follow_ons();
}

const Registered kRule({
    .id = "host/out-of-memory",
    .cause = "The compilers that run at once need more memory than there is. One nvcc can take several gigabytes.",
    .repair = "Run fewer jobs at once, compile for fewer architectures, or add memory or swap.",
    .avoid = "Another compiler; reporting the \"internal compiler error\" as a bug.",
    .explain = explain,
    .supersedes = {"toolkit/compiler-crash"},
});

}  // namespace gpumake::rules::host_out_of_memory
