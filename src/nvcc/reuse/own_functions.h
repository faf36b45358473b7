// The kernels and plain host functions that a preprocessed file defines below its last library header.
#pragma once

#include <optional>

#include "base/hash.h"
#include "source/lexer.h"

namespace gpumake {

struct OwnFunction {
  std::string_view body;         // With its braces. It points into the preprocessed text.
  std::string_view kernel_name;  // Empty for a host function.
  bool is_template = false;
  Digest content;  // Of a kernel's body.
};

// No digest depends on spaces or on line numbers, except on the line that an assert in device code would print.
struct OwnFunctions {
  size_t start = 0;  // Where the libraries end.
  std::vector<OwnFunction> all;
  Digest without_kernel_bodies;  // Of the whole file.
};

// Empty when the functions cannot be told apart, or when any call might depend on its line.
std::optional<OwnFunctions> own_functions_in(std::string_view preprocessed);

// Whether device code cannot see its body.
bool is_plain_host_function(Tokens head, Tokens body);

}  // namespace gpumake
