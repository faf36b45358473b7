// Stand-ins for the helpers of the CUDA samples and of the older SDK. They do what the originals do, quirks included:
// what they print, how they exit, and how they read a command line. The originals are Common/helper_cuda.h,
// helper_string.h and helper_timer.h of NVIDIA/cuda-samples, and cutil.h and cutil_inline_runtime.h of SDK 4.
#include <array>

#include "rules/source/helper_texts.h"

namespace gpumake {
namespace {

constexpr std::string_view kCudaHelpers = R"(^(helper_cuda)\.h)";
constexpr std::string_view kString = R"(^(helper_(?:cuda|string|functions|image))\.h)";
constexpr std::string_view kTimer = R"(^(helper_(?:timer|functions))\.h)";
constexpr std::string_view kFunctions = R"(^(helper_(?:functions|image))\.h)";
constexpr std::string_view kGraphics = R"(^(helper_(?:cuda_)?gl|cutil_gl_\w+)\.h)";
constexpr std::string_view kCutil = "^(cutil|shr)";

constexpr std::array kSampleHelpers = std::to_array<SampleHelper>({
    {kString, "", "#ifdef __cplusplus\n#include <fstream>\n#include <string>\n#endif\n"},
    {kFunctions, "", R"(#include <assert.h>
#include <math.h>
#ifdef __cplusplus
#include <algorithm>
#include <iostream>
#include <vector>
#endif
)"},
    {kCutil, "", "#include <math.h>\n#ifdef CUDART_VERSION\n#include <cuda.h>\n#endif\n"},
    // As "CUDA by Example" describes them.
    {"^(book)", "HANDLE_ERROR HandleError",
     R"(static inline void HandleError(cudaError_t status, const char* file, int line) {
  if (status == cudaSuccess) return;
  printf("%s in %s at line %d\n", cudaGetErrorString(status), file, line);
  exit(EXIT_FAILURE);
}
#define HANDLE_ERROR(call) HandleError(call, __FILE__, __LINE__)
)",
     false},
    {"^(book)", "HANDLE_NULL", R"(#define HANDLE_NULL(pointer) \
  { if ((pointer) == NULL) { printf("Host memory failed in %s at line %d\n", __FILE__, __LINE__); exit(EXIT_FAILURE); } }
)",
     false},
    {kString, "EXIT_WAIVED", "#ifndef EXIT_WAIVED\n#define EXIT_WAIVED 2\n#endif\n"},
    {R"(^(helper_(?:cuda|functions|image)|cutil_inline\w*)\.h)", "MAX",
     "#ifndef MAX\n#define MAX(a, b) (a > b ? a : b) /* As bare as the original. */\n#endif\n"},
    {R"(^(helper_(?:functions|image)|cutil_inline\w*)\.h)", "MIN",
     "#ifndef MIN\n#define MIN(a, b) (a < b ? a : b) /* As bare as the original. */\n#endif\n"},
    {kString, "STRCASECMP STRNCASECMP", R"(#if !defined(STRCASECMP) && defined(_WIN32)
#define STRCASECMP _stricmp
#define STRNCASECMP _strnicmp
#elif !defined(STRCASECMP)
#include <strings.h>
#define STRCASECMP strcasecmp
#define STRNCASECMP strncasecmp
#endif
)"},
    {kString, "FOPEN FOPEN_FAIL SSCANF SPRINTF STRCPY", R"(#if !defined(FOPEN) && defined(_WIN32)
#define FOPEN(file, name, mode) fopen_s(&file, name, mode)
#define FOPEN_FAIL(result) (result != 0)
#define SSCANF sscanf_s
#define SPRINTF sprintf_s
#define STRCPY(to, room, from) strcpy_s(to, room, from)
#elif !defined(FOPEN)
#define FOPEN(file, name, mode) (file = fopen(name, mode))
#define FOPEN_FAIL(result) (result == NULL)
#define SSCANF sscanf
#define SPRINTF sprintf
#define STRCPY(to, room, from) strcpy(to, from)
#endif
)"},
    {kCudaHelpers, "DEVICE_RESET", "#ifndef DEVICE_RESET\n#define DEVICE_RESET cudaDeviceReset();\n#endif\n", false},
    {kCudaHelpers, "_cudaGetErrorEnum", R"(#if defined(__cplusplus) && defined(CUDART_VERSION)
static inline const char* _cudaGetErrorEnum(cudaError_t status) { return cudaGetErrorName(status); }
template <class Status>
static inline const char* _cudaGetErrorEnum(Status) { return "<a library's status>"; }
#endif
)"},
    {kCudaHelpers, "checkCudaErrors", R"(#if defined(__cplusplus) && defined(CUDART_VERSION)
template <class Status>
static inline void exitUnlessZero(Status status, const char* call, const char* file, int line) {
  if (!status) return;
  fprintf(stderr, "CUDA error at %s:%d code=%d(%s) \"%s\" \n", file, line, (int)status, _cudaGetErrorEnum(status), call);
  exit(EXIT_FAILURE);
}
#define checkCudaErrors(call) exitUnlessZero((call), #call, __FILE__, __LINE__)
#endif
)"},
    {kCudaHelpers, "getLastCudaError printLastCudaError", R"(#ifdef CUDART_VERSION
static inline void reportLastError(const char* what, int isFatal, const char* file, int line) {
  const cudaError_t status = cudaGetLastError();
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s(%i) : getLastCudaError() CUDA error : %s : (%d) %s.\n", file, line, what, (int)status,
          cudaGetErrorString(status));
  if (isFatal) exit(EXIT_FAILURE);
}
#define getLastCudaError(what) reportLastError(what, 1, __FILE__, __LINE__)
#define printLastCudaError(what) reportLastError(what, 0, __FILE__, __LINE__)
#endif
)"},
    {"", "afterOptionName", R"(#include <ctype.h>
/* What follows the name in an argument that starts with it, in any case; else NULL. Dashes before a single letter
   count as part of the name. */
static inline const char* afterOptionName(const char* word, const char* name) {
  const size_t dashes = strspn(word, "-");
  if (dashes + 1 < strlen(word)) word += dashes;
  for (; *name != 0; ++name, ++word) {
    if (tolower((unsigned char)*word) != tolower((unsigned char)*name)) return NULL;
  }
  return word;
}
/* The same for the last argument that starts with the name. */
static inline const char* afterLastOption(int argc, const char** argv, const char* name) {
  const char* rest = NULL;
  while (rest == NULL && --argc > 0) rest = afterOptionName(argv[argc], name);
  return rest;
}
)"},
    {kString, "checkCmdLineFlag", R"(#ifdef __cplusplus
static inline bool checkCmdLineFlag(int argc, const char** argv, const char* name) {
  while (--argc > 0) {
    const char* rest = afterOptionName(argv[argc], name);
    if (rest != NULL && rest == argv[argc] + strcspn(argv[argc], "=")) return true;
  }
  return false;
}
#endif
)"},
    {kString, "getCmdLineArgumentInt getCmdLineArgumentFloat getCmdLineArgumentString getCmdLineArgumentValue",
     R"(#ifdef __cplusplus
static inline int getCmdLineArgumentInt(int argc, const char** argv, const char* name) {
  const char* rest = afterLastOption(argc, argv, name);
  return rest == NULL ? 0 : atoi(rest + (*rest == '='));
}
static inline float getCmdLineArgumentFloat(int argc, const char** argv, const char* name) {
  const char* rest = afterLastOption(argc, argv, name);
  return rest == NULL ? 0 : (float)atof(rest + (*rest == '='));
}
static inline bool getCmdLineArgumentString(int argc, const char** argv, const char* name, char** found) {
  const char* rest = afterLastOption(argc, argv, name);
  *found = rest == NULL ? NULL : const_cast<char*>(rest + 1);
  return rest != NULL;
}
// Unlike the others, it takes the first match, and always reads an integer.
template <class Number>
static inline bool getCmdLineArgumentValue(int argc, const char** argv, const char* name, Number* found) {
  for (int i = 1; i < argc; ++i) {
    const char* rest = afterOptionName(argv[i], name);
    if (rest != NULL && *rest != 0) *found = (Number)atoi(rest + (*rest == '='));
    if (rest != NULL) return true;
  }
  return false;
}
#endif
)"},
    {"", "_ConvertSMVer2Cores", R"(static inline int _ConvertSMVer2Cores(int major, int minor) {
  if (major == 3) return 192;
  return major == 7 || ((major == 6 || major == 8) && minor == 0) ? 64 : 128;
}
)"},
    {kCudaHelpers, "_ConvertSMVer2ArchName", R"(static inline const char* _ConvertSMVer2ArchName(int major, int minor) {
  if (major == 7) return minor == 5 ? "Turing" : minor == 2 ? "Xavier" : "Volta";
  if (major == 8) return minor == 9 ? "Ada" : "Ampere";
  return major == 3 ? "Kepler" : major == 5 ? "Maxwell" : major == 6 ? "Pascal" : major == 9 ? "Hopper" : "Blackwell";
}
)"},
    {"", "deviceFact", R"(#ifdef CUDART_VERSION
static inline int deviceFact(enum cudaDeviceAttr wanted, int ordinal) {
  int answer = 0;
  cudaDeviceGetAttribute(&answer, wanted, ordinal);
  return answer;
}
static inline int deviceTotalOrExit(void) {
  int total = 0;
  const cudaError_t status = cudaGetDeviceCount(&total);
  if (status == cudaSuccess && total > 0) return total;
  fprintf(stderr, "CUDA error: no devices supporting CUDA (%s).\n", cudaGetErrorName(status));
  exit(EXIT_FAILURE);
}
#endif
)"},
    {"", "gpuGetMaxGflopsDeviceId", R"(#ifdef CUDART_VERSION
/* The first with the most cores times clock, among those that may be used. */
static inline int gpuGetMaxGflopsDeviceId(void) {
  int ordinal, best = -1;
  double bestSpeed = -1;
  for (ordinal = 0; ordinal < deviceTotalOrExit(); ++ordinal) {
    const int cores = _ConvertSMVer2Cores(deviceFact(cudaDevAttrComputeCapabilityMajor, ordinal),
                                          deviceFact(cudaDevAttrComputeCapabilityMinor, ordinal));
    const int kilohertz = deviceFact(cudaDevAttrClockRate, ordinal);
    const double speed = (double)deviceFact(cudaDevAttrMultiProcessorCount, ordinal) * cores * (kilohertz ? kilohertz : 1);
    if (speed <= bestSpeed || deviceFact(cudaDevAttrComputeMode, ordinal) == cudaComputeModeProhibited) continue;
    best = ordinal;
    bestSpeed = speed;
  }
  if (best >= 0) return best;
  fprintf(stderr, "gpuGetMaxGflopsDeviceId() CUDA error: all devices have compute mode prohibited.\n");
  exit(EXIT_FAILURE);
}
#endif
)"},
    {kCudaHelpers, "gpuDeviceInit findCudaDevice checkCudaCapabilities",
     R"(#if defined(__cplusplus) && defined(CUDART_VERSION)
// Selects the device. Negative if it cannot be used.
static inline int gpuDeviceInit(int ordinal) {
  if (ordinal < 0) ordinal = 0;
  const bool exists = ordinal < deviceTotalOrExit();
  if (!exists || deviceFact(cudaDevAttrComputeMode, ordinal) == cudaComputeModeProhibited) {
    fprintf(stderr, ">> gpuDeviceInit (-device=%d) is not a valid GPU device. <<\n", ordinal);
    return exists ? -1 : -ordinal;
  }
  checkCudaErrors(cudaSetDevice(ordinal));
  printf("gpuDeviceInit() CUDA Device [%d]: \"%s\n", ordinal,
         _ConvertSMVer2ArchName(deviceFact(cudaDevAttrComputeCapabilityMajor, ordinal),
                                deviceFact(cudaDevAttrComputeCapabilityMinor, ordinal)));
  return ordinal;
}
// Selects -device=N, or else the fastest.
static inline int findCudaDevice(int argc, const char** argv) {
  if (checkCmdLineFlag(argc, argv, "device")) {
    const int asked = getCmdLineArgumentInt(argc, argv, "device=");
    if (asked >= 0 && gpuDeviceInit(asked) >= 0) return asked;
    fputs(asked < 0 ? "Invalid command line parameter\n " : "exiting...\n", stdout);
    exit(EXIT_FAILURE);
  }
  const int best = gpuGetMaxGflopsDeviceId();
  checkCudaErrors(cudaSetDevice(best));
  const int major = deviceFact(cudaDevAttrComputeCapabilityMajor, best);
  const int minor = deviceFact(cudaDevAttrComputeCapabilityMinor, best);
  printf("GPU Device %d: \"%s\" with compute capability %d.%d\n\n", best, _ConvertSMVer2ArchName(major, minor), major, minor);
  return best;
}
static inline bool checkCudaCapabilities(int leastMajor, int leastMinor) {
  int current = 0;
  checkCudaErrors(cudaGetDevice(&current));
  const int major = deviceFact(cudaDevAttrComputeCapabilityMajor, current);
  const int minor = deviceFact(cudaDevAttrComputeCapabilityMinor, current);
  if (major < leastMajor || (major == leastMajor && minor < leastMinor)) {
    printf("  No GPU device was found that can support CUDA compute capability %d.%d.\n", leastMajor, leastMinor);
    return false;
  }
  printf("  Device %d: <%16s >, Compute SM %d.%d detected\n", current, _ConvertSMVer2ArchName(major, minor), major, minor);
  return true;
}
#endif
)"},
    {R"(^(helper_(?:timer|functions)\.h|cutil))", "StopWatchInterface StopWatchLinux StopWatchWin",
     R"(#ifdef __cplusplus
#include <chrono>
// Adds up the milliseconds from each start to its stop.
class StopWatchInterface {
 public:
  virtual ~StopWatchInterface() {}
  void start() {
    started_ = std::chrono::steady_clock::now();
    running_ = true;
  }
  void stop() {
    total_ += sinceStart();
    running_ = false;
    ++laps_;
  }
  void reset() {
    if (running_) start();
    total_ = 0;
    laps_ = 0;
  }
  float getTime() { return running_ ? total_ + sinceStart() : total_; }
  float getAverageTime() { return laps_ > 0 ? total_ / laps_ : 0; }

 private:
  float sinceStart() { return std::chrono::duration<float, std::milli>(std::chrono::steady_clock::now() - started_).count(); }
  std::chrono::steady_clock::time_point started_;
  float total_ = 0;
  int laps_ = 0;
  bool running_ = false;
};
typedef StopWatchInterface StopWatchLinux;
typedef StopWatchInterface StopWatchWin;
#endif
)"},
    {R"(^(helper_gl)\.h)", "", R"(#ifndef GL_GLEXT_PROTOTYPES
#define GL_GLEXT_PROTOTYPES
#endif
#include <GL/gl.h>
)",
     false},
    {kGraphics, "isGLVersionSupported areGLExtensionsSupported", R"(#ifdef __cplusplus
#include <sstream>
static inline int isGLVersionSupported(unsigned leastMajor, unsigned leastMinor) {
  unsigned major = 0, minor = 0;
  const char* version = (const char*)glGetString(GL_VERSION);
  if (version == NULL || sscanf(version, "%u.%u", &major, &minor) != 2) return 0;
  return major > leastMajor || (major == leastMajor && minor >= leastMinor);
}
static inline int areGLExtensionsSupported(const std::string& wanted) {
  const char* listed = (const char*)glGetString(GL_EXTENSIONS);
  const std::string all = std::string(" ") + (listed ? listed : "") + " ";
  std::istringstream names(wanted);
  for (std::string name; names >> name;) {
    if (all.find(" " + name + " ") == std::string::npos) return 0;
  }
  return 1;
}
#endif
)",
     false},
    {kGraphics, "SDK_CHECK_ERROR_GL CUT_CHECK_ERROR_GL", R"(#define SDK_CHECK_ERROR_GL() { \
  const GLenum glFault = glGetError(); \
  if (glFault != GL_NO_ERROR) { \
    fprintf(stderr, "GL Error in file '%s' in line %d : %#x\n", __FILE__, __LINE__, glFault); \
    exit(EXIT_FAILURE); \
  } \
}
#ifdef _DEBUG
#define CUT_CHECK_ERROR_GL() SDK_CHECK_ERROR_GL()
#else
#define CUT_CHECK_ERROR_GL()
#endif
)",
     false},
    {kGraphics, "findCudaGLDevice gpuGLDeviceInit", R"(#define findCudaGLDevice(argc, argv) findCudaDevice(argc, argv)
#define gpuGLDeviceInit(argc, argv) findCudaDevice(argc, argv)
)",
     false},
    {kTimer,
     "sdkCreateTimer sdkDeleteTimer sdkStartTimer sdkStopTimer sdkResetTimer sdkGetTimerValue sdkGetAverageTimerValue",
     R"(#ifdef __cplusplus
// A null timer does nothing, and reads 0.
inline bool sdkCreateTimer(StopWatchInterface** watch) { *watch = new StopWatchInterface(); return true; }
inline bool sdkDeleteTimer(StopWatchInterface** watch) { delete *watch; *watch = NULL; return true; }
inline bool sdkStartTimer(StopWatchInterface** watch) { if (*watch) (*watch)->start(); return true; }
inline bool sdkStopTimer(StopWatchInterface** watch) { if (*watch) (*watch)->stop(); return true; }
inline bool sdkResetTimer(StopWatchInterface** watch) { if (*watch) (*watch)->reset(); return true; }
inline float sdkGetTimerValue(StopWatchInterface** watch) { return *watch ? (*watch)->getTime() : 0; }
inline float sdkGetAverageTimerValue(StopWatchInterface** watch) { return *watch ? (*watch)->getAverageTime() : 0; }
#endif
)"},
    {"", "sdkFindFilePath cutFindFilePath",
     R"(/* Looks here and in data/, not in the samples' own folders. The caller frees the path. */
static inline char* sdkFindFilePath(const char* name, const char* program) {
  int inData;
  (void)program;
  for (inData = 0; inData < 2; ++inData) {
    char* path = (char*)malloc(strlen(name) + sizeof "./data/");
    FILE* file = fopen(strcat(strcpy(path, inData ? "./data/" : "./"), name), "rb");
    if (file != NULL) {
      fclose(file);
      return path;
    }
    free(path);
  }
  return NULL;
}
#define cutFindFilePath sdkFindFilePath
)",
     false},
    {kCutil, "CUTBoolean CUTTrue CUTFalse cutFree",
     "typedef enum CUTBoolean { CUTFalse, CUTTrue } CUTBoolean;\n#define cutFree free\n"},
    {kCutil,
     "cutilSafeCall cutilSafeCallNoSync cutilDrvSafeCall cutilDrvSafeCallNoSync cufftSafeCall cutilSafeThreadSync "
     "cutilCheckMsg cutilCheckMsgAndSync cutilCheckError cutilSafeMalloc cutilCondition cutilDeviceSynchronize "
     "cutilDeviceReset exitOnFailure",
     R"(static inline void exitOnFailure(int status, int exitCode, const char* what, const char* file, int line) {
  if (status == 0) return;
  fprintf(stderr, "%s(%i) : %s failed with code %d.\n", file, line, what, status);
  exit(exitCode);
}
#define cutilSafeCall(call) exitOnFailure((int)(call), -1, #call, __FILE__, __LINE__)
#define cutilSafeCallNoSync cutilSafeCall
#define cutilDrvSafeCall cutilSafeCall
#define cutilDrvSafeCallNoSync cutilSafeCall
#define cufftSafeCall cutilSafeCall
#define cutilSafeThreadSync() cutilSafeCall(cudaDeviceSynchronize())
#define cutilCheckMsg(what) exitOnFailure((int)cudaGetLastError(), -1, what, __FILE__, __LINE__)
#define cutilCheckMsgAndSync(what) (cutilCheckMsg(what), cutilSafeThreadSync())
#define cutilCheckError(call) exitOnFailure(!(call), -1, #call, __FILE__, __LINE__)
#define cutilSafeMalloc cutilCheckError
#define cutilCondition(holds) exitOnFailure(!(holds), EXIT_FAILURE, #holds, __FILE__, __LINE__)
#define cutilDeviceSynchronize cudaDeviceSynchronize
#define cutilDeviceReset cudaDeviceReset
)"},
    // Early releases checked only in debug builds, and then waited for the device too.
    {kCutil,
     "CUDA_SAFE_CALL CUDA_SAFE_CALL_NO_SYNC CU_SAFE_CALL CU_SAFE_CALL_NO_SYNC CUFFT_SAFE_CALL CUDA_SAFE_THREAD_SYNC "
     "CUT_SAFE_CALL CUT_SAFE_MALLOC CUT_CONDITION CUT_CHECK_ERROR CUT_BANK_CHECKER",
     R"(/* Blocks, as the originals were: a call needs no semicolon. */
#define CUDA_SAFE_CALL(call) { exitOnFailure((int)(call), EXIT_FAILURE, #call, __FILE__, __LINE__); }
#define CUDA_SAFE_CALL_NO_SYNC CUDA_SAFE_CALL
#define CU_SAFE_CALL CUDA_SAFE_CALL
#define CU_SAFE_CALL_NO_SYNC CUDA_SAFE_CALL
#define CUFFT_SAFE_CALL CUDA_SAFE_CALL
#define CUDA_SAFE_THREAD_SYNC() CUDA_SAFE_CALL(cudaDeviceSynchronize())
#define CUT_SAFE_CALL(call) CUDA_SAFE_CALL(!(call))
#define CUT_SAFE_MALLOC CUT_SAFE_CALL
#define CUT_CONDITION CUT_SAFE_CALL
#define CUT_CHECK_ERROR(what) { exitOnFailure((int)cudaGetLastError(), EXIT_FAILURE, what, __FILE__, __LINE__); }
#define CUT_BANK_CHECKER(array, index) array[index]
)",
     false},
    {kCutil, "cutCheckCmdLineFlag cutGetCmdLineArgumenti cutGetCmdLineArgumentf cutGetCmdLineArgumentstr",
     R"(/* The value in -name=value or --name=value, "" for a bare -name, else NULL. */
static inline const char* cutilOption(int argc, const char** argv, const char* name) {
  while (--argc > 0) {
    const char* word = argv[argc] + strspn(argv[argc], "-");
    const size_t length = strcspn(word, "=");
    if (word != argv[argc] && length == strlen(name) && strncmp(word, name, length) == 0)
      return word + length + (word[length] == '=');
  }
  return NULL;
}
static inline CUTBoolean cutCheckCmdLineFlag(int argc, const char** argv, const char* name) {
  return cutilOption(argc, argv, name) ? CUTTrue : CUTFalse;
}
static inline CUTBoolean cutGetCmdLineArgumenti(int argc, const char** argv, const char* name, int* found) {
  const char* text = cutilOption(argc, argv, name);
  return text && sscanf(text, "%d", found) == 1 ? CUTTrue : CUTFalse;
}
static inline CUTBoolean cutGetCmdLineArgumentf(int argc, const char** argv, const char* name, float* found) {
  const char* text = cutilOption(argc, argv, name);
  return text && sscanf(text, "%f", found) == 1 ? CUTTrue : CUTFalse;
}
static inline CUTBoolean cutGetCmdLineArgumentstr(int argc, const char** argv, const char* name, char** found) {
  const char* text = cutilOption(argc, argv, name);
  *found = text ? strcpy((char*)malloc(strlen(text) + 1), text) : NULL;
  return text ? CUTTrue : CUTFalse;
}
)",
     false},
    {kCutil, "CUT_DEVICE_INIT cutilDeviceInit cutilChooseCudaDevice cutGetMaxGflopsDeviceId", R"(#ifdef CUDART_VERSION
#define cutGetMaxGflopsDeviceId gpuGetMaxGflopsDeviceId
static inline int selectDeviceOr(int ordinal, int argc, const char** argv) {
  cutGetCmdLineArgumenti(argc, argv, "device", &ordinal);
  cutilSafeCall(cudaSetDevice(ordinal < 0 ? 0 : ordinal));
  return ordinal < 0 ? 0 : ordinal;
}
#define cutilDeviceInit(argc, argv) selectDeviceOr(0, argc, (const char**)(argv))
#define cutilChooseCudaDevice(argc, argv) selectDeviceOr(gpuGetMaxGflopsDeviceId(), argc, (const char**)(argv))
#ifdef __cplusplus
static inline void initDevice(int argc = 0, const char* const* argv = NULL) { cutilDeviceInit(argc, argv); }
#define CUT_DEVICE_INIT(...) { initDevice(__VA_ARGS__); }
#endif
#endif
)",
     false},
    {kCutil, "CUT_EXIT cutilExit", R"(static inline void exitAfterPrompt(int argc, const char** argv) {
  if (!cutCheckCmdLineFlag(argc, argv, "noprompt")) {
    printf("\nPress ENTER to exit...\n");
    fflush(NULL);
    getchar();
  }
  exit(EXIT_SUCCESS);
}
#define cutilExit(argc, argv) exitAfterPrompt(argc, (const char**)(argv))
#define CUT_EXIT(argc, argv) cutilExit(argc, argv);
)",
     false},
    {kCutil,
     "cutCreateTimer cutDeleteTimer cutStartTimer cutStopTimer cutResetTimer cutGetTimerValue cutGetAverageTimerValue",
     R"(#ifdef __cplusplus
#include <deque>
// A timer's number is its place here, from 1.
inline std::deque<StopWatchInterface>& cutilWatches() {
  static std::deque<StopWatchInterface> watches(1);
  return watches;
}
inline StopWatchInterface& cutilWatch(unsigned number) { return cutilWatches()[number < cutilWatches().size() ? number : 0]; }
inline CUTBoolean cutCreateTimer(unsigned* number) {
  *number = (unsigned)cutilWatches().size();
  cutilWatches().emplace_back();
  return CUTTrue;
}
inline CUTBoolean cutDeleteTimer(unsigned) { return CUTTrue; }
inline CUTBoolean cutStartTimer(unsigned number) { cutilWatch(number).start(); return CUTTrue; }
inline CUTBoolean cutStopTimer(unsigned number) { cutilWatch(number).stop(); return CUTTrue; }
inline CUTBoolean cutResetTimer(unsigned number) { cutilWatch(number).reset(); return CUTTrue; }
inline float cutGetTimerValue(unsigned number) { return cutilWatch(number).getTime(); }
inline float cutGetAverageTimerValue(unsigned number) { return cutilWatch(number).getAverageTime(); }
#endif
)",
     false},
    {kCutil, "cutComparef cutComparefe cutComparei cutCompareub", R"(#ifdef __cplusplus
template <class Number>
inline CUTBoolean cutComparefe(const Number* expected, const Number* actual, unsigned total, float tolerance) {
  for (unsigned i = 0; i < total; ++i) {
    if (!(fabs((double)expected[i] - (double)actual[i]) <= tolerance)) return CUTFalse;
  }
  return CUTTrue;
}
#define cutComparef(expected, actual, total) cutComparefe(expected, actual, total, 0)
#define cutComparei cutComparef
#define cutCompareub cutComparef
#endif
)",
     false},
    {R"(^(helper_(?:functions|image)\.h|cutil))", "sdkCompareL2fe cutCompareL2fe",
     R"(/* Whether the error's norm, relative to that of what is expected, is below the tolerance. */
static inline int sdkCompareL2fe(const float* expected, const float* actual, unsigned total, float tolerance) {
  float squaredError = 0, squaredNorm = 0;
  unsigned i;
  for (i = 0; i < total; ++i) {
    squaredError += (expected[i] - actual[i]) * (expected[i] - actual[i]);
    squaredNorm += expected[i] * expected[i];
  }
  return squaredNorm >= 1e-7 && sqrtf(squaredError) / sqrtf(squaredNorm) < tolerance;
}
#define cutCompareL2fe (CUTBoolean) sdkCompareL2fe
)",
     false},
    {"^(shr)",
     "shrLog shrLogEx shrSetLogFileName shrBOOL shrTRUE shrFALSE shrCheckCmdLineFlag shrGetCmdLineArgumenti "
     "shrGetCmdLineArgumentf shrGetCmdLineArgumentstr shrFindFilePath shrEXIT",
     R"(/* Prints, and keeps no log file. */
enum { LOGCONSOLE = 1, LOGFILE = 2, LOGBOTH = 3, APPENDMODE = 4, MASTER = 8, ERRORMSG = 16, CLOSELOG = 32 };
#define shrLog printf
#define shrLogEx(where, code, ...) (((where) & LOGCONSOLE) ? printf(__VA_ARGS__) : 0)
#define shrSetLogFileName(name) ((void)(name))
#define shrBOOL CUTBoolean
#define shrTRUE CUTTrue
#define shrFALSE CUTFalse
#define shrCheckCmdLineFlag cutCheckCmdLineFlag
#define shrGetCmdLineArgumenti cutGetCmdLineArgumenti
#define shrGetCmdLineArgumentf cutGetCmdLineArgumentf
#define shrGetCmdLineArgumentstr cutGetCmdLineArgumentstr
#define shrFindFilePath sdkFindFilePath
#define shrEXIT cutilExit
)",
     false},
    {"^(shr)", "shrQAStart shrQAFinish shrQAFinishExit QA_FAILED QA_PASSED QA_WAIVED",
     R"(enum { QA_FAILED, QA_PASSED, QA_WAIVED };
static inline int printVerdict(const char* program, int verdict) {
  printf("[%s] test results...\n%s\n", program, verdict == QA_FAILED ? "FAILED" : verdict == QA_PASSED ? "PASSED" : "WAIVED");
  return verdict == QA_FAILED ? EXIT_FAILURE : EXIT_SUCCESS;
}
#define shrQAStart(argc, argv) printf("[%s] starting...\n", (argv)[0])
#define shrQAFinish(argc, argv, verdict) printVerdict((argv)[0], verdict)
#define shrQAFinishExit(argc, argv, verdict) exit(printVerdict((argv)[0], verdict))
)",
     false},
    {kFunctions, "compareData", R"(#ifdef __cplusplus
// Whether all values are within the tolerance; with a share above 0, whether fewer than that share are not.
template <class Number, class Tolerance>
inline bool compareData(const Number* expected, const Number* actual, unsigned total, Tolerance tolerance, float share) {
  unsigned wrong = 0;
  for (unsigned i = 0; i < total; ++i) wrong += !(fabsf((float)expected[i] - (float)actual[i]) <= tolerance);
  return share == 0 ? wrong == 0 : wrong < total * share;
}
#endif
)",
     false},
    {"", "loadNetpbm saveNetpbm", R"(#ifdef __cplusplus
#include <fstream>
// A float's level goes from 0 to 1, and any other's from 0 to 255.
template <class Level> inline float levelsPerUnit(const Level*) { return 1; }
inline float levelsPerUnit(const float*) { return 255; }
// Reads a binary PGM or PPM file, into new memory if *pixels is null. Channels beyond the file's are 0.
template <class Level>
inline bool loadNetpbm(const char* path, Level** pixels, unsigned* across, unsigned* down, unsigned channels) {
  std::ifstream file(path, std::ios::binary);
  const unsigned stored = channels == 1 ? 1 : 3;
  if (file.get() != 'P' || file.get() != (stored == 1 ? '5' : '6')) return false;
  unsigned numbers[3] = {0, 0, 0};
  for (int i = 0; i < 3; ++i) {
    while ((file >> std::ws).peek() == '#') file.ignore(1 << 20, '\n');
    file >> numbers[i];
  }
  file.ignore(1);
  if (!file || numbers[2] > 255) return false;
  const size_t total = (size_t)(*across = numbers[0]) * (*down = numbers[1]) * channels;
  if (*pixels == NULL && (*pixels = (Level*)malloc(total * sizeof(Level))) == NULL) return false;
  for (size_t i = 0; i < total && file; ++i)
    (*pixels)[i] = i % channels < stored ? (Level)((unsigned char)file.get() / levelsPerUnit(*pixels)) : 0;
  return !file.fail();
}
template <class Level>
inline bool saveNetpbm(const char* path, const Level* pixels, unsigned across, unsigned down, unsigned channels) {
  std::ofstream file(path, std::ios::binary);
  file << (channels == 1 ? "P5\n" : "P6\n") << across << "\n" << down << "\n255\n";
  for (size_t i = 0; i < (size_t)across * down * channels; ++i) {
    if (i % channels < 3) file.put((char)(unsigned char)(pixels[i] * levelsPerUnit(pixels)));
  }
  return !file.flush().fail();
}
#endif
)",
     false},
    {kFunctions, "sdkLoadPGM sdkSavePGM sdkLoadPPM4 sdkLoadPPM4ub sdkSavePPM4ub", R"(#ifdef __cplusplus
template <class Level>
inline bool sdkLoadPGM(const char* path, Level** pixels, unsigned* across, unsigned* down) { return loadNetpbm(path, pixels, across, down, 1); }
template <class Level>
inline bool sdkSavePGM(const char* path, const Level* pixels, unsigned across, unsigned down) { return saveNetpbm(path, pixels, across, down, 1); }
template <class Level>
inline bool sdkLoadPPM4(const char* path, Level** pixels, unsigned* across, unsigned* down) { *pixels = NULL; return loadNetpbm(path, pixels, across, down, 4); }
#define sdkLoadPPM4ub sdkLoadPPM4
#define sdkSavePPM4ub(path, pixels, across, down) saveNetpbm(path, pixels, across, down, 4)
#endif
)",
     false},
    {kCutil,
     "cutLoadPGMf cutLoadPGMub cutLoadPGMi cutSavePGMf cutSavePGMub cutSavePGMi cutLoadPPMub cutSavePPMub "
     "cutLoadPPM4ub cutSavePPM4ub",
     R"(#define cutLoadPGMf(path, pixels, across, down) ((CUTBoolean)loadNetpbm(path, pixels, across, down, 1))
#define cutSavePGMf(path, pixels, across, down) ((CUTBoolean)saveNetpbm(path, pixels, across, down, 1))
#define cutLoadPGMub cutLoadPGMf
#define cutLoadPGMi cutLoadPGMf
#define cutSavePGMub cutSavePGMf
#define cutSavePGMi cutSavePGMf
#define cutLoadPPMub(path, pixels, across, down) ((CUTBoolean)loadNetpbm(path, pixels, across, down, 3))
#define cutSavePPMub(path, pixels, across, down) ((CUTBoolean)saveNetpbm(path, pixels, across, down, 3))
#define cutLoadPPM4ub(path, pixels, across, down) (*(pixels) = NULL, (CUTBoolean)loadNetpbm(path, pixels, across, down, 4))
#define cutSavePPM4ub(path, pixels, across, down) ((CUTBoolean)saveNetpbm(path, pixels, across, down, 4))
)",
     false},
});

}  // namespace

std::string_view sample_helpers_start() {
  return R"(/* Stands in for the helpers that this project took from the CUDA samples. */
#ifndef STAND_IN_SAMPLE_HELPERS_H
#define STAND_IN_SAMPLE_HELPERS_H
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifndef __has_include
#include <cuda_runtime.h>
#elif __has_include(<cuda_runtime.h>)
#include <cuda_runtime.h>
#endif
#endif
)";
}

std::span<const SampleHelper> sample_helpers() { return kSampleHelpers; }

}  // namespace gpumake
