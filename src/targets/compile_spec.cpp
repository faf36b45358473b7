#include "targets/compile_spec.h"

#include <fmt/core.h>

#include "analysis/torch_use.h"
#include "nvcc/module_id.h"
#include "targets/host_flags.h"
#include "targets/supplied_headers.h"
#include "toolchain/opencl.h"

namespace gpumake {
namespace {

constexpr std::string_view kGiven = "given on the command line or in gpumake.toml";
constexpr std::string_view kInProject = "set in the Visual Studio project";
constexpr std::string_view kFastProfile = "the profile is fast";

// Every relocatable object carries PTX: its symbols are read from it, and a newer card's driver links it.
Strings relocatable_gencode_flags(const TargetSetup& setup) {
  Strings flags;
  for (const Arch& arch : setup.arch.archs) {
    Strings codes = {"compute_" + arch.text()};
    if (setup.lto) codes.push_back("lto_" + arch.text());
    // A library's user may do their device link without LTO.
    if (!setup.lto || setup.offers_device_code) codes.push_back(arch.sm());
    flags.push_back(fmt::format("-gencode=arch=compute_{},code=[{}]", arch.text(), join(codes, ",")));
  }
  return flags;
}

std::string why_for(const Package& package) { return "it is built against " + package.title; }

class SpecMaker {
 public:
  SpecMaker(const Context& context, const TargetSetup& setup, const Unit& unit, const UnitNeeds& needs)
      : context_(context),
        setup_(setup),
        settings_(setup.target->settings),
        own_(settings_.files.contains(unit.path) ? settings_.files.at(unit.path) : FileSettings()),
        unit_(unit),
        spec_{.unit = &unit,
              .needs = needs,
              .is_cuda = is_cuda(unit, needs),
              .rdc_is_fixed = settings_.rdc.has_value(),
              .standard_is_fixed = settings_.standard.has_value(),
              .archs_are_fixed = !setup.arch.is_default} {}

  CompileSpec run() {
    add_language();
    add_preprocessor();
    add_stand_ins();
    add_host_code();
    if (spec_.is_cuda) add_device_code();
    Strings given = spec_.is_cuda ? settings_.cuda_flags : is_c() ? settings_.c_flags : settings_.cxx_flags;
    // Debug information has the lines, and nvcc warns when it is given both.
    if (context_.debug) std::erase(given, "-lineinfo");
    add(driver_flags(), own_.flags, kInProject);
    add(driver_flags(), given, kGiven);
    const auto is_lto = [](const std::string& flag) { return flag == "-flto" || flag.starts_with("-flto="); };
    if (!spec_.is_cuda && context_.compiler().family == CompilerFamily::kGcc && std::ranges::any_of(given, is_lto))
      add(spec_.host_flags, {"-ffat-lto-objects"}, "gpumake reads the object's symbols");
    return std::move(spec_);
  }

 private:
  bool is_c() const { return language_for(unit_, spec_.needs) == Language::kC; }
  Strings& driver_flags() { return spec_.is_cuda ? spec_.nvcc_flags : spec_.host_flags; }

  void add(Strings& to, const Strings& flags, std::string_view why) {
    append(to, flags);
    if (!flags.empty()) spec_.choices.push_back({shell_line(flags), std::string(why)});
  }

  void add_if(const Reason& why, Strings& to, const std::string& flag) {
    if (why) add(to, {flag}, *why);
  }

  void add_language() {
    if (spec_.needs.as_cuda) add(spec_.nvcc_flags, {"-x", "cu"}, *spec_.needs.as_cuda);
    if (!spec_.is_cuda && spec_.needs.as_cxx) {
      add(spec_.host_flags, {"-x", "c++"}, *spec_.needs.as_cxx);
    } else if (!spec_.is_cuda) {
      append(spec_.host_flags, {"-x", is_c() ? "c" : "c++"});
    }
    if (is_c()) return;
    int usual = std::min(kDefaultStandard, context_.compiler().newest_standard());
    if (spec_.is_cuda)
      usual = std::min(context_.compiler().version.major < 7 ? 14 : usual, context_.toolkit().newest_standard);
    Needed<int> standard = spec_.needs.standard.value_or(Needed<int>{usual, "the default"});
    for (const Package& package : setup_.target->packages) {
      if (package.standard > standard.value) standard = {package.standard, why_for(package)};
    }
    if (settings_.standard) standard = {*settings_.standard, std::string(kGiven)};
    spec_.standard = standard.value;
    add(driver_flags(),
        {spec_.is_cuda ? fmt::format("-std=c++{}", standard.value) : context_.compiler().standard_flag(standard.value)},
        standard.why);
  }

