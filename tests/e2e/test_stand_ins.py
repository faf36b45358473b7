"""`build` gives old code the headers and names that the toolchain has dropped, and edits nothing."""

import pytest
from machine import needs_cuda, needs_opencl
from test_fix import needs_cuda_13
from test_fix_old_code import STRINGS, TIMERS

OLD_BINDINGS = """#define __CL_ENABLE_EXCEPTIONS
#include <CL/cl.hpp>
#include <cstdio>
int main() {
  cl::Program::Sources sources(1, std::make_pair("abc", 3));
  VECTOR_CLASS<cl::Platform> platforms;
  cl::size_t<3> origin;
  try { throw cl::Error(-5); } catch (cl::Error& error) { printf("%d %zu\\n", error.err(), sources[0].second + origin[1]); }
}
"""
OLD_CUDA = """#include <helper_cuda.h>
#include <helper_functions.h>
#include "inc/helper_math.h"
void wait(int* p) {
  checkCudaErrors(cudaMemPrefetchAsync(p, 4, cudaCpuDeviceId));
  cudaMemAdvise(p, 4, cudaMemAdviseSetReadMostly, 0);
  cudaThreadSynchronize();
}
int main(int argc, const char** argv) {
  printf("%d %g\\n", getCmdLineArgumentInt(argc, argv, "n"), dot(make_float2(1, 2), make_float2(3, 4)));
}
"""


@needs_opencl
def test_the_old_opencl_bindings(project):
    project.write({"main.cpp": OLD_BINDINGS})
    assert project.gpumake("run").out == "-5 3\n"


@needs_opencl
def test_apples_header(project):
    project.write({"main.c": "#include <OpenCL/opencl.h>\nint main(void) { return CL_SUCCESS; }\n"})
    assert "stand-ins for OpenCL/opencl.h" in project.build().err
    assert "up to date" in project.build().err


@needs_cuda_13
def test_the_samples_helpers_and_old_calls(project):
    project.write({"main.cu": OLD_CUDA})
    result = project.gpumake("run", "--cuda", "13", "--", "-n=7")
    assert result.out == "7 11\n"
    assert "stand-ins for cudaThreadSynchronize, helper_cuda.h" in result.err


def test_the_real_header_wins_once_it_is_there(project):
    project.write({"main.cpp": '#include "helper_string.h"\nint main() { return EXIT_WAIVED; }\n'})
    project.gpumake("run", status=2)
    project.write({"inc/helper_string.h": "#define EXIT_WAIVED 9\n"})
    assert "stand-ins" not in project.gpumake("run", status=9).err


def test_a_header_with_no_stand_in_is_an_error(project):
    project.write({"main.cpp": '#include "helper_other.h"\nint main() {}\n'})
    assert "stand-ins" not in project.build(status=1).err


def test_headers_spelt_as_windows_allows(project):
    main = '#include <Math.h>\n#include <sys\\types.h>\n#include "..\\Inc\\Part.H"\nint main() { return part() + sqrt(4); }\n'
    project.write({"src/main.cpp": main, "inc/part.h": "int part();\n", "lib/part.cpp": "int part() { return 5; }\n"})
    project.gpumake("run", status=7)


def test_a_misspelt_header_with_two_meanings_is_an_error(project):
    project.write({"main.cpp": '#include "Part.h"\nint main() {}\n', "a/part.h": "", "b/part.h": ""})
    assert "Part.h: No such file" in project.build(status=1).err


def test_forgotten_standard_includes_are_added_and_named(project):
    project.write({"main.cpp": 'int main() { return strlen("abc") + std::numeric_limits<char>::digits; }\n'})
    said = project.gpumake("run", status=10).err
    assert "main.cpp lacks `#include <string.h>`" in said
    assert "main.cpp lacks `#include <limits>`" in said


