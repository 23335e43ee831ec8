"""Exports a library of ten kernels; the same with padding; and with one's schedule, constant or shape edited."""

import sys
from pathlib import Path

import tvm
from tvm import te


def kernel(index, factor=None, n=256, lanes=4):
    a = te.placeholder((n,), name="a")
    backwards = te.compute((n,), lambda i: a[n - 1 - i] * (factor or index + 1.5), name="backwards")
    c = te.compute((n,), lambda i: te.exp(backwards[i]) if index % 5 == 4 else backwards[n - 1 - i] + index, name="c")
    schedule = tvm.s_tir.Schedule(te.create_prim_func([a, c]))
    outer, inner = schedule.split(schedule.get_loops("c")[0], [None, lanes])
    schedule.vectorize(inner)
    if index % 2:
        schedule.parallel(outer)
    return schedule.mod["main"].with_attr("global_symbol", f"k{index}")


out = Path(sys.argv[1])
kernels = {f"k{index}": kernel(index) for index in range(10)}
for name, edit in {"k3": {"lanes": 2}, "k0": {"factor": 7.25}, "k9": {"n": 4096}, "original": {}}.items():
    module = tvm.IRModule(kernels | ({name: kernel(int(name[1]), **edit)} if edit else {}))
    built = tvm.tirx.build(module, target="llvm")
    built.export_library(str(out / f"{name}.so"))
(out / "padding.s").write_text('.section .text.hot, "ax"\n.skip 80, 0xcc\n.section .note.GNU-stack, ""\n')
built.export_library(str(out / "padded.so"), addons=[str(out / "padding.s")])
