#include "analysis/needs.h"

#include <fmt/core.h>

#include "analysis/features.h"
#include "analysis/torch_use.h"

namespace gpumake {
namespace {

Reason reason(const std::optional<Location>& where, std::string_view what) {
  return where ? Reason(fmt::format("{} {}", where->text(), what)) : std::nullopt;
}

Reason why_cuda(const Unit& unit, const ProjectMacros& macros) {
  const auto use_of = [&](std::string_view name) {
    return macros.defines(name) ? std::nullopt : unit.find_use(name, Use::kUnderAnyCompiler);
  };
  if (Reason why = reason(use_of(construct::kLaunch), "launches a kernel")) return why;
  Reason why;
  unit.for_each_declaration([&](const Declaration& declared, const Unit::Reached& in) {
    if (why || !declared.is_kernel || !declared.is_definition || declared.cuda_guarded || in.only_as_cuda) return;
    // A kernel in a header is left alone by a file that only shares the header's types.
    if (in.file->path == unit.path) why = fmt::format("{}:{} defines a kernel", unit.path, declared.line);
  });
  if (why || unit.language == Language::kC) return why;

  // Thrust's types are named differently under nvcc, so a file that passes them must be compiled the same way.
  const auto is_thrust = [](std::string_view name) { return starts_with_any(name, {"thrust/", "cub/"}); };
  if (Reason thrust = reason(unit.find_include(is_thrust, Use::kUnderAnyCompiler), "includes Thrust or CUB"))
    return thrust;
  if (const std::optional<uint32_t> line = unit.own_facts().line_using("__device__", Use::kUnderAnyCompiler)) {
    if (!macros.defines("__device__")) return fmt::format("{}:{} has device code", unit.path, *line);
  }
  // The toolkit's headers define the qualifiers away for a host compiler.
  if (unit.find_include(leads_to_toolkit, Use::kUnderAnyCompiler)) return std::nullopt;
  for (const std::string_view keyword : {"__global__", "__device__", "__host__"}) {
    if (Reason bare = reason(use_of(keyword), fmt::format("says {} with no guard", keyword))) return bare;
  }
  return std::nullopt;
}

Reason why_relaxed_constexpr(const Unit& unit) {
  Reason why = reason(unit.find_use(construct::kStandardLibrary, Use::kInDeviceCode), "uses std:: in device code");
  unit.for_each_declaration([&](const Declaration& declared, const Unit::Reached&) {
    if (why || !declared.is_function || !declared.is_constexpr || declared.on_device) return;
    why = reason(unit.find_use(declared.name, Use::kInDeviceCode), "calls a constexpr host function in device code");
  });
  return why;
}

std::optional<Needed<int>> needed_standard(const Unit& unit) {
  // Only the file's own words count: a header that has them may have a fallback too.
  if (std::optional<Needed<int>> newer = find_cxx20(unit, 1)) return newer;
  if (Reason why = reason(uses_cccl(unit), "includes Thrust, CUB or libcu++")) return {{17, *why}};
  if (const std::optional<uint32_t> line = unit.own_facts().line_using(construct::kThrowList)) {
    return {{14, fmt::format("{}:{} has a throw() list, which C++17 removed", unit.path, *line)}};
  }
  return std::nullopt;
}

std::optional<Needed<Arch>> needed_arch(const Unit& unit) {
  std::optional<Needed<Arch>> least;
  for (const ArchFeature& feature : arch_features()) {
    if (least && feature.least <= least->value) continue;
    // A header may hold more than this file uses; if the file does use it, the compiler says so.
    const std::optional<uint32_t> line = unit.own_facts().line_using(feature.name, Use::kUnderAnyVersion);
    if (line)
      least = {feature.least,
               fmt::format("{}:{} uses {}", unit.path, *line, replace_all(feature.name, construct::kAssembly, ""))};
  }
  return least;
}

}  // namespace

bool UnitNeeds::raise_to(const UnitNeeds& other) {
  bool news = false;
  const auto take = [&](auto& mine, const auto& theirs, bool better) {
    if (!theirs || (mine && !better)) return;
    mine = theirs;
    news = true;
  };
  for (Reason UnitNeeds::*need :
       {&UnitNeeds::as_cuda, &UnitNeeds::as_cxx, &UnitNeeds::rdc, &UnitNeeds::extended_lambda,
        &UnitNeeds::relaxed_constexpr, &UnitNeeds::openmp, &UnitNeeds::without_notebook_line}) {
    take(this->*need, other.*need, false);
  }
  take(standard, other.standard, standard && other.standard && other.standard->value > standard->value);
  take(least_libstdcxx, other.least_libstdcxx,
       least_libstdcxx && other.least_libstdcxx && other.least_libstdcxx->value > least_libstdcxx->value);
  take(least_arch, other.least_arch, least_arch && other.least_arch && other.least_arch->value > least_arch->value);
  for (const std::string& name : other.stand_ins) news |= stand_ins.insert(name).second;
  return news;
}

UnitNeeds guess_needs(const Unit& unit, const ProjectMacros& macros) {
  UnitNeeds needs;
  if (unit.language != Language::kCuda) needs.as_cuda = why_cuda(unit, macros);
  if (unit.language != Language::kC) needs.standard = needed_standard(unit);
  needs.openmp = reason(unit.find_use(construct::kOpenMp), "has an OpenMP pragma");
  if (!needs.openmp)
    needs.openmp = reason(unit.find_include([](std::string_view name) { return name == "omp.h"; }), "includes omp.h");
  // These matter only in CUDA code, but the compiler may yet show that the file is that.
  needs.rdc = reason(unit.find_use(construct::kLaunch, Use::kInDeviceCode), "launches a kernel from device code");
  unit.for_each_declaration([&](const Declaration& declared, const Unit::Reached& in) {
    // Used or not, nvcc would take it for a definition, and each file would get its own.
    if (needs.rdc || !declared.on_device || declared.is_function || declared.is_definition) return;
    needs.rdc =
        fmt::format("{}:{} declares the device variable {} extern", in.file->path, declared.line, declared.name);
  });
  needs.extended_lambda = reason(unit.find_use(construct::kDeviceLambda), "has a __device__ lambda");
  needs.relaxed_constexpr = why_relaxed_constexpr(unit);
  needs.least_arch = needed_arch(unit);
  return needs;
}

std::optional<Needed<int>> find_cxx20(const Unit& unit, size_t file_count) {
  for (const Unit::Reached& reached : std::span(unit.files).first(file_count)) {
    const SourceFile& file = *reached.file;
    for (const Include& include : file.facts.includes) {
      if (is_one_of(include.name, {"barrier", "bit", "compare", "concepts", "coroutine", "format", "latch", "numbers",
                                   "ranges", "semaphore", "source_location", "span", "stop_token", "syncstream"})) {
        return {{20, fmt::format("{}:{} includes <{}>", file.path, include.line, include.name)}};
      }
    }
    for (const std::string_view word : std::initializer_list<std::string_view>{
             construct::kConcept, construct::kThreeWayComparison, "consteval", "constinit", "co_await"}) {
      if (const std::optional<uint32_t> line = file.facts.line_using(word))
        return {{20, fmt::format("{}:{} uses `{}`", file.path, *line, word)}};
    }
  }
  return std::nullopt;
}

std::optional<Location> uses_cccl(const Unit& unit) { return unit.find_include(is_cccl_header); }

bool is_toolkit_header(std::string_view name) {
  return is_cccl_header(name) ||
         starts_with_any(name, {"cuda_runtime", "cublas", "cufft", "curand", "cusparse", "cusolver", "cudnn", "cupti",
                                "nvtx3/", "cooperative_groups", "cuda_fp", "cuda_bf16"}) ||
         is_one_of(name,
                   {"cuda.h", "cuda_profiler_api.h", "cuda_gl_interop.h", "cuComplex.h", "nvrtc.h", "nvml.h", "nccl.h",
                    "npp.h", "nppi.h", "npps.h", "nvjpeg.h", "nvJitLink.h", "nvToolsExt.h", "vector_types.h",
                    "vector_functions.h", "driver_types.h", "builtin_types.h", "device_launch_parameters.h"});
}

bool leads_to_toolkit(std::string_view name) { return is_toolkit_header(name) || is_torch_cuda_header(name); }

bool has_bare_module_init(const Unit& unit) {
  const auto is_init = [](const Declaration& each) { return each.is_definition && each.name.starts_with("PyInit_"); };
  return std::ranges::any_of(unit.own_facts().declarations, is_init) && !unit.own_facts().line_using("PyMODINIT_FUNC");
}

bool is_unrepeatable(const Unit& unit) {
  return unit.find_use("__DATE__") || unit.find_use("__TIME__") || unit.find_use("__TIMESTAMP__") ||
         unit.find_use("asm incbin");
}

}  // namespace gpumake
