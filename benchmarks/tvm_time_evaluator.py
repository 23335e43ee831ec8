"""Prints the seconds a call by TVM's own timer: tvm_time_evaluator.py LIBRARY CPUS SHAPE, as in k.so 0,1 128,128.

tvm_peer.py runs this in a fresh process for each sample, as bench-run does with its worker.
"""

import os
import sys

import numpy as np
import tvm

ONE_CORE_FOR_EACH_THREAD = -2
BATCHES = 5
BATCH_MS = 40
SLOW_CALL = 1.0


def place_threads(cpus: list[str]) -> None:
    """Left alone, TVM takes half the machine's CPUs, whatever this process is bound to."""
    os.environ["TVM_NUM_THREADS"] = str(len(cpus))
    tvm.get_global_func("runtime.config_threadpool")(ONE_CORE_FOR_EACH_THREAD, len(cpus), cpus)
    # TVM lets the calling thread, which runs the first task, roam over all of them.
    os.sched_setaffinity(0, {int(cpus[0])})
    if tvm.runtime.num_threads() != len(cpus):
        sys.exit(f"TVM took {tvm.runtime.num_threads()} threads, not {len(cpus)}")


def main(library: str, cpus: str, shape: str) -> None:
    place_threads(cpus.split(","))
    random = np.random.default_rng(0)
    dimensions = [int(extent) for extent in shape.split(",")]
    tensors = [tvm.runtime.tensor(random.random(dimensions, np.float32)) for _ in ("a", "b", "c")]
    module = tvm.runtime.load_module(library)
    timing = module.time_evaluator("main", tvm.cpu(), number=1)(*tensors)
    if timing.median < SLOW_CALL:
        timing = module.time_evaluator("main", tvm.cpu(), number=1, repeat=BATCHES, min_repeat_ms=BATCH_MS)(*tensors)
    print(timing.median)


if __name__ == "__main__":
    main(*sys.argv[1:])
