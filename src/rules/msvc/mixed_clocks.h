// high_resolution_clock is steady_clock in Microsoft's library and in libc++, and system_clock in gcc's. From "Notes"
// on cppreference's page for it. So code that mixes the first two compiles only where it was written.
#pragma once

#include "log/log.h"

namespace gpumake::rules::msvc {

constexpr std::string_view kFinestClock = "high_resolution_clock";

bool mixes_clocks(const Message& message);

}  // namespace gpumake::rules::msvc
