// The code that repairs write into users' projects, where a few lines in place will not do.
#pragma once

#include <functional>
#include <span>

#include "base/text.h"

namespace gpumake {

// Our own version of something that projects take from the headers of NVIDIA's samples.
struct SampleHelper {
  std::string_view headers;  // A pattern for those that had it.
  std::string_view names;    // Separated by spaces.
  std::string_view code;     // May use the names of earlier helpers.
  bool is_exact = true;      // False where the original changed from release to release, or did more.

  // Under a guard of its own, so that headers that hold it can be included together.
  std::string guarded_code() const;
  std::string guard() const { return "STAND_IN_" + std::string(names.substr(0, names.find(' '))); }
};

// Has a header's name as its group.
constexpr std::string_view kSamplesHeader =
    R"((?:^|/)((?:helper_(?:cuda|math|functions|timer|string|image|gl|cuda_gl)|cutil(?:_inline(?:_runtime)?|_math|_gl_inline|_gl_error)?|shrUtils|shrQATest|common/book)\.h)$)";

// Those of the headers that are used, and those that these use in turn.
std::vector<const SampleHelper*> sample_helpers_for(const Strings& headers,
                                                    const std::function<bool(const std::string&)>& is_used);

std::string_view sample_helpers_start();
std::span<const SampleHelper> sample_helpers();
std::string_view vector_math_header();
std::string_view texture_reference_header();

}  // namespace gpumake
