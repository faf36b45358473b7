"""`build` gives old code the headers and names that the toolchain has dropped, and edits nothing."""

from machine import needs_opencl
from test_fix import needs_cuda_13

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
