#!/usr/bin/env python3
"""Does padding that never runs get a commit blamed, and is a real 3% still found beside it?

Each of four kernels is linked, without alignment flags, behind ten paddings. Three commits are measured for each
padding, by `bench-run SUITE` at its default settings: the padding alone, 3% more work after it, and both at once.
Where luck outweighs the 3%, the build as shipped is not slower. The slowdown must then be reported as masked.
The exit status is 1 if a padding was blamed or a slowdown was missed.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
KERNELS = ("scalar", "matcher", "matmul", "interpreter")
PADDINGS = (16, 32, 48, 64, 80, 96, 112, 400, 1072, 2080)
SUITE = """[[kernel]]
name = "kernel"
library = "libkernel.so"
args = [
    { name = "in", type = "uint8", shape = [2048] },
    { name = "out", type = "int32", shape = [2048], role = "out" },
]
check = { source = "kernel.c", symbol = "kernel" }
"""


class Project:
    """A repository of one library, and a --data folder that starts empty."""

    def __init__(self, programs: Path, folder: Path, kernel: str) -> None:
        self.programs, self.folder, self.suite = programs, folder, folder / "project/suite"
        self.suite.mkdir(parents=True)
        (self.suite / "suite.toml").write_text(SUITE)
        shutil.copy(HERE / f"kernels/{kernel}.c", self.suite / "kernel.c")
        shutil.copy(HERE / "kernels/repeat.h", self.suite)
        self.git("init", "--initial-branch=main", "..")

    def git(self, *words: str) -> str:
        command = ["git", "-c", "user.name=bench", "-c", "user.email=bench@localhost", *words]
        return subprocess.run(command, cwd=self.suite, check=True, capture_output=True, text=True).stdout.strip()

    def commit(self, parent: str | None, padding: int, repeats: int) -> str:
        if parent:
            self.git("reset", "--hard", parent)
        (self.suite / "pad.c").write_text(f'void pad(void) {{ __asm__(".skip {padding + 8}, 0x90"); }}\n')
        command = ["cc", "-O2", "-shared", "-fPIC", f"-DREPEATS={repeats}", "pad.c", "kernel.c", "-o", "libkernel.so"]
        subprocess.run(command, cwd=self.suite, check=True)
        self.git("add", "--force", ".")
        self.git("commit", "--message", f"Pad by {padding} bytes, and repeat {repeats} times")
        return self.git("rev-parse", "HEAD")

    def measure(self) -> Any:
        command: list[str | Path] = [self.programs / "bench-run", self.suite, "--data", self.folder / "data"]
        done = subprocess.run([*command, "--json", "-"], capture_output=True, text=True)
        case = json.loads(done.stdout)["cases"][0] if done.returncode in (0, 1) else None
        if not case or case["status"] != "ok":
            sys.exit(f"bench-run failed:\n{done.stderr}")
        for note in case.get("notes", []):
            if "not timed over random layouts" in note:
                print(f"    {note}")
        return case.get("comparison")


def outcome(comparison: Any, parent: str) -> str:
    change = comparison.get("change", {})
    if comparison["verdict"] == "slower" and (change.get("kind"), change.get("from")) == ("step", parent):
        return "blamed"
    if comparison["verdict"] != "slower" and comparison.get("random_layouts", {}).get("verdict") == "slower":
        return "masked"
    if change:
        return f"{comparison['verdict']} {change['kind']}"
    return "layout only" if comparison.get("layout_only") else str(comparison["verdict"])


def cell(comparison: Any, parent: str) -> str:
    random = comparison.get("random_layouts")
    ratios = f"{comparison['ratio'] - 1:+.1%}" + (f" ({random['ratio'] - 1:+.1%})" if random else "")
    return f"{ratios} {outcome(comparison, parent)}"


def try_padding(project: Project, base: str, padding: int, counts: Counter[str]) -> list[str]:
    padded = project.commit(base, padding, 100)
    alone = project.measure()
    project.commit(padded, padding, 103)
    after = project.measure()
    project.commit(base, padding, 103)
    both = project.measure()
    counts.update(
        paddings=1,
        changed=alone["verdict"] in ("slower", "faster"),
        blamed="change" in alone,
        after=outcome(after, padded) == "blamed",
        both=outcome(both, base) == "blamed",
        masked=outcome(both, base) == "masked",
    )
    return [cell(alone, base), cell(after, padded), cell(both, base)]


def print_row(*cells: object) -> None:
    print(f"{cells[0]:<12}{cells[1]:>8}  " + "".join(f"{cell:<30}" for cell in cells[2:]).rstrip(), flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=HERE.parents[1] / "build/bin", help="the folder of bench-run")
    parser.add_argument("--paddings", type=int, default=10, choices=range(1, 11), metavar="N", help="for each kernel")
    parser.add_argument("--kernel", action="append", choices=KERNELS, help="only this one; may be repeated")
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    start = time.monotonic()
    print_row("kernel", "padding", "the padding alone", "3% after it", "both (over random layouts)")
    for kernel in options.kernel or KERNELS:
        with tempfile.TemporaryDirectory() as folder:
            project = Project(options.bin.resolve(), Path(folder), kernel)
            base = project.commit(None, 0, 100)
            project.measure()
            for padding in PADDINGS[: options.paddings]:
                print_row(kernel, padding, *try_padding(project, base, padding, counts))
    total = counts["paddings"]
    print(f"\nOf {total} paddings, {counts['changed']} changed the time and {counts['blamed']} blamed a commit.")
    print(f"A real 3% after the padding was blamed on its commit in {counts['after']} of {total}.")
    print(f"Together with the padding it was blamed in {counts['both']}, and reported as masked in {counts['masked']}.")
    print(f"That took {time.monotonic() - start:.0f} s.")
    return int(counts["blamed"] > 0 or counts["after"] < total or counts["both"] + counts["masked"] < total)


if __name__ == "__main__":
    sys.exit(main())
