#include <fmt/core.h>

#include <set>

#include "diagnosis/case.h"
#include "rules/source/helper_texts.h"

namespace gpumake {

std::string SampleHelper::guarded_code() const {
  return names.empty() ? std::string(code) : fmt::format("#ifndef {0}\n#define {0}\n{1}#endif\n", guard(), code);
}

std::vector<const SampleHelper*> sample_helpers_for(const Strings& headers,
                                                    const std::function<bool(const std::string&)>& is_used) {
  std::set<std::string_view> used_by_helpers;
  std::vector<const SampleHelper*> helpers;
  for (auto helper = sample_helpers().rbegin(); helper != sample_helpers().rend(); ++helper) {
    const Strings names = split(helper->names, " ");
    const bool was_included = std::ranges::any_of(headers, [&](const std::string& header) {
      return helper->headers.empty() || matches(header, helper->headers);
    });
    const bool is_needed = std::ranges::any_of(names, [&](const std::string& name) {
      return used_by_helpers.contains(name) || (was_included && is_used(name));
    });
    if (names.empty() ? !was_included : !is_needed) continue;
    helpers.insert(helpers.begin(), &*helper);
    for (const Token& token : lex(helper->code)) used_by_helpers.insert(token.text);
  }
  return helpers;
}

}  // namespace gpumake
