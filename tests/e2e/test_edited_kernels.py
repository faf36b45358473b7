"""A kernel that is compiled alone must give the program that a clean build gives, to the byte."""

import random

import pytest
from machine import EXHAUSTIVE, exhaustive, needs_cuda, toolkit_options
from watching import Watch, steps_from_parked

ALONE = "on the edited kernels alone"
SOURCE = """\
#include <cassert>
#include <cstdio>

constexpr int kOnlyInMain = 100;
__constant__ int step = 1;
__device__ int spare;
__device__ int power(int x, int n) { int y = 1; for (int i = 0; i < n; ++i) y *= x; return y; }

namespace maths {
__global__ void first(int* out) { *out = min(power(*out, step), 50); }
template <int N> __global__ void second(int* out) {
  __shared__ int kept[N];
  int table[N * 8];
  for (int i = 0; i < N * 8; ++i) table[i] = i * 3;
  kept[threadIdx.x] = table[*out % 8];
  *out = kept[0] + min(step, N);
}
}
extern "C" __global__ void third(int* out) {
  for (int i = 0; i < step; ++i) atomicAdd(out, 7);
}
__global__ void loud(int* out) { if (*out < 0) printf("negative\\n"); }

int main() {
  int* out = nullptr;
  cudaMallocManaged(&out, sizeof(int));
  *out = 2;
  maths::first<<<1, 1>>>(out);
  maths::second<1><<<1, 1>>>(out);
  maths::second<2><<<1, 1>>>(out);
  third<<<1, 1>>>(out);
  loud<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  std::printf("%d\\n", *out + kOnlyInMain);
}
"""


def was_alone(built):
    # With a core to spare, one more starts on a guess and is stopped.
    runs = [step for step in built.ran("cicc") if "on its last headers" not in step]
    return len(runs) == 1 and ALONE in built.err


@needs_cuda
@pytest.mark.parametrize(
    "toolkit", ["path", "12.4", *(pytest.param(each, marks=exhaustive) for each in ("12.0", "12.9", "13.2"))]
)
def test_only_the_edited_kernels_are_compiled(project, toolkit):
    options = ["--arch", "90", *toolkit_options(toolkit)]
    project.write({"main.cu": SOURCE}).build(*options)
    for old, new in [("atomicAdd(out, 7);", "\n\natomicAdd(out, min(8, 9 * step));"), ("i * 3", "i * 4"), ("50", "60")]:
        project.edit("main.cu", old, new)
        built = project.build(*options)
        assert was_alone(built) and not built.ran("compile"), built.err
        project.assert_equals_a_clean_build(*options)
    project.prints_on_gpu("113")


@needs_cuda
@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param("atomicAdd(out, 7)", "*out = power(*out, 3)", id="shares a function"),
        pytest.param("atomicAdd(out, 7)", "atomicAdd(out, spare)", id="another variable"),
        pytest.param("atomicAdd(out, 7)", 'printf("%d", i)', id="a call"),
        pytest.param("negative", "below zero", id="had a call"),
        pytest.param("atomicAdd(out, 7);", "{ int unused; *out = 1; }", id="a warning"),
        pytest.param("y *= x", "y += x", id="outside a kernel"),
        pytest.param("atomicAdd(out, 7);", "atomicAdd(out, 7);\n#pragma pack(1)\n", id="a pragma"),
    ],
)
def test_an_edit_that_reaches_further_compiles_the_whole_file(project, old, new):
    project.write({"main.cu": SOURCE}).build("--arch", "90")
    project.edit("main.cu", old, new)
    built = project.build("--arch", "90")
    assert not was_alone(built), built.err
    assert ('"unused" was declared' in built.err) == ("unused" in new)
    project.assert_equals_a_clean_build("--arch", "90")


@needs_cuda
@pytest.mark.parametrize("line", ["__LINE__", "here()"])
def test_a_line_that_moves_in_another_kernel_is_seen(project, line):
    here = "__device__ int here(int line = __builtin_LINE()) { return line; }\n" if line == "here()" else ""
    project.write({"main.cu": SOURCE.replace("namespace", here + "namespace").replace("out, 7", f"out, {line}")})
    project.build("--arch", "90")
    project.edit("main.cu", "50", "\n60")
    project.build("--arch", "90")
    project.assert_equals_a_clean_build("--arch", "90")


