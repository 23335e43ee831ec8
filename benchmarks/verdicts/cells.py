"""The cells of the table: which kernel, how much slower, in how much time, beside whom."""

from dataclasses import dataclass

KERNELS = ("compute", "gather", "stream")
# What `bench-run compare` allows a case without --time.
DEFAULT_SECONDS = 10.0


@dataclass(frozen=True)
class Cell:
    kernel: str
    extra: int  # the head's extra work, in thousandths
    seconds: float | None  # None leaves both tools at their defaults
    busy: bool = False
    threshold: str | None = None

    @property
    def name(self) -> str:
        if self.kernel == "empty":
            return "empty"
        change = f"{self.extra / 10:g}%" if self.extra else "AA"
        return f"{self.kernel}/{change}/{'busy' if self.busy else 'idle'}"


CELLS = [
    Cell("compute", 10, 2),
    Cell("gather", 10, 2),
    Cell("stream", 10, 10),
    *(Cell(kernel, 0, 2) for kernel in KERNELS),
    Cell("compute", 100, None),
    *(Cell(kernel, extra, 2, threshold=f"{extra / 20:g}%") for kernel in KERNELS[:2] for extra in (5, 2, 1)),
    Cell("threads", 0, 2),
    Cell("threads", 30, 2),
    Cell("empty", 0, 0.3),
    *(Cell(kernel, 0, 2, busy=True) for kernel in KERNELS),
    *(Cell(kernel, 30, 10, busy=True) for kernel in KERNELS),
]
