#include "watch/preparation.h"

#include "base/preload.h"
#include "base/system.h"
#include "engine/traced_inputs.h"
#include "nvcc/parking/connection.h"
#include "nvcc/parking/parked_start.h"
#include "nvcc/reuse/precompiled_start.h"
#include "parker/protocol.h"

namespace gpumake {
namespace {

// About what Thrust's and PyTorch's headers take.
constexpr uint64_t kPreprocessorMemory = 100 << 20;
constexpr uint64_t kMemoryPerByteOfHeaders = 130;

std::string text_from_cache(const Digest& content, Cache& cache, const Path& scratch) {
  cache.restore_blob({content}, scratch);
  std::string text = read_file(scratch);
  remove_path(scratch);
  return text;
}

PrecompiledHeaders headers_for(const Wish& wish, Cache& cache) {
  return {cache, wish.key, wish.command(), wish.inputs.front()};
}

}  // namespace

std::optional<InputStart> start_of_input(const Wish& wish, Cache& cache, const Path& scratch) try {
  if (wish.kind == WishKind::kPreprocessor) {
    const std::string source = read_file(wish.inputs.front());
    if (digest_of(source) != wish.contents.front() || has(wish.argv, "-Wunused-macros")) return std::nullopt;
    const std::optional<SourceSplit> split = split_source(source, text_from_cache(wish.output, cache, scratch));
    if (!split) return std::nullopt;
    return InputStart{*split, digest_of(source.substr(0, split->start_size)), start_of_source(source, *split)};
  }
  std::string text = text_from_cache(wish.contents.front(), cache, scratch);
  text.resize(wish.kind == WishKind::kFrontEnd ? end_of_libraries(text)
                                               : split_after_headers(text).value_or(CodeSplit()).start_size);
  if (text.empty()) return std::nullopt;
  return InputStart{{text.size()}, digest_of(text), std::move(text)};
} catch (const Error&) {
  return std::nullopt;
}

Preparation::Preparation(Wish wish, InputStart start, const ParkingLot& lot, Cache& cache, const std::string& name)
    : wish_(std::move(wish)),
      start_text_(std::move(start.text)),
      lot_(lot),
      cache_(cache),
      folder_(in_folder(lot.folder(), name)),
      parked_{.socket = name,
              .variables = FileView().all_variables(),
              .split = std::move(start.split),
              .start = start.content} {
  if (wish_.kind != WishKind::kHostCompile) return;
  precompiled_key_ = headers_for(wish_, cache_).key_for(start_text_);
  FileView files;
  if (!headers_for(wish_, cache_).find(precompiled_key_, files)) return;
  state_ = State::kDone;
  start_text_ = std::string();
}

Preparation::~Preparation() {
  lot_.withdraw(wish_.key);
  is_cancelled_ = true;
  if (thread_.joinable()) thread_.join();
  remove_path(folder_);
}

bool Preparation::still_serves(FileView& files) const {
  if (state_ != State::kDone) return state_ == State::kRunning;
  if (wish_.kind == WishKind::kHostCompile) return headers_for(wish_, cache_).find(precompiled_key_, files).has_value();
  return !has_ended_ && change_in(parked_.rests_on, wish_.command(), files).empty();
}

uint64_t Preparation::memory() const {
  if (wish_.kind == WishKind::kHostCompile) return 0;  // It does not stay.
  if (state_ == State::kRunning) return expected_memory();
  return state_ == State::kDone ? parked_memory_ : 0;
}

uint64_t Preparation::expected_memory() const {
  return wish_.kind == WishKind::kPreprocessor ? kPreprocessorMemory
                                               : kMemoryPerByteOfHeaders * parked_.split.start_size;
}

// A build empties its work folder, so the compiler gets a file of its own for each one there.
Command Preparation::command_to_park() {
  Command command = wish_.command();
  Environment& variables = command.environment;
  preload_last(parker_library(), command);
  variables[parker::kSocketVariable] = parked_.socket;
  const Path start = variables[parker::kStartVariable] = own(name_of(wish_.inputs.front()));
  write_file(start, start_text_);

  if (wish_.kind == WishKind::kPreprocessor) {
    variables[parker::kSourceVariable] = wish_.inputs.front();
    parked_.written = variables[parker::kOutputVariable] = own("written");
    *(std::ranges::find(command.argv, "-o") + 1) = parked_.written;
    write_file(own("rehearsed"), read_file(wish_.inputs.front()));
    return command;
  }
  for (size_t i = 0; i < wish_.inputs.size(); ++i) {
    const Path stand_in = own(name_of(wish_.inputs[i]));
    if (i > 0) cache_.restore_blob({wish_.contents[i]}, stand_in);
    std::ranges::replace(command.argv, wish_.inputs[i], stand_in);
    parked_.stand_ins.push_back({stand_in, wish_.inputs[i]});
  }
  return command;
}

void Preparation::begin() try {
  make_folders(folder_);
  if (wish_.kind == WishKind::kHostCompile) {
    write_file(own("start.h"), start_text_);
    command_ = headers_for(wish_, cache_).command_to_precompile(own("start.h"));
  } else {
    command_ = command_to_park();
  }
  start_text_ = std::string();
  command_.environment["TMPDIR"] = folder_;
  begun_ns_ = file_clock_ns();
  thread_ = std::thread([this, traced = tracing_.traced(command_)] { run(traced); });
  state_ = State::kRunning;
} catch (const Error&) {
  state_ = State::kFailed;
}

void Preparation::run(const Command& command) {
  std::string printed;
  const auto look_for_stop = [&](std::string_view piece) {
    if (has_stopped_) return;
    printed += piece;
    const std::string_view mark = parker::kParkedMark;
    const size_t at = printed.rfind(mark);
    if (at == std::string::npos || !printed.ends_with('\n')) return;
    parked_.printed = printed.substr(0, at);
    parked_memory_ = static_cast<uint64_t>(to_int(trim(printed.substr(at + mark.size()))).value_or(0)) << 10;
    has_stopped_ = true;
  };
  result_ = run_process(command, {.cancel = &is_cancelled_, .on_output = look_for_stop});
  has_ended_ = true;
}

void Preparation::look_in() {
  if (state_ != State::kRunning || (!has_stopped_ && !has_ended_)) return;
  try {
    const bool has_worked = wish_.kind == WishKind::kHostCompile ? store_precompiled() : offer_parked();
    state_ = has_worked ? State::kDone : State::kFailed;
  } catch (const Error&) {
    state_ = State::kFailed;
  }
  is_cancelled_ = state_ == State::kFailed;
}

std::optional<Manifest> Preparation::manifest_so_far() {
  FileView files;
  const Command as_built = wish_.command();
  const TracedRun traced{.command = as_built, .start = {.clock_ns = begun_ns_}, .own_folders = {folder_}};
  tl::expected<Manifest, std::string> manifest = manifest_from(tracing_.read(), traced, files);
  if (!manifest) return std::nullopt;
  return std::move(*manifest);
}

bool Preparation::offer_parked() {
  const std::optional<Manifest> manifest = has_ended_ ? std::nullopt : manifest_so_far();
  if (!manifest) return false;
  parked_.rests_on = manifest->inputs;
  if (wish_.kind == WishKind::kPreprocessor && !passes_rehearsal()) return false;
  lot_.offer(wish_.key, parked_);
  return true;
}

// It must make of the last build's source exactly what that build's preprocessor made.
bool Preparation::passes_rehearsal() {
  const auto is_unsafe_header = [](const FoundInput& input) {
    return input.use == InputUse::kRead && can_see_the_split(read_file(input.name));
  };
  if (!parked_.printed.empty() || std::ranges::any_of(parked_.rests_on, is_unsafe_header)) return false;
  Tracing unread;
  const Path output = own("rehearsal");
  const bool is_same =
      finish_preprocessing(parked_, own("rehearsed"), output, unread.traced(command_), is_cancelled_) &&
      digest_of_file(output) == wish_.output;
  remove_path(output);
  return is_same;
}

bool Preparation::store_precompiled() {
  const std::optional<Manifest> manifest = manifest_so_far();
  if (manifest) headers_for(wish_, cache_).store(precompiled_key_, own("start.h"), result_, *manifest);
  remove_path(folder_);
  cache_.trim();
  return manifest.has_value();
}

}  // namespace gpumake
