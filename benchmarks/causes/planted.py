"""How a planted slowdown is described, and how it becomes a kernel of a suite."""

from dataclasses import dataclass
from typing import Any

Table = dict[str, Any]

V3 = "-march=x86-64-v3"
DEBUG = f"-O3 {V3} -g"
PLAIN = f"-O3 {V3}"
STRIPPED = f"-O3 {V3} -s"
NATIVE = "-O3 -march=native -g"
SCALAR = f"-O2 {V3} -fno-tree-vectorize"
UNALIGNED = f"{SCALAR} -fno-toplevel-reorder -falign-functions=1 -falign-loops=1 -falign-jumps=1"


@dataclass(frozen=True)
class Planted:
    name: str
    language: str
    cause: str
    # The planted function. Further names are those of the same code, or of the C library's routine that it calls.
    functions: tuple[str, ...]
    base: Table
    head: Table


def array(name: str, *shape: int, dtype: str = "float32", within: tuple[float, float] | None = None) -> Table:
    return {"name": name, "type": dtype, "shape": shape} | ({"range": within} if within else {})


def output(*shape: int, dtype: str = "float32") -> Table:
    return array("out", *shape, dtype=dtype) | {"role": "out"}


def in_c(name: str, cause: str, functions: str, flags: str, *args: Table, threads: int = 1) -> Planted:
    """The function NAME of NAME.c. Both sides must compute what the base does."""

    def side(slow: int) -> Table:
        check = {"source": f"{name}.c", "symbol": name, "cflags": [*flags.split(), "-DSLOW=0"], "rtol": 1e-3}
        cflags = [*flags.split(), f"-DSLOW={slow}"]
        return {"source": f"{name}.c", "cflags": cflags, "args": args, "check": check, "params": {"threads": [threads]}}

    return Planted(name, "c", cause, tuple(functions.split()), side(0), side(1))


def in_tvm(name: str, cause: str, *args: Table, threads: int = 1, routine: str = "") -> Planted:
    """The function NAME of the half's schedules.py."""

    def side(which: str) -> Table:
        return {
            "kind": "tvm",
            "toolchain": "tvm",
            "generate": ["python3", "../generate.py", "schedules.py", which, "{out}"],
            "library": f"{{out}}/{name}.so",
            "args": args,
            "params": {"threads": [threads]},
        }

    return Planted(name, "tvm", cause, (name, f"{name}_compute_", *routine.split()), side("base"), side("head"))


def in_taco(name: str, cause: str, expression: str, base: Table, change: Table, threads: int = 1) -> Planted:
    """`base` has keys of the kind, and `change` those that the head replaces."""
    kernel = {"kind": "taco", "expression": expression, "cflags": [V3], "params": {"threads": [threads]}} | base
    return Planted(name, "taco", cause, ("compute",), kernel, kernel | change)
