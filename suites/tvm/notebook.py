"""The notebook's programs and schedules, in today's API."""

from tvm import s_tir, te, tirx
from tvm.runtime import Module

# A generic CPU, as in the notebook, so that the gain from blocking can be compared with the notebook's.
TARGET = "llvm"


def add_plain(n: int) -> Module:
    return tirx.build(vector_add(n).mod, target=TARGET)


def add_parallel(n: int) -> Module:
    schedule = vector_add(n)
    (i,) = schedule.get_loops("c")
    outer, middle, inner = schedule.split(i, [None, 4, 4])
    schedule.reorder(outer, inner, middle)
    schedule.parallel(outer)
    return tirx.build(schedule.mod, target=TARGET)


def matmul_plain(n: int) -> Module:
    return tirx.build(matmul(n).mod, target=TARGET)


def matmul_blocked(n: int, block: int) -> Module:
    schedule = matmul(n)
    i, j, k = schedule.get_loops("c")
    i_outer, i_inner = schedule.split(i, [None, block])
    j_outer, j_inner = schedule.split(j, [None, block])
    schedule.reorder(i_outer, j_outer, k, i_inner, j_inner)
    return tirx.build(schedule.mod, target=TARGET)


def vector_add(n: int) -> s_tir.Schedule:
    a = te.placeholder((n,), "float32", name="a")
    b = te.placeholder((n,), "float32", name="b")
    c = te.compute((n,), lambda i: a[i] + b[i], name="c")
    return s_tir.Schedule(te.create_prim_func([a, b, c]))


def matmul(n: int) -> s_tir.Schedule:
    a = te.placeholder((n, n), "float32", name="a")
    b = te.placeholder((n, n), "float32", name="b")
    k = te.reduce_axis((0, n), name="k")
    c = te.compute((n, n), lambda i, j: te.sum(a[i, k] * b[k, j], axis=k), name="c")
    return s_tir.Schedule(te.create_prim_func([a, b, c]))
