// Configure scripts, build scripts and programs each word their failures in their own way, but with few verbs: a thing
// is not found, is too old, or the reader is told what to do. The thing's name then tells what sort of thing it is.
#include "diagnosis/first_error.h"
#include "rules/dependency/support.h"
#include "rules/fallback/fallbacks.h"

namespace gpumake::rules::fallback {

constexpr size_t kMostQuoted = 240;

// The line that tells of the failure, and the next few. A compiler's and Python's messages have their own rules.
Messages failure_lines(Case& c) {
  constexpr size_t kReach = 3;
  std::vector<Message> errors;
  if (const Message* first = first_real_error(c.log)) errors.push_back(*first);
  const std::optional<UnknownFailure> failure = unknown_failure_in(c.log, errors);
  const auto is_own_words = [](const Message& each) {
    return each.level != Message::Level::kWarning && !each.text.starts_with("-- ");
  };
  // Whoever pastes only a line or two has picked them as the failure.
  if (!failure && c.log.messages.size() <= 2 && c.log.steps.empty()) return c.where(is_own_words);
  if (!failure || !failure->is_cause || failure->message.kind != Kind::kOther ||
      failure->step.starts_with("compiling") ||
      (failure->step == "running Python" && !failure->message.text.starts_with("Error:")) ||
      failure->message.code.starts_with('C'))
    return {};
  const size_t first = failure->message.log_line;
  return c.where([&](const Message& each) {
    return each.log_line >= first && each.log_line <= first + kReach && is_own_words(each);
  });
}

// Calls `report` with each of those lines, until it has reported.
void try_failure_lines(Case& c, const std::function<void(const Message&)>& report) {
  for (const Message* line : failure_lines(c)) {
    if (c.reports().empty()) report(*line);
  }
}

// The few words around the verb that say what is not found; empty if the line says no such thing.
std::string unfound_thing(const Message& line) {
  std::string after = captured(
      line.text,
      R"((?i)(?:(?:cannot|can ?not|can't|could ?n[o']t|unable to|failed to|did ?n[o']t) (?:find|locate|detect)|)"
      R"(failed checking for|please install|missing:?) +((?:\S+ *){1,4}))");
  if (!after.empty()) return after;
  return captured(
      line.text, R"((?i)((?:[^\s:]+ +){1,4}?)(?:(?:is|was|were|are|but) )?(?:not (?:be )?(?:found|installed|detected)|)"
                 R"(missing|required)\b)");
}

void explain_unfound_toolkit(Case& c) {
  try_failure_lines(c, [&](const Message& line) {
    const std::string thing = unfound_thing(line);
    if (!matches(thing, R"((?i)\b(?:nvcc|cuda)\b)") || matches(thing, "(?i)device|gpu|driver|kernel|function")) return;
    Report& report = c.report({&line}, "the build does not find a CUDA toolkit that it can use");
    report.unsure(kLikely, "`nvcc --version` in the same terminal.");
    // FFmpeg's configure compiles its trial for an architecture of its own choice.
    if (line.says("failed checking for nvcc"))
      report.advise(
          "Put the toolkit's bin folder on PATH. If nvcc runs, it refuses the trial's old architecture: pass "
          "--nvccflags=\"-gencode arch=compute_75,code=sm_75 -O2\". The end of ffbuild/config.log has nvcc's error.");
  });
}

void explain_unfound_tool(Case& c) {
  try_failure_lines(c, [&](const Message& line) {
    const std::string thing = unfound_thing(line);
    if (line.says("://") || matches(thing, R"(\w\.(?:cc|cl|go|m4)\b)")) return;
    for (const std::string& word : split(thing, " ,;:.!()[]'\"`/")) {
      // These are everyday words too.
      const bool is_plain = is_one_of(lower_case(word), {"as", "link", "lib", "make", "patch", "strip"});
      const ToolProvider* tool = is_plain ? nullptr : provider_of_tool(word);
      if (tool == nullptr) continue;
      c.report({&line}, fmt::format("the build does not find the program {}", word))
          .advise(sentences({install_advice(c, tool->install, tool->elsewhere), "If it is installed, put it on PATH."}))
          .unsure(kLikely);
      return;
    }
  });
}

void explain_unfound_package(Case& c) {
  try_failure_lines(c, [&](const Message& line) {
    const std::string thing = unfound_thing(line);
    if (matches(thing, "(?i)device|platform|kernel|function|symbol|implementation|target")) return;
    const Provider* provider = provider_of_header(captured(thing, R"(([\w/+-]+\.h(?:pp)?)\b)"));
    if (provider == nullptr) provider = provider_mentioned_in(thing);
    if (provider == nullptr) return;
    c.report({&line}, fmt::format("the build does not find {}", provider->name))
        .advise(sentences({install_advice(c, *provider), "If it is installed, tell the build where it is."}))
        .unsure(kLikely);
  });
}

void explain_unfound_library(Case& c) {
  try_failure_lines(c, [&](const Message& line) {
    const std::string file = captured(
        line.text,
        R"(([\w+.-]+\.so[.\d]*): cannot open shared object|Library not loaded: (\S+)|)"
        R"((?i:(?:cannot|can't|could ?n[o']t|unable to|failed to) (?:find|locate|load|open)\b.*?)([\w+-]+\.dll|lib[\w+-]+\.so\b(?:\.\d+)*)|)"
        R"(([\w+-]+\.(?i:dll))\W* (?:is |was )?(?:not found|missing))");
    if (file.empty()) return;
    c.report({&line}, fmt::format("the program cannot load {}", file))
        .advise(
            "Install or build that very version, and put its folder on LD_LIBRARY_PATH (PATH on Windows). If it is "
            "there, a library that it needs is not: `ldd` or `dumpbin /dependents` on it shows which.")
        .unsure(kLikely);
  });
}

void explain_unfound_source(Case& c, const Message& line) {
  const std::string source = captured(line.text, R"(([\w./\\-]+\.(?:cc|cpp|cxx|cu))(?:$|[^\w:(]|: ))");
  if (source.empty() || !contains(unfound_thing(line), source)) return;
  c.report({&line}, fmt::format("the build lists {}, and does not find it", source))
      .advise(
          "Look for a file of that name with another ending or folder, and correct the list or leave that part out.")
      .unsure(kLikely);
}

void explain_unfound_file(Case& c) {
  try_failure_lines(c, [&](const Message& line) {
    if (!matches(line.text, R"((?i)(?:cannot|can't|could ?n[o']t|unable to|failed to) (?:open|find|stat)|not found|)"
                            R"(no such file|(?:does not|doesn't) exist)"))
      return;
    const std::string kernel = captured(line.text, R"(([\w./\\-]+\.(?:cl|ptx|cubin))(?:$|[^\w:]|: )|)"
                                                   R"(([\w./\\-]*[Kk]ernels?/[\w-]+\.(?:cl|cu|cpp|h)))");
    const std::string data = captured(
        line.text, R"(([\w./\\-]+\.(?:weights|cfg|data|names|onnx|wts|engine|trt|caffemodel|prototxt|gguf|bin|pb|pth?|)"
                   R"(tar\.\w+|zip|ya?ml|json|xml|ini|conf|jpg|png|mp4))\b)");
    if (kernel.empty() && data.empty()) return explain_unfound_source(c, line);
    c.report({&line}, fmt::format("the program does not find its file {}", kernel.empty() ? data : kernel))
        .advise(kernel.empty()
                    ? "Run it from the folder that the README names, or give the whole path. Models and data "
                      "are often a separate download, or are made by an earlier step."
                    : "It reads its kernels when it starts: run it from the folder that has them, or copy "
                      "them beside it.")
        .unsure(kLikely);
  });
}

void explain_version_demand(Case& c) {
  try_failure_lines(c, [&](const Message& line) {
    const std::string demand = captured(
        line.text, R"((?i)\b(?:requires?|needs?) (?:at least )?'?([a-z][\w+-]*'?(?: version)? \W{0,7}\d+\.\d[\d.]*)|)"
                   R"(\b([a-z][\w+-]*(?: version)? (?:>= ?)?\d[\d.]*\+?(?: or \w+)?) (?:is )?required)");
    if (demand.empty() || demand.starts_with("least")) return;
    c.report({&line},
             fmt::format("the project needs {}, and does not find that version", join(split(demand, "'["), "")))
        .advise("Install that version, see that it is the one found first, and configure again from clean.")
        .unsure(kLikely);
  });
}

void explain_version_misfit(Case& c) {
  try_failure_lines(c, [&](const Message& line) {
    if (!matches(line.text,
                 R"((?i)incompatible|not compatible|too (?:old|new|recent)|unsupported \w+(?: \w+)? version|)"
                 R"(version \S+ (?:is )?not supported)"))
      return;
    const Provider* provider = provider_mentioned_in(line.text);
    const std::string name = provider != nullptr ? std::string(provider->name)
                                                 : captured(line.text, R"((?i)\b(cuda|nvcc|gcc|clang|cmake)\b)");
    if (name.empty()) return;
    c.report({&line}, fmt::format("the project refuses this version of {}, and says: {}", name,
                                  line.text.substr(0, kMostQuoted)))
        .advise(fmt::format("Use the version of {} that the project names, or a later release of the project.", name))
        .unsure(kLikely);
  });
}

// The program's own check, after TensorRT has given it nothing.
void explain_unbuilt_engine(Case& c) {
  try_failure_lines(c, [&](const Message& line) {
    if (!matches(line.text, R"(Assertion .\w*[Ee]ngine\w* != nullptr)")) return;
    c.report({&line}, "TensorRT could not build or load the engine")
        .advise(
            "Use the TensorRT that the project names, which on a Jetson means that JetPack, with the model files that "
            "it names. Delete engines that were built elsewhere.")
        .unsure(kPossible, "TensorRT's own first error, above this line.");
  });
}

void explain_instruction(Case& c) {
  try_failure_lines(c, [&](const Message& line) {
    constexpr std::string_view kInstruction =
        R"((?i)\bplease (?:\w+ )?(?:install|set|run|use|specify|define|enable|disable|add|update|upgrade|download|re\w+ with)\b|)"
        R"(\b(?:re-?(?:compile|build|configure|run)|must be (?:compiled|built))\b.* with\b|)"
        R"(\bmust be (?:set|specified|defined|enabled)|\b(?:use|pass|add|try) -[-D]\w|--[\w-]+ is not specified|)"
        R"((?-i:\b[A-Z]+_[A-Z_]+)(?: environment)?(?: variable)? (?:is )?not (?:set|defined)$)";
    if (!matches(line.text, kInstruction)) return;
    c.report({&line}, fmt::format("the project stops, and says what to do: {}", line.text.substr(0, kMostQuoted)))
        .unsure(kLikely);
  });
}

}  // namespace gpumake::rules::fallback
