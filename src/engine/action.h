#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/hash.h"
#include "base/process.h"

namespace gpumake {

struct Output {
  Path path;
  // Others are intermediates: they are written from the cache only if a step that must run reads them.
  bool kept = false;
};

// A faster way to an action's outputs, which may turn out not to lead there. Then the action's own command runs.
struct Shortcut {
  std::string how;
  Command command;
  // Asked when the command has ended, with what it printed. It may put the last outputs in place.
  std::function<bool(const ProcessResult& result)> arrived;
};

// A command whose outputs depend only on what is listed here.
struct Action {
  std::string name;  // The same from one build to the next: "cicc sm_90 src/a.cu". Its first word is its kind.
  Command command;
  Paths inputs;  // Keyed by content.
  Paths tools;   // Keyed by size and time; argv[0] need not be listed.
  Strings also_keyed_on;
  std::vector<Output> outputs;

  // Where the command lists further inputs, and the folders that it searched for them.
  Path depfile;
  Paths search_folders;

  // A second key for `inputs` that ignores what cannot matter. Only a result that printed nothing is stored under it.
  // It is called with the inputs on disk, and may give up.
  std::function<std::optional<Digest>()> loose_inputs;
  // Asked when its turn has come; false skips it.
  std::function<bool()> needed;
  // Asked after a miss: how its command ended, if that has run already and left its outputs in place.
  std::function<std::optional<ProcessResult>()> ran_ahead;
  // Asked after a miss, with the inputs on disk.
  std::function<std::optional<Shortcut>()> shortcut;
  std::function<void()> on_start;
  // Asked after a successful run; false keeps the result out of the cache.
  std::function<bool()> would_repeat;
  // Called when the action's own command has succeeded and its outputs are stored.
  std::function<void(const std::string& output)> after_run;
  // Asked after a successful run; a complaint fails the action.
  std::function<std::optional<std::string>()> check;
  // Failures are stored only if this says so: one may be due to a full disk or a lack of memory.
  std::function<bool(const std::string& output)> remember_failure;
  // Gets the exit status and what the command printed, on a cache hit too.
  std::function<void(int status, const std::string& output)> on_result;

  bool cacheable = true;
  // Whether a remote cache may hold its result.
  bool shared = false;
  // Work done ahead on a guess. It gets only cores that would be idle.
  bool speculative = false;
  std::string purpose;  // Why it runs, if it is not cacheable.
  double timeout_seconds = 0;
  // Used until the action has been timed.
  double estimated_seconds = 0.1;
  uint64_t estimated_memory = 100 << 20;
  uint64_t estimated_memory_per_input_byte = 0;  // Counts where it gives more.
};

}  // namespace gpumake
