"""The Markdown report of a file of trials."""

import json
import math
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median
from typing import Any

Trial = dict[str, Any]

VERDICTS = ("slower", "faster", "same", "inconclusive")
OURS, PEER, PEER_CPU = "Plumbline", "Google Benchmark", "Google Benchmark, CPU time"
EARLIER, BARE = "Plumbline, earlier", "Bare loop"
RESAMPLES = 2000
TOOLS = (OURS, EARLIER, BARE, PEER, PEER_CPU)


def read(path: Path) -> list[Trial]:
    """compare.py tests two clocks, so each trial of the peer is counted once under each."""
    trials = [json.loads(line) for line in path.read_text().splitlines()]
    for trial in trials:
        if trial["slowdown"] is None and (truth := values(where(trials, cell=trial["cell"], tool=BARE), "ratio")):
            trial["slowdown"] = fmean(truth) - 1
    return trials + [trial | trial["by_cpu_time"] | {"tool": PEER_CPU} for trial in trials if "by_cpu_time" in trial]


def where(trials: list[Trial], **wanted: object) -> list[Trial]:
    return [trial for trial in trials if wanted.items() <= trial.items()]


def values(trials: list[Trial], key: str) -> list[float]:
    return [trial[key] for trial in trials if trial.get(key) is not None]


def errors(trials: list[Trial]) -> list[float]:
    known = [trial for trial in trials if trial.get("ratio") and trial["slowdown"] is not None]
    return [trial["ratio"] - 1 - trial["slowdown"] for trial in known]


def rms(numbers: list[float]) -> float:
    return math.sqrt(fmean(number**2 for number in numbers))


def covers(trials: list[Trial]) -> str:
    known = [trial for trial in trials if trial.get("low") and trial["slowdown"] is not None]
    return str(sum(trial["low"] <= 1 + trial["slowdown"] <= trial["high"] for trial in known)) if known else ""


def row(trials: list[Trial]) -> str:
    first = trials[0]
    counts = Counter(trial.get("verdict") for trial in trials)
    verdicts = [counts[verdict] for verdict in VERDICTS]
    ratios, detectable = values(trials, "ratio"), values(trials, "detectable")
    columns = [
        f"`{first['cell']}`",
        first["tool"],
        f"{first['seconds']:g} s" if first["seconds"] else "default",
        len(trials),
        *verdicts,
        len(trials) - sum(verdicts),
        f"{median(ratios):.4f}" if ratios else "",
        f"{rms(errors(trials)):.2%}" if errors(trials) else "",
        covers(trials),
        f"{median(detectable):.2%}" if detectable else "",
        f"{median(values(trials, 'wall')):.2f} s",
    ]
    return f"| {' | '.join(map(str, columns))} |"


def table(trials: list[Trial]) -> Iterator[str]:
    headings = ["Time", "Trials", *VERDICTS, "no verdict", "Median ratio", "RMS error", "Holds the truth"]
    headings += ["Detectable", "Median wall"]
    yield f"| Cell | Tool | {' | '.join(headings)} |"
    yield "|---|---|" + "--:|" * len(headings)
    for cell in dict.fromkeys(trial["cell"] for trial in trials):
        for tool in TOOLS:
            own = where(trials, cell=cell, tool=tool)
            for seconds in dict.fromkeys(trial["seconds"] for trial in own):
                yield row(where(own, seconds=seconds))


def false_alarms(trials: list[Trial]) -> Iterator[str]:
    for tool in TOOLS:
        if unchanged := where(trials, tool=tool, slowdown=0):
            alarms = sum(trial.get("verdict") in ("slower", "faster") for trial in unchanged)
            yield f"- A/A called slower or faster: {alarms} of {len(unchanged)} by {tool}."


def error_ratios(trials: list[Trial]) -> Iterator[str]:
    """Each interval is a bootstrap's."""
    draw = random.Random(1).choices
    for cell in dict.fromkeys(trial["cell"] for trial in trials):
        ours, theirs = (errors(where(trials, cell=cell, tool=tool)) for tool in (OURS, EARLIER))
        if ours and theirs and all(theirs):
            ratios = sorted(rms(draw(ours, k=len(ours))) / rms(draw(theirs, k=len(theirs))) for _ in range(RESAMPLES))
            low, high = ratios[RESAMPLES // 40], ratios[-RESAMPLES // 40]
            yield f"- `{cell}`: {rms(ours) / rms(theirs):.2f} of the earlier RMS error (95%: {low:.2f} to {high:.2f})."


def side_by_side(trials: list[Trial], title: str, key: str, unit: str, scale: float) -> Iterator[str]:
    for other in (EARLIER, PEER):
        ours, theirs = (values(where(trials, tool=tool), key) for tool in (OURS, other))
        if not ours or not theirs:
            continue
        yield (
            f"- {title}: {median(ours) * scale:.3g} {unit} by {OURS} and {median(theirs) * scale:.3g} {unit} by "
            f"{other}, a ratio of {median(ours) / median(theirs):.3f} "
            f"(medians of {len(ours)} and {len(theirs)} trials)."
        )


def report(path: Path) -> str:
    trials = read(path)
    compared = [trial for trial in trials if trial["cell"] != "empty"]
    lines = [
        *table(compared),
        "",
        *false_alarms(compared),
        *error_ratios(compared),
        *side_by_side(
            where(compared, cell="compute/10%/idle", seconds=None),
            "Wall time to a verdict at default settings",
            "wall",
            "s",
            1,
        ),
        *side_by_side(where(trials, cell="empty"), "An empty call", "call", "ns", 1e9),
    ]
    if failed := sum("error" in trial for trial in trials):
        lines.append(f"- Trials that failed: {failed}. The file has the errors.")
    return "\n".join(lines)
