#include "diagnosis/rule.h"

#include "rules/support/name_uses.h"

namespace gpumake::rules::source_old_idiom {

struct Idiom {
  std::string_view error;    // Patterns: the message of gcc or nvcc,
  std::string_view written;  // and the line, whose first group is replaced.
  std::string_view today;    // `{}` is the second group.
};

// The messages are those of gcc 12 and nvcc 13.0. Most are in gcc's "Porting to" pages for versions 6 to 11.
const std::vector<Idiom> kIdioms = {
    {"ordered comparison of pointer with integer zero", R"([^->](>)\s*(?:0|NULL)\s*[)&|;?])", "!="},
    {"ordered comparison of pointer with integer zero", R"((<=)\s*(?:0|NULL)\s*[)&|;?])", "=="},
    {R"(comparison between pointer and integer|operand types are incompatible \("[^"]*\*" and "char"\))",
     R"([=!]=\s*('\\0'))", "0"},
    {R"(convert 'bool' to '[^']*\*' in return|return value type does not match)", R"(return\s+(false)\s*;)", "0"},
    {R"(no match for 'operator!=' .*stream|no operator "!=" matches)", R"((\s*!=\s*(?:NULL|0))\s*\))",
     ".fail() == false"},
    {R"(no match for 'operator==' .*stream|no operator "==" matches)", R"((\s*==\s*(?:NULL|0))\s*\))", ".fail()"},
    {"'is(?:nan|inf|finite)' was not declared.*did you mean 'std::", R"((?:^|[^:\w])()is(?:nan|inf|finite)\s*\()",
     "std::"},
    {"make_pair|cannot bind rvalue reference", R"(\b(make_pair)\s*<)", "pair"},
    {"cannot have an in-class initializer|'constexpr' needed for in-class", R"(\b(const)\b[^=(]*=)", "constexpr"},
    {"exception::exception", R"(\bthrow\s+((?:std::)?exception)\s*\([^)])", "std::runtime_error"},
    {"type name is not allowed|expected primary-expression before '(?:unsigned|long)'",
     R"([=(,+*/<>-]\s*(((?:unsigned|long)\s+(?:int|char|short|long))\s*)\()", "({})"},
    {"extra qualification|qualified name is not allowed", R"([\s*&](\w+::)~?(?:\w+|operator\W+?)\s*\()", ""},
    {R"((?:iostream|fstream|iomanip)\.h: No such file)", R"((<(iostream|fstream|iomanip)\.h>))",
     "<{}>\nusing namespace std;"},
};

// Before gcc 6 these went to the one abs of <stdlib.h>, which takes an int.
Edits cast_for_abs(Case& c, const Message& error, const CodeFile& file) {
  if (!matches(error.text, R"((overloaded (?:'abs\(|function "(?:std::)?abs")))")) return {};
  const std::string type = captured(error.text + error.detail, R"((?:'abs\(|argument types are: \()([^)]*))");
  if (!contains_any(type, {"unsigned", "uint", "size_t"})) return {};
  std::vector<size_t> calls = file.uses("abs");
  std::erase_if(calls, [&](size_t at) { return file.all[at].line != error.location.line; });
  // Of several on a line, some may take a float.
  const std::vector<Tokens> arguments =
      calls.size() == 1 ? arguments_at(file.all, calls[0] + 1) : std::vector<Tokens>();
  if (arguments.size() != 1 || arguments[0].empty()) return {};
  const std::string_view value = text_of(arguments[0]);
  const bool is_wide = contains_any(type, {"long", "64", "size_t"});
  return {c.files().replace(value, fmt::format("({})({})", is_wide ? "long long" : "int", value))};
}

// Since gcc 6, <complex.h> takes C's `complex` away again in C++, and since C++14 its `I` is no longer a constant.
Edits spell_out_complex(Case& c, const Message& error, const CodeFile& file) {
  constexpr std::string_view kUnit = "#undef I\n#define I ((float _Complex){0, 1})\n";
  const std::string_view line = c.files().line_at({file.path, error.location.line});
  if (!matches(line, R"(\b((?:float|double)\s+complex|complex\s+(?:float|double))\b)")) return {};
  Edits edits;
  for (const CodeFile* each : units_behind(c, {&error})) {
    for (const size_t at : each->uses("complex")) {
      const auto is_real = [&](size_t index) {
        return is_one_of(token_at(each->all, index).text, {"float", "double"});
      };
      if (is_real(at - 1) || is_real(at + 1)) edits.push_back(c.files().replace(each->all[at].text, "_Complex"));
    }
    const std::string_view include = each->include_line("complex.h");
    if (!include.empty() && !contains(each->text, "#undef I"))
      edits.push_back(c.files().insert_lines_after(include, kUnit));
  }
  return edits;
}

