#include "nvcc/reuse/edited_kernels.h"

#include <fmt/core.h>

#include <utility>

#include "nvcc/reuse/device_reuse.h"
#include "nvcc/reuse/lowered_code.h"
#include "nvcc/reuse/own_functions.h"
#include "nvcc/reuse/ptx_splice.h"

namespace gpumake {
namespace {

using KernelNames = LoweredCode::Names;

constexpr std::string_view kLeftOutMark = "gpumake_left_out";
// "Declared but never referenced" and "set but never used", which an emptied body would bring about.
constexpr std::string_view kHideUnused = "\n#pragma nv_diag_suppress 177,550\n";
constexpr std::string_view kShowUnused = "\n#pragma nv_diag_default 177,550\n";

// The files that are stored for a whole run.
enum WholeRunFile : uint8_t { kWholePtx, kWholeStubs, kWholeLowered, kWholeModuleId, kWholeRunFiles };

// One line for each of the project's functions.
std::string digests_of_bodies(const OwnFunctions& functions) {
  std::string lines;
  for (const OwnFunction& function : functions.all) lines += function.content.hex() + "\n";
  return lines;
}

// Overloads have one name, and so count as edited together.
KernelNames names_of_edited(const OwnFunctions& functions, std::string_view earlier_digests) {
  const std::vector<std::string_view> earlier = lines_of(earlier_digests);
  KernelNames names;
  for (size_t i = 0; i < functions.all.size() && earlier.size() == functions.all.size(); ++i) {
    if (functions.all[i].content.hex() != earlier[i]) names.insert(functions.all[i].kernel_name);
  }
  return names;
}

// A mangled name holds the plain one after its length. One that is taken by mistake is found to be missing later.
KernelNames instances_of(const KernelNames& plain_names, const LoweredCode& code) {
  KernelNames instances = code.kernels();
  std::erase_if(instances, [&](std::string_view mangled) {
    return std::ranges::none_of(plain_names, [&](std::string_view name) {
      return mangled == name || contains(mangled, fmt::format("{}{}", name.size(), name));
    });
  });
  return instances;
}

std::string source_with_only(const KernelNames& edited, const OwnFunctions& functions, std::string_view source) {
  const auto is_edited = [&](const OwnFunction& function) { return edited.contains(function.kernel_name); };
  // Host code says which instances of a template there are.
  const bool keeps_host_code = std::ranges::any_of(
      functions.all, [&](const OwnFunction& function) { return is_edited(function) && function.is_template; });
  // After the marker's line, up to which a parked cicc has read.
  size_t copied_to = std::min(source.find('\n', functions.start), source.size());
  std::string result = fmt::format("{}{}", source.substr(0, copied_to), kHideUnused);
  for (const OwnFunction& function : functions.all) {
    const auto start = static_cast<size_t>(function.body.data() - source.data());
    result += source.substr(copied_to, start - copied_to);
    copied_to = start + function.body.size();
    if (is_edited(function)) {
      result += fmt::format("{}{}{}", kShowUnused, function.body, kHideUnused);
    } else if (!function.kernel_name.empty()) {
      result += fmt::format("{{ asm volatile(\"// {}\"); }}", kLeftOutMark);
    } else {
      result += keeps_host_code ? function.body : "{ for (;;) {} }";
    }
  }
  return result.append(source.substr(copied_to));
}

bool have_none_in_common(const KernelNames& some, const KernelNames& others) {
  return std::ranges::none_of(some, [&](std::string_view name) { return others.contains(name); });
}

class EditedKernels final : public ActionHandler {
 public:
  EditedKernels(Executor& executor, NvccStep cicc, Path source, const Action& action)
      : executor_(executor),
        cicc_(std::move(cicc)),
        source_(std::move(source)),
        folder_(in_folder(folder_of(source_), "edited")),
        command_(action.command),
        command_key_(key_of_command("edited kernels 1", action, executor)),
        has_run_before_(executor.past(action.name) != nullptr) {}

  std::optional<Shortcut> on_miss() override {
    if (has_run_before_ && !std::exchange(has_looked_, true)) shortcut_ = find_shortcut();
    return shortcut_;
  }

  RunReview review(const ProcessResult& result, Origin origin) override {
    if (origin != Origin::kShortcut) return {};
    if (!result.ok() || !result.output.empty()) return {.complaint = "cicc has something to say"};
    if (digest_of(read_file(cicc_.value_of("--module_id_file_name"))) != whole_.files[kWholeModuleId].content)
      return {.complaint = "the module id changed"};
    const MappedFile lowered(cicc_.value_of("--gen_device_file_name"));
    const std::optional<LoweredCode> code = LoweredCode::read(lowered.bytes());
    if (!code || !have_none_in_common(code->shaped_by(instances_), shaped_by_others_))
      return {.complaint = "they now share code with other kernels"};
    if (code->variables_of(instances_) != variables_) return {.complaint = "they use other variables"};
    const std::optional<std::string> ptx =
        with_kernels_replaced(whole_ptx_, read_file(cicc_.value_of("-o")), instances_);
    if (!ptx || contains_any(*ptx, {kLeftOutMark, kLoweredLocal}))
      return {.complaint = "the rest of the PTX would change too"};
    write_file(cicc_.value_of("-o"), *ptx);
    executor_.cache().restore_blob(whole_.files[kWholeStubs], cicc_.value_of("--stub_file_name"));
    return {};
  }

