// `props.clockRate` becomes `attributeOfDevice(props, cudaDevAttrClockRate)`. The helper finds the device by the PCI
// address in the properties, when the field is read. Following the device's number through the code instead goes wrong
// as soon as the properties are copied or filled again.
#include <utility>

#include "diagnosis/rule.h"

#include "rules/support/branches.h"
#include "rules/support/device_fields.h"
#include "rules/support/partial_repair.h"

namespace gpumake::rules::source_removed_device_prop {

// This one went with its feature, and has no attribute.
constexpr std::string_view kMultiDeviceLaunch = "cooperativeMultiDeviceLaunch";

constexpr std::string_view kHelper = R"(#ifndef ATTRIBUTE_OF_DEVICE_DEFINED
#define ATTRIBUTE_OF_DEVICE_DEFINED
#include <cuda_runtime_api.h>
/* For the fields that CUDA 13 took from cudaDeviceProp: asks the device that the properties describe. */
static inline int attributeOfDeviceAt(const struct cudaDeviceProp* described, enum cudaDeviceAttr wanted) {
  int ordinal, deviceTotal = 0, answer = 0;
  cudaGetDeviceCount(&deviceTotal);
  for (ordinal = 0; ordinal < deviceTotal; ++ordinal) {
    int pciDomain = 0, pciBus = 0, pciDevice = 0;
    cudaDeviceGetAttribute(&pciDomain, cudaDevAttrPciDomainId, ordinal);
    cudaDeviceGetAttribute(&pciBus, cudaDevAttrPciBusId, ordinal);
    cudaDeviceGetAttribute(&pciDevice, cudaDevAttrPciDeviceId, ordinal);
    if (pciDomain == described->pciDomainID && pciBus == described->pciBusID && pciDevice == described->pciDeviceID) {
      cudaDeviceGetAttribute(&answer, wanted, ordinal);
      break;
    }
  }
  return answer;
}
#ifdef __cplusplus
static inline int attributeOfDevice(const cudaDeviceProp& described, cudaDeviceAttr wanted) {
  return attributeOfDeviceAt(&described, wanted);
}
#else
#define attributeOfDevice(described, wanted) attributeOfDeviceAt(&(described), wanted)
#endif
#endif
)";

Strings removed_fields() {
  Strings names;
  for (const auto& [name, attribute] : removed_device_fields()) names.push_back(name);
  return names;
}

bool is_member_access(const NameUseIn& use) { return is_one_of(use.token(-1).text, {".", "->"}); }

// The token before the `(`, `[` or `<` that this one closes.
std::optional<size_t> before_brackets(Tokens all, size_t close) {
  const std::string_view opener = all[close] == ")" ? "(" : all[close] == "]" ? "[" : "<";
  int depth = 0;
  for (size_t i = close; i > 0 && all[i] != ";"; --i) {
    depth += all[i] == all[close].text ? 1 : all[i] == opener ? -1 : 0;
    if (depth == 0) return i - 1;
  }
  return std::nullopt;
}

bool is_operand_name(const Token& token) {
  return token.is_name() && !is_one_of(token.text, {"return", "else", "do", "case", "throw", "sizeof"});
}

// Whether the brackets after this token are a call or a subscript of what ends there.
bool is_called_or_indexed(Tokens all, size_t index) {
  if (all[index + 1] == "[") return true;
  if (token_at(all, index - 1) == "define" || token_at(all, index - 1) == "#") return false;
  if (all[index] != ">") return is_operand_name(all[index]) || all[index] == "]";
  const std::optional<size_t> name = before_brackets(all, index);
  return name && all[*name].is_name() && !matches(text_of(all.subspan(*name, index - *name)), R"((&&|\|\||\())");
}

// The first token of the object whose field this is: `cards` in `2 * cards[i].info()->clockRate`.
std::optional<size_t> start_of_object(const NameUseIn& field) {
  const Tokens all = field.file->all;
  for (size_t at = field.index - 2; at < field.index;) {
    if (is_one_of(all[at].text, {")", "]", ">"})) {
      const std::optional<size_t> before = before_brackets(all, at);
      if (!before) return std::nullopt;
      if (all[at] == ")" && !is_called_or_indexed(all, *before)) return *before + 1;
      at = *before;
    } else if (!all[at].is_name() || token_at(all, at - 1) == "#") {
      return std::nullopt;
    } else if (token_at(all, at - 1) == "::" && !is_operand_name(token_at(all, at - 2)) &&
               token_at(all, at - 2) != ">") {
      return at - 1;
    } else if (is_one_of(token_at(all, at - 1).text, {".", "->", "::"})) {
      at -= 2;
    } else {
      return at;
    }
  }
  return std::nullopt;
}

// An attribute can only be read, and only on the host.
bool is_read_on_host(const NameUseIn& field, size_t start) {
  const Tokens all = field.file->all;
  const bool is_assigned = field.token(1) == "=" ||
                           (is_one_of(field.token(1).text, {"+", "-", "*", "/", "|", "&"}) && field.token(2) == "=");
  const bool gives_address =
      token_at(all, start - 1) == "&" && is_one_of(token_at(all, start - 2).text, {"(", ",", "="});
  return !is_assigned && !gives_address && !field.file->is_in_device_code(field.token());
}

// By the last name in the object: `props` in `this->props[i].clockRate`.
bool is_declared_as_properties(const NameUseIn& field, const CodeFiles& files) {
  size_t at = field.index - 2;
  while (token_at(field.file->all, at) == "]") at = before_brackets(field.file->all, at).value_or(SIZE_MAX);
  const Token& name = token_at(field.file->all, at);
  const std::string declaration = fmt::format(R"((cudaDeviceProp)\b[^;()]*\b{}\b)", Pattern::quote(name.text));
  return name.is_name() && std::ranges::any_of(files, [&](const CodeFile* file) {
           return contains(file->text, "cudaDeviceProp") && matches(file->text, declaration);
         });
}

