// Each old call is renamed to a small wrapper with the old parameters. Unlike an #if around the call, that works in a
// macro and in C, and evaluates each argument once.
#include <array>

#include "diagnosis/rule.h"

#include "rules/support/partial_repair.h"

namespace gpumake::rules::source_changed_signature {

struct Changed {
  std::string_view name;
  std::string_view wrapper;
  size_t old_arguments = 0;
  std::string_view definition;
};

// The parameters are those of cuda.h and cuda_runtime_api.h in 12.9 and in 13.0.
constexpr std::array kChanged = std::to_array<Changed>({
    {"cuCtxCreate", "createContextOnDevice", 3, R"(#ifndef CREATE_CONTEXT_ON_DEVICE_DEFINED
#define CREATE_CONTEXT_ON_DEVICE_DEFINED
#include <cuda.h>
static inline CUresult createContextOnDevice(CUcontext* made, unsigned int flags, CUdevice onDevice) {
#if CUDA_VERSION >= 13000
  return cuCtxCreate(made, 0, flags, onDevice);
#else
  return cuCtxCreate(made, flags, onDevice);
#endif
}
#endif
)"},
    {"cudaMemPrefetchAsync", "memPrefetchToDevice", 4, R"(#ifndef MEM_PREFETCH_TO_DEVICE_DEFINED
#define MEM_PREFETCH_TO_DEVICE_DEFINED
#include <cuda_runtime_api.h>
static inline cudaError_t memPrefetchToDevice(const void* memory, size_t bytes, int ordinal, cudaStream_t onStream) {
#if CUDART_VERSION >= 13000
  struct cudaMemLocation where = {ordinal == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, ordinal};
  return cudaMemPrefetchAsync(memory, bytes, where, 0, onStream);
#else
  return cudaMemPrefetchAsync(memory, bytes, ordinal, onStream);
#endif
}
#endif
)"},
    {"cudaMemAdvise", "memAdviseForDevice", 4, R"(#ifndef MEM_ADVISE_FOR_DEVICE_DEFINED
#define MEM_ADVISE_FOR_DEVICE_DEFINED
#include <cuda_runtime_api.h>
static inline cudaError_t memAdviseForDevice(const void* memory, size_t bytes, enum cudaMemoryAdvise advice, int ordinal) {
#if CUDART_VERSION >= 13000
  struct cudaMemLocation where = {ordinal == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, ordinal};
  return cudaMemAdvise(memory, bytes, advice, where);
#else
  return cudaMemAdvise(memory, bytes, advice, ordinal);
#endif
}
#endif
)"},
});

// Returns the calls that it edited.
NameUses fix(Case& c, Report& report, const Changed& changed, const NameUses& calls) {
  constexpr const char* kSummary = "call it through a wrapper that tests the version";
  NameUses edited;
  for (const NameUseIn& call : calls) {
    const Tokens all = call.file->all;
    if (call.token(1) != "(" || is_one_of(call.token(-1).text, {".", "->", "define"})) continue;
    const size_t close = closing_bracket(all, call.index + 1);
    const size_t given = arguments_at(all, call.index + 1).size();
    const bool lacks_stream = changed.name == "cudaMemPrefetchAsync" && given == 3;
    if (close == all.size() || (given != changed.old_arguments && !lacks_stream)) continue;
    report.fix(kSummary, {c.files().replace(call.token().text, changed.wrapper)});
    if (lacks_stream) report.fix(kSummary, {c.files().insert_after(all[close - 1].text, ", 0")});
    edited.push_back(call);
  }
  report.fix(kSummary, add_above(c, edited, std::string(changed.definition)));
  return edited;
}

// These gained a parameter for the edges' data, in front of the count. Null means ordinary edges.
const std::map<std::string, size_t> kEdgeDataPosition = {
    {"cudaGraphAddDependencies", 3},           {"cudaGraphRemoveDependencies", 3},    {"cudaGraphGetEdges", 3},
    {"cudaGraphNodeGetDependencies", 2},       {"cudaGraphNodeGetDependentNodes", 2}, {"cudaGraphAddNode", 3},
    {"cudaStreamUpdateCaptureDependencies", 2}};

constexpr std::string_view kEdgeDataMacro = R"(#include <cuda_runtime_api.h>
#ifndef ORDINARY_EDGES
#if CUDART_VERSION >= 13000
#define ORDINARY_EDGES 0,
#else
#define ORDINARY_EDGES
#endif
#endif
)";

// Also of `CHECK(function, a, b)`, where a macro makes the call.
std::vector<Tokens> arguments_for(const NameUseIn& call) {
  if (call.token(1) == "(") return arguments_at(call.file->all, call.index + 1);
  if (call.token(1) != "," || call.token(-1) != "(" || !call.token(-2).is_name()) return {};
  const std::vector<Tokens> all = arguments_at(call.file->all, call.index - 1);
  return all.empty() ? all : std::vector(all.begin() + 1, all.end());
}

