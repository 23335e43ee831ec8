"""Prints the seconds a call in each batch of the VM's own timer: tvm_vm_time_evaluator.py MODEL LIBRARY CPU.

model.py runs this in a fresh process for each sample, with suites/models on its path.
"""

import os
import sys

import blocks  # type: ignore[import-not-found]
import numpy as np
import tvm

# Most such short batches are not interrupted by other programs.
BATCHES = 500
BATCH_MS = 1


def main(model: str, library: str, cpu: str) -> None:
    os.sched_setaffinity(0, {int(cpu)})
    random = np.random.default_rng(0)
    tensors = []
    for place, parameter in enumerate(blocks.export(model)["forward"].params):
        shape = [int(size) for size in parameter.ty.shape]
        values = random.random(shape, np.float32)
        if place and len(shape) > 1:  # as bench-run fills weights
            values = (2 * values - 1) * np.float32(np.sqrt(3 / np.prod(shape[1:])))
        tensors.append(tvm.runtime.tensor(values))
    machine = tvm.relax.VirtualMachine(tvm.runtime.load_module(library), tvm.cpu())
    timer = machine.time_evaluator("forward", tvm.cpu(), number=1, repeat=BATCHES, min_repeat_ms=BATCH_MS)
    print(*timer(*tensors).results)


if __name__ == "__main__":
    main(*sys.argv[1:])
