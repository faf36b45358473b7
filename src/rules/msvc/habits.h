// Keywords and functions that only Microsoft's compiler has, with what takes their place elsewhere.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>

namespace gpumake::rules::msvc {

struct Habit {
  enum class Way : uint8_t { kRename, kDefine, kAdvise };

  Way way;
  std::string_view text;
  std::string_view header = {};
};

const std::map<std::string_view, Habit>& microsoft_habits();

}  // namespace gpumake::rules::msvc
