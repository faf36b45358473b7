#include "diagnosis/rule.h"

#include "rules/support/name_uses.h"

namespace gpumake::rules::opencl_kernel_build_failure {

// Where the program passes no options, or literal ones.
Edits add_option(Case& c, const std::string& option) {
  Edits edits;
  for (const NameUseIn& call : unguarded_uses(c.compiled_files(), {"clBuildProgram", "build"})) {
    const bool is_method = call.token() == "build";
    if (call.token(1) != "(" || (is_method && (call.token(-1) != "." || !contains(call.file->text, "cl::Program"))))
      continue;
    const std::vector<Tokens> arguments = arguments_at(call.file->all, call.index + 1);
    const Tokens options = arguments.size() > 3 && !is_method ? arguments[3]
                           : is_method && !arguments.empty()  ? arguments.back()
                                                              : Tokens();
    const std::string_view close = token_at(call.file->all, closing_bracket(call.file->all, call.index + 1)).text;
    if (!options.empty() && options.front().text.starts_with('"')) {
      edits.push_back(c.files().insert_after(options.front().text.substr(0, 1), option + " "));
    } else if (options.size() == 1 && is_one_of(options.front().text, {"NULL", "nullptr", "0"})) {
      edits.push_back(c.files().replace(options.front().text, "\"" + option + "\""));
    } else if (is_method && arguments.size() < 2 && !close.empty()) {
      edits.push_back(c.files().insert_before(close, (options.empty() ? "\"" : ", \"") + option + "\""));
    }
  }
  return edits;
}

void explain(Case& c) {
  Messages messages = c.where([](const Message& message) {
    return message.says_any({"BUILD_PROGRAM_FAILURE", "failed to build the program", "Failed to build program"}) ||
           (message.says("uildProgram") && matches(message.text, R"((-11)\b)"));
  });
  if (messages.empty()) return;
  const Messages reasons = c.where([](const Message& message) {
    return message.says("error:") && message.says_any({".cl:", "<kernel>", "<source>", "<program source>", "<stdin>",
                                                       "input.cl", ".cl\", line", ".cl("});
  });
  messages.insert(messages.begin(), reasons.begin(), reasons.end());
  const std::string header = reasons.empty() ? "" : captured(reasons.front()->text, "'([^']+)' file not found");
  Report& report =
      c.report(messages,
               header.empty()
                   ? "a kernel does not compile at run time"
                   : fmt::format("a kernel includes {}, and the OpenCL compiler is not told where that is", header))
          .with_follow_ons();
  // Someone else's kernel compiled with its author's driver.
  if (header.empty() && !c.options.ran_here && c.files().files().empty())
    report.advise(
        fmt::format("{} Each driver has its own compiler: take the project's latest release, or another version of the "
                    "driver.",
                    reasons.empty() ? "Print CL_PROGRAM_BUILD_LOG for the reason."
                                    : "Rewrite the line that the build log names, in plain OpenCL C."));
  if (reasons.empty()) report.note("The reason is only in the build log, which this output does not show.");
  for (size_t at = 1; at < reasons.size(); ++at)
    report.note(fmt::format("log line {}: {}", reasons[at]->log_line, reasons[at]->text.substr(0, 300)));
  const Paths copies = header.empty() ? Paths() : c.files().files_named(header);
  if (copies.size() != 1) return;
  const Path folder =
      copies.front() == header ? "." : copies.front().substr(0, copies.front().size() - header.size() - 1);
  // Drivers split their options at spaces, and know no quotes.
  if (shell_word(folder) == folder)
    report.fix("pass -I " + folder + " when building the kernel", add_option(c, "-I " + folder));
  // The new folder is searched first, so it must not hide a header of the same name in one that the program gives.
  for (const Path& path : c.files().files()) {
    if (folder_of(path) == folder && c.code().file(path) != nullptr && c.files().files_named(name_of(path)).size() > 1)
      report.unsafe();
  }
}

const Registered kRule({
    .id = "opencl/kernel-build-failure",
    .cause = "The driver could not compile a kernel (error -11). The reason is in the program's build log, under a "
             "temporary file name. Often it is an #include.",
    .repair = "Print CL_PROGRAM_BUILD_LOG, or run `gpumake build`, which compiles kernels with their real file names. "
              "For an include, put -I in clBuildProgram's options, relative to where the program runs.",
    .avoid = "-I for the host compiler; copying headers into the driver's cache.",
    .explain = explain,
    .supersedes = {"opencl/target-version", "source/*"},
});

}  // namespace gpumake::rules::opencl_kernel_build_failure
