"""Runs compare.py's own test on each line of input, a pair of Google Benchmark's outputs, and prints its p-values.

One process serves all trials, since SciPy takes longer to load than some of them take to run.
"""

import importlib
import json
import sys

sys.path.insert(0, "/usr/share/benchmark")
report = importlib.import_module("gbench.report")

print(json.dumps("ready"), flush=True)
for line in sys.stdin:
    base, head = json.loads(line)
    print(json.dumps(report.get_difference_report(base, head, utest=True)[0]["utest"]), flush=True)
