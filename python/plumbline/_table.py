"""Reads the table that bench-report export --csv writes. Its rows and columns are defined there."""

import csv
import os
import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _programs

if TYPE_CHECKING:
    import pandas

Columns = dict[str, tuple[Any, ...]]

STORE_FILE = "store.sqlite"
LONGEST_FIELD = 64 << 20  # a whole run file
FORMULA_GUARD = re.compile(r"^'(?=[' \t\n]*[=+\-@])")
# CSV has only numbers and text, and an empty column does not tell which.
FLAGS = ("layout_only", "dirty", "checked", "emulated")
TIMES = ("started", "committed")
COUNTS = ("samples", "rank_place", "depth")
AMOUNTS = ("value", "ratio", "low", "high")  # also after "baseline_" and "rank_"


def cell(field: str | float) -> str | float | None:
    return FORMULA_GUARD.sub("", field) or None if isinstance(field, str) else field


def read_columns(path: Path) -> Columns:
    """Only text is quoted there, so that "NA", or a commit whose id is all digits, stays text."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_FIELD))
    shared = cache(cell)  # most fields repeat, and then take memory once
    with path.open(newline="", encoding="utf-8") as lines:
        names = next(csv.reader(lines))
        rows = [tuple(map(shared, row)) for row in csv.reader(lines, quoting=csv.QUOTE_NONNUMERIC)]
    return dict(zip(names, zip(*rows, strict=True), strict=True)) if rows else dict.fromkeys(names, ())


def param_series(values: tuple[Any, ...]) -> "pandas.Series[Any]":
    import pandas

    whole = {value: int(value) for value in set(values) if isinstance(value, float) and value.is_integer()}
    exact = [whole.get(value, value) for value in values]
    kinds = {type(value) for value in set(exact) if value is not None}
    if kinds == {int} and max(map(abs, whole)) < 2**63:
        return pandas.Series(exact, dtype="Int64")
    return pandas.Series(exact, dtype=float if str not in kinds else None if kinds == {str} else object)


def series(name: str, values: tuple[Any, ...]) -> "pandas.Series[Any]":
    import pandas

    if name.startswith("param_"):
        return param_series(values)
    if name in FLAGS:
        return pandas.Series([value and value == "true" for value in values], dtype="boolean")
    if name in TIMES:
        return pandas.to_datetime(pandas.Series(values, dtype=object), utc=True, format="ISO8601")
    if name in COUNTS:
        return pandas.Series(values, dtype="Int64")
    if name.rpartition("_")[2] in AMOUNTS:
        return pandas.Series(values, dtype=float)
    return pandas.Series(values, dtype=None if any(value is not None for value in values) else object)


def store_with(path: Path, scratch: Path) -> Path:
    """The folder of the store at `path`, or of a new one that holds that file."""
    if path.is_dir() or path.name == STORE_FILE:
        folder = path if path.is_dir() else path.parent
        (folder / STORE_FILE).stat()  # bench-report would make an empty one
        return folder
    path.stat()
    _programs.run("bench-report", "import", path, f"--data={scratch}", output=scratch / "printed.txt")
    return scratch


def load(path: str | os.PathLike[str] = ".bench") -> "pandas.DataFrame":
    """A row for each metric of each case of each run. What was not measured is missing, never 0.

    `path` is the folder of a store, or a file that bench-report can import, such as a run file.
    """
    import pandas  # only now, since it takes longer than many a measurement

    with _programs.scratch_folder() as scratch:
        store, table = store_with(Path(path).absolute(), scratch), scratch / "table.csv"
        _programs.run("bench-report", "export", f"--data={store}", "--csv", output=table)
        columns = read_columns(table)
    return pandas.DataFrame({name: series(name, values) for name, values in columns.items()})
