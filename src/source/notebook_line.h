// A cell that is saved from Jupyter or Colab starts with the notebook's own command, such as `%%cuda` or
// `%%writefile add.cu`. No C or C++ file can start with `%%`.
#pragma once

#include <string_view>

namespace gpumake {

// That command, without its line end, as a view into the text. Empty if there is none.
std::string_view notebook_line_in(std::string_view text);

}  // namespace gpumake
