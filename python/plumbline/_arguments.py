"""A call's arguments, and the keys that stand for them in a suite file."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._suite import Keys, literal


@dataclass(frozen=True, eq=False)
class Output:
    """A buffer that the kernel writes. `expected` gives its type and shape, and what it must hold after a call.

    With `initial`, the kernel updates it in place, and it holds that before each call.
    """

    expected: NDArray[Any]
    _: KW_ONLY
    initial: NDArray[Any] | None = None


Argument = NDArray[Any] | Output | np.generic | int


def save(array: NDArray[Any] | np.generic, path: Path) -> str:
    """As raw elements in row-major order, which also serves for types that NumPy itself lacks, such as bfloat16."""
    array = np.asarray(array)
    if array.dtype.kind in "OSUc":
        raise TypeError(f"{path.stem} is an array of {array.dtype}, not of real numbers")
    (array if array.dtype.isnative else array.astype(array.dtype.newbyteorder())).tofile(path)
    return literal(path)


def buffer_keys(array: object, name: str) -> Keys:
    if not isinstance(array, np.ndarray | np.generic):
        raise TypeError(
            f"{name} is a {type(array).__name__}, whose C type is unknown: "
            "pass a NumPy array, or a NumPy scalar such as numpy.float32(2)"
        )
    return {"name": name, "type": array.dtype.name, "shape": array.shape}


def output_keys(output: Output, name: str, folder: Path) -> Keys:
    keys = buffer_keys(output.expected, name)
    if output.initial is None:
        return keys | {"role": "out"}
    if buffer_keys(output.initial, name) != keys:
        raise ValueError(f"{name}: initial and expected differ in type or shape")
    return keys | {"role": "inout", "file": save(output.initial, folder / f"{name}.initial")}


def scalar_value(scalar: np.generic) -> object:
    """An integer goes as an expression, since TOML's own end at 2^63."""
    value = scalar.item()
    return str(+value) if isinstance(value, int) else value


def argument_keys(argument: Argument, name: str, folder: Path) -> Keys:
    if isinstance(argument, Output):
        return output_keys(argument, name, folder)
    if isinstance(argument, int):
        argument = np.bool_(argument) if isinstance(argument, bool) else np.int64(argument)
    if isinstance(argument, np.generic):
        return {"name": name, "type": argument.dtype.name, "value": scalar_value(argument)}
    return buffer_keys(argument, name) | {"file": save(argument, folder / f"{name}.initial")}


@dataclass(frozen=True)
class Call:
    """What all the kernels of a job have in common."""

    args: Sequence[Argument] | None
    returns: np.generic | None
    check: bool | Literal["base"]
    rtol: float | None
    atol: float | None
    threads: int | Literal["all"]

    def keys(self, folder: Path) -> Keys:
        """The arrays are written into that folder."""
        if isinstance(self.args, np.ndarray):
            raise TypeError("args is a list of the arguments, not an array")
        named = {f"arg{i}": argument for i, argument in enumerate(self.args or ())}
        args = [argument_keys(argument, name, folder) for name, argument in named.items()]
        expected = {name: argument.expected for name, argument in named.items() if isinstance(argument, Output)}
        return {
            "args": None if self.args is None else args,
            "returns": self.return_keys(),
            "check": self.check_keys(expected, folder),
            "defaults": {"threads": self.threads},
        }

    def is_literal(self) -> bool:
        """Whether every call is held to `returns` itself. A float goes with the outputs, for their tolerances."""
        return (
            bool(self.check) and self.returns is not None and (self.check == "base" or self.returns.dtype.kind != "f")
        )

    def return_keys(self) -> object:
        if self.returns is None:
            return None
        name = buffer_keys(self.returns, "returns")["type"]
        return {"type": name, "value": scalar_value(self.returns)} if self.is_literal() else name

    def check_keys(self, expected: dict[str, Any], folder: Path) -> Keys | None:
        if not self.check:
            return None
        given = {"rtol": self.rtol, "atol": self.atol}
        tolerances = {key: float(value) for key, value in given.items() if value is not None}
        if self.check == "base":
            return {"base": True, **tolerances}
        if self.returns is not None and not self.is_literal():
            expected = expected | {"return": self.returns}
        if not expected and self.is_literal():
            return None
        if not expected:
            raise ValueError("nothing to check: pass each output as Output(expected), or give check=False")
        files = {name: save(array, folder / f"{name}.expected") for name, array in expected.items()}
        return {"files": files, **tolerances}
