// The packages that advice may name. A module's name is no guide to its package's: on the index, `apex`, `simple_knn`
// and `clip` are other people's projects, and anyone can publish under a name that is still free.
#pragma once

#include <cstdint>
#include <string_view>

namespace gpumake {

struct KnownPackage {
  enum class Kind : uint8_t {
    kWheel,           // Installs as any other.
    kPinsTorch,       // Each release has wheels for one PyTorch.
    kBuildsHere,      // Its setup.py imports PyTorch and compiles against it.
    kFromRepository,  // The same, and the index has no such project, another of that name, or a stale copy.
  };

  std::string_view modules;  // Those at its top level, separated by spaces.
  std::string_view name;     // The distribution's.
  Kind kind = Kind::kWheel;
  std::string_view repository = {};  // On GitHub. Empty where pip cannot install from there.
  std::string_view settings = {};    // The variables that make it compile its CUDA code.
  std::string_view remark = {};

  bool is_in_index() const { return kind != Kind::kFromRepository; }
};

// By a module's name or the distribution's. Null for a package that is not known.
const KnownPackage* known_package(std::string_view name);
// The one whose name differs only in its `-`, `_` and `.`, or null.
const KnownPackage* known_package_spelt_like(std::string_view name);
// It has a file for every Python and platform, so an index that offers none was not the public one.
bool installs_everywhere(std::string_view name);
// On the package index the module's name is another project, or only a placeholder.
bool is_taken_name(std::string_view module);
// Its releases come with wheels for the Pythons of their time, so that few people ever build it.
bool has_own_wheels(std::string_view name);

}  // namespace gpumake
