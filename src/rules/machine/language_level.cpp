// The host compiler's own words for a C++ standard that is too low, a compiler that is too old, and one that is
// stricter than the author's. The rules of those causes start from nvcc's words, or from a project to repair.
#include <array>

#include "rules/dependency/support.h"

namespace gpumake::rules::language_level {

struct LibraryFeatures {
  int standard;
  int first_gcc;
  std::string_view names;
};

// From the "C++ status" tables of libstdc++'s manual.
constexpr std::array kHeaders = std::to_array<LibraryFeatures>({
    {17, 7, "optional variant string_view any"},
    {17, 8, "filesystem charconv"},
    {17, 9, "execution memory_resource"},
    {20, 10, "span concepts ranges compare numbers bit"},
    {20, 11, "source_location barrier latch semaphore"},
    {20, 13, "format"},
});
constexpr std::array kNames = std::to_array<LibraryFeatures>({
    {14, 5, "make_unique enable_if_t decay_t conditional_t remove_reference_t index_sequence integer_sequence"},
    {20, 10, "span bit_cast remove_cvref_t numbers ranges"},
    {17, 7, "filesystem optional variant string_view is_same_v void_t invoke_result_t clamp byte"},
});

// The year that an error asks for; 0 for any other.
int wanted_standard(const Message& error, bool may_guess) {
  if (error.says_any({"Thrust", "CUB", "libcu++", "CCCL", "PyTorch", "ATen"})) return 0;
  const std::string text = error.text + "\n" + error.detail;
  if (contains(text, "++")) {
    const std::string year = captured(
        text, R"((?i)only available (?:with|from) '?(?:-std=)?c\+\+(\d\d)|'/std:c\+\+(\d\d)'|for the ISO C\+\+ 20(11)|)"
              R"(versions less than C\+\+(\d\d)|error.*(?:requires?|needs?)(?: at least| a)? C\+\+ ?(\d\d)|)"
              R"(error.*C\+\+ ?(\d\d)(?: or \w+)?(?: \w+)? is required)");
    if (!year.empty()) return to_int(year).value_or(0);
  }
  if (!may_guess) return 0;
  // nvcc's front end, and gcc before 6, on syntax that they read as C++98.
  if (error.says_any({"initialization with \"{...}\" is not allowed", "in C++98", "before 'noexcept'",
                      "within a nested template argument", "expected initializer before ':' token"}) ||
      (error.says("explicit type is missing") && contains(error.detail, "auto ")))
    return 11;
  if (error.kind == Kind::kUndeclared &&
      is_one_of(error.subject, {"nullptr", "constexpr", "thread_local", "static_assert"}))
    return 11;
  // The same on what C++14, 17 and 20 added.
  if (error.says_any({"may not appear in a constexpr function", "not a return-statement",
                      "without trailing return type", "function requires a trailing return type",
                      "\"auto\" is not allowed here"}))
    return 14;
  if (error.says("inline specifier allowed on function declarations only") ||
      (error.says_any({"expected", "qualified name is not allowed"}) &&
       matches(error.detail, R"(\bauto ?&{0,2} ?\[\w+,|^\s*(?:\d+ \|\s*)?namespace \w+::\w)")))
    return 17;
  if (error.says("'concept' does not name a type")) return 20;
  if (error.subject == "std::filesystem") return 17;
  for (const LibraryFeatures& row : kNames) {
    const bool is_its = error.kind == Kind::kNoMember && error.scope == "std" && is_in_list(row.names, error.subject);
    if (is_its && !contains(error.detail, "did you forget")) return row.standard;
  }
  return 0;
}

void explain_standard(Case& c) {
  // Under `fix`, a missing #include is tried first.
  const bool may_guess = !c.options.ran_here;
  const Messages errors =
      c.where([&](const Message& each) { return each.is_error() && wanted_standard(each, may_guess) != 0; });
  if (errors.empty()) return;
  int year = 0;
  for (const Message* error : errors) year = std::max(year, wanted_standard(*error, may_guess));
  Report& report = c.report(errors, fmt::format("the code needs C++{}, and is compiled as an older standard", year));
  report.advise(
      fmt::format("Pass -std=c++{0} (/std:c++{0} for cl), or set CMAKE_CXX_STANDARD and CMAKE_CUDA_STANDARD to "
                  "{0}. Remove any older -std from the build files.",
                  year));
  if (wanted_standard(*errors.front(), false) == 0) report.unsure(kLikely, "whether its header is included.");
  report
      .fix(fmt::format("raise the standard to C++{}", year),
           Change{kSetStandard, c.compiles_of(errors), {std::to_string(year)}})
      .unsafe()
      .with_follow_ons();
}

void report_old_compiler(Case& c, const Messages& errors, const std::string& lack) {
  if (errors.empty()) return;
  c.report(errors, "the host compiler is too old: " + lack)
      .advise(
          "Install a newer gcc, and name it for the build: `CC=gcc-N CXX=g++-N` before the command, in a new build "
          "folder, and -ccbin for nvcc.")
      .with_follow_ons();
}

void explain_old_compiler(Case& c) {
  for (const LibraryFeatures& row : kHeaders) {
    const Messages errors = c.where([&](const Message& each) {
      return each.kind == Kind::kMissingHeader && is_in_list(row.names, each.subject) && !each.unit.ends_with(".c");
    });
    if (!errors.empty())
      report_old_compiler(c, errors, fmt::format("<{}> came with gcc {}", errors.front()->subject, row.first_gcc));
  }
  const Messages refusals = c.where([&](const Message& each) {
    const Step* step = c.log.step_of(each);
    return each.is_error() && each.says("unrecognized command") && each.says_any({"-std=c++", "-std=gnu++"}) &&
           (step == nullptr || step->tool != Tool::kNvcc);
  });
  if (!refusals.empty())
    report_old_compiler(c, refusals, "it does not know " + captured(refusals.front()->text, R"((-std=[\w+]+))"));
}

std::string forgotten_header(const Message& error) {
  if (error.kind != Kind::kUndeclared && error.kind != Kind::kNoMember) return "";
  std::string noted = captured(error.detail, R"(is defined in header '<([\w./]+)>')");
  if (!noted.empty()) return noted;
  if (error.subject == "numeric_limits") return "limits";
  const bool is_fixed_width = matches(error.subject, R"(^u?int(?:8|16|32|64|ptr)_t$)");
  return is_fixed_width && (error.from_nvcc || error.scope == "std") ? "cstdint" : "";
}

void explain_forgotten_include(Case& c) {
  if (c.options.ran_here) return;
  const Messages errors =
      c.where([](const Message& each) { return each.is_error() && !forgotten_header(each).empty(); });
  if (errors.empty()) return;
  const std::string header = forgotten_header(*errors.front());
  c.report(errors, fmt::format("{} needs <{}>, which the author's compiler brought in by itself",
                               errors.front()->subject, header))
      .advise(fmt::format("Add `#include <{}>` to that file.", header))
      .unsure(kLikely)
      .with_follow_ons();
}

void explain_warning_as_error(Case& c) {
  if (c.options.ran_here) return;
  const Messages lax = c.where([](const Message& each) {
    return each.is_error() && each.says("[-fpermissive]") &&
           !each.says_any({"declar", "loses precision", "invalid conversion"});
  });
  if (!lax.empty())
    c.report(lax, "this compiler refuses code that older ones accepted")
        .advise("Correct that line, or take a later release of the project. -fpermissive lets old code through.")
        .unsure(kLikely);
  Messages errors = errors_with(c, {"[-Werror", "C2220"});
  // A function that nobody declares would then only fail to link.
  std::erase_if(errors, [](const Message* error) { return error->kind == Kind::kUndeclared; });
  if (errors.empty()) return;
  const std::string warning = captured(errors.front()->text, R"(\[-Werror(?:=|,-W)([a-z][a-z0-9+-]*))");
  c.report(errors, "this compiler has a warning that the author's had not, and the build makes warnings errors")
      .advise(warning.empty()
                  ? "Take -Werror or /WX out of the build's flags, or correct that line."
                  : fmt::format("Pass -Wno-error={}, take -Werror out of the build's flags, or correct that line.",
                                warning))
      .unsure(kLikely);
}

const RegisteredPart kStandard({"host/cxx-standard-too-low", explain_standard});
const RegisteredPart kOldCompiler({"host/compiler-too-old", explain_old_compiler});
const RegisteredPart kForgottenInclude({"source/missing-standard-include", explain_forgotten_include});
const RegisteredPart kWarningAsError({"source/stricter-compiler", explain_warning_as_error});

}  // namespace gpumake::rules::language_level
