// Written after Microsoft's reference pages: "Windows Data Types", "Acquiring high-resolution time stamps" and
// "Security Features in the CRT". The texts are both C and C++.
#include "rules/msvc/windows_stand_ins.h"

#include "diagnosis/rule.h"

namespace gpumake::rules::msvc {
namespace {

constexpr std::string_view kWindowsStandInsStart = R"(/* What this project uses of Windows, for other systems. */
#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
)";

std::vector<StandIn> windows_types() {
  return {
      {"BYTE", "typedef unsigned char BYTE;\n"},
      {"UCHAR", "typedef unsigned char UCHAR;\n"},
      {"WORD", "typedef uint16_t WORD;\n"},
      {"USHORT", "typedef uint16_t USHORT;\n"},
      {"DWORD", "typedef uint32_t DWORD;\n"},
      {"UINT", "typedef unsigned int UINT;\n"},
      {"UINT32", "typedef uint32_t UINT32;\n"},
      {"UINT64", "typedef unsigned long long UINT64;\n"},
      {"INT64", "typedef long long INT64;\n"},
      {"LONG", "typedef int32_t LONG;\n"},
      {"ULONG", "typedef uint32_t ULONG;\n"},
      {"LONGLONG", "typedef long long LONGLONG;\n"},
      {"ULONGLONG", "typedef unsigned long long ULONGLONG;\n"},
      {"BOOL", "typedef int BOOL;\n"},
      {"TRUE FALSE", "#ifndef TRUE\n#define TRUE 1\n#endif\n#ifndef FALSE\n#define FALSE 0\n#endif\n"},
      {"MAX_PATH _MAX_PATH", "#define MAX_PATH 260\n#define _MAX_PATH 260\n"},
      {"WINAPI", "#define WINAPI\n"},
      {"TCHAR", "typedef char TCHAR;\n"},
      {"_T _TEXT", "#define _T(text) text\n#define _TEXT(text) text\n"},
      {"_tprintf", "#define _tprintf printf\n"},
      {"ZeroMemory", "#define ZeroMemory(place, size) memset(place, 0, size)\n"},
      {"LARGE_INTEGER", R"(typedef union {
  struct { DWORD LowPart; LONG HighPart; };
  long long QuadPart;
} LARGE_INTEGER;
)"},
      {"BITMAPFILEHEADER BITMAPINFOHEADER RGBQUAD BI_RGB", R"(#pragma pack(push, 2)
typedef struct { WORD bfType; DWORD bfSize; WORD bfReserved1, bfReserved2; DWORD bfOffBits; } BITMAPFILEHEADER;
#pragma pack(pop)
typedef struct {
  DWORD biSize;
  LONG biWidth, biHeight;
  WORD biPlanes, biBitCount;
  DWORD biCompression, biSizeImage;
  LONG biXPelsPerMeter, biYPelsPerMeter;
  DWORD biClrUsed, biClrImportant;
} BITMAPINFOHEADER;
typedef struct { BYTE rgbBlue, rgbGreen, rgbRed, rgbReserved; } RGBQUAD;
#define BI_RGB 0
)"},
      {"__declspec _declspec", R"(#define __declspec(what) DECLSPEC_AS_##what
#define _declspec(what) DECLSPEC_AS_##what
#define DECLSPEC_AS_dllexport __attribute__((visibility("default")))
#define DECLSPEC_AS_dllimport
#define DECLSPEC_AS_align(bytes) __attribute__((aligned(bytes)))
#define DECLSPEC_AS_noinline __attribute__((noinline))
#define DECLSPEC_AS_noreturn __attribute__((noreturn))
#define DECLSPEC_AS_thread __thread
)"},
  };
}

