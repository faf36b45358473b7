"""Files for which cudafe++ makes up a module id and cicc does not, as in every file with Thrust and -rdc."""

import re
import shutil

import pytest
from counts import step_counts
from machine import NVCC, cuobjdump, needs_cuda, needs_cuobjdump, output_of

# The launch needs the id before any external symbol has been seen.
DISAGREES = """
    namespace { struct Tag {}; }
    template <class T> __global__ void kernel(int* out) { *out = 1; }
    inline void launch(int* out) { kernel<Tag><<<1, 1>>>(out); }
    void NAME(int* out) { launch(out); }
"""
PROGRAM = {
    "main.cu": DISAGREES
    + """
    #include <cstdio>
    int main() {
      int result = -1, *out = nullptr;
      cudaMalloc(&out, sizeof result);
      NAME(out);
      cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
      std::printf("%d\\n", result);
    }
    """,
    "gpumake.toml": "rdc = true",
}

pytestmark = [
    needs_cuda,
    pytest.mark.skipif(not NVCC or "--frandom-seed" not in output_of(NVCC, "--help"), reason="nvcc takes no seed"),
]


def ciccs(result):
    return [step for step in result.ran("cicc") if "launch stubs" not in step]


@needs_cuobjdump
def test_cicc_is_given_the_last_id_and_a_changed_one_wins(project):
    def assert_names_agree():
        (name,) = re.findall(r"Function : (\S*kernel\S*)", cuobjdump("-sass", project.out / "demo"))
        assert name in output_of("readelf", "-p", ".rodata", project.out / "demo")

    assert ciccs(project.write(PROGRAM).build("-j2"))[-1].endswith("with cudafe++'s module id")
    assert_names_agree()
    assert not ciccs(project.write({"other.cpp": "int other;"}).build("-j2"))

    project.edit("main.cu", "*out = 1", "*out = 2")
    result = project.build("-j2")
    assert len(ciccs(result)) == 1 and not result.ran("compile main.cu")
    project.assert_equals_a_clean_build("-j2")
    project.prints_on_gpu("2")

    project.edit("main.cu", "namespace {", "int first() { return 0; }\nnamespace {")
    project.build("-j2")
    assert_names_agree()
    project.assert_equals_a_clean_build("-j2")


def test_a_cold_build_guesses_its_launch_stubs_and_a_cached_one_finds_its_ptx(project):
    result = project.write(PROGRAM).build("-j8")
    assert len(result.ran("compile main.cu")) == 1
    shutil.rmtree(project.out)
    before = step_counts(project)["cicc"].ran
    project.build("-j8")
    # One may start before cudafe++ is looked up, but it is stopped then.
    assert step_counts(project)["cicc"].ran == before


def test_the_launcher_keeps_the_id_across_edits_and_apart_between_objects(project):
    project.write({"a.cu": DISAGREES, "main.cpp": "int main() {}"})
    for name in ("one", "two"):
        project.gpumake("nvcc", "-dc", f"-DNAME={name}", "a.cu")
        shutil.copy(project.root / "a.o", project.root / f"{name}.o")
    output_of(NVCC, "one.o", "two.o", "main.cpp", cwd=project.root)

    before = step_counts(project)
    project.edit("a.cu", "*out = 1", "*out = 2")
    project.gpumake("nvcc", "-dc", "-DNAME=two", "a.cu")
    after = step_counts(project)
    assert (after["cicc"].ran - before["cicc"].ran, after["compile"].ran - before["compile"].ran) == (1, 0)
