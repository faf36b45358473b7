// What the page's worker calls. Each answer is JSON, and is valid until the next call.
#include <emscripten.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "diagnosis/diagnose.h"
#include "diagnosis/rule.h"
#include "log/log_reader.h"
#include "report/json.h"
#include "toolchain/gpu_names.h"

namespace gpumake {
namespace {

const char* kept_for_caller(std::string answer) {
  static std::string kept;
  kept = std::move(answer);
  return kept.c_str();
}

std::string json_text(const nlohmann::json& json) {
  return json.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

CaseOptions options_from(const std::string& cuda, const std::string& gpu) {
  const CaseOptions options{Version::parse(cuda), gpu.empty() ? std::nullopt : arch_of_gpu(gpu)};
  if (!cuda.empty() && !options.cuda) throw Error("`" + cuda + "` is not a CUDA version. Write it like 13.0.");
  if (!gpu.empty() && !options.gpu)
    throw Error("The GPU `" + gpu + "` is not known. Give its compute capability, like 8.6.");
  return options;
}

std::string explanation_of(std::string_view text, const CaseOptions& options) {
  LogReader reader("", LogOrigin::kPasted);
  reader.feed(text);
  if (reader.saw_binary()) throw Error("This is not text. Give the output of the build, not a file that it made.");
  const Log log = reader.finish();
  UserProject none({});
  LocalMachine machine;
  Case evidence(
      log, [&]() -> UserProject& { return none; }, machine, options);
  return diagnosis_as_json(explain_case(evidence));
}

}  // namespace

// As `gpumake explain --format json` prints it, or {"refusal": ...}.
extern "C" EMSCRIPTEN_KEEPALIVE const char* explain(const char* log, size_t size, const char* cuda, const char* gpu) {
  try {
    return kept_for_caller(explanation_of({log, size}, options_from(cuda, gpu)));
  } catch (const std::exception& error) {
    return kept_for_caller(json_text({{"refusal", error.what()}}));
  }
}

extern "C" EMSCRIPTEN_KEEPALIVE const char* describe_rules() {
  nlohmann::json rules = nlohmann::json::array();
  for (const Rule& rule : all_rules()) {
    Strings superseded;
    for (const Rule& other : all_rules()) {
      const auto names_it = [&](std::string_view entry) { return names_rule(entry, other.id); };
      if (other.id != rule.id && std::ranges::any_of(rule.supersedes, names_it)) superseded.emplace_back(other.id);
    }
    rules.push_back({{"id", rule.id},
                     {"cause", rule.cause},
                     {"repair", rule.repair},
                     {"avoid", rule.avoid},
                     {"from_log", rule.explain != nullptr},
                     {"from_files", rule.inspect != nullptr},
                     {"supersedes", superseded}});
  }
  return kept_for_caller(json_text({{"version", GPUMAKE_VERSION}, {"rules", rules}}));
}

}  // namespace gpumake
