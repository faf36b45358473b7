#include "nvcc/host_side.h"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "base/files.h"
#include "base/pattern.h"
#include "source/lexer.h"

namespace gpumake {
namespace {

// The declarations that fatbinary writes around the bytes, which the runtime's registration code relies on.
std::string fatbin_wrapper(std::string_view data, bool relocatable) {
  const std::string_view section = relocatable ? "__nv_relfatbin" : ".nv_fatbin";
  const auto with_c_linkage = [](std::string_view code) {
    return fmt::format("#ifdef __cplusplus\nextern \"C\" {{\n#endif\n{}\n#ifdef __cplusplus\n}}\n#endif\n", code);
  };
  const std::string_view name = relocatable ? "#undef __FATIDNAME_CORE\n#undef __FATIDNAME\n"
                                              "#define __FATIDNAME_CORE(x) __fatbinwrap##x\n"
                                              "#define __FATIDNAME(x) __FATIDNAME_CORE(x)\n"
                                              "extern const __fatBinC_Wrapper_t __FATIDNAME(__NV_MODULE_ID)"
                                            : "static const __fatBinC_Wrapper_t __fatDeviceText";
  return fmt::format(
             "#ifndef __SKIP_INTERNAL_FATBINARY_HEADERS\n#include \"fatbinary_section.h\"\n#endif\n"
             "#define __CUDAFATBINSECTION \".nvFatBinSegment\"\n#define __CUDAFATBINDATASECTION \"{0}\"\n"
             "asm(\n\".section {0}, \\\"a\\\"\\n\"\n\".align 8\\n\"\n\"fatbinData:\\n\"\n{1}\".text\\n\");\n",
             section, data) +
         with_c_linkage("extern const unsigned long long fatbinData[];") +
         with_c_linkage(
             fmt::format("{} __attribute__ ((aligned (8))) __attribute__ ((section (__CUDAFATBINSECTION))) = "
                         "{{ 0x466243b1, 1, fatbinData, 0 }};",
                         name));
}

std::string without_blanks(std::string_view text) { return join(split(text, " \t\n"), ""); }

// It could hold lines that look like directives.
bool has_raw_string(std::string_view line) {
  static const Pattern kRawString(R"(\b(?:u8|[uUL])?R"[^ ()\\"]{0,16}\()");
  return contains(line, "R\"") && kRawString.found_in(line);
}

bool asks_for_its_place(std::string_view line) {
  return contains(line, "__builtin_") &&
         contains_any(line, {"__builtin_LINE", "__builtin_FILE", "__builtin_COLUMN", "__builtin_source_location"});
}

class LooseHasher {
 public:
  void take(std::string_view line) {
    ++line_;
    if (dead_depth_ > 0 || line == "#if 0") {
      dead_depth_ += line.starts_with("#if") ? 1 : line.starts_with("#endif") ? -1 : 0;
      sound_ &= !line.starts_with("#el") && !has_raw_string(line);
    } else if (is_line_marker(line)) {
      take_marker(line.substr(line.find(' ') + 1));
    } else if (!trim(line).empty()) {
      if (is_in_stubs_) return take_code(with_locals_renumbered(trim(line)));
      take_code(trim(line));
      places_.add(file_).add(static_cast<uint64_t>(line_)).add(line);
    }
  }

  std::optional<Digest> digest() const {
    if (!sound_) return std::nullopt;
    return any_place_can_matter_ ? Hasher().add(hasher_.digest()).add(places_.digest()).digest() : hasher_.digest();
  }

  // The files after the first are nvcc's launch stubs. They pass a kernel's arguments on by reference, so they call
  // none of the user's functions, and their places cannot matter.
  void end_file() {
    take("end of file");
    is_in_stubs_ = true;
  }

 private:
  // cicc names the stubs' locals __T1, __T2 and so on, counting on from the temporaries of all the device code.
  std::string with_locals_renumbered(std::string_view line) {
    static const Pattern kLocal(R"(\b__T\d+\b)");
    std::string result;
    const char* copied_to = line.data();
    for (const std::vector<std::string_view>& local : kLocal.locate_all(line)) {
      const size_t number = locals_.emplace(local[0], locals_.size()).first->second;
      result.append(copied_to, local[0].data()).append(fmt::format("__T{}", number));
      copied_to = local[0].data() + local[0].size();
    }
    return result.append(copied_to, line.data() + line.size());
  }

  void take_marker(std::string_view marker) {
    const size_t space = marker.find(' ');
    line_ = to_int(marker.substr(0, space)).value_or(0) - 1;
    if (contains(marker, "\"")) file_ = marker.substr(space);
  }

  void take_code(std::string_view line) {
    // Whether code is in a system header decides whether it is warned about.
    const bool in_system_header = file_.find('3', file_.rfind('"')) != std::string::npos;
    if (std::exchange(was_in_system_header_, in_system_header) != in_system_header) hasher_.add("system header");
    sound_ &= !has_raw_string(line);
    if (asks_for_its_place(line)) {
      // Since glibc 2.38 every assert does, and gets its own line. A default argument gets its callers', which may be
      // any.
      any_place_can_matter_ |=
          !contains(line, "__assert_fail(") ||
          asks_for_its_place(replace_all(line, "__builtin_FILE(), __builtin_LINE(), __extension__", ""));
      hasher_.add(file_).add(static_cast<uint64_t>(line_));
    }
    hasher_.feed(line);
    // After `;` a line break means nothing, and a stub has one there if its kernel has several lines.
    hasher_.feed(line.ends_with(';') && !contains(line, "#") && !contains(line, "//") ? " " : "\n");
  }

  Hasher hasher_;
  Hasher places_;
  std::map<std::string, size_t> locals_;
  std::string file_;
  int line_ = 0;
  int dead_depth_ = 0;
  bool was_in_system_header_ = false;
  bool any_place_can_matter_ = false;
  bool is_in_stubs_ = false;
  bool sound_ = true;
};

}  // namespace

std::string fatbin_stand_in(const Path& fatbin, bool relocatable) {
  return fatbin_wrapper(fmt::format("\".incbin \\\"{}\\\"\\n\"\n", fatbin), relocatable);
}

bool matches_stand_in(const Path& fatbin_c, const Path& fatbin, bool relocatable) {
  std::string frame;
  read_in_lines(fatbin_c, [&](std::string_view line) { frame += line.starts_with("\".quad ") ? "" : line; });
  const uint64_t size = status_of(fatbin).size;
  const std::string sized = fmt::format("fatbinData[{}]", size / 8);
  return size % 8 == 0 &&
         without_blanks(frame) == replace_all(without_blanks(fatbin_wrapper("", relocatable)), "fatbinData[]", sized);
}

bool are_plain_host_flags(const Strings& argv) {
  return std::all_of(argv.begin() + 1, argv.end(), [](const std::string& flag) {
    if (!flag.starts_with('-')) return true;
    if (starts_with_any(flag, {"-Wa,", "-Wp,", "-Wl,", "-masm", "-m32", "-mx32"})) return false;
    return starts_with_any(flag, {"-D", "-U", "-I", "-isystem", "-iquote", "-idirafter", "-O", "-W", "-m",
                                  "-std=", "-fvisibility", "-frandom-seed="}) ||
           is_one_of(flag, {"-c",
                            "-o",
                            "-x",
                            "-w",
                            "-pthread",
                            "-fPIC",
                            "-fpic",
                            "-fPIE",
                            "-fopenmp",
                            "-ffast-math",
                            "-funroll-loops",
                            "-fno-strict-aliasing",
                            "-fno-omit-frame-pointer",
                            "-fno-math-errno",
                            "-fexceptions",
                            "-fno-rtti",
                            "-fno-plt",
                            "-fwrapv",
                            "-ftree-vectorize",
                            "-ffunction-sections",
                            "-fdata-sections",
                            "-fstack-protector-strong",
                            "-pedantic",
                            "-pipe"});
  });
}

std::optional<Digest> digest_ignoring_lines(const Paths& files) {
  LooseHasher hasher;
  for (const Path& path : files) {
    if (!read_in_lines(path, [&](std::string_view line) { hasher.take(line); })) return std::nullopt;
    hasher.end_file();
  }
  return hasher.digest();
}

}  // namespace gpumake
