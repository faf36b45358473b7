// What CMake and MSBuild say when they find no compiler, under the ids of those causes.
#include "rules/dependency/support.h"

namespace gpumake::rules::compiler_setup {

constexpr std::string_view kInstallVisualStudio =
    "Install Visual Studio or its Build Tools with the workload \"Desktop development with C++\"";

void explain_no_compiler(Case& c) {
  if (const Messages errors = errors_with(c, {"could not find any instance of Visual Studio"}); !errors.empty()) {
    const std::string version = captured(errors.front()->text, R"((Visual Studio \d+ \d+))");
    c.report(errors,
             fmt::format("CMake does not find {} with its C++ tools", version.empty() ? "Visual Studio" : version))
        .advise(
            fmt::format("{}, or name the version that you have with -G, in a new build folder.", kInstallVisualStudio));
  }
  if (const Messages errors = errors_with(c, {"MSB8020", "MSB8036"}); !errors.empty()) {
    const bool is_sdk = errors.front()->says("MSB8036");
    c.report(errors, fmt::format("the project asks for a {} that is not installed",
                                 is_sdk ? "Windows SDK" : "platform toolset"))
        .advise("Choose Retarget Solution in Visual Studio, or add that version in the Visual Studio Installer.");
  }
  const Messages errors =
      errors_with(c, {"No CMAKE_CXX_COMPILER could be found", "No CMAKE_C_COMPILER could be found",
                      "no acceptable C compiler found", "CMAKE_CXX_COMPILER-NOTFOUND", "CMAKE_C_COMPILER-NOTFOUND"});
  if (errors.empty()) return;
  const ToolProvider& gcc = *provider_of_tool("g++");
  c.report(errors, "the build finds no C or C++ compiler")
      .advise(
          c.log.facts.is_windows || log_mentions(c, "Visual Studio")
              ? fmt::format("{} and a Windows SDK, and configure in its x64 Native Tools prompt.", kInstallVisualStudio)
              : install_advice(c, gcc.install, "Then configure in a new build folder."));
}

// CMake falls back on NMake when it finds no Visual Studio.
void explain_no_nmake(Case& c) {
  const Messages errors = c.where([](const Message& message) {
    return message.is_error() && (message.says("'nmake' '-?'") ||
                                  (message.says("_COMPILER: cl is not a full path") && !message.says("CUDA_COMPILER")));
  });
  if (errors.empty()) return;
  c.report(errors, "Visual Studio's tools are not on this window's PATH")
      .advise(fmt::format(
          "Configure in the \"x64 Native Tools Command Prompt\", in a new build folder. If there is none: {}.",
          kInstallVisualStudio))
      .claim(errors_with(c, {"not set, after EnableLanguage"}));
}

const RegisteredPart kNoCompiler({"host/compiler-not-found", explain_no_compiler});
const RegisteredPart kNoNmake({"msvc/cl-not-on-path", explain_no_nmake});

}  // namespace gpumake::rules::compiler_setup
