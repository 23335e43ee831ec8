"""Made-up histories for the tests of changes. Commit N of main is cN."""

import json
import random
from datetime import datetime, timedelta

from tracking import report


def moment(minute):
    return (datetime(2026, 1, 1) + timedelta(minutes=minute)).strftime("%Y-%m-%dT%H:%M:%SZ")


def noisy(level, *seed):
    return level * random.Random(repr(seed)).uniform(0.997, 1.003)


def case(value=1.0, name="s/k", metric="time", unit="s", better="lower", **fields):
    return {"id": name, "status": "ok", "metrics": {metric: {"value": value, "unit": unit, "better": better}}, **fields}


def paired(ratio, base, value=1.0, name="s/k", kind=None, since=None, verdict=None, **fields):
    verdict = verdict or ("slower" if ratio > 1 else "faster" if ratio < 1 else "same")
    comparison = {"verdict": verdict, "ratio": ratio, "low": ratio * 0.998, "high": ratio * 1.002, "threshold": 0.005}
    comparison["base"] = {"commit": base}
    if kind:
        comparison["change"] = {"kind": kind, "from": since or base}
    return case(value, name, comparison=comparison, **fields)


def run(number, *cases, machine="lab-1", tag="", commit=None, **fields):
    told = {"id": f"c{number}", "parents": [f"c{number - 1}"], "depth": number + 1, "branch": "main"}
    told |= {"time": moment(number), "subject": f"Commit {number}", "author": "Ada", **(commit or {})}
    head = {"format": 1, "id": f"{machine}-{told['id']}{tag}", "started": moment(number + 1)}
    return {**head, "machine": {"name": machine}, "commit": told, "cases": list(cases), **fields}


def stepping(count, at, ratio=1.1, **fields):
    return [run(i, case(noisy(ratio if i >= at else 1, i)), **fields) for i in range(count)]


class Store:
    def __init__(self, folder):
        self.folder = folder

    def add(self, runs):
        path = self.folder.with_suffix(".jsonl")
        path.write_text("".join(json.dumps(one) + "\n" for one in runs))
        report(self.folder, "import", path)
        return self

    def changes(self, *words):
        return json.loads(report(self.folder, "changes", "--json", "-", *words).stdout)

    def triage(self, *words, status=0):
        return report(self.folder, "triage", *words, status=status)


def pick(changes, *keys):
    return [tuple(change.get(key) for key in keys) for change in changes]
