#include "diagnosis/rule.h"
#include "rules/support/noticed_settings.h"

namespace gpumake::rules::host_cxx_standard_too_high {

void explain(Case& c) {
  // An ordinary C++ matter, so it is reported only on the way to a repair.
  const Messages messages =
      c.options.ran_here ? c.saying({"C++17 does not allow", "dynamic exception specifications are"}) : Messages();
  if (std::ranges::none_of(messages, &Message::is_error)) return;
  const Steps steps = only(c.compiles_of(messages), [](const Step& step) { return !step.standard(); });
  Report& report = c.report(messages, "this code is from before C++17, which compilers now take by default")
                       .fix("compile it as C++14", Change{kSetStandard, steps, {"14"}});
  // gcc's default is gnu++17, which also defines `linux` and `unix`.
  if (sources_tell_standards_apart(c, 17, 14) || sources_name(c, {"linux", "unix", "__STRICT_ANSI__"})) report.unsafe();
}

const Registered kRule({
    .id = "host/cxx-standard-too-high",
    .cause = "Old code uses `throw(T)` or `register`, which C++17 removed, and gcc 11 and later take C++17 by default.",
    .repair = "Compile it with -std=c++14, or delete those words.",
    .avoid = "Replacing `throw(T)` with noexcept, which means the opposite.",
    .explain = explain,
});

}  // namespace gpumake::rules::host_cxx_standard_too_high