  void add_preprocessor() {
    for (const std::string& define : own_.defines) add(spec_.defines, {"-D" + define}, kInProject);
    for (const Path& folder : own_.include_dirs) add(spec_.folder_flags, {"-I" + folder}, kInProject);
    for (const std::string& define : settings_.defines) add(spec_.defines, {"-D" + define}, kGiven);
    for (const Path& folder : settings_.include_dirs) add(spec_.folder_flags, {"-I" + folder}, kGiven);
    for (const Unit::IncludeFolder& folder : unit_.include_folders) {
      add(spec_.folder_flags, {(folder.quoted_only ? "-iquote" : "-I") + as_argument(folder.path)}, folder.why);
    }
    for (const Package& package : setup_.target->packages) {
      const std::optional<Location> where =
          unit_.find_include([&](std::string_view name) { return has(package.headers, name); });
      if (!where && !package.headers.empty()) continue;
      const std::string why =
          where ? fmt::format("{} includes a header of {}", where->text(), package.title) : why_for(package);
      for (const std::string& define : package.defines) add(spec_.defines, {"-D" + define}, why);
      for (const Path& folder : package.include_folders) add_system_folder(folder, why);
      add(spec_.host_flags, package.host_flags, why);
    }
    const auto is_opencl = [](std::string_view name) { return starts_with_any(name, {"CL/", "OpenCL/"}); };
    if (const std::optional<Location> where = unit_.find_include(is_opencl)) {
      const OpenCl opencl = find_opencl(context_.files, &context_.compiler(), context_.toolchain.toolkit);
      for (const Path& folder : {opencl.headers, opencl.cxx_headers})
        add_system_folder(folder, where->text() + " includes OpenCL");
    }
    const std::optional<Location> where = unit_.find_include(leads_to_toolkit);
    if (!where || context_.toolchain.toolkit == nullptr) return;
    for (const Path& folder : context_.toolkit().include_folders) {
      // nvcc knows its own.
      if (!spec_.is_cuda || has(context_.toolkit().added_libraries, folder_of(folder)))
        add_system_folder(folder, where->text() + " includes a CUDA header");
    }
  }

  void add_stand_ins() {
    constexpr std::string_view kWhy = "it uses what this toolchain no longer has";
    const StandInFlags flags = supply_headers(context_, unit_, spec_.needs.stand_ins);
    add(spec_.folder_flags, flags.for_preprocessor, kWhy);
    add(driver_flags(), flags.for_driver, kWhy);
  }

  void add_system_folder(const Path& folder, const std::string& why) {
    if (folder.empty() || has(context_.compiler().include_folders, real_path(folder)) ||
        has(spec_.folder_flags, folder))
      return;
    // A compiler with a sysroot of its own, as conda's, must not take the system's C library headers.
    add(spec_.folder_flags, {folder == "/usr/include" ? "-idirafter" : "-isystem", folder}, why);
  }

  // PyMODINIT_FUNC does that from Python 3.9 on, which brought exports.h.
  bool is_entry_point_exported() const {
    const auto has_exports = [&](const Path& folder) { return context_.files.is_file(in_folder(folder, "exports.h")); };
    const Package* python = setup_.target->package("python");
    return !has_bare_module_init(unit_) && (python == nullptr || has_exports(python->include_folders.front()));
  }

  // nvcc's -O is for host code only.
  void add_optimisation() {
    // nvcc would warn of two levels, or put its own after the user's.
    const auto is_level = [](const std::string& flag) { return flag.starts_with("-O"); };
    if (spec_.is_cuda && std::ranges::any_of(host_flags_among(settings_.cuda_flags), is_level)) return;
    if (&unit_ == setup_.target->supplied_main) return add(driver_flags(), {"-O0"}, "it holds only the test framework");
    if (settings_.compiles_fast) return add(driver_flags(), {"-O0"}, kFastProfile);
    if (!context_.quick_bindings || !only_binds_torch(unit_)) return add(driver_flags(), {"-O3"}, "a release build");
    add(driver_flags(), {"-O0"}, "it has no loop, and optimising PyTorch's headers takes half as long again");
    // gcc's collections of garbage find little in them. This is in kilobytes.
    if (context_.compiler().family == CompilerFamily::kGcc && !spec_.is_cuda)
      add(spec_.host_flags, {"--param=ggc-min-heapsize=2097152"}, "gcc is faster with more memory");
  }

