// Code that wraps an import in `try` with a silent `except` fails later, when it uses a name that is undefined or None.
#pragma once

#include "diagnosis/case.h"

namespace gpumake {

// A guess, so it is for what the rule's other steps have left.
void explain_hidden_import_error(Case& c);

}  // namespace gpumake
