"""`check` gives an error only for what the default build surely does, and a note for what it might do."""

import json

import pytest

DEAD = "nvcc -arch=sm_35 -c a.cu"
LIVE = "nvcc -arch=sm_80 -c a.cu"
DEAD_CMAKE = "set(CMAKE_CUDA_ARCHITECTURES 35)\nproject(p CUDA)\nadd_library(p a.cu)\n"
IMPORTS = "import os, subprocess, torch\nfrom setuptools import Extension, setup\n"
IMPORTS += "from torch.utils.cpp_extension import BuildExtension, CUDAExtension\n"
TORCH = "setup(ext_modules=[CUDAExtension('m', ['a.cu'], extra_compile_args={'nvcc': FLAGS})],\n"
TORCH += "      cmdclass={'build_ext': BuildExtension})\n"
ON_CLUSTER = "ifeq ($(shell hostname),cluster)\n"

# The severity of the worst finding, and the project.
PROJECTS = {
    "make: either branch": ("note", {"Makefile": f"{ON_CLUSTER}A=35\nelse\nA=80\nendif\nall:;nvcc -arch=sm_$A a.cu"}),
    "make: whichever branch": ("error", {"Makefile": f"{ON_CLUSTER}F=-g\nendif\nall:;{DEAD} $F"}),
    "make: past an error": ("error", {"Makefile": f"{ON_CLUSTER}$(error no)\nendif\nall:;{DEAD}"}),
    "make: unknown filter": ("note", {"Makefile": "all:;nvcc $(filter-out $(shell ./old),-arch=sm_35) a.cu"}),
    "make: generated include": ("note", {"Makefile": "A=35\ninclude made.mk\nall:;nvcc -arch=sm_$A a.cu"}),
    "make: ignored failure": ("note", {"Makefile": f"all:\n\t-{DEAD}\n\t{LIVE}"}),
    "make: pinned toolkit": ("note", {"Makefile": f"{ON_CLUSTER}D=/opt/cuda-9.1/bin/\nendif\nall:;$D{LIVE}"}),
    "make: old source": (
        "note",
        {
            "Makefile": f"{ON_CLUSTER}S=old.cu\nelse\nS=a.cu\nendif\nall:;nvcc -c $S",
            "old.cu": "void f() { cudaThreadSynchronize(); }",
        },
    ),
    "make: remade include": (
        "note",
        {
            "made.mk": "A=35",
            "Makefile": "include made.mk\nall:;nvcc -arch=sm_$A a.cu\nmade.mk: FORCE;./ask >$@\nFORCE:",
        },
    ),
    "make: edits first": ("note", {"Makefile": "all:\n\tsed -i s/35/80/ m\n\tmake -f m", "m": f"all:;{DEAD}"}),
    "make: folder not entered": ("note", {"Makefile": f"all:;{LIVE}", "old/Makefile": f"all:;{DEAD}"}),
    "make: folder entered": ("error", {"Makefile": "all:;$(MAKE) -C old", "old/Makefile": f"all:;{DEAD}"}),
    "make: no outer build": ("error", {"new/Makefile": f"all:;{LIVE}", "old/Makefile": f"all:;{DEAD}"}),
    "shell: function not called": (None, {"build.sh": f"old() {{ {DEAD}; }}\n{LIVE}"}),
    "shell: function called": ("error", {"build.sh": 'for_gpu() { nvcc -arch=sm_"$1" a.cu; }\nfor_gpu 35'}),
    "shell: after exit": (None, {"build.sh": f"{LIVE}\nexit\n{DEAD}"}),
    "shell: fallback": ("note", {"build.sh": f"{DEAD} || {LIVE}"}),
    "shell: no fallback": ("error", {"build.sh": f"./prepare || exit 1\n{DEAD} || exit 1"}),
    "shell: fallback by status": ("note", {"build.sh": f"{DEAD}\nif [ $? -ne 0 ]; then {LIVE}; fi"}),
    "shell: stops by status": ("error", {"build.sh": f"{DEAD}\nif [ $? -ne 0 ]; then exit 1; fi"}),
    "shell: edits first": ("note", {"build.sh": "sed -i s/35/80/ m.mk\nmake -f m.mk", "m.mk": f"all:;{DEAD}"}),
    "python: list not read": (None, {"setup.py": IMPORTS + "OLD = ['-arch=sm_35']\nFLAGS = []\n" + TORCH}),
    "python: list read": ("error", {"setup.py": IMPORTS + "FLAGS = [f'-arch=sm_{n}' for n in [35]]\n" + TORCH}),
    "python: condition": ("note", {"setup.py": IMPORTS + "FLAGS = ['-arch=sm_35'] if torch.old() else []\n" + TORCH}),
    "python: probe": ("note", {"setup.py": IMPORTS + f"OLD = subprocess.run('{DEAD}'.split()).returncode == 0"}),
    "python: stops by status": ("error", {"setup.py": IMPORTS + f"if os.system('{DEAD}') != 0: raise OSError"}),
    "python: decorator": (
        None,
        {"setup.py": IMPORTS + f"def skip(f): return print\n@skip\ndef f(): os.system('{DEAD}')\nf()"},
    ),
    "python: handed over": ("note", {"setup.py": IMPORTS + "torch.compile_with(['-arch=sm_35'])\nsetup()"}),
    "python: extension not built": (None, {"setup.py": IMPORTS + "old = Extension('m', ['a.cu'])\nsetup()"}),
    "python: module of a package": (
        "error",
        {"setup.py": IMPORTS + "from tools import gpu\nFLAGS = gpu.F\n" + TORCH, "tools/gpu.py": "F = ['-arch=sm_35']"},
    ),
    "python: module first on sys.path": (
        "error",
        {
            "setup.py": IMPORTS + "import sys\nsys.path.insert(0, 'tools')\nfrom gpu import FLAGS\n" + TORCH,
            "tools/gpu.py": "FLAGS = ['-arch=sm_35']",
            "gpu.py": "FLAGS = []",
        },
    ),
    "python: module last on sys.path": (
        None,
        {
            "setup.py": IMPORTS + "import sys\nsys.path.append('tools')\nfrom gpu import FLAGS\n" + TORCH,
            "tools/gpu.py": "FLAGS = ['-arch=sm_35']",
            "gpu.py": "FLAGS = []",
        },
    ),
    "python: module on PYTHONPATH": (
        "error",
        {
            "build.sh": "export PYTHONPATH=$PYTHONPATH:$PWD\ncd op\npython3 setup.py build_ext",
            "op/setup.py": IMPORTS + "from gpu import FLAGS\n" + TORCH,
            "op/a.cu": "__global__ void k() {}\n",
            "gpu.py": "FLAGS = ['-arch=sm_35']",
        },
    ),
    "python: version file": (
        "error",
        {
            "setup.py": IMPORTS + "exec(open('p/about.py').read())\nFLAGS = ['-arch=sm_35']\n" + TORCH,
            "p/about.py": "v = '1'",
        },
    ),
    "python: version file mends": (
        None,
        {
            "setup.py": IMPORTS + "FLAGS = ['-arch=sm_35']\nexec(open('version.py').read())\n" + TORCH,
            "version.py": "FLAGS = []",
        },
    ),
    "python: version file sets": (
        "error",
        {
            "setup.py": IMPORTS
            + "d = {}\nwith open('version.py') as f: exec(compile(f.read(), 'v', 'exec'), d)\nFLAGS = d['F']\n"
            + TORCH,
            "version.py": "F = ['-arch=sm_35']",
        },
    ),
    "python: version file in a function": (
        "error",
        {
            "setup.py": IMPORTS
            + "import pathlib\nFLAGS = ['-arch=sm_35']\ndef v(): exec(pathlib.Path('version.py').read_text())\nv()\n"
            + TORCH,
            "version.py": "FLAGS = []",
        },
    ),
    "python: version file written first": (
        "error",
        {
            "setup.py": IMPORTS
            + "open('v.py', 'w')\nFLAGS = ['-arch=sm_35']\ndef v(): exec(open('v.py').read())\nv()\n"
            + TORCH
        },
    ),
    "python: version file not there": (
        "note",
        {"setup.py": IMPORTS + "FLAGS = ['-arch=sm_35']\nexec(open('version.py').read())\n" + TORCH},
    ),
    "python: CMake not run": ("note", {"setup.py": IMPORTS + "setup()", "CMakeLists.txt": DEAD_CMAKE}),
    "python: CMake run": ("error", {"setup.py": IMPORTS + "os.system('cmake .')", "CMakeLists.txt": DEAD_CMAKE}),
}


