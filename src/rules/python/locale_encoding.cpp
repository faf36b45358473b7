#include "rules/python/support/known_messages.h"

namespace gpumake::rules::python_locale_encoding {

constexpr KnownMessage kMessages[] = {
    {"UnicodeDecodeError",
     "",
     "PyTorch cannot decode what the compiler prints in this system's language",
     "Add Visual Studio's English language pack, run `set VSLANG=1033` and `chcp 65001`, and try again.",
     kLikely,
     {},
     R"((?:compiler_info|output|stdout)\.decode\()"},
};

void explain(Case& c) {
  report_known(c, kMessages);
  const Messages messages = c.where([&](const Message& message) {
    return message.says("UnicodeDecodeError") &&
           matches(message.text, R"('(?:gbk|cp\d+|charmap|ascii|shift_jis|big5)' codec)") &&
           is_in_build_script(c, message);
  });
  if (messages.empty()) return;

  report_python(c, messages, "the build reads UTF-8 text in this system's own encoding")
      .advise(fmt::format("Run {}.", install_again(c, *messages.front(), {.settings = "PYTHONUTF8=1"})))
      .unsure(kLikely);
}

const Registered kRule({
    .id = "python/locale-encoding",
    .cause = "setup.py opens a file without naming its encoding, and the system's is not UTF-8.",
    .repair = "Set PYTHONUTF8=1.",
    .avoid = "Changing the compiler or CUDA.",
    .explain = explain,
});

}  // namespace gpumake::rules::python_locale_encoding
