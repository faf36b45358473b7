"""Code and builds from another decade or another system, repaired and then run on the CPU."""

import shutil

import pytest
from cases import ids, report
from machine import exhaustive, output_of
from test_fix import needs_cuda_13

CMAKE = "cmake -B build && cmake --build build && cp build/app ."
LISTS = "cmake_minimum_required(VERSION 3.18)\nproject(p C)\n{}\n"
MAIN = "int main(void) { return 0; }\n"
FAILING_MAIN = "int main(void) { return 1; }\n"
SDK_MAKEFILE = "EXECUTABLE := app\nCUFILES := a.cu\nCCFILES :=\ninclude ../../common/common.mk\n"

TIMERS = """#include <Windows.h>
int main(void) {
  LARGE_INTEGER rate, start, end;
  DWORD ticks = GetTickCount();
  QueryPerformanceFrequency(&rate);
  QueryPerformanceCounter(&start);
  Sleep(30);
  QueryPerformanceCounter(&end);
  double seconds = (double)(end.QuadPart - start.QuadPart) / rate.QuadPart;
  return !(seconds >= 0.03 && seconds < 20 && GetTickCount() - ticks >= 29 && sizeof(BITMAPFILEHEADER) == 14);
}
"""
STRINGS = """#include <string.h>
extern "C" __declspec(dllexport) int twice(int x) { return 2 * x; }
int main() {
  char a[8], b[4], c[12];
  int n = 0;
  sprintf_s(a, "%d", twice(21));
  strcat_s(a, sizeof a, "abc");
  strncpy_s(b, a, _TRUNCATE);
  sscanf_s(a, "%d", &n);
  return strcmp(a, "42abc") || strcmp(b, "42a") || n != 42 || strcmp(itoa(-15, c, 10), "-15");
}
"""
IDIOMS = """#include <fstream>
#include <utility>
struct Limits { static const float most = 2.5f; };
char* nothing() { return false; }
int works(int n) {
  std::ifstream absent("absent");
  if (absent != NULL) return 0;
  if (nothing() > 0) return 0;
  int low = unsigned char(n);
  return std::make_pair<int, int>(n, low).second == 1;
}
void main() { if (works(257)) return; throw 1; }
"""
WAITING = """__global__ void child(int* p) { ++*p; }
__global__ void parent(int* p) { child<<<1, 1>>>(p); cudaDeviceSynchronize(); %s }
int main() { return 0; }
"""

# The causes, the command, and the files of a program that exits with 0 if it still does what it did.
HOST_PROJECTS = {
    "timers in C": ({"msvc/windows-header"}, "cc a.c -o app", {"a.c": TIMERS}),
    "checked strings": ({"msvc/nonstandard-name"}, "c++ a.cpp -o app", {"a.cpp": STRINGS}),
    "clocks": (
        {"msvc/mixed-clocks"},
        "c++ a.cpp -o app",
        {
            "a.cpp": "#include <chrono>\nusing namespace std::chrono;\n"
            "int main() { return (steady_clock::now() - high_resolution_clock::now()) / hours(1); }\n"
        },
    ),
    "idioms": ({"source/old-idiom"}, "c++ a.cpp -o app", {"a.cpp": IDIOMS}),
    "taken name": (
        {"source/name-taken"},
        "c++ a.cpp -o app",
        {"a.cpp": "#include <math.h>\nint y1 = 3;\nint main() { return y1 - 3; }\n"},
    ),
    "macro": (
        {"source/macro-clash"},
        "c++ a.cpp -o app",
        {"a.cpp": "#define first 3\n#include <utility>\nint main() { return first - 3; }\n"},
    ),
    "two mains in make": (
        {"link/extra-source"},
        "make",
        {
            "Makefile": "app: $(patsubst %.c,%.o,$(wildcard *.c))\n\tcc $^ -o $@\n",
            "bench.c": FAILING_MAIN,
            "main.c": MAIN,
        },
    ),
    "two mains in a shell": ({"link/extra-source"}, "cc *.c -o app", {"a_test.c": FAILING_MAIN, "solver.c": MAIN}),
    "cmake finds its own trial": (
        {"link/extra-source"},
        CMAKE,
        {"CMakeLists.txt": LISTS.format("file(GLOB_RECURSE ALL *.c)\nadd_executable(app ${ALL})"), "solver.c": MAIN},
    ),
    "included and compiled": (
        {"link/extra-source"},
        "make",
        {"Makefile": "app:\n\tcc a.c b.c -o app\n", "a.c": '#include "b.c"\n' + MAIN, "b.c": "void f(void) {}\n"},
    ),
    "unlisted": (
        {"link/unlisted-source"},
        CMAKE,
        {
            "CMakeLists.txt": LISTS.format("add_executable(app a.c)"),
            "a.c": "int f(void);\nint main(void) { return f(); }\n",
            "more/b.c": "int f(void) { return 0; }\n",
        },
    ),
    "gone": (
        {"project/missing-file"},
        "make",
        {"Makefile": "OBJS = a.o old.o\napp: $(OBJS)\n\tcc $(OBJS) -o $@\nold.o: old.c\n\tcc -c old.c\n", "a.c": MAIN},
    ),
    "inline": (
        {"link/inline-without-body"},
        "cc a.c -o app",
        {"a.c": "inline int zero(void) { return 0; }\nint main(void) { return zero(); }\n"},
    ),
    "variable in a header": (
        {"link/multiple-definition"},
        "c++ a.cpp b.cpp -o app",
        {
            "s.h": "int count = 1;\nvoid lower();\n",
            "a.cpp": '#include "s.h"\nint main() { lower(); return count; }\n',
            "b.cpp": '#include "s.h"\nvoid lower() { --count; }\n',
        },
    ),
}

