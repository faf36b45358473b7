// Runs the rules. `explain`, `check`, `fix` and a failed build differ only in the evidence that they bring.
#pragma once

#include "diagnosis/case.h"
#include "diagnosis/first_error.h"

namespace gpumake {

struct Diagnosis {
  Findings findings;                 // Root causes first.
  std::vector<Message> unexplained;  // Errors that no rule knows, in the log's order.
  bool shows_failure = false;
  std::optional<UnknownFailure> unknown_failure;  // Set when the log failed, and no finding says why.
};

// The project in the current folder, read when it is first asked for.
class LazyProject {
 public:
  // With a build command, the project is what that command would build. `depth` limits the search for its files.
  explicit LazyProject(std::string command = "", std::optional<int> depth = std::nullopt)
      : command_(std::move(command)), depth_(depth) {}
  UserProject& get();

 private:
  std::string command_;
  std::optional<int> depth_;
  std::unique_ptr<UserProject> project_;
};

// What the rules that have run on a case come to.
Diagnosis diagnosis_of(Case& evidence);
// Runs every stage on the case's log. The program and the web page both come through here.
Diagnosis explain_case(Case& evidence);
Diagnosis explain_log(const Log& log, LazyProject& project, LocalMachine& machine, const CaseOptions& options);
Findings inspect_project(LazyProject& project, LocalMachine& machine, const CaseOptions& options,
                         bool only_silent_faults = false);

// For one failed command of a build that gpumake ran here: from its output alone.
Findings causes_in(std::string_view output, const Strings& command);
// The first of those as one line, or empty.
std::string name_the_cause(std::string_view output, const Strings& command);

}  // namespace gpumake
