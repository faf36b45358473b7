// Messages that name their own cause, as rows of a table: how each is known, what it means, and the way out.
#pragma once

#include <span>

#include "rules/python/support/python_log.h"

namespace gpumake {

// The two texts may hold {1} to {3}, the pattern's groups, and these:
//   {package}  the package that was being built, or else the innermost one in the traceback
//   {install}  `python -m pip install`, as this environment spells it; likewise {uninstall}
//   {cuda_torch}  the command that installs a PyTorch for CUDA
//   {remark}   what else to know of {package}, with a space in front; or nothing
//   {again OPTIONS}  a phrase to put after "Run": the failed install, with these options and NAME=VALUE settings
//   {fitted}   the same, with a toolkit and a compiler that fit PyTorch
//   {rebuild}  such a phrase, which builds {package} afresh; likewise {reinstall} and {upgrade}
struct KnownMessage {
  std::string_view holding;  // In one line.
  std::string_view pattern;  // Must be found in that line and the next few. May be empty.
  std::string_view finding;
  std::string_view advice;
  Confidence confidence = kCertain;
  std::string_view package = {};  // Where the message is one package's own.
  std::string_view before = {};   // Must be found in the few lines before, which quote the code that failed.
};

// The text with its fields filled in for the message.
std::string with_fields_filled(const Case& c, const Message& message, const KnownMessage& row, std::string_view text);

// Reports the earliest message that a row fits, and claims those that any row fits. Null when there is none.
Report* report_known(Case& c, std::span<const KnownMessage> rows);
// As `Case::report`, but a warning for a message that the program outlived, so that a real error comes first.
Report& report_python(Case& c, const Messages& messages, std::string finding);

}  // namespace gpumake
