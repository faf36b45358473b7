#include "export/cmake_target.h"

#include <fmt/core.h>

#include "analysis/source_tree.h"
#include "export/cmake_text.h"
#include "project/cmake/toolkit_targets.h"

namespace gpumake {
namespace {

constexpr std::string_view kSourceFolder = "${CMAKE_CURRENT_SOURCE_DIR}/";

std::string pkg_config_prefix(const std::string& package) { return "pc_" + as_word(package); }

std::string source_argument(const Recipe::Source& source) {
  return source.text.empty() ? cmake_text::path(source.path)
                             : cmake_text::path(name_of(source.path), "${CMAKE_CURRENT_BINARY_DIR}/");
}

class TargetWriter {
 public:
  TargetWriter(const Recipe& recipe, const std::string& name, const LibraryNames& library_names)
      : recipe_(recipe),
        library_names_(library_names),
        settings_(recipe.settings),
        has_cuda_(recipe.has_language(Language::kCuda)),
        target_{name} {}

  ExportedTarget run(const Archs& usual_archs) {
    create();
    add_standard();
    add_include_folders();
    add_definitions();
    add_options();
    add_libraries();
    for (const Package& package : recipe_.packages) add_package(package);
    add_properties(usual_archs);
    // A library's users need its headers, and a static one's need what it links.
    const std::string shared = is_library_kind(recipe_.kind) ? "PUBLIC" : "PRIVATE";
    state("target_compile_features", "PRIVATE", features_);
    state("target_include_directories", shared, include_folders_);
    state("target_include_directories", "SYSTEM PRIVATE", system_folders_);
    state("target_compile_definitions", "PRIVATE", definitions_);
    state("target_compile_options", "PRIVATE", options_);
    state("target_link_directories", shared, library_folders_);
    state("target_link_libraries", "PRIVATE", libraries_);
    state("set_target_properties", "PROPERTIES", properties_);
    return std::move(target_);
  }

 private:
  bool uses(std::string_view package) const {
    return std::ranges::count(recipe_.packages, package, &Package::name) > 0;
  }

  void state(const std::string& command, const std::string& keyword, const Strings& arguments) {
    if (!arguments.empty()) target_.statements.push_back({command, keyword, arguments});
  }

  void set_on_source(const Recipe::Source& source, const std::string& property, const Strings& values) {
    if (values.empty()) return;
    target_.source_properties.push_back(cmake_text::call(
        "set_property", fmt::format("SOURCE {} PROPERTY {}", source_argument(source), property), values));
  }

  // CMake refuses to install a library that would send its users into the source tree.
  std::string folder_argument(const Path& folder) const {
    return is_library_kind(recipe_.kind) ? cmake_text::build_only_path(folder) : cmake_text::path(folder);
  }

  void link_imported(const std::string& package, const std::string& library) {
    target_.packages.insert(package);
    add_once(libraries_, library);
  }

  void create() {
    Strings sources;
    for (const Recipe::Source& source : recipe_.sources) {
      sources.push_back(source_argument(source));
      if (!source.text.empty()) {
        // It is no list, so a backslash before a semicolon would stay.
        const std::string content = replace_all(cmake_text::argument(source.text), "\\;", ";");
        target_.source_properties.push_back(
            fmt::format("file(GENERATE OUTPUT {} CONTENT {})\n", sources.back(), content));
      }
      const std::string_view language = source.language == Language::kCuda ? "CUDA"
                                        : source.language == Language::kC  ? "C"
                                                                           : "CXX";
      const std::string extension = extension_of(source.path);
      if (source.language != language_of(source.path) || extension != lower_case(extension))
        set_on_source(source, "LANGUAGE", {std::string(language)});
    }
    const auto [command, kind] = recipe_.kind == TargetKind::kProgram         ? std::pair("add_executable", "")
                                 : recipe_.kind == TargetKind::kStaticLibrary ? std::pair("add_library", " STATIC")
                                 : recipe_.kind == TargetKind::kSharedLibrary ? std::pair("add_library", " SHARED")
                                 : uses("nanobind") ? std::pair("nanobind_add_module", " NOMINSIZE")
                                                    : std::pair("Python_add_library", " MODULE WITH_SOABI");
    target_.creation = cmake_text::call(command, target_.name + kind, sources);
  }

