#include "nvcc/reuse/device_reuse.h"

#include "binary/elf.h"
#include "nvcc/host_side.h"
#include "nvcc/reuse/lowered_code.h"
#include "nvcc/reuse/own_functions.h"

namespace gpumake {
namespace {

class HostBlindHasher {
 public:
  Digest run(std::string_view text) {
    const std::string_view source = file_in(text.substr(0, text.find('\n')));
    for (bool in_source = false; !text.empty();) {
      const std::string_view stretch = text.substr(0, std::min(text.find("\n# "), text.size() - 1) + 1);
      text.remove_prefix(stretch.size());
      const std::string_view first_line = stretch.substr(0, stretch.find('\n'));
      const bool is_marker = is_line_marker(first_line);
      if (is_marker) in_source = file_in(first_line) == source;
      if (in_source) {
        own_code_ += stretch.substr(is_marker ? first_line.size() : 0);
      } else {
        take_own_code();
        hasher_.feed(stretch);
      }
    }
    take_own_code();
    return hasher_.digest();
  }

 private:
  static std::string_view file_in(std::string_view marker) {
    marker = marker.substr(0, marker.rfind('"'));
    return marker.substr(std::min(marker.find('"'), marker.size()));
  }

  void take(Tokens tokens) {
    for (const Token& token : tokens) hasher_.add(token.text);
  }

  // A pragma acts on what follows the function too.
  void take_directives(Tokens body) {
    bool in_directive = false;
    for (const Token& token : body) {
      if (token.starts_line) in_directive = token == "#";
      if (in_directive) hasher_.add(token.text);
    }
  }

  void take_own_code() {
    if (own_code_.empty()) return;
    const std::vector<Token> all = lex(own_code_);
    const Tokens tokens = all;
    size_t head = 0;
    for (size_t i = 0; i < tokens.size() && !is_lost_; ++i) {
      const Tokens before = tokens.subspan(head, i - head);
      const bool opens_body = tokens[i] == "{" && (has(before, "(") || has(before, "["));
      if (opens_body || tokens[i] == "(" || tokens[i] == "[") {
        const size_t open = std::exchange(i, closing_bracket(tokens, i));
        // A file is included inside it, and what follows cannot be told from the top level.
        is_lost_ = i == tokens.size();
        if (is_lost_ || !opens_body) continue;
        const Tokens body = tokens.subspan(open, i + 1 - open);
        take(before);
        is_plain_host_function(before, body) ? take_directives(body) : take(body);
        head = i + 1;
      } else if (is_one_of(tokens[i].text, {";", "{", "}"})) {
        take(tokens.subspan(head, i + 1 - head));
        head = i + 1;
      }
    }
    take(tokens.subspan(head));
    own_code_.clear();
  }

  Hasher hasher_;
  std::string own_code_;
  bool is_lost_ = false;
};

// The module id is part of some names.
std::string digest_of_lowered(const NvccStep& cicc) {
  Hasher hasher;
  const auto take = [&](std::string_view line) {
    if (is_line_marker(line) || line.empty()) return;
    for (size_t at = 0; (at = line.find(kLoweredLocal)) != std::string_view::npos;) {
      hasher.feed(line.substr(0, at + kLoweredLocal.size()));
      line.remove_prefix(std::min(line.find('_', at + kLoweredLocal.size()), line.size()));
    }
    hasher.add(line);
  };
  const bool read = read_in_lines(cicc.value_of("--gen_device_file_name"), take) &&
                    read_in_lines(cicc.value_of("--module_id_file_name"), take);
  // The stubs name every kernel and device variable too, whatever a toolkit leaves out of the other file.
  const std::optional<Digest> stubs = digest_ignoring_lines({cicc.value_of("--stub_file_name")});
  return read && stubs ? hasher.add(*stubs).digest().hex() : "";
}

class DeviceReuse final : public ActionHandler {
 public:
  DeviceReuse(Executor& executor, NvccStep cicc, Path source, const Action& action)
      : executor_(executor),
        cicc_(std::move(cicc)),
        source_(std::move(source)),
        command_(action.command),
        has_run_before_(executor.past(action.name) != nullptr),
        command_key_(key_of_command("device reuse 2", action, executor)) {}

