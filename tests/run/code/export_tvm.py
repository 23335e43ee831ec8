"""Exports the functions that test_tvm_kind.py calls into a folder. One generator, since importing TVM is slow."""

import sys
from pathlib import Path

import numpy
import tvm
from tvm import te
from tvm.script import tirx as T

N = 1024


def add(dtype="float32"):
    a, b = (te.placeholder((N,), dtype, name=name) for name in "ab")
    return te.create_prim_func([a, b, te.compute((N,), lambda i: a[i] + b[i], name="c")])


def parallel_add():
    schedule = tvm.s_tir.Schedule(add())
    schedule.parallel(schedule.get_loops("c")[0])
    return schedule.mod["main"]


def staged_add():
    """Its temporary is too large for the stack, so it asks for a workspace."""
    a, b = (te.placeholder((N,), name=name) for name in "ab")
    backwards = te.compute((N,), lambda i: a[N - 1 - i])
    return te.create_prim_func([a, b, te.compute((N,), lambda i: backwards[N - 1 - i] + b[i], name="c")])


@T.prim_func(s_tir=True)
def pick(a: T.Buffer((N,), "float32"), index: T.int32, factor: T.float32) -> T.float32:
    return a[index] * factor


@T.prim_func(s_tir=True)
def call_out(a: T.Buffer((N,), "float32")):
    T.evaluate(T.call_packed("runtime.NumThreads"))


@T.prim_func(s_tir=True)
def call_nobody(a: T.Buffer((N,), "float32")):
    T.evaluate(T.call_packed("no.such.function"))


@T.prim_func(s_tir=True)
def masked(
    mask: T.Buffer((4,), "bool"),
    a: T.Buffer((4,), "float8_e4m3fn"),
    b: T.Buffer((4,), "float8_e5m2"),
    flag: T.bool,
    c: T.Buffer((4,), "float32"),
):
    for i in range(4):
        c[i] = T.if_then_else(mask[i] and flag, T.Cast("float32", a[i]), T.Cast("float32", b[i]))


@T.prim_func(s_tir=True)
def padded(a: T.Buffer((2, 2), "float32", strides=(5, 1)), c: T.Buffer((2, 2), "float32", strides=(1, 3))):
    for i, j in T.grid(2, 2):
        c[i, j] = a[i, j]


def export(path, target, **functions):
    named = {name: function.with_attr("global_symbol", name) for name, function in functions.items()}
    tvm.tirx.build(tvm.IRModule(named), target=target).export_library(str(path))


out = Path(sys.argv[1])
export(out / "llvm.so", "llvm", parallel=parallel_add(), staged=staged_add(), half=add("float16"), pick=pick)
export(out / "types.so", "llvm", masked=masked, padded=padded)
export(out / "c.so", "c", staged=staged_add())
export(out / "packed.so", "llvm", call_out=call_out, call_nobody=call_nobody)
a, b = numpy.random.default_rng(1).normal(size=(2, N)).astype("float16")
mask, chosen = numpy.array([True, False, False, True]), numpy.array([448, -57344, -57344, 448], "float32")
for name, array in {"a": a, "b": b, "c": a + b, "mask": mask, "chosen": chosen}.items():
    numpy.save(out / name, array)