@pytest.mark.parametrize(
    "source", ["int main() { return time; }", "int main() { return strlen(); }\nint strlen() { return 0; }"]
)
def test_a_name_that_may_be_the_projects_own_gets_no_include(project, source):
    assert "was not declared" in project.write({"main.cpp": source}).build(status=1).err


@needs_cuda
def test_a_thrust_header_that_another_used_to_bring_in_is_added(project):
    source = "#include <thrust/pair.h>\nint main() { return thrust::complex<float>(4, 3).real(); }\n"
    assert (
        "main.cu lacks `#include <thrust/complex.h>`" in project.write({"main.cu": source}).gpumake("run", status=4).err
    )


def test_the_old_names_of_opencv_are_found_only_beside_opencv(project):
    project.write({"../sdk/opencv2/core.hpp": "", "../sdk/opencv2/imgproc/imgproc_c.h": "enum { CV_BGR2GRAY = 6 };"})
    source = "int main() { return CV_BGR2GRAY; }\n"
    assert "was not declared" in project.write({"main.cpp": source}).build(f"-I{project.scratch}/sdk", status=1).err
    project.write({"main.cpp": "#include <opencv2/core.hpp>\n" + source})
    project.gpumake("run", f"-I{project.scratch}/sdk", status=6)


@pytest.mark.parametrize("file", ["main.cpp", pytest.param("main.cu", marks=needs_cuda)])
def test_microsofts_keywords_get_macros(project, file):
    source = """#include <cstdio>
    __forceinline static int size() { return sizeof(unsigned __int64); }
    int main() { FILE* file; return fopen_s(&file, "absent", "r") ? size() : 0; }
    """
    assert (
        "stand-ins for __forceinline, __int64 and fopen_s" in project.write({file: source}).gpumake("run", status=8).err
    )


@pytest.mark.parametrize("file", ["main.cpp", pytest.param("main.cu", marks=needs_cuda)])
def test_the_largest_of_a_list_gets_its_header(project, file):
    source = "#include <string>\nusing namespace std;\nint main() { return max({1, 7, 3}); }\n"
    assert "lacks `#include <algorithm>`" in project.write({file: source}).gpumake("run", status=7).err


@pytest.mark.parametrize("file", ["main.c", pytest.param("main.cu", marks=needs_cuda)])
def test_the_timers_of_windows_measure_time(project, file):
    assert "stand-ins for Windows.h" in project.write({file: TIMERS}).gpumake("run").err


@pytest.mark.parametrize("file", ["main.cpp", pytest.param("main.cu", marks=needs_cuda)])
def test_the_finest_clock_is_the_steady_one_unless_other_files_see_it(project, file):
    source = """#include <chrono>
    #include "shared.h"
    int main() {
      std::chrono::steady_clock::time_point start = std::chrono::high_resolution_clock::now();
      return (std::chrono::steady_clock::now() - start) / std::chrono::hours(1) != 0;
    }
    """
    assert "Microsoft's high_resolution_clock" in project.write({file: source, "shared.h": ""}).gpumake("run").err
    project.write({"shared.h": "inline auto now() { return std::chrono::high_resolution_clock::now(); }\n"})
    assert "msvc/mixed-clocks" in project.build(status=1).err


@pytest.mark.parametrize("file", ["main.cpp", pytest.param("main.cu", marks=needs_cuda)])
def test_microsofts_functions_do_what_they_did_but_scanf_is_left(project, file):
    numbers = STRINGS.replace("sscanf_s", "sscanf").replace("twice(21)", "twice(__min(21, __max(30, 1)))")
    assert "__declspec" in project.write({file: "#include <stdio.h>\n" + numbers}).gpumake("run").err
    assert "sscanf_s" in project.write({file: STRINGS}).build(status=1).err


@needs_cuda
def test_a_string_in_a_code_page_is_named(project):
    project.write({"main.cu": ""})
    (project.root / "main.cu").write_bytes('int main() { return sizeof("对象"); }\n'.encode("gbk"))
    assert "source/not-utf-8" in project.build(status=1).err


