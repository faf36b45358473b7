"""gpumake as CMake's CUDA launcher, beside plain nvcc, nvcc -t0, sccache and ccache."""

import argparse
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field

from checkouts import EDITS, STAGES, Checkout, checkout_of, cmake_configure

BUILD = ["ninja", "-C", "../cmake"]
CACHES = ["ccache", "sccache", "gpumake"]
# The slowest first, so that builds that run side by side end together.
TOOLS = ["ccache", "nvcc", "sccache", "nvcc -t0", "gpumake"]
MOST_CACHED_ROUNDS = 60


@dataclass
class Entry:
    """One tool's builds of one workload."""

    workload: str
    archs: str
    tool: str
    checkout: Checkout
    seconds: dict[str, float] = field(default_factory=dict)

    def note(self, stage: str, seconds: float) -> None:
        self.seconds[stage] = seconds
        sys.stderr.write(f"{self.workload} {self.archs} {stage} {self.tool}: {seconds:.3f} s\n")


def prepare(entry: Entry, gpumake: str, cleanup: ExitStack) -> None:
    checkout, scratch = entry.checkout, entry.checkout.root.parent
    checkout.env |= {
        "CCACHE_DIR": f"{scratch}/ccache",
        "SCCACHE_DIR": f"{scratch}/sccache",
        "SCCACHE_IDLE_TIMEOUT": "0",
        "SCCACHE_SERVER_UDS": f"{scratch}/socket",
    }
    if entry.tool == "sccache":
        subprocess.run(
            ["sccache", "--start-server"],
            check=True,
            env=checkout.env,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        cleanup.callback(subprocess.run, ["sccache", "--stop-server"], env=checkout.env, capture_output=True)
    launcher = gpumake if entry.tool == "gpumake" else entry.tool if entry.tool in CACHES else ""
    flags = "-t0" if entry.tool == "nvcc -t0" else ""
    checkout.run(
        cmake_configure(entry.archs, f"-DCMAKE_CUDA_COMPILER_LAUNCHER={launcher}", f"-DCMAKE_CUDA_FLAGS={flags}")
    )


def time_edits(entry: Entry) -> None:
    program = entry.checkout.root / "../cmake" / entry.workload
    entry.note("cold", entry.checkout.time(BUILD))
    for stage in EDITS:
        before = program.read_bytes()
        entry.checkout.edit(stage)
        entry.note(stage, entry.checkout.time(BUILD))
        if program.read_bytes() == before:
            sys.exit(f"with {entry.tool}, the {stage} edit did not reach {entry.workload}")


def time_cached(row: list[Entry], seconds_each: float) -> None:
    """In turns, so that each tool meets the same load. The fastest run counts, since most of each is the same links."""
    samples: dict[str, list[float]] = {entry.tool: [] for entry in row}
    for _ in range(MOST_CACHED_ROUNDS):
        for entry in row:
            if sum(samples[entry.tool]) < seconds_each:
                entry.checkout.run([*BUILD, "clean"])
                samples[entry.tool].append(entry.checkout.time(BUILD))
    for entry in row:
        entry.note("cached", min(samples[entry.tool]))


def launchers(options: argparse.Namespace) -> None:
    tools = [tool for tool in options.tools if tool == "gpumake" or shutil.which(tool.split()[0])]
    for tool in set(options.tools) - set(tools):
        print(f"launchers: without {tool}, which is not on PATH")
    with ExitStack() as cleanup, ThreadPoolExecutor(options.side_by_side) as pool:
        rows = [
            [Entry(name, archs, tool, cleanup.enter_context(checkout_of(name))) for tool in tools]
            for archs in options.launcher_archs
            for name in options.workloads
        ]

        def measure(entry: Entry) -> None:
            prepare(entry, str(options.gpumake), cleanup)
            time_edits(entry)

        list(pool.map(measure, [entry for row in rows for entry in row]))
        # These differ by milliseconds, so nothing runs beside them.
        for row in rows:
            time_cached([entry for entry in row if entry.tool in CACHES], options.cached_seconds)

    print(f"| Workload | Architectures | Build | {' | '.join(tools)} |\n|{'---|' * (3 + len(tools))}")
    for row in rows:
        for stage in [*STAGES, "cached"]:
            cells = [f"{entry.seconds[stage]:.3f}" if stage in entry.seconds else "" for entry in row]
            print(f"| {row[0].workload} | {row[0].archs} | {stage} | {' | '.join(cells)} |")
