#include "rules/torch/port.h"
#include "rules/torch/python_names.h"
#include "rules/torch/torch_build.h"

namespace gpumake::rules::torch::api_removed {

constexpr Version kAnyRelease = {1000, 0};

// What a message shows to be gone.
struct Removal {
  std::string name;
  Version gone;
  const RemovedName* row = nullptr;
};

std::optional<Removal> removed_name_in(const Message& message) {
  if (message.subject == "THCState") return Removal{message.subject, kThcGone};
  const bool is_in_torch = is_one_of(message.scope, {"at", "torch"});
  const bool is_in_context = message.scope.ends_with("Context");
  std::string name = message.subject.starts_with("torch::") ? "at" + message.subject.substr(5) : message.subject;
  if (message.kind == Kind::kNoMember)
    name = (is_in_torch ? "at::" : is_in_context ? "at::globalContext()." : "?") + name;
  const RemovedName* row = find_removed_name(Api::kTorch, name == "at::linalg" ? name + "::" : name);
  if (row == nullptr) return std::nullopt;
  return Removal{is_in_torch ? message.scope + "::" + message.subject : message.subject, row->gone, row};
}

// g++ names the arguments' types in the message, and nvcc below it.
bool is_about_old_factory(const Message& message) {
  constexpr std::string_view kFactory = "(?:zeros|ones|empty|randn?)";
  if (message.kind == Kind::kNoMember)
    return message.scope.ends_with("DeprecatedTypeProperties") &&
           matches(message.subject, fmt::format("^(?:tensor|{})$", kFactory));
  return matches(message.text, fmt::format(R"(\b{}\b)", kFactory)) &&
         matches(message.text + message.detail, R"(\((?:const )?at::DeprecatedTypeProperties ?&?,)");
}

std::optional<Removal> removal_in(const Message& message) {
  if (!message.is_error()) return std::nullopt;
  if (message.says("DeprecatedTypeProperties") && message.says("ScalarType") && message.says("conver"))
    return Removal{std::string(kTypeInDispatch), kDispatchNeedsScalarType};
  if (is_about_old_factory(message)) return Removal{std::string(kTypeBeforeSizes), kFactoriesTakeOptions};
  if (message.kind == Kind::kUndeclared || message.kind == Kind::kNoMember) return removed_name_in(message);
  const RemovedName* row =
      message.kind == Kind::kMissingHeader ? find_removed_name(Api::kTorchHeader, message.subject) : nullptr;
  return row == nullptr ? std::nullopt : std::optional(Removal{message.subject, row->gone, row});
}

// glog has CHECK_EQ, and Lua's Torch has THC.h.
bool is_about_pytorch(Case& c, const Message& message) {
  const std::optional<Removal> removal = removal_in(message);
  if (!removal) return false;
  const bool is_telling = !matches(removal->name, R"(^(?:D?CHECK_|TH\w*\.h$|TH(?:Min|Max)$))");
  return is_telling || is_torch_log(c.log) || !TorchSources(c, units_behind(c, {&message}), {}).files().empty();
}

Strings names_in(const Breakages& breakages) {
  Strings names;
  for (const Breakage& each : breakages) add_once(names, each.name);
  return names;
}

std::string advice_without_edit(Version gone) {
  return fmt::format(
      "The code was written for a PyTorch before {}. Look for a newer release of it, or port it: run `gpumake fix "
      "--unsafe` in its folder, or put that before your command, as in `gpumake fix --unsafe -- pip install PACKAGE`.",
      gone.text());
}

void offer(Report& report, const Port& port) {
  if (port.ported.empty()) return;
  std::set<Path> files;
  for (const Breakage& each : port.ported) files.insert(each.place.file->path);
  const std::string where = files.size() == 1 ? *files.begin() : fmt::format("{} files", files.size());
  const Strings names = names_in(port.ported);
  for (const std::string& name : names) {
    const Breakage& first = *std::ranges::find(port.ported, name, &Breakage::name);
    const auto count = std::ranges::count(port.ported, name, &Breakage::name);
    report.note(
        fmt::format("{} gives way to {}{}", name, first.cure, count > 1 ? fmt::format(", in {} places", count) : ""),
        first.place.location());
  }
  report.advise("Run `gpumake fix`, which ports every use at once. The result builds on PyTorch 1.13 and later.")
      .fix(fmt::format("port {} in {}", in_words(names, 4), where), port.edits);
}

std::string about_obstacles(const Breakages& obstacles) {
  return fmt::format("the code uses {}, which PyTorch {} and later lack, and no edit can stand in for that",
                     in_words(names_in(obstacles), 4), obstacles.front().gone.text());
}

void advise_on(Report& report, const Breakages& obstacles) {
  Strings cures;
  for (const Breakage& each : obstacles) add_once(cures, each.cure);
  report.at(obstacles.front().place.location())
      .advise(fmt::format("{} Or use a newer release of the project, or an older PyTorch.", join(cures, " ")));
}

Version release_of_torch(Case& c) { return installed_torch(c) ? installed_torch(c)->release : kAnyRelease; }

void inspect_sources(Case& c) {
  const TorchSources sources(c, c.compiled_files(), {});
  if (sources.files().empty()) return;
  const Port port = plan_port(c, sources, release_of_torch(c));
  if (!port.ported.empty()) {
    const Version last = std::ranges::max(port.ported, {}, &Breakage::gone).gone;
    Report& report =
        c.report(port.ported.front().place.location(),
                 fmt::format("PyTorch {} and later lack {}", last.text(), in_words(names_in(port.ported), 4)));
    offer(report, port);
    doubt_without_torch(c, report);
  }
  if (!port.obstacles.empty()) {
    Report& report = c.report(Location(), about_obstacles(port.obstacles));
    advise_on(report, port.obstacles);
    doubt_without_torch(c, report);
  }
}

void explain_sources(Case& c) {
  const Messages messages = c.where([&](const Message& message) { return is_about_pytorch(c, message); });
  if (messages.empty()) return foresee(c, inspect_sources);
  Strings names;
  Version last;
  for (const Message* message : messages) {
    add_once(names, removal_in(*message)->name);
    last = std::max(last, removal_in(*message)->gone);
  }
  const CodeFiles failed = units_behind(c, messages);
  CodeFiles files = failed;
  for (const CodeFile* file : failed.empty() ? CodeFiles() : c.compiled_files()) add_once(files, file);
  const TorchSources sources(c, files, messages);
  Port port = plan_port(c, sources, std::max(last, release_of_torch(c)));
  std::erase_if(port.obstacles, [&](const Breakage& each) { return !has(failed, each.place.file); });
  if (!port.obstacles.empty())
    return advise_on(c.report(messages, about_obstacles(port.obstacles)).with_follow_ons(), port.obstacles);

  Report& report = c.report(messages, fmt::format("PyTorch {} and later lack {}", last.text(), in_words(names, 4)));
  const RemovedName* row = removal_in(*messages.front())->row;
  const bool needs_person = row != nullptr && row->manner == RemovedName::Manner::kAdvice;
  report.with_follow_ons().advise(needs_person ? fmt::format("{} Or use an older PyTorch.", row->now)
                                               : advice_without_edit(removal_in(*messages.front())->gone));
  offer(report, port);
  // g++ puts a macro's error in PyTorch's header.
  if (!port.ported.empty() && c.file_of(*messages.front()) == nullptr) report.at(port.ported.front().place.location());
}

// These still exist, but PyTorch's main headers no longer include theirs.
void explain_lost_includes(Case& c) {
  std::map<std::string_view, Messages> by_header;
  for (const Message* message : c.where(&Message::is_error)) {
    const bool is_unknown_name = message->kind == Kind::kUndeclared ||
                                 (message->kind == Kind::kNoMember && matches(message->scope, "^(?:at|c10)::cuda$"));
    const std::string_view header = is_unknown_name ? header_that_declares(message->subject) : "";
    if (!header.empty() && is_torch_log(c.log)) by_header[header].push_back(message);
  }
  for (const auto& [header, messages] : by_header) {
    Report& report = c.report(messages, fmt::format("{} needs <{}>, which PyTorch's other headers used to bring in",
                                                    messages.front()->subject, header));
    report.with_follow_ons().advise(fmt::format("Include <{}>.", header));
    report.fix("include it", add_above(c, places_of(c, messages), fmt::format("#include <{}>\n", header)));
  }
}

void explain(Case& c) {
  explain_python_names(c);
  explain_sources(c);
  explain_lost_includes(c);
}

void inspect(Case& c) {
  inspect_sources(c);
  inspect_python_names(c);
}

const Registered kRule({
    .id = "python/torch-api-removed",
    .cause = "The code uses something that PyTorch has removed: the TH and THC headers and their functions, AT_CHECK, "
             "a tensor's type() in a dispatch macro, torch._six or torch.utils.ffi.",
    .repair = "Use a newer release of the package, or port it with `gpumake fix`, or use the older PyTorch that it "
              "names.",
    .avoid = "Copying the old headers into PyTorch; stream 0 for the current stream; scalar_type() where type() gives "
             "a new tensor its device; assert for AT_CHECK.",
    .explain = explain,
    .inspect = inspect,
    .supersedes = {"source/*", "deps/*", "python/torch-version-mismatch"},
    .leads_to = R"(['"](?:state|scalar_t)['"])",
});

}  // namespace gpumake::rules::torch::api_removed
