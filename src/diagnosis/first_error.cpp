// The candidates, best first: an error as a tool marks one; a line that only reads like one, as a program's own
// messages do; an error that tools are known to print and go on; a line that says that a step failed.
#include "diagnosis/first_error.h"

#include "diagnosis/rule.h"

namespace gpumake {
namespace {

bool is_usually_harmless(const Message& error) {
  return error.says_any({"not a git repository", "Ignored the following", "(ignored)",
                         "pip's dependency resolver does not currently", "No names found, cannot describe",
                         "from LD_PRELOAD cannot be preloaded"}) ||
         error.text.starts_with("-- ");
}

bool is_traceback_frame(const Message& message) { return message.text.starts_with("File \""); }

bool reads_like_failure(const Message& message) {
  if (message.level != Message::Level::kPlain || is_traceback_frame(message)) return false;
  // Not within a name, a path or an option, as in error.cpp and -Werror.
  constexpr std::string_view kFailure =
      R"((?i)(?:^|[\s\[(<:!*])(?:errors?|fatal|failed|failure|fails|cannot|can't|could not|couldn't|unable to|abort(?:ed|ing)?|)"
      R"(segmentation fault|core dumped|killed|illegal \w+|bus error|terminate called|exception|assertion|panicked|denied|)"
      R"(out of memory|no space left|timed out|not found|invalid|unsupported|undefined|fehler|erreur|traceback)(?:$|[\s\])>:,;!]|\.(?:\s|$)))"
      // glog starts a fatal line with F and the date.
      R"(|(?-i:^F)\d{4,8} \d\d:\d\d|^[\w.]+(?:Error|Exception|Interrupt)$|错误|失败|エラー|失敗|오류|실패|шибка)";
  constexpr std::string_view kChatter =
      R"((?i)^(?:-- |checking |\[ *\d+[%/]|\$ |\+ |note:|hint:|\[notice\]|raise |Traceback|During handling|The above exc|\d+ \|))"
      R"(|warn|deprecat|: note:|\b(?:0|no) (?:tests )?(?:errors?|failed|failures?)\b|(?:errors?|failed|failures?) ?[:=] ?0\b)";
  return matches(message.text, kFailure) && !matches(message.text, kChatter);
}

// What the person wrote around the log, such as "My build failed, and I cannot see why".
bool is_writers_remark(const Message& message) {
  return matches(message.text, R"((?:^|\s)(?:I|I'm|I've|[Mm]y|[Ww]e|[Pp]lease help|[Tt]hanks?)\s|\?$|^#+ )");
}

const Message* first_message_that(const std::vector<Message>& messages, const std::function<bool(const Message&)>& is) {
  const auto found = std::ranges::find_if(messages, is);
  return found == messages.end() ? nullptr : &*found;
}

bool is_exception(const Message& message) {
  return matches(message.text, R"(^[\w.]*(?:Error|Exception|Interrupt)(?::|$))");
}

// An error in one of CMake's own modules is the doing of the project's line that called it.
Location projects_cmake_line(const Message& error) {
  static const Pattern kCall(R"( (\S+):(\d+) \(\w+\))");
  if (!contains(error.location.file, "/Modules/")) return error.location;
  for (const Strings& call : kCall.find_all(error.text)) {
    if (!contains(call[0], "/Modules/")) return {call[0], static_cast<uint32_t>(to_int(call[1]).value_or(0))};
  }
  return error.location;
}

// An exception's place is the last frame above it. A program's own message may have words before its place.
Location place_of_error(const Log& log, const Message& error) {
  if (error.text.starts_with("CMake Error")) return projects_cmake_line(error);
  if (const std::string path = captured(error.location.file, R"(\b(?:at|in|file) (\S+)$)"); !path.empty())
    return {path, error.location.line};
  if (!error.location.file.empty() || !is_exception(error)) return error.location;
  Location place;
  for (const Message& message : log.messages) {
    if (message.log_line > error.log_line || message.text == error.text) break;
    if (!is_traceback_frame(message) || message.text.starts_with("File \"<")) continue;
    place = {replace_all(captured(message.text, R"re(^File "([^"]+)")re"), "\\", "/"),
             static_cast<uint32_t>(to_int(captured(message.text, R"(", line (\d+))")).value_or(0))};
  }
  return place;
}

std::string tools_step(const Log& log, const Message& error) {
  const Step* command = log.step_of(error);
  const bool is_linkers = error.kind == Kind::kUndefinedSymbol || error.kind == Kind::kMultipleDefinition ||
                          error.kind == Kind::kMissingLibrary || error.code.starts_with("LNK") ||
                          matches(error.text, R"(^(?:\S*[/\\-])?(?:ld(?:\.\w+)?:|nvlink ))");
  if (error.text.starts_with("CMake Error")) return "configuring with CMake";
  if (is_exception(error)) return "running Python";
  if (is_linkers) {
    const Path product = command != nullptr && !command->outputs.empty() ? command->outputs.front() : error.product;
    return product.empty() ? "linking" : "linking " + product;
  }
  // A program's own message may name a source too, but not in a compiler's words.
  const bool is_compilers =
      error.location.file.empty()
          ? error.from_nvcc
          : matches(error.text, R"([\d)] ?[:;] *(?:fatal |catastrophic )?error)") && !error.code.starts_with("MSB");
  if (is_compilers && !error.unit.empty()) return "compiling " + error.unit;
  // make names what failed only after all that it ran before.
  const bool is_of_product = command != nullptr || std::ranges::none_of(log.steps, [&](const Step& step) {
                               return has(step.outputs, error.product);
                             });
  return error.product.empty() || !is_of_product ? "" : "making " + error.product;
}

// The package or the line of a Dockerfile that the step was part of.
std::string outer_step(const Log& log) {
  for (const Message& message : log.messages) {
    if (!message.is_error()) continue;
    const std::string package = captured(
        message.text, R"((?:Failed building wheel for|Building wheel for|Failed to build) '?([A-Za-z][\w.-]*))");
    if (!package.empty() && package != "installable") return "building the package " + package;
    const std::string line = captured(message.text, R"re(process "(?:/bin/\w+ -c )?(.{1,80}).*" did not complete)re");
    if (!line.empty()) return "running `" + line + "` in Docker";
  }
  return "";
}

}  // namespace

bool only_announces_failure(const Message& message) {
  constexpr std::string_view kAnnouncement =
      R"(metadata-generation-failed|legacy-install-failure|failed-wheel-build|Failed to build |did not run successfully|)"
      R"(Encountered error while|Building wheel for .* error$|^\w[\w (.)]* \.\.\. error$|build backend returned an error|)"
      R"(Call to '[\w.:]+' failed|ChildFailedError|Process completed with exit code|failed to solve|returned a non-zero code|)"
      R"(CMake (?:Generate step|configuration|build) failed|recipe for target|MSB3073|MSB8066|U1077|^(?:Failed|Aborted) +<<<|)"
      R"((?i:^build failed)|-- FAILED\.$|^=+ .*\b[1-9]\d* failed|^[1-9]\d* Error\(s\)|Job failed: exit|^\d+ errors? generated|)"
      R"(^compilation terminated|^Compilation terminated|This error originates from|[Ee]xit (?:code|status):? [1-9]\d*\)?$)";
  return message.kind == Kind::kWrapper || matches(message.text, kAnnouncement);
}

std::optional<UnknownFailure> unknown_failure_in(const Log& log, const std::vector<Message>& errors) {
  const Message* found = first_message_that(errors, [](const Message& error) { return !is_usually_harmless(error); });
  if (found == nullptr) {
    const Message* before = nullptr;
    found = first_message_that(log.messages, [&](const Message& message) {
      const bool is_source = before != nullptr && is_traceback_frame(*before) && !is_exception(message);
      before = &message;
      return !is_source && reads_like_failure(message) && !only_announces_failure(message) &&
             !is_writers_remark(message);
    });
  }
  const Message* announcement = first_message_that(log.messages, only_announces_failure);
  if (found == nullptr && announcement == nullptr && !errors.empty()) found = &errors.front();
  if (found == nullptr && announcement == nullptr) return std::nullopt;

  const Message& shown = found != nullptr ? *found : *announcement;
  Strings steps = {tools_step(log, shown), outer_step(log)};
  std::erase(steps, "");
  return UnknownFailure{shown, found != nullptr, found != nullptr ? place_of_error(log, shown) : Location(),
                        join(steps, ", while ")};
}

}  // namespace gpumake
