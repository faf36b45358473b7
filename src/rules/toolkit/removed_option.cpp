#include "diagnosis/rule.h"
#include "project/word_edits.h"

namespace gpumake::rules::toolkit_removed_option {

struct OldOption {
  std::string_view refusal;  // Patterns: nvcc's message,
  std::string_view written;  // and the flag in a command, whose group is the part to replace.
  std::string_view successor;
  std::string_view why;
  bool is_exact = false;
};

// The refusals are those of nvcc and ptxas 13.0.
const std::vector<OldOption> kOldOptions = {
    {R"(Unknown option '-*m32'|'32' is not defined for option 'machine'|32 bit compilation is)",
     R"(^(?:-m|--machine)[= ]?(32)$)", "64", "nvcc makes only 64-bit code"},
    {R"(Unknown option '-*(?:deviceemu|emu|device-emulation|multicore)')",
     R"(^(--?(?:deviceemu|emu|device-emulation|multicore))$)", "", "nvcc no longer runs kernels on the CPU"},
    {R"(Unknown option '-*(?:Xopencc|opencc-options|open64)|'PT:\S*': expected a number)",
     R"(^(--?(?:Xopencc|opencc-options)[= ].+|--?open64)$)", "", "nvcc no longer has the Open64 compiler"},
    {R"(Unknown option '-*nvvm')", R"(^(--?nvvm)$)", "", "NVVM is now nvcc's only compiler", true},
    {R"(Unknown option '-*host-compilation)", R"(^(--?host-compilation[= ].+)$)", "",
     "nvcc now always compiles a .cu file's host code as C++"},
    {R"(Unknown option '-*G0')", R"(^-G(0)$)", "", "-G no longer takes a level", true},
    {R"('(?:-[^']*|[^']*\.(?:cu|c|cc|cpp|o))': expected a number)", "^-(O)$", "O1", "-O now needs its level", true},
    {R"(Invalid value 'no' for option -abi)", R"(-abi=(no)\b)", "yes", "ptxas now always uses the calling convention"},
    {R"(Value 'c\+\+0x' is not defined)", R"(^--?std[= ]c\+\+(0x)$)", "11", "nvcc spells that standard c++11", true},
    {R"(Value 'c\+\+1y' is not defined)", R"(^--?std[= ]c\+\+(1y)$)", "14", "nvcc spells that standard c++14", true},
    {R"(Value 'c\+\+1z' is not defined)", R"(^--?std[= ]c\+\+(1z)$)", "17", "nvcc spells that standard c++17", true},
    {R"(Value 'c\+\+98' is not defined)", R"(^--?std[= ]c\+\+(98)$)", "03", "nvcc spells that standard c++03", true},
};

// Where one word or two in a row are written, as far as they match.
std::optional<Edit> edit_of(Case& c, const Words& words, const OldOption& old) {
  const Word flag = joined(words);
  const Pattern::Matches found = Pattern(old.written).locate_all(flag.text(), 1);
  if (found.empty()) return std::nullopt;
  const std::string_view part = flag.part(found[0][1]).source();
  if (found[0][1].size() < flag.size())
    return part.empty() ? std::nullopt : std::optional(c.files().replace(part, old.successor));
  const std::string_view first = words.front().source();
  const std::string_view last = words.back().source();
  if (first.empty() || last.empty() || last.data() < first.data() ||
      c.files().line_around(first.data()).data() != c.files().line_around(last.data()).data())
    return std::nullopt;
  const bool ends_in_quote = words.size() > 1 && is_among(last.data()[-1], "\"'");
  return remove_from_list(c.files(), {first.data(), last.data() + last.size() + (ends_in_quote ? 1 : 0)});
}

Edits edits_of(Case& c, const Step& step, const OldOption& old) {
  Edits edits;
  for (size_t at = 1; at < step.words.size(); ++at) {
    std::optional<Edit> edit = edit_of(c, {step.words[at]}, old);
    if (!edit && at + 1 < step.words.size()) edit = edit_of(c, {step.words[at], step.words[at + 1]}, old);
    if (edit) add_once(edits, *edit);
  }
  return edits;
}

void explain(Case& c) {
  for (const OldOption& old : kOldOptions) {
    const Messages refusals = c.where([&](const Message& message) {
      return message.is_error() && message.says_any({"nvcc", "ptxas"}) &&
             matches(message.text, fmt::format("({})", old.refusal));
    });
    if (refusals.empty()) continue;
    Report& report = c.report(refusals, fmt::format("the build passes an option that is refused: {}", old.why));
    // The objects of one program must all have the same width.
    const bool is_width = old.successor == "64";
    for (const Step* step : is_width ? c.project().all_steps() : c.nvcc_steps())
      report.fix(is_width                ? "build for 64 bits"
                 : old.successor.empty() ? "drop the option"
                                         : "give the option a value that nvcc takes",
                 edits_of(c, *step, old));
    if (is_width) report.advise("Change -m32 to -m64 for every compiler. Pointers and `long` then have 64 bits.");
    if (is_width && (c.log.facts.is_windows || refusals.front()->says("Visual Studio")))
      report.advise(
          "Build for x64: choose that platform in Visual Studio, or pass `-A x64` to CMake in a new build folder.");
    if (!old.is_exact) report.unsafe();
  }
}

const Registered kRule({
    .id = "toolkit/removed-option",
    .cause = "The build passes an option of an early toolkit, such as -m32, -deviceemu or --opencc-options, or spells "
             "a C++ standard as only gcc does.",
    .repair = "Drop the option, or write today's form: -m64, -G, -std=c++11.",
    .avoid = "Passing it to the host compiler with -Xcompiler; leaving -m32 on the other objects.",
    .explain = explain,
    .supersedes = {"toolkit/too-old", "host/flag-needs-xcompiler"},
});

}  // namespace gpumake::rules::toolkit_removed_option
