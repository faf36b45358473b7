// Whether parts of a toolchain work with each other, with the machine and with the code.
#pragma once

#include "toolchain/driver.h"
#include "toolchain/toolkit.h"

namespace gpumake {

struct Misfit {
  std::string cause;  // A cause id.
  std::string problem;
};

struct CodeDemands {
  bool needs_nvcc = false;
  bool needs_toolkit = false;  // Its headers and libraries, perhaps with no CUDA code.
  Archs archs;                 // Those that the user asked for.
  bool uses_gpus_present = false;
  std::optional<Arch> least_arch;
  int standard = 0;
  // Wishes: a toolkit that meets them goes first, but another may do.
  Strings headers;
  int newest_major = INT32_MAX;
  std::string why_older;
  // A wish too, for the host compiler.
  int least_libstdcxx = 0;
  std::string why_newer_libstdcxx;
};

// Settled by the toolkit's host_config.h, and by a trial compile where the pair is known to be at risk.
std::optional<Misfit> pair_misfit(Prober& prober, const Toolkit& toolkit, const HostCompiler& compiler, int standard);
std::optional<Misfit> machine_misfit(const Toolkit& toolkit, const Driver& driver, const CodeDemands& demands);
// The first wish that the toolkit does not meet.
std::optional<std::string> unmet_wish(FileView& files, const Toolkit& toolkit, const Driver& driver,
                                      const CodeDemands& demands);

// Whether it takes `toolchain install --libraries` to get this header.
bool is_library_header(std::string_view name);
// The newest release that can be installed and would fit, or null.
const CudaRelease* release_to_install(const Driver& driver, const CodeDemands& demands, std::string_view pinned = "");

}  // namespace gpumake
