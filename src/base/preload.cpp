#include "base/preload.h"

#include "base/system.h"

namespace gpumake {

void preload_last(const Path& library, Command& command) {
  std::string& libraries = command.environment.emplace("LD_PRELOAD", environment_variable("LD_PRELOAD")).first->second;
  libraries += (libraries.empty() ? "" : ":") + library;
}

}  // namespace gpumake
