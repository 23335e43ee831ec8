"""A packed, register-blocked, parallel matmul for the CPU that compiles it.

Each thread takes strips of columns. It packs a strip of b so that the strip is contiguous and stays in the L2 cache,
then walks down a, summing one small tile of c at a time in vector registers. Packing a as well gains nothing, since
a tile reads only six of its rows, each in order.
"""

import math

from tvm import s_tir, te, tirx
from tvm.runtime import Module
from tvm.target import Target, codegen

TILE_ROWS = 6
STRIP_COLUMNS = 32
REDUCTION_UNROLL = 4


def matmul_tuned(n: int) -> Module:
    return build(n, Target.from_device("cpu"))


def build(n: int, target: Target) -> Module:
    columns = tile_columns(target)
    strip = max(STRIP_COLUMNS, columns)
    if n % strip:
        raise ValueError(f"n must be a multiple of {strip}, not {n}")
    schedule = tiled_matmul(n, columns)
    walk_strips(schedule, strip, columns)
    vectorise_packing(schedule)
    keep_tile_in_registers(schedule)
    return tirx.build(schedule.mod, target=target)


def tile_columns(target: Target) -> int:
    """The widest tile that leaves registers for a row of b and an element of a."""
    # TVM's llvm_get_vector_width is no guide: it answers 512 for CPUs that have only AVX2.
    features = codegen.llvm_get_cpu_features(target)
    if "avx512f" in features:
        return 4 * 16  # 24 of 32 registers
    if "neon" in features:
        return 4 * 4  # 24 of 32
    if "avx" in features:
        return 2 * 8  # 12 of 16
    return 2 * 4


def tiled_matmul(n: int, columns: int) -> s_tir.Schedule:
    a = te.placeholder((n, n), "float32", name="a")
    b = te.placeholder((n, n), "float32", name="b")
    packed = te.compute((n // columns, n, columns), lambda x, k, j: b[k, x * columns + j], name="packed")
    k = te.reduce_axis((0, n), name="k")
    # Tiles that overhang the matrix repeat its last row, which keeps branches out of the inner loop.
    tile = te.compute(
        (n // columns, math.ceil(n / TILE_ROWS), TILE_ROWS, columns),
        lambda x, y, i, j: te.sum(a[te.min(y * TILE_ROWS + i, n - 1), k] * packed[x, k, j], axis=k),
        name="tile",
    )
    c = te.compute((n, n), lambda i, j: tile[j // columns, i // TILE_ROWS, i % TILE_ROWS, j % columns], name="c")
    return s_tir.Schedule(te.create_prim_func([a, b, c]))


def walk_strips(schedule: s_tir.Schedule, strip: int, columns: int) -> None:
    i, j = schedule.get_loops("c")
    y, row = schedule.split(i, [None, TILE_ROWS])
    strips, x, column = schedule.split(j, [None, strip // columns, columns])
    schedule.reorder(strips, y, x, row, column)
    schedule.compute_at("tile", x)
    schedule.compute_at("packed", strips, preserve_unit_loops=True)
    schedule.parallel(strips)
    schedule.unroll(row)
    schedule.vectorize(column)


def vectorise_packing(schedule: s_tir.Schedule) -> None:
    _, x, k, column = schedule.get_loops("packed")
    schedule.reorder(k, x)
    schedule.vectorize(column)


def keep_tile_in_registers(schedule: s_tir.Schedule) -> None:
    """With rows unrolled and columns vectorised every index into the tile is constant, so LLVM needs no memory."""
    *_, row, column, k = schedule.get_loops("tile")
    k_outer, k_inner = schedule.split(k, [None, REDUCTION_UNROLL])
    schedule.reorder(k_outer, k_inner, row, column)
    schedule.unroll(k_inner)
    schedule.unroll(row)
    schedule.vectorize(column)
    schedule.decompose_reduction("tile", k_outer)