  void add_host_code() {
    if (!context_.debug) add_optimisation();
    if (context_.debug) add(driver_flags(), spec_.is_cuda ? Strings{"-g", "-G"} : Strings{"-g"}, "--debug");
    const TargetKind kind = setup_.target->kind;
    if (kind != TargetKind::kProgram) add(spec_.host_flags, {"-fPIC"}, "it may end up in a shared library");
    if (kind == TargetKind::kPythonModule && is_entry_point_exported()) {
      add(spec_.host_flags, {"-fvisibility=hidden"}, "a module exports only its entry point");
    } else if (kind == TargetKind::kPythonModule && context_.compiler().family == CompilerFamily::kGcc) {
      add(spec_.host_flags, {"-fno-gnu-unique"}, "a module that is loaded again must not share the old one's statics");
    }
    add_if(spec_.needs.openmp, spec_.host_flags, "-fopenmp");
  }

  // A choice of the user's own stands.
  void add_fast_compilation() {
    const auto is_given = [&](std::initializer_list<std::string_view> names) {
      return std::ranges::any_of(settings_.cuda_flags,
                                 [&](const std::string& flag) { return contains_any(flag, names); });
    };
    if (asks_for_device_debug(settings_.cuda_flags)) return;
    // `max` saves a tenth more of the compile, and made a simulation's kernels 55 times slower than this.
    if (context_.toolkit().has_fast_compile && !is_given({"-Ofc", "-Ofast-compile"}))
      add(spec_.nvcc_flags, {"-Ofc=mid"}, kFastProfile);
    // A fixed number of threads: the object records it, and its bytes must not depend on the machine or on -j.
    if (context_.toolkit().has_split_compile && !is_given({"-split-compile"}))
      add(spec_.nvcc_flags, {"-split-compile=8"}, kFastProfile);
  }

  void add_device_code() {
    if (settings_.compiles_fast) add_fast_compilation();
    spec_.archs = setup_.arch.archs;
    const auto member = setup_.relocatable.find(&unit_);
    spec_.rdc = member != setup_.relocatable.end();
    if (!spec_.rdc && !own_.archs.empty()) spec_.archs = own_.archs;
    if (spec_.rdc) {
      add(spec_.nvcc_flags, {"-rdc=true"}, member->second);
    } else if (!setup_.relocatable.empty()) {
      spec_.choices.push_back({"no -rdc", "it shares no device code with the other files"});
    }
    add(spec_.nvcc_flags, spec_.rdc ? relocatable_gencode_flags(setup_) : gencode_flags(spec_.archs), setup_.arch.why);
    add_if(spec_.needs.extended_lambda, spec_.nvcc_flags, "--expt-extended-lambda");
    add_if(spec_.needs.relaxed_constexpr, spec_.nvcc_flags, "--expt-relaxed-constexpr");
    for (const Package& package : setup_.target->packages) add(spec_.nvcc_flags, package.cuda_flags, why_for(package));
    // The module id of a file with no external symbol is otherwise new each time.
    if (context_.toolkit().has_random_seed) {
      add(spec_.nvcc_flags, {"--frandom-seed=" + seed_for(unit_.path)}, "the same source then gives the same object");
    }
  }

  const Context& context_;
  const TargetSetup& setup_;
  const Settings& settings_;
  FileSettings own_;
  const Unit& unit_;
  CompileSpec spec_;
};

}  // namespace

Strings CompileSpec::all_flags() const {
  Strings flags = nvcc_flags;
  for (const Strings* more : {&host_flags, &defines, &folder_flags}) append(flags, *more);
  return flags;
}

CompileSpec make_spec(const Context& context, const TargetSetup& setup, const Unit& unit, const UnitNeeds& needs) {
  return SpecMaker(context, setup, unit, needs).run();
}

Strings gencode_flags(const Archs& archs) {
  Strings flags;
  for (const Arch& arch : archs) {
    flags.push_back(
        fmt::format(fmt::runtime(arch == archs.back() ? "-gencode=arch=compute_{0},code=[sm_{0},compute_{0}]"
                                                      : "-gencode=arch=compute_{0},code=sm_{0}"),
                    arch.text()));
  }
  return flags;
}

Strings nvcc_command(const Context& context) {
  // The architectures are chosen with care, so nvcc's notice that they are getting old is noise.
  return {context.toolkit().nvcc, "-ccbin", context.compiler().path, "-Wno-deprecated-gpu-targets"};
}

}  // namespace gpumake
