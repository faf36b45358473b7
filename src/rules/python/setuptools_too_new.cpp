#include "rules/python/support/import_fault.h"

namespace gpumake::rules::python_setuptools_too_new {

constexpr const char* kOldBuild = "the setup.py of {package} does what this setuptools no longer allows";
constexpr const char* kOldTools =
    "Build it with an older one: `{install} \"setuptools<66\" \"wheel<0.39\"`, then {again --no-build-isolation}.";

constexpr KnownMessage kMessages[] = {
    {"use_2to3 is invalid", "", kOldBuild,
     "Run `{install} \"setuptools<58\" wheel`, then {again --no-build-isolation}."},
    {"InvalidVersion: Invalid version", "", kOldBuild, kOldTools, kLikely},
    {"must be a", "'(?:install_requires|extras_require|python_requires)' must be a", kOldBuild, kOldTools, kLikely},
    {"Invalid dash-separated key", "", kOldBuild,
     "Run `{install} \"setuptools<78\" wheel`, then {again --no-build-isolation}."},
    {"Multiple top-level", "discovered in a flat-layout",
     "the setup.py of {package} names no packages, which setuptools refuses since 61",
     "Run `{install} \"setuptools<61\" wheel`, then {again --no-build-isolation}. Or add `py_modules=[]` "
     "to setup()."},
    {"keyword argument 'strip_trailing_zero'", "", "this setuptools needs a newer `packaging` than the one installed",
     "Run `{install} --upgrade packaging`."},
    {"module 'distutils' has no attribute 'version'", "",
     "an old PyTorch uses a part of distutils that this setuptools does not load",
     "Run `{install} setuptools==59.5.0`."},
    {"no such option: --install-option", "", "pip 23.1 removed --install-option",
     "Run `python setup.py install` with that option in the checkout, or `{install} \"pip<23.1\"` first."},
    {"Please use pip<24.1", "", "a requirement has metadata that pip refuses since 24.1",
     "Run `{install} \"pip<24.1\"`, then {again}."},
    {"AttributeError: install_layout", "", "setuptools' own distutils does not fit Debian's Python",
     "Run {again SETUPTOOLS_USE_DISTUTILS=stdlib}."},
    {"unexpected keyword argument",
     "",
     kOldBuild,
     kOldTools,
     kLikely,
     {},
     R"((?:setuptools|distutils)[/\\]\S+", line \d+, in \S+ [^"]*$)"},
    {"error: option --", R"(^error: option (--\w+) not recognized)",
     "pip gives {1} to a command of setup.py that does not take it",
     "Run `python setup.py install {1}` in the checkout.", kLikely},
    {"each element of 'ext_modules' option must be", "",
     "setup.py imports distutils or Cython before setuptools, and gets another class of Extension",
     "Put `import setuptools` first in setup.py.", kLikely},
};

void report_on(Case& c, const ImportFault& fault, std::string_view first_without) {
  const Cures cures = cures_for(c);
  const Message& message = *fault.messages.front();
  const std::string again = is_in_build_script(c, message) ? ", then " + build_again(c, message) : "";
  report_python(c, fault.messages,
                fmt::format("`{}` is a part of setuptools before version {}, and no such version is installed",
                            fault.wanted, first_without))
      .advise(fmt::format("Run `{}`{}.", cures.pip("install", fmt::format("\"setuptools<{}\" wheel", first_without)),
                          again));
}

void explain(Case& c) {
  report_known(c, kMessages);
  for (const ImportFault& fault :
       import_faults(c, {ImportCause::kNotInstalled, ImportCause::kHiddenFromBuild, ImportCause::kOtherRelease})) {
    if (fault.wanted == "pkg_resources") report_on(c, fault, "82");
    if (fault.moved != nullptr && fault.moved->package == "setuptools") report_on(c, fault, fault.moved->removed);
  }
}

const Registered kRule({
    .id = "python/setuptools-too-new",
    .cause = "A package uses something that setuptools or pip has dropped, such as pkg_resources. An isolated build "
             "always gets the newest setuptools.",
    .repair = "Install an older setuptools, and build with `--no-build-isolation` so that it is used.",
    .avoid = "Upgrading setuptools; installing a package named pkg_resources.",
    .explain = explain,
});

}  // namespace gpumake::rules::python_setuptools_too_new
