#include "diagnosis/rule.h"

#include "rules/support/library_headers.h"
#include "rules/support/partial_repair.h"

namespace gpumake::rules::source_thrust_missing_include {

// Empty unless the message is about a name that one of Thrust's headers has.
std::string missing_name(Case& c, const Message& message) {
  if (!message.is_error()) return "";
  std::string name;
  if (message.kind == Kind::kNoMember && matches(message.scope, R"(^(thrust)(?:::.*(?:cuda|cuda_cub|system|_NS))?$)")) {
    name = message.subject;
  } else if (message.says("name followed by \"::\"")) {
    name = captured(message.detail, R"(\bthrust::(placeholders|random|cuda)::)");
  } else if (message.kind == Kind::kUndeclared && !thrust_header_for(message.subject).empty()) {
    const CodeFile* file = c.file_of(message);
    if (file != nullptr && contains(file->text, "using namespace thrust;") &&
        file->include_line(thrust_header_for(message.subject)).empty())
      name = message.subject;
  }
  return thrust_header_for(name).empty() ? "" : name;
}

void explain(Case& c) {
  const Messages messages = c.where([&](const Message& message) { return !missing_name(c, message).empty(); });
  if (messages.empty()) return;
  const std::string first = missing_name(c, *messages.front());
  Report& report = c.report(messages, fmt::format("thrust::{} needs <{}>, which another header used to bring in", first,
                                                  thrust_header_for(first)));
  std::map<std::string, Messages> by_header;
  const auto lacks_header = [&](const Message& message) {
    const CodeFile* file = c.file_of(message);
    return file != nullptr && file->include_line(thrust_header_for(missing_name(c, message))).empty();
  };
  for (const Message* message : messages) {
    if (lacks_header(*message)) by_header[thrust_header_for(missing_name(c, *message))].push_back(message);
  }
  for (const auto& [header, own] : by_header)
    report.fix("include it", add_above(c, places_of(c, own), fmt::format("#include <{}>\n", header), "thrust/"));
  // A bare name may have meant something else.
  if (std::ranges::count(messages, Kind::kUndeclared, &Message::kind) > 0) report.unsafe();
  split_off_unmended(c, report, messages, lacks_header);
  report.claim(
      c.where([&](const Message& other) { return other.is_error() && other.location == messages.front()->location; }));
}

const Registered kRule({
    .id = "source/thrust-missing-include",
    .cause = "The code relied on one Thrust header including another, and a newer Thrust no longer does.",
    .repair = "Include the header of each Thrust name that the file uses.",
    .avoid = "Switching to std::, which cannot read device memory.",
    .explain = explain,
    .supersedes = {"source/thrust-removed-functor", "source/missing-standard-include"},
});

}  // namespace gpumake::rules::source_thrust_missing_include