  std::optional<Shortcut> on_miss() override {
    if (!has_run_before_) return std::nullopt;
    for (StoredResult& earlier : executor_.cache().results(key())) {
      if (earlier.output.empty() || !executor_.cache().has_blob(earlier.files.at(0).content) ||
          !change_in(earlier.manifest.inputs, command_, executor_.artifacts().files()).empty())
        continue;
      earlier_ = std::move(earlier);
      Shortcut shortcut{.how = "with the last PTX", .command = command_, .rests_on = earlier_.manifest.inputs};
      shortcut.command.argv.emplace_back(kFrontEndOnly);
      return shortcut;
    }
    return std::nullopt;
  }

  RunReview review(const ProcessResult& result, Origin origin) override {
    if (origin != Origin::kShortcut) return {};
    if (!result.ok() || digest_of_lowered(cicc_) != earlier_.output) return {.complaint = "the device code changed"};
    executor_.cache().restore_blob(earlier_.files[0], cicc_.value_of("-o"));
    return {};
  }

  void on_outcome(const ActionOutcome& outcome) override {
    if (outcome.origin != Origin::kRan || !outcome.result.ok() || !outcome.manifest) return;
    const Path ptx = cicc_.value_of("-o");
    // The optimiser's warnings would be lost, and names with line numbers would be stale.
    if (!outcome.result.output.empty() || contains(MappedFile(ptx).bytes(), kLoweredLocal)) return;
    executor_.cache().add_result(key(), {.output = digest_of_lowered(cicc_),
                                         .files = {{executor_.artifacts().digest(ptx)}},
                                         .manifest = *outcome.manifest});
  }

 private:
  Digest key() const {
    return Hasher().add(command_key_).add(digest_without_host_bodies(MappedFile(source_).bytes())).digest();
  }

  Executor& executor_;
  NvccStep cicc_;
  Path source_;
  Command command_;
  bool has_run_before_;
  Digest command_key_;
  StoredResult earlier_;  // Its output is the digest of the lowered code, and its file is the PTX.
};

}  // namespace

Digest digest_without_host_bodies(std::string_view preprocessed) { return HostBlindHasher().run(preprocessed); }

Digest key_of_command(std::string_view purpose, const Action& action, Executor& executor) {
  Hasher key;
  key.add(purpose).add(action.command.argv).add(action.also_keyed_on);
  key.add(executor.artifacts().identity(action.command.argv[0]));
  for (const Path& tool : action.tools) key.add(executor.artifacts().identity(tool));
  return key.digest();
}

std::optional<Path> source_of_reusable_ptx(const NvccStep& cicc) {
  const auto records_lines = [](const std::string& flag) {
    return flag.starts_with("-g") || contains(flag, "-line-info");
  };
  const auto source = std::ranges::find_if(cicc.inputs, [](const Path& input) { return input.ends_with(".ii"); });
  // For LTO, cicc does little but run its front end.
  if (!cicc.value_of("-o").ends_with(".ptx") || has(cicc.argv, "-olto") || source == cicc.inputs.end() ||
      std::ranges::any_of(cicc.argv, records_lines))
    return std::nullopt;
  return *source;
}

bool allow_device_reuse(Executor& executor, const NvccStep& cicc, Action& action) {
  const std::optional<Path> source = source_of_reusable_ptx(cicc);
  if (source) action.handlers.push_back(std::make_shared<DeviceReuse>(executor, cicc, *source, action));
  return source.has_value();
}

std::optional<Digest> digest_of_device_parts(const Paths& link_inputs) try {
  Hasher hasher;
  for (const Path& path : link_inputs) {
    const MappedFile file(path);
    if (!ElfFile::recognises(file.bytes())) {
      hasher.add(file.bytes());
      continue;
    }
    const ElfFile object(file.bytes());
    if (object.sections_named("__nv_relfatbin").empty()) return std::nullopt;
    for (const std::string_view name : {"__nv_relfatbin", "__nv_module_id", ".nv_fatbin"}) {
      hasher.add(name);
      for (const std::string_view section : object.sections_named(name)) hasher.add(section);
    }
  }
  return hasher.digest();
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace gpumake
