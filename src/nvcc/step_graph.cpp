#include "nvcc/step_graph.h"

#include <fmt/core.h>

#include <array>

#include "base/system.h"
#include "nvcc/fatbin_check.h"
#include "nvcc/host_side.h"
#include "nvcc/module_id.h"
#include "nvcc/module_id_race.h"
#include "nvcc/parking/parked_start.h"
#include "nvcc/reuse/beside_preprocessor.h"
#include "nvcc/reuse/device_reuse.h"
#include "nvcc/reuse/edited_kernels.h"
#include "nvcc/reuse/head_start.h"
#include "nvcc/reuse/precompiled_start.h"

namespace gpumake {
namespace {

// The tests compare parked compilers, and kernels compiled alone, with plain runs up to this release of CUDA.
constexpr int kNewestTestedRelease = 13;
// Not the number of cores, or machines of different sizes could not share results.
constexpr std::string_view kPtxasThreads = "8";
// Of a file with Thrust, which is what the heavy figures below are for.
constexpr uint64_t kHeavyInputBytes = 12 << 20;
// The tools spend up to a quarter of their time on page faults. See "Memory Allocation Tunables" in glibc's manual.
constexpr std::string_view kHugePages = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=33554432";

struct StepProfile {
  std::string_view name;
  double seconds;
  double heavy_seconds;
  uint64_t heavy_megabytes;
};

// In StepKind's order. Rough figures from small files and from Thrust files; only their proportions matter.
constexpr std::array kProfiles = std::to_array<StepProfile>({
    {"preprocess", 0.15, 1.5, 200},
    {"cudafe++", 0.6, 6, 1200},
    {"cicc", 0.8, 9, 1500},
    {"ptxas", 0.2, 1.5, 400},
    {"fatbinary", 0.01, 0.05, 100},
    {"nvlink", 0.5, 5, 1000},
    {"compile", 0.5, 6, 900},
});

std::string arch_of(const NvccStep& step) {
  for (const std::string_view option : {"-arch", "--arch", "-D__CUDA_ARCH__"}) {
    const std::string value = step.value_of(option);
    if (value.empty() || step.kind == StepKind::kHostCompile) continue;
    // The output's name tells 90 from 90a.
    const std::string stem = stem_of(stem_of(step.value_of("-o")));
    if (step.kind != StepKind::kPreprocess) return value + " ";
    return (contains(stem, ".compute_") ? extension_of(stem).substr(1)
                                        : "compute_" + value.substr(0, value.size() - 1)) +
           " ";
  }
  return "";
}

// Relocatable code, debug information and reports would change their order; and the user's own choice stands.
bool needs_one_thread(const std::string& ptxas_flag) {
  return is_one_of(ptxas_flag, {"--compile-only", "-g", "--device-debug", "-v", "--verbose"}) ||
         contains(ptxas_flag, "-split-compile");
}

class StepGraph {
 public:
  StepGraph(const Context& context, NvccJob& job, const NvccPlan& plan)
      : context_(context), engine_(context.engine), job_(job), plan_(plan), host_folder_(in_folder(job.work, "host")) {}

  Nodes run() {
    const NvccStep& host = plan_.steps.back();
    // Its inputs are cudafe++'s code, the stubs and the fatbin; a device link's are others.
    splits_ = context_.compiler().family == CompilerFamily::kGcc && count_of(StepKind::kCudafe) == 1 &&
              count_of(StepKind::kFatbinary) == 1 && host.inputs.size() == 3 && are_plain_host_flags(host.argv);
    job_.results.assign(plan_.steps.size() + 1, {});
    Nodes all;
    for (const NvccStep& step : plan_.steps) all.push_back(add(step));
    return all;
  }

 private:
  struct EagerCicc {
    NvccStep step;
    Path real_id;
  };
  using HeadStarts = std::map<Path, std::shared_ptr<HeadStart>>;

  ptrdiff_t count_of(StepKind kind) const { return std::ranges::count(plan_.steps, kind, &NvccStep::kind); }

  Node add(NvccStep step) {
    switch (step.kind) {
      case StepKind::kCudafe:
        if (splits_) move_host_code(step);
        return add_front_end(step, with_parking(action_for(step), WishKind::kFrontEnd));
      case StepKind::kCicc:
        return add_cicc(step);
      case StepKind::kPtxas:
        // Kernels are shared out among threads, and their machine code is the same. With -j1 too: the cubin records
        // the command, and a program's bytes must not depend on the number of jobs.
        if (context_.toolkit().has_split_ptxas && std::ranges::none_of(step.argv, needs_one_thread))
          append(step.argv, {"--split-compile", std::string(kPtxasThreads)});
        break;
      case StepKind::kFatbinary:
        if (splits_) return add_checked_fatbinary(step);
        break;
      case StepKind::kNvlink:
        mend_nvvm_path(step);
        break;
      case StepKind::kHostCompile:
        if (splits_) return add_split_host(step);
        break;
      case StepKind::kPreprocess:
        return add_preprocess(step, splits_ && step.value_of("-D__CUDA_ARCH__").empty());
    }
    return add_as_it_is(step, action_for(step));
  }

