#include "rules/python/support/import_fault.h"

namespace gpumake::rules::python_torch_not_installed {

constexpr KnownMessage kMessages[] = {
    {"Unable to pre-compile ops without torch installed", "", "the build of {package} cannot import PyTorch",
     "Install PyTorch first, then run {again --no-build-isolation}."},
    {"requires PyTorch to be installed", "", "the build of {package} cannot import PyTorch",
     "Install PyTorch first, then run {again --no-build-isolation}."},
    {"Error: ",
     R"((?i)^\S*Error: [^.]{0,60}(?:(?:py)?torch (?:is )?not (?:found|installed)|(?:not|unable to) (?:find|import) (?:py)?torch\b|install (?:py)?torch first))",
     "the build of {package} cannot import PyTorch",
     "Install PyTorch first, then run {again --no-build-isolation}.",
     kLikely,
     {},
     "setup.py|<string>"},
};

void explain(Case& c) {
  for (const ImportFault& fault : import_faults(c, {ImportCause::kHiddenFromBuild})) {
    if (fault.top != "torch") continue;
    const Message& message = *fault.messages.front();
    const Cures cures = cures_for(c);
    const std::string package = package_being_built(c, message);
    const bool has_torch = !version_of_package(c, "torch").empty() && is_isolated_build(c);
    report_python(c, fault.messages,
                  fmt::format("the build{} imports PyTorch, {}", package.empty() ? "" : " of " + package,
                              is_isolated_build(c) ? "and runs in an isolated environment that does not have it"
                                                   : "which the interpreter that ran it does not have"))
        .advise(fmt::format("Run `{}`, and then {}.",
                            cures.pip("install", has_torch ? "setuptools wheel ninja" : "torch setuptools wheel ninja"),
                            build_again(c, message)));
  }
  report_known(c, kMessages);
}

const Registered kRule({
    .id = "python/torch-not-installed",
    .cause =
        "A package's setup.py imports PyTorch. pip and uv run it in an isolated environment, and before they install "
        "anything else that was asked for.",
    .repair = "Install PyTorch, setuptools and wheel first. Then install the package with `--no-build-isolation`.",
    .avoid = "Installing PyTorch again; adding it to the build requirements, which may build against another version.",
    .explain = explain,
});

}  // namespace gpumake::rules::python_torch_not_installed
