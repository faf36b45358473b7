"""PyTorch extensions. PyTorch is gigabytes, so the tests that always run use a staged one, which has its layout."""

import sys

import pytest
from conftest import Project
from example_projects import example
from machine import HAS_GPU, environment_named, exhaustive, needs_cuda, output_of
from python_package import needs_torch, run_python, with_package
from snippets import host_program
from staging import isolate

STAGED_HEADER = """
    #pragma once
    #include <Python.h>
    #include <string>
    long length_of(const std::string& text);
    extern int operators;
    #define TORCH_LIBRARY_IMPL(a, b, m) static void add(); static int added = (add(), ++operators); static void add()
    #define PASTE(a, b) a##b
    #define INIT(name) PASTE(PyInit_, name)
    #define PYBIND11_MODULE(name, m) static void fill(PyObject*); \\
      PyMODINIT_FUNC INIT(name)() { \\
        static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "staged"}; \\
        PyObject* module = PyModule_Create(&definition); fill(module); return module; } \\
      static void fill(PyObject* m)
"""
EXTENSION = """
    #include <torch/extension.h>
    PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { PyModule_AddIntConstant(m, "value", length_of("four") + 10 * operators); }
"""
OPERATOR = """
    #include <torch/extension.h>
    int multiply(int a, int b) { return a * b; }
    TORCH_LIBRARY_IMPL(mine, CPU, m) {}
"""
PYTHON = ["--python", sys.executable]


def stage_torch(project, cuda=None, cxx11_abi=False, version="2.5.1"):
    torch = Project(project.scratch, "site/torch").write(
        {
            "__init__.py": f"from . import version\n_C = None\ndef compiled_with_cxx11_abi(): return {cxx11_abi}",
            "version.py": f"__version__ = {version!r}\ncuda = {cuda!r}",
            "include/torch/extension.h": STAGED_HEADER,
            "include/c10/cuda/CUDAStream.h": "#include <cuda_runtime_api.h>",
            "lib/c10.cpp": "#include <string>\nint operators; long length_of(const std::string& text) { return text.size(); }",
        }
    )
    flags = ["-shared", "-fPIC", f"-D_GLIBCXX_USE_CXX11_ABI={cxx11_abi:d}"]
    output_of("g++", *flags, "c10.cpp", "-o", "libc10.so", cwd=torch.root / "lib")
    project.env |= {"PYTHONPATH": str(torch.root.parent), "PYTHONDONTWRITEBYTECODE": "1"}


def test_name_abi_and_operators_come_unaided(tmp_path):
    project = Project(tmp_path, "3d-ops").write({"csrc/module.cpp": EXTENSION, "csrc/cpu/multiply.cpp": OPERATOR})
    stage_torch(project)
    assert run_python(project, "module = gpumake.load(); print(module.__spec__.name, module.value)") == "_3d_ops 14\n"
    stage_torch(project, cxx11_abi=True)
    assert project.build(*PYTHON, "-DTORCH_EXTENSION_NAME=mine").chose("csrc/module.cpp", "-D_GLIBCXX_USE_CXX11_ABI=1")
    assert [path.name.split(".")[0] for path in project.out.glob("*.so")] == ["mine"]


def test_quick_bindings_leave_files_with_loops_optimised(project):
    stage_torch(project)
    looping = OPERATOR + "    int total(int n) { int sum = 0; for (; n > 0; --n) sum += n; return sum; }\n"
    project.write({"module.cpp": EXTENSION, "multiply.cpp": looping})
    quick = project.build(*PYTHON, "--quick-bindings")
    assert quick.chose("module.cpp", "-O0") and quick.chose("multiply.cpp", "-O3")
    assert project.build(*PYTHON).chose("module.cpp", "-O3")


def test_operators_alone_make_a_shared_library(project):
    stage_torch(project)
    project.write({"multiply.cpp": OPERATOR}).build(*PYTHON)
    assert "libc10.so" in output_of("readelf", "-d", project.out / "libdemo.so")


