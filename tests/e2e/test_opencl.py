import pytest
from machine import needs_opencl

pytestmark = needs_opencl

GOOD = "kernel void fill(global int* out) {\n  out[0] = 1;\n}\n"
BAD = GOOD.replace("= 1", "= SCALE")


def host(declarations, options="NULL"):
    return (
        f"#define CL_TARGET_OPENCL_VERSION 120\n#include <CL/cl.h>\n{declarations}\n"
        f"int main(int n, char** v) {{ return n > 9 && clBuildProgram(0, 0, NULL, {options}, NULL, NULL); }}\n"
    )


def as_literals(kernel):
    return "const char* source =\n" + "\n".join(f'  "{line}\\n"' for line in kernel.splitlines()) + ";"


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"main.c": host(""), "my kernels/fill.cl": BAD}, "my kernels/fill.cl:2"),
        ({"main.c": host(""), "fill.cl": b"\xef\xbb\xbf" + BAD.replace("\n", "\r\n").encode()}, "fill.cl:2"),
        ({"main.c": host(""), "my cl/fill.cl": '#include "body.h"', "my cl/body.h": BAD}, "my cl/body.h:2"),
        ({"main.c": host(as_literals(BAD))}, "main.c:5"),
        ({"main.cpp": host(f'const char* source = R"cl(\n{BAD})cl";')}, "main.cpp:5"),
        ({"fill.cl": BAD}, "fill.cl:2"),
    ],
    ids=["file", "file from Windows", "included header", "literals", "raw string", "no host program"],
)
def test_a_kernel_error_fails_the_build_with_its_line(project, files, place):
    for _ in ("cold", "cached"):
        assert f"{place}: error: use of undeclared identifier 'SCALE'" in project.write(files).build(status=1).err


@pytest.mark.parametrize(
    "files",
    [
        {"main.c": host("", "v[1]"), "fill.cl": BAD},
        {"main.c": host('const char* head = "#define SCALE 2\\n";'), "fill.cl": BAD},
        {"main.c": host(""), "fill.cl": BAD, "common.cl": "#define SCALE 2"},
    ],
    ids=["options", "text put before it", "another file put before it"],
)
def test_it_is_a_warning_when_the_program_may_supply_the_rest(project, files):
    assert "fill.cl:2: warning: use of undeclared identifier 'SCALE'" in project.write(files).build().err


@pytest.mark.parametrize(
    "files",
    [
        {"main.c": host(as_literals(GOOD))},
        {"main.c": host("", '"-DSCALE=2"'), "fill.cl": BAD},
        {"main.c": host("", "v[1]"), "fill.cl": BAD, "gpumake.toml": 'opencl_options = "-DSCALE=2"'},
    ],
    ids=["good kernel", "literal options", "options in gpumake.toml"],
)
def test_a_sound_kernel_is_checked_in_silence(project, files):
    result = project.write(files).build()
    assert result.ran("check kernel")
    assert "warning" not in result.err
    assert project.run() == ""


def test_an_edit_to_a_kernels_header_is_checked(project):
    project.write({"fill.cl": '#include "body.h"', "body.h": GOOD}).build()
    project.write({"body.h": BAD}).build(status=1)


def test_a_kernel_of_no_concern_to_the_target_is_not_checked(project):
    project.write(
        {"plain/main.c": "int main() {}", "good/main.c": host(""), "bad/main.c": host(""), "bad/fill.cl": BAD}
    )
    assert [project.build("--bin", name).ran("check") for name in ("plain", "good")] == [[], []]
    project.build("--bin", "bad", status=1)


def test_with_no_device_the_build_goes_on(project):
    (project.scratch / "vendors").mkdir()
    project.env |= {"OCL_ICD_VENDORS": str(project.scratch / "vendors"), "OCL_ICD_FILENAMES": ""}
    assert "kernels were not checked" in project.write({"main.c": host(as_literals(BAD))}).build().err


def test_apples_header_name_gets_a_stand_in_and_is_explained_in_other_builds(project):
    project.write({"main.cpp": "#include <OpenCL/opencl.h>\nint main() {}"})
    assert "stand-ins for OpenCL/opencl.h" in project.build().err
    said = project.gpumake("exec", "--", "c++", "main.cpp", status=1)
    assert "error[opencl/header-not-found]" in said.out + said.err
