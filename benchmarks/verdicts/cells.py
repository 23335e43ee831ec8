"""The cells of the table: which kernel, how much slower, in how much time, beside whom."""

from dataclasses import dataclass

KERNELS = ("compute", "gather", "stream")
# Those that peer.cc has.
PEER_KERNELS = (*KERNELS, "threads", "empty")
# What `bench-run compare` allows a case without --time.
DEFAULT_SECONDS = 10.0
MATMUL_ROWS = 1024
BASE_BLOCK = 1 << 15  # elements of 4 bytes, which fit in any second-level cache


@dataclass(frozen=True)
class Cell:
    kernel: str
    extra: int  # the head's extra work in every call, in thousandths
    seconds: float | None  # None leaves both tools at their defaults
    busy: bool = False
    threshold: str | None = None
    call: float | None = None  # the seconds of a usual call, for the kernel "sized"
    period: int = 0  # one call in so many raises the head's mean by 10%
    random: bool = False  # those calls come at random
    both_rare: bool = False  # the base has them too
    block: int = BASE_BLOCK  # the head's, for the kernel "blocked"
    bare: bool = False  # the bare loop tries it too

    @property
    def slowdown(self) -> float | None:
        """None where only a long run of the bare loop can tell."""
        if self.block != BASE_BLOCK:
            return None
        if self.period and not self.both_rare:
            return 0.1
        return MATMUL_ROWS * self.extra // 1000 / MATMUL_ROWS if self.kernel == "matmul" else self.extra / 1000

    @property
    def name(self) -> str:
        if self.kernel == "empty":
            return "empty"
        change = "AA" if self.slowdown == 0 else f"{self.extra / 10:g}%"
        if self.period:
            rare = f"{'random' if self.random else 'every'}-{self.period}"
            change = f"AA-{rare}" if self.both_rare else rare
        if self.block != BASE_BLOCK:
            change = f"{self.block // 256}KB"
        kernel = f"{self.call * 1e3:g}ms" if self.call else self.kernel
        return f"{kernel}/{change}/{'busy' if self.busy else 'idle'}"


CELLS = [
    Cell("compute", 10, 2),
    Cell("gather", 10, 2),
    Cell("stream", 10, 10, bare=True),
    *(Cell(kernel, 0, 2) for kernel in KERNELS),
    Cell("compute", 100, None),
    *(Cell(kernel, extra, 2, threshold=f"{extra / 20:g}%") for kernel in KERNELS[:2] for extra in (5, 2, 1)),
    Cell("threads", 0, 2),
    Cell("threads", 30, 2),
    Cell("empty", 0, 0.3),
    *(Cell(kernel, 0, 2, busy=True) for kernel in KERNELS),
    *(Cell(kernel, 30, 10, busy=True) for kernel in KERNELS),
    *(
        Cell("sized", 0, None, call=call, period=period, random=random)
        for call in (30e-6, 1e-3)
        for period in (10, 100)
        for random in (False, True)
    ),
    *(Cell("sized", 0, 1, busy, call=1e-4, period=100, random=True, both_rare=True) for busy in (False, True)),
    *(Cell("sized", 0, 1, busy, call=5e-3) for busy in (False, True)),
    Cell("sized", 3, 1, threshold="0.15%", call=3.5e-4, bare=True),
    Cell("sized", 20, None, call=0.3, bare=True),
    Cell("matmul", 20, None),
    Cell("big_stream", 20, 5, bare=True),
    Cell("threads", 10, 5, bare=True),
    *(Cell("blocked", 0, 5, block=block) for block in (1 << 17, 1 << 20)),
]
