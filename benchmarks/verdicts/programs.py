"""Builds what the trials run: the suites and the Google Benchmark program of each side, and the neighbour."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent
KERNELS = HERE / "kernels"
# What bench-run compiles these suites with, so that both tools time the same instructions.
FLAGS = ["-O3", "-fPIC", "-falign-functions=64", "-fno-semantic-interposition"]

HEAD_SIDE = """\
const unsigned extra_units = %d;

/* Never called. It moves the kernel, as an unrelated edit would. */
float unrelated(const float *x, unsigned n) {
    float sum = 0;
    for (unsigned i = 0; i < n; i++) sum = sum * x[i] + x[n - i];
    return sum;
}
"""


def side_folder(work: Path, extra: int | None) -> Path:
    """The base's for None. It holds a suite for each kernel, and the program `peer`."""
    return work / ("base" if extra is None else f"head-{extra}")


def compile_with(*words: str | Path) -> None:
    subprocess.run(words, check=True)


def build(work: Path, extras: Iterable[int]) -> None:
    objects = [work / "peer.o"]
    compile_with("c++", "-std=c++17", "-O2", "-falign-functions=64", "-c", HERE / "peer.cc", "-o", objects[0])
    for kernel in ("compute", "gather", "stream", "threads"):
        objects.append(work / f"{kernel}.o")
        compile_with("cc", *FLAGS, "-fopenmp", "-c", KERNELS / kernel / "kernel.c", "-o", objects[-1])
    compile_with("cc", *FLAGS, "-shared", KERNELS / "empty/kernel.c", "-o", work / "libempty.so")
    compile_with("cc", "-O2", HERE / "neighbour/main.c", "-o", work / "neighbour")
    for extra in (None, *extras):
        folder = side_folder(work, extra)
        shutil.copytree(KERNELS, folder, dirs_exist_ok=True)
        if extra is not None:
            (folder / "side.c").write_text(HEAD_SIDE % extra)
        libraries: list[str | Path] = [work / "libempty.so", "-lbenchmark", "-lstdc++", "-fopenmp"]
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
