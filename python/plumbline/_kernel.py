"""The code to measure, and the keys that stand for it in a suite file."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable

from ._programs import Error
from ._suite import Keys, literal

SEARCH_FLAGS = ("-I", "-L")


@runtime_checkable
class TVMModule(Protocol):
    def export_library(self, file_name: str, /) -> Any: ...


@dataclass(frozen=True)
class Kernel:
    """A function to measure.

    `code` is a built TVM module, C source text, or the path of a source file or of a shared library. `symbol` names the
    function; for TVM it is by default the module's entry function. The others are the suite file's keys of those names.
    `kind="tvm"` is needed only for a library that TVM has exported, and `timeout` is in seconds.
    """

    code: TVMModule | str | os.PathLike[str]
    symbol: str | None = None
    _: KW_ONLY
    kind: Literal["c", "tvm"] | None = None
    entry: str | None = None
    runtime: str | os.PathLike[str] | None = None
    compiler: str | None = None
    cflags: str | Sequence[str] = ()
    ldflags: str | Sequence[str] = ()
    env: Mapping[str, str] | None = None
    timeout: float | None = None


def as_kernel(kernel: Kernel | TVMModule) -> Kernel:
    return kernel if isinstance(kernel, Kernel) else Kernel(kernel)


def function_name(kernel: Kernel) -> str:
    return kernel.entry or kernel.symbol or "main"


def code_keys(code: object, stem: Path) -> Keys:
    """Code that is no file yet becomes one, named `stem` and a suffix."""
    if isinstance(code, TVMModule):
        code.export_library(f"{stem}.so")
        return {"library": literal(f"{stem}.so")}
    if isinstance(code, str) and ("{" in code or "\n" in code):
        stem.with_suffix(".c").write_text(code, encoding="utf-8")
        return {"source": literal(f"{stem}.c")}
    if not isinstance(code, str | os.PathLike):
        raise TypeError(f"a kernel's code is a built TVM module, C source or a path, not {type(code).__name__}")
    path = Path(code).absolute()
    with path.open("rb") as file:
        is_library = file.read(4) == b"\x7fELF" and path.suffix != ".o"
    return {"library" if is_library else "source": literal(path)}


def flag_words(flags: str | Sequence[str]) -> list[str] | None:
    """The compiler runs in another folder, where a relative -L could find the system's library instead."""
    words = shlex.split(flags) if isinstance(flags, str) else [os.fspath(flag) for flag in flags]
    for i, word in enumerate(words):
        if i and words[i - 1] in SEARCH_FLAGS:
            words[i] = os.path.abspath(word)
        elif word.startswith(SEARCH_FLAGS) and word[2:]:
            words[i] = word[:2] + os.path.abspath(word[2:])
    return [literal(word) for word in words] or None


def imported_runtime() -> str:
    """In a suite that is the one that the generator loaded, and here the generator is this process."""
    for line in Path("/proc/self/maps").read_text(errors="replace").splitlines():
        if line.endswith(("/libtvm_runtime.so", "/libtvm.so")):
            return line[line.index("/") :]
    raise Error("this process has not loaded TVM's runtime: import tvm, or give runtime the path of libtvm_runtime.so")


def runtime_of(kernel: Kernel) -> str | None:
    runtime = kernel.runtime or ("imported" if kernel.entry else None)
    if runtime is None or runtime == "builtin":
        return runtime
    return literal(imported_runtime() if runtime == "imported" else os.path.abspath(runtime))


def kernel_keys(kernel: Kernel, name: str, stem: Path) -> Keys:
    code = code_keys(kernel.code, stem)
    kind = kernel.kind or ("tvm" if isinstance(kernel.code, TVMModule) or kernel.entry else "c")
    if kind == "c" and not kernel.symbol:
        raise TypeError('name the function, as in Kernel(code, "saxpy"); a library from TVM needs kind="tvm"')
    symbol = kernel.symbol if kernel.entry else function_name(kernel)
    texts = {"symbol": symbol, "entry": kernel.entry, "compiler": kernel.compiler}
    return {
        "name": name,
        "kind": kind,
        **code,
        **{key: literal(text) for key, text in texts.items() if text is not None},
        "runtime": runtime_of(kernel),
        "cflags": flag_words(kernel.cflags),
        "ldflags": flag_words(kernel.ldflags),
        "env": {variable: literal(value) for variable, value in kernel.env.items()} if kernel.env else None,
        "timeout": None if kernel.timeout is None else f"{kernel.timeout}s",
    }
