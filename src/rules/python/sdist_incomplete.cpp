#include "rules/python/support/known_messages.h"
#include "rules/python/support/known_packages.h"

namespace gpumake::rules::python_sdist_incomplete {

constexpr const char* kOtherMetadata =
    "the source archive of {package} builds under another version than it was published with, so pip discards "
    "it";
constexpr const char* kFromRepository =
    "Install it from its repository, or run {again --no-build-isolation --use-deprecated=legacy-resolver}.";

constexpr KnownMessage kMessages[] = {
    {"but metadata has '", R"(but metadata has '\d)", kOtherMetadata, kFromRepository, kLikely},
    {"has inconsistent version", "", kOtherMetadata, kFromRepository, kLikely},
    {"has different version in metadata", "",
     "the file of {package} holds another version than its name says, which pip refuses since 20.3",
     "Run {again --use-deprecated=legacy-resolver}, or take another release."},
};

bool is_from_source_archive(const Case& c) {
  return c.log.saying("pip-install-") != nullptr || c.log.saying("sdists-v") != nullptr ||
         c.log.saying(".tar.gz") != nullptr;
}

// A file that is missed in the folder that the archive was unpacked into.
std::string missing_source(const Message& message) {
  if (!message.says_any({"missing and no known rule", "No such file or directory", "doesn't exist"})) return "";
  const std::string path = captured(
      message.text,
      R"(ninja: error: '([^']+)', needed by|(?:error|Error): (?:\[Errno 2\] No such file or directory|can't copy):? '([^']+)'|)"
      R"(can't open file '([^']+)'|(?:cc1\w*|gcc|g\+\+|c\+\+): (?:fatal )?error: (\S+): No such)");
  const bool is_inside = !is_absolute(path) || contains_any(path, {"pip-install-", "sdists-v"});
  return is_inside && matches(path, R"(\.(?:cu|cpp|cc|c|h|pyx|py|txt|md|rst|in)$|VERSION$)") ? name_of(path) : "";
}

void explain(Case& c) {
  report_known(c, kMessages);
  const Messages messages = c.where([](const Message& message) { return !missing_source(message).empty(); });
  if (messages.empty() || !is_from_source_archive(c) || !is_python_build(c)) return;
  const std::string package = package_being_built(c, *messages.front());
  const KnownPackage* known = known_package(package);
  const std::string how =
      known == nullptr || known->repository.empty()
          ? fmt::format("clone it with its submodules, and run `{}` there",
                        cures_for(c).pip("install", "--no-build-isolation ."))
          : fmt::format("`{}`",
                        cures_for(c).pip("install", fmt::format("--no-build-isolation git+https://github.com/{}",
                                                                known->repository)));
  report_python(c, messages,
                fmt::format("the published source archive{} lacks {}", package.empty() ? "" : " of " + package,
                            missing_source(*messages.front())))
      .claim(c.saying({"HTTP Error 404"}))
      .advise(fmt::format("Install it from its repository: {}. Or take another release, or versions of Python and "
                          "PyTorch that it has a wheel for.",
                          how))
      .unsure(kLikely);
}

const Registered kRule({
    .id = "python/sdist-incomplete",
    .cause = "No wheel fits, so pip builds the source archive, and its makers left files out of that.",
    .repair = "Install from the repository, with `pip install --no-build-isolation git+URL`, or take another release.",
    .avoid = "Treating the 404 for a prebuilt wheel as a network fault; reinstalling Ninja.",
    .explain = explain,
    .supersedes = {"python/no-matching-wheel"},
});

}  // namespace gpumake::rules::python_sdist_incomplete
