// The errors that CUDA, its libraries and OpenCL return, however a program prints them: as text, name or number.
#pragma once

#include <span>

#include "diagnosis/rule.h"

namespace gpumake {

struct StatusCode {
  int number;              // Negative for OpenCL; 0 where programs print only the name.
  std::string_view names;  // A list, as in providers.h.
  std::string_view text;   // That of cudaGetErrorString.
  std::string_view cause;  // The id that it is reported under.
  std::string_view meaning;
  std::string_view cure;  // Empty for the rule's own.
};

struct StatusSeen {
  const StatusCode* code = nullptr;
  bool is_by_number = false;
};

std::optional<StatusSeen> status_in(const Message& message);

}  // namespace gpumake
