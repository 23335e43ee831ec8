"""Leave-one-out cross-validation of the thresholds. They are no options, so the C code is called directly."""

import ctypes
import itertools
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from common import ROOT, Series

# In the order of struct detect_thresholds: each default, with a value on either side.
GRID = {
    "penalty": (1.5, 2, 3),
    "least_step": (0.003, 0.005, 0.008),
    "least_errors": (4, 6, 8),
    "separation": (1, 1.5, 2),
    "longest_blip": (15, 25, 35),
}


class Step(ctypes.Structure):
    _fields_ = (("index", ctypes.c_size_t), ("before", ctypes.c_double), ("after", ctypes.c_double))


def load_detector() -> ctypes.CDLL:
    sources = [*(ROOT / "results/detect").glob("*.c"), ROOT / "base/arena.c"]
    with tempfile.TemporaryDirectory() as scratch:
        library = Path(scratch) / "detect.so"
        subprocess.run(
            ["cc", "-O2", "-D_GNU_SOURCE", "-shared", "-fPIC", "-I", ROOT, *sources, "-lm", "-o", library], check=True
        )
        return ctypes.CDLL(str(library))


def changes_for_each_setting(detector: ctypes.CDLL, values: list[float]) -> list[list[int]]:
    array, count = (ctypes.c_double * len(values))(*values), ctypes.c_size_t(len(values))
    arena, steps = ctypes.c_void_p(), ctypes.POINTER(Step)()
    changes = []
    for setting in itertools.product(*GRID.values()):
        thresholds = (ctypes.c_double * len(setting))(*setting)
        found = detector.detect_steps_with(ctypes.byref(arena), ctypes.byref(steps), array, count, thresholds)
        changes.append([steps[i].index for i in range(found)])
        detector.arena_free(ctypes.byref(arena))
    return changes


def cross_validate(traces: list[Series], f1_of: Callable[[Series, list[int]], float]) -> tuple[float, list[float]]:
    """The mean F1 when each trace gets the setting that is best on the others, and the mean F1 of each setting."""
    detector = load_detector()
    scores = [
        [f1_of(trace, changes) for changes in changes_for_each_setting(detector, trace["values"])] for trace in traces
    ]
    totals = [sum(column) for column in zip(*scores, strict=True)]
    held_out = []
    for own in scores:
        others = [total - score for total, score in zip(totals, own, strict=True)]
        held_out.append(own[others.index(max(others))])
    return fmean(held_out), [total / len(traces) for total in totals]
