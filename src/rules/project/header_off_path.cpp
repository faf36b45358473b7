#include "diagnosis/rule.h"
#include "project/cmake/command_edits.h"

namespace gpumake::rules::project_header_off_path {

// The one folder of the project from which the header is found under that name; or empty.
Path folder_with(Case& c, const std::string& header) {
  Paths folders;
  for (const Path& file : c.files().files()) {
    if (file == header) folders.emplace_back(".");
    if (file.ends_with("/" + header)) folders.push_back(file.substr(0, file.size() - header.size() - 1));
  }
  return folders.size() == 1 && matches(folders.front(), R"(^([\w./+-]+)$)") ? folders.front() : "";
}

Edits add_include_folder(Case& c, const Steps& steps, const Path& folder) {
  Edits edits;
  std::map<Path, Steps> by_working_folder;
  for (const Step* step : steps) {
    const auto* cmake = dynamic_cast<const CMakeProject*>(step->owner);
    if (cmake == nullptr) {
      by_working_folder[step->folder].push_back(step);
    } else if (const CMakeTarget* target = cmake->target_of(*step)) {
      const std::string rest = "PRIVATE " + relative_to(folder, target->made_by->directory->folder);
      for (const Edit& edit :
           add_for_target(*cmake, *target, Reach::kWithSiblings, "target_include_directories(", rest))
        add_once(edits, edit);
    }
  }
  for (const auto& [working, own] : by_working_folder)
    append(edits, c.project().edits_for(Change{kAddFlags, own, {"-I" + relative_to(folder, working)}}));
  return edits;
}

void explain(Case& c) {
  std::map<Path, Messages> by_folder;
  for (const Message* message : c.about(Kind::kMissingHeader)) {
    if (const Path folder = folder_with(c, message->subject); !folder.empty()) by_folder[folder].push_back(message);
  }
  for (const auto& [folder, messages] : by_folder) {
    // A source may have two commands, as when one lists its headers.
    Steps steps = c.compiles_of(messages);
    for (const Step* failed : Steps(steps)) {
      for (const Step* step : failed->sources.empty() ? Steps() : c.project().steps_compiling(failed->sources.front()))
        add_once(steps, step);
    }
    c.report(messages, fmt::format("{} is in the project's folder {}, where the compiler does not look",
                                   messages.front()->subject, folder))
        .unsure(kLikely, "whether that is the header that was meant.")
        .fix("add that folder to the include path", add_include_folder(c, steps, folder))
        .unsafe();  // Its other headers may hide the system's.
  }
}

const Registered kRule({
    .id = "project/header-off-path",
    .cause = "The project has the header, but its build does not name the header's folder. An IDE or the author's "
             "environment did.",
    .repair = "Add the folder with -I, or with target_include_directories in CMake.",
    .avoid = "A second copy of the header; a path of your own machine.",
    .explain = explain,
    .is_last_resort = true,
});

}  // namespace gpumake::rules::project_header_off_path
