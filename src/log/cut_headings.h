// People often paste the paragraph of a CMake error without the "CMake Error at" line above it.
#pragma once

#include "log/log.h"

namespace gpumake {

// Joins such a paragraph into one error, as if it had a heading with no place.
void restore_cut_heading(std::vector<Message>& messages);

}  // namespace gpumake
