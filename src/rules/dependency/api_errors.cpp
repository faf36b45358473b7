#include "rules/dependency/api_errors.h"

#include "rules/dependency/needs.h"

namespace gpumake {
namespace {

// In the words of gcc, clang, cl and nvcc's front end.
bool says_declaration_differs(const Message& message) {
  return message.says_any({"no matching function", "no matching member", "too few arguments",    "too many arguments",
                           "no instance of",       "exception specif",   "throw specifier",      "does not override",
                           "abstract class",       "abstract type",      "cannot convert",       "could not convert",
                           "no match for",         "incomplete type",    "is incompatible with", "conflicting return",
                           "is not a member",      "is protected",       "is private",           "is inaccessible",
                           "invalid conversion",   "to non-scalar type", "no suitable",          "storage size of"}) ||
         is_one_of(message.code, {"C2660", "C2661", "C2664", "C2665", "C2259", "C2694", "C3668"});
}

std::string_view after_place(const Message& message) {
  const size_t word = message.text.find("rror");
  return std::string_view(message.text).substr(word == std::string::npos ? 0 : word);
}

const Provider* provider_behind(const Message& message) {
  const auto [name, scope] = missed_name_in(message);
  if (!scope.empty()) {
    const Provider* provider = provider_of_symbol(scope + "::" + name);
    return provider != nullptr ? provider : provider_of_symbol(scope);
  }
  if (!name.empty()) {
    // With the namespace itself unknown, an #include is missing.
    const bool is_namespace = provider_of_symbol(name + "::") != nullptr && !matches(name, ".[A-Z]|::|_");
    return is_namespace ? nullptr : provider_of_symbol(name);
  }
  // A version macro that is not defined, in an #if.
  if (message.says_any({"missing binary operator", "function call is not allowed in a constant"}))
    return provider_of_names_in(message.detail);
  if (!says_declaration_differs(message)) return nullptr;
  if (const Provider* provider = provider_of_names_in(after_place(message))) return provider;
  if (!message.says_any({"abstract", "override", "specif", "too few arg", "too many arg", "storage size"}))
    return nullptr;
  // nvcc's front end does not name the function, but its line or its file's name may.
  const Provider* provider = provider_of_names_in(message.detail);
  return provider != nullptr ? provider : provider_mentioned_in(stem_of(message.location.file));
}

// An override that no longer fits names only the project's classes. The library shows in the lines around it.
const Provider* provider_around(const Log& log, const Message& error) {
  constexpr size_t kReach = 3;
  const bool is_interface = error.says_any({"does not override", "abstract class", "abstract type"});
  const bool is_library_call = error.kind == Kind::kUndeclared && matches(error.subject, "^[a-z]+(?:[A-Z][a-z]+){2}");
  if (!is_interface && !is_library_call) return nullptr;
  const auto namespaced = [](const std::string& text) {
    static const Pattern kScoped(R"((\w+(?:::\w+)+))");
    for (const Strings& name : kScoped.find_all(text)) {
      if (const Provider* provider = provider_of_symbol(name[0])) return provider;
    }
    return static_cast<const Provider*>(nullptr);
  };
  if (is_library_call) return namespaced(error.detail);
  const auto at = static_cast<size_t>(&error - log.messages.data());
  for (size_t near = at - std::min(at, kReach); near < std::min(at + kReach, log.messages.size()); ++near) {
    if (const Provider* provider = namespaced(log.messages[near].text + log.messages[near].detail); provider != nullptr)
      return provider;
  }
  return nullptr;
}

void add_changed_name(std::vector<ChangedNames>& found, const ApiChange* change, const std::string& name,
                      const Message& message, bool is_file) {
  if (change == nullptr) return;
  auto group = std::ranges::find(found, change, &ChangedNames::change);
  if (group == found.end()) group = found.insert(found.end(), {.change = change, .is_file = is_file});
  add_once(group->names, name);
  group->messages.push_back(&message);
}

}  // namespace

MissedName missed_name_in(const Message& message) {
  if (message.kind == Kind::kUndeclared || message.kind == Kind::kNoMember) return {message.subject, message.scope};
  if (message.says_any({"does not name a type", "unknown type name"}))
    return {captured(message.text, R"('(\w+)' does not name a type|unknown type name '(\w+)')"), ""};
  // cl's codes tell what is missed in any language.
  if (!is_one_of(message.code, {"C2039", "C2065", "C3861"})) return {};
  static const Pattern kQuoted(R"re((?:['"]|“)([\w:]+)(?:['"]|”))re");
  const std::vector<Strings> quoted = kQuoted.find_all(message.text);
  if (quoted.empty()) return {};
  return {quoted[0][0], message.code == "C2039" && quoted.size() > 1 ? quoted[1][0] : ""};
}

const Provider* provider_of_names_in(std::string_view text) {
  static const Pattern kName(R"(([A-Za-z_]\w{2,}(?:::\w+)*|cv(?:::\w+)+))");
  for (const Strings& name : kName.find_all(text.substr(0, 600))) {
    // A plain word may be a namespace's name by chance.
    const Provider* provider =
        matches(name[0], "::|_|[a-z][A-Z]|^[A-Z]{3}[a-z]") ? provider_of_symbol(name[0]) : nullptr;
    if (provider != nullptr) return provider;
  }
  return nullptr;
}

std::vector<ChangedNames> changed_names(Case& c) {
  std::vector<ChangedNames> found;
  for (const Message* error : c.where(&Message::is_error)) {
    const MissedName missed = missed_name_in(*error);
    // A macro that is gone is a syntax error where it stood.
    const std::string name =
        missed.name.empty() ? captured(error->text, R"(expected .* before '([A-Z]\w+))") : bare_name(missed.name);
    const Provider* scope = missed.scope.empty() ? nullptr : provider_behind(*error);
    add_changed_name(found, change_of(name, scope == nullptr ? "" : scope->name), name, *error, false);
  }
  for (const Need& need : unmet_needs(c)) add_changed_name(found, change_of(need.name), need.name, *need.message, true);
  return found;
}

std::vector<std::pair<const Provider*, Messages>> errors_about_apis(Case& c) {
  std::vector<std::pair<const Provider*, Messages>> found;
  for (const Message* error : c.where(&Message::is_error)) {
    const Provider* provider = provider_behind(*error);
    if (provider == nullptr) provider = provider_around(c.log, *error);
    if (provider == nullptr) continue;
    auto group = std::ranges::find_if(found, [&](const auto& each) { return each.first == provider; });
    if (group == found.end()) group = found.emplace(found.end(), provider, Messages());
    group->second.push_back(error);
  }
  return found;
}

}  // namespace gpumake