// The names, among these uses, that a class of the project has as members too.
std::set<std::string_view> own_members(Case& c, const NameUses& uses) {
  std::set<std::string_view> names;
  for (const NameUseIn& use : uses) {
    if (!is_member_access(use) && is_one_of(use.token(1).text, {";", ",", "=", "{", "["}) &&
        !c.code().function_around(*use.file, use.token()))
      names.insert(use.token().text);
  }
  return names;
}

// The uses that are fields of a cudaDeviceProp. A wrong guess cannot compile, since the helper takes no other type.
NameUses fields_behind(Case& c, const Messages& messages, const Strings& names) {
  const CodeFiles files = units_behind(c, messages);
  NameUses accesses = uses_to_repair(c, files, names, messages);
  const std::set<std::string_view> ambiguous = own_members(c, accesses);
  std::erase_if(accesses, [](const NameUseIn& use) { return !is_member_access(use); });
  NameUses fields;
  for (const NameUseIn& use : accesses) {
    const bool is_logged = std::ranges::any_of(messages, [&](const Message* message) {
      return use.token() == message->subject && is_on_line_of(c, use, *message);
    });
    const auto is_rival = [&](const NameUseIn& other) {
      return other.index != use.index && other.location() == use.location() && other.token() == use.token().text &&
             (use.token(1) == "=" || is_declared_as_properties(other, files));
    };
    const bool is_in_macro =
        directive_around(*use.file, use.index) == "define" && has(subjects_of(messages), use.token().text);
    const bool is_declared = is_declared_as_properties(use, files);
    bool is_field = is_logged || is_in_macro || is_declared;
    if (ambiguous.contains(use.token().text)) {
      // As in `mine.clockRate = props.clockRate`, where only one of the two is meant.
      const bool yields = (!is_declared || use.token(1) == "=") && std::ranges::any_of(accesses, is_rival);
      is_field = (is_logged || (is_in_macro && is_declared)) && !yields;
    }
    if (is_field) fields.push_back(use);
  }
  return fields;
}

// Properties that came from a file or another process may describe a device that is not here.
bool may_come_from_elsewhere(const NameUseIn& field) {
  return matches(field.file->text,
                 R"(\b(fread|read|recv|MPI_(?:Recv|Irecv|Bcast|Gather|Allgather))\s*\([^;]*sizeof\s*\(?[\w ]*[pP]rop)");
}

// Returns the uses that it left.
NameUses fix(Case& c, Report& report, NameUses& fields) {
  constexpr const char* kSummary = "ask cudaDeviceGetAttribute for the same device";
  NameUses left;
  for (const NameUseIn& field : std::exchange(fields, {})) {
    const std::optional<size_t> start = start_of_object(field);
    if (!start || !is_read_on_host(field, *start)) {
      left.push_back(field);
      continue;
    }
    fields.push_back(field);
    const std::string_view first = field.file->all[*start].text;
    if (field.token() == kMultiDeviceLaunch) {
      report.fix("answer that no device has it", {c.files().replace(spanning(first, field.token().text), "0")})
          .unsafe();
      continue;
    }
    report.fix(kSummary,
               {c.files().insert_before(first, field.token(-1) == "." ? "attributeOfDevice(" : "attributeOfDevice(*"),
                c.files().replace(spanning(field.token(-1).text, field.token().text),
                                  fmt::format(", {})", removed_device_fields().find(field.token().text)->second))});
    if (may_come_from_elsewhere(field)) report.unsafe();
  }
  NameUses asking = fields;
  std::erase_if(asking, [](const NameUseIn& field) { return field.token() == kMultiDeviceLaunch; });
  report.fix(kSummary, add_above(c, asking, std::string(kHelper)));
  return left;
}

void explain_fields(Case& c, const Strings& names) {
  const Messages messages =
      c.where([&](const Message& message) { return misses_device_field(message) && has(names, message.subject); });
  if (messages.empty()) return;
  Report& report =
      c.report(messages, fmt::format("CUDA 13 removed {} from cudaDeviceProp", in_words(subjects_of(messages))));
  NameUses fields = fields_behind(c, messages, names);
  const NameUses left = fix(c, report, fields);
  split_off_unedited(c, report, messages, fields, left);
}

void explain(Case& c) {
  explain_fields(c, removed_fields());
  explain_fields(c, {std::string(kMultiDeviceLaunch)});
}

void inspect(Case& c) {
  NameUses fields = unguarded_uses(c.compiled_files(), removed_fields());
  std::erase_if(fields, [](const NameUseIn& use) {
    return !is_member_access(use) || !is_declared_as_properties(use, {use.file});
  });
  if (fields.empty() || c.cuda().value_or(Version()).major < 13) return;
  Report& report = c.report(fields.front().location(),
                            fmt::format("CUDA 13 removed {} from cudaDeviceProp", fields.front().token().text));
  if (!fix(c, report, fields).empty()) report.finding.fix.reset();
}

const Registered kRule({
    .id = "source/removed-device-prop",
    .cause = "CUDA 13 removed clockRate, memoryClockRate, computeMode and a few more fields from cudaDeviceProp.",
    .repair = "Call cudaDeviceGetAttribute for the same device, with cudaDevAttrClockRate and its kin. That works on "
              "old toolkits too.",
    .avoid = "A constant; always asking device 0.",
    .explain = explain,
    .inspect = inspect,
});

}  // namespace gpumake::rules::source_removed_device_prop