  // A feature is a floor, so a standard below the compiler's default takes the property.
  void add_standard() {
    for (const auto& [language, prefix] : {std::pair(Language::kCxx, "cxx"), std::pair(Language::kCuda, "cuda")}) {
      int newest = 0;
      for (const Recipe::Source& source : recipe_.sources) {
        if (source.language == language) newest = std::max(newest, source.standard);
      }
      if (newest >= 17) features_.push_back(fmt::format("{}_std_{}", prefix, newest));
      if (newest > 0 && newest < 17)
        properties_.push_back(fmt::format("{}_STANDARD {}", language == Language::kCxx ? "CXX" : "CUDA", newest));
      for (const Recipe::Source& source : recipe_.sources) {
        if (source.language == language && source.standard < std::min(newest, 17))
          source_options_[&source].push_back(fmt::format("-std=c++{}", source.standard));
      }
    }
  }

  // From a Visual Studio project.
  void add_file_settings(const Recipe::Source& source, const FileSettings& file, Strings& include_folders) {
    for (const Path& folder : file.include_dirs) include_folders.push_back(cmake_text::path(folder, kSourceFolder));
    for (const std::string& define : file.defines)
      source_options_[&source].push_back(cmake_text::argument("-D" + define));
    for (const std::string& flag : file.flags) source_options_[&source].push_back(cmake_text::argument(flag));
  }

  void add_include_folders() {
    for (const Path& folder : settings_.include_dirs) add_once(include_folders_, folder_argument(folder));
    for (const Recipe::Source& source : recipe_.sources) {
      Strings own;
      if (settings_.files.contains(source.path)) add_file_settings(source, settings_.files.at(source.path), own);
      for (const Unit::IncludeFolder& folder : source.include_folders) {
        if (folder.quoted_only) {
          const std::string_view wrapper = source.language == Language::kCuda ? "-Xcompiler=" : "";
          source_options_[&source].push_back(
              cmake_text::path(folder.path, fmt::format("{}-iquote{}", wrapper, kSourceFolder)));
        } else if (recipe_.include_folders_clash) {
          own.push_back(cmake_text::path(folder.path, kSourceFolder));
        } else {
          add_once(include_folders_, folder_argument(folder.path));
        }
      }
      set_on_source(source, "INCLUDE_DIRECTORIES", own);
      set_on_source(source, "COMPILE_OPTIONS", source_options_[&source]);
    }
  }

  void add_definitions() {
    for (const std::string& define : settings_.defines) {
      // CMake drops these from its definitions.
      if (contains(define.substr(0, define.find('=')), "(") || contains(define, "#")) {
        options_.push_back(cmake_text::argument("-D" + define));
      } else {
        definitions_.push_back(cmake_text::argument(define));
      }
    }
  }

  void add_options() {
    // CMake's Release defines it, and a call inside an assert would vanish.
    if (recipe_.uses_assert && !has(settings_.defines, "NDEBUG")) options_.emplace_back("-UNDEBUG");
    Strings cuda_flags;
    if (recipe_.needs.extended_lambda) cuda_flags.emplace_back("--extended-lambda");
    if (recipe_.needs.relaxed_constexpr) cuda_flags.emplace_back("--expt-relaxed-constexpr");
    if (recipe_.needs.openmp) cuda_flags.emplace_back("-Xcompiler=-fopenmp");
    for (const Package& package : recipe_.packages) {
      for (const std::string& flag : package.cuda_flags) add_once(cuda_flags, flag);
    }
    append(cuda_flags, settings_.cuda_flags);
    const auto add = [&](Language language, std::string_view name, const Strings& flags) {
      if (!flags.empty() && recipe_.has_language(language)) options_.push_back(cmake_text::flags(flags, name));
    };
    add(Language::kC, "C", settings_.c_flags);
    add(Language::kCxx, "CXX", settings_.cxx_flags);
    add(Language::kCuda, "CUDA", cuda_flags);
  }

