// The folders that differ between two checkouts of one project, and text with placeholders in their stead.
#pragma once

#include <optional>

#include "base/path.h"
#include "base/text.h"

namespace gpumake {

class Checkout {
 public:
  // With no roots, text stays as it is.
  explicit Checkout(const Paths& roots = {});

  const Paths& roots() const { return roots_; }
  bool is_named_in(std::string_view bytes) const;
  std::string general(std::string_view text) const;
  Strings general_words(Strings words) const;
  std::string local(std::string_view text) const;
  // Changes only the preprocessor's line markers, since a path anywhere else is part of the program. Empty when there
  // is nothing to change, or `local` could not undo it.
  std::optional<std::string> with_general_markers(std::string_view code) const;

 private:
  Paths roots_;
};

}  // namespace gpumake
