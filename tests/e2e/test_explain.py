import html
import json
import subprocess

import pytest
from cases import CASES, ids, report, stage
from machine import needs_cuda

DEAD_ARCH = "nvcc fatal   : Unsupported gpu architecture 'compute_20'\n"


def each_line(form):
    return lambda text: "".join(form.format(line) for line in text.splitlines()).encode()


MANGLINGS = {
    "crlf": each_line("{}\r\n"),
    "colours": each_line("\x1b[01m\x1b[K{}\x1b[m\x1b[K\n"),
    "msbuild": each_line("12>{}\n"),
    "actions": each_line("2026-01-02T03:04:05.6789012Z {}\n"),
    "docker": each_line("#14 12.34 {}\n"),
    "mail": each_line("> {}\n"),
    "indented": each_line("      {}\n"),
    "interleaved": each_line("{}\n[ 10%] Built target other\n"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "html": lambda text: f"<p>Help!</p><pre><code>{html.escape(text)}</code></pre>".replace("\n", "<br>").encode(),
    "forum": lambda text: (
        "My build fails:\n" + text.replace(" '", " \u2018").replace("'", "\u2019") + "Any ideas?"
    ).encode(),
}


def explain(project, log, *arguments):
    (project.scratch / "log").write_bytes(log if isinstance(log, bytes) else log.encode())
    return report(project, "explain", project.scratch / "log", *arguments)


@pytest.mark.parametrize("mangling", MANGLINGS)
def test_logs_as_people_have_them(project, mangling):
    for name in [
        "libs-before-objects",
        "seed-thrust-host-compiler",
        "device-query-clock",
        "seed-opencl-cascade",
        "torch-cuda-version-mismatch",
    ]:
        log = MANGLINGS[mangling](stage(project, name).read_text())
        assert ids(explain(project, log)) == CASES[name]["causes"][:1], name


@pytest.mark.parametrize("arguments", [[], ["--encoding", "GBK"]])
def test_a_code_page(project, arguments):
    log = "k.cpp:5:17: 错误: \u2018threadIdx\u2019在此作用域中尚未声明\n".encode("gbk")
    assert ids(explain(project, log, *arguments)) == ["source/device-code-in-cpp"]


def test_follow_ons_are_folded_and_independent_causes_are_kept(project):
    log = (
        stage(project, "seed-thrust-host-compiler").read_text()
        + "g++ -c b.cpp\nb.cpp:1:10: fatal error: CL/cl.hpp: No such file or directory\n"
    )
    found = explain(project, log)
    assert ids(found) == ["host/compiler-too-new", "opencl/header-not-found"]
    assert found["findings"][0]["follow_ons"] > 60
    assert "unexplained" not in found


def test_no_architecture_is_advised_for_a_toolkit_of_unknown_version(project):
    log = "nvcc fatal   : Unsupported gpu architecture 'compute_30'\n"
    assert "-arch=" not in explain(project, log)["findings"][0]["advice"]
    assert "-arch=sm_50" in explain(project, log, "--cuda", "12.4")["findings"][0]["advice"]


def test_an_ordinary_mistake_is_shown_and_not_named(project):
    found = explain(project, 'nvcc -c a.cu\na.cu(3): error: expected a ";"\nmake: *** [a.o] Error 2\n')
    assert (ids(found), found["unexplained"]["first"], found["status"]) == ([], 'a.cu(3): error: expected a ";"', 0)


def test_a_test_that_sh_could_not_read_is_not_blamed_for_a_later_error(project):
    found = explain(project, 'build.sh: 3: [[: not found\na.cu(3): error: expected a ";"\n')
    assert [each["severity"] for each in found["findings"]] == ["warning"]
    assert found["unexplained"]["first"] == 'a.cu(3): error: expected a ";"'
    assert explain(project, "build.sh: 3: [[: not found\n")["findings"][0]["severity"] == "error"


def test_it_points_at_the_line_to_change(project):
    found = report(project, "explain", stage(project, "old-gencode-list"))
    assert found["findings"][0]["location"] == {"file": "config.mk", "line": 6}


def test_thin_evidence_says_what_would_decide(project):
    finding = explain(project, "a.c:(.text+0x1): undefined reference to `clFinish'\n")["findings"][0]
    assert finding["confidence"] == "likely"
    assert "the link command" in finding["evidence"][-1]["text"]


def test_standard_input_and_no_escapes_passed_on(project):
    process = project.start("explain", stdin=subprocess.PIPE)
    out, _ = process.communicate("\x1b]0;title\x07a.cu(1): error: \x1b[2J\x08oops\n")
    assert "oops" in out
    assert not set(out) & set("\x1b\x07\x08")


def test_a_cause_in_the_middle_of_a_long_log(project):
    noise = "".join(f"[{number}/99999] Building CXX object {number}.o\n" for number in range(20_000))
    assert ids(explain(project, noise + DEAD_ARCH + "x" * 1_000_000 + "\n" + noise)) == ["arch/removed"]


@pytest.mark.parametrize(("content", "message"), [(b"", "is empty"), (b"\x7fELF" + bytes(500), "is not text")])
def test_what_is_no_log(project, content, message):
    assert message in project.write({"log": content}).gpumake("explain", "log", status=2).err


def test_a_cut_off_log(project):
    assert "cut off" in project.write({"log": "make: *** [Makefile:2: app] Error 1\n"}).gpumake("explain", "log").out


def test_sarif(project):
    stage(project, "old-gencode-list")
    run = json.loads(project.gpumake("check", "--cuda", "13.0", "--format", "sarif", status=1).out)["runs"][0]
    assert run["tool"]["driver"]["rules"][0]["id"] == run["results"][0]["ruleId"] == "arch/removed"
    assert run["results"][0]["locations"][0]["physicalLocation"]["region"] == {"startLine": 6}


def test_silencing(project):
    project.write({"a.cu": "void f() { cudaThreadExit(); }\n"})
    project.gpumake("check", "--cuda", "13.0", status=1)
    project.gpumake("check", "--cuda", "13.0", "--ignore", "source/removed-thread-api")
    assert "source/removed-thread-api" in project.gpumake("check", "--ignore", "source/removed-tread-api", status=2).err
    project.edit("a.cu", "}", "}  // gpumake: ignore source/removed-thread-api")
    project.gpumake("check", "--cuda", "13.0")


def test_check_runs_nothing_and_ends_on_endless_files(project):
    project.write(
        {
            "Makefile": "include Makefile\nX := $(shell touch ran)\nY = $(Y)$(Y)\napp:\n\t./nvcc $(Y)\n\t$(MAKE)\n",
            "nvcc": "#!/bin/sh\ntouch ran\n",
            "sub/CMakeLists.txt": "function(f)\nf()\nf()\nendfunction()\nf()\nexecute_process(COMMAND touch ../ran)\n",
        }
    )
    (project.root / "nvcc").chmod(0o755)
    assert set(ids(report(project, "check"))) == {"project/not-read"}
    assert not (project.root / "ran").exists()


@needs_cuda
def test_a_failed_build_explains_itself(project):
    stage(project, "host-helper-in-kernel")
    assert "error[source/host-call-from-device]" in project.build(status=1).err


def test_a_folder_of_projects_is_no_project(project):
    project.write({"one/Makefile": "app:\n\tnvcc -arch=sm_20 a.cu\n"})
    assert explain(project, DEAD_ARCH)["findings"][0]["location"] is None
