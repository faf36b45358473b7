// A project's source files as rules need them: tokens with their places, declarations, and who includes whom.
#pragma once

#include <map>

#include "project/workspace.h"
#include "source/declarations.h"
#include "source/directives.h"

namespace gpumake {

struct CodeFile;

// Tokens take many times the room of their text, and in a large project the rules look into few files. So a file
// keeps its tokens only once they have been asked for.
class FileTokens {
 public:
  enum class Part : uint8_t { kAll, kCode, kMacroBodies };
  FileTokens(const CodeFile& file, Part part) : file_(file), part_(part) {}
  FileTokens(const FileTokens&) = delete;
  FileTokens& operator=(const FileTokens&) = delete;

  const Token* data() const { return tokens().data(); }
  const Token* begin() const { return data(); }
  const Token* end() const { return data() + size(); }
  size_t size() const { return tokens().size(); }
  bool empty() const { return size() == 0; }
  const Token& operator[](size_t index) const { return tokens()[index]; }
  const Token& front() const { return tokens().front(); }
  const Token& back() const { return tokens().back(); }

 private:
  const std::vector<Token>& tokens() const { return tokens_ ? *tokens_ : read(); }
  const std::vector<Token>& read() const;

  const CodeFile& file_;
  Part part_;
  mutable std::optional<std::vector<Token>> tokens_;
};

struct CodeFile {
  CodeFile(Path file, std::string_view source, const ProjectMacros& project_macros);

  Path path;
  std::string_view text;
  const ProjectMacros& macros;
  FileTokens all{*this, FileTokens::Part::kAll};  // With directives and every branch.
  // As in `LiveSource`.
  struct Live {
    FileTokens code;
    FileTokens macro_bodies;
    std::vector<Include> includes = {};
    uint32_t openmp_line = 0;
    uint32_t rdc_test_line = 0;
  } live{{*this, FileTokens::Part::kCode}, {*this, FileTokens::Part::kMacroBodies}};
  Outline outline;  // Of `live.code`.

  // The tokens with this text, in live code and macro bodies, as indexes into `all`.
  std::vector<size_t> uses(std::string_view name) const;
  bool mentions(std::string_view name) const { return !uses(name).empty(); }
  // Whether conditionals on the architecture or the toolkit's version surround a token of `all`.
  bool is_version_guarded(size_t index) const;
  bool is_in_device_code(const Token& token) const;
  // The line of an #include, without its line end; empty if there is none.
  std::string_view include_line(std::string_view header) const;
  bool is_header() const;
};

// A declaration with its place in the text.
struct Declared {
  const CodeFile* file = nullptr;
  const Declaration* facts = nullptr;
  size_t name = 0;  // In `live.code`.

  Location location() const { return {file->path, facts->line}; }
  // From after any `template <...>` to the closing brace or semicolon.
  Tokens tokens() const;
  std::string_view text() const { return spanning(tokens().front().text, tokens().back().text); }
  std::string_view text_with_template() const;
  bool says(std::string_view word) const;  // Before its name.
};

class Code {
 public:
  explicit Code(Workspace& files) : files_(files) {}

  // Null for what is not a readable source file of the project.
  const CodeFile* file(const Path& path);
  std::vector<const CodeFile*> all_files();
  // The source file, then the project's headers that it reaches.
  std::vector<const CodeFile*> reached_from(const Path& source);
  std::vector<Declared> declarations_of(std::string_view name);
  std::vector<Declared> declarations_in(const CodeFile& file) const;
  std::optional<Declared> definition_of(std::string_view name);
  std::optional<Declared> function_around(const CodeFile& file, const Token& token) const;

 private:
  const ProjectMacros& macros();

  Workspace& files_;
  std::optional<ProjectMacros> macros_;
  std::map<Path, CodeFile> read_;
  std::map<Path, std::vector<const CodeFile*>> included_by_;
  size_t searches_by_name_ = 0;
  std::multimap<std::string_view, Declared> declarations_;  // Of all files, once many names have been asked for.
};

inline std::string_view text_of(Tokens tokens) {
  return tokens.empty() ? "" : spanning(tokens.front().text, tokens.back().text);
}

}  // namespace gpumake
