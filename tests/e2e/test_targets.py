"""What a folder's sources amount to. Host code is enough to show it, and quick."""

import json
import shutil
import subprocess

import pytest
from conftest import Project
from machine import output_of
from snippets import host_program


def programs(project):
    return sorted(path.name for path in project.out.iterdir() if path.is_file() and path.stat().st_mode & 0o100)


def test_run_passes_arguments_folder_and_exit_status(project):
    project.write(
        {
            "sub/echo.c": """
        #include <stdio.h>
        int main(int n, char** v) { printf("%s|%s|%d", v[1], v[2], fopen("here", "r") != 0); return 7; }
    """,
            "here": "",
        }
    )
    assert project.gpumake("run", "sub", "--", "a b", "--help", status=7).out == "a b|--help|1"


def test_a_program_for_each_main_with_only_the_files_it_needs(project):
    project.write({f"p{i}.cpp": host_program(f"{i} + one()", "int one();") for i in range(39)})
    project.write({"one.cpp": "int one() { return 1; }", "spare.cpp": "int spare() { return does_not_compile; }"})
    result = project.build()
    assert len(programs(project)) == 39
    assert output_of(project.out / "p38") == "39\n"
    assert result.ran("compile one.cpp") == ["compile one.cpp"]
    assert "no target uses spare.cpp" in result.err


def test_names_come_from_files_and_project_folders(project):
    sources = ["src/main.c", "tools/viewer/src/main.c", "a/test.c", "b/test.c", "sum.c", "sum.cpp"]
    project.write(dict.fromkeys(sources, host_program("1"))).build()
    assert programs(project) == ["a-test", "b-test", "demo", "sum-c", "sum-cpp", "viewer"]


def test_each_sub_project_takes_its_own_helper_and_header(project):
    for name, value in [("one", 1), ("two", 2)]:
        project.write(
            {
                f"{name}/main.cpp": host_program("value() + OFFSET", '#include "lib.h"'),
                f"{name}/include/lib.h": f"int value();\n#define OFFSET {value}0\n",
                f"{name}/lib.cpp": f"int value() {{ return {value}; }}",
            }
        )
    assert [project.run("--bin", name) for name in ("one", "two")] == ["11\n", "22\n"]


def test_run_asks_which_program_before_building(project):
    project.write({"alpha.c": host_program("1"), "beta.c": "int main() { broken }"})
    assert "gpumake run --bin alpha" in project.gpumake("run", status=2).err
    assert "did you mean `alpha`?" in project.gpumake("run", "--bin", "alpah", status=2).err
    assert project.run("--bin", "alpha") == "1\n"
    assert project.run("alpha.c") == "1\n"


def test_one_broken_program_does_not_stop_the_others_and_leaves_no_old_binary(project):
    project.write({"good.c": host_program("1"), "bad.c": host_program("2")}).build()
    project.write({"good.c": host_program("3"), "bad.c": host_program("oops")})
    assert "failed: bad" in project.build(status=1).err
    assert programs(project) == ["good"]
    assert output_of(project.out / "good") == "3\n"


def test_an_included_source_is_not_compiled_alone(project):
    project.write({"main.cpp": host_program("f()", '#include "impl.cpp"'), "impl.cpp": "int f() { return 4; }"})
    assert not project.build().ran("compile impl.cpp")
    assert project.run() == "4\n"


def test_objects_correct_what_the_tokens_said_about_main(project):
    project.write(
        {
            "made.c": '#include <stdio.h>\nint f(void);\n#define ENTRY int main(void)\nENTRY { printf("%d", f()); }',
            "hidden.c": "int f(void) { return 5; }\n#if 2 * 2 == 5\nint main(void) {}\n#endif\n",
        }
    )
    assert project.run() == "5"
    assert programs(project) == ["made"]


def test_a_definition_that_a_macro_pastes_is_found(project):
    project.write(
        {
            "main.c": host_program("get_x()", "int get_x(void);"),
            "getters.c": "#define getter(n) int get_##n(void) { return 6; }\ngetter(x)\n",
            "stray.c": "this does not compile",
        }
    )
    result = project.gpumake("run")
    assert result.out == "6\n"
    assert "error" not in result.err


