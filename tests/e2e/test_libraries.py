"""A library beside its tests and its module: built, installed, exported, and used by other builds."""

import os
import re
import shutil
import subprocess

import pytest
from conftest import Project
from machine import HAS_GPU, exhaustive, needs_cuda, output_of, toolkit_options
from snippets import C_MODULE, host_program
from test_export import build_from_export, evaluate
from test_testing import needs_gtest, needs_header, results

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ["cmake", "make", "pkg-config"])), reason="needs cmake, make and pkg-config"
)

HEADER = '#ifdef __cplusplus\nextern "C"\n#endif\nint answer(void);\n'
USER = host_program("answer()", "#include <demo/demo.h>")
LIBRARY = {
    "include/demo/demo.h": HEADER,
    # It needs the C++ library, zlib and a macro of its own.
    "src/answer.cpp": """
        #include <zlib.h>
        #include "demo/demo.h"
        int answer() { try { throw BASE + (zlibVersion()[0] - '1'); } catch (int value) { return value; } }
    """,
    "tests/right.c": '#include "demo/demo.h"\nint main() { return answer() != BASE; }',
    "examples/show.c": USER,
    "gpumake.toml": '[target.demo]\nkind = "library"\nversion = "1.2.3"\ndefines = ["BASE=42"]',
}
CUDA_SOURCES = {
    "src/answer.cpp": '#include "demo/demo.h"\nint launch();\nint answer() { return launch(); }',
    "src/twice.cu": "__device__ int twice(int x) { return 2 * x; }",
    "src/launch.cu": """
        __device__ int twice(int);
        __global__ void kernel(int* out) { *out = twice(21); }
        int launch() {
          int result = -1, *out = nullptr;
          cudaMalloc(&out, sizeof result);
          kernel<<<1, 1>>>(out);
          cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
          return result;
        }
    """,
}
CMAKE_USER = """
    cmake_minimum_required(VERSION 3.22)
    project(user LANGUAGES {languages})
    find_package(demo 2 QUIET)
    find_package(demo 1.3 QUIET)
    if(demo_FOUND)
      message(FATAL_ERROR "too old a version was taken")
    endif()
    find_package(demo 1.2 REQUIRED)
    add_executable(shared user.c)
    target_link_libraries(shared PRIVATE demo::demo)
    add_executable(static user.c)
    target_link_libraries(static PRIVATE demo::demo_static)
"""
MAKE_USER = """
    shared: user.c ; $(CC) -o $@ $< $(shell pkg-config --cflags --libs demo)
    static: user.c ; $(CC) -o $@ $< $(shell pkg-config --cflags --libs demo-static)
"""


def dynamic(binary, tag):
    return re.findall(rf"\({tag}\).*\[(.*)\]", output_of("readelf", "-d", binary))