  void add_library(const std::string& library) {
    if (has_cuda_ && library == "cudart") add_once(properties_, std::string("CUDA_RUNTIME_LIBRARY Shared"));
    if (has_cuda_ && is_one_of(library, {"cudart", "cudart_static"})) {
      // CMake adds it only for a project that enables CUDA, which the user of an installed archive need not.
      if (recipe_.kind != TargetKind::kStaticLibrary) return;
      link_imported("CUDAToolkit", fmt::format("$<INSTALL_INTERFACE:CUDA::{}>", library));
      if (!recipe_.separable) return;
      link_imported("CUDAToolkit", "$<INSTALL_INTERFACE:CUDA::toolkit>");  // It names the folder of the libraries.
      add_once(libraries_, std::string("$<INSTALL_INTERFACE:-lcudadevrt>"));
      return;
    }
    if (library == "OpenCL") return link_imported("OpenCL", "OpenCL::OpenCL");
    if (const std::optional<std::string> imported = toolkit_target(library))
      return link_imported("CUDAToolkit", *imported);
    if (starts_with_any(library, {"cu", "nv", "nccl", "npp"}) && !recipe_.nvcc.empty()) {
      target_.packages.insert("CUDAToolkit");
      add_once(library_folders_, std::string("\"${CUDAToolkit_LIBRARY_DIR}\""));
    }
    const bool is_path = contains(library, "/") || is_one_of(extension_of(library), {".a", ".so", ".o"});
    // Without the -l, CMake would take a name that is also a target's for that target.
    add_once(libraries_, is_path ? cmake_text::path(library, kSourceFolder) : cmake_text::argument("-l" + library));
  }

  bool add_if_own(const std::string& word) {
    const auto own = recipe_.own_libraries.find(word);
    if (own == recipe_.own_libraries.end()) return false;
    if (has(recipe_.depends, own->second)) libraries_.push_back(library_names_.at(own->second));
    return true;
  }

  void add_libraries() {
    for (const Path& folder : settings_.library_dirs) library_folders_.push_back(folder_argument(folder));
    // As libraries, they come after the objects, and stay out of the device link.
    for (const std::string& flag : settings_.link_flags) {
      if (add_if_own(flag)) continue;
      libraries_.push_back(is_file_flag(flag) ? cmake_text::path(flag, kSourceFolder) : cmake_text::argument(flag));
    }
    for (const std::string& flag : recipe_.runtime_flags) {
      if (flag != "-fopenmp" || !recipe_.needs.openmp) add_once(libraries_, cmake_text::argument(flag));
    }
    for (const std::string& library : settings_.libraries) {
      if (!add_if_own(library)) add_library(library);
    }
    for (const std::string& name : recipe_.depends) add_once(libraries_, library_names_.at(name));
    for (const std::string& library : recipe_.libraries) add_library(library);
    if (recipe_.host_code_includes_toolkit) link_imported("CUDAToolkit", "CUDA::toolkit");
    if (recipe_.needs.openmp) {
      link_imported("OpenMP", "OpenMP::OpenMP_CXX");
      if (recipe_.has_language(Language::kC)) link_imported("OpenMP", "OpenMP::OpenMP_C");
    }
    if (recipe_.uses_threads) link_imported("Threads", "Threads::Threads");
    if (recipe_.uses_dlopen) libraries_.emplace_back("${CMAKE_DL_LIBS}");
    // The C++ driver brings libm, and the C driver does not.
    if (!has_cuda_ && !recipe_.has_language(Language::kCxx)) add_once(libraries_, std::string("$<$<BOOL:${UNIX}>:m>"));
  }

  static bool is_file_flag(const std::string& flag) {
    return is_one_of(extension_of(flag), {".a", ".so", ".o"}) && flag[0] != '-';
  }

