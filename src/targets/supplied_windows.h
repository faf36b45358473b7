// The stand-in for windows.h or conio.h, where a program takes only types, timers or a key press from it.
#pragma once

#include "analysis/units.h"

namespace gpumake {

// Empty for another header, and where the unit uses more of it than has a stand-in.
std::string text_in_place_of_windows(const std::string& header, const Unit& unit);

}  // namespace gpumake