def test_a_file_that_registers_itself_is_linked(project):
    project.write(
        {
            "main.cpp": host_program("count", "int count;"),
            "plugin.cpp": "extern int count;\nstatic int add() { return count += 8; }\nstatic int added = add();",
        }
    )
    assert project.run() == "8\n"


def test_c_beside_cpp_openmp_threads_and_standards(project):
    project.write(
        {
            "main.cpp": host_program(
                "from_c() + cores() + newer() + older()",
                'extern "C" int from_c(); int cores(); int newer(); int older();',
            ),
            "plain.c": "#include <math.h>\nint from_c(void) { volatile double class = 1; return sqrt(class); }",
            "cores.cpp": "int cores() { int n = 0;\n#pragma omp parallel num_threads(3) reduction(+:n)\n n += 10;\n return n; }",
            "newer.cpp": '#include "spans.h"\n#include <thread>\n'
            "int newer() { int a[] = {0}; std::thread([&] { a[0] = 100; }).join(); return first(a); }",
            "spans.h": "#include <span>\ninline int first(std::span<int> s) { return s[0]; }",
            "older.cpp": "int older() throw(int);\nint older() throw(int) { return 1000; }",
        }
    )
    assert project.run() == "1131\n"


def test_a_project_header_does_not_hide_the_systems(project):
    project.write(
        {
            "main.c": host_program('strlen("abc") + EXTRA', '#include <string.h>\n#include "extra.h"'),
            "util/extra.h": "#define EXTRA 1",
            "util/string.h": "#error not the system's",
        }
    )
    assert project.run() == "4\n"


@pytest.mark.parametrize(("options", "library"), [([], "libdemo.a"), (["--shared"], "libdemo.so")])
def test_no_main_makes_a_library(project, options, library):
    project.write({"a.c": "int a(void) { return 1; }", "b/a.c": "int b(void) { return 2; }"}).build(*options)
    user = project.scratch / "user.c"
    user.write_text(host_program("a() + b()", "int a(void), b(void);"))
    output_of("gcc", user, project.out / library, f"-Wl,-rpath,{project.out}", "-o", project.scratch / "user")
    assert output_of(project.scratch / "user") == "3\n"
    assert "no program to run" in project.gpumake("run", *options, status=2).err


def test_vendored_and_generated_programs_are_not_targets(project):
    project.write(
        {
            "main.c": host_program("helper()", "int helper(void);"),
            "third_party/lib/helper.c": "int helper(void) { return 9; }",
            "third_party/lib/test.c": host_program("0"),
            "release/CMakeCache.txt": "",
            "release/id.c": host_program("0"),
        }
    )
    (project.root / "loop").symlink_to(project.root)
    assert project.run() == "9\n"
    assert programs(project) == ["demo"]


def test_the_output_folder_ignores_itself_and_sources_are_untouched(project):
    project.write({"main.c": host_program("1")})
    output_of("git", "init", "-q", cwd=project.root)
    before = (project.root / "main.c").stat()
    project.build()
    assert output_of("git", "status", "--porcelain", cwd=project.root) == "?? main.c\n"
    assert (project.root / "main.c").stat().st_ctime_ns == before.st_ctime_ns


def test_someone_elses_build_folder_is_left_alone(project):
    project.write({"main.c": host_program("1"), "build/notes.txt": "mine"})
    assert "gpumake-build/demo" in project.build().err
    assert [path.name for path in project.out.iterdir()] == ["notes.txt"]
    assert "did not make" in project.build("--out", "build", status=2).err


def test_a_removed_program_leaves_the_output_folder(project):
    project.write({"a.c": host_program("1"), "b.c": host_program("2")}).build()
    (project.root / "b.c").unlink()
    project.build()
    assert programs(project) == ["a"]


def test_config_overrides_guesses(project):
    project.write(
        {
            "main.c": host_program("speed() + BASE + EXTRA", "int speed(void);"),
            "fast.c": "int speed(void) { return 100; }",
            "slow.c": "int speed(void) { return 200; }",
            "old/main.c": "int main() { broken }",
            "gpumake.toml": """
            version = 1
            defines = ["BASE=10"]
            exclude = ["old"]
            [target.quick]
            sources = ["main.c", "f*.c"]
            c_flags = ["-DEXTRA=1"]
            [target.steady]
            sources = ["main.c", "slow.c"]
            defines = ["EXTRA=2"]
        """,
        }
    ).build()
    assert {name: output_of(project.out / name) for name in programs(project)} == {"quick": "111\n", "steady": "212\n"}


