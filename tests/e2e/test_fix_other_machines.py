"""Builds that count on what their author's machine had, repaired and then run in a fresh copy."""

import shutil
import subprocess

import pytest
from cases import report
from machine import exhaustive
from test_fix import needs_cuda_13
from test_fix_old_code import CMAKE, MAIN, repair_and_run

CXX_LISTS = "cmake_minimum_required(VERSION 3.18)\nproject(p CXX)\n{}\nadd_executable(app a.cpp)\n"
CHORE, PATH, IDIOM = {"project/failing-chore"}, {"project/authors-path"}, {"source/old-idiom"}
INSTALLED = "project/installed-package"


def make(recipe, **files):
    return {"Makefile": recipe, "a.c": MAIN} | {name.replace("_", "."): text for name, text in files.items()}


def needs_package(name):
    absent = not shutil.which("pkg-config") or subprocess.run(["pkg-config", "--exists", name]).returncode != 0
    return pytest.mark.skipif(absent, reason=f"pkg-config has no {name}")


COMPLEX = """#include <complex.h>
int main() { double complex z = 1 + 2 * I; return creal(z * I) != -2; }
"""
OLD_OPENCV = """#include <opencv/cv.h>
int main() {
  cv::Mat colour(1, 1, CV_8UC3), grey;
  cv::cvtColor(colour, grey, CV_BGR2GRAY);
  return grey.channels() != 1 || CV_LOAD_IMAGE_COLOR != 1;
}
"""
EDGES = """#define CALL(function, ...) function(__VA_ARGS__)
void join(cudaGraph_t graph, cudaGraphNode_t* ends) { CALL(cudaGraphAddDependencies, graph, ends, ends + 1, 1); }
int main() { return 0; }
"""
GRAPHICS = """#include <helper_gl.h>
#include <helper_cuda.h>
#include <helper_cuda_gl.h>
int start(int argc, const char** argv) {
  SDK_CHECK_ERROR_GL();
  return isGLVersionSupported(2, 0) && areGLExtensionsSupported("GL_a GL_b") ? findCudaGLDevice(argc, argv) : -1;
}
int main() { return 0; }
"""

HOST_PROJECTS = {
    "rm": (CHORE, "make", make("all:\n\trm app *.o\n\tcc a.c -o app\n")),
    "mkdir": (CHORE, "make", make("all:\n\tmkdir bin\n\tcc a.c -o app\n") | {"bin/kept": ""}),
    "cp": (CHORE, "make", make("all:\n\tcc a.c -o app\n\tcp app build/\n")),
    "x bit": (CHORE, "make", make("all:\n\t./go.sh\n", go_sh="cc a.c -o app\n")),
    "modules": (CHORE, "bash go.sh", make("", go_sh="set -e\nmodule load cuda/8.0\ncc a.c -o app\n")),
    "root": (PATH, "make", make("TOP = /home/nobody/p\nall:\n\tcc $(TOP)/a.c -o $(TOP)/app\n")),
    "listed header": (
        PATH,
        "make",
        make("app: a.c\n\tcc a.c -o app\n-include a.d\n", a_d="app: /usr/local/cuda-7.0/include/cuda.h\n"),
    ),
    "own header": (
        {"source/stray-include"},
        "cc a.c -o app",
        {"a.c": '#include "/home/nobody/p/inc/h.h"\nint main(void) { return H; }\n', "inc/h.h": "#define H 0\n"},
    ),
    "folder that a later rule makes": (
        {"project/missing-folder"},
        "make",
        make(
            "app: build/a.o build/b.o\n\tcc $^ -o $@\nbuild/a.o: a.c\n\tcc -c $< -o $@\n"
            "build/b.o: b.c\n\tmkdir -p build\n\tcc -c $< -o $@\n",
            b_c="int b;\n",
        ),
    ),
    "library after backquotes": (
        {"link/missing-library"},
        "make",
        make(
            "app:\n\tcc a.c b.c -o app `echo -O0 -g`\n",
            b_c="#include <math.h>\ndouble f(double x) { return cbrt(x); }\n",
        ),
    ),
    "filesystem": (
        {"link/missing-library"},
        "c++ a.cpp -o app",
        {
            "a.cpp": '#include <experimental/filesystem>\nint main() { return std::experimental::filesystem::exists("x"); }'
        },
    ),
    "complex": (IDIOM, "c++ a.cpp -o app", {"a.cpp": COMPLEX}),
    "abs": (IDIOM, "c++ a.cpp -o app", {"a.cpp": "#include <stdlib.h>\nint main() { return abs(1u - 3u) - 2; }\n"}),
    "isnan": (IDIOM, "c++ a.cpp -o app", {"a.cpp": "#include <cmath>\nint main() { return isnan(1.0); }\n"}),
}

