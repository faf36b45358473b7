// A program that built, and misses a part when it starts. In the words of Windows' loader, glibc's, FFmpeg's
// libavcodec/nvenc.c and optix_types.h. OptiX and the video codecs are parts of the display driver.
#include "rules/dependency/support.h"
#include "rules/support/known_errors.h"

namespace gpumake::rules::absent_parts {

constexpr std::string_view kFromDriver =
    "It comes with the NVIDIA driver, and some systems package it apart (libnvidia-encode, libnvidia-decode). Start a "
    "container with NVIDIA_DRIVER_CAPABILITIES=all.";

constexpr std::array kOfLoaders = std::to_array<KnownError>({
    {"Cannot load", R"(Cannot load (libnv(?:cuvid|idia-encode)\.so[.\d]*))", "the loader does not find {}",
     kFromDriver},
    {" to load library", R"((?:Unable|Failed) to load library:? '?(lib[\w+-]+\.so[.\d]*\b|[\w+-]+\.dll)['.)]*(?:\n|$))",
     "the program loads {} while it runs, and the loader does not find it",
     "Put its folder on LD_LIBRARY_PATH, or on PATH on Windows."},
    {"Failed to initialize NVIDIA RTC", "", "the program does not find NVRTC, a library of the CUDA toolkit",
     "Install the toolkit, and put its lib64 folder on LD_LIBRARY_PATH (its bin folder on PATH on Windows)."},
    {"Cannot load", R"(Cannot load (libcuda\.so\.1|nvcuda\.dll))", "the loader does not find {}",
     "It comes with the NVIDIA driver. Install that, or start the container with `--gpus all`."},
    {"OPTIX_ERROR_LIBRARY_NOT_FOUND", "", "the loader does not find OptiX's library", kFromDriver},
    {".dll", R"((?i)because +([\w.+-]+\.dll) +(?:is missing|was not found))", "Windows does not find {}",
     "Copy it beside the program, or put its folder on PATH. One whose name starts with MSVCP or VCRUNTIME comes with "
     "the Visual C++ Redistributable.",
     kCertain},
    {"0xc000007b", "", "a DLL that the program loads is for 32 bits and the program for 64, or the reverse",
     "Take every DLL beside the program and on PATH from an x64 build."},
});

constexpr std::string_view kNewerDriver = "Update the NVIDIA driver, or build with an older release of that SDK.";

constexpr std::array kOfDrivers = std::to_array<KnownError>({
    {"does not support the required nvenc API", "", "the driver is older than the video SDK that built the program",
     kNewerDriver, kCertain},
    {"Insufficient CUDA driver", "", "the driver is older than the toolkit that built the program", kNewerDriver},
    {"OPTIX_ERROR_UNSUPPORTED_ABI_VERSION", "", "the driver is older than the OptiX SDK that built the program",
     kNewerDriver},
});

// A whole path is not searched for, so no search path can help.
void explain_absent_file(Case& c) {
  const auto path_in = [](const Message& message) {
    return message.says("cannot open shared object file: No such") && !message.says_any({"Error:", "-packages/"})
               ? captured(message.text, R"(\s(/\S+\.so[.\d]*): cannot open shared)")
               : "";
  };
  const Messages messages = c.where([&](const Message& each) { return !path_in(each).empty(); });
  if (messages.empty()) return;
  c.report(messages, fmt::format("the program loads {}, and there is no such file", path_in(*messages.front())))
      .advise("Build that library first, as the project's README says, or correct its path in the configuration.");
}

void explain_loaders(Case& c) {
  explain_absent_file(c);
  report_known_errors(c, kOfLoaders);
}

const RegisteredPart kLoaders({"runtime/library-not-found", explain_loaders});
const RegisteredPart kDrivers({"runtime/driver-too-old", [](Case& c) { report_known_errors(c, kOfDrivers); }});

}  // namespace gpumake::rules::absent_parts
