#!/usr/bin/env python3
"""Do `bench-run history` and `bench-run bisect`, at their default settings, blame the right commit and no other?

Each story is a repository of 30 commits, most of which change the binary harmlessly. `step` has one slowdown of 3%,
`drift` ten of 0.3%, and `library` one of 3% inside a shared library that the kernel loads.
The exit status is 1 if anything was missed or wrongly blamed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stories import CASE, COMMITS, STORIES, SUITE, Story, make_repository

BIN = Path(__file__).resolve().parents[2] / "build/bin"


@dataclass(frozen=True)
class Alarm:
    """A change that lies after the commit numbered `since`, and at or before `commit`."""

    verdict: str
    kind: str
    since: int
    commit: int
    ratio: float

    def __str__(self) -> str:
        return f"{self.ratio - 1:+.2%} {self.verdict}, {self.kind} in {self.since}..{self.commit}"

    def is_true_of(self, story: Story) -> bool:
        if self.verdict != "slower":
            return False
        if story.guilty:
            return (self.kind, self.since, self.commit) == ("step", story.guilty - 1, story.guilty)
        return self.kind == "drift" and any(self.since < slip <= self.commit for slip in story.slips)


@dataclass(frozen=True)
class Outcome:
    found: list[str]
    others: list[str]
    remark: str


class Trial:
    """A story's repository, and a --data folder that starts empty."""

    def __init__(self, programs: Path, folder: Path, story: Story) -> None:
        self.programs, self.folder, self.story = programs, folder, story
        self.suite = str(folder / "project" / SUITE)
        self.ids = make_repository(folder / "project", story)

    def call(self, program: str, *words: str) -> str:
        command: list[str | Path] = [self.programs / program, *words, "--data", self.folder / "data"]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode not in (0, 1):
            sys.exit(f"{program} {words[0]} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def stored_cases(self) -> dict[int, Any]:
        items = map(json.loads, self.call("bench-report", "export").splitlines())
        cases = {self.ids.index(run["commit"]["id"]): run["cases"][0] for run in items if run["type"] == "run"}
        for number, case in cases.items():
            if case["status"] != "ok":
                sys.exit(f"commit {number} of {self.story.name} cannot be measured: {case['message']}")
        return dict(sorted(cases.items()))

    def history(self) -> Outcome:
        self.call("bench-run", "history", f"{self.ids[0]}..main", self.suite)
        compared = {number: case["comparison"] for number, case in self.stored_cases().items() if "comparison" in case}
        alarms = [
            Alarm(it["verdict"], it["change"]["kind"], self.ids.index(it["change"]["from"]), number, it["ratio"])
            for number, it in compared.items()
            if "change" in it
        ]
        verdicts = Counter(it["verdict"] if it.get("pairs") != 0 else "same code" for it in compared.values())
        return Outcome(
            [str(alarm) for alarm in alarms if alarm.is_true_of(self.story)],
            [str(alarm) for alarm in alarms if not alarm.is_true_of(self.story)],
            ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()),
        )

    def bisect(self) -> Outcome:
        """For a drift, the right answer is a range that holds every slip."""
        lines = self.call("bench-run", "bisect", f"{self.ids[1]}..main", self.suite, "--filter", CASE).splitlines()
        ends = [self.ids.index(commit) for commit in lines[-1].split("..")]
        answer = f"commit {ends[0]}" if len(ends) == 1 else f"the range {ends[0]}..{ends[1]}"
        if self.story.guilty:
            right = ends == [self.story.guilty]
        else:
            right = ends == [1, COMMITS] and "spread over the range" in lines[-2]
        blames_wrongly = not right and len(ends) == 1
        return Outcome([answer] * right, [answer] * blames_wrongly, lines[-2].removesuffix(":"))


def print_outcome(title: str, outcome: Outcome, seconds: float) -> None:
    print(f"{title}, {seconds:.0f} s: {outcome.remark}")
    for line in [f"found: {text}" for text in outcome.found] or ["MISSED"]:
        print(f"  {line}")
    for text in outcome.others:
        print(f"  OTHER ALARM: {text}")
    sys.stdout.flush()


def print_table(outcomes: dict[tuple[str, str], list[Outcome]]) -> None:
    print("\n| Story | Command | Trials | Found | Missed | Other alarms |\n|---|---|---|---|---|---|")
    for (story, command), trials in outcomes.items():
        found, others = sum(bool(it.found) for it in trials), sum(len(it.others) for it in trials)
        print(f"| {story} | {command} | {len(trials)} | {found} | {len(trials) - found} | {others} |")


def run_trial(programs: Path, story: Story, outcomes: dict[tuple[str, str], list[Outcome]]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        trial = Trial(programs, Path(scratch), story)
        for command in (trial.history, trial.bisect):
            start = time.monotonic()
            outcome = command()
            print_outcome(f"{story.name}: {command.__name__}", outcome, time.monotonic() - start)
            outcomes.setdefault((story.name, command.__name__), []).append(outcome)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--bin", type=Path, default=BIN, metavar="DIR", help="bench-run's folder (default: build/bin)")
    add("--repeat", type=int, default=1, metavar="N", help="trials of each story (default: 1)")
    add("--only", action="append", choices=[story.name for story in STORIES], help="only this story; may be repeated")
    options = parser.parse_args()
    if options.repeat < 1:
        parser.error("--repeat must be at least 1")
    if not (options.bin / "bench-run").exists():
        parser.error(f"there is no bench-run in {options.bin}. Run: cmake -B build && cmake --build build")
    return options


def main() -> int:
    options = parse_options()
    stories = [story for story in STORIES if not options.only or story.name in options.only]
    outcomes: dict[tuple[str, str], list[Outcome]] = {}
    for story in stories:
        print(f"{story.name}: " + ", ".join(f"+{extra / 1000:.1%} at {at}" for at, extra in story.slips.items()))
    try:
        for story in stories * options.repeat:
            run_trial(options.bin.resolve(), story, outcomes)
    except KeyboardInterrupt:
        return 130
    finally:
        print_table(outcomes)
    return any(not it.found or it.others for trials in outcomes.values() for it in trials)


if __name__ == "__main__":
    sys.exit(main())
