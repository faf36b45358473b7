#include "build/round.h"

#include <fmt/core.h>

#include "analysis/features.h"
#include "analysis/helpers.h"
#include "analysis/test_files.h"
#include "base/system.h"
#include "build/running.h"
#include "build/wanted_targets.h"
#include "targets/compile_database.h"
#include "targets/installed_packages.h"
#include "targets/kernel_checks.h"
#include "targets/python_module.h"
#include "targets/supplied_headers.h"
#include "targets/target_build.h"
#include "targets/torch_extension.h"

namespace gpumake {
namespace {

void add_demands(const Unit& unit, const UnitNeeds& needs, const Settings& settings, CodeDemands& demands) {
  const bool cuda = is_cuda(unit, needs);
  demands.needs_nvcc |= cuda;
  demands.needs_toolkit |= cuda || unit.find_include(leads_to_toolkit, Use::kUnderAnyCompiler);
  demands.standard = std::max(demands.standard, settings.standard.value_or(needs.standard ? needs.standard->value : 0));
  if (needs.least_libstdcxx && needs.least_libstdcxx->value > demands.least_libstdcxx) {
    demands.least_libstdcxx = needs.least_libstdcxx->value;
    demands.why_newer_libstdcxx = needs.least_libstdcxx->why;
  }
  unit.find_include([&](std::string_view name) {
    if (is_toolkit_header(name)) add_once(demands.headers, std::string(name));
    return false;
  });
  if (!cuda) return;
  for (const Arch& arch : settings.archs) add_once(demands.archs, arch);
  demands.uses_gpus_present |= !settings.chooses_archs() || settings.arch_group == ArchGroup::kNative;
  if (needs.least_arch) demands.least_arch = std::max(demands.least_arch.value_or(Arch()), needs.least_arch->value);
  for (const RemovedFeature& feature : removed_features()) {
    const std::optional<Location> use =
        unit.find_use(feature.name, feature.is_field ? Use::kAsMemberUnderAnyVersion : Use::kUnderAnyVersion);
    if (!use || feature.removed_in_major > demands.newest_major) continue;
    demands.newest_major = feature.removed_in_major - 1;
    demands.why_older = fmt::format("{} uses {}", use->text(), feature.name);
  }
}

void state_default_arch(const std::deque<TargetBuild>& builds, const Toolchain& toolchain, Reporter& reporter) {
  Archs archs;
  for (const TargetBuild& build : builds) {
    if (build.setup().arch.is_default) add_once(archs, build.setup().arch.archs.front());
  }
  if (archs.empty()) return;
  const std::string& problem = toolchain.driver->problem;
  const bool runs_on_newer = std::ranges::none_of(archs, &Arch::suffix);
  reporter.note(fmt::format("no GPU found{}, so this is built for {}{}; --arch chooses others",
                            problem.empty() ? "" : " (" + problem + ")", in_words(archs),
                            runs_on_newer ? " with PTX for newer cards" : ""));
}

void state_stand_ins(const CompileJobs& jobs, Reporter& reporter) {
  Strings names;
  Strings own_notes;
  for (const CompileJob& job : jobs.all()) {
    if (!job.symbols) continue;
    if (job.spec.needs.as_cxx) add_once(own_notes, job.spec.unit->path + " has C++ in it, so it was built as C++");
    if (const Reason& why = job.spec.needs.without_notebook_line)
      add_once(own_notes, *why + ", so it was built without that line");
    for (const std::string& name : job.spec.needs.stand_ins) {
      if (is_forgotten_include(name)) {
        add_once(own_notes,
                 fmt::format("{} lacks `#include {}`, so it was built with that added", job.spec.unit->path, name));
      } else {
        add_once(names, name);
      }
    }
  }
  for (const std::string& note : own_notes) reporter.note(note);
  if (!names.empty())
    reporter.note(fmt::format("built with stand-ins for {}, which this toolchain lacks", in_words(names)));
}

std::string hint_for(const TargetBuild& build) {
  if (build.setup().offers_device_code) return "link it with nvcc -rdc=true, which does the device link";
  if (build.target().kind == TargetKind::kStaticLibrary)
    return "link it with: " + shell_line(build.link().consumer_flags);
  return "";
}

Path opencl_loader_of(const LinkJob& link) {
  Paths libraries = link.passed_on_files;
  for (const LinkJob* dependency : link.dependencies) append(libraries, dependency->passed_on_files);
  const auto found =
      std::ranges::find_if(libraries, [](const Path& file) { return name_of(file).starts_with("libOpenCL.so"); });
  return found == libraries.end() ? "" : absolute_path(*found);
}

class Round {
 public:
  Round(Project& project, Lessons& lessons, Reporter& reporter)
      : project_(project), lessons_(lessons), reporter_(reporter) {}

