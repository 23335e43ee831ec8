"""Builds what the trials run: each side's suite, Google Benchmark program and library, and the helper programs."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from cells import BASE_BLOCK, PEER_KERNELS, Cell

HERE = Path(__file__).resolve().parent
KERNELS = HERE / "kernels"
# What bench-run compiles these suites with, so that all tools time the same instructions.
FLAGS = ["-O3", "-fPIC", "-falign-functions=64", "-fno-semantic-interposition"]
SIDES = ("base", "head")

UNRELATED = """
/* Never called. It moves the kernel, as an unrelated edit would. */
float unrelated(const float *x, unsigned n) {
    float sum = 0;
    for (unsigned i = 0; i < n; i++) sum = sum * x[i] + x[n - i];
    return sum;
}
"""


def side_folder(work: Path, cell: Cell, side: str) -> Path:
    return work / cell.name.replace("/", "-") / side


def compile_with(*words: str | Path) -> None:
    subprocess.run(words, check=True)


def write_side(folder: Path, members: dict[str, int | str], further: str = "") -> None:
    shutil.copytree(KERNELS, folder, dirs_exist_ok=True)
    values = ", ".join(f".{name} = {value}" for name, value in members.items())
    (folder / "side.c").write_text(f'#include "work.h"\n\nstruct work work = {{{values}}};\n{further}')


def write_cell(work: Path, cell: Cell, units: int) -> None:
    base: dict[str, int | str] = {"units": units, "block": BASE_BLOCK}
    rare: dict[str, int | str] = {"rare": 100, "period": cell.period, "random": int(cell.random)}
    write_side(side_folder(work, cell, "base"), base | rare if cell.both_rare else base)
    write_side(side_folder(work, cell, "head"), base | rare | {"extra": cell.extra, "block": cell.block}, UNRELATED)


def build_helpers(work: Path) -> None:
    compile_with("cc", "-O2", HERE / "neighbour/main.c", "-o", work / "neighbour")
    compile_with("cc", "-O2", HERE / "bare/main.c", "-o", work / "bare")


def build_library(work: Path, cell: Cell) -> None:
    """The base's kernel, for the bare loop."""
    folder = side_folder(work, cell, "base")
    sources = [folder / "side.c", folder / cell.kernel / "kernel.c"]
    compile_with("cc", *FLAGS, "-fopenmp", "-shared", *sources, "-o", folder / "kernel.so")


def build_peers(work: Path, cells: list[Cell]) -> None:
    objects = [work / "peer.o"]
    compile_with("c++", "-std=c++17", "-O2", "-falign-functions=64", "-c", HERE / "peer.cc", "-o", objects[0])
    for kernel in (kernel for kernel in PEER_KERNELS if kernel != "empty"):
        objects.append(work / f"{kernel}.o")
        compile_with("cc", *FLAGS, "-fopenmp", "-c", KERNELS / kernel / "kernel.c", "-o", objects[-1])
    compile_with("cc", *FLAGS, "-shared", KERNELS / "empty/kernel.c", "-o", work / "libempty.so")
    libraries: list[str | Path] = [work / "libempty.so", "-lbenchmark", "-lstdc++", "-fopenmp"]
    for folder in (side_folder(work, cell, side) for cell in cells for side in SIDES):
        compile_with("cc", *FLAGS, folder / "side.c", *objects, *libraries, "-o", folder / "peer")


@contextmanager
def busy_neighbours(work: Path) -> Iterator[None]:
    """One on each CPU."""
    with ExitStack() as stack:
        for cpu in os.sched_getaffinity(0):
            command: list[str | Path] = ["taskset", "-c", str(cpu), work / "neighbour"]
            neighbour = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
            stack.callback(neighbour.kill)
            if not neighbour.stdout or not neighbour.stdout.readline():
                raise RuntimeError(f"the neighbour on CPU {cpu} did not start")
        yield
