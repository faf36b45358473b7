// After an edit inside some kernels, cicc compiles only those. It gets the source with the bodies of the other kernels
// emptied, and of the host functions too, which is where Thrust and CUB are instantiated. The edited kernels then take
// their places in the PTX of the last whole run.
//
// cicc optimises across a file, but only through what kernels have in common: it shapes a function to suit all of its
// callers, and a variable to suit all of its users. So the whole file is compiled unless each of these holds:
//
// 1. Outside the edited bodies the source is that of the last whole run (own_functions.h).
// 2. Before and after the edit, those kernels share no such function or variable with the others (lowered_code.h).
// 3. They use the same variables as before, so the launch stubs differ at most in line numbers and names of locals.
// 4. Nothing outside their own text changes in the PTX (ptx_splice.h).
// 5. Neither run prints anything, so no warning is lost or made up.
#pragma once

#include "engine/executor.h"
#include "nvcc/nvcc_steps.h"

namespace gpumake {

// Only for a file whose host compile keeps no trace of the stubs' line numbers.
void allow_compiling_edited_kernels(Executor& executor, const NvccStep& cicc, Action& action);

}  // namespace gpumake
