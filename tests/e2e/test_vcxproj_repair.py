"""`check` and `fix` on Visual Studio projects. Each repair is held to the bytes that Visual Studio would have saved."""

import json

import pytest
from machine import output_of
from visual_studio import BOTH, only, saved, settings, solution, vcxproj

KERNEL = '<CudaCompile Include="k.cu" />'
SOURCES = {"k.cu": "__global__ void k() {}\nvoid run() { k<<<1, 1>>>(); }\n", "main.cpp": "void run();\n"}
RDC = {"GenerateRelocatableDeviceCode": "true"}
NVCC = '1>D:\\a>"C:\\CUDA\\v12.4\\bin\\nvcc.exe" --machine {} --compile -o x64\\Release\\k.cu.obj "D:\\a\\k.cu"\n'


def log_of(error, width=64):
    return "1>Compiling CUDA source file k.cu...\n" + NVCC.format(width) + f"1>{error}\n"


def codes(*numbers, more=""):
    return {"CodeGeneration": ";".join(f"compute_{number},sm_{number}" for number in numbers) + more}


def with_own(name, number):
    return f'<CudaCompile Include="{name}">\n      <CodeGeneration>compute_{number},sm_{number}</CodeGeneration>\n    </CudaCompile>'


def each(labels=BOTH, **types):
    return "".join(settings(label, **types) for label in labels)


def fix(project, log, *options, status=None):
    (project.scratch / "build.log").write_text(log)
    process = project.start("fix", "--log", project.scratch / "build.log", *options)
    said = "".join(process.communicate())
    assert status is None or process.returncode == status, said
    return said


DEAD = "nvcc fatal   : Unsupported gpu architecture 'compute_30'"
VERSION = '  <PropertyGroup>\n    <Cuda>{}</Cuda>\n  </PropertyGroup>\n  <ImportGroup Label="ExtensionSettings">'
REPAIRS = {
    "a file's dead architecture, beside a deliberate one": (
        log_of(DEAD),
        vcxproj([with_own("k.cu", 30), with_own("main.cpp", 86)], settings(CudaCompile=codes(75))),
        vcxproj([KERNEL, with_own("main.cpp", 86)], settings(CudaCompile=codes(75))),
    ),
    "dead architectures in every configuration": (
        log_of(DEAD),
        vcxproj([KERNEL], each(CudaCompile=codes(30, 35, 75))),
        vcxproj([KERNEL], each(CudaCompile=codes(50, 75))),
    ),
    "an inherited default": (
        log_of("nvcc fatal   : nvcc supports '-rdc=true' only when targeting sm_20 or higher"),
        vcxproj([KERNEL], settings(CudaCompile=codes(30, more=";%(CodeGeneration)") | RDC), cuda="5.0"),
        vcxproj([KERNEL], settings(CudaCompile=codes(30) | RDC), cuda="5.0"),
    ),
    "a configuration with no block of its own": (
        log_of("ptxas fatal   : Unresolved extern function '_Z1fv'"),
        vcxproj(
            [KERNEL], settings("Debug|x64", CudaCompile=RDC) + settings("Release|x64", Link={"SubSystem": "Console"})
        ),
        vcxproj(
            [KERNEL],
            settings("Debug|x64", CudaCompile=RDC)
            + settings("Release|x64", Link={"SubSystem": "Console"}, CudaCompile=RDC),
        ),
    ),
    "a library, before those listed": (
        log_of("k.cu.obj : error LNK2019: unresolved external symbol cufftPlan1d referenced in function main"),
        vcxproj([KERNEL], each(Link={"AdditionalDependencies": "cudart.lib;%(AdditionalDependencies)"})),
        vcxproj([KERNEL], each(Link={"AdditionalDependencies": "cufft.lib;cudart.lib;%(AdditionalDependencies)"})),
    ),
    "a version kept in a property": (
        'Cuda compilation tools, release 12.4, V12.4.131\nD:\\a\\a.vcxproj(9,5): error MSB4019: The imported project "C:\\VS\\CUDA 11.8.props" was not found.\n',
        *(
            vcxproj([KERNEL], cuda="$(Cuda)").replace(
                b'  <ImportGroup Label="ExtensionSettings">', saved(VERSION.format(version))[3:]
            )
            for version in ("11.8", "12.4")
        ),
    ),
    "no build customization": (
        "Cuda compilation tools, release 12.4, V12.4.131\n1>------ Build started: Project: a, Configuration: Release x64 ------\n"
        "1>D:\\a\\k.cu(2,15): error C2059: syntax error: '<'\n",
        vcxproj(['<ClCompile Include="k.cu" />'], cuda=None),
        vcxproj([KERNEL]),
    ),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
@pytest.mark.parametrize("name", REPAIRS)
def test_a_repair_changes_only_its_own_bytes(project, name, encoding):
    log, *texts = REPAIRS[name]
    broken, mended = (text.decode().replace("<Project ", "<!-- é 😀 --><Project ").encode(encoding) for text in texts)
    project.write(SOURCES | {"a.vcxproj": broken})
    # Another toolkit shuts out whoever has only the old one.
    said = fix(project, log, *(["--unsafe"] if "MSB4019" in log else []))
    assert (project.root / "a.vcxproj").read_bytes().decode(encoding) == mended.decode(encoding), said


def test_x64_is_added_only_when_asked(project):
    def app(*widths):
        labels = [f"Release|{'x64' if width == 64 else 'Win32'}" for width in widths]
        groups = [
            settings(label, CudaCompile={"TargetMachinePlatform": width})
            for label, width in zip(labels, widths, strict=True)
        ]
        return vcxproj([KERNEL], "".join(groups), labels=labels)

    project.write(SOURCES | {"a.vcxproj": app(32), "a.sln": solution("a.vcxproj", {"Release|x86": "Release|Win32"})})
    log = log_of("nvcc fatal   : 32 bit compilation is only supported for Microsoft Visual Studio 2013 and earlier", 32)
    fix(project, log, status=1)
    assert (project.root / "a.vcxproj").read_bytes() == app(32)
    fix(project, log, "--unsafe", status=0)
    assert (project.root / "a.vcxproj").read_bytes() == app(32, 64)
    assert b"Release|x64.Build.0 = Release|x64\r\n" in (project.root / "a.sln").read_bytes()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('<Import Project="gone.props" />', "gone.props, which is not there"),
        ('<Import Project="a.vcxproj" />', "is circular"),
        ("<PropertyGroup Condition=\"'$([System.DateTime]::Now)' == ''\" />", "cannot evaluate"),
        ("<PropertyGroup></ItemGroup>", "malformed XML"),
    ],
)
def test_a_project_that_is_not_understood_is_not_edited(project, line, message):
    broken = vcxproj([with_own("k.cu", 30)], f"  {line}\n" + settings(CudaCompile=codes(75)))
    project.write(SOURCES | {"a.vcxproj": broken})
    findings = json.loads(project.start("check", "--format", "json").communicate()[0])["findings"]
    assert [found["location"] for found in findings if message in found["message"]] == [
        {"file": "a.vcxproj", "line": 17}
    ]
    fix(project, log_of(DEAD), "--unsafe", status=1)
    assert (project.root / "a.vcxproj").read_bytes() == broken