void explain_edge_data(Case& c) {
  Messages errors = c.where([](const Message& each) { return each.is_error() && each.says("cudaGraphEdgeData"); });
  append(errors, c.where([](const Message& each) {
    const auto is_named = [&](const auto& entry) { return contains(each.text + each.detail, entry.first); };
    return each.says("too few arguments") && !each.says("cudaGraphEdgeData") &&
           std::ranges::any_of(kEdgeDataPosition, is_named);
  }));
  if (errors.empty()) return;
  Report& report = c.report(errors, "CUDA 13 gave this graph function a parameter for the edges' data");
  const CodeFiles files = units_behind(c, errors);
  NameUses edited;
  for (const auto& [name, position] : kEdgeDataPosition) {
    for (const NameUseIn& call : uses_to_repair(c, files, {name}, errors)) {
      const std::vector<Tokens> arguments = arguments_for(call);
      const size_t old_count =
          position + (is_one_of(name, {"cudaGraphAddNode", "cudaStreamUpdateCaptureDependencies"}) ? 2 : 1);
      if (arguments.size() != old_count || arguments[position].empty() ||
          arguments[position].front() == "ORDINARY_EDGES")
        continue;
      report.fix("pass none, from CUDA 13 on",
                 {c.files().insert_before(arguments[position].front().text, "ORDINARY_EDGES ")});
      edited.push_back(call);
    }
  }
  report.fix("pass none, from CUDA 13 on", add_above(c, edited, std::string(kEdgeDataMacro)));
  // A macro may hold the call, and count its arguments.
  report.unsafe();
}

// Where a file knows the new form too, only the compiler can tell which calls have the old one.
NameUses old_calls(Case& c, const Changed& changed, const CodeFiles& files, const Messages& messages) {
  NameUses calls = uses_to_repair(c, files, {std::string(changed.name)}, messages);
  const bool knows_new_form =
      std::ranges::any_of(files, [](const CodeFile* file) { return contains(file->text, "cudaMemLocation"); });
  std::erase_if(calls, [&](const NameUseIn& call) {
    const auto is_at_call = [&](const Message* message) {
      const uint32_t last_line = token_at(call.file->all, closing_bracket(call.file->all, call.index + 1)).line;
      return call.token().line <= message->location.line && message->location.line <= last_line &&
             c.file_of(*message) == call.file;
    };
    return knows_new_form && std::ranges::none_of(messages, is_at_call);
  });
  return calls;
}

void explain(Case& c) {
  explain_edge_data(c);
  const Messages messages = c.where([](const Message& message) {
    if (!message.is_error() || message.kind == Kind::kUndefinedSymbol) return false;
    const std::string all = message.text + message.detail;
    return (contains(all, "cudaMemLocation") && contains(all, "int")) || contains(all, "CUctxCreateParams") ||
           (contains(all, "cuCtxCreate") && message.says("argument")) ||
           (message.says_any({"no instance of overloaded", "incompatible type for argument"}) &&
            message.says_any({"cudaMemPrefetchAsync", "cudaMemAdvise"}));
  });
  if (messages.empty()) return;
  Report& report = c.report(messages, "CUDA 13 changed this function's parameters");
  report.claim(c.where([&](const Message& other) {
    return other.says("too few arguments") && std::ranges::count(messages, other.location, &Message::location) > 0;
  }));
  const CodeFiles files = units_behind(c, messages);
  NameUses edited;
  for (const Changed& changed : kChanged)
    append(edited, fix(c, report, changed, old_calls(c, changed, files, messages)));
  split_off_unedited(c, report, messages, edited);
}

void inspect(Case& c) {
  // A project that loads the driver itself has a cuCtxCreate of its own.
  if (c.cuda().value_or(Version()).major < 13 || !c.code().declarations_of("cuCtxCreate").empty()) return;
  for (const NameUseIn& call : unguarded_uses(c.compiled_files(), {"cuCtxCreate"})) {
    if (call.token(1) == "(" && arguments_at(call.file->all, call.index + 1).size() == 3)
      fix(c, c.report(call.location(), "cuCtxCreate takes four arguments from CUDA 13 on"), kChanged[0], {call});
  }
}

const Registered kRule({
    .id = "source/changed-signature",
    .cause = "In CUDA 13 cuCtxCreate takes a parameters argument, and cudaMemPrefetchAsync and cudaMemAdvise take a "
             "cudaMemLocation instead of a device number. cudaGraphAddDependencies and its kin take the edges' data.",
    .repair = "Write the new form under `#if CUDART_VERSION >= 13000` (CUDA_VERSION for the driver's API).",
    .avoid = "A cast; treating cudaCpuDeviceId as a device.",
    .explain = explain,
    .inspect = inspect,
});

}  // namespace gpumake::rules::source_changed_signature
