// The errors of status_codes.cpp, each under its cause.
#include "rules/dependency/support.h"
#include "rules/machine/status_codes.h"

namespace gpumake::rules::failed_calls {

// The rules of the other causes know their errors' words, and can often mend them.
bool is_left_to_its_rule(const StatusSeen& seen) {
  const bool is_own = is_one_of(seen.code->cause, {"runtime/call-failed", "runtime/device-not-accessible"});
  const bool is_indirect = seen.code->number == 13 || seen.code->number == 18;
  return !is_own && !is_indirect && !seen.is_by_number;
}

std::vector<Report*> report_statuses(Case& c, std::string_view cause) {
  std::map<const StatusCode*, Messages> by_code;
  for (const Message* message : c.where([](const Message&) { return true; })) {
    const std::optional<StatusSeen> seen = status_in(*message);
    if (seen && seen->code->cause == cause && !is_left_to_its_rule(*seen)) by_code[seen->code].push_back(message);
  }
  std::vector<Report*> reports;
  for (const auto& [code, messages] : by_code) {
    const std::string name = code->number == 0 ? "" : fmt::format(" ({})", first_in_list(code->names));
    Report& report = c.report(messages, std::string(code->meaning) + name).unsure(kLikely);
    if (!code->cure.empty()) report.advise(std::string(code->cure));
    reports.push_back(&report);
  }
  return reports;
}

void explain_no_access(Case& c) {
  for (Report* report : report_statuses(c, "runtime/device-not-accessible")) {
    if (kOnWindows || !c.options.ran_here) continue;
    // Devices count as missing files, so their folder is asked.
    const std::vector<FolderEntry> devices = entries_of("/dev");
    for (const char* device : {"nvidiactl", "nvidia-uvm"}) {
      if (std::ranges::count(devices, device, &FolderEntry::name) == 0)
        report->note(fmt::format("This machine has no /dev/{}.", device));
    }
  }
  if (const Messages errors =
          c.saying({"couldn't communicate with the NVIDIA driver", "could not select device driver"});
      !errors.empty())
    c.report(errors, "the NVIDIA driver is not loaded, or Docker lacks the NVIDIA Container Toolkit").unsure(kLikely);
}

const RegisteredPart kNoImage({"runtime/no-kernel-image",
                               [](Case& c) { report_statuses(c, "runtime/no-kernel-image"); }});
const RegisteredPart kOldDriver({"runtime/driver-too-old",
                                 [](Case& c) { report_statuses(c, "runtime/driver-too-old"); }});
const RegisteredPart kNewPtx({"runtime/unsupported-ptx",
                              [](Case& c) { report_statuses(c, "runtime/unsupported-ptx"); }});
const RegisteredPart kTwoDrivers({"runtime/driver-library-mismatch",
                                  [](Case& c) { report_statuses(c, "runtime/driver-library-mismatch"); }});

const Registered kNoAccessRule({
    .id = "runtime/device-not-accessible",
    .cause =
        "The program cannot reach the GPU (errors 100 and 999): the driver or its nvidia-uvm module is not loaded, "
        "the machine has slept, or a container was not given the GPU.",
    .repair = "Run `gpumake doctor`. Load the module with `sudo nvidia-modprobe -u -c 0`, or restart. Give a container "
              "`--gpus all`, and check CUDA_VISIBLE_DEVICES. If `nvidia-smi` fails too, install the driver again.",
    .avoid = "Rebuilding; running the program as root for good.",
    .explain = explain_no_access,
    .is_last_resort = true,
});

const Registered kCallFailedRule({
    .id = "runtime/call-failed",
    .cause = "The program built, and a call of CUDA, one of its libraries or OpenCL returned an error.",
    .repair = "Act on what that error means; `compute-sanitizer` finds the line of a bad access.",
    .avoid = "Reinstalling the toolkit; ignoring the error, after which every later call may fail.",
    .explain = [](Case& c) { report_statuses(c, "runtime/call-failed"); },
    .is_last_resort = true,
});

}  // namespace gpumake::rules::failed_calls
