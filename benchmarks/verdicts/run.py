#!/usr/bin/env python3
"""How often do `bench-run compare` and Google Benchmark with compare.py find a known slowdown, or a false one?

Each round gives every cell one trial, so an interrupted run reports on all of them. The table goes to standard output.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from contextlib import nullcontext
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import bare
import ours
import peer
import programs
import table
from cells import CELLS, DEFAULT_SECONDS, PEER_KERNELS, Cell

BUILD = programs.HERE.parents[1] / "build"


def say(text: str) -> None:
    print(text, file=sys.stderr)


def our_seconds(options: argparse.Namespace, cell: Cell) -> float | None:
    seconds: float | None = options.time or cell.seconds
    return seconds


def peer_seconds(options: argparse.Namespace, cell: Cell) -> float | None:
    seconds = our_seconds(options, cell)
    return min(seconds, options.peer_time or seconds) if seconds else None


def versions(options: argparse.Namespace) -> list[tuple[str, Path]]:
    folders = {table.OURS: options.bin, table.EARLIER: options.earlier}
    return [(tool, folder / "bench-run") for tool, folder in folders.items() if folder]


def for_peer(cells: list[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell.kernel in PEER_KERNELS]


def print_estimate(options: argparse.Namespace, cells: list[Cell]) -> None:
    our_time = options.trials * sum(our_seconds(options, cell) or DEFAULT_SECONDS for cell in cells)
    our_time *= len(versions(options))
    peer_time = options.peer_trials * sum(
        peer_seconds(options, cell) or peer.DEFAULT_SECONDS for cell in for_peer(cells)
    )
    say(
        f"{len(cells)} cells: at most {our_time / 60:.1f} min for {table.OURS}, which stops once it is sure, "
        f"and about {peer_time / 60:.1f} min for {table.PEER}.\nTrials are added to {options.out}."
    )


def warm_up(options: argparse.Namespace, work: Path, cell: Cell) -> list[int]:
    """Fills the build cache, and gives the CPUs that bench-run chooses."""
    for _, program in reversed(versions(options)):
        result = ours.trial(program, work, cell, 0.001)
        if "error" in result:
            sys.exit(f"{cell.name} cannot be measured: {result['error']}")
    cpus: list[int] = result["cpus"]
    return cpus


def record(path: Path, cell: Cell, tool: str, seconds: float | None, result: dict[str, Any]) -> None:
    trial = {"cell": cell.name, "tool": tool, "slowdown": cell.slowdown, "seconds": seconds} | result
    with path.open("a") as file:
        print(json.dumps(trial), file=file)


def is_due(number: int, trials: int, rounds: int) -> bool:
    """Spreads the trials evenly over the rounds, starting with the first."""
    return number * trials % rounds < trials


def try_cell(options: argparse.Namespace, cell: Cell, cpus: list[int], number: int, test: peer.UTest | None) -> None:
    """The cell's trials in one round."""
    work, seconds, rounds = options.work, our_seconds(options, cell), max(options.trials, options.peer_trials)
    if is_due(number, options.trials, rounds):
        for tool, program in versions(options)[:: -1 if number % 2 else 1]:
            record(options.out, cell, tool, seconds, ours.trial(program, work, cell, seconds))
    # Where the truth is not known, all the bare loop's trials together give it.
    if cell.slowdown is None or (cell.bare and is_due(number, options.bare_trials, rounds)):
        record(options.out, cell, table.BARE, seconds, bare.trial(work, cell, cpus, seconds or DEFAULT_SECONDS))
    if test and for_peer([cell]) and is_due(number, options.peer_trials, rounds):
        seconds = peer_seconds(options, cell)
        record(options.out, cell, table.PEER, seconds, peer.trial(test, work, cell, cpus, seconds))


def run_rounds(options: argparse.Namespace, cpus: dict[Cell, list[int]], test: peer.UTest | None) -> None:
    rounds, start = max(options.trials, options.peer_trials), time.monotonic()
    for number in range(rounds):
        for busy in sorted({cell.busy for cell in cpus}):
            with programs.busy_neighbours(options.work) if busy else nullcontext():
                for cell in (cell for cell in cpus if cell.busy == busy):
                    try_cell(options, cell, cpus[cell], number, test)
        say(f"Round {number + 1} of {rounds} ended after {(time.monotonic() - start) / 60:.1f} min.")


