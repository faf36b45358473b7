// One reading of a Python build script. Nothing is run: a library's function gives an unknown value, unless it is one
// of the few in library.cpp. A list or a function that is handed to such code may be changed or called by it.
#pragma once

#include "project/python/value.h"
#include "project/readings.h"

namespace gpumake::python {

// A folder that an extension names for its headers, from the folder in which the script runs.
struct RelativeInclude {
  const char* call = nullptr;  // The closing bracket of the call that makes the extension.
  std::string folder;
  Path from_root;
  bool is_in_flags = false;  // After -I, and not in `include_dirs`.

  auto operator<=>(const RelativeInclude&) const = default;
};

// What all readings of a script share, and its edits need.
struct ScriptFacts {
  std::map<const char*, Node> trees;  // By their text.
  // Literals in lists that are looped over or indexed, so that a new item beside one is more than a new flag.
  std::set<const char*> picked_items;
  // For the name of each extension: the closing bracket of the call that makes it.
  std::map<std::string, const char*> extension_calls;
  std::set<std::string> torch_extensions;
  std::set<RelativeInclude> relative_includes;
  bool may_lack_nvcc = false;  // Some reading gives setup() a .cu source and no build command.
  bool may_have_nvcc = false;
};

class Interpreter {
 public:
  Interpreter(UserProject& project, Reading& reading, ScriptFacts& facts, ShellState state)
      : project_(project), reading_(reading), facts_(facts), state_(std::move(state)) {}

  // `arguments` start with the script.
  void run_script(const Words& arguments);

 private:
  enum class Jump : uint8_t { kNone, kBreak, kContinue, kReturn, kRaise, kExit };

  // statements.cpp
  // Null when the project has no such file.
  const Node* tree_of(const Path& path);
  Contents* run_module(const Path& path, const std::string& name);
  // Null when it is no file of the project.
  Contents* import_own_module(const std::string& name);
  void run(const Node& node);
  void run_by_kind(const Node& node);
  void run_simple(const Node& node);
  void run_assignment(const Node& node);
  void run_while(const Node& node);
  void run_try(const Node& node);
  void run_import(const Node& node);
  void define_class(const Node& node);
  void assign(const Node& target, const Value& value);
  void set_name(const std::string& name, const Value& value);
  // False when the loop was left early.
  bool for_each(const Node& target, const Value& values, const std::function<void()>& body);
  bool run_round(const std::function<void()>& body);
  void run_unknown_times(const std::function<void()>& body);
  bool holds(const Value& value, const Node& node);
  bool has_work_left(size_t cost = 1);

  // expressions.cpp
  Value evaluate(const Node& node);
  Value evaluate_by_kind(const Node& node);
  Value value_of(const std::string& name) const;
  Traced string_of(const Node& literal);
  Values unpacked(const std::vector<Node>& items);
  Value dictionary_of(const Node& node);
  void comprehend(const Node& node, size_t clause, Values& items);
  Value operation(const Node& node);
  Value attribute_of(const Value& owner, std::string_view name);
  Value item_of(const Value& whole, const Node& index);
  void note_picked(const Value& list);
  Value function_of(const Node& node);
  Arguments arguments_of(const Node& call);
  Value evaluate_call(const Node& node);
  Value call(const Value& function, Arguments arguments, const Node& node);
  Value pass_over_generator(const Contents& function, const Arguments& arguments);
  Value call_own(const Contents& function, const Arguments& arguments);
  void hand_to_unknown_code(const Value& value, int depth = 0);

  // library.cpp
  bool judges_default_build();
  Value imported(const std::string& name);
  std::optional<Value> call_library(const std::string& name, const Arguments& arguments, const Node& node);
  std::optional<Value> call_path_function(std::string_view name, const Arguments& arguments);
  Value environment_value(const Value& name, const Value& fallback) const;
  // Its exit status. A script that reads the status may have a way on for when the process fails.
  Value start_process(const Arguments& arguments, bool uses_shell, bool is_status_read);

  // executed_files.cpp
  void run_with(const Node& node);
  Value file_named(const Value& path) const;
  // `open`, `read`, `compile` and `exec`. Empty for any other.
  std::optional<Value> call_file_function(const std::string& name, const Arguments& arguments);
  void execute(const Arguments& arguments);

  // setuptools.cpp
  Value make_extension(const std::string& maker, const Arguments& arguments, const Node& node);
  void call_setup(const Arguments& arguments);
  void run_build_command(const Value& command, const Value& extensions);
  void start_extension(const Contents& extension, bool is_sure);
  void note_relative_includes(const Contents& extension);
  void start_loose_flags(const Words& flags);
  Words all_cuda_sources() const;
  void finish();

  UserProject& project_;
  Reading& reading_;
  ScriptFacts& facts_;
  ShellState state_;
  Path root_;             // The script's folder.
  Paths module_folders_;  // As sys.path.
  Heap heap_;
  Contents* scope_ = nullptr;
  std::map<Path, Contents*> modules_;
  const Node* statement_ = nullptr;  // The expression whose value is thrown away.
  Value command_line_;
  Jump jump_ = Jump::kNone;
  Value returned_;
  int unknown_loops_ = 0;
  int depth_ = 0;
  int64_t work_left_ = 200'000;
  std::set<const Node*> called_;
  std::set<const Contents*> handed_over_;
  std::vector<Words> loose_flags_;  // nvcc's, in lists that went to unknown code.
  std::vector<const Contents*> extensions_;
  std::set<const Contents*> built_;
  Words compiled_objects_;
  bool has_called_setup_ = false;
  bool has_build_command_ = false;
};

}  // namespace gpumake::python
