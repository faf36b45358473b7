// The log is of someone else's code, which built for its author. When a compiler's message has no known cause, the
// owner of its file still tells which part to replace or to leave out.
#include "model/language.h"
#include "rules/dependency/support.h"
#include "rules/fallback/fallbacks.h"

namespace gpumake::rules::fallback {

// Null if the file is at hand, where it may be the reader's own work.
const Message* first_compile_error(Case& c) {
  const Message* first = first_real_error(c.log);
  if (first == nullptr || first->location.line == 0 || first->says("CMake Error") || c.file_of(*first) != nullptr)
    return nullptr;
  return matches(first->text, R"([\d)] ?: *(?:fatal )?(?:error|错误))") || first->code.starts_with('C') ? first
                                                                                                        : nullptr;
}

void report_guess(Case& c, const Message& error, const std::string& finding, const std::string& advice) {
  c.report({&error}, finding)
      .advise(advice)
      .unsure(kPossible, "compare the versions in use with those in the project's README.")
      .with_follow_ons();
}

void explain_generated_file(Case& c) {
  const Message* error = first_compile_error(c);
  if (error == nullptr || !matches(error->location.file, R"(\.pb\.(?:h|cc)$)")) return;
  report_guess(c, *error,
               fmt::format("protoc made {}, and it does not fit the protobuf headers that the build finds",
                           name_of(error->location.file)),
               "Use the protoc that belongs to those headers (`which -a protoc`; conda often has a second), delete the "
               "generated files, and build again.");
}

// The driver compiles an OpenCL kernel, under a temporary name.
void explain_kernel_source(Case& c) {
  const Message* error = first_real_error(c.log);
  if (error == nullptr || !c.files().files().empty() ||
      !matches(error->text, R"((?:OCL\w*(?:\.tmp)?\.cl|comgr-\S+|<kernel>|<program source>|input\.cl)\W.*error)"))
    return;
  c.report({error}, "this OpenCL driver's compiler refuses a line of the kernel")
      .advise(
          "Each driver has its own compiler, and the author's took that line. Use another version of the driver or a "
          "later release of the project, with the kernel files of that release; or write the line in plain OpenCL C.")
      .unsure(kLikely)
      .with_follow_ons();
}

// Only the toolkit declares device functions whose names start so, and only for the targets that have them.
void explain_intrinsic(Case& c) {
  constexpr std::string_view kIntrinsic =
      R"(^__(?:[hv][a-z]|(?:low|high|b?float|u?int|u?short|u?ll|double)\w*2|ld|st[cw]|dp\d|nv_|cvta|pipeline|)"
      R"(funnel|match|nano)\w*[a-z\d]$)";
  const Message* error = first_real_error(c.log);
  if (error == nullptr || !error->from_nvcc || error->kind != Kind::kUndeclared || c.file_of(*error) != nullptr ||
      is_system_path(error->location.file) || !matches(error->subject, kIntrinsic))
    return;
  const bool is_bfloat = contains(error->subject, "bfloat16");
  c.report({error}, is_bfloat
                        ? fmt::format("{} needs sm_80 before CUDA 12.2, and the build is also for something older",
                                      error->subject)
                        : fmt::format("this toolkit, or one of the build's targets, lacks {}", error->subject))
      .advise(
          "Compile only for your own GPU, as with -arch=sm_86: nvcc's default target is an old one. If it stays, use a "
          "newer toolkit.")
      .unsure(kLikely)
      .with_follow_ons();
}

void explain_installed_header(Case& c) {
  const Message* error = first_compile_error(c);
  if (error == nullptr) return;
  const Path& file = error->location.file;
  const Provider* provider = provider_of_header_path(file);
  // An SDK that was unpacked, as TensorRT-8.2 is.
  if (provider == nullptr && !is_translation_unit(file))
    provider = provider_of_package(captured(file, R"((?i)/(tensorrt|cudnn|optix|opencv|boost|eigen)[-_ ]v?\d+[._])"));
  const std::string folder = captured(file, R"(^/(?:usr|opt)/(?:\S*/)?include/([^/]+)/)");
  // The standard library's templates are where any mistake may show.
  if (matches(file, R"(/c\+\+/|/gcc/|/bits/|/VC/)") || (provider == nullptr && folder.empty())) return;
  const bool is_toolkits = provider != nullptr && provider->is_toolkit_part;
  const std::string name = provider != nullptr ? std::string(provider->name) : folder;
  report_guess(c, *error, fmt::format("the code uses {} in a way that this version's {} refuses", name, name_of(file)),
               fmt::format("Use the version of {} that the project names, or a later release of the project.",
                           is_toolkits ? "CUDA" : name));
}

void explain_bundled_copy(Case& c) {
  const Message* error = first_compile_error(c);
  if (error == nullptr) return;
  const std::string name =
      captured(error->location.file, R"((?i)(?:^|/)(?:(?:third|3rd)[-_]?party|vendor|extern(?:als?)?|_?deps|)"
                                     R"(dependencies|submodules|subprojects)/([^/]+)/)");
  if (name.empty()) return;
  report_guess(c, *error,
               fmt::format("the project's copy of {} does not compile with this {}", name,
                           error->from_nvcc ? "toolkit" : "compiler"),
               fmt::format("Run `git submodule update --init --recursive`. If it stays, use the compiler and toolkit "
                           "that the project names, or put a later release of {} in that folder.",
                           name));
}

// A file or folder that is named for a library holds the calls of that library.
void explain_library_binding(Case& c) {
  const Message* error = first_compile_error(c);
  if (error == nullptr) return;
  const Path& file = error->location.file;
  const Provider* provider = provider_mentioned_in(stem_of(file));
  if (provider == nullptr) provider = provider_mentioned_in(name_of(folder_of(file)));
  if (provider == nullptr || provider->name == "OpenCL") return;
  // Projects name their own linear algebra so.
  if (provider->name == "BLAS") return;
  // The project may be that library itself.
  if (provider_mentioned_in(folder_of(folder_of(file))) == provider) return;
  report_guess(
      c, *error,
      fmt::format("the project's code for {0} does not compile: it may be for another version of {0}", provider->name),
      fmt::format("Use the version of {} that the project names, take a later release of the project, or turn "
                  "that part off.",
                  provider->is_toolkit_part ? "CUDA" : provider->name));
}

// The rule itself needs a sign of nvcc, which a short paste often lacks.
void explain_standard_header(Case& c) {
  const Message* error = first_compile_error(c);
  if (error == nullptr ||
      !matches(error->location.file, R"(/include/c\+\+/|/lib/gcc/|^/usr/include/(?:\S*/bits/)?[\w-]+\.h$)") ||
      error->says_any({"static assert", "no match", "deleted function", "incomplete type"}) ||
      (contains(error->detail, "required from") && !error->says("argument pack")))
    return;
  Report& report =
      c.report({error}, fmt::format("the system's own {} does not compile", name_of(error->location.file)));
  report
      .advise(
          "If nvcc compiles that file, use a gcc of the toolkit's time (-ccbin), or a newer toolkit. Otherwise see "
          "that the compiler and these headers belong together, and that no -I folder has a header of a standard name.")
      .unsure(kPossible, "compile a file that only includes it.")
      .with_follow_ons();
  if (error->subject == "memcpy") report.advise("Pass -D_FORCE_INLINES to nvcc, or use CUDA 8 or later.");
}

// A type and its use were written together, so they part only when they come from two versions.
void explain_lost_member(Case& c) {
  const Message* error = first_compile_error(c);
  if (error == nullptr || error->kind != Kind::kNoMember || error->scope.starts_with("std") ||
      !is_absolute(error->location.file))
    return;
  report_guess(c, *error,
               fmt::format("{} has no {} in the headers that the build finds: the code may be for another version",
                           error->scope, error->subject),
               "Update the whole checkout and its submodules, and build from clean. If that type is a library's, use "
               "the version that the project names, and remove older installed copies.");
}

void explain_optional_part(Case& c) {
  const Message* error = first_compile_error(c);
  if (error == nullptr) return;
  // Only near the file: a folder higher up may be named so by chance.
  const std::string part = captured(
      error->location.file, R"([^/]/(?:unit_?)?(test|example|sample|benchmark|perf)(?:s|ing)?/(?:[^/]+/)?[^/]+$)");
  if (part.empty() || contains(error->location.file, "/common/")) return;
  c.report({error}, fmt::format("the error is in {}, among the project's {}s, which the rest does not need",
                                name_of(error->location.file), part == "perf" ? "benchmark" : part))
      .unsure(kPossible, "build without that part.")
      .with_follow_ons();
}

const Registered kRule({
    .id = "project/optional-part",
    .cause = "A test, an example or a benchmark does not compile, for a reason that is not known. Such parts are often "
             "behind the rest of a project.",
    .repair = "Turn that part off, as with -DBUILD_TESTING=OFF or -DBUILD_EXAMPLES=OFF (`cmake -LH` lists the "
              "options), or build only the target that you need. `make -k` goes on past it.",
    .avoid = "Changing the toolkit before the library itself is seen to fail.",
    .is_last_resort = true,
});

}  // namespace gpumake::rules::fallback