  RoundResult run(Executor& executor) {
    project_.targets.has_main = lessons_.has_main;
    found_ = find_targets(project_.sources, project_.targets, project_.config);
    library_files_ = library_files(found_.targets, project_.layout.out);
    resolve_dependencies(project_.inventory.files(), found_.targets, library_files_,
                         [&](const Target& target) { return lessons_for(target, lessons_).seen_to_link; });
    const size_t found_count = found_.targets.size();
    keep_only_wanted(found_, project_.request);
    const HostCompiler* usual_compiler = project_.inventory.default_compiler();
    InstalledPackages installed(project_.inventory.prober(),
                                usual_compiler == nullptr ? Paths() : usual_compiler->include_folders);
    for (Target& target : found_.targets) prepare(target, installed);
    const Toolchain toolchain = choose();

    ProcessRunner runner;
    const BuildRequest& request = project_.request;
    Engine engine(executor, runner, reporter_,
                  {request.jobs > 0 ? request.jobs : usable_cores(), available_memory() / 10 * 9});
    std::optional<ParkingLot> lot = ParkingLot::of_this_build();
    const Context context{project_.inventory.files(),
                          engine,
                          reporter_,
                          project_.layout,
                          toolchain,
                          project_.config.mode == BuildMode::kDebug,
                          request.plain_nvcc,
                          request.quick_bindings,
                          lot ? &*lot : nullptr};
    CompileJobs jobs(context, lessons_);
    std::deque<TargetBuild> builds;
    for (TargetBuild::Inputs& inputs : inputs_) {
      add_libraries_among(builds, inputs);
      builds.emplace_back(context, jobs, lessons_, std::move(inputs));
    }
    remove_orphaned_libraries(builds, executor);
    const KernelChecks kernels(context, project_.config, all_units_, found_.kernel_files);
    // First, so that an editor has it while the code does not yet compile.
    write_compile_database(context, jobs.all(), request.is_whole_project() && found_.targets.size() == found_count);
    engine.run();

    RoundResult result{
        {.succeeded = kernels.succeeded(), .did_work = engine.actions_run() > 0, .kernels_checked = kernels.count()}};
    if (lessons_.plan_again) return result;
    for (const CompileJob& job : jobs.all()) result.wanted.push_back(job.object());
    for (const TargetBuild& build : builds) {
      record(build, executor, result);
      if (request.wants_recipes && build.succeeded()) result.outcome.recipes.push_back(recipe_of(context, build));
    }
    // A build that failed has not reached all of its steps.
    if (lot && (result.outcome.succeeded || !lot->has_wishes())) lot->leave_wishes(executor.cache().folder());
    if (result.outcome.did_work && !result.outcome.products.empty()) state_default_arch(builds, toolchain, reporter_);
    if (result.outcome.did_work) state_stand_ins(jobs, reporter_);
    if (result.outcome.did_work && request.only.empty() && request.scope.empty() &&
        found_.targets.size() == found_count)
      state_unused(builds);
    return result;
  }

 private:
  void prepare(Target& target, InstalledPackages& installed) {
    if (target.lacks_main) supply_main(target);
    TargetBuild::Inputs inputs{.target = &target, .listed = &project_.targets.listed, .library_files = &library_files_};
    if (needs_python(target)) {
      inputs.python = &python();
      add_packages(project_.inventory.prober(), project_.sources, python(), target);
    }
    inputs.is_for_install = project_.request.wanted == Wanted::kInstallable;
    inputs.units = units_of(target, lessons_);
    installed.add_to(target, inputs.units);
    for (const Unit* unit : inputs.units) {
      if (!lessons_.needs.contains(unit)) lessons_.needs[unit] = guess_needs(*unit, project_.sources.macros());
      const auto own = target.settings.files.find(unit->path);
      if (own != target.settings.files.end() && own->second.is_cuda && unit->language != Language::kCuda)
        lessons_.needs[unit].as_cuda = "the Visual Studio project gives it to nvcc";
      add_demands(*unit, lessons_.needs[unit], target.settings, demands_);
      all_units_.push_back(unit);
    }
    inputs_.push_back(std::move(inputs));
  }

  // It is named for its text, so tests that need the same share one object.
  void supply_main(Target& target) const {
    const std::string text = main_for_tests(target.required);
    const Path path = project_.layout.inner(fmt::format("test_main_{}.cpp", digest_of(text).hex().substr(0, 8)));
    if (try_read_file(path) != text) write_file(path, text);
    project_.inventory.files().wrote(path, digest_of(text));
    target.supplied_main = target.required.emplace_back(&project_.sources.unit(path));
  }

