"""The TVM kernels of this half. Each function gives the schedule of the base, or with `slow` that of the head."""

from typing import Any

from tvm import s_tir, te


def schedule_of(*tensors: Any) -> s_tir.Schedule:
    return s_tir.Schedule(te.create_prim_func(list(tensors)))


def tiled_matmul(m: int, n: int, depth: int, rows: int, columns: int) -> tuple[s_tir.Schedule, Any, Any]:
    """Accumulates a tile of `rows` by `columns` in vectors of 8. Also gives the two loops over tiles."""
    a, b = te.placeholder((m, depth), name="a"), te.placeholder((depth, n), name="b")
    r = te.reduce_axis((0, depth), name="k")
    schedule = schedule_of(a, b, te.compute((m, n), lambda i, j: te.sum(a[i, r] * b[r, j], axis=r), name="c"))
    tile = schedule.cache_write("c", 0, "local")
    i, j, k = schedule.get_loops("c")
    i_outer, i_inner = schedule.split(i, [None, rows])
    j_outer, j_middle, j_inner = schedule.split(j, [None, columns // 8, 8])
    schedule.reorder(i_outer, j_outer, k, i_inner, j_middle, j_inner)
    schedule.reverse_compute_at(tile, j_outer)
    schedule.unroll(i_inner)
    schedule.unroll(j_middle)
    schedule.vectorize(j_inner)
    schedule.vectorize(schedule.split(schedule.get_loops(tile)[-1], [None, 8])[1])
    return schedule, i_outer, j_outer


def with_init_apart(schedule: s_tir.Schedule) -> s_tir.Schedule:
    schedule.decompose_reduction("c", schedule.get_loops("c")[2])
    return schedule


def lost_vectorize(slow: bool) -> s_tir.Schedule:
    """The tile's 8 lanes lose their vectorize, and become a loop around the reduction."""
    a, b = te.placeholder((384, 96), name="a"), te.placeholder((96, 48), name="b")
    r = te.reduce_axis((0, 96), name="k")
    schedule = schedule_of(a, b, te.compute((384, 48), lambda i, j: te.sum(a[i, r] * b[r, j], axis=r), name="c"))
    i, j, k = schedule.get_loops("c")
    i_outer, i_inner = schedule.split(i, [None, 8])
    j_outer, j_inner = schedule.split(j, [None, 8])
    schedule.reorder(i_outer, j_outer, *((j_inner, k, i_inner) if slow else (k, i_inner, j_inner)))
    schedule.unroll(i_inner)
    if not slow:
        schedule.vectorize(j_inner)
    schedule.decompose_reduction("c", k)
    return schedule


def box_filter(slow: bool) -> s_tir.Schedule:
    """The first stage is computed for each row of the second instead of for each 16, so three times over."""
    x = te.placeholder((386, 264), name="x")
    across = te.compute((386, 256), lambda i, j: x[i, j] + x[i, j + 1] + x[i, j + 2] + x[i, j + 3], name="across")
    y = te.compute((384, 256), lambda i, j: across[i, j] + across[i + 1, j] + across[i + 2, j], name="y")
    schedule = schedule_of(x, y)
    outer, inner = schedule.split(schedule.get_loops("y")[0], [None, 16])
    schedule.compute_at("across", inner if slow else outer)
    for block in ("across", "y"):
        schedule.vectorize(schedule.split(schedule.get_loops(block)[-1], [None, 8])[1])
    return schedule


def wide_matmul(slow: bool) -> s_tir.Schedule:
    """The loops over tiles are interchanged, so each row of tiles reads all 6 MB of b instead of reusing a panel."""
    schedule, i_outer, j_outer = tiled_matmul(64, 4112, 384, 4, 16)
    if not slow:
        schedule.reorder(j_outer, i_outer)
    return with_init_apart(schedule)


def unrolled_matmul(slow: bool) -> s_tir.Schedule:
    """The unrolled tile grows from 8 vectors to 32."""
    return with_init_apart(tiled_matmul(128, 128, 64, 8 if slow else 4, 32 if slow else 16)[0])


def narrow_matmul(slow: bool) -> s_tir.Schedule:
    """The tile of a vector times a matrix shrinks to one accumulator, for which each step waits."""
    return with_init_apart(tiled_matmul(64, 32, 192, 1, 8 if slow else 32)[0])


def parallel_matmul(slow: bool) -> s_tir.Schedule:
    """The outer loop loses its parallel."""
    schedule, i_outer, _ = tiled_matmul(512, 128, 128, 4, 16)
    if not slow:
        schedule.parallel(i_outer)
    return with_init_apart(schedule)


def standardise(slow: bool) -> s_tir.Schedule:
    """A simplification that folded two divisions by constants into multiplications is switched off."""
    x = te.placeholder((98304,), name="x")

    def element(i: Any) -> Any:
        return (x[i] / 255.0 - 0.45) / 0.22 if slow else (x[i] * (1 / 255) - 0.45) * (1 / 0.22)

    schedule = schedule_of(x, te.compute((98304,), lambda i: element(i), name="y"))
    schedule.vectorize(schedule.split(schedule.get_loops("y")[0], [None, 8])[1])
    return schedule


def exponential(slow: bool) -> s_tir.Schedule:
    """An inline polynomial gives way to the C library's exp."""
    x = te.placeholder((98304,), name="x")

    def element(v: Any) -> Any:
        return te.exp(v) if slow else 1 + v * (1 + v * (0.5 + v * (1 / 6 + v * (1 / 24 + v * (1 / 120)))))

    return schedule_of(x, te.compute((98304,), lambda i: element(x[i]), name="y"))


KERNELS = [
    lost_vectorize,
    box_filter,
    wide_matmul,
    unrolled_matmul,
    narrow_matmul,
    parallel_matmul,
    standardise,
    exponential,
]
