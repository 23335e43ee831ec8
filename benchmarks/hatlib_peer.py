#!/usr/bin/env python3
"""Times the functions of suites/accera with bench-run and with hatlib's benchmark, and prints a Markdown table.

Both get the same package and CPU. They take turns in the order ABBA, so that drift cancels. hatlib rotates through
50 MiB of inputs and calls from Python, so bench-run's cold time is shown beside its warm one.
"""

import csv
import json
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from peers import CACHE, ROOT, Case, bench_run_parser, output_of, parse_with_bin, with_unit

SUITE = ROOT / "suites/accera"
ACCERA_PYTHON = CACHE / "generators/accera/bin/python3"
WARM, COLD, HATLIB = "`bench-run`", "`bench-run`, cold", "hatlib"

NAME_FUNCTIONS = """
import json, sys, hatlib
functions = hatlib.HATFile.Deserialize(sys.argv[1]).functions
print(json.dumps({f.name: [f"{k}={v}" for k, v in f.auxiliary["accera"]["parameters"].items()] for f in functions}))
"""


class Trial:
    def __init__(self, program: Path, scratch: Path, time: str) -> None:
        self.scratch = scratch
        self.command: list[str | Path] = [program, "--time", time, "--json", "-", "--data", scratch / "data"]
        self.times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        # The suite as it is, in both states of the cache. Its generator runs once, into bench-run's build cache.
        self.suite = scratch / "accera"
        self.suite.mkdir()
        for file in SUITE.glob("*.*"):
            (self.suite / file.name).write_text(file.read_text())
        (self.suite / "suite.toml").write_text(f'params.cache = ["warm", "cold"]\n{(SUITE / "suite.toml").read_text()}')
        self.cpu = ""

    def run_ours(self) -> None:
        cases: list[Case] = json.loads(output_of([*self.command, self.suite]))["cases"]
        for case in cases:
            if (case["status"], case["checked"]) != ("ok", True):
                sys.exit(f"{case['id']}: {case.get('message', 'unchecked')}")
            timer = COLD if case["params"]["cache"] == "cold" else WARM
            self.times[case["id"].replace("/cache=cold", "")][timer].append(case["metrics"]["time"]["value"])
            self.cpu = str(case["placement"]["cpus"][0])

    def run_hatlib(self) -> None:
        (package,) = self.scratch.glob("data/cache/*/*/out/kernels.hat")
        results = self.scratch / "results.csv"
        results.unlink(missing_ok=True)
        benchmark = [str(ACCERA_PYTHON.with_name("hatlib.benchmark_hat")), str(package), "--results_file", str(results)]
        output_of(["taskset", "--cpu-list", self.cpu, *benchmark])
        parameters = json.loads(output_of([ACCERA_PYTHON, "-c", NAME_FUNCTIONS, package]))
        for row in csv.DictReader(results.read_text().splitlines()):
            name = row["function_name"]
            case = "/".join(["accera", name.rpartition("_")[0], *parameters[name]])
            self.times[case][HATLIB].append(float(row["median_of_means"]))

    def print_table(self) -> None:
        print(f"| Case | {WARM} | {COLD} | {HATLIB} | Cold over hatlib |")
        print("|---|--:|--:|--:|--:|")
        for case, samples in self.times.items():
            times = {timer: statistics.median(values) for timer, values in samples.items()}
            cells = [with_unit(times[timer]) if timer in times else "" for timer in (WARM, COLD, HATLIB)]
            ratio = f"{times[COLD] / times[HATLIB]:.2f}" if HATLIB in times else ""
            print(f"| `{case}` | {' | '.join(cells)} | {ratio} |")


def main() -> None:
    parser = bench_run_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=4, help="turns of each timer (default: 4)")
    parser.add_argument("--time", default="500ms", help="bench-run's time for a case in one turn (default: 500ms)")
    options = parse_with_bin(parser)
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    subprocess.run([ROOT / "scripts/install-generator", "accera"], stdout=sys.stderr, check=True)
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(options.bin / "bench-run", Path(folder), options.time)
        for turn in range(2 * options.rounds):
            (trial.run_ours if turn % 4 in (0, 3) else trial.run_hatlib)()
    print(f"Each time is the median of {options.rounds} turns; hatlib's is its median_of_means.\n")
    trial.print_table()


if __name__ == "__main__":
    main()