def test_settings_name_the_line_that_wins(project):
    own = f'<CudaCompile Include="k.cu"><CodeGeneration{only("Debug|x64")}>compute_52,sm_52</CodeGeneration></CudaCompile>'
    sheet = saved(f"<Project>\n{settings(CudaCompile=codes(86) | RDC)}</Project>\n")
    project.write(SOURCES | {"a.vcxproj": vcxproj([own], '  <Import Project="gpu.props" />\n'), "gpu.props": sheet})
    listed = json.loads(project.gpumake("check", "--settings", "--format", "json").out)["settings"]
    assert [(each["value"], each["location"] and "{file}:{line}".format(**each["location"])) for each in listed] == [
        ("sm_52", "a.vcxproj:19"), ("on", "gpu.props:5"), ("/MDd", None),
        ("sm_86", "gpu.props:4"), ("on", "gpu.props:5"), ("/MD", None),
    ]  # fmt: skip
    assert "a.vcxproj:19, on this file" in project.gpumake("check", "--settings").out


def test_a_project_is_judged_by_the_toolkit_that_it_imports(project):
    project.write(
        SOURCES | {"old.vcxproj": vcxproj([KERNEL], settings(CudaCompile=codes(30)), cuda="10.1", toolset="v142")}
    )
    project.gpumake("check")
    project.write({"new.vcxproj": vcxproj([KERNEL], settings(CudaCompile=codes(30)))})
    findings = json.loads(project.gpumake("check", "--format", "json", status=1).out)["findings"]
    assert [(found["id"], found["location"]["file"]) for found in findings] == [("arch/removed", "new.vcxproj")]


def test_habits_are_mended_until_it_builds_on_linux(project):
    source = """#include <Windows.h>
#include <stdio.h>
#include "sub\\Value.H"
int main() {
  FILE* file;
  const errno_t failure = fopen_s(&file, "absent", "r");
  const unsigned __int64 big = VALUE;
  printf("%d %llu", failure, big << 40);
}
"""
    project.write({"a.vcxproj": vcxproj(['<ClCompile Include="main.cpp" />'], cuda=None), "main.cpp": saved(source)})
    project.write({"Sub/value.h": "#define VALUE 1\n"})
    # `build` has stand-ins for all of these, so it is the plain compiler that needs the repair.
    assert project.run("a.vcxproj") == f"2 {1 << 40}"
    project.gpumake("fix", "--", "c++", "main.cpp", "-o", "app")
    assert output_of(project.root / "app") == f"2 {1 << 40}"
    mended = (project.root / "main.cpp").read_bytes()
    assert mended.startswith(saved("#ifdef _WIN32\n#include <Windows.h>\n#endif\n"))
    assert mended.count(b"\n") == mended.count(b"\r\n")
