"""Prints the accuracy of bench-report detect, and its speed beside asv's."""

import argparse
import sys
from pathlib import Path

import accuracy
import speed
from common import ROOT, parse_lines


def main() -> int:
    parser = argparse.ArgumentParser(prog="benchmarks/detection/run", description=__doc__)
    parser.add_argument(
        "--bin", type=Path, default=ROOT / "build/bin", help="bench-report's folder (default: build/bin)"
    )
    parser.add_argument(
        "--shared",
        type=Path,
        default=ROOT.parent / "shared",
        help="holds the labelled traces and their tools (default: ../shared)",
    )
    parser.add_argument("--only", choices=("accuracy", "speed"))
    options = parser.parse_args()
    program, shared = options.bin / "bench-report", options.shared
    if not program.exists():
        parser.error(f"there is no {program}. Run: cmake -B build && cmake --build build")
    missing = [name for name in (accuracy.TRACES, accuracy.SCORER, accuracy.MAKER) if not (shared / name).exists()]
    if missing:
        print(f"Accuracy is not measured, nor speed on real traces: {shared} lacks {', '.join(missing)}. See --shared.")
    elif options.only != "speed":
        accuracy.report_traces(program, shared)
        accuracy.report_simulated(program, shared)
    if options.only != "accuracy":
        if not missing:
            speed.report_against_asv(program, "latency traces", parse_lines((shared / accuracy.TRACES).read_text()))
        speed.report_against_asv(
            program, "simulated series", [speed.simulated(speed.POINTS, seed) for seed in range(5)]
        )
        speed.report_growth(program)
    return 2 if missing and options.only == "accuracy" else 0


if __name__ == "__main__":
    sys.exit(main())
