import re
import subprocess

import pytest
from machine import EXHAUSTIVE, conda_compiler, environment_named, needs_cuda, needs_micromamba, needs_no_gpu, output_of
from snippets import CROSS_FILE, cuda_program, host_program
from staging import isolate, nvcc_at, script, stage_driver

VERSION = {"main.cu": host_program("__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__")}
THRUST = """
    #include <thrust/device_vector.h>
    #include <thrust/reduce.h>
    int total(const thrust::device_vector<int>& values) { return thrust::reduce(values.begin(), values.end()); }
"""


def bin_of(name):
    return environment_named(name) / "bin"


@needs_no_gpu
@pytest.mark.parametrize(("include", "command"), [("", "cuda@13.2`"), ("#include <cufft.h>", "cuda@13.2 --libraries`")])
def test_with_no_toolkit_one_command_is_offered(project, include, command):
    isolate(project)
    err = project.write({"main.cu": cuda_program("", include)}).build(status=2).err
    assert "error[toolkit/nvcc-not-found]" in err
    assert f"`gpumake toolchain install {command}" in err


@needs_cuda
@pytest.mark.parametrize(
    ("place", "variables"),
    [
        ("kit/bin/nvcc", {"CUDA_HOME": "kit"}),
        ("kit/bin/nvcc", {"CUDA_PATH": "kit"}),
        ("kit/nvcc", {"CUDACXX": "kit/nvcc"}),
        ("env/bin/nvcc", {"CONDA_PREFIX": "env"}),
        ("venv/lib/python3.12/site-packages/nvidia/cu13/bin/nvcc", {"VIRTUAL_ENV": "venv"}),
        ("system/usr/local/cuda-13.0/bin/nvcc", {}),
        ("system/usr/bin/nvcc", {}),
    ],
    ids=["CUDA_HOME", "CUDA_PATH", "CUDACXX", "conda", "pip", "/usr/local", "distribution"],
)
def test_a_toolkit_off_the_path_is_found(project, place, variables):
    isolate(project)
    nvcc = nvcc_at(project.scratch / place)
    project.env |= {name: str(project.scratch / value) for name, value in variables.items()}
    assert re.search(rf"(?m)^\* +cuda@.* {re.escape(str(nvcc))} ", project.gpumake("toolchain", "list").out)


@needs_cuda
def test_probes_are_remembered_until_the_tool_changes(project):
    calls = project.scratch / "calls"
    isolate(project, project.scratch / "kit")
    for before, count in [("", 1), (None, 1), (": changed", 2)]:
        if before is not None:
            nvcc_at(project.scratch / "kit/nvcc", f'{before}\n[ "$1" = --version ] && echo >> {calls}')
        project.gpumake("toolchain", "list")
        assert len(calls.read_text()) == count


def test_a_compiler_that_is_too_new_is_passed_over(project):
    script(project.scratch / "new/g++", f'exec {conda_compiler(14)} "$@"')
    isolate(project, bin_of("cuda-12.4"), project.scratch / "new")
    err = project.write({"total.cu": THRUST}).gpumake("build").err
    assert re.search(r"note: using gcc 1[0-3].*, because CUDA 12.4 supports gcc up to 13, not 14", err)


@pytest.mark.parametrize(("file", "header"), [("a.cpp", "format"), pytest.param("a.cu", "chrono", marks=needs_cuda)])
def test_a_compiler_that_has_std_format_goes_first(project, file, header):
    project.write({file: f'#include <{header}>\nint main() {{ return std::format("{{:5}}", 1).size(); }}\n'})
    old = "/usr/bin/g++"
    if int(output_of(old, "-dumpversion")) >= 13:
        pytest.skip("the system's gcc has <format>")
    assert "`gpumake toolchain install gcc@13`" in project.build("--host-compiler", old, status=1).err
    script(project.scratch / "new/g++-14", f'exec {conda_compiler(14)} "$@"')
    project.env["PATH"] += f":{project.scratch}/new"
    assert "uses <format>, which came with gcc 13" in project.gpumake("run", status=5).err


def test_a_pinned_compiler_that_does_not_fit_is_refused(project):
    err = (
        project.write(VERSION)
        .build("--cuda", environment_named("cuda-12.4"), "--host-compiler", conda_compiler(14), status=2)
        .err
    )
    assert "error[host/compiler-too-new]: CUDA 12.4 supports gcc up to 13, not 14" in err


