#include "log/log_parser.h"

#include <map>
#include <unordered_map>

#include "base/pattern.h"
#include "log/cut_headings.h"
#include "log/diagnostic.h"
#include "log/log_facts.h"
#include "model/language.h"
#include "source/shell_lexer.h"
#include "toolchain/command_line.h"

namespace gpumake {
namespace {

constexpr size_t kMostDetail = 2000;
// A traced word takes 17 times its text.
constexpr size_t kMostCommandBytes = 1 << 20;

// One stream of output. MSBuild interleaves several, and numbers them.
struct LogJob {
  std::optional<size_t> step;
  std::optional<size_t> open_message;
  size_t open_indent = 0;
  std::optional<size_t> frame_indent;
  size_t first_without_product = 0;
  Path unit;
  std::string object;
  std::string product;
};

class LogParser {
 public:
  void read(const CleanLine& line) {
    const std::string text(trim(line.text));
    if (text.empty()) return;
    const size_t indent = indent_of(line.text);
    LogJob& job = jobs_[line.job];
    learn_facts(log_.facts, text);
    if (is_python_source(job, text, indent)) return add(job, {.text = text, .log_line = line.number}, indent);
    if (read_context(job, text)) return;
    Message message = read_message(text);
    message.log_line = line.number;
    const bool is_plain = message.level == Message::Level::kPlain;
    // MSB3721 quotes the command that failed.
    if ((is_plain && message.location.file.empty()) || message.code == "MSB3721") {
      if (read_command(job, text) && is_plain) return;
    }
    if (is_plain && continues(job, message, indent)) return;
    add(job, std::move(message), indent);
  }

  Log finish() {
    restore_cut_heading(log_.messages);
    for (Message& message : log_.messages) {
      if (message.says("CMake Error") &&
          message.says_any({"_generated_", "is not able to compile", "compiler identification source"}))
        message.kind = Message::Kind::kWrapper;
    }
    return std::move(log_);
  }

 private:
  // The line under a traceback's frame may quote any message, and is none.
  static bool is_python_source(LogJob& job, const std::string& text, size_t indent) {
    const bool is_under_frame = job.frame_indent && indent > *job.frame_indent;
    job.frame_indent = text.starts_with("File \"") ? std::optional(indent) : std::nullopt;
    return is_under_frame && !job.frame_indent;
  }

  // The lines that say where the next messages come from.
  bool read_context(LogJob& job, const std::string& text) {
    if (contains(text, "ing directory")) {
      static const Pattern kEntering(R"(make\S*: Entering directory '(.*)')");
      if (const auto entered = kEntering.find(text)) folders_.push_back((*entered)[0]);
      if (contains(text, ": Leaving directory") && !folders_.empty()) folders_.pop_back();
    }
    if (starts_with_any(text, {"In file included from ", "from "}) && !contains(text, " import ")) {
      static const Pattern kIncluder(R"(from (.+?):\d+)");
      if (const auto includer = kIncluder.find(text); includer && is_translation_unit((*includer)[0]))
        job.unit = (*includer)[0];
      return true;
    }
    if (contains(text, ".o") && text.ends_with("':")) {
      static const Pattern kObject(R"(([^\s:]+\.o(?:bj)?\)?): )");
      if (const auto object = kObject.find(text)) job.object = (*object)[0];
    }
    if (text.starts_with('[') || contains(text, "Compiling CUDA source")) {
      static const Pattern kProgress(
          R"((?:Building .*object|Linking .*(?:executable|library|module|code)|CUDA source file) (\S+?)(?:\.\.\.)?$)");
      if (const auto progress = kProgress.find(text)) {
        job = {.first_without_product = job.first_without_product, .product = (*progress)[0]};
        if (is_translation_unit(job.product)) job.unit = job.product;
      }
    }
    return false;
  }

