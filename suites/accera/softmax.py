"""The softmax of each row of a matrix, in five stages: initialise, maximum, exponential, sum, divide."""

from collections.abc import Callable, Sequence
from typing import Any

import accera
from accera import Array, Nest, Role, ScalarType

LANES = 16
LOWEST = -3.4e38


def floats(name: str, role: Any, *shape: int) -> Any:
    return Array(name=name, role=role, element_type=ScalarType.float32, shape=shape)


def fuse(nests: Sequence[Any], stages: Sequence[Callable[[], None]], shared_loops: int) -> Any:
    for nest, stage in zip(nests, stages, strict=True):
        nest.iteration_logic(stage)
    return accera.fuse([nest.create_schedule() for nest in nests], partial=shared_loops)


def add_naive(package: Any, rows: int, columns: int) -> None:
    """Each stage passes over the whole matrix before the next begins."""
    y, x = floats("y", Role.OUTPUT, rows, columns), floats("x", Role.INPUT, rows, columns)
    top, total = floats("top", Role.TEMP, rows), floats("total", Role.TEMP, rows)
    nests = [Nest(shape=(rows,)), *(Nest(shape=(rows, columns)) for _ in range(4))]
    r = nests[0].get_indices()
    (mi, mj), (ei, ej), (si, sj), (di, dj) = (nest.get_indices() for nest in nests[1:])

    def initialise() -> None:
        top[r] = LOWEST
        total[r] = 0.0

    def maximum() -> None:
        top[mi] = accera.max(top[mi], x[mi, mj])

    def exponential() -> None:
        y[ei, ej] = accera.exp(x[ei, ej] - top[ei])

    def add_up() -> None:
        total[si] += y[si, sj]

    def divide() -> None:
        y[di, dj] /= total[di]

    schedule = fuse(nests, (initialise, maximum, exponential, add_up, divide), shared_loops=0)
    package.add(schedule.create_plan(), args=(y, x), base_name="softmax_naive")


def add_vectorized(package: Any, rows: int, columns: int) -> None:
    """All stages for one row at a time, a vector at a time, with MLAS's polynomial for the exponential."""
    y, x = floats("y", Role.OUTPUT, rows, columns), floats("x", Role.INPUT, rows, columns)
    top, total = floats("top", Role.TEMP, rows), floats("total", Role.TEMP, rows)
    # Accera vectorises a sum by itself, but not a maximum: that needs one for each lane, and then their fold.
    tops = floats("tops", Role.TEMP, LANES)
    shapes = [(), (LANES,), (columns // LANES, LANES), (LANES,), (columns,), (columns,), (columns,)]
    nests = [Nest(shape=(rows, *shape)) for shape in shapes]
    r, (_, cl), (mi, mv, ml), (fi, fl), (ei, ej), (si, sj), (di, dj) = (nest.get_indices() for nest in nests)

    def initialise() -> None:
        top[r] = LOWEST
        total[r] = 0.0

    def clear_lanes() -> None:
        tops[cl] = LOWEST

    def maximum() -> None:
        tops[ml] = accera.max(tops[ml], x[mi, mv * LANES + ml])

    def fold() -> None:
        top[fi] = accera.max(top[fi], tops[fl])

    def exponential() -> None:
        y[ei, ej] = accera.fast_exp_mlas(x[ei, ej] - top[ei])

    def add_up() -> None:
        total[si] += y[si, sj]

    def divide() -> None:
        y[di, dj] /= total[di]

    schedule = fuse(nests, (initialise, clear_lanes, maximum, fold, exponential, add_up, divide), shared_loops=1)
    stage, row, clear_lane, vector, max_lane, fold_lane, *whole_rows = schedule.get_indices()
    splits = [(index, schedule.split(index, LANES)) for index in whole_rows]
    schedule.reorder(row, stage, clear_lane, vector, max_lane, fold_lane, *(index for pair in splits for index in pair))
    plan = schedule.create_plan()
    plan.vectorize(clear_lane)
    plan.unroll(fold_lane)
    for outer, inner in [(vector, max_lane), *splits]:
        plan.unroll(outer)
        plan.vectorize(inner)
    package.add(plan, args=(y, x), base_name="softmax_vectorized")
