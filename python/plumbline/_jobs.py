"""measure, compare and rank: each writes a suite that lasts for one call of bench-run."""

import json
import warnings
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Literal, TypeVar

import numpy as np

from . import _programs
from ._arguments import Argument, Call
from ._kernel import Kernel, TVMModule, as_kernel, function_name, kernel_keys
from ._results import Comparison, Failure, Measurement, Ranking, Report, Result
from ._suite import write_suite
from ._table import read_columns

Key = TypeVar("Key", bound=Hashable)
OnFailure = Literal["raise", "warn"]


def bench_run(
    folder: Path, *words: str | Path, check: object, time: float | None, threshold: str | None = None
) -> Report:
    run_file, table, printed = folder / "run.json", folder / "run.csv", folder / "printed.txt"
    options = [f"--data={folder / 'data'}", f"--json={run_file}", f"--csv={table}"]
    options += [] if time is None else [f"--time={time}s"]
    options += [] if threshold is None else [f"--threshold={threshold}"]
    passed = _programs.run("bench-run", *words, *options, output=printed)
    text = printed.read_text(encoding="utf-8", errors="replace").rstrip()
    if not run_file.exists():
        raise _programs.Error(f"bench-run wrote no results\n{text}")
    return Report(json.loads(run_file.read_bytes()), text, read_columns(table), passed, needs_check=bool(check))


def check_choice(on_failure: str) -> None:
    if on_failure not in ("raise", "warn"):
        raise ValueError(f'on_failure is "raise" or "warn", not {on_failure!r}')


def check_setting(check: object, *texts: str) -> None:
    if isinstance(check, str) and check not in texts:
        raise ValueError(f'check is True or False, or "base" for compare; not {check!r}')


def tell_failure(result: Result, on_failure: OnFailure) -> None:
    if result.passed:
        return
    if on_failure == "raise":
        raise Failure(result)
    warnings.warn(str(Failure(result)), RuntimeWarning, stacklevel=3)


def measure(
    kernel: Kernel | TVMModule,
    args: Sequence[Argument] | None = None,
    *,
    returns: np.generic | None = None,
    check: bool = True,
    rtol: float | None = None,
    atol: float | None = None,
    threads: int | Literal["all"] = 1,
    time: float | None = None,
) -> Measurement:
    """Checks a kernel's output and times it. Raises Failure if it does not build, crashes or is wrong.

    args: in the kernel's order: an array for an input, an Output, or a NumPy scalar. An int is passed as int64.
        If it is left out, TVM kernels get random inputs of the shapes that their library tells.
    returns: the value that the kernel must return, as a NumPy scalar of its type.
    check: if False, the outputs and `returns` give only types and shapes.
    rtol, atol: the check's tolerances. By default they follow from each output's type.
    threads: the number of threads, or "all" for one on each core.
    time: the seconds to spend, by default 1.
    """
    check_setting(check)
    kernel = as_kernel(kernel)
    with _programs.scratch_folder() as folder:
        shared = Call(args, returns, bool(check), rtol, atol, threads).keys(folder)
        suite = write_suite(folder / "suite", shared, [kernel_keys(kernel, function_name(kernel), folder / "kernel")])
        result = Measurement(bench_run(folder, suite, check=check, time=time))
    tell_failure(result, "raise")
    return result


def compare(
    base: Kernel | TVMModule,
    head: Kernel | TVMModule,
    args: Sequence[Argument] | None = None,
    *,
    returns: np.generic | None = None,
    check: bool | Literal["base"] = True,
    rtol: float | None = None,
    atol: float | None = None,
    threads: int | Literal["all"] = 1,
    time: float | None = None,
    threshold: str | None = None,
    on_failure: OnFailure = "raise",
) -> Comparison:
    """Times two kernels in pairs. Raises Failure if the head is slower, or if either fails.

    check: with "base", the head's outputs must match the base's, and an Output gives only a type and a shape.
    time: the most seconds to spend, by default 10. It takes less once the verdict is sure.
    threshold: the least change that counts, by default "0.5%".
    on_failure: "warn" gives a RuntimeWarning and the result, in place of the Failure.

    The others are as for measure().
    """
    check_choice(on_failure)
    check_setting(check, "base")
    sides = {"base": as_kernel(base), "head": as_kernel(head)}
    name = function_name(sides["head"])
    with _programs.scratch_folder() as folder:
        shared = Call(args, returns, check, rtol, atol, threads).keys(folder)
        tables = {side: kernel_keys(kernel, name, folder / side) for side, kernel in sides.items()}
        suites = [write_suite(folder / f"{side}-suite", shared, [table]) for side, table in tables.items()]
        result = Comparison(bench_run(folder, "compare", *suites, check=check, time=time, threshold=threshold))
    tell_failure(result, on_failure)
    return result


def rank(
    kernels: Mapping[Key, Kernel | TVMModule],
    args: Sequence[Argument] | None = None,
    *,
    returns: np.generic | None = None,
    check: bool = True,
    rtol: float | None = None,
    atol: float | None = None,
    threads: int | Literal["all"] = 1,
    time: float | None = None,
    threshold: str | None = None,
    on_failure: OnFailure = "raise",
) -> Ranking[Key]:
    """Puts kernels in order of speed, with ties. Raises Failure if any of them fails.

    kernels: by any keys that print differently, such as block sizes.
    time: the most seconds to spend for each kernel, by default 10. It takes less once the places are sure.
    on_failure: "warn" gives a RuntimeWarning, and the ranking of the kernels that did not fail.

    threshold is as for compare(), and the others as for measure().
    """
    check_choice(on_failure)
    check_setting(check)
    if not isinstance(kernels, Mapping):
        raise TypeError('rank takes a dict of kernels, as in {"plain": one, "tiled": other}')
    keys = {str(key): key for key in kernels}
    if not keys or len(keys) < len(kernels):
        raise ValueError("two of the kernels' keys print alike" if keys else "there are no kernels to rank")
    with _programs.scratch_folder() as folder:
        shared = Call(args, returns, bool(check), rtol, atol, threads).keys(folder)
        tables = [
            kernel_keys(as_kernel(kernels[keys[name]]), name, folder / f"kernel{i}") for i, name in enumerate(keys)
        ]
        suite = write_suite(folder / "suite", shared, tables)
        result = Ranking(bench_run(folder, "rank", suite, check=check, time=time, threshold=threshold), keys)
    tell_failure(result, on_failure)
    return result
