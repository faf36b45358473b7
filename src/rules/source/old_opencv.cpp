#include "diagnosis/rule.h"

#include "rules/support/name_uses.h"

namespace gpumake::rules::source_old_opencv {

// Where OpenCV 4.6 keeps the names of version 2, with their old values. The first match wins.
const std::vector<std::pair<std::string_view, std::string_view>> kKeptIn = {
    {"^(CV_LOAD_IMAGE_|CV_IMWRITE_)", "imgcodecs/legacy/constants_c.h"},
    {"^(CV_CAP_|CV_FOURCC)", "videoio/legacy/constants_c.h"},
    {"^(CV_WINDOW_|CV_WND_|CV_EVENT_|cv(?:WaitKey|NamedWindow|ShowImage|Destroy(?:All)?Windows?)$)",
     "highgui/highgui_c.h"},
    {R"(^(CV_[A-Za-z]+\d*2[A-Z]|CV_(?:INTER|THRESH|ADAPTIVE_THRESH|RETR|CHAIN|TM|FONT|HOUGH|DIST|COMP|MOP|SHAPE)_|)"
     R"(CV_(?:AA|FILLED)$))",
     "imgproc/imgproc_c.h"},
    {"^(CV_(?:MINMAX|L1|L2|PCA_\\w+|TERMCRIT_\\w+|REDUCE_\\w+)|IplImage|Cv(?:Mat|Point|Size|Scalar)|"
     "cv(?:Point|Size|Scalar))$",
     "core/core_c.h"},
};

std::string_view header_with(const Message& error) {
  if (!error.is_error() || error.kind != Kind::kUndeclared) return "";
  const auto row = std::ranges::find_if(kKeptIn, [&](const auto& each) { return matches(error.subject, each.first); });
  return row == kKeptIn.end() ? "" : row->second;
}

void report_names(Case& c) {
  std::map<std::string_view, Messages> by_header;
  for (const Message* error : c.where([](const Message& each) { return !header_with(each).empty(); })) {
    const auto uses_opencv = [](const CodeFile* file) { return contains(file->text, "opencv2/"); };
    if (std::ranges::any_of(units_behind(c, {error}), uses_opencv)) by_header[header_with(*error)].push_back(error);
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
