#pragma once

#include <string>
#include <string_view>

namespace gpumake {

// A name that is not mangled comes back as it is.
std::string demangle(std::string_view symbol);
// Demangles each mangled name in a tool's message.
std::string demangle_all(std::string_view text);
// `advance` in `void State<double>::advance(double)`.
std::string bare_name(std::string_view symbol);

}  // namespace gpumake