def succeeds(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace", **options)
    assert done.returncode == 0 and "CMake Warning" not in done.stderr, done.stdout + done.stderr


def assert_both_forms_work(folder, expected):
    for form in ("shared", "static"):
        assert output_of(folder / form) == expected
        assert ("libdemo.so.1" in dynamic(folder / form, "NEEDED")) == (form == "shared")


def use_with_cmake(scratch, prefix, expected="42\n", languages="C", options=()):
    user = Project(scratch, "cmake user")
    user.write({"CMakeLists.txt": CMAKE_USER.format(languages=languages), "user.c": USER})
    succeeds("cmake", "-S", user.root, "-B", user.out, f"-DCMAKE_PREFIX_PATH={prefix}", *options)
    succeeds("cmake", "--build", user.out)
    assert_both_forms_work(user.out, expected)


def use_with_make(scratch, prefix, expected="42\n"):
    user = Project(scratch, "make user").write({"Makefile": MAKE_USER, "user.c": USER})
    succeeds("make", "shared", "static", cwd=user.root, env=os.environ | {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"})
    assert_both_forms_work(user.root, expected)


def test_a_library_has_both_forms_beside_its_users(project):
    project.write(LIBRARY | {"python/module.c": C_MODULE.replace("NAME", "demo")})
    assert len(project.build().ran("compile src/answer.cpp")) == 1
    assert dynamic(project.out / "libdemo.so.1.2.3", "SONAME") == ["libdemo.so.1"]
    assert output_of(project.out / "show") == evaluate(project.out, "import demo; print(demo.answer())") == "42\n"
    assert project.gpumake("build").err.startswith("up to date")
    (project.out / "libdemo.so.1").unlink()
    project.build()
    assert (project.out / "libdemo.so.1").exists()
    assert results(project) == {"right": "passed"}

    project.edit("gpumake.toml", '"1.2.3"', '"2.0"\nsoversion = 5')
    project.build()
    made = {path.name for path in project.out.glob("lib*")}
    assert made == {"libdemo.a", "libdemo.so", "libdemo.so.5", "libdemo.so.2.0"}
    project.gpumake("clean")
    assert not project.out.exists()


def test_the_layout_alone_makes_a_library(project):
    project.write({name: text for name, text in LIBRARY.items() if name != "gpumake.toml"})
    assert re.findall(r"(?m)^(\w+) +(\w+)", project.gpumake("list").out) == [
        ("demo", "static"),
        ("show", "program"),
        ("right", "test"),
    ]


def test_the_library_keeps_its_name_in_any_folder(tmp_path):
    project = Project(tmp_path, "a copy").write(
        LIBRARY | {"src/main.c": USER, "module.c": C_MODULE.replace("NAME", "m")}
    )
    listed = project.gpumake("list").out
    assert re.findall(r"(?m)^demo +(\w+) +(.*)", listed) == [("static", "src/answer.cpp"), ("shared", "src/answer.cpp")]
    assert listed.count("depends on demo") == 4


def test_a_table_means_the_program_unless_it_describes_the_library(project):
    project.write(LIBRARY | {"examples/demo.c": host_program("N"), "tests/right.c": "int main() {}"})
    project.write({"gpumake.toml": 'defines = "BASE=1"\n[target.demo]\nkind = "program"\ndefines = "N=5"'})
    assert project.run("demo") == "5\n"


def test_a_test_of_a_header_gets_the_librarys_macros(project):
    project.write(LIBRARY | {"tests/right.c": '#include "demo/demo.h"\nint main() { return BASE - 42; }'})
    assert results(project) == {"right": "passed"}


@exhaustive
@needs_cuda
def test_a_test_may_call_the_librarys_device_functions(project):
    project.write(LIBRARY | CUDA_SOURCES | {"tests/right.c": "int main() {}"})
    kernel = "__device__ int twice(int);\n__global__ void mine(int* out) { *out = twice(1); }\n"
    project.write({"tests/device.cu": kernel + '#include "demo/demo.h"\nint main() { return answer() != 42; }'})
    assert results(project, "device") == {"device": "passed" if HAS_GPU else "skipped"}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('version = "1.2.3"', "A library's version goes under [target.NAME]"),
        ("[target.demo]\nversion = 1.10", "`version` takes numbers with dots"),
        ('[target.demo]\nsoversion = "../x"', "`soversion` takes numbers with dots"),
        ('[target.demo]\nkind = "library"\ntest = true', "is not a program"),
        ('packages = ["zlbi"]', "pkg-config has no package `zlbi`"),
    ],
)
def test_a_wrong_key_is_refused(project, config, message):
    assert message in project.write(LIBRARY | {"gpumake.toml": config}).gpumake("build", status=2).err


def test_other_builds_use_a_prefix_that_has_moved(project):
    project.write(LIBRARY).gpumake("install", "--prefix", "../first")
    prefix = (project.scratch / "first").rename(project.scratch / "déjà moved")
    shutil.rmtree(project.root)
    assert not (prefix / "bin").exists()
    assert os.readlink(prefix / "lib/libdemo.so.1") == "libdemo.so.1.2.3"
    use_with_cmake(project.scratch, prefix)
    use_with_make(project.scratch, prefix)

    user = Project(project.scratch, "gpumake user").write({"user.c": USER})
    user.gpumake("build", status=1)
    user.env["PKG_CONFIG_PATH"] = str(prefix / "lib/pkgconfig")
    assert user.run() == "42\n"


@exhaustive
@pytest.mark.parametrize("toolkit", ["path", "12.4"])
def test_other_builds_use_an_installed_cuda_library(project, toolkit):
    project.write(LIBRARY | CUDA_SOURCES).gpumake("install", "--prefix", "../first", *toolkit_options(toolkit))
    prefix = (project.scratch / "first").rename(project.scratch / "moved")
    shutil.rmtree(project.root)
    for use in (use_with_cmake, use_with_make):
        use(project.scratch, prefix, "42\n" if HAS_GPU else "-1\n")


CHAIN = {
    "core/core.h": "int core(void);",
    "core/core.c": '#include "core.h"\nint core(void) { return 41; }',
    "demo/include/demo/demo.h": HEADER,
    "demo/src/answer.c": '#include "core.h"\nint answer(void) { return core() + 1; }',
    "plugin.c": "int plugin(void) { return 7; }",
    "tool.c": host_program("plugin()", "int plugin(void);"),
    "gpumake.toml": """
        target.core = {kind = "library", sources = "core", version = "3"}
        target.demo = {kind = "library", sources = "demo", version = "1.2.3", depends = "core"}
        target.plugin = {kind = "shared", sources = "plugin.c"}
        target.tool = {depends = "plugin"}
    """,
}


def test_what_is_installed_finds_its_libraries_and_not_the_build(project):
    project.write(CHAIN).gpumake("install", "--prefix", "stage")
    project.edit("core/core.h", "int", "long")
    project.edit("core/core.c", "int", "long")
    assert "stage" not in project.build().err
    prefix = (project.root / "stage").rename(project.scratch / "moved")
    shutil.rmtree(project.root)
    assert output_of(prefix / "bin/tool") == "7\n"
    assert dynamic(prefix / "bin/tool", "RUNPATH") == ["$ORIGIN/../lib"]
    assert "libcore.so.3" in dynamic(prefix / "lib/libdemo.so", "NEEDED")
    assert sorted(str(path.relative_to(prefix)) for path in prefix.rglob("*.h")) == [
        "include/core/core.h",
        "include/demo/demo.h",
    ]
    use_with_cmake(project.scratch, prefix)
    use_with_make(project.scratch, prefix)


def test_install_refuses_what_would_go_wrong(project):
    project.write(LIBRARY)
    assert "--prefix" in project.gpumake("install", status=2).err
    assert "holds the project's own headers" in project.gpumake("install", "--prefix", ".", status=2).err
    project.edit("gpumake.toml", "defines", 'headers = ["api"]\ndefines')
    assert "names api, which is not there" in project.gpumake("install", "--prefix", "../p", status=2).err
    project.write({"src/answer.cpp": "oops"}).gpumake("install", "--prefix", "../p", status=1)
    assert not list((project.scratch / "p").rglob("*"))


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({}, "42\n"),
        pytest.param(
            {
                "tests/g.cpp": "#include <gtest/gtest.h>\n#include <demo/demo.h>\nTEST(A, B) { EXPECT_EQ(answer(), 42); }"
            },
            "42\n",
            marks=[exhaustive, needs_gtest],
        ),
        pytest.param(CUDA_SOURCES, "42\n" if HAS_GPU else "-1\n", marks=[exhaustive, needs_cuda]),
    ],
)
def test_an_export_keeps_the_forms_the_tests_and_the_install(project, more, expected):
    folder = build_from_export(project.write(LIBRARY | more))
    tested = subprocess.run(["ctest"], cwd=folder, capture_output=True, text=True)
    assert (tested.returncode == 0) == (expected == "42\n")
    assert f"out of {2 if 'tests/g.cpp' in more else 1}" in tested.stdout
    prefix = project.scratch / "prefix"
    succeeds("cmake", "--install", folder, "--prefix", prefix)
    shutil.rmtree(project.root)
    use_with_cmake(project.scratch, prefix, expected, languages="C CXX")
    assert output_of("pkg-config", "--modversion", prefix / "lib/pkgconfig/demo.pc") == "1.2.3\n"


