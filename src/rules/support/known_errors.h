// Errors that need no evidence but their own words, as rows of a table.
#pragma once

#include <array>
#include <span>

#include "diagnosis/rule.h"
#include "diagnosis/rule_part.h"

namespace gpumake {

// `{}` in the finding and the advice stands for what the pattern's groups matched.
struct KnownError {
  std::string_view holding;  // In the message's own line.
  std::string_view pattern;  // Must be found in that line or the excerpt below it. May be empty.
  std::string_view finding;
  std::string_view advice = {};  // Empty for the rule's own.
  Confidence confidence = kLikely;
};

// Each message goes to the first row that fits. Warnings, CMake's status lines and its trial programs fit none.
void report_known_errors(Case& c, std::span<const KnownError> rows);
// The same for one message, which the case must still offer.
void report_known_error(Case& c, const Message& message, std::span<const KnownError> rows);

}  // namespace gpumake