@needs_cuda
def test_with_no_compiler_that_fits_one_command_is_offered(project):
    script(project.scratch / "new/g++", '/usr/bin/g++ "$@" | sed "s/__GNUC__ .*/__GNUC__ 99/"')
    isolate(project, project.scratch / "new", nvcc_at(project.scratch / "kit/nvcc").parent)
    (project.scratch / "basics/g++").unlink()
    assert "`gpumake toolchain install gcc@12`" in project.write(VERSION).build(status=2).err


@pytest.mark.parametrize(
    ("driver", "options", "files", "why"),
    [
        ({"cuda": "12.4"}, [], {}, "too new for the driver"),
        ({"arch": 61}, [], {}, "no longer builds for sm_61, this machine's Staged GPU"),
        ({}, ["--arch", "70"], {}, "no longer builds for sm_70"),
        ({}, [], {"old.h": "inline void wait() { cudaThreadSynchronize(); }"}, "old.h:1 uses cudaThreadSynchronize"),
    ],
    ids=["driver", "GPU", "architecture asked for", "removed call"],
)
def test_an_older_toolkit_is_taken_when_something_needs_it(project, driver, options, files, why):
    isolate(project, bin_of("cuda-13.2"), bin_of("cuda-12.4"))
    stage_driver(project, **driver)
    project.write({"main.cu": '#include "old.h"\nint main() {}', "old.h": ""} | files)
    assert re.search(f"note: using CUDA 12.4 .* because .*{why}", project.gpumake("build", *options).err)


@pytest.mark.parametrize(("code", "version"), [("p.clockRate", "1204"), ("clockRate", "1302")])
def test_only_a_removed_field_counts_not_a_variable_of_its_name(project, code, version):
    isolate(project, bin_of("cuda-13.2"), bin_of("cuda-12.4"))
    assert (
        project.write(
            {"main.cu": VERSION["main.cu"] + f"int f(cudaDeviceProp p, int clockRate) {{ return {code}; }}"}
        ).run()
        == version + "\n"
    )


def test_a_gpu_newer_than_the_toolkit_gets_ptx(project):
    isolate(project, bin_of("cuda-12.4"))
    stage_driver(project, arch=120)
    assert project.write(VERSION).build().chose("main.cu", "-gencode=arch=compute_90,code=[sm_90,compute_90]")


def test_pins_choose_by_version(project):
    isolate(project, bin_of("cuda-13.2"), bin_of("cuda-12.4"))
    project.write(VERSION | {"gpumake.toml": 'cuda = "12"\nhost_compiler = "gcc@12"'})
    assert project.run() == "1204\n"
    assert project.run("--cuda", "13.2") == "1302\n"
    assert "`gpumake toolchain install cuda@12.6`" in project.build("--cuda", "12.6", status=2).err


def test_the_compiler_that_conda_names_is_used_without_a_warning(project):
    compiler = next(bin_of("cuda-12.4").glob("*-gnu-g++"))
    isolate(project, bin_of("cuda-12.4"))
    project.env["NVCC_PREPEND_FLAGS"] = f" -ccbin={compiler}"
    err = project.write(VERSION).build().err
    assert str(compiler) in err
    assert "warning" not in err


@needs_no_gpu
@needs_cuda
def test_a_toolkit_newer_than_the_tables_works(project):
    nvcc = nvcc_at(project.scratch / "kit/nvcc", '[ "$1" = --version ] && echo "release 19.5, V19.5.1" && exit')
    assert project.write(CROSS_FILE).build("--cuda", nvcc).chose("toolchain", "CUDA 19.5")


def test_a_pair_at_risk_is_settled_by_a_trial_compile(project):
    """Both compilers claim glibc 2.41; only one has the declaration that clashes."""
    headers = project.scratch / "glibc"
    script(headers / "math.h", "").write_text('#include_next <math.h>\nextern "C" double cospi(double) noexcept;\n')
    claim = 'case "$*" in *-dM*) /usr/bin/g++ "$@" | sed "s/__GLIBC_MINOR__ .*/__GLIBC_MINOR__ 41/"; exit;; esac'
    options = ["--cuda", environment_named("cuda-12.9"), "--host-compiler"]
    project.write(VERSION).build(*options, script(project.scratch / "a/g++", f'{claim}\nexec /usr/bin/g++ "$@"'))
    clashing = script(project.scratch / "b/g++", f'{claim}\nexec /usr/bin/g++ -I{headers} "$@"')
    assert "error[host/glibc-clash]" in project.build(*options, clashing, status=2).err


