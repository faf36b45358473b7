#include "diagnosis/rule.h"

#include "rules/support/toolkit_parts.h"

namespace gpumake::rules::toolkit_driver_stub {

void explain(Case& c) {
  Messages messages = c.about(Kind::kMissingLibrary, "^(cuda|nvidia-ml)$");
  append(messages, c.where([](const Message& message) {
    return message.says("NOTFOUND") &&
           message.says_any({"CUDA_CUDA_LIB", "CUDA_cuda_LIBRARY", "CUDA_DRIVER_LIB", "CUDA_cuda_driver"});
  }));
  append(messages, c.saying({"libcuda.so.1, needed by"}));
  if (const Messages loaded = c.saying({"driver is a stub library"}); !loaded.empty())
    c.report(loaded, "the program loaded the stub of the driver's library")
        .advise("Take the stubs folder off LD_LIBRARY_PATH and the run path. It is for linking only.");
  if (messages.empty()) return;
  const std::string library = messages.front()->subject.empty() ? "cuda" : messages.front()->subject;
  Report& report =
      c.report(messages, fmt::format("lib{} comes with the driver, and the linker does not find one", library))
          .with_follow_ons();
  // A shared library asks for the driver's own file name, which the stub does not have.
  if (messages.front()->says("needed by"))
    report.claim(c.about(Kind::kUndefinedSymbol, "^cu[A-Z]"))
        .advise(
            "Build where the driver is installed. Or add -L with the toolkit's lib64/stubs folder and -lcuda, for the "
            "link only; in CMake, link CUDA::cuda_driver.");
  Strings libraries = subjects_of(messages);
  add_once(libraries, library);
  for (const std::string& each : libraries)
    report.fix("link against the toolkit's stub",
               Change{kToolkitLibraries,
                      c.links_of(messages),
                      {toolkit_folder_with(c, "lib" + each + ".so", "lib64/stubs"), each}});
}

const Registered kRule({
    .id = "toolkit/driver-stub",
    .cause = "libcuda belongs to the driver, which a build machine or container often lacks. The toolkit has a stub "
             "for linking.",
    .repair = "Add -L with the toolkit's lib64/stubs folder, for the link only. In CMake, link CUDA::cuda_driver.",
    .avoid = "The stubs on the run-time path; linking cudart instead; installing a driver in the image.",
    .explain = explain,
    .supersedes = {"link/library-order", "link/missing-library"},
    .leads_to = "undefined reference to .(?:cu|nvml)[A-Z]",
});

}  // namespace gpumake::rules::toolkit_driver_stub
