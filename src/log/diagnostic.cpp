#include "log/diagnostic.h"

#include "base/demangle.h"
#include "base/pattern.h"

namespace gpumake {
namespace {

using MessageKind = Message::Kind;
using MessageLevel = Message::Level;

// Sets the kind, and the subject from the pattern's groups, of which one matches.
bool classify(Message& message, MessageKind kind, const Pattern& pattern, std::string_view text) {
  const std::optional<Strings> groups = pattern.find(text);
  if (!groups) return false;
  message.kind = kind;
  message.level = MessageLevel::kError;
  message.subject = join(*groups, "");
  return true;
}

bool is_wrapper(const Message& message) {
  return (message.says(": *** ") && !message.says_any({"No rule to make", "No such file or directory.  Stop"})) ||
         starts_with_any(message.text, {"collect2", "FAILED:", "BUILD FAILED", "ninja: build stopped"}) ||
         message.says_any({"ld returned 1",
                           "linker command failed",
                           "detected in the compilation",
                           "MSB3721",
                           "MSB3722",
                           "MSB6006",
                           "LNK1120",
                           "LNK1319",
                           "LNK1169",
                           "aborted due to errors",
                           "final link failed",
                           "Error generating",
                           "errors occurred!",
                           "subprocess-exited-with-error",
                           "Failed building wheel",
                           "error: Failed to build '",
                           "did not complete successfully",
                           "failed with exit",
                           "returned non-zero exit",
                           "Error compiling objects",
                           "Error building extension",
                           "Error limit reached",
                           "reported only once",
                           "merge_elf failed",
                           "being treated as errors",
                           "Command errored out",
                           "Could not build wheels",
                           "too many errors emitted"});
}

// Returns what follows the place: `a.cu(3): ` or `a.c:3:1: `.
std::string_view read_place(Message& message) {
  static const Pattern kPlace(R"(^(?:ptxas )?(?:.*?[:,] +["']?|["'])??((?:[A-Za-z]:)?[^:"']+?\.[\w+]+|[^:"' ]*/[\w+]+|)"
                              R"([A-Za-z]:\\[^:"']*\\include\\\w+))"
                              R"((?:\((\d+)(?:,\d+)?\) ?:|:(\d+)(?::\d+)?:|, line (\d+);) *)");
  const auto found = message.says(":") ? kPlace.locate_all(message.text, 1) : Pattern::Matches();
  if (found.empty()) return message.text;
  const auto& place = found.front();
  const int line = to_int(place[2]).value_or(to_int(place[3]).value_or(to_int(place[4]).value_or(0)));
  message.location = {replace_all(place[1], "\\", "/"), static_cast<uint32_t>(line)};
  message.from_nvcc = place[3].empty();
  return std::string_view(message.text).substr(place[0].size());
}

MessageLevel level_after_place(std::string_view rest) {
  const std::string label = lower_case(rest.substr(0, std::min<size_t>(rest.find(':'), 40)));
  // The flag tells a warning in any language, but gcc also names one for a few errors, such as -Wnarrowing.
  const bool has_warning_flag = contains(rest, "[-W") && !contains(rest, "[-Werror") && !label.starts_with("error");
  const bool is_pythons = label.ends_with("warning") && !contains(label, " ");
  if (starts_with_any(label, {"warn", "警告", "attention", "avertissement", "aviso", "avviso", "предупреждение", "경고",
                              "uyari"}) ||
      is_pythons || has_warning_flag)
    return MessageLevel::kWarning;
  if (starts_with_any(
          label,
          {"note",         "remark",     "message",       "here",     "required",      "recursively",    "in ",
           "instantiated", "recipe for", "update target", "target '", "anmerkung",     "附注",           "附註",
           "備考",         "nota",       "замечание",     "bilgi",    "first defined", "more undefined", "from"}))
    return MessageLevel::kPlain;
  return contains(rest, ":") ? MessageLevel::kError : MessageLevel::kPlain;
}

MessageLevel level_anywhere(const Message& message) {
  if (!message.says_any({"rror", "RROR", "fatal", "arning", "failed", "not found", "No such file", "No rule to",
                         "Exception: ", ": Permission denied", "No space left on", "is not recognized as"}))
    return MessageLevel::kPlain;
  static const Pattern kError(
      R"((?:^|[\s:"'])(?:error|fatal|ERROR)\b *(?:[A-Z]+\d+ *)?:|^CMake Error|^[\w.]*(?:Error|Exception): |error while loading|is not recognized as |)"
      R"((?:command|: not) (?:not )?found|(?:No such file or directory|: Permission denied|No space left on device)$|)"
      R"(No rule to make|No such file or directory\.  Stop|^ninja: error|^CreateProcess failed)");
  if (kError.found_in(message.text)) return MessageLevel::kError;
  return message.says_any({"arning:", "arning :", "CMake Warning", "CMake Deprecation"}) ? MessageLevel::kWarning
                                                                                         : MessageLevel::kPlain;
}

bool read_linker_message(Message& message) {
  const std::string& text = message.text;
  if (message.says_any({"ultiple definition of", "LNK2005", "duplicate symbol", "Mehrfachdefinition",
                        "mehrfache Definition", "多次定义", "重複して定義"})) {
    static const Pattern kTwice(R"re(LNK2005: (?:"([^"]+)"|(\S+))|duplicate symbol: (.+)|'([^']+)')re");
    return classify(message, MessageKind::kMultipleDefinition, kTwice, text);
  }
  if (message.says_any({"LNK2019", "LNK2001"}) || text.starts_with("unresolved external symbol")) {
    static const Pattern kUnresolved(
        R"re((?:LNK20\d\d ?:|^unresolved )[^"]*?(?:"([^"]+)(?:"|$)|\b(?:__imp_)?(\w*[a-z][A-Z_]\w*)|external symbol ([^"\s]\S*)))re");
    return classify(message, MessageKind::kUndefinedSymbol, kUnresolved, text);
  }
  if (message.says_any({"ndefined reference to", "undefined symbol", "isn't defined", "\", referenced from"}) ||
      (message.says("+0x") && !message.says_any({"warning", "relocation", "first defined", "more undefined"}))) {
    static const Pattern kUndefined(
        R"re((?:to|symbol) ['"]([^'"]+)['"]|undefined symbol: ([^\s"']+(?: ?[^"']*\))?)|"_?([^"]+)", referenced|)re"
        R"re(\+0x\w+\)[^'"]*['"]([^'"]+)['"]|\+0x\w+\)\W*[\x80-\xFF]\W*([A-Za-z_]\w+))re");
    // Markdown takes the opening backquote for its own.
    static const Pattern kUnquoted(R"(ndefined reference to ([\w:~@.]*\w(?:\([^']*\))?)(?:'|$))");
    return classify(message, MessageKind::kUndefinedSymbol, kUnquoted, text) ||
           classify(message, MessageKind::kUndefinedSymbol, kUndefined, text);
  }
  if (!message.says_any({" -l", "LNK1104", "LNK1181", "' not found"}) || message.says("skipping")) return false;
  static const Pattern kLibrary(
      R"((?:(?:can ?not|could not|can't) find|not found for|unable to find library|ld(?:\.exe)?: [^\w]*) ?-l([\w+.-]*[\w+])|)"
      R"(LNK11(?:04|81).*?(\w+)\.lib|ld: library '(\w+)' not found)");
  return classify(message, MessageKind::kMissingLibrary, kLibrary, text);
}

