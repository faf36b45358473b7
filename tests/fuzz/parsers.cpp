#include "fuzz/parsers.h"

#include "base/command_line.h"
#include "base/demangle.h"
#include "base/record.h"
#include "binary/contents.h"
#include "binary/dynamic_symbols.h"
#include "binary/ptx.h"
#include "diagnosis/diagnose.h"
#include "diagnosis/rule.h"
#include "engine/cache.h"
#include "engine/depfile.h"
#include "environment/checkout.h"
#include "inspect/occupancy.h"
#include "log/blocks.h"
#include "log/kernel_log.h"
#include "log/log_reader.h"
#include "nvcc/nvcc_steps.h"
#include "nvcc/parking/stops.h"
#include "nvcc/reuse/device_reuse.h"
#include "nvcc/reuse/head_start.h"
#include "nvcc/reuse/lowered_code.h"
#include "nvcc/reuse/own_functions.h"
#include "nvcc/reuse/precompiled_start.h"
#include "nvcc/reuse/ptx_splice.h"
#include "project/msbuild/condition.h"
#include "project/msbuild/evaluation.h"
#include "project/msbuild/solution.h"
#include "project/shell.h"
#include "repair/edit_set.h"
#include "repair/pip/install_command.h"
#include "source/facts.h"

namespace gpumake {
namespace {

void parse_source(std::string_view text) {
  ProjectMacros macros;
  macros.learn_from(text);
  scan_source(text, macros);
}

void parse_binary(std::string_view bytes) {
  if (is_cubin(bytes)) {
    for (const CubinKernel& kernel : kernels_of_cubin(bytes)) occupancy_of(kernel.needs, arch_of_cubin(bytes), {});
    return;
  }
  if (ElfFile::recognises(bytes)) {
    const DynamicSymbols symbols{ElfFile(bytes)};
    for (const std::string_view name : symbols.undefined()) symbols.defines(HashedName(name));
    symbols.versions_needed();
    symbols.versions_defined();
  }
  constexpr uint64_t kLargestImage = 1 << 20;  // Or the fuzzer spends its time clearing memory.
  for (const Fatbin& fatbin : read_contents(bytes).fatbins) {
    if (std::ranges::any_of(fatbin.images, [](const DeviceImage& image) { return image.size > kLargestImage; }))
      continue;
    has_kernels(fatbin);
    std::ranges::for_each(fatbin.images, toolkit_of);
  }
}

void parse_tool_output(std::string_view text) {
  diagnostic_blocks(text);
  parse_kernel_log(text);
  parse_depfile(text);
  read_ptx(text);
  place_for_gate(text);
  end_of_libraries(text);
  if (const std::optional<SourceSplit> split = split_source(text, text)) {
    rest_of_source(text, *split);
    output_of_rest(text, *split);
  }
  split_after_headers(text);
  digest_without_host_bodies(text);
  printable(demangle_all(text));
}

void parse_kernels(std::string_view text) {
  own_functions_in(text);
  if (const std::optional<LoweredCode> code = LoweredCode::read(text)) {
    code->shaped_by(code->kernels());
    code->pointer_tables();
  }
  with_kernels_replaced(text, text, {"k"});
}

void parse_msbuild(std::string_view text) {
  FileView files;
  // A wildcard would walk the disk.
  if (const auto xml = msbuild::parse_xml("a.vcxproj", std::string(text)); xml && !contains(text, "*")) {
    msbuild::XmlFiles imports(files);
    msbuild::VcProject project{"a.vcxproj", xml->get()};
    msbuild::evaluate_project(imports, project, "");
  }
  msbuild::evaluate_condition(text, {files, "."}).has_value();
  msbuild::parse_solution(files, "a.sln", std::string(text));
  split_windows_line(text);
}

// Through every rule, as `explain` takes it.
void diagnose_log(std::string_view text) {
  static LocalMachine machine;
  LogReader reader("", LogOrigin::kPasted);
  reader.feed(text);
  const Log log = reader.finish();
  UserProject none({});
  Case evidence(log, [&]() -> UserProject& { return none; }, machine, {});
  explain_case(evidence);
}

// Reads the text as a build file, then asks for every kind of change to it.
void repair_build_file(const Path& name, const std::string& command, std::string_view text) {
  UserProject project({name});
  const FileText original(project.files.add(name, std::string(text)));
  follow_shell(project, Traced(command), {});
  for (auto kind = static_cast<int>(kReplaceArchs); kind <= static_cast<int>(kDeriveToolkitRoot); ++kind) {
    const auto wanted = static_cast<Change::Kind>(kind);
    const Steps steps = project.steps_where([&](const Step& step) {
      return wanted == kDeviceLink ? step.links() : wanted != kSetHostCompiler || step.tool == Tool::kNvcc;
    });
    EditSet edits;
    edits.add(project.edits_for(
        {wanted, steps, {wanted == kDeriveToolkitRoot ? "/usr/local/cuda-9.1" : "-Wall", "cuda"}, {{35}, {50}}, {75}}));
    edits.applied_to(name, original);
  }
}

void parse_record(std::string_view bytes) {
  std::vector<StoredResult> results;
  RecordReader(bytes).get(results);
}

}  // namespace

const std::map<std::string, std::function<void(std::string_view)>>& parsers() {
  static const std::map<std::string, std::function<void(std::string_view)>> kParsers = {
      {"source", parse_source},
      {"binary", parse_binary},
      {"tool-output", parse_tool_output},
      {"kernels", parse_kernels},
      {"nvcc-plan", [](std::string_view text) { parse_nvcc_plan(text, "work", "g++"); }},
      {"msbuild", parse_msbuild},
      {"gitmodules", [](std::string_view text) { parse_submodules(text); }},
      {"pip-command",
       [](std::string_view text) {
         read_install_command(split("pip\ninstall\n" + std::string(text.substr(0, 2000)), " \n"));
       }},
      {"log", diagnose_log},
      {"make", [](std::string_view text) { repair_build_file("fuzz.mk", "make -f fuzz.mk", text); }},
      {"cmake", [](std::string_view text) { repair_build_file("fuzz/CMakeLists.txt", "cmake -S fuzz", text); }},
      {"shell", [](std::string_view text) { repair_build_file("fuzz.sh", "bash fuzz.sh", text); }},
      {"setup-py", [](std::string_view text) { repair_build_file("setup.py", "python setup.py", text); }},
      {"record", parse_record},
  };
  return kParsers;
}

}  // namespace gpumake
