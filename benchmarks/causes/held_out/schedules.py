"""The TVM kernels of this half. Each function gives the schedule of the base, or with `slow` that of the head."""

from typing import Any

from tvm import s_tir, te


def schedule_of(*tensors: Any) -> s_tir.Schedule:
    return s_tir.Schedule(te.create_prim_func(list(tensors)))


def tiled_conv(rows: int, taps: int, vectors: int, lanes: int = 8, padded_taps: int = 0) -> s_tir.Schedule:
    """Filters rows of 1536 elements, with so many vectors of accumulators."""
    x, w = te.placeholder((rows, 1664), name="x"), te.placeholder((128,), name="w")
    weights = te.compute((128,), lambda k: te.if_then_else(k < taps, w[k], 0.0), name="weights")
    r = te.reduce_axis((0, padded_taps or taps), name="k")
    y = te.compute((rows, 1536), lambda i, j: te.sum(x[i, j + r] * weights[r], axis=r), name="y")
    schedule = schedule_of(x, w, y)
    tile = schedule.cache_write("y", 0, "local")
    _, j, k = schedule.get_loops("y")
    outer, middle, inner = schedule.split(j, [None, vectors, lanes])
    schedule.reorder(outer, k, middle, inner)
    schedule.reverse_compute_at(tile, outer)
    schedule.unroll(middle)
    schedule.vectorize(inner)
    schedule.vectorize(schedule.split(schedule.get_loops(tile)[-1], [None, lanes])[1])
    return schedule


def with_init_apart(schedule: s_tir.Schedule) -> s_tir.Schedule:
    schedule.decompose_reduction("y", schedule.get_loops("y")[-3])
    return schedule


def conv_lanes(slow: bool) -> s_tir.Schedule:
    """The vectorised loop has 4 elements instead of 8."""
    return with_init_apart(tiled_conv(16, 64, 8, lanes=4 if slow else 8))


def conv_padded(slow: bool) -> s_tir.Schedule:
    """The 80 taps are padded with zeros to a power of two."""
    return with_init_apart(tiled_conv(16, 80, 8, padded_taps=128 if slow else 0))


def conv_unrolled(slow: bool) -> s_tir.Schedule:
    """The unrolled tile grows from 8 vectors to 48."""
    return with_init_apart(tiled_conv(16, 64, 48 if slow else 8))


def conv_batches(slow: bool) -> s_tir.Schedule:
    """The parallel loop has 3 long tasks for 2 threads instead of 48 short ones."""
    schedule = tiled_conv(96, 128, 8)
    schedule.parallel(schedule.split(schedule.get_loops("y")[0], [3 if slow else 48, None])[0])
    return with_init_apart(schedule)


def transpose(slow: bool) -> s_tir.Schedule:
    """Loses its blocking."""
    x = te.placeholder((1024, 1024), name="x")
    schedule = schedule_of(x, te.compute((1024, 1024), lambda i, j: x[j, i], name="y"))
    i, j = schedule.get_loops("y")
    i_outer, i_inner = schedule.split(i, [None, 16])
    j_outer, j_inner = schedule.split(j, [None, 8])
    if not slow:
        schedule.reorder(i_outer, j_outer, i_inner, j_inner)
    return schedule


def gelu(slow: bool) -> s_tir.Schedule:
    """A polynomial gives way to the C library's erf."""
    x = te.placeholder((65536,), name="x")

    def erf(v: Any) -> Any:
        return te.erf(v) if slow else v * (1.12838 + v * v * (-0.37613 + v * v * (0.11284 - v * v * 0.02687)))

    return schedule_of(x, te.compute((65536,), lambda i: 0.5 * x[i] * (1 + erf(x[i] * 0.70711)), name="y"))


def row_norms(slow: bool) -> s_tir.Schedule:
    """The reduction is factored into 8 partial sums instead of 32, which is one vector instead of four."""
    x = te.placeholder((4096,), name="x")
    r = te.reduce_axis((0, 2048), name="k")
    schedule = schedule_of(x, te.compute((256,), lambda i: te.sum(x[8 * i + r] * x[r], axis=r), name="y"))
    i, k = schedule.get_loops("y")
    partial = schedule.rfactor(schedule.split(k, [None, 8 if slow else 32])[1], 1)
    i, outer, lanes = schedule.get_loops(partial)
    schedule.reverse_compute_at("y", i)
    schedule.vectorize(lanes)
    schedule.decompose_reduction(partial, outer)
    return schedule


KERNELS = [conv_lanes, conv_padded, conv_unrolled, conv_batches, transpose, gelu, row_norms]
