#!/usr/bin/env python3
"""Does `bench-run rank` order eight variants rightly, and how long does it take beside seven runs of `compare`?

The variants are 2% apart, but for two that are equal. Each trial gives every tool one turn, with the builds in the
cache. A ranking is right if it has the true order, with the equal two tied and no others. The comparisons are of
neighbours, and are right if six say `slower` and that of the equal two claims no change.
"""

import argparse
import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
STEPS = (0, 1, 2, 3, 3, 4, 5, 6)
UNITS = [round(1000 * 1.02**step) for step in STEPS]

TOP = """name = "ranking"
symbol = "ranked"
cflags = ["-O3"]
args = [
  { name = "a", type = "float32", shape = [1000, 64] },
  { name = "b", type = "float32", shape = [64, 64] },
  { name = "c", type = "float32", shape = [1000, 64], role = "out" },
]
check = { source = "compute/reference.c", symbol = "reference" }
"""


@dataclass
class Tool:
    name: str
    trial: Callable[[], bool]  # whether it was right
    right: int = 0
    walls: list[float] = field(default_factory=list)


def write_suite(folder: Path, variants: dict[str, int]) -> Path:
    """`variants` has each kernel's place in UNITS. That is in the library too, so the equal two must be measured."""
    folder.mkdir()
    for name in ("ranked", "compute"):
        shutil.copytree(HERE / "kernels" / name, folder / name)
    text = TOP
    for name, index in variants.items():
        (folder / f"{name}.c").write_text(f"#include <stddef.h>\nsize_t units = {UNITS[index]}, tag = {index + 1};\n")
        text += f'\n[[kernel]]\nname = "{name}"\nsource = ["ranked/kernel.c", "{name}.c"]\n'
    (folder / "suite.toml").write_text(text)
    return folder


def measure(programs: Path, data: Path, *words: str | Path) -> list[dict[str, Any]]:
    command = [programs / "bench-run", *words, "--json", "-", "--data", data]
    done = subprocess.run(command, capture_output=True, text=True)
    cases: list[dict[str, Any]] = json.loads(done.stdout)["cases"] if done.returncode in (0, 1) else []
    if not cases or any(case["status"] != "ok" for case in cases):
        sys.exit(f"{programs}/bench-run {words[0]} failed:\n{done.stderr}")
    return cases


def rank(programs: Path, data: Path, suite: Path) -> bool:
    places = {case["id"]: case["rank"]["place"] for case in measure(programs, data, "rank", suite)}
    return [places[f"ranking/v{index}"] for index in range(len(STEPS))] == [1 + STEPS.index(step) for step in STEPS]


def compare(programs: Path, data: Path, suites: list[Path]) -> bool:
    verdicts = [measure(programs, data, "compare", *pair)[0]["comparison"]["verdict"] for pair in pairwise(suites)]
    allowed = [("slower",) if head > base else ("same", "inconclusive") for base, head in pairwise(STEPS)]
    return all(verdict in right for verdict, right in zip(verdicts, allowed, strict=True))


def make_tools(options: argparse.Namespace, work: Path) -> list[Tool]:
    order = random.Random(1).sample(range(len(STEPS)), len(STEPS))
    together = write_suite(work / "all", {f"v{index}": index for index in order})
    apart = [write_suite(work / f"v{index}", {"variant": index}) for index in range(len(STEPS))]
    tools = [
        Tool("`rank`", partial(rank, options.bin, work / "data", together)),
        Tool("7 `compare` runs", partial(compare, options.bin, work / "data", apart)),
    ]
    if options.release:
        tools.append(Tool("7 `compare` runs of the release", partial(compare, options.release, work / "old", apart)))
    return tools


def print_table(tools: list[Tool]) -> None:
    print("| Tool | Right | Mean wall time | Median | `rank`'s mean over this |\n|---|--:|--:|--:|--:|")
    for tool in tools:
        mean, median = statistics.mean(tool.walls), statistics.median(tool.walls)
        share = statistics.mean(tools[0].walls) / mean
        print(f"| {tool.name} | {tool.right} of {len(tool.walls)} | {mean:.1f} s | {median:.1f} s | {share:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20, metavar="N")
    parser.add_argument("--bin", type=Path, default=HERE.parents[1] / "build/bin", metavar="DIR", help="has bench-run")
    parser.add_argument("--release", type=Path, metavar="DIR", help="has a released bench-run, for the comparisons too")
    options = parser.parse_args()
    if options.trials < 1:
        parser.error("--trials must be at least 1")
    with tempfile.TemporaryDirectory() as work:
        tools = make_tools(options, Path(work))
        for tool in tools:
            tool.trial()  # fills the build cache
        for number in range(1, options.trials + 1):
            for tool in random.sample(tools, len(tools)):
                start = time.perf_counter()
                is_right = tool.trial()
                tool.walls.append(time.perf_counter() - start)
                tool.right += is_right
                print(
                    f"{number}: {tool.name}: {'right' if is_right else 'wrong'}, {tool.walls[-1]:.1f} s",
                    file=sys.stderr,
                )
    print_table(tools)


if __name__ == "__main__":
    main()
