#include "targets/failures.h"

#include <fmt/core.h>

#include "analysis/libraries.h"
#include "analysis/source_tree.h"
#include "base/demangle.h"
#include "base/pattern.h"
#include "base/system.h"
#include "diagnosis/diagnose.h"
#include "environment/checkout.h"
#include "targets/corrections.h"
#include "toolchain/parts.h"

namespace gpumake {
namespace {

std::optional<std::pair<Location, const Declaration*>> find_declaration(const Unit& unit, const std::string& name,
                                                                        bool definition) {
  std::optional<std::pair<Location, const Declaration*>> found;
  unit.for_each_declaration([&](const Declaration& declared, const Unit::Reached& in) {
    if (!found && declared.name == name && declared.is_definition == definition)
      found = {{in.file->path, declared.line}, &declared};
  });
  return found;
}

// In the folders around the project, nearest first, as far as the repository goes. It is only named, never used: the
// folder next door may be anyone's.
std::optional<Finding> header_beside_project(FileView& files, const MissingHeader& missing) {
  constexpr int kFoldersUp = 2;
  constexpr int kFoldersDown = 3;
  Path around = current_folder();
  for (int up = 0; up < kFoldersUp && !exists(in_folder(around, ".git")) && around != home_folder(); ++up) {
    around = folder_of(around);
    if (around == folder_of(around)) break;
    const std::string tail = "/" + tidy(missing.name);
    Path nearest;
    for (const Path& path : list_tree(files, {around}, kFoldersDown)) {
      const bool is_nearer = nearest.empty() || std::ranges::count(path, '/') < std::ranges::count(nearest, '/');
      if (path.ends_with(tail) && is_nearer && !is_within(path, current_folder())) nearest = path;
    }
    if (nearest.empty()) continue;
    const Path folder = nearest.substr(0, nearest.size() - tail.size());
    const Path relative = relative_to(folder, current_folder());
    return Finding{
        .id = "project/header-off-path",
        .message = fmt::format("{} is not in this project, but there is one in {}", missing.name, relative),
        .location = missing.included_at,
        .advice = fmt::format("Pass `-I {}`, or put `include_dirs = [\"{}\"]` in gpumake.toml. If that "
                              "folder has sources too, make {} one project with an empty gpumake.toml there.",
                              shell_word(folder), relative, around),
        .confidence = Confidence::kLikely};
  }
  return std::nullopt;
}

std::optional<Finding> header_in_empty_submodule(const MissingHeader& missing) {
  Strings folders;
  bool is_in_clone = true;
  for (const Submodule& submodule : empty_submodules()) {
    folders.push_back(submodule.folder);
    is_in_clone &= submodule.is_in_clone;
  }
  if (folders.empty()) return std::nullopt;
  return Finding{
      .id = "deps/missing-submodule",
      .message = fmt::format("{} may be in a git submodule that is empty: {}", missing.name, in_words(folders)),
      .location = missing.included_at,
      .advice = is_in_clone ? "Run `git submodule update --init --recursive`."
                            : "A download has no submodules. Get the project with `git clone --recursive`.",
      .confidence = Confidence::kLikely};
}

std::optional<Finding> missing_toolkit_header(const Context& context, const MissingHeader& missing) {
  const std::string& header = missing.name;
  if (!is_toolkit_header(header) || context.toolchain.toolkit == nullptr) return std::nullopt;
  const Toolkit& toolkit = context.toolkit();
  const CudaRelease* release = find_release(toolkit.version);
  const ToolkitPart* part = part_with_header(header);
  return Finding{
      .id = "toolkit/headers-not-found",
      .message = fmt::format("{} in {} has no {}", toolkit.name(), toolkit.root, header),
      .location = missing.included_at,
      .advice = release != nullptr && release->installable() && part != nullptr && !kOnWindows
                    ? fmt::format("Run `gpumake toolchain add {} --cuda {}`.", part->name, release->version.text())
                    : "Install that library beside the toolkit, or pass -I with its include folder."};
}

}  // namespace

std::optional<MissingHeader> missing_header_in(const std::string& log) {
  static const Pattern kMissing(R"((?m)^(.+?):(\d+):\d+: fatal error: (?:(\S+): No such file|'(\S+)' file not found))");
  const std::optional<Strings> parts = kMissing.find(log);
  if (!parts) return std::nullopt;
  return MissingHeader{(*parts)[2] + (*parts)[3],
                       {(*parts)[0], static_cast<uint32_t>(to_int((*parts)[1]).value_or(0))}};
}

Findings explain_compile_failure(const Context& context, const CompileSpec& spec, const std::string& log,
                                 FileView& surroundings) {
  for (const Unit::Reached& reached : spec.unit->files) {
    if (!reached.file->is_utf16) continue;
    return {{.id = "source/utf-16",
             .message = "this file is saved as UTF-16, which compilers on Linux cannot read",
             .location = {reached.file->path},
             .advice = "Save it as UTF-8."}};
  }
  const std::optional<MissingHeader> header = missing_header_in(log);
  if (std::optional<Finding> missing = header ? missing_toolkit_header(context, *header) : std::nullopt)
    return {*missing};
  const UnitNeeds needs = needs_shown_by(log, spec);
  if (needs.least_arch) {
    const Arch least = needs.least_arch->value;
    return {{.id = least.suffix == 0 ? "arch/feature-needs-newer" : "arch/needs-specific-target",
             .message = fmt::format("this code needs {}, and the build is for {}", least.sm(), in_words(spec.archs)),
             .location = {spec.unit->path},
             .evidence = {{{}, needs.least_arch->why}},
             .advice = fmt::format("Build with `--arch {}`, for such GPUs only, or give older ones other code under "
                                   "`#if __CUDA_ARCH__ < {}0`.",
                                   least.text(), least.number)}};
  }
  const int libstdcxx = context.compiler().libstdcxx;
  if (needs.least_libstdcxx && libstdcxx != 0 && libstdcxx < needs.least_libstdcxx->value) {
    return {{.id = "host/compiler-too-old",
             .message = fmt::format("{}, which came with gcc {}, and the build has the library of gcc {}",
                                    needs.least_libstdcxx->why, needs.least_libstdcxx->value, libstdcxx),
             .location = {spec.unit->path},
             .advice = fmt::format("Run `gpumake toolchain install gcc@{}`. It is then used, if the toolkit takes it "
                                   "and no other compiler is pinned.",
                                   needs.least_libstdcxx->value)}};
  }
  if (needs.rdc && !spec.rdc) {
    return {{.id = "link/needs-rdc",
             .message = "this file needs separable compilation, and gpumake.toml turns it off",
             .location = {spec.unit->path},
             .advice = "Remove `rdc = false`."}};
  }
  Findings causes = causes_in(log, {spec.is_cuda ? context.toolkit().nvcc : "c++", "-c", spec.unit->path});
  if (std::optional<Finding> beside = header ? header_beside_project(surroundings, *header) : std::nullopt)
    causes.push_back(std::move(*beside));
  if (std::optional<Finding> empty = header && causes.empty() ? header_in_empty_submodule(*header) : std::nullopt)
    causes.push_back(std::move(*empty));
  return causes;
}

Strings undefined_symbols_in(const std::string& log) {
  static const Pattern kUndefined(
      R"((?m)[Uu]ndefined reference to [`'](.+?)'(?:$| in)|undefined symbol: (.+)$|)"
      R"(hidden symbol `(.+)' isn't defined|Unresolved extern (?:variable|function) '(.+?)')");
  Strings symbols;
  for (const Strings& match : kUndefined.find_all(log)) add_once(symbols, join(match, ""));
  return symbols;
}

Finding undefined_symbol(const Target& target, const std::vector<const Unit*>& linked, const SymbolUse& use,
                         bool on_device) {
  const std::string name = bare_name(use.symbol);
  const std::string shown = demangle(use.symbol);
  Finding finding{
      .id = on_device ? "link/undefined-device-symbol" : "link/undefined-symbol",
      .message =
          fmt::format("{} is used{} but defined nowhere in {}", shown, on_device ? " in device code" : "", target.name),
      .location = use.user->find_use(name).value_or(Location{use.user->path}),
      .advice = on_device ? "Define it, with __device__ and the same parameters, in any .cu file that has no main."
                          : "Define it in any source file that has no main, or name its library with -l."};
  if (const auto declared = find_declaration(*use.user, name, false))
    finding.evidence.push_back({declared->first, "declared here"});
  if (const KnownLibrary* library = on_device ? nullptr : library_for(use.symbol)) {
    const bool is_opencl = library->name == "OpenCL";
    finding.id = is_opencl ? "opencl/loader-not-installed" : "link/missing-library";
    finding.message = fmt::format("{} is in lib{}, which is not installed or is too old", shown, library->name);
    finding.advice = fmt::format(
        "Install {}'s package {}{}.", library->home == KnownLibrary::Home::kSystem ? "Debian" : "conda-forge",
        library->package, is_opencl ? ", or run `gpumake toolchain install opencl`" : ", or pass -L with its folder");
    return finding;
  }
  for (const Unit* unit : linked) {
    const auto defined = find_declaration(*unit, name, true);
    if (!defined || (unit == use.user && !defined->second->is_template)) continue;
    const Declaration& definition = *defined->second;
    if (definition.is_template && !contains(shown, "<")) continue;  // A namesake.
    std::string difference = "has other parameters or another scope";
    if (definition.is_template) {
      finding.id = "link/template-not-instantiated";
      difference = "is a template, and its file never instantiates it for these types";
      finding.advice = "Move the definition into the header, or instantiate it explicitly after it.";
    } else if (on_device && !definition.on_device) {
      difference = "is not marked __device__";
    } else if (definition.is_internal || definition.is_inline) {
      difference = "is static or inline, so other files cannot link to it";
    } else if (!on_device && (unit->language == Language::kC) != (use.user->language == Language::kC)) {
      finding.id = "link/extern-c-mismatch";
      difference = unit->language == Language::kC ? "is C, and its user is C++" : "is C++, and its user is C";
      finding.advice =
          "Declare it inside `extern \"C\" { }`, under `#ifdef __cplusplus`, in a header that both files include.";
    }
    finding.evidence.push_back({defined->first, "this definition " + difference});
    break;
  }
  return finding;
}

Finding double_definition(const Target& target, const DoubleDefinition& clash) {
  const auto place_in = [&](const Unit* unit) {
    const auto defined = find_declaration(*unit, bare_name(clash.symbol), true);
    return defined ? defined->first : Location{unit->path};
  };
  Finding finding{.id = "link/multiple-definition",
                  .message = fmt::format("{} is defined twice in {}", demangle(clash.symbol), target.name),
                  .location = place_in(clash.first)};
  if (place_in(clash.second) == finding.location) {
    finding.evidence = {
        {{}, fmt::format("{} and {} both include this definition", clash.first->path, clash.second->path)}};
    finding.advice = "Mark a function `inline`. Declare a variable `extern` here, and define it in one source file.";
  } else {
    finding.evidence = {{place_in(clash.second), "the other definition"}};
    finding.advice =
        fmt::format("Rename one or make it static. If only one file belongs, put `exclude = [\"{}\"]` in gpumake.toml.",
                    clash.second->path);
    const Path& entry = target.required.front()->path;
    if (target.kind == TargetKind::kProgram && !has(target.required, clash.first) &&
        !has(target.required, clash.second)) {
      finding.advice += fmt::format(" If they are versions of one thing, name the one to use: `gpumake run {}`.",
                                    shell_line({entry, clash.first->path}));
    }
  }
  return finding;
}

}  // namespace gpumake
