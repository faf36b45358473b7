"""The steps that an edit shortens must give what the whole steps give; and --timings."""

import json
import random
import re

import pytest
from machine import exhaustive, needs_cuda, toolkit_options
from snippets import CROSS_FILE, host_program

TEMPLATED = """
    constexpr int kThreads = 32;
    template <int N> __global__ void __launch_bounds__(kThreads) fill(int* out) { *out = N + __builtin_LINE(); }
    int host_side(int x) { return x + 1; }
    void launch(int* out) {
      const int n = 5;
      fill<n><<<1, 1>>>(out);
    }
    int main() {}
"""


def options_that_precompile(project):
    """Enough jobs, and a compiler that is slow enough, on any machine."""
    compiler = project.scratch / "g++"
    compiler.write_text('#!/bin/sh\ncase "$*" in *" -S "*) sleep 1;; esac\nexec g++ "$@"\n')
    compiler.chmod(0o755)
    return ["-j8", "--host-compiler", compiler]


@needs_cuda
@pytest.mark.parametrize(
    "toolkit", ["path", *(pytest.param(version, marks=exhaustive) for version in ("12.9", "13.2"))]
)
def test_the_last_ptx_serves_only_while_the_device_code_is_the_same(project, toolkit):
    options = ["-j8", *toolkit_options(toolkit)]
    if toolkit == "path" and "--fdevice-syntax-only" not in project.gpumake("nvcc", "--help").out:
        pytest.skip("this nvcc cannot stop after its front end")
    project.write({"main.cu": TEMPLATED}).build(*options)
    for old, new, is_tried, is_enough in [
        ("x + 1;", "x + 2;\n\n", True, True),
        ("n = 5", "n = 6", True, False),
        ("kThreads = 32;", "kThreads = 64;", False, False),
        ("kThreads = 64;", "kThreads = 64;\n", True, False),
    ]:
        project.edit("main.cu", old, new)
        said = project.build(*options).err
        assert ("trying it with the last PTX" in said) == is_tried, new
        assert ("could not be done" in said) == (is_tried and not is_enough), new
        assert ("run ptxas" in said) != is_enough, new
        if is_enough:
            project.assert_equals_a_clean_build(*options)


@needs_cuda
def test_precompiled_headers_give_the_same_program_and_the_same_warnings(project):
    options = options_that_precompile(project)
    source = host_program("std::vector<int>(1).size()", "#include <vector>\n__global__ void k(int* out) { *out = 1; }")
    project.write({"main.cu": source, "gpumake.toml": 'cuda_flags = ["-Xcompiler=-Wall"]'}).build(*options)
    project.edit("main.cu", "*out = 1", "*out = 2")
    assert project.build(*options).ran("precompile")
    project.edit("main.cu", "(1)", "(7)")
    result = project.build(*options)
    assert "with its headers precompiled" in result.err and "could not be done" not in result.err
    assert not result.ran("precompile") and project.run(*options) == "7\n"
    project.assert_equals_a_clean_build(*options)

    project.edit("main.cu", "return 0;", "return 1u < -1;")
    result = project.build(*options)
    assert "could not be done with its headers precompiled" in result.err and "-Wsign-compare" in result.err
    project.edit("main.cu", "1u", "2u")
    assert "headers precompiled" not in project.build(*options).err


@exhaustive
@needs_cuda
def test_a_damaged_precompiled_header_is_not_used(project):
    options = options_that_precompile(project)
    for value in (1, 2):
        project.write({"main.cu": host_program(value)}).build(*options)
    (header,) = project.cache.rglob("*.gch")
    header.write_bytes(header.read_bytes()[:-1] + b"?")
    assert "headers precompiled" not in project.write({"main.cu": host_program(3)}).build(*options).err
    assert not header.exists() and project.run(*options) == "3\n"


@needs_cuda
def test_a_host_edit_does_not_link_the_device_code_again(project):
    project.write(CROSS_FILE).build("--arch", "90")
    project.edit("main.cu", "result = -1", "result = -2")
    result = project.build("--arch", "90")
    assert result.ran("link") and not result.ran("nvlink")
    project.edit("main.cu", "(21)", "(22)")
    assert project.build("--arch", "90").ran("nvlink")
    project.prints_on_gpu("44")


@exhaustive
@needs_cuda
@pytest.mark.parametrize("seed", range(2))
def test_any_series_of_edits_to_one_file_builds_what_a_clean_build_does(project, seed):
    chance = random.Random(seed)
    options = options_that_precompile(project)
    project.write({"main.cu": "#include <vector>\n" + TEMPLATED.replace("x + 1", "std::vector<int>(x).size() + 1")})
    said = project.build(*options).err
    for _ in range(10):
        text = (project.root / "main.cu").read_text()
        place = chance.choice(list(re.finditer(r"\b\d+\b|(?<=;)$", text, re.MULTILINE)))
        project.write(
            {
                "main.cu": text[: place.start()]
                + (str(chance.randint(1, 64)) if place[0] else "\n")
                + text[place.end() :]
            }
        )
        said += project.build(*options).err
        project.assert_equals_a_clean_build(*options)
    assert "with the last PTX" in said and "with its headers precompiled" in said


@pytest.mark.parametrize("jobs", ["-j1", "-j2"])
def test_timings_name_the_critical_path(project, jobs):
    project.write({"main.c": host_program("f()", "int f(void);"), "f.c": "int f(void) { return 1; }"}).build()
    project.edit("f.c", "1", "2")
    said = project.gpumake("build", "--timings", jobs).err
    assert (
        said.index("critical path")
        < said.index("compile f.c")
        < said.index("link demo")
        < said.index("build/timings.json")
    )
    events = {event["name"]: event for event in json.loads((project.out / "timings.json").read_text())["traceEvents"]}
    critical = {name for name, event in events.items() if event["args"]["critical"]}
    # With one job the link may also wait for the cache hit, which needs the core.
    assert critical - ({"compile main.c"} if jobs == "-j1" else set()) == {"compile f.c", "link demo"}
    assert events["compile main.c"]["cat"] == "local cache"
    assert events["compile f.c"]["ts"] + events["compile f.c"]["dur"] <= events["link demo"]["ts"]
