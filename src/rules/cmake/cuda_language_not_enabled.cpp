#include "diagnosis/rule.h"
#include "project/cmake/changes.h"

namespace gpumake::rules::cmake_cuda_language_not_enabled {

// Whether the project says what to do with a .cu file, such as to compile it as C++ or not at all.
bool has_properties(const CMakeTarget& target, const Word& source) {
  const CMakeDirectory& directory = *target.made_by->directory;
  return directory.source_properties.contains(tidy(in_folder(directory.source_folder, source.text())));
}

const CMakeTarget* target_with_skipped_sources(const CMakeProject& cmake) {
  const auto found = std::ranges::find_if(cmake.targets, [](const CMakeTarget& target) {
    return !target.is_findcuda() && std::ranges::any_of(target.sources, [&](const Word& source) {
      return source.text().ends_with(".cu") && !has_properties(target, source);
    });
  });
  return cmake.enables_cuda != nullptr || found == cmake.targets.end() ? nullptr : &*found;
}

void explain(Case& c) {
  const Messages unlinkable =
      c.saying({"determine link language", "determine linker language", "CMAKE_CUDA_COMPILE_OBJECT",
                "CMAKE_CUDA_COMPILE_WHOLE", "CMAKE_CUDA_COMPILE_SEP", "CMAKE_CUDA_DEVICE_LINK", "CMAKE_CUDA_LINK_",
                "CMAKE_CUDA_CREATE_", "CMAKE_CUDA_COMPILER not set"});
  const Messages undefined = c.about(Kind::kUndefinedSymbol);
  if (unlinkable.empty() && undefined.empty()) return;
  for (const CMakeProject* cmake : c.project().systems<CMakeProject>()) {
    const CMakeTarget* target = target_with_skipped_sources(*cmake);
    Messages messages = unlinkable;
    for (const Message* message : target == nullptr ? Messages() : undefined) {
      const std::optional<Declared> definition = c.code().definition_of(bare_name(message->subject));
      if (definition && definition->file->path.ends_with(".cu")) messages.push_back(message);
    }
    if (target == nullptr || messages.empty()) continue;
    c.report(messages,
             fmt::format("CMake skips the .cu files of {}, since the CUDA language is not enabled", target->name))
        .with_follow_ons()
        .fix("enable the CUDA language", enable_cuda_language(*cmake));
    return;
  }
  if (!unlinkable.empty() && c.log.saying("CUDA") != nullptr)
    c.report(unlinkable, "CMake has no language for a target's sources")
        .unsure(kLikely, "see whether they are .cu files, and project() lacks CUDA.");
}

void inspect(Case& c) {
  for (const CMakeProject* cmake : c.project().systems<CMakeProject>()) {
    const CMakeTarget* target = target_with_skipped_sources(*cmake);
    const auto may_enable = [](const CMakeCommand* command) {
      return command->name == "enable_language" || command->name.starts_with("cuda_") ||
             (command->name == "project" && contains(command->source, " CUDA"));
    };
    if (target == nullptr || !target->made_by->is_sure() || target->is_doubtful || cmake->guessed ||
        target->made_by->directory->usage.doubts_compiles || std::ranges::any_of(cmake->written_commands(), may_enable))
      continue;
    c.report(c.files().location_of(target->made_by->source().data()),
             fmt::format("CMake skips the .cu files of {}, since the CUDA language is not enabled", target->name))
        .fix("enable the CUDA language", enable_cuda_language(*cmake))
        .unsafe();  // If it builds without them, they may be listed only for an editor.
  }
}

const Registered kRule({
    .id = "cmake/cuda-language-not-enabled",
    .cause = "CMake silently skips the sources of a language that is not enabled, so what the .cu files define is "
             "missing at the link.",
    .repair = "Add CUDA to project(), keeping C and CXX, which an empty list implies.",
    .avoid = "LINKER_LANGUAGE CXX; marking .cu files as C++; find_package(CUDAToolkit), which enables nothing.",
    .explain = explain,
    .inspect = inspect,
    .supersedes = {"arch/mismatch-across-objects", "source/samples-header-missing"},
    .leads_to = R"(^CMake Error.*(?:CUDA|link\w* language))",
});

}  // namespace gpumake::rules::cmake_cuda_language_not_enabled
