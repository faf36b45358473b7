// Translation units: each source file with the project's headers that it reaches, and the folders that lead to them.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <unordered_map>

#include "base/file_view.h"
#include "model/settings.h"
#include "source/facts.h"

namespace gpumake {

// Larger files are data tables: they are compiled, but not read for guesses.
constexpr uint64_t kLargestScannedFile = 4 << 20;

struct SourceFile {
  Path path;
  SourceFacts facts;
  bool is_utf16 = false;
};

struct Unit {
  struct Reached {
    const SourceFile* file = nullptr;
    bool only_as_cuda = false;  // Included under `#ifdef __CUDACC__`.
  };
  struct IncludeFolder {
    Path path;
    std::string why;
    // It holds a namesake of a system header, such as its own string.h, which -I would put in that one's place.
    bool quoted_only = false;
  };

  Path path;
  Language language = Language::kCxx;
  std::vector<Reached> files;  // The source file first.
  std::vector<IncludeFolder> include_folders;
  // The project's headers that it names as only Windows would find them: in another case, or with backslashes.
  std::map<std::string, Path> misspelt_headers;

  const SourceFacts& own_facts() const { return files.front().file->facts; }
  std::optional<Location> find_use(std::string_view name, Use use = Use::kAnywhere) const;
  // With Use::kUnderAnyCompiler, includes under `#ifdef __CUDACC__` do not count.
  std::optional<Location> find_include(const std::function<bool(std::string_view)>& wanted,
                                       Use use = Use::kAnywhere) const;
  // An include that starts with one of these, and that no file of the project answers.
  std::optional<Location> find_outside_include(std::initializer_list<std::string_view> prefixes) const;
  void for_each_declaration(const std::function<void(const Declaration&, const Reached&)>& visit) const;
};

class SourceSet {
 public:
  // `system_folders` are the compiler's own include folders.
  SourceSet(FileView& files, const Paths& tree, const ProjectConfig& config, Paths system_folders);

  // Reads the file and follows its includes, the first time.
  const Unit& unit(const Path& path);
  const ProjectMacros& macros() const { return macros_; }

 private:
  const SourceFile& file(const Path& path);
  std::optional<Path> resolve(const Include& include, const Path& includer, Unit& unit);
  std::optional<Path> resolve_as_windows(const Include& include, const Path& includer, Unit& unit);
  bool system_has(const std::string& name);
  bool hides_system_header(const Path& folder);

  FileView& files_;
  Paths given_folders_;
  Paths system_folders_;
  ProjectMacros macros_;
  std::unordered_map<std::string, Paths> by_name_;
  std::unordered_map<std::string, Paths> by_lower_name_;
  std::map<Path, SourceFile> scanned_;
  std::map<Path, Unit> units_;
  std::map<Path, bool> hides_system_header_;
};

}  // namespace gpumake