MATRIX = [(cuda, gcc) for cuda in ("12.0", "12.4", "12.9", "13.2") for gcc in (9, 12, 14, 16)]


@pytest.mark.parametrize(("cuda", "gcc"), MATRIX if EXHAUSTIVE else [("12.4", 14), ("12.9", 14)])
def test_the_verdict_on_a_pair_is_what_a_thrust_compile_shows(project, cuda, gcc):
    nvcc, compiler = bin_of(f"cuda-{cuda}") / "nvcc", conda_compiler(gcc)
    project.write({"thrust.txt": THRUST, "main.cu": "int main() {}"})
    real = subprocess.run(
        [nvcc, "-ccbin", compiler, "-std=c++17", "-x", "cu", "-c", "thrust.txt", "-o", "/dev/null"],
        cwd=project.root,
        capture_output=True,
    )
    project.build("--cuda", nvcc, "--host-compiler", compiler, status=0 if real.returncode == 0 else 2)


def test_install_with_no_package_manager_and_no_way_to_download_one_says_so(project):
    isolate(project)
    assert "that takes curl or wget or python3" in project.gpumake("toolchain", "install", "gcc@12", status=2).err


@pytest.mark.parametrize("name", ["cuda@11.8", "cuda@12.7", "gcc", "rocm", "cuda@../x", "opencl@1"])
def test_what_cannot_be_installed_is_refused(project, name):
    assert "gpumake installs cuda@VERSION" in project.gpumake("toolchain", "install", name, status=2).err


@needs_cuda
@pytest.mark.parametrize(
    "ending", ["exit 1", "exit 0", "kill -9 $PPID"], ids=["fails", "installs too little", "killed"]
)
def test_an_unfinished_install_is_never_used(project, ending):
    real = nvcc_at(project.scratch / "real/nvcc")
    manager = script(project.scratch / "manager/conda", f'mkdir -p "$4/bin"; /bin/cp {real} "$4/bin"; {ending}')
    isolate(project, manager.parent)
    project.gpumake("toolchain", "install", "cuda@12.4", status=-9 if "kill" in ending else 2)
    assert "toolkit/nvcc-not-found" in project.write(VERSION).build(status=2).err
    assert ("unfinished:" in project.gpumake("toolchain", "list").out) == ("kill" in ending)


@needs_micromamba
def test_install_use_and_remove_a_toolkit(project):
    assert "End User License Agreement" in project.gpumake("toolchain", "install", "cuda@12.4").err
    assert "already installed" in project.gpumake("toolchain", "install", "cuda@12.4").err
    isolate(project)
    (project.scratch / "basics/g++").unlink()
    assert project.write(VERSION).run() == "1204\n"
    project.gpumake("toolchain", "remove", "cuda@12.4")
    project.build(status=2)
    assert "has not installed" in project.gpumake("toolchain", "remove", "cuda@12.4", status=2).err


@needs_micromamba
@pytest.mark.skipif(not EXHAUSTIVE, reason="a large download; ./dev test --all")
def test_install_a_compiler_and_opencl(project):
    project.gpumake("toolchain", "install", "gcc@12", "opencl")
    isolate(project)
    (project.scratch / "basics/g++").unlink()
    report = project.gpumake("doctor").out
    assert "OpenCL program: built and ran" in report
    assert "toolchains/gcc-12" in report


@needs_cuda
def test_a_receipt_of_version_1_is_recognised(project):
    prefix = project.scratch / "data/gpumake/toolchains/cuda-13.0"
    nvcc_at(prefix / "bin/nvcc")
    (prefix / "gpumake-toolchain.toml").write_text('version = 1\ntoolchain = "cuda@13.0"\npackages = []\n')
    isolate(project)
    assert re.search(r"\* +cuda@\S+ +gpumake ", project.gpumake("toolchain", "list").out)
