#include "rules/python/support/import_fault.h"

#include "rules/python/support/known_packages.h"

namespace gpumake {
namespace {

constexpr size_t kMostImportFaults = 8;

// `pkg.part` for `part`, if the line of code above the message imports that.
std::string whole_name_of(const Case& c, const Message& message, const std::string& part) {
  const std::string whole = captured(text_before(c, message, 1), R"((?:from|import) (\w[\w.]*\.)" + part + R"()\b)");
  return whole.empty() ? part : whole;
}

// IPython also quotes the lines after the one that failed.
std::string module_asked_for(const Case& c, const Message& message, const std::string& name) {
  constexpr const char* kFrom = R"(\bfrom (\w[\w.]*) import)";
  const std::string marked = captured(text_before(c, message, 4), std::string(R"(.*-> *\d+ +)") + kFrom + " " + name);
  return !marked.empty() ? marked : captured(text_before(c, message, 1) + " " + message.text, kFrom);
}

std::optional<ImportFault> read_import_fault(const Case& c, const Message& message) {
  if (!message.says_any({"o module named", "cannot import name", "has no attribute"}) || is_quoted_code(message))
    return std::nullopt;
  static const Pattern kModule(R"([Nn]o module named[ '"`]+([A-Za-z_][\w.]*\w))");
  static const Pattern kName(
      R"(cannot import name '?(\w+)'?(?: from (?:partially initialized module )?'([\w.]*\w)'?(?:.*\(([^()]+)\))?)?)");
  static const Pattern kAttribute(R"(module '([\w.]+)' (?:from '([^']+)' )?has no attribute '(\w+)')");
  ImportFault fault{.messages = {&message}, .is_circular = message.says("partially initial")};
  if (const auto module = kModule.find(message.text)) {
    fault.wanted = module->front();
    fault.is_module = true;
    // Python 2 has no quotes, and gives the name from the first part that it misses.
    if (message.says("ImportError: No module named " + fault.wanted))
      fault.wanted = whole_name_of(c, message, fault.wanted.substr(0, fault.wanted.find('.')));
  } else if (const auto name = kName.find(message.text)) {
    // Before 3.7 Python does not name the module, and the line of code above the message does.
    const std::string quoted = module_asked_for(c, message, name->front());
    std::string from = (*name)[1].empty() ? quoted : (*name)[1];
    if (const Paths frames = from.empty() ? frames_before(c, message) : Paths();
        !frames.empty() && contains(text_before(c, message, 1), "from . import")) {
      from = name_of(folder_of(frames.back()));
      fault.is_circular = true;
    }
    fault.wanted = (from.empty() ? "" : from + ".") + (*name)[0];
    fault.place = contains((*name)[2], "circular") ? "" : replace_all((*name)[2], "\\", "/");
  } else if (const auto attribute = kAttribute.find(message.text)) {
    fault.wanted = (*attribute)[0] + "." + (*attribute)[2];
    fault.place = replace_all((*attribute)[1], "\\", "/");
    fault.is_attribute = true;
  } else {
    return std::nullopt;
  }
  fault.top = fault.wanted.substr(0, fault.wanted.find('.'));
  return fault;
}

// By the customs of setup.py files: `_C`, `pkg._kernels`, `nms_cuda`, `roi_align_ext`.
bool looks_compiled(const ImportFault& fault) {
  const std::string last = fault.wanted.substr(fault.wanted.rfind('.') + 1);
  const bool is_top = fault.wanted == fault.top;
  if (!is_top && fault.is_circular && last.starts_with(fault.top + "_")) return true;
  if (!is_top && !fault.is_attribute && matches(last, "^lib[a-z]{3,}$") && !last.starts_with("librar")) return true;
  return matches(
             last,
             R"(^_C$|^_C_|_C$|\w_(?:cuda|CUDA|gpu|ext|cpp)(?:_\w+)?$|^gen_\w+_ops?$|_ops?_cpu$|^(?:nms|iou\w*|roi\w*)_cpu$|^_(?:ext|cuda|backend|kernels?|native)$|^csrc$|^[cg]pu_[a-z]|^core_cc$)") ||
         (is_top &&
          matches(
              last,
              R"(\w_(?:kernels?|ops?|backends?|extensions?|python|bindings?)$|\wCUDA$|^MultiScaleDeform|^_[a-z]|^libpy)")) ||
         (!is_top && (fault.is_module || fault.is_circular) &&
          matches(last, R"(^_+[A-Za-z]\w*[^_]$|^lib[a-z]{3}\w*[_\d]|_pybind|^cython_)"));
}

// The name is wanted from a module that holds or wraps the compiled code.
bool is_from_bindings(const ImportFault& fault) {
  return !fault.is_module &&
         matches(fault.wanted, R"((?i)(?:pybind|pywrap|swig|bindings|[a-z]backend\b|\b_C|_cuda|_ext)\w*\.\w+$)");
}

// `datasets` alone is also a package, which hides a folder of that name.
bool is_usual_folder(const ImportFault& fault) {
  if (fault.top == "datasets") return fault.wanted != fault.top;
  return matches(fault.top,
                 "^(?:common|configs?|core|data|dataloaders?|dataset|external|layers|libs?|loss|losses|model|modeling|"
                 "models|modules|nets|networks?|projects|scripts|src|submodules|third_?party|tools|utils?)$");
}

// Those that gain names in most releases, and that no script is likely to be named after.
bool is_standard_module(const std::string& top) {
  return matches(top,
                 "^(?:asyncio|builtins|collections|concurrent|contextlib|functools|importlib|inspect|itertools|"
                 "multiprocessing|pathlib|shutil|subprocess|sys|typing|urllib)$");
}

bool is_file_of_package(const Path& file, const std::string& top) {
  if (const std::string installed = installed_package_of(file); !installed.empty()) return installed == top;
  // An environment often has its project's name.
  if (contains_any(file, {"envs/" + top + "/", "/bin/", "/Scripts/"})) return false;
  return contains(file, "/" + top + "/") || file.starts_with(top + "/") || name_of(file) == top + ".py";
}

bool log_shows_install_of(const Case& c, const std::string& top) {
  const std::string pattern = "(?i)[ :]" + replace_all(top, "_", "[-_]") + R"((?:-\d|==\d| in ))";
  return c.log.saying("Obtaining file:") == nullptr && std::ranges::any_of(c.log.messages, [&](const Message& each) {
           return each.says_any({"Successfully installed", "already satisfied", "Finished processing dependencies"}) &&
                  matches(each.text, pattern);
         });
}

// A package that calls `import_module` most often got the name from a setting of the user's.
bool is_named_by_user(const Case& c, const ImportFault& fault) {
  return fault.is_module && fault.wanted == fault.top && !looks_compiled(fault) &&
         contains(text_before(c, *fault.messages.front(), 1), "<frozen importlib");
}

void settle(ImportFault& fault, ImportCause cause, Confidence confidence) {
  fault.cause = cause;
  fault.confidence = confidence;
}

void judge_top_level(const Case& c, ImportFault& fault) {
  const PythonEnvironment* python = failed_environment(c);
  const Path elsewhere = python == nullptr ? "" : python->module_in(current_folder(), fault.top);
  if (matches(fault.top, "^_(?:bz2|ctypes|lzma|sqlite3|ssl|tkinter)$"))
    return settle(fault, ImportCause::kOtherPython, kCertain);
  if (contains(text_before(c, *fault.messages.front(), 6), "_import_module_from_library"))
    return settle(fault, ImportCause::kJitFailed, kLikely);
  if (!last_captured(c, "sudo ", R"((sudo (?:-\w+ )*(?:python[\d.]* |make\b|bash |sh |\./)))").empty() &&
      c.log.saying("pip-build-env-") == nullptr)
    return settle(fault, ImportCause::kOtherInterpreter, kLikely);
  if (is_in_build_script(c, *fault.messages.front())) return settle(fault, ImportCause::kHiddenFromBuild, kCertain);
  if (!elsewhere.empty()) fault.place = elsewhere;
  if (python == nullptr && log_shows_install_of(c, fault.top))
    return settle(fault, ImportCause::kOtherInterpreter, kLikely);
  // SWIG's loader looks for the module again when it has failed to load it.
  if (matches(fault.top, "^_?(?:pywrap|swig)")) return settle(fault, ImportCause::kDidNotLoad, kLikely);
  const KnownPackage* known = known_package(fault.top);
  // Since Python 3.6 only imp.find_module, which PyTorch's `load` called, says it in these words.
  const bool is_from_imp = fault.messages.front()->says("ImportError: No module named '") &&
                           version_of_python(c).value_or(Version{3, 6}) >= Version{3, 6};
  if (is_from_imp && known == nullptr && (!looks_compiled(fault) || c.log.saying("imp.py") != nullptr))
    return settle(fault, ImportCause::kJitFailed, kPossible);
  const bool is_part_of_known = known != nullptr && !fault.caller.empty() && known == known_package(fault.caller);
  if (is_part_of_known) return settle(fault, ImportCause::kInstalledUnbuilt, kLikely);
  if (known == nullptr && looks_compiled(fault))
    return settle(fault, fault.caller.empty() ? ImportCause::kNeverBuilt : ImportCause::kInstalledUnbuilt, kLikely);
  settle(fault, ImportCause::kNotInstalled,
         python != nullptr && python->locate(fault.top).empty() ? kCertain : kLikely);
}

// The package was found outside site-packages.
void judge_in_sources(const Case& c, ImportFault& fault) {
  const PythonEnvironment* python = failed_environment(c);
  const Distribution* installed = python == nullptr ? nullptr : python->providing(fault.top);
  const bool has_other_copy =
      python != nullptr ? installed != nullptr && !installed->is_editable : log_shows_install_of(c, fault.top);
  const bool is_one_file = name_of(fault.place) == fault.top + ".py" && name_of(folder_of(fault.place)) != fault.top;
  const Paths frames = frames_before(c, *fault.messages.front());
  const bool imports_itself = !frames.empty() && frames.back() == fault.place;
  if (is_one_file &&
      (has_other_copy || imports_itself || fault.is_circular || fault.is_module || known_package(fault.top) != nullptr))
    return settle(fault, ImportCause::kScriptShadows, has_other_copy || fault.is_module ? kCertain : kLikely);
  if (has_other_copy) return settle(fault, ImportCause::kCheckoutShadows, python != nullptr ? kCertain : kLikely);
  // Many a setup.py writes version.py.
  if (fault.is_module && fault.wanted.ends_with("version")) return settle(fault, ImportCause::kNeverBuilt, kLikely);
  if (looks_compiled(fault)) return settle(fault, ImportCause::kNeverBuilt, python != nullptr ? kCertain : kLikely);
  if (!fault.is_circular && !fault.is_attribute) settle(fault, ImportCause::kOtherRelease, kPossible);
  // `from . import x` reads like a circular import when there is no x at all.
  if (fault.is_circular && !fault.is_attribute && name_of(fault.place) == "__init__.py")
    settle(fault, ImportCause::kNeverBuilt, kPossible);
}

void judge(const Case& c, ImportFault& fault) {
  const Message& message = *fault.messages.front();
  const Paths frames = frames_before(c, message);
  if (!frames.empty() && !is_named_by_user(c, fault)) fault.caller = installed_package_of(frames.back());
  // A package that lacks its compiled module may go on to build it, and fail in that.
  if (looks_compiled(fault) && text_from(c, message, 2).ends_with("another exception occurred:") &&
      c.log.saying("cpp_extension.py") != nullptr)
    return;
  // A folder of that name with no __init__.py: a checkout's root, or what an uninstall left.
  if (fault.place == "unknown location" && !looks_compiled(fault))
    return settle(fault, ImportCause::kEmptyFolder, kLikely);
  // Folders that only hold a compiled module often have none.
  if (fault.place == "unknown location") fault.place.clear();
  fault.moved = moved_name(fault.wanted);
  if (fault.moved != nullptr)
    return settle(fault, fault.moved->package == "python" ? ImportCause::kOtherPython : ImportCause::kOtherRelease,
                  kCertain);
  if (fault.wanted != fault.top && fault.place.empty() && is_standard_module(fault.top))
    return settle(fault, ImportCause::kOtherPython, kLikely);
  if (is_usual_folder(fault) && fault.is_module && fault.caller.empty() && !looks_compiled(fault))
    return settle(fault, ImportCause::kOwnFolder, kLikely);
  if (fault.wanted == fault.top && fault.is_module) return judge_top_level(c, fault);
  if (fault.wanted == fault.top)
    return looks_compiled(fault) ? settle(fault, ImportCause::kNeverBuilt, kLikely)
                                 : settle(fault, ImportCause::kUnknown, kPossible);

  if (is_from_bindings(fault) && !looks_compiled(fault)) {
    const bool is_called_from_sources = !frames.empty() && fault.caller.empty();
    const bool is_wrapper = contains_any(fault.wanted, {"pybind", "pywrap", "swig"}) || fault.place.ends_with(".py");
    if (is_wrapper) return settle(fault, ImportCause::kDidNotLoad, kLikely);
    if (is_called_from_sources) return settle(fault, ImportCause::kNeverBuilt, kLikely);
  }
  if (fault.place.empty()) {
    for (const Path& frame : frames) {
      if (is_file_of_package(frame, fault.top) &&
          (fault.place.empty() || name_of(frame) == "__init__.py" || name_of(frame) == name_of(fault.place)))
        fault.place = frame;
    }
  }
  if (message.says_any({"'" + fault.top + "' is not a package", "consider renaming"}) &&
      installed_package_of(fault.place).empty()) {
    if (fault.place.empty()) fault.place = fault.top + ".py";
    return settle(fault, ImportCause::kScriptShadows, kLikely);
  }
  if (const PythonEnvironment* python = fault.place.empty() ? failed_environment(c) : nullptr)
    fault.place = python->module_in(current_folder(), fault.top);
  if (matches(fault.place, R"((?i)/lib(?:64)?/(?:python\d[\d.]*/)?\w+(?:/__init__)?\.py$)") &&
      contains(lower_case(fault.place), "python"))
    return settle(fault, ImportCause::kOtherPython, kLikely);
  if (!fault.place.empty() && installed_package_of(fault.place).empty()) return judge_in_sources(c, fault);
  // With no path in the log, sources that were never built are the commoner cause.
  if (fault.place.empty() && looks_compiled(fault) && !fault.is_attribute && fault.caller.empty() &&
      known_package(fault.top) == nullptr && fault.top != "torch" && !log_shows_install_of(c, fault.top))
    return settle(fault, ImportCause::kNeverBuilt, kLikely);
  const bool asks_itself = fault.caller == fault.top;
  if (looks_compiled(fault) && !fault.is_attribute && (asks_itself || fault.caller.empty()) && fault.top != "torch")
    return settle(fault, ImportCause::kInstalledUnbuilt, kLikely);
  if (asks_itself) return settle(fault, ImportCause::kDamaged, fault.is_attribute ? kPossible : kLikely);
  // A misspelt attribute in the user's own code reads the same.
  settle(fault, ImportCause::kOtherRelease, fault.is_attribute && fault.caller.empty() ? kPossible : kLikely);
}

}  // namespace

std::vector<ImportFault> import_faults(Case& c, std::initializer_list<ImportCause> causes) {
  std::vector<ImportFault> faults;
  for (const Message* message : c.saying({"o module named", "cannot import name", "has no attribute"})) {
    std::optional<ImportFault> fault = read_import_fault(c, *message);
    if (!fault) continue;
    const auto same = std::ranges::find(faults, fault->wanted, &ImportFault::wanted);
    if (same != faults.end()) {
      same->messages.push_back(message);
    } else if (faults.size() < kMostImportFaults) {
      faults.push_back(std::move(*fault));
    }
  }
  for (ImportFault& fault : faults) judge(c, fault);
  std::erase_if(faults, [&](const ImportFault& fault) { return !has(causes, fault.cause); });
  return faults;
}

}  // namespace gpumake
