#!/usr/bin/env python3
"""Prints the counts of --engine count beside those of single-stepping and Callgrind, and its speed beside the latter.

All times are CPU time. "A call" is one call with the model of the caches; Callgrind's is half of the two that it makes.
"A run" is all that each tool does for a kernel. Ours makes six calls in two processes and checks each, to see that the
count repeats. Both leave out what the tool takes for an empty kernel with the same buffers.

It needs Valgrind and AVX2, and takes about a minute.
"""

import argparse
import array
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
STEPPED = ["plain", "library_calls", "jump_table", "function_pointers", "strings", "avx2", "avx512"]
SIZES = {
    "matmul_naive": 300,
    "matmul_rows": 512,
    "branches": 700,
    "libm": 700,
    "stream": 2048,
    "transpose": 2000,
    "stencil": 2000,
    "gather": 2048,
}
# A server's last cache holds all of these, so they are also run with a small one.
MEMORY_HEAVY = ["stream", "transpose", "stencil", "gather"]
KERNEL = """\
[[kernel]]
name = "{name}"
library = "kernels.so"
check = false
args = [
  {{ name = "x", type = "float32", shape = [{elements}], file = "x.bin" }},
  {{ name = "y", type = "float32", shape = [{elements}], role = "out" }},
]
"""


@dataclass
class Caches:
    """The first data cache and the last cache, as Callgrind takes them: bytes, ways and line."""

    first: str
    last: str
    env: dict[str, str] = field(default_factory=dict)  # that has bench-run take them for the machine's


@dataclass
class Counts:
    instructions: int
    l1_misses: int
    llc_misses: int
    seconds: float
    call_seconds: float = 0


