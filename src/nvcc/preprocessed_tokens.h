// Reading text that has line markers: the preprocessor's output, and the C that cicc lowers device code to.
#pragma once

#include "source/lexer.h"

namespace gpumake {

std::vector<Token> tokens_without_line_markers(std::string_view text);

// The file and line that a byte came from, as in `"a.cu":7`.
std::string place_in_source(std::string_view preprocessed, size_t offset);

// Of a head that ends in `name(parameters)`. Otherwise empty.
std::string_view name_of_function(Tokens head);

}  // namespace gpumake