void read_compiler_message(Message& message, std::string_view rest) {
  if (message.says_any({"No such file", "file not found", "C1083", "open source file", "open include file"}) ||
      (message.is_error() && !message.location.file.empty())) {
    static const Pattern kHeader(
        R"re(C1083 ?:[^'"]*?[^\w]([\w./\\+-]+\.(?:h|hpp|cuh))\b|(?:source|include) file:? ?['"]([^'"]+)['"]|)re"
        R"re((?:^ *|error: )'([^']+)' file not found|)re"
        R"re(fatal error: ['"]?([\w./+-]+)['"]?: |[ '"]([\w./+-]+\.(?:h|hpp|cuh))['"]? ?: No such|^(?:[^:]*: +)?([\w./+-]+\.(?:h|hpp|cuh)): [^:]+$)re");
    if (classify(message, MessageKind::kMissingHeader, kHeader, rest)) {
      std::ranges::replace(message.subject, '\\', '/');
      return;
    }
  }
  if (message.level == MessageLevel::kWarning && !message.says("implicit declaration")) return;
  if (message.says_any({"member", "in namespace", "in 'struct", "in 'class", "C2039"})) {
    static const Pattern kScopeFirst(
        R"re(['"](?:const |class |struct )*([\w:]+)[^ ]*(?: \{aka[^}]*\})?.* has no member (?:named |class |template )?['"](\w+))re");
    static const Pattern kNameFirst(R"re(['"](\w+)['"].* (?:of|in|namespace) ['"](?:class |struct )?([\w:]+))re");
    const std::optional<Strings> first = kScopeFirst.find(rest);
    if (const std::optional<Strings> parts = first ? first : kNameFirst.find(rest)) {
      message.kind = MessageKind::kNoMember;
      message.scope = (*parts)[first ? 0 : 1];
      message.subject = (*parts)[first ? 1 : 0];
      return;
    }
  }
  const bool is_foreign = message.is_error() && !message.location.file.empty() && !contains(rest, "error");
  if (is_foreign || message.says_any({"is undefined", "not declared", "undeclared", "does not name a",
                                      "unknown type name", "not been declared", "implicit declaration",
                                      "is not a template", "no arguments to", "C2065", "C3861"})) {
    static const Pattern kName(
        R"re(['"]([A-Za-z_][\w:]*)['"]|(\w+) is not a template|[\x80-\xFF]([A-Za-z_]\w{3,})[\x80-\xFF])re");
    const MessageLevel level = message.level;
    if (classify(message, MessageKind::kUndeclared, kName, rest) && level == MessageLevel::kWarning)
      message.level = level;
  }
}

}  // namespace