def machine_caches() -> Caches:
    caches = []
    for folder in Path(f"/sys/devices/system/cpu/cpu{min(os.sched_getaffinity(0))}/cache").glob("index*"):
        names = ("type", "level", "size", "ways_of_associativity", "coherency_line_size")
        kind, level, size, ways, line = ((folder / name).read_text().strip() for name in names)
        if kind != "Instruction":
            lines = int(size.rstrip("K")) * 1024 // int(line)
            sets = 1 << ((lines // int(ways)).bit_length() - 1)  # both tools need a power of two
            caches.append((level, f"{lines // sets * sets * int(line)},{lines // sets},{line}"))
    return Caches(min(caches)[1], max(caches)[1])


def small_caches(last_bytes: int) -> Caches:
    topology = f"pack:1 l2:{os.cpu_count()}(size={last_bytes}) l1d:1(size=32768) core:1 pu:1"
    return Caches("32768,8,64", f"{last_bytes},8,64", {"HWLOC_SYNTHETIC": topology, "HWLOC_THISSYSTEM": "1"})


def prepare(folder: Path, names: list[str], size: int) -> Path:
    """Writes the kernels' library, their input and their suite into a new folder."""
    folder.mkdir()
    flags = ["-O3", "-mavx2", "-mno-fma", "-fno-tree-loop-distribute-patterns", f"-DN={size}", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, HERE / "kernels.c", "-lm", "-o", folder / "kernels.so"], check=True)
    draw = random.Random(1).random
    (folder / "x.bin").write_bytes(array.array("f", [draw() for _ in range(size * size)]).tobytes())
    (folder / "suite.toml").write_text("".join(KERNEL.format(name=name, elements=size * size) for name in names))
    return folder


def build_driver(folder: Path) -> Path:
    subprocess.run(["cc", "-O1", HERE / "driver.c", "-o", folder / "driver"], check=True)
    return folder / "driver"


def run_timed(command: list[str | Path], folder: Path, env: dict[str, str]) -> tuple[str, float]:
    """Its output, and the CPU seconds of all its processes."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stderr}")
    return done.stdout, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def by_callgrind(driver: Path, folder: Path, name: str, caches: Caches) -> Counts:
    options = ["--tool=callgrind", "--cache-sim=yes", "--skip-plt=no", f"--D1={caches.first}", f"--LL={caches.last}"]
    options += [f"--toggle-collect={name}", f"--zero-before={name}", "--callgrind-out-file=callgrind.out"]
    _, seconds = run_timed(["valgrind", *options, driver, "./kernels.so", name, "x.bin"], folder, {})
    lines = dict(line.partition(": ")[::2] for line in (folder / "callgrind.out").read_text().splitlines())
    events = dict(zip(lines["events"].split(), [*map(int, lines["totals"].split()), *[0] * 9], strict=False))
    return Counts(events["Ir"], events["D1mr"] + events["D1mw"], events["DLmr"] + events["DLmw"], seconds)


def by_bench_run(programs: Path, folder: Path, name: str, caches: Caches) -> Counts:
    options = ["--engine", "count", "--filter", f"*/{name}", "--json", "-", "--data", "data"]
    output, seconds = run_timed([programs / "bench-run", folder, *options], folder, caches.env)
    case: dict[str, Any] = json.loads(output)["cases"][0]
    if "llc_misses" not in case["metrics"]:
        sys.exit(f"{name} was not counted: {case.get('message') or case['absent']}")
    instructions, l1, llc = (int(case["metrics"][key]["value"]) for key in ("instructions", "l1_misses", "llc_misses"))
    return Counts(instructions, l1, llc, seconds, case["sampling"]["seconds"])


def beside(ours: int, theirs: int) -> str:
    off = "equal" if ours == theirs else f"{ours / theirs - 1:+.2%}" if theirs >= 1000 else f"{ours - theirs:+d}"
    return f"{ours:>11,} {off:>7}"


def print_stepping(programs: Path, folder: Path) -> None:
    """Borrows the tests' kernels, and their program that steps."""
    code, flags = ROOT / "tests/run/code", Path("/proc/cpuinfo").read_text().split()
    names = [name for name in STEPPED if name != "avx512" or "avx512bw" in flags]
    folder.mkdir()
    subprocess.run(["cc", "-O1", "-D_GNU_SOURCE", code / "step.c", "-o", folder / "step"], check=True)
    subprocess.run(
        ["cc", "-O2", "-shared", "-fPIC", code / "counted.c", "-lm", "-o", folder / "kernels.so"], check=True
    )
    (folder / "x.bin").write_bytes(array.array("f", [i * 7919 % 1009 / 64 for i in range(1024)]).tobytes())
    (folder / "suite.toml").write_text("".join(KERNEL.format(name=name, elements=1024) for name in names))
    print(f"{'kernel':<18}{'instructions':>12} against single-stepping")
    for name, steps in map(str.split, run_timed(["./step", "./kernels.so", *names], folder, {})[0].splitlines()):
        print(f"{name:<19}{beside(by_bench_run(programs, folder, name, machine_caches()).instructions, int(steps))}")
    if "avx512" not in names:
        print("avx512 was left out: this CPU lacks it.")


def print_row(programs: Path, driver: Path, folder: Path, caches: Caches) -> tuple[float, float]:
    """Returns how many times as fast as Callgrind a call is, and a run."""
    name = folder.name
    theirs, ours = by_callgrind(driver, folder, name, caches), by_bench_run(programs, folder, name, caches)
    theirs.seconds -= by_callgrind(driver, folder, "empty", caches).seconds
    ours.seconds -= by_bench_run(programs, folder, "empty", caches).seconds
    of_call, of_run = theirs.seconds / 2 / ours.call_seconds, theirs.seconds / ours.seconds
    print(
        f"{name:<13}{beside(ours.instructions, theirs.instructions)} {beside(ours.l1_misses, theirs.l1_misses)}",
        f"{beside(ours.llc_misses, theirs.llc_misses)} {theirs.seconds / 2:>8.3f} s {ours.call_seconds:>6.3f} s",
        f"{of_call:>6.1f}x {of_run:>6.1f}x",
        flush=True,
    )
    return of_call, of_run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "build/bin", help="the folder of bench-run")
    parser.add_argument("kernels", nargs="*", default=list(SIZES), help=", ".join(SIZES))
    options = parser.parse_args()
    programs, factors = options.bin.resolve(), []
    heavy = [name for name in options.kernels if name in MEMORY_HEAVY]
    with tempfile.TemporaryDirectory() as scratch:
        print_stepping(programs, Path(scratch, "stepped"))
        driver = build_driver(Path(scratch))
        folders = {name: prepare(Path(scratch, name), [name, "empty"], SIZES[name]) for name in options.kernels}
        for caches, names in [(machine_caches(), options.kernels), (small_caches(4 << 20), heavy)]:
            print(f"\nAgainst Callgrind, with caches of {caches.first} and {caches.last} (bytes, ways, line):")
            print(f"{'kernel':<12}{'instructions':>12}{'L1 misses':>20}{'LLC misses':>20}{'':9}", end="")
            print(f"{'Callgrind':>10}{'ours':>9}{'a call':>8}{'a run':>8}")
            factors += [print_row(programs, driver, folders[name], caches) for name in names]
    print()
    for what, each in zip(("A call", "A run"), zip(*factors, strict=True), strict=True):
        print(f"{what} is {statistics.median(each):.1f} times as fast as Callgrind's, and at least {min(each):.1f}.")


if __name__ == "__main__":
    main()
