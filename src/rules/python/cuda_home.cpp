#include "diagnosis/rule.h"

#include "rules/python/support/known_messages.h"
#include "rules/support/toolkit_parts.h"

namespace gpumake::rules::python_cuda_home {

bool is_malformed(const Message& message) {
  return message.says_any({"No such file", "not found"}) &&
         (message.says_any({"bin/bin/nvcc", "nvcc/bin/nvcc", "lib64/bin/nvcc", ":/bin/nvcc"}) ||
          matches(message.text, R"((\S*[^\s\d]?:/\S*/bin/nvcc))"));
}

// What setup.py files say, or trip over, when PyTorch finds no toolkit.
bool finds_no_toolkit(const Case& c, const Message& message) {
  if (message.says_any({"CUDA_HOME environment variable is not set", "CUDA_HOME does not exist",
                        "Cannot find CUDA_HOME", "CUDA_HOME is not set", "CUDA_ROOT not set", "libNVVM cannot be found",
                        "No CUDA toolkit found", "libdevice not found at", "nvcc not in path",
                        "Your CUDA environment is invalid", "but nvcc was not found", "Cannot find nvcc",
                        "Could not find CUDA lib", "Could not find nvcc executable", "Could not find CUDA installation",
                        "CUDA path could not be detected", "name 'bare_metal_version' is not defined"}))
    return !is_quoted_code(message);
  if (message.says("for +: 'NoneType' and 'str'")) return c.log.saying("/bin/nvcc\"") != nullptr;
  return message.says("nvcc'") &&
         matches(message.text, R"(\[Errno 2\] [^:]+: '[^']*nvcc'|command '[^']*nvcc' failed: No such)");
}

// `CUDA_HOME=$CUDA_HOME:/usr/local/cuda`, in a log that has only the command. That line is a wrapper to other rules.
void explain_malformed_command(Case& c) {
  const Message* failed = c.log.saying("Error building extension");
  if (failed != nullptr && matches(failed->text, R"(\] (?:/\S*)?:/\S*/bin/nvcc )"))
    report_python(c, {failed}, "CUDA_HOME is a list with a colon, and not one folder");
}

void explain(Case& c) {
  const Messages messages =
      c.where([&](const Message& message) { return is_malformed(message) || finds_no_toolkit(c, message); });
  if (messages.empty()) return explain_malformed_command(c);
  Report& report = report_python(c, messages, "CUDA_HOME does not name a toolkit's folder");
  // Such a name is unset for other reasons too.
  if (messages.front()->says_any({"NameError", "TypeError", "environment is invalid"})) report.unsure(kLikely);
  if (!is_malformed(*messages.front())) {
    const std::string build = captured(version_of_package(c, "torch"), R"(\+cu(\d\d\d))");
    const std::string version = build.empty() ? "" : build.substr(0, 2) + "." + build.substr(2);
    report.advise(fmt::format(
        "The build needs nvcc, which PyTorch does not bring. {} A PyTorch for the CPU ignores the variable.",
        advice_on_toolkit(c, *messages.front(), version)));
  }
  if (const Toolkit* toolkit = c.toolkit())
    fix_in_command(c, report, "point CUDA_HOME at " + toolkit->name(), "CUDA_HOME=" + shell_word(toolkit->root));
}

const Registered kRule({
    .id = "python/cuda-home",
    .cause = "CUDA_HOME is unset or malformed, no full toolkit is installed, or PyTorch is a CPU-only build, which "
             "ignores the variable.",
    .repair = "Set CUDA_HOME to one folder, the one that holds bin/nvcc. Check that `torch.version.cuda` is not None.",
    .avoid = "Pointing it at a runtime-only package; appending to it as to PATH.",
    .explain = explain,
    .supersedes = {"toolkit/hard-coded-path", "toolkit/nvcc-not-found"},
});

}  // namespace gpumake::rules::python_cuda_home
