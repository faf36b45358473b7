// An include of a samples header is pointed at the project's own copy, or else at a header of stand-ins, which holds
// only the helpers that the project uses.
#include "base/files.h"
#include "diagnosis/rule.h"
#include "rules/source/helper_texts.h"
#include "rules/support/branches.h"
#include "rules/support/own_header.h"
#include "rules/support/partial_repair.h"

namespace gpumake::rules::source_samples_header_missing {

constexpr std::string_view kSamplesName =
    R"(^((?:sdk|cut|cutil|shr)[A-Z]\w+|CUT_\w+|_ConvertSMVer\w+|findIntegratedGPU|getFileExtension)$)";

struct SamplesInclude {
  const CodeFile* file = nullptr;
  IncludeLine line;

  bool is_for_math() const { return contains(name_of(line.name), "math"); }
};

// One that a file finds by its own path is left alone, unless it only declares the missing library's functions.
std::vector<SamplesInclude> includes_in(const CodeFiles& files, bool lacks_library) {
  std::vector<SamplesInclude> includes;
  for (const CodeFile* file : files) {
    if (lacks_library && name_of(file->path).starts_with("cutil")) continue;
    for (const IncludeLine& line : include_lines(*file)) {
      const bool is_found = line.spelt.starts_with('"') && exists(in_folder(folder_of(file->path), line.name));
      const bool is_of_library = name_of(line.name).starts_with("cutil") && !contains(line.name, "math");
      if (matches(line.name, kSamplesHeader) && (lacks_library ? is_of_library : !is_found))
        includes.push_back({file, line});
    }
  }
  return includes;
}

std::set<std::string, std::less<>> names_in(Tokens tokens) {
  std::set<std::string, std::less<>> names;
  for (const Token& token : tokens) {
    if (token.is_name()) names.emplace(token.text);
  }
  return names;
}

// Those that the files use, and that these use in turn.
std::vector<const SampleHelper*> helpers_for(const CodeFiles& files, const std::vector<SamplesInclude>& includes) {
  std::set<std::string, std::less<>> used;
  std::set<std::string, std::less<>> own;
  for (const CodeFile* file : files) {
    used.merge(names_in(file->all));
    for (const Declaration& each : file->outline.declarations) {
      if (each.is_definition && each.scope.empty()) own.insert(each.name);
    }
  }
  Strings headers;
  for (const SamplesInclude& include : includes) headers.push_back(name_of(include.line.name));
  return sample_helpers_for(headers,
                            [&](const std::string& name) { return used.contains(name) && !own.contains(name); });
}

// A helper of the samples that the files use, and that we have no version of.
std::optional<NameUseIn> unknown_helper(Case& c, const CodeFiles& files) {
  Strings known;
  for (const SampleHelper& helper : sample_helpers()) append(known, split(helper.names, " "));
  for (const CodeFile* file : files) {
    for (const Token& token : file->live.code) {
      if (!starts_with_any(token.text, {"sdk", "cut", "shr", "CUT_", "_Convert", "find", "getFile"}) ||
          !matches(token.text, kSamplesName) || has(known, token.text) ||
          token_at(file->live.code, static_cast<size_t>(&token - file->live.code.data()) + 1) != "(")
        continue;
      const auto defines_it = [&](const CodeFile* other) {
        return contains(other->text, fmt::format("define {}", token.text));
      };
      if (c.code().declarations_of(token.text).empty() && std::ranges::none_of(files, defines_it))
        return NameUseIn{file, file->uses(token.text).front()};
    }
  }
  return std::nullopt;
}

void include_instead(Case& c, Report& report, const std::string& summary, const SamplesInclude& include,
                     const Path& header) {
  report.fix(summary, {c.files().replace(include.line.spelt, as_included_from(*include.file, header))});
}

CodeFiles files_with(const std::vector<SamplesInclude>& includes) {
  CodeFiles files;
  for (const SamplesInclude& include : includes) add_once(files, include.file);
  return files;
}

void stand_in_for_math(Case& c, Report& report, const std::vector<SamplesInclude>& includes) {
  if (includes.empty()) return;
  const Path header = place_for_header(c, "sample_math.h", vector_math_header(), files_with(includes));
  const std::string summary = fmt::format("define the vector arithmetic in {}", name_of(header));
  for (const SamplesInclude& include : includes) {
    include_instead(c, report, summary, include, header);
    // Some releases of it multiplied by the inverse, where this divides.
    if (contains(include.line.name, "cutil")) report.unsafe();
  }
  if (!exists(header)) report.fix(summary, {{header, 0, 0, std::string(vector_math_header())}});
}

// Each helper has its own guard, so that a later repair only appends to the header.
bool stand_in_for_helpers(Case& c, Report& report, const std::vector<SamplesInclude>& includes, CodeFiles files) {
  if (includes.empty()) return true;
  const auto is_replaced = [](const CodeFile* file) {
    return name_of(file->path).starts_with("cutil") || contains(file->text, "STAND_IN_SAMPLE_");
  };
  std::erase_if(files, is_replaced);
  if (const std::optional<NameUseIn> unknown = unknown_helper(c, files)) {
    report.note(fmt::format("there is no stand-in for {}", unknown->token().text), unknown->location());
    return false;
  }
  files = with_includers(c, files, files_with(includes));
  std::erase_if(files, is_replaced);
  const Path header = place_for_header(c, "sample_helpers.h", sample_helpers_start(), files_with(includes));
  const std::string summary = fmt::format("define the helpers that are used, in {}", name_of(header));
  for (const SamplesInclude& include : includes) include_instead(c, report, summary, include, header);

  const std::string_view old = c.files().text(header).value_or("");
  std::string added(old.empty() ? sample_helpers_start() : "");
  for (const SampleHelper* helper : helpers_for(files, includes)) {
    if (!helper->is_exact) report.unsafe();
    const std::string part = helper->guarded_code();
    if (!contains(replace_all(old, "\r", ""), helper->names.empty() ? part : helper->guard() + "\n"))
      added += "\n" + part;
  }
  if (!added.empty()) report.fix(summary, {{header, old.size(), 0, with_line_ends_of(old, added)}});
  return true;
}

// The nearest copy that the project has.
std::optional<Path> own_copy(Case& c, const SamplesInclude& include, bool& is_a_choice) {
  const std::string name = name_of(include.line.name);
  const Paths copies = c.files().files_named(name);
  if (copies.empty()) return std::nullopt;
  const Path nearest =
      *std::ranges::max_element(copies, {}, [&](const Path& path) { return shared_depth(path, include.file->path); });
  is_a_choice |=
      std::ranges::any_of(copies, [&](const Path& other) { return c.files().text(other) != c.files().text(nearest); });
  return nearest;
}

// Returns the files whose includes it served.
CodeFiles fix(Case& c, Report& report, const CodeFiles& files, const Strings& missing, bool lacks_library) {
  std::vector<SamplesInclude> for_math;
  std::vector<SamplesInclude> for_helpers;
  std::vector<SamplesInclude> served;
  bool is_a_choice = false;
  for (const SamplesInclude& include : includes_in(files, lacks_library)) {
    bool has_other_copies = false;
    const std::optional<Path> copy = lacks_library ? std::nullopt : own_copy(c, include, has_other_copies);
    if (!copy) {
      (include.is_for_math() ? for_math : for_helpers).push_back(include);
    } else if (has(missing, include.line.name) || !has_other_copies) {
      include_instead(c, report, "include the project's own copy", include, *copy);
      is_a_choice |= has_other_copies;
      served.push_back(include);
    }
  }
  stand_in_for_math(c, report, for_math);
  append(served, for_math);
  if (stand_in_for_helpers(c, report, for_helpers, files)) append(served, for_helpers);
  if (is_a_choice || lacks_library) report.unsafe();
  std::erase_if(served,
                [&](const SamplesInclude& include) { return !lacks_library && !has(missing, include.line.name); });
  return files_with(served);
}

void explain_library(Case& c) {
  if (const Messages libraries = c.about(Kind::kMissingLibrary, "^(cutil|shrutil)"); !libraries.empty()) {
    c.report(libraries, "the old SDK's helper library is no longer shipped")
        .fix("drop the library", Change{kRemoveLibraries, c.links_of(libraries), subjects_of(libraries)});
  }
  const Messages calls =
      c.about(Kind::kUndefinedSymbol, R"(^(cut(?:[A-Z]\w*Timer|GetCmdLine|CheckCmdLine|Compare|FindFile)))");
  if (calls.empty()) return;
  Report& report = c.report(
      calls, fmt::format("{} is in the old SDK's helper library, which is no longer shipped", calls.front()->subject));
  fix(c, report, c.compiled_files(), {}, true);
  split_off_unmended(c, report, calls, [](const Message& call) {
    return std::ranges::any_of(sample_helpers(), [&](const SampleHelper& helper) {
      return has(split(helper.names, " "), bare_name(call.subject));
    });
  });
}

void explain(Case& c) {
  explain_library(c);
  const Messages messages =
      c.about(Kind::kMissingHeader, R"((^|/)(helper_\w+|cutil\w*|shrUtils|shrQATest|nvrtc_helper|common/book)\.h$)");
  if (messages.empty()) return;
  Report& report =
      c.report(messages, fmt::format("{} belongs to NVIDIA's samples, not to the toolkit", messages.front()->subject))
          .with_follow_ons();
  const CodeFiles served = fix(c, report, units_behind(c, messages), subjects_of(messages), false);
  split_off_unmended(c, report, messages, [&](const Message& message) {
    return has(served, c.file_of(message)) && matches(message.subject, kSamplesHeader);
  });
}

const Registered kRule({
    .id = "source/samples-header-missing",
    .cause = "helper_cuda.h and its kin are part of the CUDA samples, which the toolkit has not shipped since 11.6. "
             "cutil.h went in 5.0.",
    .repair =
        "Add -I with the Common folder of a cuda-samples checkout, or define the few macros that the project uses.",
    .avoid = "An empty header; a checking macro that drops its argument, and with it the call.",
    .explain = explain,
    .supersedes = {"link/extern-c-mismatch"},
});

}  // namespace gpumake::rules::source_samples_header_missing
