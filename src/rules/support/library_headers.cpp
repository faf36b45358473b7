#include "rules/support/library_headers.h"

#include <fmt/core.h>

#include "diagnosis/rule.h"

namespace gpumake {
namespace {

// Each header of CUDA 13.0's thrust/, with a pattern for the names that it declares.
const std::vector<std::pair<std::string_view, std::string_view>> kThrustHeaders = {
    {"sort", "(?:stable_)?sort(?:_by_key)?|is_sorted.*"},
    {"reduce", "reduce(?:_by_key)?"},
    {"scan", "(?:in|ex)clusive_scan.*"},
    {"transform_scan", "transform_(?:in|ex)clusive_scan"},
    {"transform", "transform(?:_if)?"},
    {"copy", "copy(?:_if|_n)?"},
    {"count", "count(?:_if)?"},
    {"fill", "fill(?:_n)?"},
    {"find", "find(?:_if.*)?"},
    {"for_each", "for_each(?:_n)?"},
    {"generate", "generate(?:_n)?"},
    {"remove", "remove.*"},
    {"replace", "replace.*"},
    {"reverse", "reverse(?:_copy)?"},
    {"unique", "unique.*"},
    {"partition", "(?:stable_)?partition.*"},
    {"merge", "merge.*"},
    {"gather", "gather(?:_if)?"},
    {"scatter", "scatter(?:_if)?"},
    {"extrema", "(?:min|max|minmax)_element|min|max"},
    {"binary_search", "(?:lower|upper)_bound|binary_search|equal_range"},
    {"logical", "(?:all|any|none)_of"},
    {"set_operations", "set_(?:union|intersection|difference|symmetric).*"},
    {"execution_policy", "device|host|seq|cuda"},
    {"system/cuda/execution_policy", "par|par_nosync"},
    {"system/cuda/error", "cuda_category"},
    {"memory", "raw_pointer_cast|raw_reference_cast"},
    {"uninitialized_copy", "uninitialized_copy(?:_n)?"},
    {"uninitialized_fill", "uninitialized_fill(?:_n)?"},
    {"swap", "swap_ranges"},
    {"tuple", "(?:make_)?tuple|tuple_(?:size|element)|get|tie"},
    {"pair", "(?:make_)?pair"},
    {"device_ptr", "device_ptr|device_pointer_cast"},
    {"random", "default_random_engine|minstd_rand0?|taus88|ranlux\\w+|\\w+_distribution|random"},
    {"functional",
     "plus|minus|multiplies|divides|maximum|minimum|modulus|negate|(?:less|greater)(?:_equal)?|(?:not_)?equal_to|(?:"
     "logical|bit)_\\w+|"
     "placeholders"}};

// Where OpenCV 4.6 keeps the names of version 2, with their old values. The first match wins.
const std::vector<std::pair<std::string_view, std::string_view>> kOldOpenCvNames = {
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

}  // namespace

std::string thrust_header_for(const std::string& name) {
  if (name.empty()) return "";
  if (const std::string iterator =
          captured(name, R"(^(?:make_)?((?:counting|constant|transform|zip|permutation|discard|reverse)_iterator)$)");
      !iterator.empty())
    return "thrust/iterator/" + iterator + ".h";
  if (is_one_of(name, {"host_vector",
                       "device_vector",
                       "sequence",
                       "inner_product",
                       "transform_reduce",
                       "adjacent_difference",
                       "equal",
                       "mismatch",
                       "shuffle",
                       "swap",
                       "tabulate",
                       "complex",
                       "distance",
                       "advance",
                       "device_malloc",
                       "device_free",
                       "device_malloc_allocator",
                       "device_new",
                       "device_delete",
                       "system_error"}))
    return "thrust/" + name + ".h";
  for (const auto& [header, names] : kThrustHeaders) {
    if (matches(name, fmt::format("^({})$", names))) return fmt::format("thrust/{}.h", header);
  }
  return "";
}

std::string_view old_opencv_header_for(const Message& error) {
  if (!error.is_error() || error.kind != Message::Kind::kUndeclared) return "";
  const auto row =
      std::ranges::find_if(kOldOpenCvNames, [&](const auto& each) { return matches(error.subject, each.first); });
  return row == kOldOpenCvNames.end() ? "" : row->second;
}

}  // namespace gpumake
