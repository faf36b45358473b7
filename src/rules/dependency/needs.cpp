#include "rules/dependency/needs.h"

#include "model/language.h"

namespace gpumake {
namespace {

using NeedSort = Need::Sort;

// `CUDA_nppi_LIBRARY` is about nppi, and `OpenCV_DIR` about OpenCV.
std::string subject_of_variable(const std::string& variable) {
  // `TENSORRT_LIBRARY_MYELIN` is about one library of a package, which a release may have dropped.
  std::string part = lower_case(captured(variable, R"((?i)_LIBRARY_(\w+)$)"));
  if (change_of(part) != nullptr) return part;
  const std::string name =
      captured(variable, R"((?i)^(?:CUDA_)?(\w+?)_(?:LIBRARY|LIBRARIES|LIBS?|INCLUDE|INC|ROOT|DIR|PATH|EXECUTABLE))");
  return name.empty() ? variable : name;
}

// The wordings are those of CMake 2.8 to 4.0: find_package, FindPackageHandleStandardArgs, FindBoost and FindPkgConfig.
std::optional<Need> need_in_cmake_words(const std::string& words) {
  if (tells_of_other_version(words)) return std::nullopt;
  // The package that was asked for is there, and lacks one of its own.
  if (const std::string name =
          captured(words, R"(but are missing: ([\w+-]+)::|dependency ([\w+-]+) could not be found)");
      !name.empty())
    return Need{NeedSort::kCMakePackage, name};
  if (const std::string name = captured(words, R"re(Could NOT find ([\w+.-]*\w): Found unsuitable)re"); !name.empty())
    return Need{NeedSort::kCMakePackage, name};
  if (const std::string name = captured(words, R"(using the following names: ([\w+.-]*\w))"); !name.empty())
    return Need{NeedSort::kLibrary, name};
  if (const std::string name = captured(words, R"(using the following files: ([\w+./-]*\w))"); !name.empty())
    return Need{NeedSort::kHeader, name};
  if (const std::string name = captured(words, R"(required packages were not found: - ([\w+.-]*\w))"); !name.empty())
    return Need{NeedSort::kPkgConfigPackage, name};
  if (const std::string name = captured(words, R"re(references the file "\S*/lib([\w+-]+)\.(?:so|a))re"); !name.empty())
    return Need{NeedSort::kLibrary, name};
  // An SDK's own source, which the project compiles where it is installed.
  if (const std::string name = captured(words, R"(find source file: /(?:usr|opt)/\S*/(\w+)\.c\w*)");
      provider_of_header(name + ".h") != nullptr)
    return Need{NeedSort::kHeader, name + ".h"};
  const std::string variable = captured(words, R"(set to NOTFOUND.*?CMake files: (\w+)|\b(\w+)-NOTFOUND)");
  if (!variable.empty() && !variable.starts_with("CMAKE_"))
    return Need{NeedSort::kCMakePackage, subject_of_variable(variable)};
  const std::string package = captured(
      words,
      R"re(Could NOT find ([\w+.-]*\w)|file (?:provided by|for package) "([\w+.-]+)"|requested (Boost) libraries|)re"
      R"re(Could not find module Find([\w+-]+)\.cmake|(?:links to|contains):? (?:target )?"?(?:CUDA::(\w+)|([\w+-]+)::)|)re"
      R"re(but it set ([\w+-]+)_FOUND to FALSE)re");
  return package.empty() ? std::nullopt : std::optional(Need{NeedSort::kCMakePackage, package});
}

std::string pkg_config_name_in(const Message& message) {
  if (!message.says_any({"ackage", "pkg-config", "ependency"}) || !message.says("found")) return "";
  return captured(
      message.text,
      R"re(No package '([\w+.-]+)' found|Package '?([\w+.-]+)'?(?:, required by '[^']*',| was)? not found|)re"
      R"re(ERROR: ([\w+.-]+).* not found using pkg-config|ERROR: Dependency "([\w+.-]+)" not found)re");
}

// A failed compile leaves the library that it would have made missing too.
bool may_be_projects_own(Case& c, const Need& need) {
  const Message* first = first_real_error(c.log);
  return need.provider() == nullptr && first != nullptr && first->log_line < need.message->log_line &&
         first->kind != Kind::kMissingLibrary;
}

// CMake also prints pkg-config's complaint for packages that are optional.
bool has_consequence(Case& c, const Message& complaint) {
  if (!complaint.text.starts_with("--")) return true;
  const Message* next = &complaint + 1;
  return next != c.log.messages.data() + c.log.messages.size() && next->says("required package");
}

std::optional<Need> need_in(Case& c, const Message& message) {
  if (const std::string name = pkg_config_name_in(message); !name.empty() && has_consequence(c, message))
    return Need{NeedSort::kPkgConfigPackage, name};
  if (message.says("library is compiled without CUDA support")) return Need{NeedSort::kCMakePackage, "opencv_cuda"};
  // The line is often quoted without CMake's heading. A status line of the same words starts with two dashes.
  if (c.log.messages.size() <= 3 && message.says("(missing:") && !message.text.starts_with("--") &&
      !message.says("CUDA"))
    return need_in_cmake_words(message.text);
  if (!message.is_error()) return std::nullopt;
  if (const std::string words = cmake_error_words(message); !words.empty()) return need_in_cmake_words(words);
  if (message.kind == Kind::kMissingHeader && !is_translation_unit(message.subject))
    return Need{NeedSort::kHeader, message.subject};
  if (message.kind == Kind::kMissingLibrary) {
    const std::string file = captured(message.text, R"(([\w+.-]+)\.lib\b)");
    // CMake has passed on the variable of a search that failed.
    if (message.subject.ends_with("-NOTFOUND"))
      return Need{NeedSort::kCMakePackage, subject_of_variable(captured(message.subject, R"(^(\w+))"))};
    return Need{NeedSort::kLibrary, file.empty() ? message.subject : file};
  }
  if (!message.says_any({"No rule to make", "no known rule", "library '", ".so", ".a:"})) return std::nullopt;
  const std::string library =
      captured(message.text, R"((?:target|error:) ?[`']/\S*/lib([\w+.-]+?)\.(?:so[\d.]*|a)'(?:, needed by|\.)|)"
                             R"((?:error:|cannot find) /\S*/lib([\w+-]+)\.(?:so[\d.]*|a): No such file|)"
                             R"(ERROR: .* library '([\w+-]+)' not found)");
  return library.empty() ? std::nullopt : std::optional(Need{NeedSort::kLibrary, library});
}

}  // namespace

bool tells_of_other_version(std::string_view cmake_words) {
  // A find module that has found nothing may still report a version.
  return contains_any(cmake_words, {"unsuitable version", "requested version"}) &&
         !matches(cmake_words, R"re(unsuitable version "(?:[0.?]*|\w*-NOTFOUND)")re");
}

const Provider* Need::provider() const {
  if (sort == Sort::kHeader) return provider_of_header(name);
  if (sort == Sort::kLibrary) return provider_of_library(name);
  if (const Provider* provider = provider_of_package(name)) return provider;
  if (const Provider* provider = provider_of_library(name)) return provider;
  // As in a variable such as OPENGL_gl_LIBRARY.
  return sort == Sort::kCMakePackage ? provider_of_package(name.substr(0, name.find('_'))) : nullptr;
}

std::vector<Need> unmet_needs(Case& c) {
  std::vector<Need> needs;
  for (const Message* message : c.where([](const Message&) { return true; })) {
    std::optional<Need> need = need_in(c, *message);
    if (!need || (is_from_probe(*message) && !message->says("CMake Error"))) continue;
    need->message = message;
    if (need->sort != NeedSort::kLibrary || !may_be_projects_own(c, *need)) needs.push_back(*need);
  }
  return needs;
}

}  // namespace gpumake