@pytest.mark.parametrize("name", PROJECTS)
def test_only_what_is_sure_is_an_error(project, name):
    severity, files = PROJECTS[name]
    project.write({"a.cu": "__global__ void k() {}\n"} | files)
    result = project.gpumake("check", "--cuda", "13.0", "--format", "json", status=int(severity == "error"))
    assert [found["severity"] for found in json.loads(result.out)["findings"]][:1] == [severity] * bool(severity)


SWITCHED = {
    "a.cu": "__global__ void k() {}\n",
    "Makefile": f"ifdef GPU\nall:;{DEAD}\nelse\nall:;{LIVE}\nendif\nold:;{DEAD}\nmaybe:\n{ON_CLUSTER}\t{DEAD}\nendif\n\t{LIVE}\n",
    "cm/a.cu": "__global__ void k() {}\n",
    "cm/CMakeLists.txt": 'option(OLD "" OFF)\nset(CMAKE_CUDA_ARCHITECTURES 80)\nif(OLD)\nset(CMAKE_CUDA_ARCHITECTURES 35)\nendif()\n'
    "project(p CUDA)\nadd_library(p a.cu)\n",
}


@pytest.mark.parametrize(
    ("words", "severity"),
    [
        ("-- make", None),
        ("-- make GPU=1", "error"),
        ("-- GPU=1 make -j8", "error"),
        ("-- make old", "error"),
        ("-- make maybe", "note"),
        ("cm -- cmake -DOLD=ON", "error"),
        ("-- cmake -S cm -B out -DOLD=ON", "error"),
        ("cm -- cmake -DOLD=OFF", None),
        ("-- nvcc -arch=sm_35 a.cu", "error"),
        ("-- cm", None),
    ],
)
def test_the_builds_own_arguments_decide(project, words, severity):
    options = ["--cuda", "13.0", "--format", "json", *words.split()]
    result = project.write(SWITCHED).gpumake("check", *options, status=int(severity == "error"))
    assert [found["severity"] for found in json.loads(result.out)["findings"]][:1] == [severity] * bool(severity)


def test_a_command_that_cannot_be_followed_is_not_called_faultless(project):
    assert (
        "nothing that `bazel build` compiles"
        in project.write(SWITCHED).gpumake("check", "--", "bazel", "build", status=2).err
    )