  void add_installed(const Package& package) {
    if (package.source == Package::Source::kMpi) return link_imported("MPI", "MPI::MPI_CXX");
    target_.pkg_config_packages.insert(package.name);
    link_imported("PkgConfig", "PkgConfig::" + pkg_config_prefix(package.name));
    // CMake's target has the flags for a shared library only.
    if (package.is_static) libraries_.push_back(fmt::format("${{{}_STATIC_LDFLAGS}}", pkg_config_prefix(package.name)));
  }

  void add_package(const Package& package) {
    if (package.source != Package::Source::kPython) return add_installed(package);
    target_.packages.insert(package.name);
    if (package.name == "python" && recipe_.kind != TargetKind::kPythonModule)
      system_folders_.emplace_back("${Python_INCLUDE_DIRS}");
    if (package.name == "pybind11") libraries_.emplace_back("pybind11::headers");
    if (package.name == "numpy") libraries_.emplace_back("Python::NumPy");
    if (package.name != "torch") return;
    // Not find_package(Torch), which overrides the architectures and wants parts that not every toolkit has.
    const auto inside = [&](const Path& folder) {
      return cmake_text::path(relative_to(folder, package.folder), "${torch_folder}/");
    };
    for (const Path& folder : package.include_folders) system_folders_.push_back(inside(folder));
    for (const std::string& define : package.defines) definitions_.push_back(cmake_text::argument(define));
    library_folders_.push_back(inside(package.library_folder));
    for (const std::string& library : package.libraries) libraries_.push_back("-l" + library);
  }

  void add_properties(const Archs& usual_archs) {
    if (target_.name != recipe_.name) properties_.push_back("OUTPUT_NAME " + cmake_text::path(recipe_.name));
    if (recipe_.kind == TargetKind::kSharedLibrary) {
      if (!recipe_.library.version.empty()) properties_.push_back("VERSION " + recipe_.library.version);
      if (!recipe_.library.soversion.empty()) properties_.push_back("SOVERSION " + recipe_.library.soversion);
    }
    if (has_cuda_ && recipe_.archs != usual_archs)
      properties_.push_back("CUDA_ARCHITECTURES " + cmake_architectures(recipe_.archs));
    if (recipe_.separable) properties_.emplace_back("CUDA_SEPARABLE_COMPILATION ON");
    if (recipe_.lto) properties_.emplace_back("INTERPROCEDURAL_OPTIMIZATION_RELEASE ${DEVICE_LTO}");
    if (recipe_.kind == TargetKind::kStaticLibrary) {
      properties_.emplace_back("POSITION_INDEPENDENT_CODE ON");
      if (recipe_.separable && !recipe_.offers_device_code) properties_.emplace_back("CUDA_RESOLVE_DEVICE_SYMBOLS ON");
    }
    if (recipe_.kind == TargetKind::kPythonModule && !recipe_.exports_all_symbols) {
      properties_.emplace_back("CXX_VISIBILITY_PRESET hidden");
      if (has_cuda_) properties_.emplace_back("CUDA_VISIBILITY_PRESET hidden");
    }
  }

  const Recipe& recipe_;
  const LibraryNames& library_names_;
  const Settings& settings_;
  const bool has_cuda_;
  ExportedTarget target_;
  Strings features_;
  Strings include_folders_;
  Strings system_folders_;
  Strings definitions_;
  Strings options_;
  Strings library_folders_;
  Strings libraries_;
  Strings properties_;
  std::map<const Recipe::Source*, Strings> source_options_;
};

}  // namespace

ExportedTarget cmake_target(const Recipe& recipe, const std::string& name, const Archs& usual_archs,
                            const LibraryNames& libraries) {
  return TargetWriter(recipe, name, libraries).run(usual_archs);
}

std::string pkg_config_search(const std::string& package) {
  return fmt::format("pkg_check_modules({} REQUIRED IMPORTED_TARGET {})\n", pkg_config_prefix(package),
                     cmake_text::argument(package));
}

std::string cmake_architectures(const Archs& archs) {
  Strings items;
  for (const Arch& arch : archs) items.push_back(arch.text() + (arch == archs.back() ? "" : "-real"));
  return items.size() == 1 ? items.front() : "\"" + join(items, ";") + "\"";
}

}  // namespace gpumake
