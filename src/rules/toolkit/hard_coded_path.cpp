#include "diagnosis/rule.h"

#include "rules/support/toolkit_parts.h"

namespace gpumake::rules::toolkit_hard_coded_path {

bool is_versioned(const std::string& root) { return root.find_first_of("0123456789") != std::string::npos; }

// An nvcc that the build runs by a path of any shape, when another is on PATH. Gives its root where all of that is
// gone; otherwise the nvcc alone, since /usr holds more than a toolkit and /bin/nvcc comes from an empty variable.
std::string missing_nvcc(Case& c, const Message& message) {
  const std::string nvcc = captured(message.text, R"((?:^|\s)(/[^\s:'"]*nvcc): )");
  if (nvcc.empty() || !c.options.ran_here || exists(nvcc) || !c.machine.has_program("nvcc")) return "";
  const std::string root = captured(nvcc, "^(/.*[^/])/+bin/+nvcc$");
  return root.empty() || exists(root) ? nvcc : root;
}

// The root that a message shows not to hold what was looked for.
std::string missing_root(Case& c, const Message& message) {
  if (message.says_any({"is not a full path to an existing compiler", "nvcc: No such file", "nvcc: not found",
                        "nvcc: Command not found", "nvcc: command not found"})) {
    const std::string root = toolkit_root_in(message.text);
    if (root.empty()) return missing_nvcc(c, message);
    return is_versioned(root) || c.toolkit() != nullptr ? root : "";
  }
  if (message.says_any({"No rule to make target", "no known rule to make"})) {
    const std::string root =
        toolkit_root_in(replace_all(message.text.substr(0, message.text.find("needed by")), "`", "'"));
    // project/authors-path mends a list of headers.
    return c.options.ran_here && (exists(root) || message.says(root + "/include/")) ? "" : root;
  }
  const bool is_toolkit_part = (message.kind == Kind::kMissingHeader && is_cuda_header(message.subject)) ||
                               (message.kind == Kind::kMissingLibrary &&
                                starts_with_any(message.subject, {"cudart", "cublas", "cufft", "curand"}));
  const Step* step = is_toolkit_part ? c.command_of(message) : nullptr;
  for (const std::string& root : step == nullptr ? Strings() : toolkit_roots_of(*step)) {
    // An nvcc that ran from there shows that the toolkit is there, and lacks only this part.
    if (step == c.log.step_of(message) && toolkit_root_in(step->words.front().text()) == root) continue;
    if (c.options.ran_here ? !exists(root) : is_versioned(root)) return root;
  }
  return "";
}

void fix(Case& c, Report& report, const std::string& root) {
  const Steps steps = c.project().all_steps();
  report.fix("take the toolkit's place from the nvcc on PATH", Change{kDeriveToolkitRoot, steps, {root}});
}

void explain(Case& c) {
  std::map<std::string, Messages> by_root;
  for (const Message* message : c.where([](const Message&) { return true; })) {
    if (const std::string root = missing_root(c, *message); !root.empty()) by_root[root].push_back(message);
  }
  for (const auto& [root, messages] : by_root) {
    Report& report = c.report(messages, fmt::format("the build looks for {} {}, and it is not there",
                                                    root.ends_with("nvcc") ? "nvcc at" : "the toolkit in", root))
                         .with_follow_ons();
    fix(c, report, root);
    if (!report.finding.fix)
      report.unsure(kLikely, "search the build files, the environment and any CMakeCache.txt for that path.");
  }
}

void inspect(Case& c) {
  for (const Step* step : c.nvcc_steps()) {
    const std::string root = toolkit_root_in(step->words.front().text());
    if (root.empty() || exists(root) || !is_versioned(root) || step->words.front().trace().origin == nullptr) continue;
    fix(c,
        c.report(c.files().location_of(step->words.front().trace().origin),
                 fmt::format("the build runs the nvcc in {}, and it is not there", root)),
        root);
    return;
  }
}

const Registered kRule({
    .id = "toolkit/hard-coded-path",
    .cause = "The path of the author's toolkit is written into the project.",
    .repair = "Remove the path, or derive it from the nvcc on PATH.",
    .avoid = "Writing this machine's path instead; a link under the old version's name.",
    .explain = explain,
    .inspect = inspect,
    .supersedes = {"toolkit/headers-not-found", "toolkit/nvcc-not-found", "link/missing-library"},
    .leads_to = "^CMake Error.*CUDA|cannot find -l(?:cu|npp|nv)",
});

}  // namespace gpumake::rules::toolkit_hard_coded_path
