#include "log/cut_headings.h"

#include <span>

#include "base/pattern.h"

namespace gpumake {
namespace {

using Lines = std::span<const Message>;

// Sentences that CMake prints only under a heading, never as a status line.
bool starts_cmake_paragraph(const std::string& text) {
  static const Pattern kStart(
      R"(^(?:By not providing "Find|Could not find a (?:package )?configuration file|Found package configuration file|)"
      R"(Target "[^"]+" (?:links to|requires the language)|(?:The i|I)mported target "|The link interface of target|)"
      R"(The following variables are used in this project|Please set them or make sure|Cannot find source file|)"
      R"(The source directory|add_subdirectory given source|include could not find|Unable to find the requested Boost|)"
      R"(No CMAKE_\w+_COMPILER could be found|The CMAKE_\w+_COMPILER:|Failed to detect a default CUDA|)"
      R"(Cannot specify link libraries|Unknown CMake command|CUDA_ARCHITECTURES is empty|Could not find toolchain file|Could not find compiler set in))");
  return kStart.found_in(text);
}

bool is_unfound_variable(Lines rest) {
  static const Pattern kVariable(R"(^\w+_\w+(?: \(ADVANCED\))?$)");
  return rest.size() > 1 && starts_with_any(rest[1].text, {"linked by target", "used as include directory"}) &&
         kVariable.found_in(rest[0].text);
}

// An optional package has the same words, in a status line with no call stack.
bool is_unfound_package(Lines rest) {
  const auto is_stack = [](const Message& line) { return line.text.starts_with("Call Stack"); };
  return rest[0].text.starts_with("Could NOT find") &&
         (rest[0].says("unsuitable version") ||
          std::ranges::any_of(rest.first(std::min<size_t>(rest.size(), 5)), is_stack));
}

// What is lost of the paragraph that starts here; empty if none does.
std::string_view lost_start_of(Lines rest) {
  const std::string& text = rest[0].text;
  if (text.starts_with("Please set them")) return "CMake Error: Variables are set to NOTFOUND. ";
  if (is_unfound_variable(rest)) return "CMake Error: Variables are set to NOTFOUND in the CMake files: ";
  return starts_cmake_paragraph(text) || is_unfound_package(rest) ? "CMake Error: " : "";
}

bool ends_cmake_paragraph(const Message& line) {
  return line.level != Message::Level::kPlain || starts_with_any(line.text, {"-- ", "$ ", "See also", "CMake "});
}

}  // namespace

void restore_cut_heading(std::vector<Message>& messages) {
  constexpr size_t kMostLines = 20;
  for (size_t at = 0; at < messages.size(); ++at) {
    // After a whole error, the paste has shown that it keeps headings.
    if (messages[at].is_error()) return;
    const std::string_view start = lost_start_of(Lines(messages).subspan(at));
    if (start.empty()) continue;
    const auto first = messages.begin() + static_cast<ptrdiff_t>(at);
    // The paragraph was a warning's.
    if (std::any_of(first, messages.end(), [](const Message& each) { return each.says("Configuring done"); })) return;
    auto next = first + 1;
    for (size_t count = 0; next != messages.end() && count < kMostLines && !ends_cmake_paragraph(*next); ++count)
      first->text += " " + (next++)->text;
    first->text.insert(0, start);
    first->level = Message::Level::kError;
    messages.erase(first + 1, next);
    return;
  }
}

}  // namespace gpumake
