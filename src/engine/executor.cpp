#include "engine/executor.h"

#include <fmt/core.h>

#include "engine/depfile.h"

namespace gpumake {
namespace {

// Raise it when a change to gpumake could make stored results wrong.
constexpr std::string_view kKeyVersion = "gpumake action 1";
// Some of NVIDIA's tools exit with 0 after a short write, so below this no output is believed.
constexpr uint64_t kLeastFreeSpace = 256 << 10;
// Nor is one stored below this: the disk may have been full until another tool, failing, deleted its own output.
constexpr uint64_t kSafeFreeSpace = 128 << 20;
constexpr int kKilledStatus = 128 + 9;

Digest key_of(const PastAction& parts, std::string_view kind, const std::vector<Digest>& inputs) {
  Hasher key;
  key.add(kKeyVersion).add(parts.command).add(parts.tools).add(kind);
  for (const Digest& input : inputs) key.add(input);
  return key.digest();
}

}  // namespace

Executor::Executor(FileView& files, Cache& cache, History& history, const Path& output_folder, RemoteCache* remote)
    : files_(files),
      cache_(cache),
      history_(history),
      remote_(remote),
      output_folder_(output_folder),
      artifacts_(files, cache),
      manifests_(files, output_folder) {}

const PastAction* Executor::past(const std::string& action) const {
  const auto found = history_.find(action);
  return found == history_.end() ? nullptr : &found->second;
}

bool Executor::provide_past_input(const std::string& action, size_t index, const Path& path) {
  const PastAction* before = past(action);
  if (before == nullptr || index >= before->inputs.size() || !cache_.has_blob(before->inputs[index])) return false;
  artifacts_.take_from_cache({path}, {before->inputs[index]});
  return true;
}

PastAction Executor::parts_of(const Action& action) {
  PastAction parts;
  parts.command = Hasher().add(action.command.argv).add(action.also_keyed_on).add(action.inputs).digest();
  Hasher tools;
  tools.add(files_.identity(action.command.argv[0]));
  for (const Path& tool : action.tools) tools.add(tool).add(files_.identity(tool));
  parts.tools = tools.digest();
  for (const Path& input : action.inputs) parts.inputs.push_back(artifacts_.digest(input));
  return parts;
}

bool Executor::would_run_whole(const Action& action) {
  const PastAction parts = parts_of(action);
  return cache_.results(key_of(parts, "exact", parts.inputs)).empty() && !(action.shortcut && action.shortcut());
}

std::optional<int> Executor::look_up(const Action& action, Attempt& attempt) {
  attempt.parts = parts_of(action);
  attempt.key = key_of(attempt.parts, "exact", attempt.parts.inputs);

  if (!action.cacheable) {
    if (!action.speculative) files_.mark_incomplete();
    attempt.why = action.purpose.empty() ? "its result cannot be cached" : action.purpose;
  } else if (const std::optional<int> status = take_stored(action, attempt.key, attempt)) {
    return status;
  }
  for (const Path& input : action.inputs) artifacts_.put_on_disk(input);
  if (const std::optional<Digest> loose =
          action.cacheable && action.loose_inputs ? action.loose_inputs() : std::nullopt) {
    attempt.loose_key = key_of(attempt.parts, "loose", {*loose});
    if (const std::optional<int> status = take_stored(action, *attempt.loose_key, attempt)) return status;
  }
  if (const std::optional<ProcessResult> ended = action.ran_ahead ? action.ran_ahead() : std::nullopt)
    return finish(action, attempt, *ended) ? 0 : 1;
  if (attempt.why.empty()) attempt.why = why_different(action, attempt.parts);
  artifacts_.make_way_for(action.outputs);
  if (!action.depfile.empty()) {
    remove_path(action.depfile);
    make_folders(folder_of(action.depfile));
  }
  manifests_.look_ahead(action.search_folders);
  for (const Path& input : action.depfile.empty() ? Paths() : action.inputs) {
    if (!artifacts_.is_intermediate(input)) manifests_.look_ahead({folder_of(input)});
  }
  attempt.start = files_.now();
  if (take_remote(action, attempt)) return 0;
  if (action.shortcut && action.cacheable) attempt.shortcut = action.shortcut();
  return std::nullopt;
}

bool Executor::take_remote(const Action& action, Attempt& attempt) {
  if (remote_ == nullptr || !action.shared || !action.cacheable) return false;
  std::optional<StoredResult> result = remote_->fetch(action, artifacts_, manifests_);
  if (!result) return false;
  for (const Output& output : action.outputs) {
    const std::optional<StoredFile> file = artifacts_.take_from_disk(output);
    if (!file) return false;
    result->files.push_back(*file);
  }
  attempt.origin = Origin::kRemoteCache;
  store(action, attempt, *result);
  remember(action, attempt, *result);
  return true;
}

void Executor::store(const Action& action, const Attempt& attempt, const StoredResult& result) {
  cache_.add_result(attempt.key, result);
  if (result.status != 0) return;
  if (attempt.loose_key && attempt.origin != Origin::kLocalCache && result.output.empty())
    cache_.add_result(*attempt.loose_key, result);
  if (remote_ != nullptr && action.shared && attempt.origin != Origin::kRemoteCache)
    remote_->offer(action, result, artifacts_, manifests_);
}

void Executor::count(const Action& action, Origin origin) {
  if (action.speculative) {
    done_ahead_.emplace(action.name, origin);
    return;
  }
  if (const auto ahead = done_ahead_.extract(action.name)) origin = std::max(origin, ahead.mapped());
  Statistics::Counts& counts = cache_.counts().steps[action.name.substr(0, action.name.find(' '))];
  ++(origin == Origin::kLocalCache    ? counts.local
     : origin == Origin::kRemoteCache ? counts.remote
     : origin == Origin::kShortcut    ? counts.shortened
                                      : counts.ran);
}

std::optional<int> Executor::take_stored(const Action& action, const Digest& key, Attempt& attempt) {
  for (const StoredResult& result : cache_.results(key)) {
    if (result.files.size() != (result.status == 0 ? action.outputs.size() : 0)) continue;
    std::string change = action.depfile.empty() ? "" : manifests_.change_in(result.manifest);
    for (size_t i = 0; i < result.files.size() && change.empty(); ++i) {
      if (!artifacts_.is_available(action.outputs[i], result.files[i])) change = "its output has left the cache";
    }
    if (!change.empty()) {
      if (attempt.why.empty()) attempt.why = change;
      continue;
    }
    for (size_t i = 0; i < result.files.size(); ++i) artifacts_.take_from_cache(action.outputs[i], result.files[i]);
    attempt.origin = Origin::kLocalCache;
    if (key != attempt.key) store(action, attempt, result);
    remember(action, attempt, result);
    return result.status;
  }
  return std::nullopt;
}

std::string Executor::why_different(const Action& action, const PastAction& now) const {
  const PastAction* before = past(action.name);
  if (before == nullptr) return "it has not run before";
  if (before->command != now.command) return "its command changed";
  if (before->tools != now.tools) return "a tool or library changed";
  for (size_t i = 0; i < std::min(now.inputs.size(), before->inputs.size()); ++i) {
    const Path& input = action.inputs[i];
    if (before->inputs[i] != now.inputs[i])
      return (is_within(input, output_folder_) ? name_of(input) : input) + " changed";
  }
  return "its last result is not in the cache";
}

void Executor::remember(const Action& action, const Attempt& attempt, const StoredResult& result) {
  PastAction& before = history_[action.name];
  before = {attempt.parts.command, attempt.parts.tools, attempt.parts.inputs, before.seconds, before.memory};
  count(action, attempt.origin);
  if (action.on_result) action.on_result(result.status, result.output);
}

std::optional<Manifest> Executor::manifest_of(const Action& action, const Attempt& attempt) {
  for (const Path& input : action.inputs) {
    if (!artifacts_.is_intermediate(input) && !files_.steady_since(input, attempt.start)) return std::nullopt;
  }
  if (action.would_repeat && !action.would_repeat()) return std::nullopt;
  if (action.depfile.empty()) return Manifest();
  const std::optional<std::string> listed = try_read_file(action.depfile);
  if (!listed) return std::nullopt;
  Paths read = parse_depfile(*listed);
  // What the build itself made is either a listed input or the command's own scratch file.
  std::erase_if(read, [&](const Path& path) {
    return is_within(path, output_folder_) && (artifacts_.is_intermediate(path) || !exists(path));
  });
  return manifests_.record(read, action.search_folders, attempt.start);
}

bool Executor::finish(const Action& action, Attempt& attempt, ProcessResult result) {
  attempt.origin = attempt.shortcut ? Origin::kShortcut : Origin::kRan;
  const auto fail = [&](const std::string& complaint) {
    result.output += complaint + "\n";
    result.status = result.ok() ? 1 : result.status;
  };
  const std::string tool = name_of(action.command.argv[0]);
  const uint64_t space = free_space(output_folder_);
  const bool could_not_write = !result.ok() && (contains(result.output, "No space left on device") ||
                                                contains(result.output, "Disk quota exceeded") ||
                                                (space < kSafeFreeSpace && contains(result.output, "writing")));
  if (space < kLeastFreeSpace || could_not_write) {
    for (const Output& output : action.outputs) artifacts_.remove(output);
    throw Error(fmt::format("the disk that holds {} is full", output_folder_),
                "Free some space, or build elsewhere with --out.");
  }
  if (result.timed_out) {
    fail(fmt::format("{} gave no answer in {} s", tool, action.timeout_seconds));
  } else if (result.status > 128 && result.status < 160) {
    fail(fmt::format("{} was ended by signal {}{}", tool, result.status - 128,
                     result.status == kKilledStatus ? "; if memory ran out, try -j1" : ""));
  }
  if (const std::optional<std::string> complaint = result.ok() && action.check ? action.check() : std::nullopt)
    fail(*complaint);

  StoredResult stored;
  for (const Output& output : action.outputs) {
    if (!result.ok()) break;
    const std::optional<StoredFile> file = artifacts_.take_from_disk(output);
    if (file) stored.files.push_back(*file);
    if (!file) fail(fmt::format("{} did not write {}", tool, output.path));
  }
  if (!result.ok()) {
    stored.files.clear();
    for (const Output& output : action.outputs) artifacts_.remove(output);
  }
  stored.status = result.status;
  stored.output = std::move(result.output);
  if (action.cacheable && (result.ok() || (action.remember_failure && action.remember_failure(stored.output)))) {
    if (std::optional<Manifest> manifest = space < kSafeFreeSpace ? std::nullopt : manifest_of(action, attempt)) {
      stored.manifest = std::move(*manifest);
      store(action, attempt, stored);
      if (result.ok() && !attempt.shortcut && action.after_run) action.after_run(stored.output);
    } else {
      files_.mark_incomplete();
    }
  }
  if (result.ok() && !attempt.shortcut)
    std::tie(history_[action.name].seconds, history_[action.name].memory) =
        std::pair(result.seconds, result.peak_memory);
  remember(action, attempt, stored);
  return result.ok();
}

}  // namespace gpumake
