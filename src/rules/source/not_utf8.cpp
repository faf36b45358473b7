#include "diagnosis/rule.h"

namespace gpumake::rules::source_not_utf8 {

void explain(Case& c) {
  const Messages errors =
      c.where([](const Message& each) { return each.is_error() && each.says("invalid multibyte character sequence"); });
  if (!errors.empty()) c.report(errors, "a string in this file is not UTF-8, the only encoding that nvcc reads here");
}

const Registered kRule({
    .id = "source/not-utf-8",
    .cause = "The file is saved in a code page, as Visual Studio does in many languages, and has text in a string that "
             "is not ASCII.",
    .repair = "Save it as UTF-8, or convert it with `iconv -f GBK -t UTF-8 old.cu > new.cu`. GBK is for Chinese; "
              "Japanese has CP932, Korean CP949, Russian CP1251 and western Europe CP1252.",
    .avoid = "Suppressing diagnostic 870, which turns each such byte into a question mark.",
    .explain = explain,
});

}  // namespace gpumake::rules::source_not_utf8