  Node add_as_it_is(const NvccStep& step, Action action, Nodes after = {}) {
    for (const Path& input : step.inputs) after.push_back(producers_.at(input));
    const Node node = engine_.add(std::move(action), after);
    for (const Path& output : step.outputs) producers_[output] = node;
    return node;
  }

  // For all but work that is done on a guess.
  Action reporting(Action action, size_t position) const {
    listen_to(action, [&job = job_, position](const ActionOutcome& outcome) {
      job.log += outcome.result.output;
      job.results[position] = {outcome.result.status, outcome.result.output};
    });
    store_failures(action, job_.would_fail_again);
    return action;
  }

  Action tool_action(std::string name, Strings argv) const {
    Action action = context_.action(std::move(name), std::move(argv), nullptr);
    action.command.terminal_width = job_.terminal_width;
    action.shared = true;
    if (environment_variable("GLIBC_TUNABLES").empty()) action.command.environment["GLIBC_TUNABLES"] = kHugePages;
    for (const auto& [variable, value] : job_.environment) action.command.environment[variable] = value;
    return action;
  }

  Action action_for(const NvccStep& step, std::string_view remark = "") const {
    return reporting(silent_action_for(step, remark), step.position);
  }

  Action silent_action_for(const NvccStep& step, std::string_view remark = "") const {
    const StepProfile& profile = kProfiles.at(static_cast<size_t>(step.kind));
    Action action = tool_action(fmt::format("{} {}{}{}", profile.name, arch_of(step), job_.subject, remark), step.argv);
    for (const auto& [name, value] : plan_.environment) {
      if (name.ends_with("PATH") || name.ends_with("DIR") || name == "CUDA_ROOT")
        action.command.environment[name] = value;
    }
    const Paths search = split(action.command.environment["PATH"], ":");
    action.command.argv[0] = find_program(context_.files, step.argv[0], search).value_or(step.argv[0]);
    action.inputs = step.inputs;
    for (const Path& output : step.outputs) action.outputs.push_back({output, output == job_.output});
    action.estimated_seconds = job_.is_heavy ? profile.heavy_seconds : profile.seconds;
    action.estimated_memory = (job_.is_heavy ? profile.heavy_megabytes : profile.heavy_megabytes / 4) << 20;
    action.estimated_memory_per_input_byte = (profile.heavy_megabytes << 20) / kHeavyInputBytes;

    if (step.kind == StepKind::kPreprocess || step.kind == StepKind::kHostCompile) {
      action.tools = context_.compiler().parts;
      action.cacheable = job_.is_repeatable;
    }
    for (const Path& input : job_.inputs) {
      if (step.kind == StepKind::kPreprocess || has(step.argv, "@" + input)) action.inputs.push_back(input);
    }
    if (step.kind == StepKind::kCicc)
      action.tools = {in_folder(action.command.environment["NVVMIR_LIBRARY_DIR"], "libdevice.10.bc")};
    if (step.kind == StepKind::kNvlink) {
      action.inputs = job_.inputs;
      action.tools = {context_.toolkit().libnvvm};
      action.estimated_memory_per_input_byte = 0;
      if (has(step.argv, "--ignore-host-info")) action.loose_key = digest_of_device_parts;
    }
    return action;
  }

  bool is_tested_release() const { return context_.toolkit().version.major <= kNewestTestedRelease; }

  Action with_parking(Action action, WishKind kind, Strings flags_of_shortcut = {}) {
    if (context_.lot == nullptr || !action.cacheable || !is_tested_release()) return action;
    const auto start = std::make_shared<ParkedStart>(*context_.lot, engine_.executor(), action, kind,
                                                     job_.inputs.front(), std::move(flags_of_shortcut));
    if (start->is_likely()) parked_.insert(action.name);
    action.handlers.push_back(start);
    return action;
  }

