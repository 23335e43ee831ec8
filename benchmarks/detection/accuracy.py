"""F1 on labelled traces and on simulated histories, by the scorer that comes with the data."""

import runpy
import subprocess
import sys
from pathlib import Path
from statistics import fmean, median, stdev

from common import Series, detect, parse_lines
from validation import cross_validate

TRACES, SCORER, MAKER = "data/changepoints/latency.jsonl", "tools/score-changes", "tools/make-series"
SEEDS = range(1, 21)


def report_traces(program: Path, shared: Path) -> None:
    score = runpy.run_path(str(shared / SCORER))["score"]

    def f1_of(trace: Series, changes: list[int]) -> float:
        return float(score([trace], {trace["name"]: changes}).f1)

    traces = parse_lines((shared / TRACES).read_text())
    changes = detect(program, traces)
    total = score(traces, changes)
    error = stdev(f1_of(trace, changes[trace["name"]]) for trace in traces) / len(traces) ** 0.5
    print(f"{len(traces)} latency traces: standard F1 {total.f1:.3f}, standard error {error:.3f}")
    print(f"  precision {total.precision:.3f}, recall {total.recall:.3f}")
    held_out, settings = cross_validate(traces, f1_of)
    print(f"  leave-one-out over {len(settings)} settings: F1 {held_out:.3f}")
    print(f"  those settings score {min(settings):.3f} to {max(settings):.3f}, median {median(settings):.3f}")


def report_simulated(program: Path, shared: Path) -> None:
    score = runpy.run_path(str(shared / SCORER))["score"]
    scores = []
    for seed in SEEDS:
        series = parse_lines(subprocess.check_output([sys.executable, shared / MAKER, str(seed)], text=True))
        scores.append(score(series, detect(program, series)))
    strict = [one.strict_f1 for one in scores]
    print(f"Simulated histories, seeds {SEEDS[0]} to {SEEDS[-1]}: mean strict F1 {fmean(strict):.4f}")
    print(f"  {min(strict):.4f} on the worst seed")
    print(f"  {sum(one.false_alarms for one in scores)} false alarms in {sum(one.points for one in scores):,} points")
    print(
        f"  {sum(one.majority_found for one in scores)} of {sum(one.majority_changes for one in scores)} changes found"
    )
