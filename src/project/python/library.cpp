// What a build script asks of Python's standard library: paths, the environment, and other programs.
#include "base/files.h"
#include "project/python/interpreter.h"
#include "project/script/shell_process.h"
#include "project/wildcards.h"
#include "toolchain/command_line.h"

namespace gpumake::python {
namespace {

Value joined_path(const Arguments& arguments) {
  Traced path;
  for (const Value& part : arguments.positional) {
    if (is_absolute(part.as_text().text())) path = {};
    if (!path.empty() && !path.text().ends_with('/')) path += "/";
    path += part.as_text();
  }
  return arguments.are_incomplete ? Value() : Value::of_text(path);
}

// Without `recursive`, a `**` is one folder, as `*` is.
bool is_plain_glob(const Arguments& arguments) {
  const Value pattern = arguments.at(0);
  if (!pattern.is_known_text() || arguments.are_incomplete || arguments.named.contains("root_dir")) return false;
  return !contains(pattern.text.text(), "**") || !arguments.named.contains("recursive");
}

}  // namespace

// That is taken to be the build of a machine with a GPU and a toolkit.
bool Interpreter::judges_default_build() { return system_of<Readings>(project_).wants_only_what_is_sure; }

Value Interpreter::imported(const std::string& name) {
  if (name == "sys.argv") return command_line_;
  if (name == "torch.utils.cpp_extension.CUDA_HOME" && judges_default_build())
    return Value::of_text((Traced::unknown() += "/cuda"));
  if (name == "sys.executable") return Value::of_text("python3");
#ifdef __linux__
  static const std::map<std::string, std::string> kConstants = {
      {"sys.platform", "linux"}, {"os.name", "posix"}, {"os.sep", "/"},
      {"os.pathsep", ":"},       {"os.path.sep", "/"}, {"platform.system()", "Linux"}};
  if (kConstants.contains(name)) return Value::of_text(kConstants.at(name));
#endif
  return {Value::Kind::kImported, Traced(name)};
}

Value Interpreter::environment_value(const Value& name, const Value& fallback) const {
  if (!name.is_known_text()) return {};
  const std::optional<Traced> value = state_.variable(name.text.text());
  return !value ? fallback : value->is_known() ? Value::of_text(*value) : Value();
}

// Those of os.path, and the methods of pathlib.Path with the path as first argument.
std::optional<Value> Interpreter::call_path_function(std::string_view name, const Arguments& arguments) {
  if (name == "join" || name == "joinpath") return joined_path(arguments);
  const Traced path = arguments.at(0).as_text();
  const size_t slash = path.text().rfind('/');
  const bool has_known_name = path.part(slash + 1).is_known();
  if (name == "basename" && has_known_name) return Value::of_text(path.part(slash + 1));
  if (name == "dirname" && has_known_name)
    return Value::of_text(slash == std::string::npos ? Traced() : path.part(0, std::max(slash, size_t{1})));
  if (!path.is_known()) return std::nullopt;
  const Path whole = tidy(in_folder(in_folder(current_folder(), state_.folder), path.text()));
  if (name == "abspath" || name == "absolute")
    return whole == path.text() ? Value::of_text(path) : Value::of_text(whole);
  if (name == "realpath" || name == "resolve") return Value::of_text(real_path(whole));
  if (name == "splitext") {
    const size_t dot = path.size() - extension_of(path.text()).size();
    return heap_.list({Value::of_text(path.part(0, dot)), Value::of_text(path.part(dot))}, true);
  }
  if (!is_one_of(name, {"exists", "isdir", "isfile"})) return std::nullopt;
  // What is not there yet may be made before it is asked for, except in the system's own folders.
  if (!exists(whole) && starts_with_any(path.text(), {"/usr/", "/opt/", "/bin/", "/sbin/"}) &&
      !is_within(whole, current_folder()))
    return Value::of_truth(false);
  if (exists(whole) && !path.empty())
    return Value::of_truth(name == "exists" || (status_of(whole).kind == FileKind::kFolder) == (name == "isdir"));
  return std::nullopt;
}

Value Interpreter::start_process(const Arguments& arguments, bool uses_shell, bool is_status_read) {
  const Value* command = arguments.find(0, "args");
  if (command == nullptr) return {};
  ShellState state = state_;
  if (const Value* folder = arguments.find(SIZE_MAX, "cwd"); folder != nullptr && !folder->is(Value::Kind::kNone)) {
    // An unknown folder is most often the one to build in, which is new.
    state.folder = from_project_root(state.folder, folder->is_known_text() ? folder->text.text() : "build");
    state.is_conditional |= !folder->is_known_text();
  }
  state.has_unknown_variables |= arguments.named.contains("env");
  const Words words = words_of(*command);
  if (words.empty()) return {};
  const auto read = [&](Reading& reading) {
    script::ShellProcess shell(project_.files, reading, state);
    uses_shell ? shell.run_script(words.front()) : shell.run_without_shell(words);
    state_.changed_files.insert(shell.changed_files().begin(), shell.changed_files().end());
    has_work_left(static_cast<size_t>(reading.work()));
  };
  has_work_left(100);
  ForeseenCommands commands = system_of<Readings>(project_).read_every_way(read);
  if (commands.empty()) return {};
  if (is_status_read && !reading_.guess()) return Value::of_number(1);
  for (ForeseenCommand& started : commands) {
    if (const std::optional<Step> step = parse_step(started.words); step && !step->links())
      append(compiled_objects_, plain_words(step->outputs));
    reading_.start(std::move(started));
  }
  return is_status_read ? Value::of_number(0) : Value();
}

std::optional<Value> Interpreter::call_library(const std::string& name, const Arguments& arguments, const Node& node) {
  const std::string last = name.substr(name.rfind('.') + 1);
  const Value first = arguments.at(0);
  if (name.starts_with("os.path.")) return call_path_function(last, arguments).value_or(Value());
  if (name == "pathlib.Path") return joined_path(arguments);
  if (name == "torch.cuda.is_available" && judges_default_build()) return Value::of_truth(true);
  if (name == "platform.system") return imported(name + "()");
  if (name == "os.getcwd") return call_path_function("abspath", {{Value::of_text(".")}});
  if (name == "shutil.which" && first.text == "nvcc") return Value::of_text((Traced::unknown() += "/") += first.text);
  if (name == "shlex.split" && first.is(Value::Kind::kText) && !contains_any(first.text.text(), {"\"", "'", "\\"}))
    return heap_.list_of_texts(first.text.split());
  if (is_one_of(name, {"os.getenv", "os.environ.get", "os.environ.setdefault"})) {
    const Value* fallback = arguments.find(1, "default");
    const Value value = environment_value(first, fallback != nullptr ? *fallback : Value::none());
    if (last == "setdefault") state_.variables[first.as_text().text()] = value.as_text();
    return value;
  }
  if (is_one_of(name, {"os.environ.update", "os.environ.pop", "os.putenv"})) state_.has_unknown_variables = true;
  if (name == "glob.glob" && is_plain_glob(arguments) && has_work_left(100))
    return heap_.list_of_texts(plain_words(paths_matching(state_.folder, first.text.text())));
  if (name == "sys.path.append" && first.is_known_text())
    module_folders_.push_back(from_project_root(state_.folder, first.text.text()));
  if (name == "sys.path.insert" && arguments.at(1).is_known_text())
    module_folders_.insert(module_folders_.begin(), from_project_root(state_.folder, arguments.at(1).text.text()));
  if (name == "os.chdir" && first.is_known_text()) state_.folder = from_project_root(state_.folder, first.text.text());
  if ((name == "os.chdir" && !first.is_known_text()) || is_one_of(name, {"globals", "setattr"})) reading_.doubt();
  if (is_one_of(name, {"sys.exit", "exit", "quit"})) {
    if (!arguments.positional.empty() && first.truth() == true) reading_.fail();
    jump_ = Jump::kExit;
    return Value();
  }
  if (name == "os.system" || last == "spawn" || (name.starts_with("subprocess.") && last != "list2cmdline")) {
    const Value* shell = arguments.find(SIZE_MAX, "shell");
    const Value* check = arguments.find(SIZE_MAX, "check");
    const bool gives_status =
        is_one_of(last, {"system", "call", "run"}) && (check == nullptr || check->truth() != true);
    const bool uses_shell = name == "os.system" || (shell != nullptr && shell->truth() != false);
    const Value status = start_process(arguments, uses_shell, gives_status && &node != statement_);
    if (last != "run") return status;
    return Value{Value::Kind::kObject, {}, heap_.add({.attributes = {{"returncode", status}}})};
  }
  if (std::optional<Value> result = call_file_function(name, arguments)) return result;
  if (last == "cythonize") return first.is(Value::Kind::kObject) ? heap_.list({first}) : first;
  if ((last.ends_with("Extension") && last != "BuildExtension") || name.ends_with("cpp_extension.load"))
    return make_extension(name, arguments, node);
  if (last != "setup") return std::nullopt;
  // scikit-build's setup() runs CMake.
  if (name.starts_with("skbuild.")) reading_.start({plain_words({"cmake", "-S", ".", "-B", "_skbuild"}), state_});
  call_setup(arguments);
  return Value();
}

}  // namespace gpumake::python
