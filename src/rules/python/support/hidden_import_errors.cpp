#include "rules/python/support/hidden_import_errors.h"

#include "rules/python/support/known_messages.h"

namespace gpumake {
namespace {

// In the script that the user started, an undefined name is more often a slip of the pen.
std::string undefined_name_in(const Case& c, const Message& message) {
  if (!message.says("NameError")) return "";
  const std::string name = captured(message.text, R"(NameError: (?:global )?name '(\w+)' is not)");
  const Paths frames = frames_before(c, message);
  const bool is_in_library =
      !frames.empty() && (frames.back() != frames.front() || !installed_package_of(frames.back()).empty());
  return is_in_library || (frames.empty() && matches(name, "^[A-Z]")) ? name : "";
}

std::string module_that_is_none(const Case& c, const Message& message) {
  if (!message.says("'NoneType' object")) return "";
  const std::string code = text_before(c, message, 2);
  if (message.says("is not callable")) return captured(code, R"(\b(\w+_(?:fn|func|cuda|kernel))\()");
  const std::string member = captured(message.text, R"(has no attribute '(\w+)')");
  return member.empty() ? ""
                        : captured(code, R"(\b(_C|\w*(?:cpp|cuda|_ext|_backend|_ops|_kernels?))\.)" + member + R"(\b)");
}

}  // namespace

void explain_hidden_import_error(Case& c) {
  const auto name_in = [&](const Message& each) { return undefined_name_in(c, each) + module_that_is_none(c, each); };
  const Messages messages = c.where([&](const Message& each) { return !name_in(each).empty(); });
  if (messages.empty()) return;
  const Paths frames = frames_before(c, *messages.front());
  const std::string package = frames.empty() ? "" : installed_package_of(frames.back());
  const Cures cures = cures_for(c);
  const std::string cure =
      package.empty()
          ? fmt::format(
                "Fetch the submodules with `git submodule update --init --recursive`, and build the project's "
                "extensions as its README says, most often with `{}`.",
                cures.pip("install", "--no-build-isolation ."))
          : fmt::format(
                "A compiled module must fit this PyTorch and CUDA: {}. If the import is missing from the file, "
                "take another release.",
                cures.rebuild(package));
  report_python(
      c, messages,
      fmt::format(
          "{} uses {} from an import that is missing or failed unseen: a compiled module is not built or did not "
          "load, or an optional package is missing",
          package.empty() ? "the code" : package, name_in(*messages.front())))
      .advise("Run that import alone to see its error, and install what it misses. " + cure)
      .unsure(kPossible);
}

}  // namespace gpumake