def build(options: argparse.Namespace, cells: list[Cell]) -> None:
    programs.build_helpers(options.work)
    sizing = Cell("sized", 0, None)
    programs.write_cell(options.work, sizing, 1000)
    programs.build_library(options.work, sizing)
    unit = bare.seconds_of_call(options.work, sizing, [max(os.sched_getaffinity(0))]) / 1000
    for cell in cells:
        units = max(16, round((cell.call or 0) / unit))
        # In whole thousands, a thousandth more is exact.
        programs.write_cell(options.work, cell, max(1000, round(units, -3)) if cell.extra else units)
        if cell.bare or cell.slowdown is None:
            programs.build_library(options.work, cell)
    if options.peer_trials:
        programs.build_peers(options.work, for_peer(cells))


def measure(options: argparse.Namespace, cells: list[Cell]) -> None:
    with tempfile.TemporaryDirectory() as scratch, peer.u_test() if options.peer_trials else nullcontext() as test:
        options.work = (options.work or Path(scratch)).resolve()
        options.work.mkdir(parents=True, exist_ok=True)
        build(options, cells)
        run_rounds(options, {cell: warm_up(options, options.work, cell) for cell in cells}, test)


def make_parser() -> argparse.ArgumentParser:
    names = " ".join(cell.name for cell in CELLS)
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Cells: {names}")
    add = parser.add_argument
    add("--bin", type=Path, default=BUILD / "bin", metavar="DIR", help="bench-run's folder (default: build/bin)")
    add("--earlier", type=Path, metavar="DIR", help="also try the bench-run of another version, in the same rounds")
    add("--only", action="append", metavar="GLOB", help="only the cells whose name matches; may be repeated")
    add("--trials", type=int, default=40, metavar="N", help="trials of bench-run in each cell (default: 40)")
    add("--peer-trials", type=int, metavar="N", help="trials of Google Benchmark in each cell (default: as many)")
    add("--bare-trials", type=int, default=0, metavar="N", help="trials of the bare loop, in the cells that have it")
    add("--time", type=float, metavar="SECONDS", help="the time of every trial, in place of its cell's")
    add("--peer-time", type=float, metavar="SECONDS", help="the most for Google Benchmark where a cell sets a time")
    add("--out", type=Path, metavar="FILE", help="the file to add trials to (default: build/verdicts-TIME.jsonl)")
    add("--work", type=Path, metavar="DIR", help="keep both sides' suites and programs there, outside any repository")
    add("--report", type=Path, metavar="FILE", help="only print the table of an earlier run")
    parser.set_defaults(out=BUILD / time.strftime("verdicts-%Y%m%d-%H%M%S.jsonl"))
    return parser


def main() -> None:
    parser = make_parser()
    options = parser.parse_args()
    if options.report:
        if not options.report.is_file():
            parser.error(f"there is no file {options.report}")
        print(table.report(options.report))
        return
    if options.peer_trials is None:
        options.peer_trials = options.trials
    if min(options.trials, options.peer_trials, options.bare_trials) < 0:
        parser.error("a number of trials cannot be negative")
    if any(seconds is not None and seconds <= 0 for seconds in (options.time, options.peer_time)):
        parser.error("a time must be above 0")
    for _, program in versions(options):
        if not program.exists():
            parser.error(f"there is no {program}. Run: cmake -B build && cmake --build build")
    cells = [cell for cell in CELLS if any(fnmatchcase(cell.name, glob) for glob in options.only or ["*"])]
    if not cells:
        parser.error("no cell matches; --help lists them")
    options.out.parent.mkdir(parents=True, exist_ok=True)
    options.out.touch()
    print_estimate(options, cells)
    try:
        measure(options, cells)
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        print(table.report(options.out))


if __name__ == "__main__":
    main()