  // `builds` are those of the targets before this one.
  void add_libraries_among(const std::deque<TargetBuild>& builds, TargetBuild::Inputs& inputs) const {
    for (const Target* dependency : all_dependencies(*inputs.target, found_.targets))
      inputs.dependencies.push_back(&builds.at(static_cast<size_t>(dependency - found_.targets.data())));
    for (const TargetBuild& build : builds) {
      if (build.target().is_library()) inputs.other_libraries.push_back(build.done());
    }
  }

  const Python& python() {
    if (python_) return *python_;
    if (kOnWindows) throw Error("gpumake does not build Python modules on Windows", "Build them under WSL.");
    tl::expected<Python, std::string> found = probe_python(project_.inventory.files(), project_.config.pins.python);
    if (!found) throw Error(found.error(), "Name an interpreter with --python.", "python/headers-missing");
    return python_.emplace(std::move(*found));
  }

  Toolchain choose() {
    if (inputs_.empty()) return {};
    Toolchain toolchain = choose_toolchain_for(found_.targets, project_.inventory, project_.config.pins, demands_);
    if (!toolchain.surprise.empty()) reporter_.note(toolchain.surprise);
    const std::string why = toolchain.surprise.empty() ? "the first that fits" : toolchain.surprise;
    if (toolchain.toolkit != nullptr)
      reporter_.reason("toolchain", fmt::format("{} ({})", toolchain.toolkit->name(), toolchain.toolkit->nvcc), why);
    reporter_.reason("toolchain", fmt::format("{} ({})", toolchain.compiler->name(), toolchain.compiler->path), why);
    return toolchain;
  }

  void record(const TargetBuild& build, Executor& executor, RoundResult& result) const {
    const LinkJob& link = build.link();
    append(result.wanted, {link.product, link.device_link.output});
    append(result.wanted, link.other_names());
    if (build.succeeded()) {
      Product product{build.target().name, build.target().kind, link.product};
      product.test = build.target().test;
      product.other_names = link.other_names();
      product.opencl_loader = opencl_loader_of(link);
      if (!has_users(build.target()) && !build.target().library.has_both_forms) product.hint = hint_for(build);
      if (product.kind == TargetKind::kProgram) describe_for_running(link, found_.kernel_files, product);
      return result.outcome.products.push_back(std::move(product));
    }
    // Or the user would run the last build's program and believe that it has their edit.
    executor.artifacts().remove({link.product});
    for (const Path& name : link.other_names()) remove_path(name);
    add_once(result.outcome.failed, build.target().name);
    result.outcome.succeeded = false;
  }

  // Before any link, which could still find the library of a target that has been renamed or removed.
  void remove_orphaned_libraries(const std::deque<TargetBuild>& builds, Executor& executor) const {
    if (!project_.request.files.empty() || project_.request.folders != Paths{"."}) return;
    for (const Path& path : project_.made_before) {
      // A module's name has a second dot.
      const bool is_library = name_of(path).starts_with("lib") && is_one_of(extension_of(path), {".a", ".so"}) &&
                              !contains(stem_of(path), ".") && folder_of(path) == project_.layout.out;
      const auto makes_it = [&](const TargetBuild& build) { return build.link().product == path; };
      if (is_library && !library_files_.contains(real_path(path)) && std::ranges::none_of(builds, makes_it))
        executor.artifacts().remove({path});
    }
  }

  bool has_users(const Target& library) const {
    return std::ranges::any_of(found_.targets, [&](const Target& each) { return has(each.depends, library.name); });
  }

  void state_unused(const std::deque<TargetBuild>& builds) const {
    std::set<Path> unused(found_.helpers.begin(), found_.helpers.end());
    for (const TargetBuild& build : builds) {
      if (!build.succeeded()) return;
      for (const CompileJob* job : build.link().objects) unused.erase(job->spec.unit->path);
    }
    if (!unused.empty())
      reporter_.note(fmt::format("no target uses {}", in_words(Strings(unused.begin(), unused.end()))));
  }

  Project& project_;
  Lessons& lessons_;
  Reporter& reporter_;
  TargetSet found_;
  LibraryFiles library_files_;
  std::optional<Python> python_;
  std::vector<TargetBuild::Inputs> inputs_;
  std::vector<const Unit*> all_units_;
  CodeDemands demands_;
};

}  // namespace

RoundResult run_round(Project& project, Lessons& lessons, Executor& executor, Reporter& reporter) {
  return Round(project, lessons, reporter).run(executor);
}

}  // namespace gpumake