std::vector<StandIn> windows_clocks() {
  return {
      {"steadyNanoseconds", R"(static inline long long steadyNanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}
)"},
      {"QueryPerformanceCounter QueryPerformanceFrequency", R"(/* Ten million ticks a second, as on Windows 10. */
static inline int QueryPerformanceFrequency(LARGE_INTEGER *rate) { rate->QuadPart = 10000000; return 1; }
static inline int QueryPerformanceCounter(LARGE_INTEGER *now) { now->QuadPart = steadyNanoseconds() / 100; return 1; }
)"},
      {"GetTickCount GetTickCount64 timeGetTime",
       R"(static inline unsigned long long GetTickCount64(void) { return steadyNanoseconds() / 1000000; }
static inline uint32_t GetTickCount(void) { return (uint32_t)GetTickCount64(); }
static inline uint32_t timeGetTime(void) { return GetTickCount(); }
)"},
      {"Sleep _sleep", R"(static inline void Sleep(uint32_t milliseconds) {
  struct timespec left;
  left.tv_sec = milliseconds / 1000;
  left.tv_nsec = milliseconds % 1000 * 1000000L;
  while (nanosleep(&left, &left) != 0 && errno == EINTR) {}
}
#define _sleep Sleep
)"},
      {"localtime_s", R"(static inline int localtime_s(struct tm *parts, const time_t *when) {
  return localtime_r(when, parts) ? 0 : EINVAL;
}
)"},
  };
}

std::vector<StandIn> windows_strings() {
  return {
      {"endUnlessItFits", R"(/* As Microsoft's library does with a buffer that is too small. */
static inline void endUnlessItFits(size_t needed, size_t size) {
  if (needed <= size) return;
  fputs("Buffer is too small\n", stderr);
  abort();
}
)"},
      {"sprintf_s vsprintf_s",
       R"(static inline int vsprintf_s(char *to, size_t size, const char *format, va_list values) {
  int length = vsnprintf(to, size, format, values);
  endUnlessItFits(length + 1, size);
  return length;
}
static inline int sprintf_s(char *to, size_t size, const char *format, ...) {
  va_list values;
  int length;
  va_start(values, format);
  length = vsprintf_s(to, size, format, values);
  va_end(values);
  return length;
}
#ifdef __cplusplus
extern "C++" template <size_t kSize> int sprintf_s(char (&to)[kSize], const char *format, ...) {
  va_list values;
  va_start(values, format);
  int length = vsprintf_s(to, kSize, format, values);
  va_end(values);
  return length;
}
#endif
)"},
      {"_snprintf", "/* This one always ends the text, and returns the whole length. */\n#define _snprintf snprintf\n"},
      {"strncpy_s strcpy_s strcat_s _TRUNCATE", R"(#define _TRUNCATE ((size_t)-1)
static inline int strncpy_s(char *to, size_t size, const char *from, size_t most) {
  size_t length = 0;
  int is_cut;
  while (length < most && from[length] != 0) ++length;
  is_cut = most == _TRUNCATE && size > 0 && length >= size;
  if (is_cut) length = size - 1;
  endUnlessItFits(length + 1, size);
  memcpy(to, from, length);
  to[length] = 0;
  return is_cut ? 80 : 0; /* STRUNCATE */
}
static inline int strcpy_s(char *to, size_t size, const char *from) { return strncpy_s(to, size, from, strlen(from)); }
static inline int strcat_s(char *to, size_t size, const char *from) {
  endUnlessItFits(strlen(to) + 1, size);
  return strcpy_s(to + strlen(to), size - strlen(to), from);
}
#ifdef __cplusplus
extern "C++" {
template <size_t kSize> int strncpy_s(char (&to)[kSize], const char *from, size_t most) {
  return strncpy_s(to, kSize, from, most);
}
template <size_t kSize> int strcpy_s(char (&to)[kSize], const char *from) { return strcpy_s(to, kSize, from); }
template <size_t kSize> int strcat_s(char (&to)[kSize], const char *from) { return strcat_s(to, kSize, from); }
}
#endif
)"},
      {"memcpy_s", R"(static inline int memcpy_s(void *to, size_t size, const void *from, size_t count) {
  endUnlessItFits(count, size);
  memcpy(to, from, count);
  return 0;
}
)"},
      {"strtok_s", "#define strtok_s strtok_r\n"},
  };
}

std::vector<StandIn> windows_conversions() {
  return {
      {"scanf_s sscanf_s fscanf_s", R"(/* Right only for numbers: Microsoft's take a size after each %s, %c and %[. */
#define scanf_s scanf
#define sscanf_s sscanf
#define fscanf_s fscanf
)"},
      {"itoa _itoa", R"(static inline char *_itoa(int value, char *to, int base) {
  const int has_sign = value < 0 && base == 10;
  unsigned rest = has_sign ? 0u - (unsigned)value : (unsigned)value;
  char digits[32];
  int count = 0, at = 0;
  do digits[count++] = "0123456789abcdefghijklmnopqrstuvwxyz"[rest % base]; while ((rest /= base) != 0);
  if (has_sign) to[at++] = '-';
  while (count > 0) to[at++] = digits[--count];
  to[at] = 0;
  return to;
}
#define itoa _itoa
)"},
  };
}

