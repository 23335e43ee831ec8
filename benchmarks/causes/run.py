#!/usr/bin/env python3
"""Plants slowdowns of each cause in C, TVM and TACO, and counts how many bench-run explains rightly.

The labels are model-labelled, from the mechanism of each change. Tune the analysis on the half `tuning` only, and
report `held_out`. The kernels need x86-64-v3 and two CPUs.
"""

import argparse
import fnmatch
import json
import runpy
import shutil
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from planted import Planted

HERE = Path(__file__).resolve().parent
HALVES = ("tuning", "held_out")
SIDES = ("base", "head")


@dataclass
class Outcome:
    planted: Planted
    verdict: str  # or why there is none
    ratio: float | None = None
    cause: str = "unknown"
    function: str = ""
    text: str = ""

    @property
    def grade(self) -> str:
        return "right" if self.cause == self.planted.cause else "unknown" if self.cause == "unknown" else "wrong"

    @property
    def has_right_function(self) -> bool:
        return self.function.split(".")[0] in self.planted.functions


def toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml(member)}" for key, member in value.items()) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value)


def write_suite(folder: Path, half: str, language: str, side: str, cases: list[Planted]) -> None:
    """Each language has a folder of its own, so that editing a C file does not run TVM again."""
    folder.mkdir(parents=True, exist_ok=True)
    for shared in ("common.h", "generate.py"):
        shutil.copy(HERE / shared, folder.parent)
    for source in (HERE / half).glob({"c": "*.c", "tvm": "schedules.py"}.get(language, "none")):
        shutil.copy(source, folder)
    lines = [f"name = {toml(half)}"]
    for case in (case for case in cases if case.language == language):
        keys = {"name": case.name} | getattr(case, side)
        lines += ["", "[[kernel]]", *(f"{key} = {toml(value)}" for key, value in keys.items())]
    (folder / "suite.toml").write_text("\n".join(lines) + "\n")


def compare(options: argparse.Namespace, half: str, case: Planted) -> Outcome:
    run_file = options.work / half / "runs" / f"{case.name}.json"
    run_file.parent.mkdir(exist_ok=True)
    run_file.unlink(missing_ok=True)
    suites = [options.work / half / side / case.language for side in SIDES]
    words = ["compare", *suites, "--filter", f"{half}/{case.name}", "--filter", f"{half}/{case.name}/*"]
    words += ["--time", options.time, "--json", run_file, "--data", options.work / "data"]
    process = subprocess.run([options.bin / "bench-run", *words], capture_output=True, text=True)
    if not run_file.exists():
        return Outcome(case, "error", text=process.stderr.strip())
    result = json.loads(run_file.read_text())["cases"][0]
    if result["status"] != "ok":
        return Outcome(case, result["status"], text=result["message"])
    comparison = result["comparison"]
    explanation = comparison.get("explanation") or {"text": comparison.get("reason", "")}
    found = {key: explanation[key] for key in ("cause", "function", "text") if explanation.get(key)}
    return Outcome(case, comparison["verdict"], comparison.get("ratio"), **found)


def print_row(outcome: Outcome) -> None:
    case = outcome.planted
    ratio = f"{outcome.ratio:.2f}x" if outcome.ratio else ""
    found = outcome.verdict
    if outcome.verdict == "slower":
        place = "right" if outcome.has_right_function else f"wrong: {outcome.function or 'none'}"
        found = f"{'wrong: ' + outcome.cause if outcome.grade == 'wrong' else outcome.grade:<24}{place}"
    print(f"{case.name:<17}{case.language:<6}{case.cause:<17}{ratio:>7}  {found}", flush=True)
    if outcome.text:
        print(f"    {outcome.text}", flush=True)


def print_totals(half: str, outcomes: list[Outcome], seconds: float) -> None:
    slower = [outcome for outcome in outcomes if outcome.verdict == "slower"]
    counts = Counter(outcome.grade for outcome in slower)
    counts["right function"] = sum(outcome.has_right_function for outcome in slower)
    print(f"\n{half}: {len(slower)} of {len(outcomes)} planted slowdowns were measured as slower, in {seconds:.0f} s")
    for name in ("right", "wrong", "unknown", "right function") if slower else ():
        print(f"  {name:<15}{counts[name]:>3}  {counts[name] / len(slower):4.0%}")
    for outcome in outcomes:
        if outcome.verdict != "slower":
            print(f"  not counted: {outcome.planted.name} ({outcome.verdict})")


def run_half(options: argparse.Namespace, half: str) -> list[Outcome]:
    cases: list[Planted] = runpy.run_path(str(HERE / half / "cases.py"))["CASES"]
    for language in {case.language for case in cases}:
        for side in SIDES:
            write_suite(options.work / half / side / language, half, language, side, cases)
    start = time.monotonic()
    outcomes = []
    print(f"{'kernel':<23}{'planted':<17}{'ratio':>7}  {'cause':<24}function")
    for case in cases:
        names = (case.name, case.cause, case.language)
        if not options.only or any(fnmatch.filter(names, pattern) for pattern in options.only):
            outcomes.append(compare(options, half, case))
            print_row(outcomes[-1])
    print_totals(half, outcomes, time.monotonic() - start)
    return outcomes


def main() -> int:
    build = HERE.parent.parent / "build"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=build / "bin", help="the folder of bench-run")
    parser.add_argument("--half", choices=(*HALVES, "both"), default="tuning")
    parser.add_argument("--only", action="append", metavar="GLOB", help="a kernel, cause or language; may be repeated")
    parser.add_argument("--time", default="2s", help="the most wall time for a comparison")
    parser.add_argument("--work", type=Path, default=build / "causes", help="keeps builds, and run files in HALF/runs")
    options = parser.parse_args()
    options.work = options.work.resolve()
    outcomes = [outcome for half in HALVES if options.half in (half, "both") for outcome in run_half(options, half)]
    if not outcomes:
        parser.error("--only matches nothing")
    return int(any(outcome.verdict in ("error", "failed") for outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main())