WITH_PACKAGES = [
    pytest.param(
        {INSTALLED, "source/old-opencv"},
        "make",
        {"Makefile": "app:\n\tc++ a.cpp -o app `pkg-config --cflags --libs opencv`\n", "a.cpp": OLD_OPENCV},
        marks=needs_package("opencv4"),
        id="opencv",
    ),
    pytest.param(
        {INSTALLED},
        CMAKE,
        {"CMakeLists.txt": CXX_LISTS.format("find_package(OpenCV 3 REQUIRED)"), "a.cpp": MAIN},
        marks=needs_package("opencv4"),
        id="older version",
    ),
    pytest.param(
        {INSTALLED},
        CMAKE,
        {"CMakeLists.txt": CXX_LISTS.format(""), "a.cpp": "#include <Eigen/Core>\n" + MAIN},
        marks=needs_package("eigen3"),
        id="eigen",
    ),
    pytest.param(
        {INSTALLED},
        "make",
        make("app:\n\tcc a.c b.c -o app\n", b_c="#include <mpi.h>\ndouble f(void) { return MPI_Wtime(); }\n"),
        marks=needs_package("mpi"),
        id="mpi",
    ),
    pytest.param(
        PATH | IDIOM,
        "make",
        make(
            "CC=/opt/nowhere/bin/mpicc\napp:\n\t$(CC) a.c b.c -o app\n",
            b_c="#include <mpi.h>\nvoid f(MPI_Aint* a) { MPI_Address(a, a); }\n",
        ),
        marks=needs_package("ompi"),
        id="old mpi",
    ),
    pytest.param(
        {"link/renamed-library"},
        "make",
        make("app:\n\tcc a.c b.c -o app -lpng12\n", b_c="#include <png.h>\nvoid* f = png_read_info;\n"),
        marks=needs_package("libpng16"),
        id="renamed library",
    ),
]

CUDA_PROJECTS = [
    pytest.param({"toolkit/removed-option"}, "nvcc -O -g a.cu -o app", MAIN, id="bare -O"),
    pytest.param({"host/cxx-standard-too-high"}, "nvcc a.cu -o app", "void f() throw(int) {}\n" + MAIN, id="throw"),
    pytest.param(IDIOM, "nvcc a.cu -o app", COMPLEX, id="complex"),
    pytest.param(IDIOM, "nvcc a.cu -o app", "#include <cublas.h>\n#include <cublas_v2.h>\n" + MAIN, id="cublas"),
    pytest.param({"source/changed-signature"}, "nvcc a.cu -o app", EDGES, id="edges in a macro"),
    pytest.param(
        {"source/samples-header-missing"},
        "nvcc a.cu -o app",
        '#include "../common/book.h"\nint main() { HANDLE_ERROR(cudaSuccess); HANDLE_NULL("a"); }\n',
        id="book",
    ),
    pytest.param(
        {"source/samples-header-missing"}, "nvcc a.cu -o app -lGL", GRAPHICS, marks=needs_package("gl"), id="graphics"
    ),
]

# The command, the files and the status. None of them gets an edit.
LEFT_ALONE = {
    "a chore that is ignored": ("make", make("all:\n\t-rm app\n\tcc a.c -o app\n"), 0),
    "a chore in a script that goes on": ("sh go.sh", make("", go_sh="rm app\ncc a.c -o app\n"), 0),
    "nothing to copy": ("make", make("all:\n\tcp absent.txt bin/\n"), 1),
    "a source that the project lacks": ("make", make("all:\n\tcc /home/nobody/p/other.c\n"), 1),
    "a name like OpenCV's": ("cc b.c", make("", b_c="int main(void) { return CV_BGR2GRAY; }\n"), 1),
}


@pytest.mark.parametrize("name", HOST_PROJECTS)
def test_host_project(project, name):
    repair_and_run(project, *HOST_PROJECTS[name])


@pytest.mark.parametrize(("causes", "command", "files"), WITH_PACKAGES)
def test_installed_package(project, causes, command, files):
    repair_and_run(project, causes, command, files)


@needs_cuda_13
@exhaustive
@pytest.mark.parametrize(("causes", "command", "source"), CUDA_PROJECTS)
def test_cuda_project(project, causes, command, source):
    repair_and_run(project, causes, "make", {"Makefile": f"app:\n\t{command}\n", "a.cu": source})


@needs_cuda_13
def test_a_folder_that_has_lost_its_host_compiler(project):
    files = make("app:\n\tnvcc --compiler-bindir=old/ a.c -o app\n") | {"old/README": ""}
    repair_and_run(project, {"host/compiler-not-found"}, "make", files)


@pytest.mark.parametrize("name", LEFT_ALONE)
def test_left_alone(project, name):
    command, files, status = LEFT_ALONE[name]
    done = report(project.write(files), "fix", "--unsafe", "--", "sh", "-c", command)
    assert (done["status"], done["diff"]) == (status, "")