def installed_elsewhere(project, value, flags=""):
    """A library whose package has another name than its header, and a static dependency."""
    prefix = project.scratch / "some prefix"
    pc = "prefix=${{pcfiledir}}\nName: a\nDescription: a\nVersion: 1\n{}\n"
    Project(project.scratch, prefix.name).write(
        {
            "deep/thing.h": "int thing(void);",
            "thing.c": "int part(void); int thing(void) { return part(); }",
            "part.c": f"int part(void) {{ return {value}; }}",
            "other.pc": pc.format("Requires.private: part\nCflags: -I${prefix}/deep\nLibs: -L${prefix} -lthing"),
            "part.pc": pc.format(f"Cflags: {flags}\nLibs: -L${{prefix}} -lpart"),
        }
    )
    succeeds("sh", "-c", "cc -c *.c && ar rc libthing.a thing.o && ar rc libpart.a part.o", cwd=prefix)
    project.env["PKG_CONFIG_PATH"] = str(prefix)


def test_a_package_is_found_from_its_header_and_its_changes_are_seen(project):
    project.write({"main.c": host_program("thing() + MORE", "#include <thing.h>")})
    installed_elsewhere(project, 1, "-DMORE=10")
    assert project.run() == "11\n"
    assert project.gpumake("build").err.startswith("up to date")
    installed_elsewhere(project, 1, "-DMORE=20")
    assert project.run() == "21\n"
    installed_elsewhere(project, 2, "-DMORE=20")
    assert project.run() == "22\n"
    project.write({"own/thing.h": "#define thing() 3\n#define MORE 0"})
    assert project.run() == "3\n"


