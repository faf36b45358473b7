"""Reproduces the figures in docs/benchmarks.md."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from checkouts import EDITS, HERE, STAGES, WORKLOADS, Command, checkout_of, cmake_configure
from launchers import TOOLS, launchers

WAYS = ["build", "watch", "watch-fast"]


def time_stages(name: str, configure: list[Command], build: Command, program: str) -> list[float]:
    with checkout_of(name) as checkout:
        seconds = [checkout.time(*configure, build)]
        for stage in EDITS:
            before = (checkout.root / program).read_bytes()
            checkout.edit(stage)
            seconds.append(checkout.time(build))
            if (checkout.root / program).read_bytes() == before:
                sys.exit(f"the {stage} edit did not reach {program}")
        return seconds


def time_watched_stages(name: str, watch: Command, program: str) -> list[float]:
    """Each edit is saved when `watch` is ready, and timed until it has built."""
    with checkout_of(name) as checkout:
        start = time.perf_counter()
        with subprocess.Popen(
            watch, cwd=checkout.root, env=checkout.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as watcher:

            def wait_for(wanted: str) -> float:
                event = next((each for each in map(json.loads, watcher.stdout or ()) if each["event"] == wanted), None)
                if event is None or not event.get("ok", True):
                    sys.exit(f"failed: {watch}")
                return time.perf_counter() - start

            try:
                seconds = [wait_for("built")]
                print(f"{name:6} ready {wait_for('ready') - seconds[0]:.1f} s after its first build", flush=True)
                for stage in EDITS:
                    before = (checkout.root / program).read_bytes()
                    checkout.edit(stage)
                    start = time.perf_counter()
                    seconds.append(wait_for("built"))
                    if (checkout.root / program).read_bytes() == before:
                        sys.exit(f"the {stage} edit did not reach {program}")
                    wait_for("ready")
                return seconds
            finally:
                watcher.terminate()


def time_way(way: str, name: str, options: argparse.Namespace) -> list[float]:
    if way == "CMake":
        configure = cmake_configure(options.arch, f"-DCMAKE_CUDA_FLAGS={options.nvcc_flags}")
        return time_stages(name, [configure], ["ninja", "-C", "../cmake"], f"../cmake/{name}")
    common = ["--arch", options.arch, "--out", "build", "--profile", "fast" if way == "watch-fast" else "release"]
    if way == "build":
        return time_stages(name, [], [options.gpumake, "build", *common], f"build/{name}")
    return time_watched_stages(name, [options.gpumake, "watch", "--format=json", *common], f"build/{name}")


def builds(options: argparse.Namespace) -> None:
    ratios: dict[str, list[list[float]]] = {way: [[] for _ in STAGES] for way in options.ways}
    for name in options.workloads:
        rounds = [
            {way: time_way(way, name, options) for way in ["CMake", *options.ways]} for _ in range(options.rounds)
        ]
        for i, stage in enumerate(STAGES):
            seconds = {way: statistics.median(each[way][i] for each in rounds) for way in rounds[0]}
            line = f"{name:6} {stage:7} CMake {seconds['CMake']:5.2f} s"
            for way in options.ways:
                ratios[way][i].append(seconds["CMake"] / seconds[way])
                line += f"  {way} {seconds[way]:5.2f} s {ratios[way][i][-1]:5.2f}x"
            print(line, flush=True)
    for way, (cold, device, host) in ratios.items():
        means = f"cold {statistics.geometric_mean(cold):.2f}x, edits {statistics.geometric_mean(device + host):.2f}x"
        print(f"{len(os.sched_getaffinity(0))} cores, --arch {options.arch}, {way}: {means}")


def idle(options: argparse.Namespace) -> None:
    for name in ("swarm", "2000-files"):
        with checkout_of(name) as checkout:
            if name != "swarm":
                write_many_files(checkout.root, 2000)
            build = [options.gpumake, "build"]
            megabytes = checkout.peak_megabytes(build)
            seconds = statistics.median(checkout.time(build) for _ in range(21))
            print(
                f"{name}: nothing to do in {1000 * seconds:.1f} ms; peak in the cold build {megabytes:.0f} MB",
                flush=True,
            )


def write_many_files(root: Path, count: int) -> None:
    """Half sources, each calling the next, and half headers."""
    for i in range(count // 2):
        folder = root / f"part{i % 40}"
        folder.mkdir(exist_ok=True)
        (folder / f"f{i}.h").write_text(f"int f{i}(void);\n")
        rest = f"f{i + 1}()" if i + 1 < count // 2 else "0"
        includes = f'#include <stdio.h>\n#include "f{min(i + 1, count // 2 - 1)}.h"\n'
        (folder / f"f{i}.c").write_text(f"{includes}int f{i}(void) {{ return 1 + {rest}; }}\n")
    (root / "main.c").write_text('#include "f0.h"\nint main(void) { return f0() == 0; }\n')


def time_fresh_build(name: str, options: argparse.Namespace, is_observed: bool) -> tuple[float, float]:
    """Seconds in the build, and those that `fix` takes for itself after it."""
    with checkout_of(name) as checkout:
        command = f"cmake -B build -GNinja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CUDA_ARCHITECTURES={options.arch}"
        command += " && ninja -C build"
        if name == "small-files":
            write_many_files(checkout.root, 1000)
            objects = " ".join(str(path.relative_to(checkout.root))[:-1] + "o" for path in checkout.root.rglob("*.c"))
            folders = " ".join(f"-I{path.name}" for path in checkout.root.glob("part*"))
            (checkout.root / "Makefile").write_text(f"CFLAGS = -O2 {folders}\napp: {objects}\n\tcc $^ -o $@\n")
            command = f"make -j{len(os.sched_getaffinity(0))}"
        if not is_observed:
            return checkout.time(["sh", "-c", command]), 0
        start = time.perf_counter()
        report = json.loads(checkout.run([options.gpumake, "fix", "--format=json", "--", "sh", "-c", command]))
        if report["builds"] != 1 or not report["observed"]:
            sys.exit(f"{name} was not observed in one build")
        return time.perf_counter() - start - report["own_seconds"], report["own_seconds"]


def observing(options: argparse.Namespace) -> None:
    """The two take turns, and the fastest of each counts: the difference is smaller than the noise of one run."""
    wants_all = len(options.workloads) == len(WORKLOADS)
    for name in [*options.workloads, "small-files"] if wants_all else options.workloads:
        plain, observed = [], []
        for _ in range(max(3, options.rounds)):
            plain.append(time_fresh_build(name, options, is_observed=False)[0])
            observed.append(time_fresh_build(name, options, is_observed=True))
        seconds, own = min(observed)
        print(
            f"{name:11} plain {min(plain):5.2f} s  observed {seconds:5.2f} s  {seconds / min(plain) - 1:+.1%}"
            f"  and {own:.2f} s to judge it",
            flush=True,
        )


def kernels(options: argparse.Namespace) -> None:
    if not Path("/dev/nvidiactl").exists():
        print("kernels: skipped, since there is no GPU")
        return
    with checkout_of("swarm") as checkout:
        sources = sorted((checkout.root / "src").iterdir())
        one_file = checkout.root.parent / "one_file.cu"
        one_file.write_text("".join(f'#include "{source}"\n' for source in sources))
        nvcc = ["nvcc", "-O3", "-arch=native", "-Iinclude"]
        ways: dict[str, tuple[Command, str]] = {
            "gpumake": ([options.gpumake, "build"], "build/swarm"),
            "gpumake, fast": ([options.gpumake, "build", "--profile", "fast"], "build/profile-fast/swarm"),
            "one file": ([*nvcc, one_file, "-o", "../one_file"], "../one_file"),
            "plain -rdc": ([*nvcc, "-rdc=true", *sources, "-o", "../rdc"], "../rdc"),
        }
        for way, (build, program) in ways.items():
            checkout.run(build)
            steps = [float(checkout.run([checkout.root / program]).split()[-1]) for _ in range(5)]
            print(f"swarm, {way}: {statistics.median(steps):.2f} ms a step", flush=True)


def reader(options: argparse.Namespace) -> None:
    toolkit = Path(shutil.which("nvcc") or "nvcc").resolve().parents[1]
    library = max(toolkit.glob("lib*/*.so.*"), key=lambda path: path.stat().st_size)
    with checkout_of("reader") as checkout:
        seconds = statistics.median(
            checkout.time([options.gpumake, "doctor", library, "--gpu", "H100"]) for _ in range(5)
        )
    print(f"doctor {library.name}, {library.stat().st_size / 1e6:.0f} MB: {1000 * seconds:.0f} ms")


BENCHMARKS = {benchmark.__name__: benchmark for benchmark in (builds, launchers, idle, observing, kernels, reader)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(BENCHMARKS)} (default: all)")
    parser.add_argument("--gpumake", type=lambda path: Path(path).resolve(), default=HERE.parent / "build/gpumake")
    parser.add_argument("--arch", default="90")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--ways", nargs="+", default=WAYS, choices=WAYS, help="for `builds`")
    parser.add_argument("--nvcc-flags", default="", help="for the CMake build, as in --nvcc-flags=-t0")
    parser.add_argument("--launcher-archs", nargs="+", default=["80,86,89,90", "90"], metavar="LIST")
    parser.add_argument("--workloads", nargs="+", default=[path.name for path in WORKLOADS], metavar="NAME")
    parser.add_argument("--tools", nargs="+", default=TOOLS, choices=TOOLS, help="for `launchers`")
    parser.add_argument("--side-by-side", type=int, default=1, metavar="N", help="builds at once, for `launchers`")
    parser.add_argument("--cached-seconds", type=float, default=60, metavar="S", help="for each tool's cached builds")
    options = parser.parse_args()
    if unknown := set(options.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {unknown.pop()}")
    if not shutil.which("nvcc"):
        parser.error("the benchmarks need nvcc on PATH")
    for name in options.names or BENCHMARKS:
        BENCHMARKS[name](options)


if __name__ == "__main__":
    main()