@needs_cuda
def test_lines_in_host_checks_may_move_but_a_template_argument_may_not_change(project):
    checks = 'assert(out);\n  std::fprintf(stderr, "%s:%d", __FILE__, __LINE__);\n  keep(maths::pick<1, 3, 1>());\n  *out = 2;'
    pick = "template <int A, int N, int B> int pick() { second<N><<<1, 1>>>(nullptr); return 0; }\n}\nvoid keep(int) {}\nextern"
    project.write({"main.cu": SOURCE.replace("*out = 2;", checks).replace("}\nextern", pick)}).build("--arch", "90")
    for old, new, alone in [("out, 7", "\nout, 8", True), ("<1, 3, 1>", "<1, 4, 1>", False)]:
        project.edit("main.cu", old, new)
        assert was_alone(project.build("--arch", "90")) == alone
        project.assert_equals_a_clean_build("--arch", "90")


@needs_cuda
def test_a_kernel_edit_may_follow_a_host_edit(project):
    project.write({"main.cu": SOURCE}).build("--arch", "90")
    project.edit("main.cu", "*out = 2;", "*out = 3;")
    project.build("--arch", "90")
    project.edit("main.cu", "out, 7", "out, 8")
    assert was_alone(project.build("--arch", "90"))
    project.assert_equals_a_clean_build("--arch", "90")


@needs_cuda
def test_a_parked_cicc_takes_the_edited_kernel(project):
    with Watch(project.write({"main.cu": SOURCE}), "--why", "--arch", "90") as watch:
        watch.round()
        project.edit("main.cu", "out, 7", "out, 8")
        printed = watch.round()
    assert ALONE in printed and "cicc" in steps_from_parked(printed)
    project.assert_equals_a_clean_build("--arch", "90")


def random_value(rng, depth=3):
    if depth == 0:
        return rng.choice(["x", "x", "2.0f", "scale", "p[i]", "p[3]", "tile[i % 8]", "float(n)"])
    sums = ["({} + {})", "({} * {})", "min({}, {})", "max({}, 1.0f)", "expf({})", "sqrtf({})", "blend({}, {})"]
    others = [
        "blend({}, 0.5f)",
        "__shfl_xor_sync(~0u, {}, 1)",
        "atomicAdd(p, {})",
        "atomicAdd(tile, {})",
        "__ldg(p + n)",
    ]
    shape = rng.choice(sums + others)
    return shape.format(random_value(rng, depth - 1), random_value(rng, rng.randrange(depth)))


def random_kernel(rng, number):
    shapes = ["x += {};", "if (i < n) x = {};", "for (int k = 0; k < n; ++k) x += {};", "tile[i % 8] = {};"]
    statements = "\n".join(rng.choice(shapes).format(random_value(rng)) for _ in range(rng.randint(1, 4)))
    return (
        f"__global__ void kernel{number}(float* p, int n) {{\n__shared__ float tile[8];\nint i = threadIdx.x;\n"
        f"float x = scale;\ntile[i % 8] = p[i];\n__syncthreads();\n{statements}\np[i] = x + tile[n];\n}}\n"
    )


@needs_cuda
@pytest.mark.parametrize("seed", range(20 if EXHAUSTIVE else 1))
def test_any_edits_to_kernels_that_share_wrappers(project, seed):
    rng = random.Random(seed)
    start = "__constant__ float scale;\n__device__ inline float blend(float a, float b) { return a * b + b; }\n"
    kernels = [random_kernel(rng, number) for number in range(4)]
    project.write({"main.cu": start + "".join(kernels) + "int main() {}"}).build("--arch", "90")
    for _ in range(3):
        number = rng.randrange(3)
        kernels[number] = random_kernel(rng, number)
        assert was_alone(project.write({"main.cu": start + "".join(kernels) + "int main() {}"}).build("--arch", "90"))
        project.assert_equals_a_clean_build("--arch", "90")