def test_a_library_that_is_only_included_is_not_linked(project):
    project.write({"main.c": host_program("sizeof(uLong)", "#include <zlib.h>")}).build()
    assert not any("libz" in name for name in dynamic(project.out / "demo", "NEEDED"))


def test_a_program_may_embed_python(project):
    source = '#include <Python.h>\nint main() { Py_Initialize(); PyRun_SimpleString("print(6 * 7)"); Py_Finalize(); }'
    assert project.write({"main.c": source}).run() == "42\n"


def test_a_missing_header_is_put_down_to_an_empty_submodule(project):
    project.write({"main.c": '#include "reader.h"\nint main() {}'})
    assert "submodule" not in project.build(status=1).err
    project.write({".gitmodules": '[submodule "mnist"]\npath = mnist\nurl = ../mnist\n'})
    assert "reader.h may be in a git submodule that is empty: mnist" in project.build(status=1).err


def test_one_of_several_versions_is_chosen_as_advised(project):
    project.write({f"v{n}.c": f"int answer(void) {{ return {n}; }}" for n in (1, 2)})
    err = project.write({"main.c": host_program("answer()", "int answer(void);")}).build(status=1).err
    assert project.run(*re.search("`gpumake run (.*?)`", err)[1].split()) == "1\n"


@exhaustive
@needs_header("hdf5/serial/H5Cpp.h", "libhdf5-dev")
def test_a_library_that_its_package_does_not_name_is_found(project):
    project.write({"main.cpp": host_program("H5::PredType::NATIVE_INT32.getSize()", "#include <H5Cpp.h>")})
    assert project.run() == "4\n"


@exhaustive
@needs_header("eigen3", "libeigen3-dev")
def test_eigen_is_found(project):
    project.write({"main.cpp": host_program("Eigen::Vector2i(3, 4).sum()", "#include <Eigen/Core>")})
    assert project.run() == "7\n"


PARALLEL = """
    #include <mpi.h>
    #include <stdio.h>
    int main(int count, char** words) {
      MPI_Init(&count, &words);
      int threads = 0, all = 0, rank = 0;
    #pragma omp parallel num_threads(3) reduction(+ : threads)
      threads += 1;
      MPI_Reduce(&threads, &all, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
      MPI_Comm_rank(MPI_COMM_WORLD, &rank);
      if (rank == 0) printf("%d\\n", all);
      return MPI_Finalize();
    }
"""


@pytest.mark.skipif(not shutil.which("mpicxx"), reason="no MPI; install libmpich-dev")
@pytest.mark.parametrize("name", ["main.c", pytest.param("main.cu", marks=[exhaustive, needs_cuda])])
def test_mpi_and_openmp_work_together(project, name):
    # Open MPI asks for these, as root and on few cores.
    project.env |= dict.fromkeys(
        ["OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "OMPI_MCA_rmaps_base_oversubscribe"], "1"
    )
    assert project.write({name: PARALLEL}).run("--with", "mpirun -n 2") == "6\n"
    if name == "main.cu":
        assert output_of("mpirun", "-n", "2", build_from_export(project) / "demo", env=project.env) == "6\n"


@needs_cuda
@pytest.mark.parametrize("profile", ["release", pytest.param("fast", marks=exhaustive)])
def test_the_bytes_do_not_depend_on_the_jobs(project, profile):
    project.write(LIBRARY | CUDA_SOURCES)
    installed = []
    for jobs in (1, 7):
        prefix = project.scratch / f"prefix{jobs}"
        project.env["XDG_CACHE_HOME"] = str(project.scratch / f"cache{jobs}")
        project.gpumake("install", "--prefix", prefix, "--profile", profile, "-j", jobs)
        installed.append(
            {path.relative_to(prefix): path.read_bytes() for path in prefix.rglob("*.*") if path.is_file()}
        )
        shutil.rmtree(project.out)
    assert len(installed[0]) == 9
    assert [path for path, content in installed[0].items() if installed[1][path] != content] == []
