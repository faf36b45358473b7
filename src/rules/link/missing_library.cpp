#include "diagnosis/rule.h"

#include "rules/support/linked_libraries.h"
#include "rules/support/toolkit_parts.h"

namespace gpumake::rules::link_missing_library {

// Libraries that an older linker found through another one, as "DSO missing from command line" tells. By the names
// in their headers.
const std::map<std::string_view, std::string> kSystemLibraries = {
    {"^(std::experimental::filesystem::)", "stdc++fs"},
    {"^(__atomic_)", "atomic"},
    {"^(X(?:Open|Close|Init|Create|Free|Next|Map|Put|Query)[A-Z])", "X11"},
    {"^((?:de|in)flate(?:Init2?_|End)?|gz(?:open|read|write|close)|compress2?|uncompress)$", "z"},
    {"^(boost::system::)", "boost_system"},
    {"^(boost::(?:thread|this_thread)::)", "boost_thread"},
    {"^(boost::chrono::)", "boost_chrono"},
    {"^((?:EVP|BN|AES|RSA)_|(?:MD5|SHA\\d+)(?:_|$))", "crypto"},
    {"^(tbb::)", "tbb"},
};

void add_folder(Case& c, Report& report, const Steps& links, const std::string& library) {
  const std::string file = "lib" + library + (library.ends_with("_static") || library == "cudadevrt" ? ".a" : ".so");
  const Steps lacking = only(links, [&](const Step& link) {
    return link.tool == Tool::kHostCompiler && std::ranges::none_of(link.values("-L"), [&](const Word& folder) {
             return exists(in_folder(folder.text(), file));
           });
  });
  report.fix("add the toolkit's library folder",
             Change{kToolkitLibraries,
                    lacking,
                    {toolkit_folder_with(c, file, library == "cuda" ? "lib64/stubs" : "lib64"), library}});
}

bool has_ignored_pragmas(Case& c) {
  return std::ranges::any_of(c.compiled_files(), [](const CodeFile* file) { return file->live.openmp_line != 0; });
}

void report_library(Case& c, const Messages& messages, const std::string& library, bool is_toolkits) {
  const Step* logged = c.log.step_of(*messages.front());
  if (logged != nullptr && logged->links_library(library)) {
    // link/library-order knows only the libraries that have a table of symbols.
    if (library_for(messages.front()->subject) == nullptr && is_linked_too_early(*logged, library))
      fix_library_order(c.report(messages, fmt::format("-l{} comes before the objects that need it", library)),
                        c.links_of(messages));
    return;
  }
  Report& report = c.report(
      messages, fmt::format("{} is in the library {}, which is not linked", messages.front()->subject, library));
  report.advise(messages.front()->code.starts_with("LNK")
                    ? fmt::format("Add {}.lib under Linker > Input > Additional Dependencies, in every configuration.",
                                  library == "cudart" ? "cudart_static" : library)
                    : fmt::format("Add -l{} after the objects on the link line.", library));
  if (logged == nullptr && c.links_of(messages).empty() && messages.front()->code.empty())
    report.unsure(kLikely, "the link command. If it has the library, the library must come after the objects.")
        .advise(report.finding.advice + " If it is there, that copy is of another version than the headers.");
  const std::string name = library == "cudart" ? "cudart_static" : library;
  const Steps links = only(c.links_of(messages), [&](const Step& link) { return !link.links_library(library); });
  report.fix("link " + name, Change{kAddLibraries, links, {name}});
  // With no GOMP_ call, the files were compiled without -fopenmp, and their parallel regions would run serially.
  const auto starts_threads = [](const Message* message) { return message->subject.starts_with("GOMP_"); };
  if (library == "gomp" && std::ranges::none_of(messages, starts_threads) && has_ignored_pragmas(c)) report.unsafe();
  if (is_toolkits && report.finding.fix) add_folder(c, report, links, name);
}

void explain(Case& c) {
  if (const Messages runtime = c.about(
          Kind::kUndefinedSymbol, "fatbinwrap.*device_runtime|^(__cudaCDP|cuda(Launch|GetParameter)(Device|Buffer))");
      !runtime.empty())
    report_library(c, runtime, "cudadevrt", true);
  const std::map<std::string, Messages> by_library = undefined_by_library(c);
  for (const auto& [library, messages] : by_library) {
    const bool is_toolkits = library_for(messages.front()->subject) == nullptr ||
                             library_for(messages.front()->subject)->home != KnownLibrary::Home::kSystem;
    if (is_toolkits || c.options.ran_here) report_library(c, messages, library, is_toolkits);
  }
  // nvcc's objects are C++, and a C compiler links no C++ runtime.
  const Messages of_cxx =
      c.about(Kind::kUndefinedSymbol, R"(^(__gxx_personality|__cxa_|operator (new|delete)|std::ios_base::Init))");
  if (!of_cxx.empty() && (!by_library.empty() || c.log.saying("cudafe") != nullptr ||
                          std::ranges::any_of(c.log.steps, &Step::compiles_cuda)))
    report_library(c, of_cxx, "stdc++", false);
  if (const Messages openmp = c.about(Kind::kUndefinedSymbol, "^(GOMP|omp)_");
      !openmp.empty() && c.command_of(*openmp.front()) != nullptr &&
      (c.options.ran_here || c.command_of(*openmp.front())->tool == Tool::kNvcc))
    report_library(c, openmp, "gomp", false);
  // Not a GPU matter, so it is reported only on the way to a repair.
  const Messages of_math = c.about(
      Kind::kUndefinedSymbol,
      R"(^((?:sqrt|cbrt|pow|exp2?|log(?:2|10)?|a?(?:sin|cos|tan)h?|atan2|sincos|floor|ceil|l?round|fmod|fmax|fmin|hypot|erf)f?)(?:@|$))");
  if (!of_math.empty() && c.options.ran_here) report_library(c, of_math, "m", false);
  for (const auto& [symbols, library] : kSystemLibraries) {
    const Messages errors = c.options.ran_here ? c.about(Kind::kUndefinedSymbol, symbols) : Messages();
    if (!errors.empty() && !c.links_of(errors).empty()) report_library(c, errors, library, false);
  }
  for (const Message* message :
       c.about(Kind::kMissingLibrary, "^(cudart|cudadevrt|cublas|cufft|curand|cusparse|cusolver|nvrtc|npp|nvjpeg)")) {
    Report& report = c.report({message}, fmt::format("the linker does not look in the folder of {}", message->subject));
    add_folder(
        c,
        report.advise("Add -L with the toolkit's lib64 folder, or link with nvcc. In CMake, link the CUDA:: target."),
        c.links_of({message}), message->subject);
  }
}

const Registered kRule({
    .id = "link/missing-library",
    .cause = "A CUDA library, or the C++ runtime that nvcc's objects need, is not on the link line or not in the "
             "linker's folders.",
    .repair = "Add the library after the objects: -lcudart for cuda*, -lcuda for cu*, -lcublas, -lcufft and so on.",
    .avoid = "Mixing up -lcuda and -lcudart; a run path to the stubs folder; both cudart.lib and cudart_static.lib.",
    .explain = explain,
    .supersedes = {"link/template-not-instantiated"},
});

}  // namespace gpumake::rules::link_missing_library
