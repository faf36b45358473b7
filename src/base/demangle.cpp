#include "base/demangle.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#include "base/pattern.h"
#include "base/text.h"

namespace gpumake {

std::string demangle(std::string_view symbol) {
  std::string name(symbol);
  if (!name.starts_with("_Z")) return name;  // Or `i` would become `int`.
  const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                     std::free);
  return plain ? plain.get() : name;
}

std::string demangle_all(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    size_t length = 0;
    while (length < text.size() && is_word_letter(text[length])) ++length;
    const std::string_view word = text.substr(0, length == 0 ? 1 : length);
    // Under separable compilation nvcc puts `__nv_static_<module id>_` before the name of a static entity.
    const size_t start = word.starts_with("__nv_static_") ? word.find("__Z") + 1 : 0;
    result += demangle(word.substr(start));
    text.remove_prefix(word.size());
  }
  return result;
}

std::string bare_name(std::string_view symbol) {
  static const Pattern kName(R"((\w+)(?:\[abi:\w+\])? *(?:\(|$))");
  std::string name = replace_all(demangle(symbol), "(anonymous namespace)", "");
  int depth = 0;
  std::erase_if(name, [&](char letter) {
    const bool is_inside = (depth += letter == '<' ? 1 : 0) > 0;
    depth -= is_inside && letter == '>' ? 1 : 0;
    return is_inside;
  });
  const std::optional<Strings> found = kName.find(name);
  return found ? (*found)[0] : name;
}

}  // namespace gpumake
