// Loading one of gpumake's libraries into another program.
#pragma once

#include "base/process.h"

namespace gpumake {

// After any others, so that it sees what their calls come to.
void preload_last(const Path& library, Command& command);

}  // namespace gpumake
