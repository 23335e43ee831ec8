"""A case that does not fit in memory fails by itself."""

from running import GENERATORS_RUN, assert_ended, assert_ok, buffer, returning

# A sanitized build cannot start under `ulimit -v`, so the first generator leaves bench-run 200 MB more than it has.
LIMIT = f"""#!/bin/sh
run={GENERATORS_RUN}
prlimit --pid $run --as=$(awk '/VmSize/ {{ printf "%.0f", ($2 + 200000) * 1024 }}' /proc/$run/status)
"""
LARGE = [100_000_000]


def test_the_other_cases_are_measured_and_stored(bench):
    bench.env["ASAN_OPTIONS"] = "allocator_may_return_null=1"
    outer = [buffer("x", shape=[10000]), buffer("y", shape=[10000, 10000], role="out")]
    kernels = [
        {"name": "before", "generate": "./limit"},
        {"name": "input", "args": [buffer("x", shape=LARGE)]},
        {"name": "output", "args": [buffer("y", shape=LARGE, role="out")]},
        {"name": "file", "args": [buffer("x", shape=LARGE, file="x.bin")]},
        {"name": "expression", "args": outer, "check": {"expression": "y(i,j) = x(i) * x(j)"}},
        {"name": "after"},
    ]
    suite = bench.suite({"f.c": returning(1), "limit": LIMIT, "x.bin": ""}, *kernels, source="f.c", symbol="f")
    cases = bench.measure(suite)
    assert_ok(cases.pop("before"), cases.pop("after"), checked=False)
    for case in cases.values():
        assert_ended(case, "failed", "out of memory")
    assert "400 MB for x" in cases["input"]["message"]
    assert len(bench.stored()[0]["cases"]) == len(kernels)
