#include "environment/api_history.h"
#include "environment/installed.h"
#include "rules/dependency/needs.h"
#include "rules/dependency/wanted_packages.h"

namespace gpumake::rules::deps_missing_package {

using Sort = Need::Sort;

// Other rules know these better: the project has the header, or the path is one of another machine.
bool is_a_matter_of_paths(Case& c, const Need& need) {
  if (need.sort != Sort::kHeader) return false;
  const auto is_it = [&](const Path& file) { return file == need.name || file.ends_with("/" + need.name); };
  const bool is_path = is_absolute(need.name) || need.name.starts_with("../");
  return std::ranges::any_of(c.files().files(), is_it) || (is_path && c.file_of(*need.message) != nullptr);
}

std::string what_is_missed(const Need& need) {
  if (need.name == "opencv_cuda") return "this OpenCV was built without CUDA";
  switch (need.sort) {
    case Sort::kHeader:
      return fmt::format("the compiler does not find {}", need.name);
    case Sort::kLibrary:
      return fmt::format("the build does not find the library {}", need.name);
    case Sort::kCMakePackage:
      return fmt::format("CMake does not find {}", need.name);
    case Sort::kPkgConfigPackage:
      return fmt::format("pkg-config does not find {}", need.name);
  }
  return "";
}

std::string how_to_point_at_it(const Need& need) {
  switch (need.sort) {
    case Sort::kHeader:
      return "If it is installed, add its include folder with -I.";
    case Sort::kLibrary:
      return need.message->code.starts_with("LNK")
                 ? "If it is installed, add its folder under Linker > Additional Library Directories."
                 : "If it is installed, add its folder with -L, and check the file's name.";
    case Sort::kCMakePackage:
      if (need.message->says("target was not found"))
        return "If it is installed, call find_package for it first; its version may also spell that target otherwise.";
      return "If it is installed, pass its folder in -DCMAKE_PREFIX_PATH, and configure in a new build folder.";
    case Sort::kPkgConfigPackage:
      return need.name == "opencv" ? "OpenCV 4 names its file opencv4.pc, so ask pkg-config for opencv4."
                                   : "If it is installed, put the folder of its .pc file on PKG_CONFIG_PATH, and see "
                                     "that it is the version asked for.";
  }
  return "";
}

// A package may be there but for one part, as Boost often is.
std::string missing_components(const Need& need) {
  const std::string listed = captured(need.message->text, R"(\(missing: ([^)]*)\))");
  Strings parts = split(listed, " ");
  std::erase_if(parts, [](const std::string& part) { return matches(part, "_[A-Z]{3}"); });
  return parts.empty() ? "" : fmt::format("The parts that it lacks: {}.", in_words(parts));
}

// In a ROS workspace, a package's name is also the first folder of its headers.
std::string advice_on_ros_package(Case& c, const Need& need) {
  const std::string package =
      captured(need.name, need.sort == Sort::kHeader ? R"(^([a-z]\w*_\w+)/)" : R"(^([a-z]\w*)$)");
  if (package.empty() || need.sort == Sort::kLibrary || !log_mentions(c, R"(catkin|colcon|ament_|/opt/ros/|_ws/)"))
    return "";
  return fmt::format(
      "If it is a ROS package, run `rosdep install --from-paths src --ignore-src`, or install ros-$ROS_DISTRO-{}. One "
      "that is not released must be cloned into src, and built first.",
      replace_all(package, "_", "-"));
}

// The C library's own headers, which no package of a project's brings.
std::string advice_on_c_header(Case& c, const Need& need) {
  if (need.sort != Sort::kHeader ||
      !matches(need.name, R"(^(?:stdio|stdlib|stddef|string|math|limits|assert|features|sys/cdefs|sys/types)\.h$)"))
    return "";
  if (c.log.facts.is_windows || need.message->code == "C1083")
    return "It comes with the Windows SDK. Add one in the Visual Studio Installer, retarget the project to it, and "
           "build in the x64 Native Tools prompt.";
  if (contains(need.message->location.file, "/c++/"))
    return "`-isystem /usr/include` has upset the order of the compiler's own headers. Remove that flag, or pass "
           "-DCMAKE_NO_SYSTEM_FROM_IMPORTED=ON to CMake.";
  return "It comes with the C library: install libc6-dev or glibc-devel (on macOS, run `xcode-select --install`).";
}

// The first folder of a header's name, if the whole path of the file that includes it has no such folder.
std::string other_library_of(const Need& need) {
  const std::string folder = captured(need.name, R"(^([A-Za-z][\w+-]{2,})/)");
  const Path& includer = need.message->location.file;
  const bool is_plain = is_one_of(
      lower_case(folder), {"include", "src", "lib", "common", "core", "util", "utils", "sys", "linux", "asm", "bits"});
  return is_plain || !is_absolute(includer) || contains(lower_case(includer), lower_case(folder)) ? "" : folder;
}

std::string advice_on_unknown(const Need& need) {
  if (need.sort == Sort::kHeader &&
      matches(need.name, R"((?i)\.(?:pb|tab|yy)\.\w+$|^(?:ui|moc)_|(?:config|version|export|generated)\w*\.h)"))
    return "A header of that name is usually made by the build. Run the project's configure or generate step first, "
           "and see whether that step failed; in a parallel build, try one job.";
  const std::string file = need.sort == Sort::kHeader             ? need.name
                           : need.sort == Sort::kLibrary          ? "lib" + need.name + ".so"
                           : need.sort == Sort::kPkgConfigPackage ? need.name + ".pc"
                                                                  : need.name + "Config.cmake";
  const std::string install = fmt::format(
      "Install or build the library that has it, in the version that the project's README names; `apt-file search {}` "
      "finds a package.",
      shell_word(file));
  if (need.sort != Sort::kHeader) return sentences({install, how_to_point_at_it(need)});
  if (!contains(need.name, "/") && matches(need.message->location.file, R"([^/]/(?:tests?|examples?|samples?)/[^/]+$)"))
    return "A test or an example includes it, and such parts are often behind the rest of a project: turn them off. If "
           "you need that part, search the project and its submodules for the header, and add its folder with -I.";
  if (const std::string library = other_library_of(need); !library.empty())
    return fmt::format(
        "By its folder it belongs to {0}. If {0} is installed, it is of another version than the project needs, or its "
        "include folder lacks an -I. Otherwise install it, or run `git submodule update --init --recursive`; "
        "`apt-file search {1}` finds a package.",
        library, shell_word(file));
  return sentences(
      {"Search the project for it, and if it is there, add its folder with -I. If the project has "
       "submodules, run `git submodule update --init --recursive`. If only a test or an example needs it, leave that "
       "part out. Otherwise it is another library's.",
       install});
}

// Thrust and CUB move and drop their inner headers from one toolkit to the next.
bool may_be_of_other_release(const Need& need) {
  return need.sort == Sort::kHeader && matches(need.name, R"(^(?:cub|thrust)/\w+/)");
}

std::string advice_on(Case& c, const Need& need) {
  if (may_be_of_other_release(need))
    return "The toolkit has Thrust, and CUB since CUDA 11, and its releases add and remove such headers. Use the CUDA "
           "that the project names, or drop the #include if nothing needs it. If the project brings its own copy, run "
           "`git submodule update --init --recursive`.";
  if (need.sort == Sort::kLibrary && need.message->says_any({"needed by", "No rule to"}))
    return sentences(
        {"The build has its whole path, and that file is gone or is a broken link. Mend the link, or configure in a "
         "new build folder.",
         need.provider() == nullptr ? "" : install_advice(c, *need.provider())});
  if (need.name == "OpenMP_CUDA")
    return "CMake 3.31 and later look for OpenMP for CUDA too. Write `find_package(OpenMP COMPONENTS CXX)`, or use an "
           "older CMake.";
  if (const ToolProvider* tool = need.sort == Sort::kCMakePackage ? provider_of_tool(need.name) : nullptr;
      tool != nullptr && need.provider() == nullptr)
    return install_advice(c, tool->install, tool->elsewhere);
  if (std::string advice = advice_on_c_header(c, need); !advice.empty()) return advice;
  if (need.name == "Threads")
    return "Its trial program fails, so the compiler or its flags are at fault: CMakeError.log has the error. Before "
           "CMake 3.4, project() must also turn the language C on.";
  if (need.name == "OpenCV" && need.message->says("OpenCV_FOUND to FALSE"))
    return "That OpenCV has no libraries for this compiler, or lacks a module that is asked for. On Windows, set "
           "OpenCV_DIR to its x64/vcNN/lib folder and build for x64; with MinGW, build OpenCV yourself.";
  if (need.provider() == nullptr) return sentences({advice_on_ros_package(c, need), advice_on_unknown(need)});
  const ApiChange* change = change_of(need.name);
  const std::string bundled =
      is_often_bundled(need.provider()) || need.name.starts_with("cub/")
          ? "Projects often bring it as a submodule, so first try `git submodule update --init --recursive`."
          : "";
  const std::string_view old_cmake =
      need.provider()->is_toolkit_part && need.sort == Sort::kCMakePackage
          ? "If the toolkit is whole, this CMake or this project is for another release of it, with other libraries."
          : "";
  const std::string_view in_conda = need.sort == Sort::kLibrary && need.message->says("conda")
                                        ? "conda's linker does not search the system's folders."
                                        : "";
  return sentences({bundled, missing_components(need), install_advice(c, *need.provider()), how_to_point_at_it(need),
                    std::string(old_cmake), std::string(in_conda),
                    change == nullptr ? "" : fmt::format("It needs version {} or later.", change->version)});
}

void look_for_header(Report& report, const std::string& header, bool is_included) {
  const std::optional<Path> folder = folder_with_header(install_prefixes(), header);
  if (!folder) {
    report.note(fmt::format("On this machine, none of the usual folders has {}.", header));
    return;
  }
  report.note(fmt::format("On this machine, {} is in {}.", header, *folder));
  if (is_included && *folder != "/usr/include")
    report.advise(
        fmt::format("It is installed here. Add `{}` to the compiler's flags, or link the library's target "
                    "in CMake.",
                    shell_word("-I" + *folder)));
}

void look_for_library(Report& report, const std::string& library) {
  const Paths files = library_files(install_prefixes(), library);
  const auto linkable = std::ranges::find_if(files, [](const Path& file) { return !contains(name_of(file), ".so."); });
  if (files.empty()) {
    report.note(fmt::format("On this machine, none of the usual folders has lib{}.", library));
  } else if (linkable == files.end()) {
    report.note(
        fmt::format("This machine has {}, which serves only to run programs. Linking needs lib{}.so, from the "
                    "development package.",
                    files.front(), library));
  } else {
    report.note(fmt::format("On this machine it is {}.", *linkable))
        .advise(fmt::format("It is installed here. Add `{}` to the link.", shell_word("-L" + folder_of(*linkable))));
  }
}

void look_at_machine(Report& report, const Need& need) {
  if (need.sort == Sort::kHeader) {
    look_for_header(report, need.name, true);
  } else if (need.sort == Sort::kLibrary) {
    look_for_library(report, need.name);
  } else if (need.provider() != nullptr && !need.provider()->headers.empty()) {
    look_for_header(report, std::string(first_in_list(need.provider()->headers)), false);
  }
}

void report_need(Case& c, const Need& need, const Messages& messages) {
  const Provider* provider = need.provider();
  const std::string whose = provider == nullptr || provider->name == need.name || need.name == "opencv_cuda"
                                ? ""
                                : fmt::format(", which comes with {}", provider->name);
  Report& report = c.report(messages, what_is_missed(need) + whose).advise(advice_on(c, need)).with_follow_ons();
  // In a build of one's own, a name that no table has is as likely to be a slip of the pen.
  if (provider == nullptr && (need.sort == Sort::kHeader || need.sort == Sort::kLibrary))
    report.unsure(c.options.ran_here ? kPossible : kLikely);
  // pkg-config's complaint stops nothing by itself.
  if (!need.message->is_error()) report.unsure(kLikely);
  // A variable's name only hints at a package.
  if ((provider == nullptr || provider->is_toolkit_part) && need.message->says("NOTFOUND")) report.unsure(kLikely);
  // The package may be there, and have no target of that name.
  if (need.message->says("target was not found") || may_be_of_other_release(need)) report.unsure(kLikely);
  if (!kOnWindows && !c.log.facts.is_windows && is_at_hand(c, *need.message)) look_at_machine(report, need);
}

void explain(Case& c) {
  constexpr size_t kMostReports = 20;
  // One report for a provider, whichever of its files are missed.
  std::vector<std::pair<Need, Messages>> groups;
  for (const Need& need : unmet_needs(c)) {
    const Provider* provider = need.provider();
    const auto group = std::ranges::find_if(groups, [&](const auto& each) {
      return provider != nullptr ? each.first.provider() == provider : each.first.name == need.name;
    });
    if (group != groups.end()) {
      group->second.push_back(need.message);
    } else if (groups.size() < kMostReports && !is_a_matter_of_paths(c, need)) {
      groups.emplace_back(need, Messages{need.message});
    }
  }
  for (const auto& [need, messages] : groups) report_need(c, need, messages);
}

// A warning, since the project is sound, and the build may be told of a folder that is not seen here.
void inspect(Case& c) {
  for (const WantedPackage& wanted : absent_packages(c)) {
    c.report(wanted.where,
             fmt::format("the build needs {}, and this machine has no {}", wanted.provider->name, wanted.header))
        .advise(install_advice(c, *wanted.provider))
        .unsure(kLikely, "whether it is in a folder that the build is told of.")
        .warning();
  }
}

const Registered kRule({
    .id = "deps/missing-package",
    .cause = "A header, a library, or a CMake, pkg-config or Python package is not installed, or lies where the build "
             "does not look.",
    .repair = "Install it, with its development files; or tell the build where it is.",
    .avoid = "Reinstalling CUDA; blaming a `-- Could NOT find` line for a package that is optional.",
    .explain = explain,
    .inspect = inspect,
    .supersedes = {"project/own-check"},
    .leads_to = "required package was not found|pkg-config search path",
    .is_last_resort = true,
});

}  // namespace gpumake::rules::deps_missing_package
