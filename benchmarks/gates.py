#!/usr/bin/env python3
"""Do the gates catch a loss of accuracy and a dearer compiler, and let unchanged code pass?

A small compiler in Python writes a C kernel, which cc then builds. The suite gates all five metrics. Each commit
is measured against the anchors, with a real rebuild. The first commits change only a comment in the compiler. One then
swaps 1/sqrtf for an approximation, and one makes the compiler do a little more work for the same output. The last adds
15 s and 1 GiB to it.
The exit status is 1 if a gate misses one of the three, or fails unchanged code.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

BIN = Path(__file__).resolve().parents[1] / "build/bin"

SUITE = """name = "gates"
gate = {{ error = "10x", build_cpu_time = "20%", build_peak_memory = "20%", kernel_size = "5%", peak_memory = "10%" }}

[[kernel]]
name = "rsqrt"
generate = ["{python}", "compiler.py", "{{out}}/kernel.c"]
source = "{{out}}/kernel.c"
args = [
  {{ name = "x", type = "float32", shape = [4096], range = [0.5, 4] }},
  {{ name = "y", type = "float32", shape = [4096], role = "out" }},
]
check = {{ source = "reference.c", symbol = "reference", rtol = 0.01 }}
"""
REFERENCE = """#include <math.h>
void reference(const float *x, float *y) {
    for (int i = 0; i < 4096; i++) y[i] = (float)(1 / sqrt(x[i]));
}
"""
EXACT = "y[i] = 1 / sqrtf(x[i]);"
APPROXIMATE = (
    "union { float f; int i; } u = {x[i]}; u.i = 0x5f3759df - (u.i >> 1);y[i] = u.f * (1.5f - 0.5f * x[i] * u.f * u.f);"
)
COMPILER = """# Revision {revision}
import ast, inspect, sys, time
text = inspect.getsource(ast)
for _ in range({passes}):
    compile(ast.parse(text), "ast", "exec")
ballast = b"x" * {extra_bytes}
end = time.process_time() + {extra_seconds}
while time.process_time() < end:
    pass
with open(sys.argv[1], "w") as out:
    out.write('''#include <math.h>
void rsqrt(const float *restrict x, float *restrict y) {{ for (int i = 0; i < 4096; i++) {{ {body} }} }}''')
"""
PASSES = 10


class Project:
    def __init__(self, folder: Path, programs: Path) -> None:
        self.folder, self.programs, self.revision = folder / "project", programs, 0
        self.folder.mkdir()
        (self.folder / "suite.toml").write_text(SUITE.format(python=sys.executable))
        (self.folder / "reference.c").write_text(REFERENCE)
        self.git("init", "--initial-branch=main")

    def git(self, *words: str) -> None:
        who = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.org"]
        env = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
        subprocess.run(["git", *who, *words], cwd=self.folder, env=env, check=True, capture_output=True)

    def measure(self, **changes: object) -> tuple[int, dict[str, Any]]:
        """Commits the compiler with those changes, and gives the exit status and the case."""
        self.revision += 1
        usual = {"revision": self.revision, "passes": PASSES, "extra_bytes": 0, "extra_seconds": 0, "body": EXACT}
        (self.folder / "compiler.py").write_text(COMPILER.format(**{**usual, **changes}))
        self.git("add", "--all")
        self.git("commit", "--message", f"Revision {self.revision}")
        command = [str(self.programs / "bench-run"), ".", "--data", "../data", "--time", "200ms", "--json", "-"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        case = json.loads(done.stdout)["cases"][0] if done.stdout else {}
        if case.get("status") != "ok":
            sys.exit(done.stderr)
        return done.returncode, case


def spread(ratios: list[float]) -> str:
    return f"{min(ratios):.2f} to {max(ratios):.2f}, median {statistics.median(ratios):.2f}"


def unchanged_code_passes(project: Project, count: int) -> bool:
    before = project.measure()[1]["metrics"]["build_cpu_time"]["value"]
    failed, open_gates, alone, paired, pairs = 0, 0, [], [], 0
    for _ in range(count):
        status, case = project.measure()
        assert "build_time" in case["metrics"], "it came from the cache"
        failed += status != 0
        open_gates += sum(growth["verdict"] != "within" for growth in case["growth"].values())
        now = case["metrics"]["build_cpu_time"]["value"]
        alone.append(now / before)
        paired.append(case["growth"]["build_cpu_time"]["ratio"])
        pairs += case["growth"]["build_cpu_time"].get("rebuilds", 0)
        before = now
    print(f"{count} rebuilds of unchanged code: {failed} failed, and {open_gates} gates were not within their limits")
    print(f"  CPU time of a build over that of the one before: {spread(alone)}")
    print(f"  the same, built side by side: {spread(paired)}; {pairs / count:.1f} pairs for each commit")
    return not failed and not open_gates


def is_caught(project: Project, title: str, metrics: list[str], **changes: object) -> bool:
    status, case = project.measure(**changes)
    print(f"{title}: exit status {status}; time {case['comparison']['verdict']}, {case['comparison']['ratio']:.2f}x")
    for metric in metrics:
        growth = case["growth"][metric]
        print(f"  {metric} {growth['verdict']}: {growth.get('ratio', 0):.2f}x, {growth.get('rebuilds', 0)} rebuilds")
    return status == 1 and all(case["growth"][metric]["verdict"] == "exceeded" for metric in metrics)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=BIN, help="the folder of bench-run")
    parser.add_argument("--rebuilds", type=int, default=20)
    options = parser.parse_args()
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder), options.bin.resolve())
        costs = ["build_cpu_time", "build_peak_memory"]
        dearer = {"body": APPROXIMATE, "passes": PASSES * 8 // 5}
        results = [
            unchanged_code_passes(project, options.rebuilds),
            is_caught(project, "1/sqrtf approximated", ["error"], body=APPROXIMATE),
            is_caught(project, "60% more passes in the compiler", costs[:1], **dearer),
            is_caught(project, "15 s and 1 GiB more", costs, **dearer, extra_seconds=15, extra_bytes=1 << 30),
        ]
    print(f"took {time.monotonic() - start:.0f} s")
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
