#pragma once

#include "rules/support/stand_ins.h"

namespace gpumake::rules::msvc {

// Each header that only Windows has, in lower case, with a pattern for the names that show its use.
const std::map<std::string, std::string_view>& windows_headers();
// The small part of Windows and of Microsoft's C library that computing programs use: timers, pauses and strings.
const StandInHeader& windows_stand_ins();
// The name on the error's line that has a stand-in; or empty.
std::string missed_stand_in(const Message& error);

}  // namespace gpumake::rules::msvc
