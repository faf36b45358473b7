#include "targets/installed_packages.h"

#include <fmt/core.h>

#include "analysis/needs.h"
#include "base/error.h"
#include "base/pattern.h"
#include "base/system.h"
#include "toolchain/opencl.h"

namespace gpumake {
namespace {

// The standard library's, the system's, and those for which gpumake has another way.
bool is_no_packages_header(const std::string& header) {
  static const Pattern kOthers(
      R"(^(?:[a-z_]+|(?:std\w+|assert|ctype|errno|fcntl|float|inttypes|limits|malloc|math|memory|omp|pthread|signal|)"
      R"(string|strings|time|unistd|getopt|windows)\.h|(?:sys|linux|bits|CL|OpenCL|pybind11|nanobind|numpy|)"
      R"(torch|ATen|c10)/.*|cuda.*)$)");
  return kOthers.found_in(header) || is_toolkit_header(header) || is_absolute(header) || contains(header, "..");
}

Strings headers_from_outside(const Unit& unit) {
  std::set<std::string_view> names;
  std::set<std::string_view> answered;  // Each way in which an include could name a file of the project.
  for (const Unit::Reached& reached : unit.files) {
    for (const Include& include : reached.file->facts.includes) names.insert(include.name);
    std::string_view tail = reached.file->path;
    while (answered.insert(tail).second && contains(tail, "/")) tail.remove_prefix(tail.find('/') + 1);
  }
  Strings headers;
  for (const std::string_view name : names) {
    if (!answered.contains(tidy(name)) && !is_no_packages_header(std::string(name))) headers.emplace_back(name);
  }
  return headers;
}

// What a header's package is probably called. The exceptions are from the files of Debian's -dev packages.
std::string package_name_for(const std::string& header) {
  static const std::map<std::string, std::string> kExceptions = {
      {"ft2build", "freetype2"}, {"freetype", "freetype2"}, {"jpeglib", "libjpeg"},
      {"tiffio", "libtiff-4"},   {"json", "jsoncpp"},       {"google", "protobuf"},
      {"freeglut", "glut"},      {"oneapi", "tbb"},         {"cblas", "blas"}};
  if (header == "Python.h") return "python3-embed";
  if (starts_with_any(header, {"H5", "hdf5"})) return "hdf5";
  const bool goes_by_file = !contains(header, "/") || header.starts_with("GL/");
  const std::string name = lower_case(goes_by_file ? stem_of(header) : header.substr(0, header.find('/')));
  return kExceptions.contains(name) ? kExceptions.at(name) : name;
}

// A module, and whatever is built against PyTorch, has the headers of the interpreter that was chosen for it.
bool embeds_python(const Target& target) {
  return target.kind == TargetKind::kProgram && target.package("python") == nullptr;
}

// 2 for the same name; 1 for one that differs by `lib` or a version, as libpng16 and png do; else 0.
int likeness_of_packages(const std::string& one, const std::string& other) {
  static const Pattern kCore(R"(^(?:lib)?(.+?)(?:[-_]?[\d.]+)?$)");
  return lower_case(one) == other ? 2 : kCore.find(lower_case(one)) == kCore.find(other) ? 1 : 0;
}

// A package's choice of warnings, optimisation and standard is not for its users' code.
void take_compile_flags(const Strings& flags, Package& package) {
  for (size_t i = 0; i < flags.size(); ++i) {
    const std::string& flag = flags[i];
    if (is_one_of(flag, {"-I", "-isystem"}) && i + 1 < flags.size()) {
      add_once(package.include_folders, tidy(flags[++i]));
    } else if (starts_with_any(flag, {"-I", "-isystem"})) {
      add_once(package.include_folders, tidy(flag.substr(flag.starts_with("-I") ? 2 : 8)));
    } else if (flag.starts_with("-D") && flag.size() > 2) {
      package.defines.push_back(flag.substr(2));
    } else if (is_one_of(flag, {"-pthread", "-fopenmp"}) || flag.starts_with("-m")) {
      add_once(package.host_flags, flag);
    }
  }
}

bool has_only_an_archive(FileView& files, const Strings& link_flags) {
  Paths folders;
  for (const std::string& flag : link_flags) {
    if (flag.starts_with("-L")) folders.push_back(flag.substr(2));
  }
  append(folders, system_library_folders());
  return std::ranges::any_of(link_flags, [&](const std::string& flag) {
    return flag.starts_with("-l") && find_library(files, flag.substr(2), folders).value_or("").ends_with(".a");
  });
}

}  // namespace

void InstalledPackages::add_to(Target& target, const std::vector<const Unit*>& units) {
  if (kOnWindows && !target.settings.packages.empty())
    throw Error("gpumake does not use pkg-config on Windows",
                "Give `include_dirs` and `libraries` in place of `packages`.");
  if (kOnWindows) return;
  Paths given = target.settings.include_dirs;
  for (const std::string& name : target.settings.packages) {
    Strings known;
    for (const PkgConfig::Entry& entry : pkg_config_.entries()) known.push_back(entry.name);
    if (!has(known, name)) {
      throw Error(fmt::format("pkg-config has no package `{}`{}", name, did_you_mean(name, known)),
                  known.empty() ? "Install pkg-config."
                                : "Install its -dev package, or add the folder of its .pc file to PKG_CONFIG_PATH.",
                  "deps/missing-package");
    }
    append(given, target.packages.emplace_back(described_by_pkg_config(name)).include_folders);
  }
  for (const Unit* unit : units) {
    for (const std::string& header : headers_from_outside(*unit)) {
      if (header == "Python.h" && !embeds_python(target)) continue;
      if (holds(given, header)) continue;
      const std::optional<Package>& found = package_with(header);
      if (!found || has(target.settings.packages, found->name)) continue;
      const auto known = std::ranges::find(target.packages, found->name, &Package::name);
      add_once((known != target.packages.end() ? *known : target.packages.emplace_back(*found)).headers, header);
    }
  }
}

bool InstalledPackages::holds(const Paths& folders, const std::string& header) {
  return std::ranges::any_of(folders, [&](const Path& folder) { return files_.is_file(in_folder(folder, header)); });
}

const std::optional<Package>& InstalledPackages::package_with(const std::string& header) {
  const auto [place, is_new] = by_header_.try_emplace(header);
  if (is_new && header == "mpi.h") place->second = mpi_from_wrapper();
  if (is_new && !place->second) place->second = search_for(header);
  return place->second;
}

std::optional<Package> InstalledPackages::search_for(const std::string& header) {
  const std::string guess = package_name_for(header);
  const bool compiler_has_it = holds(system_folders_, header);
  // Some package on the machine has a config.h or a utils.h, and it is not the one that is meant.
  const auto is_telling = [&](const PkgConfig::Entry& entry) {
    return !compiler_has_it && (entry.is_users || contains(header, "/"));
  };
  std::multimap<std::tuple<bool, bool, int, bool>, const PkgConfig::Entry*, std::greater<>> ranked;
  for (const PkgConfig::Entry& entry : pkg_config_.entries()) {
    const int likeness = likeness_of_packages(entry.name, guess);
    if (likeness > 0 || is_telling(entry))
      ranked.insert({{likeness > 0, entry.is_users, likeness, !entry.name.ends_with("-static")}, &entry});
  }
  for (const auto& [rank, entry] : ranked) {
    for (const Path& folder : pkg_config_.likely_include_folders(*entry)) {
      if (!holds({folder}, header)) continue;
      try {
        Package package = described_by_pkg_config(entry->name);
        // pkg-config leaves out /usr/include, where a compiler with its own sysroot does not look.
        add_once(package.include_folders, folder);
        return package;
      } catch (const Error&) {
        if (!compiler_has_it) throw;  // Otherwise the build may well do without.
      }
    }
  }
  return std::nullopt;
}

// A cluster's modules choose the MPI by putting its wrapper on PATH. MPICH's, Intel's and Open MPI's all take -show.
std::optional<Package> InstalledPackages::mpi_from_wrapper() {
  for (const char* name : {"mpicxx", "mpicc"}) {
    const std::optional<Path> wrapper = find_program(files_, name);
    if (!wrapper) continue;
    files_.identity(*wrapper);
    const ProcessResult shown = run_process({{*wrapper, "-show"}}, {.timeout_seconds = Prober::timeout()});
    if (!shown.ok()) continue;
    Package package{.name = "mpi", .title = "the MPI of " + *wrapper, .source = Package::Source::kMpi};
    const Strings words = words_for_shell(shown.output);
    take_compile_flags(words, package);
    for (size_t i = 1; i < words.size(); ++i) {
      if (starts_with_any(words[i], {"-L", "-l", "-Wl,", "-Xlinker"}) || words[i - 1] == "-Xlinker")
        package.link_flags.push_back(words[i]);
    }
    return package;
  }
  return std::nullopt;
}

Package InstalledPackages::described_by_pkg_config(const std::string& name) {
  Package package{.name = name, .title = name + ", from pkg-config", .source = Package::Source::kPkgConfig};
  take_compile_flags(pkg_config_.ask(name, {"--cflags"}), package);
  package.link_flags = pkg_config_.ask(name, {"--libs"});
  package.is_static = has_only_an_archive(files_, package.link_flags);
  if (package.is_static) package.link_flags = pkg_config_.ask(name, {"--libs", "--static"});
  return package;
}

}  // namespace gpumake
