"""The arithmetic of suites/aie's kernels and layouts, on a CPU. tests/run/test_xrt_kind.py loads the suite itself."""

import ctypes
import itertools
import random
import runpy
import subprocess
from pathlib import Path

import pytest

SUITE = Path(__file__).resolve().parents[2] / "suites/aie"
KERNELS = runpy.run_path(SUITE / "kernels.py")


def load(path, source, *flags):
    command = ["cc", "-shared", "-fPIC", "-w", "-I", Path(__file__).parent / "code", *flags, SUITE / source, "-o", path]
    subprocess.run(command, check=True)
    return ctypes.CDLL(path)


def walk(items, loops):
    offsets = itertools.product(*(range(0, count * stride, stride) for count, stride in loops))
    return type(items)(*(items[sum(offset)] for offset in offsets))


@pytest.mark.parametrize(("name", "npu"), [*((name, "npu1") for name in KERNELS["SOURCES"]), ("matmul", "npu2")])
def test_a_kernels_first_invocation_agrees_with_the_reference(tmp_path, name, npu):
    source, draw = KERNELS["SOURCES"][name], random.Random(name)
    kernel = load(tmp_path / "kernel.so", source.file, *KERNELS["flags"](source, npu)).kernel
    reference = load(tmp_path / "reference.so", "reference.c")
    length = 64 * 64 if name == "matmul" else 1024
    buffer = (ctypes.c_int16 if source.bits == 16 else ctypes.c_int32) * (4 * length)
    a, b = (buffer(*draw.choices(range(-16, 16), k=length)) for _ in "ab")
    got, expected = buffer(), buffer()
    if name == "matmul":
        width = KERNELS["WIDTHS"][npu]
        kernel(walk(a, KERNELS["into_blocks"](4)), walk(b, KERNELS["into_blocks"](width)), got)
        got = walk(got, KERNELS["from_blocks"](width))
        reference.matmul_int16(a, b, expected)
    else:
        factor = ctypes.byref(ctypes.c_int32(3))
        kernel(a, factor, got, length)
        reference[f"scale_int{source.bits}"](a, factor, expected)
    assert any(expected) and got[:] == expected[:]
