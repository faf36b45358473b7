#include "nvcc/reuse/ptx_splice.h"

#include <fmt/core.h>

#include <map>

#include "base/pattern.h"

namespace gpumake {
namespace {

using PtxWords = std::set<std::string_view>;

struct PtxKernel {
  std::string_view text;
  size_t number = 0;  // Among the file's functions. cicc puts it into the names of labels and of the stack.
};

struct PtxFile {
  std::map<std::string_view, PtxKernel> kernels;
  std::vector<std::string_view> other_lines;  // Those outside of every kernel and function body.
};

std::string_view without_ptx_comment(std::string_view line) { return line.substr(0, line.find("//")); }

PtxFile outline_of_ptx(std::string_view ptx) {
  static const Pattern kEntry(R"(^(?:\.\w+ )?\.entry ([\w$]+)\()");
  PtxFile file;
  std::string_view kernel;
  const char* kernel_start = nullptr;
  size_t functions = 0;
  ptrdiff_t depth = 0;
  for (const std::string_view line : lines_of(ptx)) {
    if (depth == 0 && line != "{") {
      const Pattern::Matches entry = kEntry.locate_all(line, 1);
      if (!entry.empty()) std::tie(kernel, kernel_start) = std::pair(entry[0][1], line.data());
      if (kernel.empty()) file.other_lines.push_back(line);
      continue;
    }
    const std::string_view code = without_ptx_comment(line);
    depth += std::ranges::count(code, '{') - std::ranges::count(code, '}');
    if (depth != 0) continue;
    if (!kernel.empty()) file.kernels[kernel] = {{kernel_start, line.data() + line.size()}, functions};
    kernel = {};
    ++functions;
  }
  return file;
}

// Without directives, types and registers, which start with `.` or `%`.
PtxWords ptx_words_in(std::string_view line) {
  PtxWords words;
  const auto is_in_word = [](char letter) { return is_word_letter(letter) || letter == '$'; };
  for (size_t start = 0; start < line.size();) {
    size_t end = start;
    while (end < line.size() && is_in_word(line[end])) ++end;
    const bool is_marked = start > 0 && is_among(line[start - 1], ".%");
    if (end > start && !is_marked && !is_among(line[start], "0123456789"))
      words.insert(line.substr(start, end - start));
    start = end + 1;
  }
  return words;
}

// The lines outside the kernels that name something which they use. Empty when one is missing or calls a function.
std::optional<std::vector<std::string_view>> declarations_for(const PtxFile& file, const PtxWords& kernels) {
  PtxWords used;
  for (const std::string_view name : kernels) {
    const auto kernel = file.kernels.find(name);
    if (kernel == file.kernels.end()) return std::nullopt;
    for (const std::string_view line : lines_of(kernel->second.text))
      used.merge(ptx_words_in(without_ptx_comment(line)));
  }
  if (used.contains("call")) return std::nullopt;
  std::vector<std::string_view> declarations;
  for (const std::string_view line : file.other_lines) {
    const auto is_used = [&](std::string_view word) { return used.contains(word); };
    if (starts_with_any(line, {".version", ".target"}) || std::ranges::any_of(ptx_words_in(line), is_used))
      declarations.push_back(line);
  }
  return declarations;
}

std::string renumbered(const PtxKernel& kernel, size_t number) {
  const std::string labelled =
      replace_all(kernel.text, fmt::format("$L__BB{}_", kernel.number), fmt::format("$L__BB{}_", number));
  return replace_all(labelled, fmt::format("__local_depot{}", kernel.number), fmt::format("__local_depot{}", number));
}

}  // namespace

bool can_replace_kernels(std::string_view whole, const std::set<std::string_view>& kernels) {
  return declarations_for(outline_of_ptx(whole), kernels).has_value();
}

std::optional<std::string> with_kernels_replaced(std::string_view whole, std::string_view part,
                                                 const std::set<std::string_view>& kernels) {
  const PtxFile before = outline_of_ptx(whole);
  const PtxFile now = outline_of_ptx(part);
  const auto declarations = declarations_for(before, kernels);
  if (!declarations || declarations != declarations_for(now, kernels)) return std::nullopt;

  std::map<size_t, std::string_view> in_order;
  for (const std::string_view name : kernels) in_order[before.kernels.at(name).number] = name;
  std::string result;
  const char* copied_to = whole.data();
  for (const auto& [number, name] : in_order) {
    const std::string_view old_text = before.kernels.at(name).text;
    result.append(copied_to, old_text.data()).append(renumbered(now.kernels.at(name), number));
    copied_to = old_text.data() + old_text.size();
  }
  return result.append(copied_to, whole.data() + whole.size());
}

}  // namespace gpumake
