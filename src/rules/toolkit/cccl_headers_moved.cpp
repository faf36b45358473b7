#include "diagnosis/rule.h"

#include "project/cmake/cmake_project.h"
#include "rules/support/toolkit_parts.h"

namespace gpumake::rules::toolkit_cccl_headers_moved {

// Thrust needs CUDA's own headers as well. The edit for CMake adds both folders.
bool lacks_cuda_headers(const Step& step) {
  Words folders = step.values("-I");
  append(folders, step.values("-isystem"));
  const auto may_have_them = [](const Word& folder) {
    return !folder.is_known() || contains(lower_case(folder.text()), "cuda") ||
           exists(in_folder(folder.text(), "vector_types.h"));
  };
  return dynamic_cast<const CMakeProject*>(step.owner) == nullptr && std::ranges::none_of(folders, may_have_them);
}

void explain(Case& c) {
  Messages messages = c.about(Kind::kMissingHeader, "^(thrust|cub|cuda)/");
  // nvcc knows the folder, so under it the header itself is gone, or was never there.
  std::erase_if(messages, [&](const Message* message) {
    const Step* command = c.command_of(*message);
    return message->unit.ends_with(".cu") || (command != nullptr && command->tool == Tool::kNvcc);
  });
  if (messages.empty()) return;
  const std::string& header = messages.front()->subject;
  const bool has_moved = c.cuda().value_or(Version{13}).major >= 13;
  Report& report = c.report(messages, fmt::format("the host compiler is not told where {} is{}", header,
                                                  has_moved ? ": CUDA 13 keeps it in include/cccl" : ""))
                       .with_follow_ons();
  if (!has_moved) report.advise("Add -I with the toolkit's include folder.").finding.id = "toolkit/headers-not-found";
  if (!c.cuda())
    report.unsure(kLikely,
                  "`nvcc --version`. Before CUDA 13 it is in the toolkit's include folder itself. Before CUDA 11, "
                  "projects bring CUB as a submodule.");
  fix_with_toolkit_headers(c, report, "add the folder of Thrust, CUB and libcu++", c.compiles_of(messages),
                           toolkit_folder_with(c, header, has_moved ? "include/cccl" : "include"));
  if (has_moved && report.finding.fix)
    fix_with_toolkit_headers(c, report, "add CUDA's own", only(c.compiles_of(messages), lacks_cuda_headers),
                             toolkit_folder_with(c, "vector_types.h", "include"));
}

const Registered kRule({
    .id = "toolkit/cccl-headers-moved",
    .cause = "CUDA 13 keeps Thrust, CUB and libcu++ in include/cccl. nvcc adds that folder; a host compiler does not.",
    .repair = "Add the toolkit's include/cccl folder where it exists, or link CCCL's CMake package.",
    .avoid = "Writing `cccl/` into the includes; a distribution's Thrust.",
    .explain = explain,
    .supersedes = {"source/thrust-removed-functor"},
});

}  // namespace gpumake::rules::toolkit_cccl_headers_moved
