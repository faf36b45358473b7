#include "targets/recipe.h"

#include <set>

#include "analysis/source_tree.h"
#include "targets/target_build.h"

namespace gpumake {
namespace {

// Whether some folder holds a namesake of a header that the unit takes from elsewhere.
bool would_be_misled(FileView& files, const Unit& unit, const std::set<Path>& folders) {
  std::set<Path> reached;
  for (const Unit::Reached& each : unit.files) reached.insert(each.file->path);
  for (const Unit::Reached& each : unit.files) {
    for (const Include& include : each.file->facts.includes) {
      if (!include.angled && files.is_file(in_folder(folder_of(each.file->path), include.name))) continue;
      for (const Path& folder : folders) {
        const Path namesake = tidy(in_folder(folder, include.name));
        if (!reached.contains(namesake) && files.is_file(namesake)) return true;
      }
    }
  }
  return false;
}

bool belongs_to_a_package(const Path& path, const Target& target) {
  return std::ranges::any_of(target.packages,
                             [&](const Package& each) { return !each.folder.empty() && is_within(path, each.folder); });
}

void add_headers_of(const Unit& unit, Recipe& recipe) {
  for (const Unit::Reached& reached : unit.files) {
    const Path& path = reached.file->path;
    if (path == unit.path || !is_within(path, ".") || is_vendored(path) || recipe.headers.contains(path)) continue;
    Strings& includes = recipe.headers[path];
    for (const Include& include : reached.file->facts.includes) {
      if (!include.guards.cuda && !reached.only_as_cuda) includes.push_back(include.name);
    }
  }
}

void add_what_installing_needs(const Context& context, const LinkJob& link, Recipe& recipe) {
  const Target& target = link.target();
  recipe.is_test = target.test != TestKind::kNone;
  recipe.is_to_install = target.is_asked_for;
  recipe.library = target.library;
  recipe.file = link.to_install.empty() ? link.product : link.to_install;
  recipe.link_words = link.passed_on;
  for (const CompileJob* job : link.objects) add_headers_of(*job->spec.unit, recipe);
  if (context.toolchain.toolkit == nullptr) return;
  recipe.toolkit = context.toolkit().root;
  recipe.toolkit_include_folders = context.toolkit().include_folders;
  recipe.toolkit_version = context.toolkit().version;
}

}  // namespace

Recipe recipe_of(const Context& context, const TargetBuild& build) {
  const Target& target = build.target();
  const LinkJob& link = build.link();
  Recipe recipe{.name = target.name,
                .kind = target.kind,
                .settings = target.settings,
                .packages = target.packages,
                .libraries = link.found_libraries,
                .own_libraries = target.own_libraries,
                .runtime_flags = link.runtime_flags,
                .archs = build.setup().arch.archs,
                .offers_device_code = build.setup().offers_device_code,
                .nvcc = context.toolchain.toolkit == nullptr ? "" : context.toolkit().nvcc,
                .host_compiler = context.compiler().path,
                .python = build.python() == nullptr ? "" : build.python()->path};
  for (const LinkJob* dependency : link.dependencies) recipe.depends.push_back(dependency->target().name);
  add_what_installing_needs(context, link, recipe);
  std::set<Path> folders;
  for (const CompileJob* job : link.objects) {
    const CompileSpec& spec = job->spec;
    const Unit& unit = *spec.unit;
    if (belongs_to_a_package(unit.path, target)) continue;
    recipe.sources.push_back({unit.path, language_for(unit, spec.needs), spec.standard, unit.include_folders});
    if (&unit == target.supplied_main) recipe.sources.back().text = read_file(unit.path);
    for (const Unit::IncludeFolder& folder : unit.include_folders) folders.insert(folder.path);
    UnitNeeds needs = spec.needs;
    if (!spec.is_cuda) needs.extended_lambda = needs.relaxed_constexpr = std::nullopt;
    recipe.needs.raise_to(needs);
    recipe.separable |= spec.rdc;
    recipe.exports_all_symbols |= has_bare_module_init(unit);
    recipe.uses_assert |= unit.find_use("assert").has_value();
    recipe.host_code_includes_toolkit |= !spec.is_cuda && unit.find_include(leads_to_toolkit, Use::kUnderAnyCompiler);
  }
  recipe.lto = recipe.separable && !recipe.offers_device_code && build.setup().lto;
  recipe.nvcc_does_lto = recipe.lto && context.toolkit().nvcc_finds_libnvvm;
  recipe.include_folders_clash = std::ranges::any_of(
      link.objects, [&](const CompileJob* job) { return would_be_misled(context.files, *job->spec.unit, folders); });
  for (const SymbolUse& use : link.left_for_libraries) {
    recipe.uses_threads |= starts_with_any(use.symbol, {"pthread_", "_ZNSt6thread"});
    recipe.uses_dlopen |= use.symbol == "dlopen";
  }
  return recipe;
}

}  // namespace gpumake
