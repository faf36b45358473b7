#include "cli/build_options.h"

#include <fmt/core.h>

#include "analysis/test_files.h"
#include "base/command_line.h"
#include "build/build.h"
#include "build/profiles.h"
#include "cli/compiler_flags.h"
#include "cli/project_root.h"
#include "project/config_file.h"
#include "project/msbuild/as_targets.h"
#include "report/build_console.h"
#include "watch/round_report.h"

namespace gpumake {
namespace {

bool could_name_a_target(const Path& word) {
  if (name_of(word) != word || language_of(word) || msbuild::is_project_file(word)) return false;
  // A file of that name is most likely the same program, built by hand.
  return status_of(word).kind != FileKind::kFolder && (!exists(word) || extension_of(word).empty());
}

// `gpumake run saxpy` is `gpumake run --bin saxpy`.
BuildOptions with_target_named(BuildOptions options) {
  if (options.paths.empty() || !options.bin.empty() || !could_name_a_target(options.paths.front())) return options;
  if (options.paths.size() > 1) {
    throw Error(fmt::format("there is no file or folder {}, and a target's name stands alone", options.paths.front()),
                "A program's own arguments go after `--`, as in `gpumake run saxpy -- 1000`.");
  }
  options.bin = std::exchange(options.paths, {}).front();
  return options;
}

// A word in double quotes may hold spaces.
Strings words_of_flags(const Strings& lines) {
  Strings words;
  for (const std::string& line : lines) append(words, split_windows_line(line));
  return words;
}

CompilerFlags compiler_flags_of(const BuildOptions& options, const Path& root) {
  CompilerFlags flags{
      .archs = options.archs, .standard = options.standard, .host_compiler = options.pins.host_compiler};
  read_compiler_words(
      options.compiler_words, [&](const Path& path) { return from_root(path, root); }, flags);
  read_nvcc_words(words_of_flags(options.cuda_flags), flags);
  Settings& settings = flags.settings;
  append(settings.c_flags, words_of_flags(options.c_flags));
  append(settings.cxx_flags, words_of_flags(options.cxx_flags));
  append(settings.link_flags, words_of_flags(options.link_flags));
  if (!flags.archs.empty()) set_archs(join(flags.archs, ","), settings);
  settings.standard = parse_standard(flags.standard);
  if (!flags.standard.empty() && !settings.standard)
    throw Error(fmt::format("`{}` is not a C++ standard", flags.standard), "Write 11, 14, 17, 20 or 23.");
  settings.defines = options.defines;
  if (options.without_lto) settings.lto = false;
  for (const std::string& library : options.libraries)
    settings.libraries.push_back(name_of(library) != library ? from_root(library, root) : library);
  for (const Path& folder : options.include_dirs) settings.include_dirs.push_back(from_root(folder, root));
  for (const Path& folder : options.library_dirs) settings.library_dirs.push_back(from_root(folder, root));
  return flags;
}

bool wants_recipes(BuildPurpose purpose) {
  return purpose == BuildPurpose::kExport || purpose == BuildPurpose::kInstall;
}

Wanted wanted_for(BuildPurpose purpose) {
  if (purpose == BuildPurpose::kTest) return Wanted::kTests;
  if (purpose == BuildPurpose::kInstall) return Wanted::kInstallable;
  return purpose == BuildPurpose::kExport || purpose == BuildPurpose::kList ? Wanted::kUsualAndTests : Wanted::kUsual;
}

// A folder of tests is no project: what they test is beside it.
ProjectPlace place_for(const BuildOptions& options, BuildPurpose purpose) {
  ProjectPlace place = find_project(options.paths);
  const bool is_own_root = exists(in_folder(place.root, kConfigName)) || exists(in_folder(place.root, ".git"));
  const Path above = folder_of(place.root);
  if (purpose != BuildPurpose::kTest || is_own_root || !is_test_folder_name(name_of(place.root))) return place;
  const bool is_in_project =
      above == current_folder() || exists(in_folder(above, "src")) || exists(in_folder(above, "include"));
  return is_in_project && may_be_a_root(above) ? ProjectPlace{above, true} : place;
}

void choose_part(const BuildOptions& options, const ProjectPlace& place, BuildPurpose purpose, BuildRequest& request) {
  Paths folders;
  for (const Path& path : options.paths)
    add_once(status_of(path).kind == FileKind::kFolder ? folders : request.files, from_root(path, place.root));
  if (!folders.empty() && !request.files.empty())
    throw Error("both folders and files are named", "Name only folders, or only files.");
  if (!place.is_above) {
    if (!folders.empty()) request.folders = folders;
  } else if (!folders.empty()) {
    request.scope = folders;
    request.scope_is_named =
        purpose != BuildPurpose::kRun && purpose != BuildPurpose::kTest && options.paths != Paths{"."};
  } else if (request.files.empty() && options.bin.empty() && !wants_recipes(purpose)) {
    request.scope = {from_root(".", place.root)};
  }
}

// The root as the user would write it.
Path shown_root_of(const BuildOptions& options, const Path& root) {
  const bool is_named_in_full = !options.paths.empty() && is_absolute(options.paths.front());
  return is_named_in_full && !is_within(root, current_folder()) ? root : relative_to(root, current_folder());
}

BuildRequest request_for(const BuildOptions& options, const ProjectPlace& place, BuildPurpose purpose) {
  const auto pin = [](const std::string& value) { return name_of(value) != value ? absolute_path(value) : value; };
  CompilerFlags flags = compiler_flags_of(options, place.root);
  BuildRequest request{.config_shown_as = in_folder(shown_root_of(options, place.root), kConfigName),
                       .settings = std::move(flags.settings),
                       .pins = {pin(options.pins.cuda), pin(flags.host_compiler), pin(options.pins.python)},
                       .out = options.out.empty() ? "" : from_root(options.out, place.root),
                       .profile = options.profile,
                       .only = options.bin,
                       .wanted = wanted_for(purpose),
                       .needs_program = purpose == BuildPurpose::kRun,
                       .debug = options.debug,
                       .shared = options.shared,
                       .plain_nvcc = options.plain_nvcc,
                       .quick_bindings = options.quick_bindings,
                       .always_plan = options.why || wants_recipes(purpose),
                       .wants_recipes = wants_recipes(purpose),
                       .jobs = options.jobs};
  choose_part(options, place, purpose, request);
  return request;
}

// The project's folder must be the current one.
void import_project(const std::string& configuration, BuildRequest& request, Reporter& reporter) {
  if (request.files.size() != 1 || !msbuild::is_project_file(request.files.front())) {
    if (configuration.empty()) return;
    throw Error("--config is for a Visual Studio project", "Name its .vcxproj or .sln. Otherwise there is --debug.");
  }
  FileView files;
  msbuild::ImportedTargets imported =
      msbuild::import_targets(files, request.files.front(),
                              !configuration.empty()                        ? configuration
                              : request.debug || request.profile == "debug" ? "Debug"
                                                                            : "Release");
  for (const std::string& note : imported.notes) reporter.note(note);
  request.debug |= imported.debug;
  request.imported = std::move(imported.targets);
  request.files.clear();
  for (const DeclaredTarget& target : request.imported) append(request.files, target.sources);
}

}  // namespace

Path from_root(const Path& path, const Path& root) {
  const Path whole =
      status_of(path).kind == FileKind::kFile ? in_folder(real_path(folder_of(path)), name_of(path)) : real_path(path);
  return is_within(whole, root) ? relative_to(whole, root) : whole;
}

Path project_root(const BuildOptions& options) { return find_project(with_target_named(options).paths).root; }

std::string target_named_in(const BuildOptions& options) { return with_target_named(options).bin; }

BuildOutcome build_for_user(const BuildOptions& typed, BuildPurpose purpose) {
  const BuildOptions options = with_target_named(typed);
  const Path users_folder = current_folder();
  const ProjectPlace place = place_for(options, purpose);
  const Path shown_root = shown_root_of(options, place.root);
  BuildRequest request = request_for(options, place, purpose);

  enter_folder(place.root);
  RoundTeller watcher(request);
  BuildConsole console(shown_root, options.why, watcher.is_watched());
  BuildOutcome outcome;
  try {
    import_project(options.configuration, request, console);
    outcome = build(request, console);
  } catch (const Error& error) {
    watcher.tell_built({.findings = {finding_for(error)}});
    throw;
  }
  if (options.timings) console.write_timings(in_folder(layout_for(request).out, "timings.json"));
  console.summarize(outcome, purpose == BuildPurpose::kBuild);
  for (Product& product : outcome.products) {
    product.path = in_folder(place.root, product.path);
    for (Path& source : product.sources) source = in_folder(place.root, source);
    for (Path& folder : product.home_folders) folder = absolute_path(folder);
  }
  outcome.root = place.root;
  for (Finding& finding : outcome.findings) finding.rebase(shown_root);
  watcher.tell_built(outcome);
  enter_folder(users_folder);
  return outcome;
}

std::vector<ListedTarget> list_for_user(const BuildOptions& typed) {
  const BuildOptions options = with_target_named(typed);
  const Path users_folder = current_folder();
  const ProjectPlace place = find_project(options.paths);
  BuildRequest request = request_for(options, place, BuildPurpose::kList);
  BuildConsole console(shown_root_of(options, place.root), false);

  enter_folder(place.root);
  import_project(options.configuration, request, console);
  std::vector<ListedTarget> targets = list_targets(request);
  for (ListedTarget& target : targets) {
    for (Path& source : target.sources) source = relative_to(absolute_path(source), users_folder);
  }
  enter_folder(users_folder);
  return targets;
}

void add_with_option(CLI::App& command, BuildOptions& options) {
  command.add_option("--with", options.with, "Run it under this command, such as compute-sanitizer or \"mpirun -n 2\"")
      ->type_name("TOOL");
}

void ask_for_lines(BuildOptions& options) { options.cuda_flags.emplace_back("-lineinfo"); }

RunTool tool_for(BuildOptions& options) {
  RunTool tool = tool_to_run_with(options.with);
  if (tool.needs_debug && !options.debug && options.profile.empty()) options.profile = "debug";
  if (tool.needs_lines) ask_for_lines(options);
  return tool;
}

void add_build_options(CLI::App& command, BuildOptions& options) {
  command
      .add_option("PATH", options.paths,
                  "Folders, source files, a .vcxproj or .sln, or a target's name (default: this folder)")
      ->type_name("");
  command.add_option("--config", options.configuration, "The Visual Studio configuration (default: Release)")
      ->type_name("NAME");
  add_list(command, "--arch", options.archs, "LIST",
           "Architectures, such as 90, 9.0, sm_90, 90a, 80,90 or all-major (default: the GPUs here)");
  command.add_option("--bin", options.bin, "Only this target")->type_name("NAME");
  CLI::Option* debug =
      command.add_flag("--debug", options.debug, "Debug information for host and device, and no optimisation");
  command.add_option("--profile", options.profile, "release (the default), debug, fast, or one from gpumake.toml")
      ->type_name("NAME")
      ->excludes(debug);
  command.add_flag("--why", options.why, "Say why each flag was chosen and each step ran");
  command.add_flag("--timings", options.timings,
                   "Name the critical path, and write a trace of the steps to timings.json");
  command.add_option("-j,--jobs", options.jobs, "Steps to run at once (default: one for each core)")
      ->check(CLI::Range(1, 1024).description(""))
      ->type_name("N");
  add_list(command, "-D", options.defines, "NAME[=VALUE]", "Define a macro");
  add_list(command, "-I", options.include_dirs, "DIR", "Look for headers here");
  add_list(command, "-l", options.libraries, "NAME", "Link this library");
  add_list(command, "-L", options.library_dirs, "DIR", "Look for libraries here");
  add_list(command, "--cuda-flags", options.cuda_flags, "FLAGS",
           "For nvcc. Common ones, as -O2 or -lineinfo, need no option");
  add_list(command, "--cxx-flags", options.cxx_flags, "FLAGS", "For C++ files that are not CUDA");
  add_list(command, "--c-flags", options.c_flags, "FLAGS", "For C files");
  add_list(command, "--link-flags", options.link_flags, "FLAGS", "For the link");
  command.add_option(std::string(kCompilerWordOption), options.compiler_words)->allow_extra_args(false)->group("");
  command.add_option("--std", options.standard, "The C++ standard (default: 17, or what the code needs)")
      ->type_name("YEAR");
  command.add_flag("--shared", options.shared, "Where there is no main, make a shared library instead of a static one");
  command.add_option("--out", options.out, "The output folder (default: build)")->type_name("DIR");
  add_pins(command, options.pins);
  command.add_flag("--quick-bindings", options.quick_bindings,
                   "Do not optimise the host code of PyTorch files that have no loop");
  command.add_flag("--plain-nvcc", options.plain_nvcc, "Run one nvcc for each file, instead of its steps side by side");
}

}  // namespace gpumake
