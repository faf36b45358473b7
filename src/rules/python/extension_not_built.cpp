#include "rules/python/support/hidden_import_errors.h"
#include "rules/python/support/import_fault.h"
#include "rules/python/support/known_packages.h"
#include "rules/python/support/module_origin.h"

namespace gpumake::rules::python_extension_not_built {

constexpr KnownMessage kMessages[] = {
    {"name '_C' is not defined", "", "the compiled module of {package} was not built, or did not load",
     "With CUDA_HOME set, run `{install} --no-build-isolation -e .` in its checkout. Then import its `_C` alone to see "
     "why, if that fails.",
     kLikely},
    {"' is not defined", R"(^[^']*name '(\w+_(?:cuda|CUDA|ext|kernels?|backends?|ops))')",
     "the compiled module {1} was not built or did not load, and the import's error was hidden",
     "With CUDA_HOME set, run {rebuild}. Importing {1} alone, after torch, shows the hidden error.", kLikely},
    {"'NoneType' object has no attribute",
     R"(^\w+Error: 'NoneType' object has no attribute '(\w+_(?:fwd|bwd|forward|cuda))')",
     "the compiled module that has {1} was not built or did not load, and the import's error was hidden",
     "Install the package that has it, with `--no-build-isolation`. `gpumake doctor --python` says why one that is "
     "installed does not load.",
     kPossible},
    {"'NoneType' object is not callable", "",
     "the compiled causal_conv1d is not installed or did not load, and the import's error was hidden", "Run {rebuild}.",
     kLikely, "causal_conv1d", R"(causal_conv1d\w*\()"},
    {"Failed to load custom C++ ops. Running on CPU", "",
     "the compiled module of {package} was not built, or did not load", "With CUDA_HOME set, run {rebuild}.", kLikely,
     "groundingdino"},
    {"Setting up PyTorch plugin", R"(plugin .(\w+).\.\.\. Failed)", "PyTorch could not compile {1} on first use",
     "Run `{install} ninja`, and start the program with `gpumake exec --` in front, which gives it a toolkit and "
     "explains the compiler's error.",
     kPossible},
    {"Tried to instantiate class", R"(class '([\w.]+)')", "the library that has {1} was not built, or did not load",
     "Import its package first. If that does not help, run {rebuild}.", kLikely},
    {"Error: ",
     R"((?i)^\S*Error: [^.]{0,40}(?:(?:pre-?compiled|native|compiled) \w+ (?:for \S+ )?(?:is|are) not (?:available|found)|is not (?:correctly|properly) (?:installed|built|compiled)))",
     "the compiled part of {package} is not installed or did not load, and the import's error was hidden",
     "Install its build for your CUDA, with the CUDA libraries that it names: {rebuild}. `gpumake doctor --python` "
     "says "
     "why one that is installed does not load.",
     kLikely},
    {"CUDA_ERROR_FILE_NOT_FOUND", "DriverError",
     "{package} loads device code from a file that was not built, as when its build found no nvcc",
     "Put the toolkit's `bin` folder on PATH, and build it again as its README says.", kLikely},
};

// A package that searches for its library itself, and says that it finds none, or trips over that.
bool is_failed_search(const Case& c, const Message& message) {
  const bool is_raised = is_exception(message) || message.says_any({"Error: Please build", "ERROR:root:"});
  if ((!is_raised && !message.says("Warning: ")) ||
      message.says_any({"cannot open shared", "DLL load", "undefined symbol", "o module named", "cannot import name"}))
    return false;
  const bool says_so = matches(
      message.text,
      R"((?i)(?:not|unable to|failed to) (?:find|locate|load|import) .{0,40}(?:librar|extension|shared object|\.so\b|\b_ext\b|\b_C\b|C\+\+ ops)|)"
      R"(extension .{0,40}(?:not been|was not|is not) (?:built|compiled)|please (?:build|compile) |\b(?:ops|lib|library)(?: with base name \S+)? not found|failed to load custom \w+ module)");
  if (matches(message.text, "(?i)(?:not|unable to|failed to) (?:find|locate)") &&
      matches(text_from(c, message, 4), R"(/lib\w+\.so\b)"))
    return !matches(text_from(c, message, 4), "libcu|libnv");
  if (says_so) return !matches(message.text, "(?i)driver|nvvm|cudnn|libcuda|ffmpeg|cublas|cudart|cufft|nvrtc");
  return is_raised && matches(message.text, "StopIteration|IndexError|'NoneType' object") &&
         matches(text_before(c, message, 3), R"(glob\(|find_spec|\.origin\b|load_library|\.so\b|\b_C\b)") &&
         !calling_package(c, message, {"torch"}).empty();
}

void explain_failed_search(Case& c) {
  const Messages messages = c.where([&](const Message& message) { return is_failed_search(c, message); });
  // Where the loader's own error is shown, that says more.
  if (messages.empty() || !c.saying({"cannot open shared", "DLL load failed", "undefined symbol"}).empty()) return;
  std::string package = calling_package(c, *messages.front(), {"torch"});
  if (package.empty()) package = installed_package_of(messages.front()->text);
  if (package.empty()) package = package_named_in(*messages.front());
  const Cures cures = cures_for(c);
  report_python(c, messages,
                fmt::format("{} does not find its compiled library: that was not built, or is for other versions",
                            package.empty() ? "the package" : package))
      .advise(
          package.empty()
              ? fmt::format("With CUDA_HOME set, build it as its README says, most often with `{}` in its checkout. If "
                            "it is installed too, the checkout hides it: run Python elsewhere, without PYTHONPATH.",
                            cures.pip("install", "--no-build-isolation -e ."))
              : fmt::format("With CUDA_HOME set, build it: {}. Or install its wheel for this PyTorch and CUDA.{}",
                            cures.rebuild(package), remark_on(package)))
      .unsure(kLikely);
}

// What a package compiles on first use it keeps in the user's cache.
void explain_empty_cache(Case& c) {
  const auto owner_in = [](const Message& message) {
    return message.says("No such file") && !message.says("torch_extensions")
               ? captured(message.text, R"(Error: .*/\.cache/([a-z_]+)\S*\.(?:so|o|cubin)\b)")
               : "";
  };
  const Messages messages = c.where([&](const Message& each) { return !owner_in(each).empty(); });
  if (messages.empty()) return;
  const std::string owner = owner_in(*messages.front());
  const std::string package = owner == "keops" ? "pykeops" : owner;
  report_python(c, messages, fmt::format("{} compiles a module on first use, and that build failed earlier", package))
      .advise(fmt::format("It needs a whole CUDA toolkit and a C++ compiler. Run {}, delete its folder in ~/.cache, "
                          "and start the program with `gpumake exec --` in front.",
                          cures_for(c).install(package, "--upgrade")))
      .unsure(kLikely);
}

std::string advice_on_unbuilt(const Case& c, const ImportFault& fault, const std::string& package) {
  const Cures cures = cures_for(c);
  std::string advice = fmt::format("With CUDA_HOME set, build it: {}.{}", cures.rebuild(package), remark_on(package));
  if (fault.wanted == fault.top && !contains(lower_case(fault.top), lower_case(package)) &&
      known_package(fault.top) == nullptr)
    return advice + " If that module is a package of its own, install the release of it that the README names.";
  // Research code often brings a changed copy of a well-known package, with modules that no release has.
  if (known_package(package) != nullptr && failed_environment(c) == nullptr)
    advice += fmt::format(" If the project has its own copy, or the wheel lacks that module, run `{}` in a checkout.",
                          cures.pip("install", "--no-build-isolation -e ."));
  return advice;
}

std::string advice_on_never_built(const Case& c, const ImportFault& fault) {
  const Cures cures = cures_for(c);
  const Path folder = folder_that_builds(fault.top);
  std::string advice =
      fmt::format("{} `{}`.", folder.empty() ? "In the folder that has its setup.py, run" : "Run",
                  cures.pip("install", "--no-build-isolation -e " + cures.quoted(folder.empty() ? "." : folder)));
  if (fault.confidence == kCertain) return advice;
  if (folder.empty())
    advice +=
        " If there is none, its README gives the `make` or CMake target. If it is built, put its folder in PYTHONPATH.";
  if (fault.wanted != fault.top)
    return advice + " If the package is installed already, these sources hide it: run Python from another folder.";
  if (fault.messages.front()->says("ImportError: No module named '"))
    advice += " If the program builds it on first use, delete ~/.cache/torch_extensions to see the compiler's error.";
  return advice;
}

void explain(Case& c) {
  explain_empty_cache(c);
  for (const ImportFault& fault : import_faults(c, {ImportCause::kNeverBuilt})) {
    report_python(c, fault.messages,
                  fmt::format("the {} module `{}` has not been built in these sources",
                              fault.wanted.ends_with("version") ? "generated" : "compiled", fault.wanted))
        .advise(advice_on_never_built(c, fault))
        .unsure(fault.confidence);
  }
  for (const ImportFault& fault : import_faults(c, {ImportCause::kInstalledUnbuilt})) {
    const std::string package = fault.wanted == fault.top ? fault.caller : fault.top;
    report_python(c, fault.messages,
                  fmt::format("{} was installed without its compiled module `{}`, or with one for another Python",
                              package, fault.wanted))
        .advise(advice_on_unbuilt(c, fault, package))
        .unsure(fault.confidence);
  }
  for (const ImportFault& fault : import_faults(c, {ImportCause::kJitFailed})) {
    report_python(
        c, fault.messages,
        fmt::format("PyTorch does not find {}, which it builds on first use: that build failed or was cut short",
                    fault.top))
        .advise(
            "Delete ~/.cache/torch_extensions, and run the program again in one process with `gpumake exec --` in "
            "front, which explains the compiler's error.")
        .unsure(fault.confidence);
  }
  report_known(c, kMessages);
  explain_failed_search(c);
  explain_hidden_import_error(c);
}

const Registered kRule({
    .id = "python/extension-not-built",
    .cause = "The package's Python files are there, and its compiled module is not: only the requirements were "
             "installed, or setup.py left it out for want of a toolkit.",
    .repair = "Run `pip install --no-build-isolation -e .` in the checkout, with CUDA_HOME set.",
    .avoid = "Installing only requirements.txt; setting PYTHONPATH.",
    .explain = explain,
    .supersedes = {"deps/missing-package", "deps/version-mismatch", "project/own-check", "runtime/call-failed"},
    .is_last_resort = true,
});

}  // namespace gpumake::rules::python_extension_not_built