  bool read_command(LogJob& job, const std::string& text) {
    if (!contains(text, " -") && !contains(text, " /") && !contains(text, "ar ") && !contains(text, "nvcc "))
      return false;
    // After a prompt, a progress count or the words that quote a command.
    static const Pattern kStart(
        R"re((?:^|[$>#\]%+] *|&& |command "|^cd \S+ )("[^"]*(?:nvcc|cl|link|CL)(?:\.exe)?"|)re"
        R"re((?:[A-Z]:\\Program Files[^"]*?\\|\S*[/\\-])?(?:nvcc|[gc]\+\+|g?cc|clang(?:\+\+)?|ar|ccache|mpic\S+|cl|CL|link)(?:-[\d.]+)?(?:\.exe)?) )re");
    const auto start = kStart.locate_all(text, 1);
    if (start.empty() || command_bytes_ > kMostCommandBytes) return !start.empty();
    const std::string_view program = start.front()[1];
    const bool is_cmd = contains(program, "\\") || contains(program, ".exe") || contains(text, ":\\");
    const std::string rest(program.data() + program.size(), text.data() + text.size());
    Words words = ShellLexer(Traced(rest), is_cmd ? ShellLexer::Dialect::kCmd : ShellLexer::Dialect::kPosix)
                      .next()
                      .value_or(ShellLexer::Command())
                      .words;
    words.insert(words.begin(), Word(replace_all(program, "\"", "")));
    std::optional<Step> step = parse_step(std::move(words), folders_.empty() ? "." : folders_.back());
    if (!step || (step->sources.empty() && step->outputs.empty()) ||
        (step->options.empty() && step->sources.empty() && step->tool != Tool::kArchiver))
      return false;
    command_bytes_ += text.size();
    job.step = log_.steps.size();
    job.unit = step->sources.size() == 1 ? step->sources.front() : "";
    job.object.clear();
    job.open_message.reset();
    log_.steps.push_back(std::move(*step));
    return true;
  }

  // CMake's paragraphs, and the excerpts and notes under a compiler's message.
  bool continues(LogJob& job, const Message& plain, size_t indent) {
    if (!job.open_message) return false;
    Message& open = log_.messages[*job.open_message];
    const bool is_cmake = starts_with_any(open.text, {"CMake Error", "CMake Warning", "CMake Deprecation"});
    if (is_cmake && !starts_with_any(plain.text, {"-- ", "CMake Generate", "See also", "$ "}) &&
        open.text.size() < kMostDetail) {
      open.text += " " + join(split(plain.text, " \t"), " ");
      return true;
    }
    // A paste may have lost the indent.
    static const Pattern kDetail(R"(^(?:\d+ +\||(?:argument|operand) types are: |detected during))");
    const bool is_below = !open.location.file.empty() && (indent > job.open_indent || plain.says(": note"));
    const bool is_detail = !is_cmake && (is_below || kDetail.found_in(plain.text));
    if (is_detail && open.detail.size() < kMostDetail) open.detail += plain.text + "\n";
    return is_detail;
  }

  void add(LogJob& job, Message message, size_t indent) {
    job.open_message.reset();
    if (starts_with_any(message.text, {"CMake Error", "CMake Warning"})) {
      static const Pattern kCMakePlace(R"( (?:at|in) (.+?)(?::(\d+)|:$))");
      if (const auto place = kCMakePlace.find(message.text))
        message.location = {(*place)[0], static_cast<uint32_t>(to_int((*place)[1]).value_or(0))};
    }
    if (is_translation_unit(message.location.file) && !contains(message.location.file, "cudafe1"))
      job.unit = message.location.file;
    message.unit = job.unit;
    message.product = job.product;
    message.step = step_for(job, message);
    if (message.kind == Message::Kind::kUndefinedSymbol || message.kind == Message::Kind::kMultipleDefinition) {
      static const Pattern kObject(R"(([^\s:']+\.o(?:bj)?\)?)[ :'])");
      const auto named = kObject.find(message.text);
      message.object = named && (message.from_nvcc || job.object.empty()) ? (*named)[0] : job.object;
    }
    if (message.kind == Message::Kind::kWrapper) name_product(job, message);
    // CMake's first lines are alike, whatever follows them.
    if (!message.text.starts_with("CMake ")) {
      const auto [earlier, is_new] =
          seen_.emplace(message.text + message.unit + std::to_string(job.first_without_product), log_.messages.size());
      if (!is_new) {
        ++log_.messages[earlier->second].repeats;
        job.open_message = earlier->second;
        return;
      }
    }
    if (message.level != Message::Level::kPlain) job.open_message = log_.messages.size();
    job.open_indent = indent;
    log_.messages.push_back(std::move(message));
  }

  // Parallel jobs interleave, so the last command is the answer only if none fits better.
  std::optional<size_t> step_for(const LogJob& job, const Message& message) const {
    const bool is_linkers = message.kind == Message::Kind::kUndefinedSymbol ||
                            message.kind == Message::Kind::kMultipleDefinition ||
                            message.kind == Message::Kind::kMissingLibrary;
    if (message.level == Message::Level::kPlain || (!is_linkers && message.unit.empty())) return job.step;
    const std::string name = name_of(message.unit);
    for (size_t i = job.step ? *job.step + 1 : 0, looked = 0; i-- > 0 && looked++ < 200;) {
      const Step& step = log_.steps[i];
      if (is_linkers ? step.links() || step.has("-dlink")
                     : std::ranges::any_of(step.sources, [&](const Path& source) { return name_of(source) == name; }))
        return i;
    }
    return std::nullopt;
  }

  // make says what failed after the messages, and Ninja before them.
  void name_product(LogJob& job, const Message& wrapper) {
    static const Pattern kProduct(R"(\*\*\* \[(?:[^\]]*?: )?([^\]]+)\]|^FAILED: (?:\[code=\d+\] )?(\S+))");
    const std::optional<Strings> product = kProduct.find(wrapper.text);
    if (!product) return;
    for (size_t i = job.first_without_product; !(*product)[0].empty() && i < log_.messages.size(); ++i)
      log_.messages[i].product = (*product)[0];
    job = {.step = job.step, .first_without_product = log_.messages.size(), .product = (*product)[1]};
  }

  Log log_;
  std::map<int, LogJob> jobs_;
  Paths folders_;
  std::unordered_map<std::string, size_t> seen_;
  size_t command_bytes_ = 0;
};

}  // namespace

const Message* Log::saying(std::string_view part) const {
  const auto found = std::ranges::find_if(messages, [&](const Message& message) { return message.says(part); });
  return found == messages.end() ? nullptr : &*found;
}

Log parse_lines(const CleanLines& lines) {
  LogParser parser;
  for (const CleanLine& line : lines) parser.read(line);
  return parser.finish();
}

}  // namespace gpumake