def test_a_recent_pytorch_is_not_imported_to_ask_its_abi(project):
    stage_torch(project, cxx11_abi=True, version="2.11.0+cpu")
    (project.scratch / "site/torch/__init__.py").write_text("raise SystemExit('it was imported')")
    built = project.write({"multiply.cpp": OPERATOR}).build(*PYTHON)
    assert built.chose("multiply.cpp", "-D_GLIBCXX_USE_CXX11_ABI=1")


def test_a_projects_own_torch_folder_is_not_pytorch(project):
    project.write({"main.cpp": host_program("LIGHT", "#include <torch/flame.h>"), "torch/flame.h": "#define LIGHT 3"})
    assert project.run("--python", "2.1") == "3\n"


def test_a_missing_broken_or_cpu_only_pytorch_is_named(project):
    project.write({"module.cpp": "#include <c10/cuda/CUDAStream.h>\n" + EXTENSION})
    output_of(sys.executable, "-m", "venv", "--without-pip", project.scratch / "bare")
    assert "-m pip install torch" in project.build("--python", project.scratch / "bare", status=2).err
    stage_torch(project)
    assert "PyTorch 2.5.1 was built without CUDA" in project.build(*PYTHON, status=2).err
    (project.scratch / "site/torch/version.py").write_text("raise OSError('libcudnn is gone')")
    assert "`import torch` fails" in project.build(*PYTHON, status=2).err


def test_the_toolkit_follows_pytorch(project):
    newer, older = (environment_named(f"cuda-{version}") / "bin" for version in ("13.2", "12.4"))
    stage_torch(project, cuda="12.1")
    project.write(
        {"module.cpp": "#include <c10/cuda/CUDAStream.h>\n" + EXTENSION.replace("10 * operators", "CUDART_VERSION")}
    )
    isolate(project, newer)
    err = project.build(*PYTHON, status=2).err
    assert "error[python/torch-cuda-mismatch]" in err
    assert "gpumake toolchain install cuda@12.1" in err
    isolate(project, newer, older)
    assert "cannot load code from CUDA 13.2" in project.build(*PYTHON, "--cuda", "13", status=2).err
    assert "because PyTorch 2.5.1 was built with CUDA 12.1" in project.build(*PYTHON).err
    assert run_python(project, "print(gpumake.load().value)") == "12044\n"


@exhaustive
@needs_cuda
@needs_torch
def test_the_example(tmp_path):
    project = example(tmp_path, "torch-swish")
    assert project.build(*PYTHON).chose("sigmoid.cu", "-rdc=true")
    code = "import torch\ntry: gpumake.load().swish(torch.ones(1))\nexcept RuntimeError as error: print(error)"
    assert "swish takes a float32 tensor on the GPU" in run_python(project, code)
    if HAS_GPU:
        assert ", as in PyTorch" in output_of(
            sys.executable, project.root / "check_swish.py", env=with_package(project.env)
        )


@exhaustive
@needs_torch
@pytest.mark.parametrize("suffix", ["cpp", pytest.param("cu", marks=needs_cuda)])
def test_real_operators_are_registered_once(project, suffix):
    module = """
        #include <Python.h>
        #include <torch/library.h>
        TORCH_LIBRARY(mine, m) { m.def("scale(int x) -> int"); }
        PyMODINIT_FUNC PyInit__C() { static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_C"}; return PyModule_Create(&definition); }
    """
    scale = """
        #include <torch/library.h>
        int64_t scale(int64_t x) { return 2 * x; }
        TORCH_LIBRARY_IMPL(mine, CompositeExplicitAutograd, m) { m.impl("scale", &scale); }
    """
    code = f"""
        gpumake.load()
        import torch
        print(torch.ops.mine.scale(21))
        source = pathlib.Path("scale.{suffix}")
        source.write_text(source.read_text().replace("2 *", "3 *"))
        try: gpumake.load()
        except ImportError as error: print(error)
    """
    project.write({"module.cpp": module, f"scale.{suffix}": scale})
    assert run_python(project, code).startswith("42\n_C has changed, and PyTorch cannot register its operators twice")
