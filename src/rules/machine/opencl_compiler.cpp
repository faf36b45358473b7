// Reasons for which a sound OpenCL kernel does not compile on one machine.
#include "rules/dependency/support.h"
#include "rules/support/known_errors.h"

namespace gpumake::rules::opencl_compiler {

// From "Address Space Qualifiers" and "Restrictions" in the OpenCL C specification.
constexpr std::array kKernelErrors = std::to_array<KnownError>({
    {"changes address space of pointer", "__generic",
     "the driver compiles the kernel as OpenCL C 2 or 3, where a plain pointer is generic, and it was written for 1.2",
     "Pass -cl-std=CL1.2 to clBuildProgram, mark that parameter __private, or take a later release of the project."},
    {"<kernel>", R"(error: (?:use of undeclared identifier|unknown type name) '(u?int\d+_t)')",
     "the kernel uses {}, which OpenCL C lacks, though some drivers define it",
     "Write ulong, uint or uchar, or add a typedef."},
    {"error", R"(^(?:\S*\.cl|<\w+>):.*error: (?:#error )?(.*OpenCL.*(?:required|needed|support).*))",
     "the kernel refuses this driver's OpenCL, and says: {}",
     "Use a driver that has that version or extension; `clinfo` shows what each offers. A version above 1.2 also needs "
     "-cl-std in clBuildProgram's options."},
    {"amd_", R"(^(?:\S*\.cl|<\w+>):.*(?:implicit declaration|undeclared).*'(amd_\w+)')",
     "the kernel calls {}, which only AMD's drivers have, and only with cl_amd_media_ops turned on",
     "Use the project's kernel for this vendor, or turn its AMD code off."},
    {"is ambiguous", R"(^(?:\S*\.cl|<\w+>):.*error: call to '(\w+)')",
     "the kernel calls {} with mixed types, which the author's driver took and this one does not",
     "Cast the arguments to one type; write 1.0f for a float and 1U for a uint."},
    {"unsupported call to function", R"(call to function (\w+))",
     "this driver's compiler cannot call functions, and has not inlined {}",
     "Declare it `static inline` or `__attribute__((always_inline))`, or use another driver."},
    {".cl", R"(error: expected[^\n]*\n(?:.*\n)?.*= *\{ *\})",
     "the kernel has empty braces as a value, which only some drivers take", "Write `{0}`."},
    {"must reside in constant address space", "", "the kernel has a global variable, which needs OpenCL C 2.0",
     "Declare it __constant, or pass -cl-std=CL2.0 if the device has that."},
});

void explain(Case& c) {
  const size_t reports_before = c.reports().size();
  report_known_errors(c, kKernelErrors);
  if (c.reports().size() > reports_before) c.reports().back().claim(c.saying({"uildProgram", "BUILD_PROGRAM_FAILURE"}));
  const Messages unknown = c.saying({"unknown OpenCL extension", "unsupported OpenCL extension"});
  const std::string extension = unknown.empty() ? "" : captured(unknown.front()->text, R"(extension '(\w+)')");
  // opencl/fp64 has that one.
  if (!extension.empty() && !contains(extension, "fp64") && log_mentions(c, "error")) {
    c.report(unknown, fmt::format("the kernel uses {}, which this device's driver lacks", extension))
        .advise("Update the OpenCL driver, or turn that part off. `clinfo` lists the device's extensions.")
        .unsure(kLikely)
        .claim(c.saying({"is invalid in OpenCL", "clBuildProgram", "CL_BUILD_PROGRAM_FAILURE"}));
  }
  if (const Messages refused = c.saying({"invalid build options", "CL_INVALID_BUILD_OPTIONS", "-43: Building Program"});
      !refused.empty()) {
    c.report(refused, "this OpenCL driver refuses the options that the program gives to clBuildProgram")
        .advise(
            "Take out the quotes around -I folders, the spaces in paths and other vendors' options, or use another "
            "driver.")
        .unsure(kLikely)
        .claim(c.saying({"Failed to open directory", "include build options"}));
  }
  if (const Messages errors = errors_with(c, {"unknown target CPU"});
      !errors.empty() && log_mentions(c, "BUILD_PROGRAM_FAILURE")) {
    c.report(errors, "the LLVM in this OpenCL driver is too old to know the processor")
        .advise("Install a newer driver. PoCL also takes the name of an older CPU in POCL_LLVM_CPU_NAME.")
        .unsure(kLikely)
        .claim(c.saying({"clBuildProgram", "BUILD_PROGRAM_FAILURE"}));
  }
  const Messages absent =
      c.where([](const Message& each) { return each.says("cannot open file") && each.says("/clc/"); });
  if (absent.empty()) return;
  c.report(absent, "Mesa's OpenCL has no library of built-in functions for this GPU")
      .advise("Install a libclc that knows the GPU, or use the vendor's OpenCL driver in place of Mesa's.")
      .claim(c.saying({"clBuildProgram", "CL_BUILD_PROGRAM_FAILURE"}));
}

void explain_no_device(Case& c) {
  const Messages messages = c.where([](const Message& each) {
    return each.says("OpenCL") &&
           matches(each.text,
                   R"((?i)\bno (?:\w+ )?OpenCL(?:[\w ,-]{0,30} platforms?| devices?) (?:found|available|detected))");
  });
  if (!messages.empty())
    c.report(messages, "the program built, and no OpenCL driver offers it a device")
        .unsure(kLikely, "run `gpumake doctor`.");
}

const RegisteredPart kNoDevice({"opencl/no-platform", explain_no_device});
const RegisteredPart kPart({"opencl/kernel-build-failure", explain});

}  // namespace gpumake::rules::opencl_compiler
