#include "nvcc/reuse/lowered_code.h"
#include "nvcc/reuse/own_functions.h"
#include "nvcc/reuse/ptx_splice.h"
#include "unit/support.h"

namespace gpumake {
namespace {

constexpr std::string_view kLibraryStart = R"(# 1 "a.cu"
# 1 "/usr/include/library.h" 1 3
int library();
# 2 "a.cu" 2
)";

// What stays the same when only kernels are edited.
std::optional<Digest> digest_beside_kernels(std::string_view own_code) {
  const std::string text = std::string(kLibraryStart).append(own_code);
  const std::optional<OwnFunctions> functions = own_functions_in(text);
  if (!functions) return std::nullopt;
  return functions->without_kernel_bodies;
}

TEST(OwnFunctions, OnlyKernelBodiesAndLineArgumentsAreLeftOut) {
  const std::string code = "__attribute__((global)) void k(int* x) { *x = 1; }\nint main() { check(k, 7); f<2>(); }";
  ASSERT_TRUE(digest_beside_kernels(code));
  EXPECT_EQ(digest_beside_kernels(code), digest_beside_kernels(replace_all(code, "= 1", "=\n\n 2")));
  EXPECT_EQ(digest_beside_kernels(code), digest_beside_kernels(replace_all(code, "7", "9")));
  EXPECT_NE(digest_beside_kernels(code), digest_beside_kernels(replace_all(code, "<2>", "<3>")));
  EXPECT_NE(digest_beside_kernels(code), digest_beside_kernels(replace_all(code, "int*", "long*")));
  EXPECT_FALSE(digest_beside_kernels(code + "}"));
  EXPECT_FALSE(digest_beside_kernels(code + "int here(int line = __builtin_LINE());"));
}

TEST(LoweredCode, AKernelShapesWhatItReachesExceptWrappersAndWhatTheHostWrites) {
  const std::optional<LoweredCode> code = LoweredCode::read(R"(
__constant__ __var_used__ int step;
static __shared__ int tile[8];
___device__ __inline__ int twice(int x) { return x + x; }
___device__ int deep(int x) { return tile[x]; }
___device__ __inline__ int pick(int x) { return x ? deep(x) : 0; }
__global__ void a(int* x) { *x = twice(pick(step)); }
__global__ void b(int* x) { *x = twice(step); }
)");
  ASSERT_TRUE(code);
  EXPECT_EQ(code->kernels(), (LoweredCode::Names{"a", "b"}));
  EXPECT_EQ(code->shaped_by({"a"}), (LoweredCode::Names{"a", "deep", "pick", "tile"}));
  EXPECT_EQ(code->shaped_by({"b"}), LoweredCode::Names{"b"});
  EXPECT_EQ(code->variables_of({"a"}), (LoweredCode::Names{"step", "tile"}));
}

TEST(PtxSplice, AKernelTakesTheNumberOfTheOneThatItReplaces) {
  const std::string start = ".version 9.0\n.const .u32 step;\n.const .u32 spare;\n";
  const std::string a = ".visible .entry a()\n{\n$L__BB0_1:\nret;\n}\n";
  const std::string b = ".visible .entry b()\n{\n$L__BB1_1:\nld.const.u32 %r1, [step];\n}\n";
  const std::string alone = replace_all(replace_all(b, "BB1", "BB0"), "%r1", "%r2");
  EXPECT_EQ(with_kernels_replaced(start + a + b, start + alone, {"b"}), start + a + replace_all(b, "%r1", "%r2"));
  EXPECT_FALSE(with_kernels_replaced(start + a + b, start + replace_all(alone, "step", "spare"), {"b"}));
  EXPECT_FALSE(with_kernels_replaced(start + a + b, start + replace_all(alone, "ld.const", "call"), {"b"}));
  EXPECT_FALSE(with_kernels_replaced(start + a + b, start + a, {"b"}));
}

}  // namespace
}  // namespace gpumake
