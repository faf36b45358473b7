#include "analysis/units.h"

#include <fmt/core.h>

#include <unordered_set>

#include "analysis/features.h"
#include "analysis/source_tree.h"
#include "base/decoder.h"

namespace gpumake {
namespace {

bool is_scannable(const Path& path) { return status_of(path).size <= kLargestScannedFile; }

// A copy of these inside a project is nearly always too old for the toolkit in use.
bool comes_with_toolkit(std::string_view name) {
  return is_cccl_header(name) || name.starts_with("crt/") ||
         is_one_of(name, {"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h", "cuda_fp16.h", "vector_types.h"});
}

}  // namespace

std::optional<Location> Unit::find_use(std::string_view name, Use use) const {
  for (const Reached& reached : files) {
    if (use == Use::kUnderAnyCompiler && reached.only_as_cuda) continue;
    if (const std::optional<uint32_t> line = reached.file->facts.line_using(name, use))
      return Location{reached.file->path, *line};
  }
  return std::nullopt;
}

std::optional<Location> Unit::find_include(const std::function<bool(std::string_view)>& wanted, Use use) const {
  for (const Reached& reached : files) {
    for (const Include& include : reached.file->facts.includes) {
      if (use == Use::kUnderAnyCompiler && (reached.only_as_cuda || include.guards.cuda)) continue;
      if (wanted(include.name)) return Location{reached.file->path, include.line};
    }
  }
  return std::nullopt;
}

std::optional<Location> Unit::find_outside_include(std::initializer_list<std::string_view> prefixes) const {
  return find_include([&](std::string_view name) {
    return starts_with_any(name, prefixes) &&
           std::ranges::none_of(files, [&](const Reached& reached) { return reached.file->path.ends_with(name); });
  });
}

void Unit::for_each_declaration(const std::function<void(const Declaration&, const Reached&)>& visit) const {
  for (const Reached& reached : files) {
    for (const Declaration& declaration : reached.file->facts.declarations) visit(declaration, reached);
  }
}

SourceSet::SourceSet(FileView& files, const Paths& tree, const ProjectConfig& config, Paths system_folders)
    : files_(files), given_folders_(config.settings.include_dirs), system_folders_(std::move(system_folders)) {
  for (const std::string& define : config.settings.defines) macros_.define(define);
  for (const DeclaredTarget& target : config.targets) {
    for (const std::string& define : target.settings.defines) macros_.maybe_define(define);
  }
  for (const Path& path : tree) {
    by_name_[name_of(path)].push_back(path);
    by_lower_name_[lower_case(name_of(path))].push_back(path);
    if (language_of(path) && is_scannable(path) && !files_.content(path).empty()) macros_.learn_from(files_.read(path));
  }
}

const SourceFile& SourceSet::file(const Path& path) {
  const auto [place, is_new] = scanned_.try_emplace(path);
  if (is_new) {
    place->second.path = path;
    // An unreadable file is the compiler's to report, and only if some target needs it.
    const std::string text = is_scannable(path) && !files_.content(path).empty() ? files_.read(path) : "";
    place->second.is_utf16 = !encoding_by_mark(text).empty();
    if (!place->second.is_utf16) place->second.facts = scan_source(text, macros_);
  }
  return place->second;
}

const Unit& SourceSet::unit(const Path& path) {
  const auto [place, is_new] = units_.try_emplace(path);
  Unit& unit = place->second;
  if (!is_new) return unit;
  unit.path = path;
  unit.language = language_of(path).value_or(Language::kCxx);
  // What any compiler reaches goes first, so a header that is included both ways counts as such.
  std::deque<std::pair<Path, bool>> pending = {{path, false}};
  std::unordered_set<Path> seen;
  while (!pending.empty()) {
    const auto [next, only_as_cuda] = pending.front();
    pending.pop_front();
    if (!seen.insert(next).second) continue;
    const SourceFile& reached = file(next);
    unit.files.push_back({&reached, only_as_cuda});
    for (const Include& include : reached.facts.includes) {
      std::optional<Path> found = resolve(include, next, unit);
      if (!found) found = resolve_as_windows(include, next, unit);
      if (found && (only_as_cuda || include.guards.cuda)) {
        pending.emplace_back(std::move(*found), true);
      } else if (found) {
        pending.emplace_front(std::move(*found), false);
      }
    }
  }
  return unit;
}

std::optional<Path> SourceSet::resolve(const Include& include, const Path& includer, Unit& unit) {
  const auto in = [&](const Path& folder) {
    Path path = in_folder(folder, include.name);
    if (contains(path, "./") || contains(path, "//")) path = tidy(path);
    return files_.is_file(path) ? std::optional(path) : std::nullopt;
  };
  if (!include.angled) {
    if (std::optional<Path> beside = in(folder_of(includer))) return beside;
  }
  for (const Path& folder : given_folders_) {
    if (std::optional<Path> given = in(folder)) return given;
  }
  const auto namesakes = by_name_.find(name_of(include.name));
  if (namesakes == by_name_.end() || comes_with_toolkit(include.name)) return std::nullopt;
  const bool is_standard_name = !contains(include.name, "/") || include.name.starts_with("sys/");
  if (include.angled && is_standard_name && system_has(include.name)) return std::nullopt;

  for (Unit::IncludeFolder& folder : unit.include_folders) {
    if (std::optional<Path> known = in(folder.path)) {
      folder.quoted_only &= !include.angled;
      return known;
    }
  }
  // Of several headers with this name, the one nearest to the source file.
  const std::string tail = "/" + tidy(include.name);
  const Path* best = nullptr;
  const auto nearness = [&](const Path& path) {
    return std::tuple(shared_depth(path, unit.path), shared_depth(path, includer), -std::ranges::count(path, '/'));
  };
  for (const Path& path : namesakes->second) {
    if (("/" + path).ends_with(tail) && (best == nullptr || nearness(path) > nearness(*best))) best = &path;
  }
  if (best == nullptr) return std::nullopt;
  const Path folder = best->size() < tail.size() ? "." : best->substr(0, best->size() - tail.size());
  unit.include_folders.push_back({folder, fmt::format("{}:{} includes {}", includer, include.line, include.name),
                                  !include.angled && hides_system_header(folder)});
  return *best;
}

// Only where one file can be meant: that beside the includer, or the project's only one.
std::optional<Path> SourceSet::resolve_as_windows(const Include& include, const Path& includer, Unit& unit) {
  const Path name = lower_case(replace_all(include.name, "\\", "/"));
  const auto namesakes = by_lower_name_.find(name_of(name));
  if (namesakes == by_lower_name_.end() || comes_with_toolkit(name) || system_has(include.name)) return std::nullopt;
  const Path beside = tidy(in_folder(lower_case(folder_of(includer)), name));
  Paths meant;
  for (const Path& path : namesakes->second) {
    if (path == includer) continue;
    if (!include.angled && lower_case(path) == beside) {
      meant = {path};
      break;
    }
    if (("/" + lower_case(path)).ends_with("/" + tidy(name))) meant.push_back(path);
  }
  if (meant.size() != 1) return std::nullopt;
  unit.misspelt_headers.emplace(include.name, meant.front());
  return meant.front();
}

bool SourceSet::system_has(const std::string& name) {
  return std::ranges::any_of(system_folders_,
                             [&](const Path& folder) { return files_.is_file(in_folder(folder, name)); });
}

bool SourceSet::hides_system_header(const Path& folder) {
  const auto [place, is_new] = hides_system_header_.try_emplace(folder);
  if (is_new) {
    place->second = std::ranges::any_of(files_.entries(folder), [&](const FolderEntry& entry) {
      return entry.kind == FileKind::kFile && is_one_of(extension_of(entry.name), {".h", ""}) && system_has(entry.name);
    });
  }
  return place->second;
}

}  // namespace gpumake
