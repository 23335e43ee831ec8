#!/usr/bin/env python3
"""Sets the FLOP/s roof beside OpenBLAS's sgemm from the same run and CPUs. Fails if sgemm ever passes the roof.

Each run has an empty data folder, so its roof is a first measurement, which sgemm's result cannot have raised.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from peers import ROOT, bench_run_parser, output_of, parse_with_bin


def fresh_run(program: Path, time: str) -> Any:
    flags = ["--filter", "tvm/matmul_openblas/n=1024", "--time", time, "--json", "-"]
    with tempfile.TemporaryDirectory() as data:
        return json.loads(output_of([program, ROOT / "suites/tvm", *flags, "--data", data]))


def main() -> None:
    parser = bench_run_parser(__doc__)
    parser.add_argument("--runs", type=int, default=5, help="how many (default: 5)")
    parser.add_argument("--time", default="1s", help="bench-run's time for a case (default: 1s)")
    options = parse_with_bin(parser)
    print("| Run | CPUs | Roof, GFLOP/s | sgemm, median | sgemm, fastest process | Roof over fastest |")
    print("|--:|---|--:|--:|--:|--:|")
    ratios = []
    for number in range(1, options.runs + 1):
        run = fresh_run(options.bin / "bench-run", options.time)
        for case in run["cases"]:
            if case["status"] != "ok":
                sys.exit(f"{case['id']}: {case['message']}")
            roof = next(roof for roof in run["roofs"] if roof["cpus"] == case["placement"]["cpus"])
            peak, sgemm = roof["gflops"]["float32"], case["metrics"]["gflops"]
            cpus, fastest = ", ".join(map(str, roof["cpus"])), max(sgemm["samples"])
            ratios.append(peak / fastest)
            print(f"| {number} | {cpus} | {peak:.1f} | {sgemm['value']:.1f} | {fastest:.1f} | {ratios[-1]:.2f} |")
    if min(ratios, default=1) < 1:
        sys.exit("sgemm passed the roof")


if __name__ == "__main__":
    main()
