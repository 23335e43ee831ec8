#!/usr/bin/env python3
"""Does a model's slowdown lead to its kernel and its commit, and does its time agree with the VM's own timer?

A copy of suites/models gets a history in which one commit leaves one kernel of the transformer block unscheduled.
`bench-run history` must blame that kernel and the model at that commit, and pair no other kernel. Then bench-run and
the VM's time_evaluator take turns on each model, in the order ABBA. The exit status is 1 if the blame is wrong.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from peers import CACHE, ROOT, Case, bench_run_parser, output_of, parse_with_bin, with_unit

SUITE = ROOT / "suites/models"
TVM_PYTHON = CACHE / "generators/tvm/bin/python3"
KERNEL = "fused_matmul2_add"
BLAMED = {f"models/{KERNEL}/model=transformer", "models/whole/model=transformer"}
# For each commit after the first: its subject, and what it replaces in compiler.py.
EDITS = [
    ("Reword a comment", "need not be timed again", "are not paired again"),
    ("Skip a schedule", "in kernel:", f'in kernel and kernel != "{KERNEL}":'),
    ("Rename a variable", "steps", "recipe"),
]
GUILTY = 2


def make_history(project: Path) -> list[str]:
    compiler = shutil.copytree(SUITE, project / "models", ignore=shutil.ignore_patterns("__pycache__")) / "compiler.py"
    git: list[str | Path] = ["git", "-C", project, "-c", "user.name=benchmark", "-c", "user.email=benchmark@localhost"]
    output_of([*git, "init", "--initial-branch=main"])
    output_of([*git, "add", "--all"])
    output_of([*git, "commit", "--message", "Add the models"])
    for subject, old, new in EDITS:
        compiler.write_text(compiler.read_text().replace(old, new))
        output_of([*git, "commit", "--all", "--message", subject])
    return output_of([*git, "rev-list", "--reverse", "main"]).split()


def show_blame(options: argparse.Namespace, scratch: Path) -> bool:
    commits = make_history(scratch / "project")
    data: list[str | Path] = ["--data", scratch / "data"]
    history = [options.bin / "bench-run", "history", f"{commits[0]}..main", scratch / "project/models", *data]
    done = subprocess.run(history, stdout=sys.stderr)
    if done.returncode not in (0, 1):
        sys.exit("bench-run history failed")
    exported = map(json.loads, output_of([options.bin / "bench-report", "export", *data]).splitlines())
    runs = {commits.index(item["commit"]["id"]): item["cases"] for item in exported if item["type"] == "run"}
    changes = json.loads(output_of([options.bin / "bench-report", "changes", "--json", "-", *data]))
    blamed = {(change["case"], commits.index(change["commit"])) for change in changes if change["metric"] == "time"}
    paired = {
        (case["id"], at) for at, cases in runs.items() for case in cases if case.get("comparison", {}).get("pairs")
    }

    print(f"Commit {GUILTY} of {len(commits) - 1} leaves {KERNEL} unscheduled; each has {len(runs[GUILTY])} cases.\n")
    print("| Paired | Commit | Verdict | Ratio | Blamed | Function |\n|---|--:|---|--:|---|---|")
    for name, at in sorted(paired):
        (found,) = (case["comparison"] for case in runs[at] if case["id"] == name)
        function = found.get("explanation", {}).get("function", "")
        is_blamed = "yes" if (name, at) in blamed else "no"
        print(f"| `{name}` | {at} | {found['verdict']} | {found['ratio']:.3f} | {is_blamed} | {function} |")
    wanted = {(name, GUILTY) for name in BLAMED}
    print(f"\nMissed: {len(wanted - blamed)}. Wrongly blamed: {len(blamed - wanted)}.", end=" ")
    print(f"Paired without need: {len(paired - wanted)}.\n")
    return blamed == paired == wanted


def bench_run(options: argparse.Namespace, scratch: Path, model: str) -> Case:
    flags: list[str | Path] = [
        "--filter",
        f"models/whole/model={model}",
        "--time",
        "1s",
        "--json",
        "-",
        "--data",
        scratch / "alone",
    ]
    case: Case = json.loads(output_of([options.bin / "bench-run", scratch / "models", *flags]))["cases"][0]
    return case


def time_evaluator(model: str, library: Path, cpu: int) -> list[float]:
    # NumPy's own OpenBLAS would start threads that spin beside TVM's.
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1", "TVM_NUM_THREADS": "1", "PYTHONPATH": str(SUITE)}
    peer = ROOT / "benchmarks/tvm_vm_time_evaluator.py"
    return list(map(float, output_of([TVM_PYTHON, "-B", peer, model, library, str(cpu)], env).split()))


def lowest_decile(times: list[float]) -> float:
    """A shared core switches between two speeds. This is the faster one, however long each lasted."""
    return statistics.quantiles(times, n=10, method="inclusive")[0]


def show_agreement(options: argparse.Namespace, scratch: Path) -> None:
    shutil.copytree(SUITE, scratch / "models")  # outside any repository, so that nothing is paired
    print("| Model | `bench-run` | `time_evaluator` | Ratio | Of the lowest deciles |\n|---|--:|--:|--:|--:|")
    for model in ("convolution", "transformer"):
        output_of([TVM_PYTHON, "-B", SUITE / "generate.py", model, scratch / "model.so"])
        ours: list[float] = []
        theirs: list[float] = []
        for turn in range(2 * options.rounds):
            if turn % 4 in (0, 3):
                case = bench_run(options, scratch, model)
                ours += case["metrics"]["time"]["samples"]
            else:
                theirs += time_evaluator(model, scratch / "model.so", case["placement"]["cpus"][0])
        mine, peer = statistics.median(ours), statistics.median(theirs)
        at_best = lowest_decile(ours) / lowest_decile(theirs)
        print(f"| {model} | {with_unit(mine)} | {with_unit(peer)} | {mine / peer:.3f} | {at_best:.3f} |", flush=True)


def main() -> int:
    parser = bench_run_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=6, help="turns of each timer on each model (default: 6)")
    options = parse_with_bin(parser)
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    subprocess.run([ROOT / "scripts/install-generator", "tvm"], stdout=sys.stderr, check=True)
    with tempfile.TemporaryDirectory() as folder:
        is_right = show_blame(options, Path(folder))
        show_agreement(options, Path(folder))
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
