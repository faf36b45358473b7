#include "rules/python/support/python_log.h"

namespace gpumake::rules::runtime_driver_too_old {

void explain(Case& c) {
  const Messages messages = c.saying({"driver version is insufficient", "InsufficientDriver",
                                      "driver on your system is too old", "Found no NVIDIA driver"});
  // python/build-needs-gpu has a build script that finds no driver.
  if (messages.empty() || (messages.front()->says("Found no") && is_in_build_script(c, *messages.front()) &&
                           !c.options.ran_here && !exists("setup.py")))
    return;
  Report& report =
      c.report(messages, "the NVIDIA driver is older than the toolkit that built the program, or there is none");
  // PyTorch gives the driver's CUDA as cuDriverGetVersion does: 11040 for 11.4.
  if (const std::optional<int> found = to_int(captured(messages.front()->text, R"(too old \(found version (\d+))"))) {
    report.advise(fmt::format("Upgrade the driver, or install a PyTorch that it runs: `{}`.",
                              cures_for(c).install_torch_for(Version{*found / 1000, *found % 1000 / 10})));
  }
  if (const std::optional<Version> driver = c.log.facts.driver_cuda)
    report.note(fmt::format("The driver runs programs of CUDA {}.x and older.", driver->major));
  if (c.cuda() && !least_driver(*c.cuda()).empty())
    report.note(fmt::format("CUDA {} needs driver {}.", c.cuda()->text(), least_driver(*c.cuda())));
}

const Registered kRule({
    .id = "runtime/driver-too-old",
    .cause = "The driver is of an older major version than the toolkit, or no driver is visible at all (error 35).",
    .repair = "Upgrade the driver, or build with an older toolkit. In a container, expose the GPU, as `docker run "
              "--gpus all` does. With no NVIDIA GPU, use the program's CPU version.",
    .avoid = "Changing architectures; reading nvidia-smi's \"CUDA Version\" as the toolkit's.",
    .explain = explain,
});

}  // namespace gpumake::rules::runtime_driver_too_old
