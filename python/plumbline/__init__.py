"""Measures, compares and ranks compiled kernels on NumPy arrays, and loads Plumbline's results into pandas.

    plumbline.measure(module, [a, b, plumbline.Output(a @ b)]).time

The programs bench-run and bench-report do the work, and must be on the PATH.
"""

from ._arguments import Output
from ._jobs import compare, measure, rank
from ._kernel import Kernel
from ._programs import Error
from ._results import Comparison, Failure, Measurement, Ranking, Result
from ._table import load

__all__ = [
    "Comparison",
    "Error",
    "Failure",
    "Kernel",
    "Measurement",
    "Output",
    "Ranking",
    "Result",
    "compare",
    "load",
    "measure",
    "rank",
]
