"""Writes the Relax models of test_models.py into a folder. The `staged` ones spend their time in usleep()."""

import sys
from pathlib import Path

import numpy as np
import tvm
from tvm import relax, te
from tvm.relax.frontend import nn

LAYERS = 20
folder = Path(sys.argv[1])


def export(name: str, module: tvm.IRModule, **options: str) -> None:
    # As in suites/models, so that no kernel moves when another changes.
    target = tvm.target.Target({"kind": "llvm", "cl-opt": ["-align-all-functions:uint=6"]})
    relax.build(module, target, **options).export_library(str(folder / f"{name}.so"))


def pausing(x: te.Tensor, y: te.Tensor, microseconds: int) -> te.Tensor:
    def element(i: tvm.tirx.Var) -> object:
        pause = tvm.tirx.call_extern("int32", "usleep", tvm.tirx.Select(i == 0, microseconds, 0))
        return x[i] + y[i] + pause.astype("float32")

    return te.compute(x.shape, element)


def staged(*stages: tuple[str, int], offset: float = 0, padding: int = 0) -> tvm.IRModule:
    """Calls a kernel of each name and time. Each adds the start of a constant."""
    builder = relax.BlockBuilder()
    value = x = relax.Var("x", relax.TensorType([4], "float32"))
    with builder.function("forward", [x]):
        constant = relax.const(np.full(4 + padding, offset, "float32"))
        for name, microseconds in stages:
            value = builder.emit_te(pausing, value, constant, microseconds, primfunc_name_hint=name)
        builder.emit_func_output(value)
    return builder.get()


class Shapes(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        self.scale = nn.Parameter((2, 4))
        self.unused = nn.Parameter((3,))

    def pair(self, x: nn.Tensor) -> tuple[nn.Tensor, tuple[nn.Tensor, nn.Tensor]]:
        scaled = x * nn.reshape(self.scale, [8])
        return scaled, (nn.reshape(scaled + x, [2, 4]), x)

    def batched(self, x: nn.Tensor) -> nn.Tensor:
        return x * self.scale


class Deep(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        self.layers = nn.ModuleList([nn.Linear(3, 3) for _ in range(LAYERS)])

    def forward(self, x: nn.Tensor) -> nn.Tensor:
        for layer in self.layers:
            x = layer(x)
        return x


def tensor(*shape: int | str) -> nn.spec.Tensor:
    return nn.spec.Tensor(list(shape), "float32")


first, last = ("first", 100), ("last", 200)
export("base", staged(first, ("middle", 600), first, last))
export("slower", staged(first, ("middle", 900), first, last))
export("fused", staged(first, ("middle_first", 700), last))
export("fused_slower", staged(first, ("middle_first", 1000), last))
export("constant", staged(first, ("middle", 600), first, last, offset=1))
export("renumbered", staged(first, ("middle", 100), first, ("last", 700), padding=4))
export("reordered", staged(first, first, ("middle", 600), last))
export("compiled", staged(first), exec_mode="compiled")

packed = {"param_mode": "packed", "effect_mode": "none"}
functions = {"pair": {"x": tensor(8)}, "batched": {"x": tensor("n", 2, 4), "$": packed}}
export("shapes", Shapes().export_tvm(functions)[0])
export("deep", Deep().export_tvm({"forward": {"x": tensor(1, 3)}})[0])
