#include <array>

#include "diagnosis/fallback.h"
#include "rules/fallback/fallbacks.h"

namespace gpumake::rules::fallback {

// The better evidence comes first.
constexpr std::array kFallbacks = std::to_array<Fallback>({
    {"link/common-symbols", explain_common_symbol},
    {"link/multiple-definition", explain_defined_twice},
    {"project/step-skipped", explain_unmade_input},
    {"runtime/no-kernel-image", explain_architecture_left_out},
    {"deps/built-without-gpu", explain_feature_left_out},
    {"opencl/kernel-build-failure", explain_kernel_source},
    {"arch/feature-needs-newer", explain_intrinsic},
    {"runtime/library-not-found", explain_unfound_library},
    {"deps/version-mismatch", explain_version_demand},
    {"deps/version-mismatch", explain_version_misfit},
    {"runtime/call-failed", explain_unbuilt_engine},
    {"project/missing-file", explain_unfound_file},
    {"deps/missing-package", explain_unfound_package},
    {"toolkit/nvcc-not-found", explain_unfound_toolkit},
    {"deps/missing-tool", explain_unfound_tool},
    {"project/own-check", explain_instruction},
    {"deps/version-mismatch", explain_generated_file},
    {"deps/version-mismatch", explain_installed_header},
    {"deps/version-mismatch", explain_bundled_copy},
    {"deps/version-mismatch", explain_library_binding},
    {"toolkit/foreign-header-errors", explain_standard_header},
    {"project/optional-part", explain_optional_part},
    {"deps/version-mismatch", explain_lost_member},
    {"toolkit/mixed-versions", explain_distributions_nvcc},
    {"toolkit/nvcc-not-found", explain_cuda_passed_over},
    {"link/indirect-dependency", explain_absent_neighbour},
    {"deps/missing-tool", explain_bare_status},
    {"deps/missing-package", explain_optional_search},
});

const RegisteredFallbacks kOrder(kFallbacks);

}  // namespace gpumake::rules::fallback