// cuBLAS 11.8 and later refuse the two together. The second took the first's names anyway, but for these.
void report_both_cublas_headers(Case& c) {
  const Messages errors = c.saying({"include both cublas.h and cublas_v2.h"});
  const CodeFiles files = units_behind(c, errors);
  const Strings only_in_old = {"cublasInit", "cublasShutdown", "cublasAlloc",
                               "cublasFree", "cublasGetError", "cublasSetKernelStream"};
  if (errors.empty() || !unguarded_uses(files, only_in_old).empty()) return;
  const bool names_status = !unguarded_uses(files, {"cublasStatus"}).empty();
  Edits edits;
  for (const CodeFile* file : files) {
    const std::string_view line = file->include_line("cublas.h");
    if (line.empty()) continue;
    edits.push_back(c.files().replace(
        line, fmt::format("#include <cublas_v2.h>{}", names_status ? "\n#define cublasStatus cublasStatus_t" : "")));
  }
  if (!edits.empty())
    c.report(errors, "only older toolkits accept cublas.h beside cublas_v2.h")
        .with_follow_ons()
        .fix("keep the second", edits)
        .unsafe();
}

// From "Removed Interfaces" in the MPI 3.0 standard: those whose successors take the same arguments in C.
void report_removed_mpi_names(Case& c) {
  static const std::map<std::string, std::string_view> kSuccessors = {
      {"MPI_Address", "MPI_Get_address"},
      {"MPI_Type_struct", "MPI_Type_create_struct"},
      {"MPI_Type_hvector", "MPI_Type_create_hvector"},
      {"MPI_Type_hindexed", "MPI_Type_create_hindexed"},
      {"MPI_Errhandler_create", "MPI_Comm_create_errhandler"},
      {"MPI_Errhandler_get", "MPI_Comm_get_errhandler"},
      {"MPI_Errhandler_set", "MPI_Comm_set_errhandler"}};
  for (const auto& [name, successor] : kSuccessors) {
    const std::string complaint = name + " was removed";
    const Messages errors = c.where([&](const Message& each) { return each.is_error() && each.says(complaint); });
    Edits edits;
    for (const NameUseIn& use : errors.empty() ? NameUses() : unguarded_uses(c.compiled_files(), {name}))
      edits.push_back(c.files().replace(use.token().text, successor));
    if (!edits.empty()) c.report(errors, "MPI 3 removed " + name).fix(fmt::format("call {}", successor), edits);
  }
}

// Only where the line has one place that could be meant.
Edits rewrite(Case& c, const Message& error, const CodeFile& file) {
  for (const auto way : {cast_for_abs, spell_out_complex}) {
    if (Edits edits = way(c, error, file); !edits.empty()) return edits;
  }
  for (const Idiom& idiom : kIdioms) {
    if (!matches(error.text, idiom.error)) continue;
    const Pattern::Matches found =
        Pattern(idiom.written).locate_all(c.files().line_at({file.path, error.location.line}));
    if (found.size() != 1) continue;
    return {c.files().replace(found[0][1], fmt::format(fmt::runtime(idiom.today), found[0].back()))};
  }
  return {};
}

// MSVC takes `void main`.
Edits return_int_from_main(Case& c, const CodeFile& file) {
  Edits edits;
  for (const Declared& each : c.code().declarations_in(file)) {
    if (each.facts->name != "main" || !each.says("void")) continue;
    const Tokens tokens = each.tokens();
    edits.push_back(c.files().replace(std::ranges::find(tokens, "void", &Token::text)->text, "int"));
    for (size_t i = 0; i < tokens.size(); ++i) {
      if (tokens[i] == "return" && token_at(tokens, i + 1) == ";")
        edits.push_back(c.files().insert_after(tokens[i].text, " 0"));
    }
  }
  return edits;
}

void explain(Case& c) {
  report_both_cublas_headers(c);
  report_removed_mpi_names(c);
  Report* report = nullptr;
  for (const Message* error : c.where(&Message::is_error)) {
    const CodeFile* file = error->location.line == 0 ? nullptr : c.file_of(*error);
    if (file == nullptr) continue;
    const bool is_about_main =
        error->says_any({"main' must return", "return-statement with no value", "return type of function \"main\""});
    const Edits edits = is_about_main ? return_int_from_main(c, *file) : rewrite(c, *error, *file);
    if (edits.empty()) continue;
    if (report == nullptr) report = &c.report({error}, "only older compilers, or Microsoft's, accept this code");
    report->claim({error}).unsure(kLikely).fix("write it as the standard has it", edits).unsafe();
  }
}

const Registered kRule({
    .id = "source/old-idiom",
    .cause = "The code has a form that C++11 or a newer compiler ended: `pointer > 0`, `stream != NULL`, "
             "`make_pair<A, B>(a, b)`, `void main`, a `const float` member with a value, and the like.",
    .repair = "Write what it meant: `pointer != 0`, `!stream.fail()`, `pair<A, B>(a, b)`, `int main`, `constexpr`.",
    .avoid = "-std=c++03, which today's CUDA headers do not support.",
    .explain = explain,
    .supersedes = {"source/stricter-compiler", "source/stray-include", "project/own-check"},
    .is_last_resort = true,
});

}  // namespace gpumake::rules::source_old_idiom
