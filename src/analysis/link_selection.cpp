#include "analysis/link_selection.h"

#include <unordered_map>
#include <unordered_set>

#include "analysis/helpers.h"
#include "base/demangle.h"

namespace gpumake {
namespace {

// Names that the compiler or the standard library put into many objects.
bool is_common_property(std::string_view symbol) {
  return !symbol.starts_with("_Z")
             ? starts_with_any(symbol, {"_", "DW.ref", "hostRef"})
             : contains(symbol.substr(0, 8), "St") || contains(symbol.substr(0, 16), "__gnu_cxx") ||
                   starts_with_any(symbol, {"_Znw", "_Zdl", "_ZNSa"});
}

class Selector {
 public:
  explicit Selector(const std::vector<LinkInput>& inputs) : inputs_(inputs), is_chosen_(inputs.size()) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      for (Side* side : {&host_, &device_}) {
        for (const std::string& symbol : side->of(inputs[i]).strong) side->offers[symbol].push_back({i, true});
        for (const std::string& symbol : side->of(inputs[i]).weak) side->offers[symbol].push_back({i, false});
      }
    }
  }

  LinkSelection run() {
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (inputs_[i].required) choose(i);
    }
    for (bool grew = true; grew;) {
      resolve();
      grew = false;
      for (size_t i = 0; i < inputs_.size(); ++i) {
        if (is_chosen_[i] || !registers_itself(inputs_[i])) continue;
        choose(i);
        grew = true;
      }
    }
    for (const size_t i : result_.chosen) {
      note_missing(host_, inputs_[i], result_.left_for_libraries);
      note_missing(device_, inputs_[i], result_.missing_on_device);
    }
    std::ranges::sort(result_.chosen);
    return std::move(result_);
  }

 private:
  struct Offer {
    size_t input = 0;
    bool strong = false;
  };
  struct Side {
    LinkSymbols ObjectSymbols::*part = nullptr;
    std::unordered_map<std::string_view, std::vector<Offer>> offers;
    std::unordered_map<std::string_view, size_t> strong;
    std::unordered_set<std::string_view> defined;

    const LinkSymbols& of(const LinkInput& input) const { return input.symbols->*part; }
  };

  void choose(size_t index) {
    is_chosen_[index] = true;
    result_.chosen.push_back(index);
    for (Side* side : {&host_, &device_}) {
      for (const std::string& symbol : side->of(inputs_[index]).strong) {
        const auto [first, is_new] = side->strong.emplace(symbol, index);
        if (!is_new) note_clash(symbol, first->second, index);
        side->defined.insert(symbol);
      }
      for (const std::string& symbol : side->of(inputs_[index]).weak) side->defined.insert(symbol);
    }
  }

  void note_clash(const std::string& symbol, size_t first, size_t second) {
    if (!result_.clash) result_.clash = {symbol, inputs_[first].unit, inputs_[second].unit};
  }

  // Ties wait until nothing else is open: another symbol may bring in one of the tied files, which settles it.
  void resolve() {
    std::vector<std::pair<Side*, const std::string*>> tied;
    while (resolved_ < result_.chosen.size() || !tied.empty()) {
      if (resolved_ == result_.chosen.size()) {
        satisfy(*tied.back().first, *tied.back().second, true);
        tied.pop_back();
        continue;
      }
      const LinkInput& user = inputs_[result_.chosen[resolved_++]];
      for (Side* side : {&host_, &device_}) {
        for (const std::string& symbol : side->of(user).undefined) {
          if (!satisfy(*side, symbol, false)) tied.emplace_back(side, &symbol);
        }
      }
    }
  }

  bool satisfy(Side& side, const std::string& symbol, bool even_if_tied) {
    const auto found = side.offers.find(symbol);
    if (side.defined.contains(symbol) || found == side.offers.end()) return true;
    // Every file that uses a standard template has a weak copy; that makes none of them needed.
    if (symbol.starts_with("_ZNSt") && std::ranges::none_of(found->second, &Offer::strong)) return true;
    const auto rank = [&](const Offer& offer) { return std::pair(offer.strong, inputs_[offer.input].nearness); };
    const Offer& best = *std::ranges::max_element(found->second, {}, rank);
    for (const Offer& other : found->second) {
      if (&other == &best || !best.strong || rank(other) != rank(best)) continue;
      if (!even_if_tied) return false;
      note_clash(symbol, best.input, other.input);
    }
    choose(best.input);
    return true;
  }

  // Nothing refers to such a file; its constructors hand something to the files that are linked.
  bool registers_itself(const LinkInput& input) const {
    const LinkSymbols& host = input.symbols->host;
    if (!input.symbols->has_initializers || !may_run_at_startup(*input.unit)) return false;
    const auto is_linked = [&](const std::string& symbol) {
      return !is_common_property(symbol) && host_.defined.contains(symbol);
    };
    if (std::ranges::any_of(host.strong, is_linked)) return false;
    return std::ranges::all_of(host.strong, is_common_property) || std::ranges::any_of(host.undefined, is_linked) ||
           std::ranges::any_of(
               host.weak, [&](const std::string& symbol) { return symbol.starts_with("_ZZ") && is_linked(symbol); });
  }

  static void note_missing(const Side& side, const LinkInput& input, std::vector<SymbolUse>& missing) {
    for (const std::string& symbol : side.of(input).undefined) {
      if (!side.defined.contains(symbol)) missing.push_back({symbol, input.unit});
    }
  }

  const std::vector<LinkInput>& inputs_;
  std::vector<bool> is_chosen_;
  Side host_{&ObjectSymbols::host};
  Side device_{&ObjectSymbols::device};
  size_t resolved_ = 0;
  LinkSelection result_;
};

}  // namespace

LinkSelection select_objects(const std::vector<LinkInput>& inputs) { return Selector(inputs).run(); }

bool might_be_chosen(const Unit& unit, const std::vector<LinkInput>& inputs, const LinkSelection& selection) {
  if (may_run_at_startup(unit) || !selection.missing_on_device.empty()) return true;
  std::unordered_set<std::string> defined;
  unit.for_each_declaration([&](const Declaration& declared, const Unit::Reached&) {
    if (declared.is_definition && !declared.is_internal && !declared.is_inline) defined.insert(declared.name);
  });
  std::unordered_set<std::string_view> from_libraries;
  for (const SymbolUse& use : selection.left_for_libraries) from_libraries.insert(use.symbol);
  for (const size_t index : selection.chosen) {
    const ObjectSymbols& symbols = *inputs[index].symbols;
    for (const LinkSymbols* side : {&symbols.host, &symbols.device}) {
      for (const std::string& symbol : side->undefined) {
        const std::string name = contains(demangle(symbol), "operator") ? "operator" : bare_name(symbol);
        if (defined.contains(name)) return true;
        // Its mistake may hide a definition, so for the project's own names a mention is enough.
        if (!from_libraries.contains(symbol) && unit.own_facts().line_using(name)) return true;
      }
    }
  }
  return false;
}

}  // namespace gpumake