def test_a_changed_library_is_linked_again(project):
    outside = Project(project.scratch, "mylib").write({"f.c": "int f(void) { return 1; }"})
    outside.build()
    project.write({"main.c": host_program("f()", "int f(void);")})
    options = ["-L", outside.out, "-l", "mylib"]
    assert project.run(*options) == "1\n"
    outside.write({"f.c": "int f(void) { return 2; }"}).build()
    assert project.run(*options) == "2\n"


@pytest.mark.skipif(not shutil.which("clangd"), reason="no clangd")
@pytest.mark.parametrize(
    "source",
    ["main.cpp", pytest.param("main.cu", marks=pytest.mark.skipif(not shutil.which("nvcc"), reason="no nvcc"))],
)
def test_clangd_accepts_the_compile_commands(project, source):
    kernel = (
        "__global__ void k(int* p) { p[threadIdx.x] = N; }\nvoid f() { k<<<1, 1>>>(nullptr); }"
        if source.endswith(".cu")
        else ""
    )
    project.write(
        {
            source: host_program("std::vector<int>(N + M).size()", f'#include <vector>\n#include "n.h"\n{kernel}'),
            "include/n.h": "#define N 3",
        }
    ).build("-DM=1")
    assert [entry["file"] for entry in json.loads((project.out / "compile_commands.json").read_text())] == [source]
    checked = subprocess.run(
        ["clangd", f"--check={source}", "--check-lines=1"], cwd=project.root, capture_output=True, text=True
    )
    assert "0 errors" in checked.stderr, checked.stderr


def test_a_broken_file_stops_only_a_program_that_may_need_it(project):
    declarations = "int solve(void); int step(void);"
    broken = "int step(void) { return absent; }"
    project.write(
        {
            "main.c": host_program("solve()", declarations),
            "solve.c": "static int step(void) { return 1; }\nint solve(void) { return step(); }",
            "old.c": broken,
        }
    )
    result = project.gpumake("run")
    assert result.out == "1\n"
    assert "old.c does not compile, but demo needs nothing from it" in result.err
    project.gpumake("build", "main.c", "solve.c", "old.c", status=1)
    # Another version of what it uses, also behind a mistake that hides the definition.
    for version in ["int solve(void) { return absent; }", "{ int solve(void) { return 2; }"]:
        project.write({"old.c": "int step(void) { return 0; }\n" + version}).build(status=1)
    project.write({"old.c": broken})
    failed = project.write({"main.c": host_program("step()", declarations)}).build(status=1)
    assert "undefined" not in failed.err


@pytest.mark.parametrize("start", ["#include <vector>", "namespace parts {}"])
def test_a_c_file_that_has_cxx_in_it_is_built_as_cxx(project, start):
    project.write(
        {
            "part.h": f"{start}\nint part();\n",
            "part.c": "#include \"part.h\"\nint part() { return sizeof('a'); }\n",
            "plain.c": "int plain(void) { return sizeof('a'); }\n",
            "main.cpp": host_program("10 * part() + plain()", '#include "part.h"\nextern "C" int plain();'),
        }
    )
    result = project.gpumake("run")
    assert result.out == "14\n"
    assert "part.c has C++ in it" in result.err
    assert "LANGUAGE CXX" in project.gpumake("export", "cmake", "--print").out


def test_files_for_windows_are_left_out(project):
    guarded = "#ifdef _WIN32\n#define ON_WINDOWS\n#endif\n#ifdef ON_WINDOWS\n#include <windows.h>\n#endif\n"
    project.write(
        {
            "main.c": host_program("ticks() + won()", guarded + "int ticks(void); int won(void);"),
            "win.c": "int won(void) { return 10; }",
            "timer_posix.c": "int ticks(void) { return 1; }",
            "timer_win32.c": "#include <Windows.h>\nint ticks(void) { return 2; }",
            "win/main.c": "#include <windows.h>\nHWND window;\nint main() {}",
        }
    )
    result = project.gpumake("run")
    assert result.out == "11\n"
    assert "no target uses timer_win32.c and win/main.c" in result.err
    assert "windows.h" in project.build("win", status=1).err
