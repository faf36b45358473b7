#include "diagnosis/rule.h"

#include "rules/dependency/support.h"
#include "rules/support/toolkit_parts.h"

namespace gpumake::rules::toolkit_headers_not_found {

bool is_absent_from_toolkit(Case& c, const Message& message) {
  if (const Toolkit* toolkit = c.toolkit())
    return !toolkit->find_header(c.machine.inventory().files(), message.subject);
  // Only the toolkit's other headers include these, so its folder is on the path already.
  if (message.subject.starts_with("crt/")) return true;
  const Step* command = c.command_of(message);
  return (command != nullptr && command->tool == Tool::kNvcc) || message.unit.ends_with(".cu");
}

void explain(Case& c) {
  Messages absent;
  Messages off_path;
  for (const Message* message : c.about(Kind::kMissingHeader)) {
    if (is_cuda_header(message->subject)) (is_absent_from_toolkit(c, *message) ? absent : off_path).push_back(message);
  }
  if (!absent.empty()) {
    const Provider* part = provider_of_header(absent.front()->subject);
    c.report(absent, fmt::format("the toolkit that the build uses has no {}", absent.front()->subject))
        .advise(sentences({part == nullptr ? "Install the toolkit's development files." : install_advice(c, *part),
                           "`gpumake toolchain install cuda --libraries` gets a whole set."}))
        .with_follow_ons();
  }
  if (off_path.empty()) return;
  const std::string& header = off_path.front()->subject;
  Report& report =
      c.report(off_path, fmt::format("the host compiler is not told where {} is", header)).with_follow_ons();
  // A paste may be from a machine that has no toolkit.
  if (!is_at_hand(c, *off_path.front()) && !log_mentions(c, "nvcc|NVCC|Found CUDA|CUDA compiler"))
    report.unsure(kLikely, "`nvcc --version`. With no toolkit, install one, or turn the project's CUDA option off.");
  fix_with_toolkit_headers(c, report, "add the toolkit's include folder", c.compiles_of(off_path),
                           toolkit_folder_with(c, header, "include"));
}

const Registered kRule({
    .id = "toolkit/headers-not-found",
    .cause = "Only nvcc adds the toolkit's include folder by itself. A .cpp file that includes a CUDA header needs it "
             "spelt out.",
    .repair = "Add -I with the toolkit's include folder. In CMake, link CUDA::cudart_static.",
    .avoid = "A literal /usr/local/cuda/include; renaming the file to .cu.",
    .explain = explain,
});

}  // namespace gpumake::rules::toolkit_headers_not_found
