#include <array>

#include "rules/dependency/support.h"

namespace gpumake::rules::link_dependency_not_linked {

struct SystemLibrary {
  std::string_view symbols;
  std::string_view flag;
};

// From their manual pages, and libstdc++'s "Linking". glibc 2.34 took the first three into libc.
constexpr std::array kSystemLibraries = std::to_array<SystemLibrary>({
    {"pthread_* sem_*", "-pthread"},
    {"dlopen* dlsym* dlclose* dlerror* dladdr*", "-ldl"},
    {"shm_open* shm_unlink* clock_gettime*", "-lrt"},
    {"std::filesystem::* std::experimental::filesystem::*", "-lstdc++fs"},
    {"__atomic_*", "-latomic"},
    {"omp_* GOMP_*", "-fopenmp"},
    {"sqrt sqrtf pow powf exp expf log logf sin cos sincos floor ceil", "-lm"},
    {"__gxx_personality_* __cxa_guard_* std::ios_base::Init::*", "-lstdc++"},
    {"openpty forkpty", "-lutil"},
    {"libiconv*", "-liconv"},
    {"__asan_*", "-fsanitize=address"},
    {"__ubsan_*", "-fsanitize=undefined"},
    {"__gcov_*", "--coverage"},
    {"_intel_fast_* __intel_*", "Intel's -lirc"},
    {"__svml_*", "Intel's -lsvml"},
    {"_printf _fprintf _sprintf _sscanf __vsnprintf _vsnprintf", "legacy_stdio_definitions.lib"},
    // Windows: each name was looked up in the import libraries of mingw-w64.
    {"WSA#* closesocket getaddrinfo", "ws2_32.lib"},
    {"RegOpenKey* CryptAcquireContext* OpenProcessToken AdjustTokenPrivileges", "advapi32.lib"},
    {"CertOpenStore", "crypt32.lib"},
    {"timeGetTime timeBeginPeriod", "winmm.lib"},
    {"PathFileExists*", "shlwapi.lib"},
    {"BCrypt#*", "bcrypt.lib"},
    {"SymInitialize", "dbghelp.lib"},
    {"wglGetProcAddress", "opengl32.lib"},
});

// Windows marks what comes from a DLL.
std::string_view without_import_mark(std::string_view symbol) {
  return symbol.starts_with("__imp_") ? symbol.substr(6) : symbol;
}

// cl puts the result's type and the calling convention in front.
std::string qualified_name(const Message& error) {
  const std::string name =
      captured(error.subject, R"(__(?:cdecl|thiscall|stdcall) ([\w:~]+)|(?:vtable|typeinfo) for (.*))");
  return name.empty() ? error.subject : name;
}

void report_system_libraries(Case& c) {
  for (const SystemLibrary& library : kSystemLibraries) {
    const Messages errors = c.where([&](const Message& each) {
      return each.kind == Kind::kUndefinedSymbol && is_in_list(library.symbols, without_import_mark(each.subject)) &&
             !is_from_probe(each);
    });
    if (errors.empty()) continue;
    c.report(errors, fmt::format("{} needs {} on the link line", errors.front()->subject.substr(0, 200), library.flag))
        .advise(fmt::format("Add {} after the objects and libraries.", library.flag))
        .unsure(kLikely)
        .claim(errors_with(c, {"DSO missing"}));
  }
}

bool has_string(const Message* error) { return error->says_any({"__cxx11", "abi:cxx11", "std::string"}); }

std::string advice_on(const Provider& provider, const Messages& errors) {
  if (std::ranges::all_of(errors, has_string))
    return fmt::format(
        "Each of these symbols has a std::string, so {} was probably built with the other "
        "_GLIBCXX_USE_CXX11_ABI, or by a gcc before 5. Build both with the same compiler and setting.",
        provider.name);
  if (provider.name.starts_with("OpenCV's")) return fmt::format("Link that module's library. {}", provider.elsewhere);
  return fmt::format(
      "Link the library of {} that has it, after the objects. If it is linked already, the headers and "
      "the library are of two versions or compilers: remove one copy, and rebuild all from clean with one compiler.",
      provider.name);
}

// With a library that no table knows, it takes several such symbols, and no other kind, to tell.
// A function that only returns a string has no mark in the old ABI, so with many libraries half of the symbols do.
bool report_string_abi(Case& c, size_t known_libraries) {
  const Messages errors = c.about(Kind::kUndefinedSymbol);
  const auto marked = static_cast<size_t>(std::ranges::count_if(errors, has_string));
  const bool is_telling =
      known_libraries == 0 ? marked == errors.size() : known_libraries >= 3 && marked * 2 >= errors.size();
  if (subjects_of(errors).size() < 2 || !is_telling || c.options.ran_here) return false;
  c.report(errors, "the undefined symbols have a std::string, as when a library was built with gcc's other string ABI")
      .advise("Build the library and the program with the same compiler and the same _GLIBCXX_USE_CXX11_ABI.")
      .unsure(kLikely, "`nm -DC` on the library: with the new ABI, its names have __cxx11 in them.");
  return true;
}

// Only gcc's old string is spelt `std::string` in a symbol. nvcc often runs an older gcc than the rest of a build.
bool report_nvccs_string_abi(Case& c) {
  const Message* first = first_error_if_unclaimed(c);
  if (first == nullptr || first->kind != Kind::kUndefinedSymbol || c.options.ran_here ||
      !contains(first->subject, "std::string") || !contains_any(first->text + first->object, {"cudafe1", ".cu.o"}))
    return false;
  c.report(c.about(Kind::kUndefinedSymbol),
           "nvcc's objects use gcc's old std::string, and the rest of the build the new")
      .advise(
          "Give nvcc the gcc that compiles the rest (-ccbin, CUDA_HOST_COMPILER or CMAKE_CUDA_HOST_COMPILER), with the "
          "same _GLIBCXX_USE_CXX11_ABI, and build from clean.")
      .unsure(kLikely);
  return true;
}

// Beside the project, the other link rules look for the definition.
void report_other_namespace(Case& c) {
  const Message* first = first_error_if_unclaimed(c);
  if (first == nullptr || is_from_probe(*first) || c.options.ran_here || !c.files().files().empty()) return;
  const std::string symbol = first->kind == Kind::kUndefinedSymbol
                                 ? qualified_name(*first)
                                 : captured(first->text, R"(unresolved external symbol.*__cdecl ([\w:~]+))");
  const std::string space = captured(symbol, R"(^([a-z]\w+)::)");
  if (matches(symbol, R"(^(?:std::|operator (?:new|delete)|__cxxabiv1::))")) {
    c.report({first}, "the C++ standard library is not linked, or is older than the compiler's headers")
        .advise(
            "Link with the g++ that compiled the code, not with gcc or ld; give nvcc the same one with -ccbin. Take "
            "conda's or another compiler's lib folder off the link line.")
        .unsure(kLikely)
        .claim(c.about(Kind::kUndefinedSymbol, "std::|^operator |__cxxabiv1"));
  } else if (contains_any(symbol, {"::staticMetaObject", "::qt_metacall", "::qt_metacast"})) {
    c.report({first}, fmt::format("{} is written by Qt's moc, which has not run on that class", symbol))
        .advise("Turn CMAKE_AUTOMOC on and list the header among the sources, or run qmake again.")
        .unsure(kLikely)
        .with_follow_ons();
    return;
  } else if (is_one_of(symbol, {"main", "WinMain"})) {
    c.report({first}, "a program is linked that has no main function")
        .advise("Add the source that has main. If this is meant to be a library or an object, pass -shared or -c.")
        .unsure(kLikely);
  } else if (matches(symbol, "^[sdcz][a-z\\d]{3,6}_$")) {
    // A letter for the precision, and the underscore that Fortran adds.
    c.report({first}, fmt::format("{} is a routine of BLAS or LAPACK, which is not linked", symbol))
        .advise(sentences(
            {"Add -llapack -lblas, or -lopenblas, after the objects.", install_advice(c, *provider_named("BLAS"))}))
        .unsure(kLikely)
        .claim(c.about(Kind::kUndefinedSymbol, "^[a-z\\d]+_$"));
  } else if (space.empty() && !symbol.empty()) {
    c.report({first}, fmt::format("nothing that is linked defines {}", symbol.substr(0, 200)))
        .advise(sentences(
            {"Add the source or library that defines it to the link, and build from clean with the project's own build "
             "files. If a library that is linked should have it, that is an older copy, or was built with this part "
             "turned off.",
             matches(first->text, R"(\.c:)") ? "If it is an `inline` function of C, make it `static inline`." : "",
             contains(symbol.substr(0, symbol.find('(')), "<") ? "A template must be instantiated for these types."
                                                               : ""}))
        .unsure(kPossible, "search the project for the definition.")
        .with_follow_ons();
  }
  if (space.empty() || space == "std") return;
  c.report({first}, fmt::format("nothing that is linked defines {}", symbol.substr(0, 200)))
      .advise(fmt::format(
          "Link the library or compile the file of {0} that has it. If it is linked, it is an older copy, or "
          "was built with that part turned off: rebuild {0} from clean with the option on.",
          space))
      .unsure(kPossible, "`nm -DC` or `dumpbin /exports` on the library.")
      .with_follow_ons();
}

void explain(Case& c) {
  report_system_libraries(c);
  std::map<std::string_view, Messages> by_provider;
  for (const Message* error : c.about(Kind::kUndefinedSymbol)) {
    if (const Provider* provider = provider_of_symbol(qualified_name(*error)))
      by_provider[provider->name].push_back(error);
  }
  if (report_nvccs_string_abi(c) || report_string_abi(c, by_provider.size())) return;
  for (const auto& [name, errors] : by_provider) {
    c.report(errors, fmt::format("{} belongs to {}, which is not linked, or is another build than its headers",
                                 qualified_name(*errors.front()).substr(0, 200), name))
        .advise(advice_on(*provider_named(name), errors))
        .unsure(c.options.ran_here ? kPossible : kLikely, "the link command.")
        .claim(errors_with(c, {"DSO missing"}));
  }
  report_other_namespace(c);
}

// clang's OpenMP code calls LLVM's runtime, whichever compiler links it.
void explain_llvm_openmp(Case& c) {
  const Messages errors = c.about(Kind::kUndefinedSymbol, "^__kmpc_");
  if (errors.empty()) return;
  c.report(errors, fmt::format("{} is in LLVM's OpenMP library, which is not linked", errors.front()->subject))
      .advise(
          "clang compiled the OpenMP code, and gcc's -fopenmp links only libgomp. Use one compiler for both, or add "
          "-lomp.");
}

// A static runtime hides its names, so a shared library cannot borrow them from the program.
void explain_hidden_runtime(Case& c) {
  const Messages errors =
      c.where([](const Message& each) { return each.says("is referenced by DSO") && each.says("cudart_static"); });
  if (errors.empty()) return;
  c.report(errors, "a shared library calls the CUDA runtime, and was not linked with it")
      .advise("Link cudart to that library too. With FindCUDA, pass -DCUDA_USE_STATIC_CUDA_RUNTIME=OFF.");
}

const RegisteredPart kHiddenRuntime({"link/missing-library", explain_hidden_runtime});
const RegisteredPart kLlvmOpenMp({"link/missing-library", explain_llvm_openmp});

const Registered kRule({
    .id = "link/dependency-not-linked",
    .cause =
        "The undefined symbols are those of a known library. It is not on the link line, comes too early there, or "
        "is another version or build than its headers.",
    .repair = "Link the library after the objects, from the same copy as the headers.",
    .avoid = "Defining the symbols yourself; --unresolved-symbols=ignore-all.",
    .explain = explain,
    .is_last_resort = true,
});

}  // namespace gpumake::rules::link_dependency_not_linked
