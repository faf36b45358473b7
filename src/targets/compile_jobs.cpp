#include "targets/compile_jobs.h"

#include <fmt/core.h>

#include "analysis/torch_use.h"
#include "base/system.h"
#include "source/notebook_line.h"
#include "targets/failures.h"
#include "targets/windows_jobs.h"

namespace gpumake {
namespace {

// gcc reads backslash escapes in a response file, and nothing else.
std::string response_file(const Strings& flags) {
  std::string text;
  for (const std::string& flag : flags)
    text += "\"" + replace_all(replace_all(flag, "\\", "\\\\"), "\"", "\\\"") + "\"\n";
  return text;
}

Strings driver_flags(const CompileSpec& spec) {
  if (!spec.is_cuda) return spec.host_flags;
  Strings flags = spec.nvcc_flags;
  append(flags, {environment_variable("NVCC_PREPEND_FLAGS"), environment_variable("NVCC_APPEND_FLAGS")});
  return flags;
}

// A source whose name nvcc would mangle is reached through a file that includes it.
Path stand_in_for(const Context& context, NvccJob& job, const Path& source) {
  if (source.find_first_of(contains(source, "\"") ? ">\n" : "\n") != Path::npos) {
    throw Error(fmt::format("nvcc cannot compile a file named {}", source), "Rename it.");
  }
  Path stand_in = in_folder(job.work, "source.cu");
  context.engine.artifacts().provide_text(
      stand_in, fmt::format(fmt::runtime(contains(source, "\"") ? "#include <{}>\n" : "#include \"{}\"\n"), source));
  append(job.hidden_flags, {contains(source, "\"") ? "-idirafter" : "-iquote", "."});
  return stand_in;
}

// A copy in which that command is blank. Messages and includes are still those of the user's file.
Path copy_without_notebook_line(const Context& context, NvccJob& job, const Path& source) {
  std::string text(without_byte_order_mark(read_file(source)));
  const std::string_view line = notebook_line_in(text);
  if (line.empty()) return source;
  const auto start = text.begin() + (line.data() - text.data());
  std::replace_if(
      start, start + std::ssize(line), [](char each) { return each != '\n'; }, ' ');
  Path copy = in_folder(job.work, "source.cu");
  const std::string name = replace_all(replace_all(replace_all(source, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n");
  context.engine.artifacts().provide_text(copy, fmt::format("#line 1 \"{}\"\n{}", name, text));
  job.hidden_flags.insert(job.hidden_flags.begin(), {"-iquote", folder_of(source)});
  return copy;
}

Path file_for_nvcc(const Context& context, NvccJob& job, const CompileSpec& spec) {
  const Path& source = spec.unit->path;
  if (spec.needs.without_notebook_line) return copy_without_notebook_line(context, job, source);
  return survives_nvcc(source) ? source : stand_in_for(context, job, source);
}

}  // namespace

CompileJob& CompileJobs::job_for(CompileSpec spec) {
  std::vector<CompileJob*>& variants = variants_[spec.unit];
  for (CompileJob* variant : variants) {
    if (variant->spec.all_flags() == spec.all_flags()) return *variant;
  }
  const Path& source = spec.unit->path;
  const std::string suffix = variants.empty() ? "" : fmt::format("-{}", variants.size() + 1);
  const std::string name = file_name_for(source) + suffix;
  CompileJob& job = jobs_.emplace_back(CompileJob{std::move(spec)});
  variants.push_back(&job);

  const std::optional<std::string> unlisted = flag_with_unlisted_files(driver_flags(job.spec));
  job.command = {
      .subject = suffix.empty() ? source : fmt::format("{} (variant {})", source, variants.size()),
      .output = in_folder(context_.layout.objects(), name + ".o"),
      .work = in_folder(context_.layout.work(), name),
      .is_heavy = uses_cccl(*job.spec.unit) || uses_torch(*job.spec.unit),
      .is_repeatable = !unlisted && !(kOnWindows && is_unrepeatable(*job.spec.unit)),
      .why_plain = unlisted ? *unlisted + " involves files that gpumake cannot list" : "",
      .would_fail_again = [&job](const std::string& output) { return correction_from(output, job.spec).has_value(); }};
  if (const auto plain = lessons_.plain_nvcc.find(job.spec.unit); plain != lessons_.plain_nvcc.end())
    job.command.why_plain = plain->second;
  for (const CompileSpec::Choice& choice : std::exchange(job.spec.choices, {}))
    context_.reporter.reason(job.command.subject, choice.flags, choice.why);

  const Node compiled = kOnWindows         ? add_windows_compile(context_, job)
                        : job.spec.is_cuda ? add_cuda_compile(job)
                                           : add_host_compile(job);
  job.done = context_.engine.finally({compiled}, [this, &job, compiled] { return conclude(job, compiled); });
  return job;
}

Node CompileJobs::add_host_compile(CompileJob& job) const {
  const Path& source = job.spec.unit->path;
  Strings argv = {context_.compiler().path};
  append(argv, job.spec.all_flags());
  append(argv, {"-c", as_argument(source), "-o", job.object()});
  Action action = context_.action("compile " + job.command.subject, argv, &job.command.log);
  action.inputs = {source};
  action.outputs = {{job.object(), true}};
  action.tools = context_.compiler().parts;
  store_failures(action, job.command.would_fail_again);
  action.cacheable = job.command.is_repeatable;
  // The compiler can turn a path that it was given into code in which nobody finds the path again.
  action.shared =
      std::ranges::none_of(argv, [here = current_folder()](const std::string& word) { return contains(word, here); });
  const bool is_binding = job.spec.unit
                              ->find_include([](std::string_view name) {
                                return starts_with_any(name, {"pybind11/", "nanobind/"});
                              })
                              .has_value();
  action.estimated_seconds = is_binding || job.command.is_heavy ? 6 : 0.8;
  action.estimated_memory = is_binding || job.command.is_heavy ? 700 << 20 : 200 << 20;
  if (uses_torch(*job.spec.unit)) {
    action.estimated_seconds = 25;
    action.estimated_memory = uint64_t{2500} << 20;
  }
  return context_.engine.add(std::move(action));
}

Node CompileJobs::add_cuda_compile(CompileJob& job) const {
  const CompileSpec& spec = job.spec;
  NvccJob& command = job.command;
  command.argv = nvcc_command(context_);
  append(command.argv, spec.nvcc_flags);
  for (const std::string& flag : spec.host_flags) append(command.argv, {"-Xcompiler", flag});
  // What nvcc would alter or does not know goes to the host compiler in a file, a whole group at a time to keep its
  // order.
  for (const Strings* group : {&spec.defines, &spec.folder_flags}) {
    const auto is_direct = [](const std::string& flag) {
      return survives_nvcc(flag) && !starts_with_any(flag, {"-iquote", "-idirafter"});
    };
    append(std::ranges::all_of(*group, is_direct) ? command.argv : command.hidden_flags, *group);
  }
  command.inputs = {file_for_nvcc(context_, command, spec)};
  append(command.argv, {"-c", as_argument(command.inputs.front()), "-o", command.output});
  if (!command.hidden_flags.empty()) {
    const Path file = command.inputs.emplace_back(in_folder(command.work, "flags.rsp"));
    context_.engine.artifacts().provide_text(file, response_file(command.hidden_flags));
    append(command.argv, {"-Xcompiler", "\"@" + file + "\""});
  }
  // nvcc runs the host compiler once even in a dry run.
  for (const Path& input : command.inputs) context_.engine.artifacts().put_on_disk(input);
  return add_nvcc_job(context_, command);
}

Nodes CompileJobs::conclude(CompileJob& job, Node compiled) {
  const bool succeeded = context_.engine.succeeded(compiled);
  const std::string log = std::exchange(job.command.log, "");
  if (!job.command.broken_assumption.empty()) {
    lessons_.plain_nvcc[job.spec.unit] = job.command.broken_assumption;
    lessons_.plan_again = true;
  } else if (const std::optional<UnitNeeds> correction = correction_from(log, job.spec)) {
    lessons_.needs[job.spec.unit].raise_to(*correction);
    lessons_.plan_again = true;
  } else if (succeeded || job.is_needed) {
    const Findings causes = succeeded ? Findings() : explain_compile_failure(context_, job.spec, log, surroundings_);
    // A file in the wrong encoding draws an error for every byte.
    if (causes.empty() || causes.front().id != "source/utf-16") context_.reporter.tool_output(in_users_terms(log));
    for (Finding cause : causes) {
      // ptxas names a line of a file that the user never sees.
      if (is_within(cause.location.file, job.command.work)) cause.location = {job.spec.unit->path};
      context_.reporter.finding(cause);
    }
    if (succeeded) job.symbols = read_object_symbols(job.object());
  }
  // A failure leaves other steps of the file running, and they still need the folder.
  if (succeeded && job.spec.is_cuda) context_.engine.artifacts().discard(job.command.work);
  return {compiled};
}

std::string CompileJobs::in_users_terms(std::string text) const {
  if (!contains(text, kStateFolder)) return text;

  for (const CompileJob& job : jobs_) {
    if (!contains(text, name_of(job.command.work))) continue;
    const Path& source = job.spec.unit->path;
    text = replace_all(text, job.object(), source);
    const std::string stem =
        in_folder(job.command.work, stem_of(job.command.inputs.empty() ? source : job.command.inputs.front()));
    for (const Arch& arch : job.spec.archs)
      text = replace_all(text, fmt::format("{}.compute_{}.ptx", stem, arch.text()), stem + ".ptx");
    text = replace_all(text, stem + ".ptx", source + " (as PTX)");
  }
  return text;
}

}  // namespace gpumake
