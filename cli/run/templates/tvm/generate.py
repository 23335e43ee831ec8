"""usage: generate.py N LIBRARY"""

import sys

try:
    import tvm
    from tvm import te
except ModuleNotFoundError as problem:
    if problem.name != "tvm":
        raise
    print("TVM is not installed: run bench-install-generator tvm, or pip install apache-tvm")
    sys.exit(77)  # bench-run reports the case as skipped


def export_add(n: int, library: str) -> None:
    a = te.placeholder((n,), "float32", name="a")
    b = te.placeholder((n,), "float32", name="b")
    c = te.compute((n,), lambda i: a[i] + b[i], name="c")
    schedule = tvm.s_tir.Schedule(te.create_prim_func([a, b, c]))
    (loop,) = schedule.get_loops(schedule.get_sblock("c"))
    outer, inner = schedule.split(loop, [None, 16])
    schedule.parallel(outer)
    schedule.vectorize(inner)
    tvm.tirx.build(schedule.mod, target=tvm.target.Target.from_device("cpu")).export_library(library)


if __name__ == "__main__":
    export_add(int(sys.argv[1]), sys.argv[2])