def test_a_librarys_header_may_have_a_backslash(project):
    project.write(
        {"../sdk/Lib/Part.h": "#define PART 6\n", "main.c": "#include <Lib\\Part.h>\nint main() { return PART; }"}
    )
    project.gpumake("run", f"-I{project.scratch}/sdk", status=6)
    assert "Lib/Part.h: No such file" in project.build(status=1).err


@needs_cuda
def test_the_toolkits_headers_may_be_in_a_folder_of_their_own(project):
    source = "#include <cuda/cuda_runtime.h>\nint main() { return sizeof(float4); }\n"
    project.write({"main.cu": source}).gpumake("run", status=16)


@needs_cuda
def test_an_old_vote_gets_no_guessed_mask_and_its_file_is_named(project):
    source = "__global__ void k(int* p) { *p = __ballot(*p); }\nint main() {}\n"
    said = project.write({"main.cu": source}).build("--arch", "75", status=1).err
    assert "source/warp-intrinsic-without-sync" in said
    assert ".gpumake/work" not in said


def test_the_stand_in_for_windows_follows_the_code(project):
    project.write({"main.cpp": "#include <windows.h>\n#include <conio.h>\nint main() { return sizeof(DWORD); }\n"})
    project.gpumake("run", status=4)
    project.write({"main.cpp": "#include <windows.h>\nint main() { return sizeof(WORD) + TRUE; }\n"})
    project.gpumake("run", status=3)
    project.write({"main.cpp": "#include <windows.h>\nint main() { return CreateThread(0, 0, 0, 0, 0, 0) == 0; }\n"})
    assert "msvc/windows-header" in project.build(status=1).err


@needs_cuda
@pytest.mark.parametrize("start", ["%%cuda\n", "\ufeff%%writefile a.cu\r\n", "%\n    % writefile a.cu\n"])
def test_a_notebooks_cell_builds_as_it_was_saved(project, start):
    cell = start + '#include "own.h"\n__global__ void k() {}\nint main() { return OWN + __LINE__; }\n'
    line = cell.count("\n")
    project.write({"my lab/é.cu": cell, "my lab/own.h": "#define OWN 10\n"})
    assert "my lab/é.cu starts with a notebook's" in project.gpumake("run", status=10 + line).err
    project.write({"my lab/own.h": "#define OWN 20\n"}).gpumake("run", status=20 + line)
    project.write({"my lab/é.cu": cell.replace("OWN +", "")}).gpumake("run", status=line)
    said = project.write({"my lab/é.cu": cell.replace("OWN", "absent")}).build(status=1).err
    assert f"my lab/é.cu({line}): error" in said
    assert "notebook-line" not in said


def test_a_notebooks_command_in_host_code_is_named(project):
    said = project.write({"main.cpp": "%%writefile main.cpp\n#include <string>\nint main() {}\n"}).build(status=1).err
    assert "source/notebook-line" in said


ASKS_CLOCK = """#include <cuda_runtime.h>
#include "shared.h"
int main() {
  cudaDeviceProp all;
  cudaGetDeviceProperties(&all, 3);
  return all.clockRate + all.memoryClockRate + all.major;
}
"""
# These take the runtime's place, so no GPU is needed.
FAKE_DEVICE = """#include <cuda_runtime.h>
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* all, int device) { all->major = device; return cudaSuccess; }
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr wanted, int device) {
  *value = wanted == cudaDevAttrClockRate ? 10 * device : 1;
  return cudaSuccess;
}
"""


@needs_cuda_13
def test_the_old_fields_of_a_device_are_asked_of_it(project):
    project.write({"main.cpp": ASKS_CLOCK, "device.cpp": FAKE_DEVICE, "shared.h": ""})
    project.gpumake("run", "--cuda", "13", status=34)
    # Other files would see this type at another size.
    project.write({"shared.h": "struct Card { cudaDeviceProp all; };\n"})
    assert "source/removed-device-prop" in project.gpumake("build", "--cuda", "13", status=1).err
