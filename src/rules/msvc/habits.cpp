#include "rules/msvc/habits.h"

namespace gpumake::rules::msvc {

// From "__int8, __int16, __int32, __int64" and the C runtime's reference. A definition is for other systems only, so
// Windows compiles what it did: there plain fopen is an error under /sdl.
const std::map<std::string_view, Habit>& microsoft_habits() {
  using enum Habit::Way;
  static const std::map<std::string_view, Habit> kHabits = {
      {"__int64", {kRename, "long long"}},
      {"_int64", {kRename, "long long"}},
      {"__int32", {kRename, "int"}},
      {"__int16", {kRename, "short"}},
      {"__int8", {kRename, "char"}},
      {"fopen_s", {kDefine, "(file, name, mode) ((*(file) = fopen(name, mode)) ? 0 : errno)", "errno.h"}},
      {"errno_t", {kDefine, " int"}},
      {"printf_s", {kDefine, " printf"}},
      {"fprintf_s", {kDefine, " fprintf"}},
      {"_stricmp", {kDefine, " strcasecmp", "strings.h"}},
      {"_strnicmp", {kDefine, " strncasecmp", "strings.h"}},
      {"_strdup", {kDefine, " strdup", "string.h"}},
      {"_popen", {kDefine, " popen"}},
      {"_pclose", {kDefine, " pclose"}},
      {"_fseeki64", {kDefine, " fseeko"}},
      {"_ftelli64", {kDefine, " ftello"}},
      {"_countof", {kDefine, "(array) (sizeof(array) / sizeof((array)[0]))"}},
      {"__min", {kDefine, "(a, b) (((a) < (b)) ? (a) : (b))"}},
      {"__max", {kDefine, "(a, b) (((a) > (b)) ? (a) : (b))"}},
      {"_tmain", {kDefine, " main"}},
      {"_TCHAR", {kDefine, " char"}},
      {"__forceinline", {kDefine, " inline __attribute__((always_inline))"}},
      {"__cdecl", {kDefine, ""}},
      {"__stdcall", {kDefine, ""}},
      {"__declspec", {kAdvise, "a macro that is empty or an __attribute__ on other systems"}},
      {"sprintf_s", {kAdvise, "snprintf, which cuts long text short where this ends the program"}},
      {"_snprintf", {kAdvise, "snprintf, which always ends the text and returns another count"}},
      {"strcpy_s", {kAdvise, "snprintf or std::string"}},
      {"strcat_s", {kAdvise, "strncat or std::string"}},
      {"memcpy_s", {kAdvise, "memcpy, after a check of the size"}},
      {"scanf_s", {kAdvise, "scanf, without the size after each string"}},
      {"sscanf_s", {kAdvise, "sscanf, without the size after each string"}},
      {"fscanf_s", {kAdvise, "fscanf, without the size after each string"}},
      {"localtime_s", {kAdvise, "localtime_r, whose arguments are the other way round"}},
      {"_aligned_malloc", {kAdvise, "aligned_alloc, whose arguments are the other way round"}},
  };
  return kHabits;
}

}  // namespace gpumake::rules::msvc
