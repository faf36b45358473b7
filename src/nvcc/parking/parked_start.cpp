#include "nvcc/parking/parked_start.h"

#include "nvcc/parking/connection.h"

namespace gpumake {
namespace {

bool starts_as_parked(std::string_view input, const ParkedCompiler& parked) {
  return input.size() >= parked.split.start_size && digest_of(input.substr(0, parked.split.start_size)) == parked.start;
}

std::optional<ProcessResult> finish_front_end(const ParkedCompiler& parked, const Path& input, const Command& traced,
                                              const std::atomic<bool>& cancel) {
  std::optional<ProcessResult> result = run_copy({parked.socket, input}, traced, cancel);
  if (!result) return std::nullopt;
  result->output.insert(0, parked.printed);
  for (const Paths& names : parked.stand_ins) result->output = replace_all(result->output, names.at(0), names.at(1));
  return result;
}

}  // namespace

Wish wish_for(const Action& action, WishKind kind, const Path& source, Executor& executor) {
  const Command& command = action.command;
  Wish wish{kind, {}, source, command.argv, command.environment, action.inputs};
  for (const Path& input : action.inputs) wish.contents.push_back(executor.artifacts().digest(input));
  return wish;
}

std::optional<ProcessResult> finish_preprocessing(const ParkedCompiler& parked, const Path& source, const Path& output,
                                                  const Command& traced, const std::atomic<bool>& cancel) try {
  const std::string text = read_file(source);
  const std::optional<std::string> rest =
      starts_as_parked(text, parked) ? rest_of_source(text, parked.split) : std::nullopt;
  if (!rest) return std::nullopt;
  const CopyTask task{parked.socket, output + ".rest", output + ".rest.ii"};
  write_file(task.input, *rest);
  std::optional<ProcessResult> result = run_copy(task, traced, cancel);
  // Its messages would say that the rest was included.
  if (!result || !result->ok() || !result->output.empty()) return std::nullopt;

  const std::string written = read_file(task.output);
  const std::optional<RestOutput> made = output_of_rest(written, parked.split);
  const auto is_unsafe = [&](const Path& header) { return header == source || can_see_the_split(read_file(header)); };
  if (!made || std::ranges::any_of(made->headers, is_unsafe)) return std::nullopt;
  AtomicFile whole(output);
  whole.write(MappedFile(parked.written).bytes());
  whole.write(made->text);
  whole.commit();
  return result;
} catch (const Error&) {
  return std::nullopt;
}

ParkedStart::ParkedStart(ParkingLot& lot, Executor& executor, Action action, WishKind kind, Path source,
                         Strings more_flags)
    : lot_(lot),
      executor_(executor),
      action_(std::move(action)),
      kind_(kind),
      source_(std::move(source)),
      more_flags_(std::move(more_flags)) {
  action_.handlers.clear();
}

Digest ParkedStart::key_for(const Command& command, const std::vector<Digest>& contents) const {
  Hasher key;
  key.add(current_folder()).add(command.argv).add(action_.also_keyed_on);
  for (const auto& [name, value] : command.environment) key.add(name).add(value);
  for (size_t i = 1; i < contents.size(); ++i) key.add(contents[i]);
  return key.digest();
}

bool ParkedStart::is_likely() const {
  const PastAction* past = executor_.past(action_.name);
  return past != nullptr && lot_.parked(key_for(action_.command, past->inputs));
}

std::optional<WarmStart> ParkedStart::warm_start_for(const Command& command) {
  // A shortcut may put another input in the place of the action's.
  Command usual = command;
  Path input = action_.inputs.front();
  const Strings& own_words = action_.command.argv;
  const auto place = std::ranges::find(own_words, input);
  if (place != own_words.end()) std::swap(usual.argv.at(static_cast<size_t>(place - own_words.begin())), input);
  std::optional<ParkedCompiler> parked =
      lot_.parked(key_for(usual, wish_for(action_, kind_, source_, executor_).contents));
  if (!parked || parked->variables != FileView().all_variables() ||
      !starts_as_parked(try_read_file(input).value_or(""), *parked) ||
      !change_in(parked->rests_on, command, executor_.artifacts().files()).empty())
    return std::nullopt;

  WarmStart start{.rests_on = std::exchange(parked->rests_on, {}), .own_folder = lot_.folder()};
  start.finish = [parked = std::move(*parked), kind = kind_, input, output = action_.outputs.front().path](
                     const Command& traced, const std::atomic<bool>& cancel) {
    return kind == WishKind::kPreprocessor ? finish_preprocessing(parked, input, output, traced, cancel)
                                           : finish_front_end(parked, input, traced, cancel);
  };
  return start;
}

void ParkedStart::on_outcome(const ActionOutcome& outcome) {
  Wish wish = wish_for(action_, kind_, source_, executor_);
  if (kind_ == WishKind::kPreprocessor) {
    if (!outcome.result.ok() || !outcome.result.output.empty()) return;
    wish.output = executor_.artifacts().digest(action_.outputs.front().path);
  }
  wish.key = key_for(wish.command(), wish.contents);
  lot_.add(wish);
  if (more_flags_.empty()) return;
  append(wish.argv, more_flags_);
  wish.key = key_for(wish.command(), wish.contents);
  lot_.add(std::move(wish));
}

}  // namespace gpumake