  Node add_preprocess(const NvccStep& step, bool may_precompile) {
    Action action = action_for(step);
    if (context_.compiler().family == CompilerFamily::kGcc)
      action = with_parking(std::move(action), WishKind::kPreprocessor);
    const PastAction* past = engine_.executor().past(action.name);
    // Only a file that is itself being edited is likely to be edited again.
    const bool precompiles = may_precompile && past != nullptr && !past->inputs.empty() &&
                             past->inputs.front() != engine_.artifacts().digest(action.inputs.front());
    const auto head_start = head_starts_[step.value_of("-o")] = std::make_shared<HeadStart>(engine_);
    action.handlers.push_back(
        std::make_shared<BesidePreprocessor>(engine_, head_start, precompiles ? start_ : nullptr));
    return add_as_it_is(step, std::move(action));
  }

  Node add_front_end(const NvccStep& step, Action action) {
    const bool needs_head_start = step.inputs.size() == 1 && !parked_.contains(action.name);
    const auto head_start = needs_head_start ? head_starts_.extract(step.inputs[0]) : HeadStarts::node_type();
    const Nodes after = head_start ? Nodes{head_start.mapped()->serve(action, producers_.at(step.inputs[0]))} : Nodes();
    return add_as_it_is(step, std::move(action), after);
  }

  // It includes the stubs and the fatbin from its own folder, where gpumake decides what they are.
  void move_host_code(NvccStep& cudafe) {
    host_code_ = in_folder(host_folder_, name_of(cudafe.value_of("--gen_c_file_name")));
    std::ranges::replace(cudafe.outputs, cudafe.value_of("--gen_c_file_name"), host_code_);
    cudafe.set_value("--gen_c_file_name", host_code_);
  }

  Action cicc_action(const NvccStep& step, std::string_view remark = "") {
    Action action = action_for(step, remark);
    const bool may_reuse = context_.toolkit().has_syntax_only && allow_device_reuse(engine_.executor(), step, action);
    if (splits_ && is_tested_release()) allow_compiling_edited_kernels(engine_.executor(), step, action);
    return with_parking(std::move(action), WishKind::kFrontEnd,
                        may_reuse ? Strings{std::string(kFrontEndOnly)} : Strings());
  }

  Node add_cicc(const NvccStep& step) {
    const Path id = step.value_of("--module_id_file_name");
    if (!has(step.inputs, id)) return add_front_end(step, cicc_action(step));
    // It reads a copy, so that a guess and the real id make the same command.
    const Path its_id = step.value_of("--stub_file_name") + ".module_id";
    NvccStep given = step;
    given.set_value("--module_id_file_name", its_id);
    std::erase(given.inputs, id);
    NvccStep eager = given;
    given.inputs.push_back(its_id);
    eager.argv.insert(eager.argv.begin() + 1, "--gen_module_id_file");
    eager.outputs.push_back(its_id);
    eager_ciccs_[step.value_of("--stub_file_name")] = {eager, id};

    const auto race = std::make_shared<ModuleIdRace>(engine_, step, producers_.at(id), its_id,
                                                     cicc_action(given, " with cudafe++'s module id"));
    const Node done = race->settle(add_front_end(eager, race->first_try(cicc_action(eager))));
    for (const Path& output : step.outputs) producers_[output] = done;
    return done;
  }

  // nvlink loads lib64/libnvvm.so under this path, and nvcc passes no other however it is asked.
  void mend_nvvm_path(NvccStep& step) const {
    const Toolkit& toolkit = context_.toolkit();
    if (toolkit.nvcc_finds_libnvvm || step.value_of("-nvvmpath").empty()) return;
    make_link(toolkit.libnvvm, in_folder(job_.work, "nvvm/lib64/libnvvm.so"));
    step.set_value("-nvvmpath", in_folder(job_.work, "nvvm"));
  }

  Node add_checked_fatbinary(NvccStep step) {
    fatbin_ = step.value_of("--create");
    const Path wrapper = step.value_of("--embedded-fatbin");
    const bool relocatable = has(step.argv, "--device-c");
    stand_in_ = in_folder(host_folder_, name_of(wrapper));
    engine_.artifacts().provide_text(stand_in_, fatbin_stand_in(fatbin_, relocatable));
    std::erase(step.outputs, wrapper);
    Action action = action_for(step);
    action.handlers.push_back(std::make_shared<FatbinCheck>(job_, wrapper, fatbin_, relocatable));
    return add_as_it_is(step, std::move(action));
  }