std::vector<StandIn> windows_services() {
  return {
      {"_aligned_malloc _aligned_free", R"(static inline void *_aligned_malloc(size_t size, size_t alignment) {
  void *place;
  return posix_memalign(&place, alignment < sizeof place ? sizeof place : alignment, size) == 0 ? place : NULL;
}
#define _aligned_free free
)"},
      {"_mkdir", "#include <sys/stat.h>\n#define _mkdir(path) mkdir(path, 0777)\n"},
      {"_access access _getcwd getcwd _chdir chdir _rmdir rmdir _getpid _isatty isatty", R"(#include <unistd.h>
#define _access access
#define _getcwd getcwd
#define _chdir chdir
#define _rmdir rmdir
#define _getpid getpid
#define _isatty isatty
)"},
      {"_isnan _finite", "#define _isnan __builtin_isnan\n#define _finite __builtin_isfinite\n"},
      {"_getch getch", R"(#include <termios.h>
/* One key, without an echo or a wait for Enter. */
static inline int _getch(void) {
  struct termios usual, raw;
  int key;
  if (tcgetattr(0, &usual) != 0) return getchar();
  raw = usual;
  raw.c_lflag &= ~(ICANON | ECHO);
  tcsetattr(0, TCSANOW, &raw);
  key = getchar();
  tcsetattr(0, TCSANOW, &usual);
  return key == '\n' ? '\r' : key;
}
#define getch _getch
)"},
  };
}

}  // namespace

const std::map<std::string, std::string_view>& windows_headers() {
  static const std::map<std::string, std::string_view> kHeaders = {
      {"windows.h",
       R"(^(?:DWORD|WORD|BYTE|BOOL|UINT|U?LONG(?:LONG)?|H(?:ANDLE|WND|MODULE|RESULT|DC|INSTANCE)|LP[A-Z]+|LARGE_INTEGER|)"
       R"(CRITICAL_SECTION|SYSTEM(?:TIME|_INFO)|FILETIME|BITMAP\w+|RGBQUAD|WINAPI|MAX_PATH|Sleep|Beep|ZeroMemory|)"
       R"(QueryPerformance\w+|Get(?:Tick|Last|System|Local|Current|Std|Module|Async|Proc)\w+|timeGetTime|SetConsole\w+|)"
       R"(Create(?:Thread|File|Directory|Event|Mutex|Process|Window)\w*|WaitFor\w+|MessageBox\w?|LoadLibrary\w?|OutputDebug\w+)$)"},
      {"conio.h", R"(^_?(?:getche?|kbhit|cprintf|putch)$)"},
      {"tchar.h", R"(^(?:_T|_TEXT|TCHAR|_tcs\w+|_[fs]?tprintf\w*|_tfopen\w*)$)"},
      {"sdkddkver.h", "^_WIN32_WINNT$"},
      {"io.h", R"(^_?(?:access|findfirst\w*|finddata\w*|setmode|isatty|filelength)$)"},
      {"direct.h", R"(^_?(?:mkdir|getcwd|chdir|rmdir)$)"},
      {"process.h", R"(^_(?:beginthread\w*|getpid|spawn\w+)$)"},
      {"crtdbg.h", R"(^_(?:Crt\w+|ASSERTE?)$)"},
  };
  return kHeaders;
}

const StandInHeader& windows_stand_ins() {
  static const StandInHeader kHeader = [] {
    StandInHeader header{"windows_stand_ins.h", kWindowsStandInsStart, windows_types()};
    append(header.parts, windows_clocks());
    append(header.parts, windows_strings());
    append(header.parts, windows_conversions());
    append(header.parts, windows_services());
    return header;
  }();
  return kHeader;
}

std::string missed_stand_in(const Message& error) {
  if (!error.is_error()) return "";
  if (contains(error.text + error.detail, "_declspec"))
    return contains(error.text + error.detail, "__declspec") ? "__declspec" : "_declspec";
  // Those that POSIX has too lack only their header.
  const bool is_missed = error.kind == Message::Kind::kUndeclared && matches(error.subject, "(_|[A-Z]|^itoa|^getch)");
  return is_missed && windows_stand_ins().has(error.subject) ? error.subject : "";
}

}  // namespace gpumake::rules::msvc