CUDA_PROJECTS = {
    "sdk": ({"project/sdk-makefile"}, "make", {"Makefile": SDK_MAKEFILE, "a.cu": MAIN}),
    "last wait": ({"source/device-side-sync"}, "nvcc -arch=sm_90 -rdc=true a.cu -o app", {"a.cu": WAITING % ""}),
    "own overload": (
        {"source/name-taken"},
        "nvcc a.cu -o app",
        {"a.cu": "__device__ double __ldg(const double* p) { return *p; }\n" + MAIN},
    ),
    "cusparse": (
        {"source/removed-cusparse"},
        "nvcc a.cu -lcusparse -o app",
        {
            "a.cu": "#include <cusparse.h>\nvoid* used[] = {(void*)cusparseScsrmv, (void*)cusparseDcsrmm2, "
            "(void*)cusparseScsr2csc};\nint way = CUSPARSE_MV_ALG_DEFAULT;\n" + MAIN
        },
    ),
    "graph edges": (
        {"source/changed-signature"},
        "nvcc a.cu -o app",
        {"a.cu": "void f(cudaGraph_t g, cudaGraphNode_t* n) { cudaGraphAddDependencies(g, n, n + 1, 1); }\n" + MAIN},
    ),
    "exact version and samples": (
        {"cmake/pinned-toolkit"},
        CMAKE,
        {
            "CMakeLists.txt": LISTS.format(
                "find_package(CUDA 10.1 EXACT REQUIRED)\nfind_path(SDK_DIR cutil.h)\n"
                "include_directories(${SDK_DIR})\nadd_executable(app a.c)"
            ),
            "a.c": MAIN,
        },
    ),
    "toolkit on Windows": (
        {"cmake/pinned-toolkit"},
        CMAKE,
        {
            "CMakeLists.txt": LISTS.format(
                'set(CMAKE_CUDA_COMPILER "C:/Tools/v11.2/bin/nvcc.exe")\n'
                "enable_language(CUDA)\nadd_executable(app a.cu)"
            ),
            "a.cu": MAIN,
        },
    ),
    "language": (
        {"cmake/cu-as-host-language"},
        CMAKE,
        {
            "CMakeLists.txt": LISTS.format(
                "set_source_files_properties(a.cu PROPERTIES LANGUAGE C)\nadd_executable(app a.cu)"
            ),
            "a.cu": "__global__ void k() {}\n" + MAIN,
        },
    ),
}

# No edit is right for these.
BEYOND_REPAIR = {
    "a window": ("cc a.c", {"a.c": "#include <windows.h>\nHWND window;\n" + MAIN}),
    "a scanned string": ("c++ a.cpp", {"a.cpp": 'int main() { char s[4]; int n; scanf_s("%s %d", s, 4, &n); }\n'}),
    "two equal mains": ("cc *.c", {"one.c": MAIN, "two.c": MAIN}),
    "a source that is needed": (
        "make",
        {"Makefile": "app: a.o old.o\n\tcc $^\n", "a.c": "int f(void);\nint main(void) { return f(); }\n"},
    ),
}


def repair_and_run(project, causes, command, files):
    done = report(project.write(files), "fix", "--unsafe", "--", "sh", "-c", command)
    assert (done["status"], set(ids(done, "mended"))) == (0, causes), done
    fresh = project.scratch / "fresh"
    shutil.copytree(project.root, fresh, ignore=shutil.ignore_patterns("build", "app", "*.o", ".gpumake*"))
    output_of("sh", "-c", f"{done.get('command', command)} && ./app", cwd=fresh)


@pytest.mark.parametrize("name", HOST_PROJECTS)
def test_host_code(project, name):
    repair_and_run(project, *HOST_PROJECTS[name])


@needs_cuda_13
@exhaustive
@pytest.mark.parametrize("name", CUDA_PROJECTS)
def test_cuda_code(project, name):
    repair_and_run(project, *CUDA_PROJECTS[name])


@pytest.mark.parametrize("name", BEYOND_REPAIR)
def test_what_has_no_right_edit_is_left(project, name):
    command, files = BEYOND_REPAIR[name]
    done = report(project.write(files), "fix", "--unsafe", "--", "sh", "-c", command)
    assert (done["status"], done["diff"]) == (1, "")


@needs_cuda_13
def test_a_wait_before_a_read_stays(project):
    project.write({"a.cu": WAITING % "p[1] = p[0];"})
    done = report(project, "fix", "--unsafe", "--", "nvcc", "-arch=sm_90", "-rdc=true", "a.cu")
    assert (done["status"], done["diff"]) == (1, "")
