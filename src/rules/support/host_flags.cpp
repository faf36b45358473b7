#include "rules/support/host_flags.h"

#include "diagnosis/rule.h"

namespace gpumake {
namespace {

// nvcc's own options that start alike are from `nvcc --help`.
bool is_host_flag(const std::string& flag) {
  const bool is_nvccs = matches(
      flag,
      R"(^(-(?:Wno-deprecated-|Wreorder|Wext-lambda|Wdefault-stream|Wmissing-launch|fatbin|fmad|ftz|forward-|fdevice|frandom-seed|ftemplate-)))");
  return !is_nvccs &&
         matches(
             flag,
             R"(^(-(?:W|f|m(?:arch|align-|fpmath|ssse|f16c|bmi|tune|cpu|sse|avx|fma|no-|cmodel|popcnt|aes)|pthread|pedantic|pipe|O[gs]|Ofast|ggdb|g\d|rdynamic|static$|static-lib|std=gnu|std=c\d|ansi)))");
}

}  // namespace

Messages host_flag_refusals(Case& c) {
  return c.where([](const Message& message) {
    if (!message.says("nvcc")) return false;
    if (message.says_any({"for option 'Werror'", "expected a number", "Value 'gnu", "Value 'c99'", "Value 'c11'"}))
      return true;
    const std::string flag = captured(message.text, R"(Unknown option ['"]?-*([^'" ]+))");
    return !flag.empty() && is_host_flag("-" + flag);
  });
}

void fix_host_flags(Case& c, Report& report, const Messages& refusals) {
  Strings flags;
  // CMake has nvcc forward unknown flags, so only those that it mistakes for its own are at fault.
  const bool are_mistaken = !refusals.front()->says("Unknown option");
  for (const Step* step : c.nvcc_steps()) {
    for (const Option& option : step->options) {
      const std::string& flag = step->words[option.first].text();
      const std::string next = option.first + 1 < step->words.size() ? step->words[option.first + 1].text() : "";
      const bool is_nvccs_werror = matches(
          flag + " " + next,
          R"(^-Werror[= ](all-warnings|cross-execution|reorder|default-stream|deprecated-decl|missing-launch|ext-lambda))");
      if (is_host_flag(flag) && !is_nvccs_werror &&
          (!are_mistaken || starts_with_any(flag, {"-Werror", "-O", "-m", "-std"})))
        add_once(flags, flag);
    }
  }
  report.fix(fmt::format("keep {} for the host compiler", in_words(flags, 4)),
             Change{kKeepFromNvcc, c.nvcc_steps(), flags});
  // These change sizes or signs, and the device's compiler would go on without them.
  const auto changes_types = [](const std::string& flag) {
    return starts_with_any(flag, {"-fpack-struct", "-fshort-", "-funsigned-", "-fsigned-char", "-fsingle-precision",
                                  "-fabi-version", "-std"});
  };
  if (std::ranges::any_of(flags, changes_types)) report.unsafe();
}

}  // namespace gpumake
