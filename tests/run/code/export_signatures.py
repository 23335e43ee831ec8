"""usage: export_signatures.py FOLDER. Libraries whose kernels have every sort of signature and of output."""

import sys
from pathlib import Path

import tvm
from tvm import te, tirx
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def accumulate(x: T.Buffer((64,), "float32"), total: T.Buffer((64,), "float32")):
    for i in range(64):
        total[i] = total[i] + x[i]


@T.prim_func(s_tir=True)
def first_and_half(first: T.Buffer((64,), "float32"), x: T.Buffer((64,), "float32"), half: T.Buffer((64,), "float32")):
    for i in range(64):
        first[i] = x[i]
    for i in range(32):
        half[i] = x[i]


@T.prim_func(s_tir=True)
def swap_out(old: T.Buffer((64,), "float32"), copy: T.Buffer((64,), "float32")):
    for i in range(64):
        copy[i] = old[i]
        old[i] = T.float32(7)


@T.prim_func(s_tir=True)
def scatter(places: T.Buffer((500,), "int64"), counts: T.Buffer((3,), "float32")):
    for i in range(500):
        counts[places[i]] = counts[places[i]] + T.float32(1)


@T.prim_func(s_tir=True)
def relu_in_place(x: T.Buffer((64,), "float32")):
    for i in range(64):
        x[i] = T.max(x[i], T.float32(0))


def computed() -> dict[str, list]:
    n, factor = te.var("n", "int64"), te.var("factor", "float32")
    rows, twin = te.placeholder((n, 4), name="a.b"), te.placeholder((n * 2 + 1,), name="a.b")
    odd = te.compute((n // 2, tirx.max(n, 3)), lambda i, j: rows[i, 0] * twin[i] * factor, name="c, d: e")
    x, y = (te.placeholder((4096,), "int32", name=name) for name in "xy")
    unknown, lanes = te.placeholder((te.var("m"),), name="v"), te.placeholder((4,), "float32x4", name="v")
    flags = te.placeholder((2,), "float32", name="flags")
    return {
        "symbolic": [rows, twin, factor, odd],
        "divide": [x, y, te.compute((4096,), lambda i: x[i] // y[i], name="quotient")],
        "equals_its_fill": [flags, te.compute((1,), lambda i: (flags[0] >= 0).astype("int32"), name="one")],
        "unsized": [unknown, te.compute(unknown.shape, lambda i: unknown[i])],
        "lanes": [lanes, te.compute((4,), lambda i: lanes[i])],
    }


def export(functions: dict, path: Path, target: str = "llvm") -> None:
    named = {name: function.with_attr("global_symbol", name) for name, function in functions.items()}
    tirx.build(tvm.IRModule(named), target=target).export_library(str(path))


out = Path(sys.argv[1])
functions = {name: te.create_prim_func(tensors) for name, tensors in computed().items()}
functions |= {"accumulate": accumulate, "first_and_half": first_and_half, "swap_out": swap_out}
functions |= {"scatter": scatter, "relu_in_place": relu_in_place}
export(functions, out / "llvm.so")
# The linker keeps the shorter signature only as the end of the longer.
export({"add": accumulate, "fused_add": accumulate}, out / "c.so", "c")
with tvm.transform.PassContext(config={"tirx.disable_assert": True}):
    export({"accumulate": accumulate}, out / "bare.so")
