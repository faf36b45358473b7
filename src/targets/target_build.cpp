#include "targets/target_build.h"

#include <fmt/core.h>

#include <span>

#include "analysis/separable.h"
#include "analysis/test_files.h"
#include "base/demangle.h"
#include "targets/failures.h"
#include "targets/host_flags.h"
#include "targets/python_module.h"
#include "targets/windows_jobs.h"

namespace gpumake {
namespace {

constexpr size_t kMostUndefinedShown = 5;

std::string product_name(const Context& context, const Target& target, const Python* python) {
  if (kOnWindows) return windows_product_name(target, context.compiler());
  if (target.kind == TargetKind::kProgram) return target.name;
  if (target.kind == TargetKind::kPythonModule) return target.name + python->module_suffix;
  return fmt::format("lib{}.{}", target.name, target.kind == TargetKind::kStaticLibrary ? "a" : "so");
}

}  // namespace

TargetLessons& lessons_for(const Target& target, Lessons& lessons) {
  const bool is_second_form = target.library.has_both_forms && target.kind == TargetKind::kSharedLibrary;
  return lessons.targets[target.name + (is_second_form ? "\n\n" : "\n") + target.required.front()->path];
}

std::vector<const Unit*> units_of(const Target& target, Lessons& lessons) {
  std::vector<const Unit*> units = target.required;
  append(units, target.candidates);
  if (lessons_for(target, lessons).try_reserves) append(units, target.reserves);
  return units;
}

TargetBuild::TargetBuild(const Context& context, CompileJobs& jobs, Lessons& lessons, Inputs inputs)
    : context_(context),
      compile_jobs_(jobs),
      lessons_(lessons),
      inputs_(std::move(inputs)),
      own_lessons_(lessons_for(target(), lessons)),
      at_start_(own_lessons_),
      setup_{.target = inputs_.target},
      link_{.setup = &setup_,
            .product = in_folder(context.layout.out, product_name(context, target(), inputs_.python))} {
  context.reporter.reason(target().name, name_of(link_.product), target().why);
  if (inputs_.is_for_install && !kOnWindows)
    link_.to_install = in_folder(context.layout.objects(), file_name_for(link_.product) + ".to-install");
  decide_device_code();
  Nodes compiled;
  for (const Unit* unit : inputs_.units) {
    CompileJob& job = jobs.job_for(make_spec(context, setup_, *unit, lessons.needs.at(unit)));
    job.is_needed |= jobs_.size() < target().required.size() + target().candidates.size();
    jobs_.push_back(&job);
    compiled.push_back(job.done);
  }
  for (const TargetBuild* dependency : inputs_.dependencies) {
    link_.dependencies.push_back(&dependency->link_);
    compiled.push_back(dependency->done_);
  }
  // The user's flags may lead the linker to any of them, and it must not read one that is being replaced.
  const Settings& settings = target().settings;
  if (!settings.link_flags.empty() || !settings.libraries.empty()) append(compiled, inputs_.other_libraries);
  done_ = context.engine.finally(
      compiled, [this] { return choose_and_link(); }, setup_.relocatable.empty() ? 0.2 : 1);
}

void TargetBuild::decide_device_code() {
  const Settings& settings = target().settings;
  std::vector<CudaUnit> cuda;
  UnitNeeds together;
  for (const Unit* unit : inputs_.units) {
    const UnitNeeds& needs = lessons_.needs.at(unit);
    if (!is_cuda(*unit, needs)) continue;
    together.raise_to(needs);
    const auto taught = at_start_.must_be_relocatable.find(unit);
    cuda.push_back({unit, settings.rdc == true                            ? "rdc = true in gpumake.toml"
                          : taught != at_start_.must_be_relocatable.end() ? taught->second
                                                                          : needs.rdc});
  }
  if (cuda.empty()) return;
  setup_.arch = choose_archs(context_.toolchain, settings, together.least_arch);

  const bool runs_kernels =
      std::ranges::any_of(cuda, [](const CudaUnit& each) { return !only_offers_device_functions(*each.unit); });
  setup_.offers_device_code =
      target().kind == TargetKind::kStaticLibrary && !settings.device_link.value_or(runs_kernels);
  for (CudaUnit& each : cuda) {
    if (setup_.offers_device_code) each.known_rdc = "the library's device functions are for its users' kernels";
  }
  if (settings.rdc != false) setup_.relocatable = relocatable_units(cuda);
  decide_lto();
}

void TargetBuild::decide_lto() {
  const Toolkit& toolkit = context_.toolkit();
  // 12.4 to 13.0 accept lto_90a, but then generate code for plain sm_90.
  const bool has_archs = std::ranges::all_of(setup_.arch.archs, [&](Arch arch) {
    return has(toolkit.lto_archs, arch) && (arch.suffix == 0 || toolkit.version >= Version{13, 2});
  });
  const bool cannot_load =
      toolkit.libnvvm.empty() || at_start_.lto_fails || (context_.plain_nvcc && !toolkit.nvcc_finds_libnvvm);
  const bool is_debug = context_.debug || asks_for_device_debug(target().settings.cuda_flags);
  const bool is_fast = target().settings.compiles_fast && target().settings.lto != true;
  const std::string_view why_not = is_debug                         ? "a debug build"
                                   : is_fast                        ? "the profile is fast"
                                   : target().settings.lto == false ? "lto = false in gpumake.toml"
                                   : toolkit.version < Version{11, 4} || !has_archs
                                       ? "this toolkit has none for these architectures"
                                   : cannot_load ? "nvlink cannot load this toolkit's libnvvm"
                                                 : "";
  setup_.lto = why_not.empty();
  setup_.why_lto = setup_.lto ? "LTO inlines device calls across files" : fmt::format("without LTO: {}", why_not);
}

// A macro can make a `main`, and a conditional can hide one.
bool TargetBuild::learn_entry_points() {
  bool learned = false;
  if (target().test > TestKind::kPlain && !target().is_declared && !target().kind_is_given) {
    for (const CompileJob* job : std::span(jobs_).first(target().required.size())) {
      if (!job->symbols || job->spec.unit == target().supplied_main) continue;
      const std::optional<TestFile> guess = as_test_file(*job->spec.unit, lessons_.has_main);
      const bool has_main = has(job->symbols->host.strong, "main");
      if (guess && guess->has_main != has_main)
        learned |= lessons_.has_main.emplace(job->spec.unit->path, has_main).second;
    }
    return learned;
  }
  for (const CompileJob* job : target().is_declared ? std::vector<CompileJob*>() : jobs_) {
    const bool expected = job == jobs_.front() && target().kind == TargetKind::kProgram;
    const bool is_module_entry = job == jobs_.front() && target().kind == TargetKind::kPythonModule;
    if (!job->symbols || is_module_entry || target().kind_is_given ||
        has(job->symbols->host.strong, "main") == expected)
      continue;
    learned |= lessons_.has_main.emplace(job->spec.unit->path, !expected).second;
  }
  return learned;
}

bool TargetBuild::learn_sharing() {
  std::vector<CompiledUnit> linked;
  for (const CompileJob* job : link_.objects) linked.push_back({job->spec.unit, &*job->symbols});
  if (!target().settings.rdc) own_lessons_.must_be_relocatable.merge(sharing_files(linked));
  return own_lessons_.must_be_relocatable.size() > at_start_.must_be_relocatable.size();
}

Nodes TargetBuild::choose_and_link() {
  lessons_.plan_again |= learn_entry_points();
  if (lessons_.plan_again || !std::ranges::all_of(inputs_.dependencies, &TargetBuild::succeeded)) return {};
  std::vector<LinkInput> inputs;
  std::vector<const CompileJob*> compiled;
  std::vector<const Unit*> broken;
  for (size_t i = 0; i < jobs_.size(); ++i) {
    const CompileJob& job = *jobs_[i];
    if (!job.symbols && (i < target().required.size() || has(*inputs_.listed, job.spec.unit->path))) return {};
    if (!job.symbols && i < target().required.size() + target().candidates.size()) broken.push_back(job.spec.unit);
    if (!job.symbols) continue;
    inputs.push_back({job.spec.unit, &*job.symbols, i < target().required.size(),
                      nearness(target(), *job.spec.unit, *inputs_.listed)});
    compiled.push_back(&job);
  }
  selection_ = select_objects(inputs);
  if (std::ranges::any_of(broken, [&](const Unit* unit) { return might_be_chosen(*unit, inputs, selection_); }))
    return {};
  if (selection_.clash) {
    context_.reporter.finding(double_definition(target(), *selection_.clash));
    return {};
  }
  for (const size_t index : selection_.chosen) link_.objects.push_back(compiled[index]);
  lessons_.plan_again |= learn_sharing();
  if (lessons_.plan_again) return {};

  link_.left_for_libraries = selection_.left_for_libraries;
  gather_runtime_flags();
  Node last = kOnWindows ? add_windows_link(context_, link_) : add_link(context_, link_);
  if (target().kind == TargetKind::kPythonModule) last = add_import_check(last);
  return {context_.engine.finally({last}, [this, last, broken] {
    conclude(context_.engine.succeeded(last));
    for (const Unit* unit : succeeded_ ? broken : std::vector<const Unit*>())
      context_.reporter.note(
          fmt::format("{} does not compile, but {} needs nothing from it", unit->path, target().name));
    return Nodes();
  })};
}

void TargetBuild::gather_runtime_flags() {
  for (const CompileJob* job : link_.objects) {
    for (const std::string& flag : runtime_flags_of(job->spec)) {
      if (has(link_.runtime_flags, flag)) continue;
      link_.runtime_flags.push_back(flag);
      context_.reporter.reason(target().name, flag, job->spec.unit->path + " is compiled with it");
    }
  }
  for (const LinkJob* dependency : link_.dependencies) {
    for (const std::string& flag : dependency->runtime_flags) add_once(link_.runtime_flags, flag);
  }
}

Node TargetBuild::add_import_check(Node linked) {
  if (must_load_first(link_.runtime_flags)) {
    context_.reporter.note(fmt::format(
        "{} was not imported as a check: Python needs the sanitizer's library in LD_PRELOAD for that", target().name));
    return linked;
  }
  Action check = import_check(context_, *inputs_.python, target(), link_.product, &link_.log);
  for (const LinkJob* dependency : link_.dependencies) check.inputs.push_back(dependency->product);
  return context_.engine.add(std::move(check), {linked});
}

// A linker script, a response file or a variable can lead the linker to another target's file too.
bool TargetBuild::learn_dependencies() {
  if (inputs_.library_files->empty()) return false;
  for (const Path& path : link_.files_sought) {
    if (!is_one_of(extension_of(path), {".a", ".so"})) continue;
    const auto made = inputs_.library_files->find(real_path(path));
    if (made == inputs_.library_files->end()) continue;
    const auto is_it = [&](const LinkJob* each) { return each->target().name == made->second; };
    if (std::ranges::none_of(link_.dependencies, is_it)) add_once(own_lessons_.seen_to_link, made->second);
  }
  return own_lessons_.seen_to_link.size() > at_start_.seen_to_link.size();
}

void TargetBuild::conclude(bool linked) {
  if (learn_dependencies()) {
    lessons_.plan_again = true;
    return;
  }
  const std::string log = link_.device_link.log + link_.log;
  // Under LTO a device variable that is defined nowhere draws only a warning, and reads as zero.
  linked &= !contains(link_.device_link.log, "Unresolved extern variable");
  succeeded_ = linked;
  if (linked) make_other_names();
  if (!linked && contains(log, "ImportError: libcuda.so.1")) {
    context_.reporter.note(
        fmt::format("{} was not imported as a check, because it needs the NVIDIA driver", target().name));
    succeeded_ = true;
    return;
  }
  const Strings undefined = linked ? Strings() : undefined_symbols_in(log);
  if (!linked && learn_from_failure(log, undefined)) {
    lessons_.plan_again = true;
    return;
  }
  context_.reporter.tool_output(compile_jobs_.in_users_terms(log));
  explain_undefined(undefined);
  if (!linked) explain_missing_target(log);
}

void TargetBuild::make_other_names() const {
  for (const Path& name : link_.other_names()) {
    if (real_path(name) != real_path(link_.product)) make_link(name_of(link_.product), name);
    context_.files.forget(name);
    context_.files.status(name);
  }
}

void TargetBuild::explain_missing_target(const std::string& log) {
  for (const std::string& name : target().settings.libraries) {
    const auto is_it = [&](const auto& file) { return file.second == name; };
    if (!contains(log, "-l" + name) || std::ranges::none_of(*inputs_.library_files, is_it)) continue;
    context_.reporter.finding(
        {.id = "link/missing-library",
         .message = fmt::format("{} is a target of this project, and `libraries` is for those from elsewhere", name),
         .advice = fmt::format("Write `depends = [\"{}\"]` under [target.{}] instead.", name, target().name)});
  }
}

bool TargetBuild::learn_from_failure(const std::string& log, const Strings& undefined) {
  if (setup_.lto && contains(log, "linker library load error")) return own_lessons_.lto_fails = true;
  // Under LTO it is only now that ptxas sees the code.
  for (const CompileJob* job : link_.objects) {
    const std::optional<UnitNeeds> shown =
        job->spec.rdc ? correction_from(link_.device_link.log, job->spec) : std::nullopt;
    if (shown && lessons_.needs.at(job->spec.unit).raise_to(*shown)) return true;
  }
  if (undefined.empty()) return false;
  // Host code can miss another file's kernel or variable too, when that file is not relocatable.
  for (const CompileJob* job : setup_.relocatable.empty() ? std::vector<CompileJob*>() : jobs_) {
    if (job->spec.is_cuda && !job->spec.rdc) {
      own_lessons_.must_be_relocatable.emplace(job->spec.unit,
                                               fmt::format("it might define {}", demangle(undefined.front())));
    }
  }
  if (own_lessons_.must_be_relocatable.size() > at_start_.must_be_relocatable.size()) return true;
  return !target().reserves.empty() && !std::exchange(own_lessons_.try_reserves, true);
}

void TargetBuild::explain_undefined(const Strings& undefined) {
  const bool on_device = !link_.device_link.log.empty() && link_.log.empty();
  size_t shown = 0;
  for (const SymbolUse& use : on_device ? selection_.missing_on_device : selection_.left_for_libraries) {
    if ((!has(undefined, use.symbol) && !has(undefined, demangle(use.symbol))) || ++shown > kMostUndefinedShown)
      continue;
    Finding finding = undefined_symbol(target(), inputs_.units, use, on_device);
    for (const CompileJob* job : jobs_) {
      if (!job->symbols)
        finding.evidence.push_back({{job->spec.unit->path}, "this file might define it, but does not compile"});
    }
    context_.reporter.finding(finding);
  }
}

}  // namespace gpumake
