#include "rules/python/support/import_fault.h"

namespace gpumake::rules::python_source_shadows_install {

constexpr const char* kLeave =
    "Run Python from another folder, or with `python -P`. To work in the checkout, run `{install} --no-build-isolation "
    "-e .` there.";

constexpr KnownMessage kMessages[] = {
    {"has loaded the 'torch/_C' folder", "", "Python takes PyTorch's sources, and not the installed copy", kLeave,
     kLikely},
    {"from its source directory", "should not try to import",
     "Python takes the package's sources, and not the installed copy", kLeave, kLikely},
};

void explain(Case& c) {
  for (const ImportFault& fault : import_faults(c, {ImportCause::kScriptShadows})) {
    report_python(c, fault.messages,
                  fmt::format("Python imports {} in place of the package {}", fault.place, fault.top))
        .advise(fmt::format("Rename {}.py, since the script's folder is searched first.{}", fault.top,
                            fault.place == fault.top + ".py"
                                ? " If you have no such file, upgrade the package: this release is a single module."
                                : ""))
        .unsure(fault.confidence);
  }
  for (const ImportFault& fault : import_faults(c, {ImportCause::kCheckoutShadows})) {
    report_python(c, fault.messages,
                  fmt::format("Python imports {} from its source folder, which has no `{}`, and not the installed copy",
                              fault.top, fault.wanted))
        .advise(
            fmt::format("Run Python from another folder, or with `python -P`. To work in the checkout, run `{}` there.",
                        cures_for(c).pip("install", "--no-build-isolation -e .")))
        .unsure(fault.confidence);
  }
  report_known(c, kMessages);
}

const Registered kRule({
    .id = "python/source-shadows-install",
    .cause = "The current folder, or the script's, comes first on sys.path. It holds the package's sources, without "
             "the compiled module, or a file of the package's name.",
    .repair = "Run from another folder, or install the checkout with `pip install -e`. Rename the file.",
    .avoid = "Hunting for the circular import that Python suspects; reinstalling.",
    .explain = explain,
});

}  // namespace gpumake::rules::python_source_shadows_install