  Node add_split_host(const NvccStep& step) {
    const Path real_stubs = step.inputs[1];
    const Path stubs = in_folder(host_folder_, name_of(real_stubs));
    const Path assembly = in_folder(host_folder_, "host.s");
    NvccStep compile{step.kind, step.argv, {host_code_, stubs, stand_in_}, {assembly}, step.position};
    std::ranges::replace(compile.argv, std::string("-c"), std::string("-S"));
    std::ranges::replace(compile.argv, step.inputs[0], host_code_);
    compile.set_value("-o", assembly);
    Action silent = silent_action_for(compile);
    silent.loose_key = digest_ignoring_lines;
    start_->serve(silent, producers_.at(host_code_));
    const Action real = reporting(silent, step.position);

    const Nodes sources = {producers_.at(real_stubs), producers_.at(host_code_)};
    const Nodes guess = job_.is_repeatable ? add_guess(silent, real_stubs, stubs) : Nodes();
    const auto compile_for_real = [&engine = engine_, real, real_stubs, stubs, sources]() -> Nodes {
      if (!engine.succeeded(sources[0]) || !engine.succeeded(sources[1])) return {sources[0], sources[1]};
      engine.artifacts().copy(real_stubs, stubs);
      return {engine.add(real)};
    };
    const auto settle_guess = [&engine = engine_, guess, compile_for_real, real_stubs, stubs, sources]() -> Nodes {
      for (const Node node : guess) {
        const bool is_compile_under_way =
            node == guess.back() && engine.is_running(node) && engine.succeeded(sources[0]);
        if (is_compile_under_way) engine.artifacts().put_on_disk(real_stubs);
        if (!is_compile_under_way || digest_ignoring_lines({real_stubs}) != digest_ignoring_lines({stubs}))
          engine.abandon(node);
      }
      return {engine.finally(guess, compile_for_real)};
    };
    const Node compiled = engine_.finally(sources, settle_guess, real.estimated_seconds);

    Action assemble = tool_action("assemble " + job_.subject,
                                  {context_.compiler().path, "-c", "-x", "assembler", assembly, "-o", job_.output});
    assemble.inputs = {assembly, fatbin_};
    assemble.tools = context_.compiler().parts;
    assemble.outputs = {{job_.output, true}};
    assemble.cacheable = job_.is_repeatable;
    return engine_.add(reporting(std::move(assemble), step.position + 1), {compiled, producers_.at(fatbin_)});
  }

  // The last node is the compile.
  Nodes add_guess(Action compile, const Path& real_stubs, const Path& stubs) {
    Nodes nodes;
    if (!engine_.executor().provide_past_input(compile.name, 1, stubs)) {
      if (!context_.toolkit().has_syntax_only || !eager_ciccs_.contains(real_stubs)) return {};
      auto [parse, real_id] = eager_ciccs_.at(real_stubs);
      for (const char* option : {"-o", "-olto", "--stub_file_name", "--module_id_file_name", "--gen_c_file_name",
                                 "--gen_device_file_name"}) {
        parse.set_value(option, parse.value_of(option) + ".early");
      }
      parse.argv.emplace_back(kFrontEndOnly);
      parse.outputs = {parse.value_of("--stub_file_name"), parse.value_of("--module_id_file_name")};
      Action early = silent_action_for(parse, " for its launch stubs only");
      early.speculative = true;
      nodes.push_back(add_as_it_is(parse, std::move(early)));
      const auto put_right = [&artifacts = engine_.artifacts(), early = parse.outputs, id = real_id, real_stubs,
                              stubs] {
        // They name their own file and module id. With those put right, they are the real ones to the byte.
        const std::string text = replace_all(artifacts.read(early[0]), early[0], real_stubs);
        artifacts.provide_text(stubs, with_module_id(text, artifacts.read(early[1]), artifacts.read(id)));
        return Nodes();
      };
      nodes.push_back(engine_.then({nodes.back(), producers_.at(real_id)}, put_right));
    }
    compile.speculative = true;
    Nodes after = nodes;
    after.push_back(producers_.at(host_code_));
    nodes.push_back(engine_.add(std::move(compile), after));
    return nodes;
  }

  const Context& context_;
  Engine& engine_;
  NvccJob& job_;
  const NvccPlan& plan_;
  std::map<Path, Node> producers_;
  std::map<Path, EagerCicc> eager_ciccs_;  // By the stubs that they write.
  HeadStarts head_starts_;                 // By the preprocessed file.
  std::set<std::string> parked_;           // The names of the steps that are likely to find a parked compiler.
  bool splits_ = false;                    // Whether the host side is compiled without waiting for the device side.
  Path host_folder_;
  Path host_code_;
  Path stand_in_;
  Path fatbin_;
  std::shared_ptr<PrecompiledStart> start_ =
      std::make_shared<PrecompiledStart>(engine_, job_.work + ".start", context_.lot, job_.inputs.front());
};

}  // namespace

Nodes add_step_graph(const Context& context, NvccJob& job, const NvccPlan& plan) {
  return StepGraph(context, job, plan).run();
}

}  // namespace gpumake
