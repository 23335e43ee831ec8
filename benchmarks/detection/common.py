"""Series, and the program under test."""

import json
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]

# "name", "values" and, if it is labelled, "annotations".
Series = dict[str, Any]
Changes = dict[str, list[int]]


def parse_lines(text: str) -> list[Series]:
    return [json.loads(line) for line in text.splitlines()]


def detect(program: Path, series: list[Series]) -> Changes:
    lines = "".join(json.dumps({"name": one["name"], "values": one["values"]}) + "\n" for one in series)
    output = subprocess.check_output([program, "detect"], input=lines, text=True)
    return {answer["name"]: answer["changes"] for answer in parse_lines(output)}