Message read_message(std::string text) {
  static const Pattern kCode(R"(\b((?:C|LNK|MSB|STL|D)\d{4})\b ?:|#(\d+)-D)");
  // Visual Studio's Error List has no colon after the code.
  static const Pattern kBareCode(R"(^((?:C|LNK|MSB)\d{4})\s+[^:\s])");
  if (const auto code = kBareCode.find(text)) text.insert((*code)[0].size(), ":");
  Message message{.text = std::move(text)};
  const std::string_view rest = read_place(message);
  message.level = message.location.file.empty() ? level_anywhere(message) : level_after_place(rest);
  if (const std::optional<Strings> code = kCode.find(rest)) {
    message.code = join(*code, "");
    if (message.level == MessageLevel::kPlain && message.location.file.empty()) message.level = MessageLevel::kError;
  }
  const bool is_from_cl = message.code.starts_with('C');
  message.from_nvcc =
      (message.from_nvcc && !is_from_cl) || message.says_any({"nvcc fatal", "nvcc : fatal", "ptxas ", "nvlink "});
  // Quoted without its place, it is still known by its double quotes.
  static const Pattern kBareOfNvcc(R"(^error ?: (?:.*\w "[^"]+"|\w+ is not a template))");
  if (message.text.starts_with("error") && kBareOfNvcc.found_in(message.text) &&
      message.says_any({"is undefined", "has no member", "is not a template", "argument list"}))
    message.from_nvcc = true;
  if (is_wrapper(message)) {
    message.kind = MessageKind::kWrapper;
    message.level = MessageLevel::kError;
  } else if (read_linker_message(message)) {
    message.subject = demangle(message.subject);
    message.location.line = message.says("+0x") ? 0 : message.location.line;
  } else if (message.level != MessageLevel::kPlain || message.location.file.empty()) {
    read_compiler_message(message, rest);
  }
  return message;
}

}  // namespace gpumake
