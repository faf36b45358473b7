#include "diagnosis/rule.h"

#include "rules/support/library_headers.h"
#include "rules/support/name_uses.h"

namespace gpumake::rules::source_old_opencv {

void report_names(Case& c) {
  std::map<std::string_view, Messages> by_header;
  for (const Message* error : c.where([](const Message& each) { return !old_opencv_header_for(each).empty(); })) {
    const auto uses_opencv = [](const CodeFile* file) { return contains(file->text, "opencv2/"); };
    if (std::ranges::any_of(units_behind(c, {error}), uses_opencv))
      by_header[old_opencv_header_for(*error)].push_back(error);
  }
  for (const auto& [header, errors] : by_header) {
    const std::string lines = fmt::format("#if __has_include(<opencv2/{0}>)\n#include <opencv2/{0}>\n#endif\n", header);
    const Edits edits = add_above(c, places_of(c, errors), lines);
    if (edits.empty()) continue;
    c.report(errors, fmt::format("OpenCV 4 has {} only in a header of old names", errors.front()->subject))
        .fix("include that header", edits);
  }
}

void report_headers(Case& c) {
  for (const Message* error : c.about(Kind::kMissingHeader, R"(^((?:opencv/)?(?:cv|cxcore|highgui)\.h(?:pp)?)$)")) {
    const CodeFile* file = c.file_of(*error);
    const std::string_view line = file == nullptr ? "" : file->include_line(error->subject);
    if (line.empty() || !c.files().files_named(name_of(error->subject)).empty()) continue;
    c.report({error}, fmt::format("OpenCV 4 no longer has {}", error->subject))
        .fix("include <opencv2/opencv.hpp>", {c.files().replace(line, "#include <opencv2/opencv.hpp>")})
        .unsafe();  // It declares more, and is not C.
  }
}

void explain(Case& c) {
  if (!c.options.ran_here) return;
  report_names(c);
  report_headers(c);
}

const Registered kRule({
    .id = "source/old-opencv",
    .cause = "The code is for OpenCV 2 or 3. Version 4 has no <opencv/cv.h>, and its usual headers no longer bring in "
             "constants such as CV_BGR2GRAY and CV_LOAD_IMAGE_COLOR.",
    .repair = "Include <opencv2/opencv.hpp>, and the header that keeps the old constant; or write cv::COLOR_BGR2GRAY "
              "and its kin.",
    .avoid = "Defining the constants by hand.",
    .explain = explain,
    .supersedes = {"deps/missing-package", "deps/version-mismatch", "source/stray-include"},
    .is_last_resort = true,
});

}  // namespace gpumake::rules::source_old_opencv
