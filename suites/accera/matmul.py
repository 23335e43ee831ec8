"""C += A B for square matrices, as one function for each height of the tile that stays in registers."""

from typing import Any

import accera
from accera import Array, Nest, Role
from softmax import LANES, floats

TILE_ROWS = (2, 4)


def add(package: Any, n: int) -> None:
    a, b, c = floats("a", Role.INPUT, n, n), floats("b", Role.INPUT, n, n), floats("c", Role.INPUT_OUTPUT, n, n)
    nest = Nest(shape=(n, n, n))
    i, j, k = nest.get_indices()

    def multiply_add() -> None:
        c[i, j] += a[i, k] * b[k, j]

    nest.iteration_logic(multiply_add)
    tile_rows = accera.create_parameters()
    schedule = nest.create_schedule()
    tile_row, vector = schedule.split(i, tile_rows), schedule.split(j, 2 * LANES)
    lane = schedule.split(vector, LANES)
    schedule.reorder(j, i, k, tile_row, vector, lane)

    plan = schedule.create_plan()
    plan.cache(b, index=i, layout=Array.Layout.FIRST_MAJOR)
    plan.cache(c, index=k)
    plan.unroll(tile_row)
    plan.unroll(vector)
    plan.vectorize(lane)
    package.add(plan, args=(a, b, c), base_name="matmul", parameters=[{tile_rows: rows} for rows in TILE_ROWS])
