"""Writes a suite file."""

import json
import operator
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

Keys = dict[str, object]

PLACEHOLDER = re.compile(r"(?<!\$)\{[A-Za-z_]\w*\}", re.ASCII)


def literal(text: str | Path) -> str:
    """For a key in which the suite file would take {name} for a placeholder."""
    return PLACEHOLDER.sub(r"{\g<0>}", str(text))


def toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(assignments(value)) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml, value)) + "]"
    if isinstance(value, float):
        return repr(float(value))
    return json.dumps(value, ensure_ascii=False, default=operator.index)  # for NumPy's integers


def assignments(keys: Mapping[str, object]) -> list[str]:
    return [f"{toml(key)} = {toml(value)}" for key, value in keys.items() if value is not None]


def write_suite(folder: Path, shared: Keys, kernels: Sequence[Keys]) -> Path:
    """Keys whose value is None are left out."""
    lines = assignments({"name": "python", **shared})
    for kernel in kernels:
        lines += ["[[kernel]]", *assignments(kernel)]
    folder.mkdir()
    (folder / "suite.toml").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return folder
