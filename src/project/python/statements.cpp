#include <utility>

#include "base/files.h"
#include "project/python/interpreter.h"

namespace gpumake::python {
namespace {

using Is = Value::Kind;
constexpr int kDeepestEvaluation = 200;
constexpr int kMostWhileRounds = 1000;
// Marks a name of a function's scope that `global` or `nonlocal` declares.
std::string outer_mark(std::string_view name) { return "outer " + std::string(name); }

const char* place_of(const Node& node) { return node.parts.empty() ? node.text.data() : place_of(node.parts.front()); }

bool can_raise(const Node& node) {
  using enum Node::Kind;
  return node.kind == kCall || node.kind == kImport || node.kind == kIndex || node.kind == kAttribute ||
         std::ranges::any_of(node.parts, can_raise);
}

}  // namespace

bool Interpreter::has_work_left(size_t cost) {
  reading_.spend(static_cast<int64_t>(cost));
  work_left_ -= static_cast<int64_t>(cost);
  if (depth_ >= kDeepestEvaluation) work_left_ = 0;
  if (work_left_ <= 0) reading_.doubt();
  return work_left_ > 0;
}

void Interpreter::run_script(const Words& arguments) {
  command_line_ = heap_.list_of_texts(arguments);
  const Path path = from_project_root(state_.folder, arguments.front().text());
  root_ = folder_of(path);
  module_folders_ = {root_};
  for (const std::string& folder : split(state_.variable("PYTHONPATH").value_or(Traced()).text(), ":"))
    module_folders_.push_back(from_project_root(state_.folder, folder));
  run_module(path, "__main__");
  if (jump_ == Jump::kRaise) reading_.fail();
  finish();
}

const Node* Interpreter::tree_of(const Path& path) {
  const std::optional<std::string_view> text = project_.files.text(path);
  if (!text) return nullptr;
  const auto [tree, is_new] = facts_.trees.try_emplace(text->data());
  if (is_new) tree->second = parse_module(without_byte_order_mark(*text));
  return &tree->second;
}

Contents* Interpreter::run_module(const Path& path, const std::string& name) {
  if (modules_.contains(path)) return modules_[path];
  const Node* tree = tree_of(path);
  if (tree == nullptr) return nullptr;
  Contents* module = modules_[path] = heap_.add();
  module->attributes = {{"__name__", Value::of_text(name)},
                        {"__file__", Value::of_text(in_folder(current_folder(), path))}};
  Contents* const outer = std::exchange(scope_, module);
  run(*tree);
  scope_ = outer;
  return module;
}

bool Interpreter::holds(const Value& value, const Node& node) {
  const std::optional<bool> truth = value.truth();
  return truth ? *truth : jump_ == Jump::kNone && reading_.guess(place_of(node));
}

void Interpreter::run(const Node& node) {
  if (jump_ != Jump::kNone || !has_work_left()) return;
  ++depth_;
  run_by_kind(node);
  --depth_;
}

void Interpreter::run_by_kind(const Node& node) {
  using enum Node::Kind;
  switch (node.kind) {
    case kBlock:
      for (const Node& part : node.parts) run(part);
      return;
    case kWith:
      return run_with(node);
    case kUnread:
      return reading_.doubt();
    case kAssignment:
      return run_assignment(node);
    case kIf:
      return run(node.parts[holds(evaluate(node.parts[0]), node) ? 1 : 2]);
    case kFor:
      if (for_each(node.parts[0], evaluate(node.parts[1]), [&] { run(node.parts[2]); })) run(node.parts[3]);
      return;
    case kWhile:
      return run_while(node);
    case kTry:
      return run_try(node);
    case kFunction:
      return set_name(std::string(node.text), function_of(node));
    case kClass:
      return define_class(node);
    case kImport:
      return run_import(node);
    case kSimple:
      return run_simple(node);
    default: {
      const Node* const outer = std::exchange(statement_, &node);
      evaluate(node);
      statement_ = outer;
    }
  }
}

void Interpreter::run_simple(const Node& node) {
  const std::string_view word = node.text;
  if (is_one_of(word, {"global", "nonlocal", "del"}) && !node.parts.empty()) {
    const Node& all = node.parts[0];
    for (const Node& each : all.kind == Node::Kind::kList ? all.parts : node.parts) {
      if (word != "del") {
        scope_->attributes[outer_mark(each.text)] = {};
      } else if (each.kind == Node::Kind::kIndex) {
        hand_to_unknown_code(evaluate(each.parts[0]));
      }
    }
    return;
  }
  const Value value =
      node.parts.empty() || word == "assert" || word == "raise" ? Value::none() : evaluate(node.parts[0]);
  if (jump_ != Jump::kNone) return;
  if (word == "yield") reading_.doubt();
  if (word == "return") returned_ = value;
  static const std::map<std::string_view, Jump> kJumps = {
      {"return", Jump::kReturn}, {"raise", Jump::kRaise}, {"break", Jump::kBreak}, {"continue", Jump::kContinue}};
  if (kJumps.contains(word)) jump_ = kJumps.at(word);
}

void Interpreter::run_assignment(const Node& node) {
  Value value = evaluate(node.parts.back());
  if (node.text != "=") {
    const Value old = evaluate(node.parts[0]);
    if (node.text == "+=" && old.is(Is::kList) && !old.contents->is_tuple) {
      Values& items = old.contents->items;
      if (has_work_left(items.size() / 16)) append(items, items_of(value));
      if (unknown_loops_ > 0) items.push_back({Is::kUnknownItems});
      return;
    }
    if (old.contents != nullptr && !old.contents->is_tuple) hand_to_unknown_code(old);
    value = binary_operation(heap_, node.text.substr(0, node.text.size() - 1), old, value);
  }
  for (size_t i = 0; i + 1 < node.parts.size() && jump_ == Jump::kNone; ++i) assign(node.parts[i], value);
}

void Interpreter::set_name(const std::string& name, const Value& value) {
  Contents* scope = scope_;
  if (scope->attributes.contains(outer_mark(name)) && scope->outer != nullptr) {
    for (scope = scope->outer; scope->outer != nullptr && !scope->attributes.contains(name);) scope = scope->outer;
  }
  scope->attributes[name] = value.is(Is::kUnknownItems) ? Value() : value;
}

void Interpreter::assign(const Node& target, const Value& value) {
  using enum Node::Kind;
  if (target.kind == kName) return set_name(std::string(target.text), value);
  if (target.kind == kUnary) return assign(target.parts[0], {});
  if (target.kind == kList) {
    const bool fits = value.is_whole_list() && value.contents->items.size() == target.parts.size();
    const Values items = fits ? value.contents->items : Values(target.parts.size());
    for (size_t i = 0; i < items.size(); ++i) assign(target.parts[i], items[i]);
    return;
  }
  if (target.kind != kAttribute && target.kind != kIndex) return;
  const Value owner = evaluate(target.parts[0]);
  const Value key = target.kind == kIndex ? evaluate(target.parts[1]) : Value();
  const auto position = static_cast<size_t>(key.whole_number().value_or(-1));
  if (target.kind == kAttribute && owner.contents != nullptr) {
    owner.contents->attributes[std::string(target.text)] = value;
    // The library may call a method that it is given in this way.
    if (value.is(Is::kFunction)) hand_to_unknown_code(value);
  } else if (owner.is(Is::kDictionary)) {
    store(*owner.contents, key, value);
  } else if (owner.is_whole_list() && position < owner.contents->items.size()) {
    note_picked(owner);
    owner.contents->items[position] = value;
  } else if (owner.is(Is::kImported) && owner.text == "os.environ") {
    if (key.is_known_text()) state_.variables[key.text.text()] = value.as_text();
    state_.has_unknown_variables |= !key.is_known_text();
  } else {
    hand_to_unknown_code(owner);
    hand_to_unknown_code(value);
  }
}

bool Interpreter::run_round(const std::function<void()>& body) {
  body();
  const Jump jump = jump_;
  if (jump == Jump::kBreak || jump == Jump::kContinue) jump_ = Jump::kNone;
  return (jump == Jump::kNone || jump == Jump::kContinue) && has_work_left();
}

// One round stands for any number: the lists that it adds to may be longer, and the text that it changes is unknown.
void Interpreter::run_unknown_times(const std::function<void()>& body) {
  const NamedValues before = scope_->attributes;
  ++unknown_loops_;
  const bool goes_on = run_round(body);
  --unknown_loops_;
  if (!goes_on) return;
  for (auto& [name, value] : scope_->attributes) {
    const auto old = before.find(name);
    if (old == before.end() || (old->second.contents == value.contents && old->second.text == value.text.text()))
      continue;
    value = value.is(Is::kList) ? binary_operation(heap_, "+", value, Value()) : Value();
  }
}

bool Interpreter::for_each(const Node& target, const Value& values, const std::function<void()>& body) {
  note_picked(values);
  for (const Value& item : items_of(values)) {
    if (jump_ != Jump::kNone) return false;
    if (item.is(Is::kUnknownItems) && !reading_.guess(place_of(target))) continue;
    assign(target, item);
    if (item.is(Is::kUnknownItems)) {
      run_unknown_times(body);
    } else if (!run_round(body)) {
      return false;
    }
  }
  return true;
}

void Interpreter::run_while(const Node& node) {
  const auto body = [&] { run(node.parts[1]); };
  for (int round = 0; round < kMostWhileRounds; ++round) {
    const size_t guesses_before = reading_.mark();
    if (!holds(evaluate(node.parts[0]), node)) return run(node.parts[2]);
    if (reading_.mark() != guesses_before) return run_unknown_times(body);
    if (!run_round(body)) return;
  }
  reading_.doubt();
}

void Interpreter::run_try(const Node& node) {
  constexpr size_t kFirstHandler = 3;
  const bool has_handler = node.parts.size() > kFirstHandler;
  for (const Node& statement : node.parts[0].parts) {
    if (jump_ == Jump::kNone && has_handler && can_raise(statement) && !reading_.guess()) jump_ = Jump::kRaise;
    run(statement);
  }
  if (jump_ == Jump::kRaise && has_handler) {
    jump_ = Jump::kNone;
    size_t handler = kFirstHandler;
    while (handler + 1 < node.parts.size() && !reading_.guess()) ++handler;
    run(node.parts[handler]);
  } else {
    run(node.parts[1]);
  }
  const Jump pending = std::exchange(jump_, Jump::kNone);
  const Value returned = returned_;
  run(node.parts[2]);
  if (jump_ == Jump::kNone) std::tie(jump_, returned_) = std::pair(pending, returned);
}

Contents* Interpreter::import_own_module(const std::string& name) {
  if (name.starts_with('.')) return nullptr;
  const auto path_in = [&](const Path& folder) { return in_folder(folder, replace_all(name, ".", "/") + ".py"); };
  const auto found = std::ranges::find_if(
      module_folders_, [&](const Path& folder) { return has(project_.files.files(), path_in(folder)); });
  return found == module_folders_.end() ? nullptr : run_module(path_in(*found), name);
}

void Interpreter::run_import(const Node& node) {
  const std::string module_name(node.text);
  const std::string own_name(node.parts[0].text);
  Contents* module = import_own_module(module_name);
  if (module == nullptr && !node.source.empty()) {
    if (Contents* member = import_own_module(module_name + "." + std::string(node.source)))
      return set_name(own_name, {Is::kObject, {}, member});
  }
  const Value whole = module != nullptr ? Value{Is::kObject, {}, module} : imported(module_name);
  if (node.source == "*") {
    for (const auto& [name, value] : module != nullptr ? module->attributes : NamedValues()) {
      if (!name.starts_with('_')) set_name(name, value);
    }
  } else if (!node.source.empty()) {
    set_name(own_name, attribute_of(whole, node.source));
  } else if (!contains(own_name, ".")) {
    set_name(own_name, whole);
  }
}

void Interpreter::define_class(const Node& node) {
  const Value base = node.parts.size() > 2 ? evaluate(node.parts[1]) : Value();
  Contents* const members = heap_.add({.outer = scope_});
  Contents* const outer = std::exchange(scope_, members);
  run(node.parts.back());
  scope_ = outer;
  for (auto& [name, member] : members->attributes) {
    if (member.is(Is::kFunction) && member.contents->outer == members) member.contents->outer = outer;
  }
  // A class's text names the library's class that it derives from.
  Contents* const own =
      heap_.add({.attributes = members->attributes, .outer = base.is(Is::kClass) ? base.contents : nullptr});
  set_name(std::string(node.text), {Is::kClass, base.text, own});
}

}  // namespace gpumake::python
