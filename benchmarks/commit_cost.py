#!/usr/bin/env python3
"""What does a commit cost that changes three kernels in a library of many?

The repository has one C file for each kernel, which `prepare` builds into one library with make. The second commit
doubles the work of three. Each set of programs first measures the first commit, to fill its cache and keep anchors, and
is then timed on the second at its default settings, with the rebuild of the library.
The exit status is 1 if either set of programs finds other cases than those three.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BIN = Path(__file__).resolve().parents[1] / "build/bin"
CHANGED = 3

KERNEL = """void {name}(const float *restrict x, float *restrict y) {{
    for (int pass = 0; pass < {passes}; pass++) {{
        for (int i = 0; i < 4096; i++) y[i] = x[i] * {factor}.0f + x[i];
        __asm__ volatile("" ::: "memory");
    }}
}}
"""
REFERENCE = """void reference(const float *x, float *y) {
    for (int i = 0; i < 4096; i++) y[i] = x[i] * FACTOR + x[i];
}
"""
MAKEFILE = """CFLAGS = -O2 -fPIC -falign-functions=64
libkernels.so: $(patsubst %.c,%.o,$(sort $(wildcard src/*.c)))
\t$(CC) -shared -o $@ $^
"""
SUITE = """name = "many"
prepare = ["make", "-s", "-j4"]
library = "{repo}/libkernels.so"
flops = 32768
args = [
  { name = "x", type = "float32", shape = [4096] },
  { name = "y", type = "float32", shape = [4096], role = "out" },
]
"""


@dataclass(frozen=True)
class Outcome:
    seconds: float
    found: list[str]
    run: dict[str, Any]


def name_of(number: int) -> str:
    return f"k{number:04}"


def write_kernel(folder: Path, number: int, passes: int) -> None:
    name = name_of(number)
    (folder / f"src/{name}.c").write_text(KERNEL.format(name=name, passes=passes, factor=number + 2))


def git(folder: Path, *words: str) -> None:
    who = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.org"]
    env = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
    subprocess.run(["git", *who, *words], cwd=folder, env=env, check=True, capture_output=True)


def commit(folder: Path, subject: str) -> None:
    git(folder, "add", "--all")
    git(folder, "commit", "--message", subject)


def make_repository(folder: Path, cases: int) -> None:
    for part in ("src", "suite"):
        (folder / part).mkdir(parents=True)
    suite, references = SUITE, ""
    for number in range(cases):
        name = name_of(number)
        write_kernel(folder, number, passes=4)
        references += REFERENCE.replace("reference", f"{name}_reference").replace("FACTOR", f"{number + 2}.0f")
        suite += f'\n[[kernel]]\nname = "{name}"\ncheck = {{ source = "reference.c", symbol = "{name}_reference" }}\n'
    (folder / "suite/suite.toml").write_text(suite)
    (folder / "suite/reference.c").write_text(references)
    (folder / "Makefile").write_text(MAKEFILE)
    git(folder, "init", "--initial-branch=main")
    commit(folder, "Add the kernels")


def measure(programs: Path, project: Path, data: Path, *words: str) -> Outcome:
    command: list[str | Path] = [programs / "bench-run", project / "suite", "--json", "-", "--data", data, *words]
    start = time.monotonic()
    done = subprocess.run(command, capture_output=True, text=True)
    seconds = time.monotonic() - start
    if done.returncode not in (0, 1):
        sys.exit(f"{programs}/bench-run failed:\n{done.stderr}")
    if "Waiting for another run" in done.stderr:
        print(f"warning: {programs}/bench-run waited for another run on this machine, and its time includes that")
    run = json.loads(done.stdout)
    for case in run["cases"]:
        if case["status"] != "ok" or not case["checked"]:
            sys.exit(f"{case['id']} cannot be measured: {case.get('message')}")
    verdicts = {case["id"].partition("/")[2]: case.get("comparison", {}).get("verdict") for case in run["cases"]}
    return Outcome(seconds, [name for name, verdict in verdicts.items() if verdict in ("slower", "faster")], run)


def print_outcome(title: str, outcome: Outcome) -> None:
    cases = outcome.run["cases"]
    paired = sum(case["comparison"].get("pairs", 0) > 0 for case in cases)
    brief = sum(case["sampling"].get("brief", False) for case in cases)
    print(
        f"{title}: {outcome.seconds:.1f} s; {paired} paired, {brief} brief; found {', '.join(outcome.found) or 'none'}"
    )
    if "phases" in outcome.run:
        print("  " + ", ".join(f"{name} {seconds:.2f} s" for name, seconds in outcome.run["phases"].items()))
    sys.stdout.flush()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--bin", type=Path, default=BIN, metavar="DIR", help="bench-run's folder (default: build/bin)")
    add("--earlier", type=Path, metavar="DIR", help="the folder of an earlier bench-run, to time it too")
    add("--cases", type=int, default=300, metavar="N", help="kernels in the library (default: 300)")
    options = parser.parse_args()
    if options.cases < CHANGED:
        parser.error(f"--cases must be at least {CHANGED}")
    for folder in filter(None, (options.bin, options.earlier)):
        if not (folder / "bench-run").exists():
            parser.error(f"there is no bench-run in {folder}")
    return options


def main() -> int:
    options = parse_options()
    programs = {title: it.resolve() for title, it in (("today", options.bin), ("earlier", options.earlier)) if it}
    changed = [(2 * i + 1) * options.cases // (2 * CHANGED) for i in range(CHANGED)]
    outcomes = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        project = folder / "project"
        make_repository(project, options.cases)
        for title, path in programs.items():
            measure(path, project, folder / title, "--time", "10ms")
        for number in changed:
            write_kernel(project, number, passes=8)
        commit(project, "Double the work of three kernels")
        print(f"{options.cases} cases; changed {', '.join(map(name_of, changed))}")
        for title, path in programs.items():
            outcomes[title] = measure(path, project, folder / title)
            print_outcome(title, outcomes[title])
    if "earlier" in outcomes:
        print(f"Today takes 1/{outcomes['earlier'].seconds / outcomes['today'].seconds:.1f} of the earlier time.")
    return any(outcome.found != list(map(name_of, changed)) for outcome in outcomes.values())


if __name__ == "__main__":
    sys.exit(main())
