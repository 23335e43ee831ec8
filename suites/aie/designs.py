"""The designs around the kernels, in mlir-aie's IRON. Each has one core, two inputs and an output."""

from collections.abc import Callable
from typing import Any

import numpy as np
from aie.iron import Kernel, ObjectFifo, Program, Runtime, Worker
from aie.iron.controlflow import range_
from aie.iron.device import NPU2, NPU1Col1
from kernels import INVOCATIONS, LENGTH, SIDE, WIDTHS, from_blocks, into_blocks


def array(length: int, bits: int) -> Any:
    ndarray: Any = np.ndarray
    dtype: Any = np.dtype
    return ndarray[(length,), dtype[np.int16 if bits == 16 else np.int32]]


def resolve(npu: str, trace_bytes: int, worker: Any, fifos: list[Any], types: list[Any]) -> str:
    runtime = Runtime()
    with runtime.sequence(*types) as (first, second, output):
        runtime.enable_trace(trace_bytes, workers=[worker])
        runtime.start(worker)
        runtime.fill(fifos[0].prod(), first)
        runtime.fill(fifos[1].prod(), second)
        runtime.drain(fifos[2].cons(), output, wait=True)
    return str(Program(NPU1Col1() if npu == "npu1" else NPU2(), runtime).resolve_program())


def scale(npu: str, trace_bytes: int, bits: int) -> str:
    chunk, whole, one = array(LENGTH, bits), array(INVOCATIONS * LENGTH, bits), array(1, 32)
    a, factor, c = ObjectFifo(chunk, name="a"), ObjectFifo(one, name="factor"), ObjectFifo(chunk, name="c")

    def core(inputs: Any, factors: Any, outputs: Any, kernel: Callable[..., None]) -> None:
        by = factors.acquire(1)
        for _ in range_(INVOCATIONS):
            kernel(inputs.acquire(1), by, outputs.acquire(1), LENGTH)
            inputs.release(1)
            outputs.release(1)
        factors.release(1)

    kernel = Kernel("kernel", "kernel.o", [chunk, one, chunk, np.int32])
    worker = Worker(core, [a.cons(), factor.cons(), c.prod(), kernel])
    return resolve(npu, trace_bytes, worker, [a, factor, c], [whole, one, whole])


def matmul(npu: str, trace_bytes: int, bits: int) -> str:
    """The column's memory tile reorders each matrix on its way."""
    matrix, whole = array(SIDE * SIDE, bits), array(INVOCATIONS * SIDE * SIDE, bits)
    a, b, c_blocks = (ObjectFifo(matrix, name=name) for name in ("a", "b", "c_blocks"))
    a_blocks = a.cons().forward(name="a_blocks", dims_to_stream=into_blocks(4))
    b_blocks = b.cons().forward(name="b_blocks", dims_to_stream=into_blocks(WIDTHS[npu]))
    c = c_blocks.cons().forward(name="c", dims_to_stream=from_blocks(WIDTHS[npu]))

    def core(lefts: Any, rights: Any, products: Any, kernel: Callable[..., None]) -> None:
        kernel(lefts.acquire(1), rights.acquire(1), products.acquire(1))
        for fifo in (lefts, rights, products):
            fifo.release(1)

    kernel = Kernel("kernel", "kernel.o", [matrix] * 3)
    worker = Worker(core, [a_blocks.cons(), b_blocks.cons(), c_blocks.prod(), kernel], stack_size=0xD00)
    return resolve(npu, trace_bytes, worker, [a, b, c], [whole] * 3)