  void on_outcome(const ActionOutcome& outcome) override {
    // The other shortcut, for an edit to host code, leaves the files of a whole run too.
    const bool is_whole = outcome.origin == Origin::kRan || (outcome.origin == Origin::kShortcut && !shortcut_);
    if (!is_whole || !outcome.result.ok() || !outcome.result.output.empty() || !outcome.manifest) return;
    const MappedFile source(source_);
    const std::optional<OwnFunctions> functions = own_functions_in(source.bytes());
    const auto is_kernel = [](const OwnFunction& function) { return !function.kernel_name.empty(); };
    if (!functions || std::ranges::none_of(functions->all, is_kernel)) return;
    StoredResult whole{.output = digests_of_bodies(*functions), .manifest = *outcome.manifest};
    for (const char* option : {"-o", "--stub_file_name", "--gen_device_file_name", "--module_id_file_name"}) {
      const Path path = cicc_.value_of(option);
      if (!exists(path)) return;
      whole.files.push_back({digest_of(MappedFile(path).bytes())});
      executor_.cache().add_blob(whole.files.back().content, path);
    }
    executor_.cache().add_result(key_for(*functions), whole);
  }

 private:
  Digest key_for(const OwnFunctions& functions) const {
    return Hasher().add(command_key_).add(functions.without_kernel_bodies).digest();
  }

  bool find_whole_run(const OwnFunctions& functions) {
    const auto is_stored = [&](const StoredFile& file) { return executor_.cache().has_blob(file.content); };
    for (StoredResult& earlier : executor_.cache().results(key_for(functions))) {
      if (earlier.files.size() != kWholeRunFiles || !std::ranges::all_of(earlier.files, is_stored) ||
          !change_in(earlier.manifest.inputs, command_, executor_.artifacts().files()).empty())
        continue;
      whole_ = std::move(earlier);
      return true;
    }
    return false;
  }

  std::string text_of(WholeRunFile file) const {
    const Path copy = in_folder(folder_, name_of(source_) + ".whole");
    make_folders(folder_);
    executor_.cache().restore_blob(whole_.files[file], copy);
    return read_file(copy);
  }

  // As they were before the edit.
  bool stood_apart(const KernelNames& edited) {
    whole_lowered_ = text_of(kWholeLowered);
    const std::optional<LoweredCode> code = LoweredCode::read(whole_lowered_);
    if (!code) return false;
    instances_ = instances_of(edited, *code);
    KernelNames others = code->kernels();
    std::erase_if(others, [&](std::string_view name) { return instances_.contains(name); });
    if (instances_.empty() || others.empty()) return false;
    others.merge(code->pointer_tables());
    shaped_by_others_ = code->shaped_by(others);
    variables_ = code->variables_of(instances_);
    whole_ptx_ = text_of(kWholePtx);
    return have_none_in_common(code->shaped_by(instances_), shaped_by_others_) &&
           !contains(whole_ptx_, kLoweredLocal) && can_replace_kernels(whole_ptx_, instances_);
  }

  std::optional<Shortcut> find_shortcut() {
    const MappedFile source(source_);
    const std::optional<OwnFunctions> functions = own_functions_in(source.bytes());
    if (!functions || !find_whole_run(*functions)) return std::nullopt;
    const KernelNames edited = names_of_edited(*functions, whole_.output);
    if (edited.empty() || !stood_apart(edited)) return std::nullopt;
    // Under the same name, which cicc writes into its outputs.
    const Path smaller = in_folder(folder_, name_of(source_));
    write_file(smaller, source_with_only(edited, *functions, source.bytes()));
    Shortcut shortcut{.how = "on the edited kernels alone", .command = command_, .rests_on = whole_.manifest.inputs};
    std::ranges::replace(shortcut.command.argv, source_, smaller);
    return shortcut;
  }

  Executor& executor_;
  NvccStep cicc_;
  Path source_;
  Path folder_;
  Command command_;
  Digest command_key_;
  bool has_run_before_;
  bool has_looked_ = false;
  std::optional<Shortcut> shortcut_;

  // Of the last whole run. The names point into its lowered code.
  StoredResult whole_;
  std::string whole_ptx_;
  std::string whole_lowered_;
  KernelNames instances_;
  KernelNames variables_;
  KernelNames shaped_by_others_;
};

// With relocatable code other files can call into this one, and the quick ways of compiling cut a file up by size.
bool compiles_kernels_apart(const NvccStep& cicc) {
  return std::ranges::none_of(cicc.argv, [](const std::string& flag) {
    return starts_with_any(flag, {"--device-c", "-Ofc", "-Ofast-compile", "-split-compile", "--split-compile"});
  });
}

}  // namespace

void allow_compiling_edited_kernels(Executor& executor, const NvccStep& cicc, Action& action) {
  const std::optional<Path> source = source_of_reusable_ptx(cicc);
  if (!source || !compiles_kernels_apart(cicc)) return;
  action.also_keyed_on.emplace_back("its stubs may have older line numbers");
  action.handlers.push_back(std::make_shared<EditedKernels>(executor, cicc, *source, action));
}

}  // namespace gpumake
