// The readings of diagnosis/fallback.h. order.cpp gives each its cause.
#pragma once

#include "diagnosis/rule.h"

namespace gpumake::rules::fallback {

// own_words.cpp: what a script or a program says of its failure.
void explain_unfound_toolkit(Case& c);
void explain_unfound_tool(Case& c);
void explain_unfound_package(Case& c);
void explain_unfound_library(Case& c);
void explain_unfound_file(Case& c);
void explain_version_demand(Case& c);
void explain_version_misfit(Case& c);
void explain_unbuilt_engine(Case& c);
void explain_instruction(Case& c);

// left_out.cpp: what a program says that its build lacks.
void explain_architecture_left_out(Case& c);
void explain_feature_left_out(Case& c);

// whose_file.cpp: where a compiler's first error is.
void explain_generated_file(Case& c);
void explain_kernel_source(Case& c);
void explain_intrinsic(Case& c);
void explain_installed_header(Case& c);
void explain_bundled_copy(Case& c);
void explain_library_binding(Case& c);
void explain_standard_header(Case& c);
void explain_lost_member(Case& c);
void explain_optional_part(Case& c);

// cmake_probes.cpp: a trial of the compiler that failed for no stated reason.
void explain_distributions_nvcc(Case& c);
void explain_cuda_passed_over(Case& c);

// bare_failures.cpp: a status or a linker's message with nothing around it.
void explain_bare_status(Case& c);
void explain_optional_search(Case& c);
void explain_common_symbol(Case& c);
void explain_defined_twice(Case& c);
void explain_absent_neighbour(Case& c);
void explain_unmade_input(Case& c);

}  // namespace gpumake::rules::fallback
