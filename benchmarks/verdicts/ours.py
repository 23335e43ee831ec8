"""One trial of bench-run."""

import json
import subprocess
import time
import zlib
from pathlib import Path
from typing import Any

from cells import Cell
from programs import SIDES, side_folder


def command(program: Path, work: Path, cell: Cell, seconds: float | None) -> list[str | Path]:
    base, head = (side_folder(work, cell, side) / cell.kernel for side in SIDES)
    words: list[str | Path] = [base] if cell.kernel == "empty" else ["compare", base, head, "--measure-same-code"]
    if seconds:
        words += ["--time", f"{seconds:g}s"]
    if cell.threshold:
        words += ["--threshold", cell.threshold]
    data = work / f"data-{zlib.crc32(bytes(program)):x}"  # two versions share no build cache
    return [program, *words, "--json", work / "run.json", "--data", data]


def trial(program: Path, work: Path, cell: Cell, seconds: float | None) -> dict[str, Any]:
    run_file = work / "run.json"
    run_file.unlink(missing_ok=True)
    start = time.perf_counter()
    result = subprocess.run(command(program, work, cell, seconds), capture_output=True, text=True)
    wall = time.perf_counter() - start
    if result.returncode not in (0, 1):
        return {"wall": wall, "error": result.stderr}
    case = json.loads(run_file.read_text())["cases"][0]
    if case["status"] != "ok":
        return {"wall": wall, "error": f"{case['status']}: {case['message']}"}
    record = {"wall": wall, "cpus": case["placement"]["cpus"], "call": case["metrics"]["time"]["value"]}
    if cell.kernel == "empty":
        return record
    keys = ("verdict", "ratio", "low", "high", "pairs", "detectable", "calls", "sliced", "usual_ratio")
    return record | {key: case["comparison"].get(key) for key in keys}
