// The commands that mend a Python environment, for `explain` and `doctor --python` alike.
#pragma once

#include "environment/python_environment.h"
#include "model/arch.h"

namespace gpumake {

// A command never names a package by a guess. See known_packages.h.
class Cures {
 public:
  // `python` is null when the environment is not at hand. `in_index` are the names that an installer found there.
  Cures(const PythonEnvironment* python, bool uses_uv, bool is_windows, std::string torch_version, Strings in_index);
  explicit Cures(const PythonEnvironment& python);

  // Each of these is a command.
  std::string pip(std::string_view verb, std::string_view arguments) const;
  std::string install_torch_for(std::optional<Version> cuda, const std::string& version = "") const;
  std::string reinstall_torch() const;
  std::string with_settings(const std::string& settings, const std::string& command) const;

  // Each of these is a phrase to put after "Run": a command in backticks and, for a package of unknown origin, where
  // to run it. A package is named by its module or its distribution.
  std::string install(const std::string& package, std::string_view options = "") const;
  std::string reinstall(const std::string& package) const;
  // So that it fits the PyTorch and the toolkit that are here. `settings` are NAME=VALUE, separated by spaces.
  std::string rebuild(const std::string& package, const std::string& settings = "") const;
  // From its maker's own page of wheels. Empty when it has none.
  std::string install_makers_build(const std::string& package, std::string_view options = "") const;

  // What to give pip for the package: a name, a folder or an address. Empty when its origin is not known.
  std::string source_of(const std::string& package) const;
  // Empty when the index is not known to have it.
  std::string name_in_index(const std::string& package) const;
  // For prose and for `uninstall`, where a guess does no harm.
  std::string distribution_name(const std::string& package) const;
  // `cupy-cuda13x` for `cupy-cuda12x` beside a PyTorch for CUDA 13.
  std::string name_for_cuda(const std::string& name) const;
  std::string quoted(const std::string& word) const;

 private:
  const Distribution* installed(const std::string& package) const;
  std::string installing(const std::string& settings, const std::string& options, const std::string& source) const;
  std::string installing_as_before(const std::string& package, std::string_view options) const;
  std::string same_release_of(const std::string& package) const;
  std::string release_for_torch(const std::string& name) const;
  std::string replacing(const std::string& name, const std::string& arguments) const;

  const PythonEnvironment* python_;
  bool uses_uv_;
  bool is_windows_;
  std::string torch_version_;
  Strings in_index_;
};

// The newest CUDA whose builds of PyTorch have code for the GPU.
Version newest_cuda_for(Arch gpu);
// "9.0", as TORCH_CUDA_ARCH_LIST has it.
std::string capability_of(Arch gpu);
// A sentence to put after a command for the package, with a space in front; or empty.
std::string remark_on(const std::string& package);

}  // namespace gpumake
