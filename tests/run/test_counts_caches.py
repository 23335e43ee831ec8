"""The model of the caches: against the lines that a kernel is known to touch, and against Callgrind."""

import importlib.util
import shutil
import struct
import sys

import pytest
from counting import COUNT, cpu_has, needs_x86, value
from running import CODE, ROOT, assert_ok, buffer, compile_library

pytestmark = [needs_x86, pytest.mark.slow]

LINES = {
    "nothing": 0,
    "straddling": 200,
    "strings": 50,
    "hints": 0,
    "gather_256": 5 + 4,
    "masked_256": 3,
    "gather_512": 11 + 3,
    "masked_512": 3 + 3 + 1,
}
NEEDS = {"256": ["avx2"], "512": ["avx512f", "avx512bw"], "tiles": ["amx_tile"]}


def can_run(name):
    return cpu_has(*NEEDS.get(name.rpartition("_")[2], []))


@pytest.fixture(scope="module")
def cases(shared_bench):
    library = compile_library(shared_bench.folder / "s/accesses.so", (CODE / "accesses.c").read_text(), "-O2")
    kernels = [{"name": name, "check": False} for name in LINES if can_run(name)]
    kernels += [{"name": "tiles", "check": {"files": {"y": "y.bin"}}}] * can_run("tiles")
    args = [buffer("x", shape=[8192], file="x.bin"), buffer("y", shape=[1], role="out")]
    files = {"x.bin": struct.pack("f", 7) * 8192, "y.bin": struct.pack("f", 7)}
    suite = shared_bench.suite(files, *kernels, library=library, args=args, defaults={"cache": "cold"})
    return shared_bench.measure(suite, *COUNT)


@pytest.mark.parametrize("name", LINES)
def test_a_cold_call_misses_once_for_each_line_that_it_touches(cases, name):
    if not can_run(name):
        pytest.skip(f"this CPU cannot run {name}")
    assert value(cases[name], "l1_misses") == value(cases[name], "llc_misses") == LINES[name] + 1


@pytest.mark.skipif(not can_run("tiles"), reason="this CPU lacks AMX")
def test_amx_is_counted_and_its_misses_are_absent(cases):
    assert_ok(cases["tiles"])
    assert value(cases["tiles"]) > 20000
    for name in ("l1_misses", "llc_misses"):
        assert "AMX" in cases["tiles"]["absent"][name] and name not in cases["tiles"]["metrics"]


@pytest.fixture(scope="module")
def benchmark():
    spec = importlib.util.spec_from_file_location("counts_benchmark", ROOT / "benchmarks/counts/run.py")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.mark.skipif(not (shutil.which("valgrind") and cpu_has("avx2")), reason="needs Valgrind and AVX2")
@pytest.mark.parametrize(("name", "size"), [("matmul_rows", 200), ("stencil", 256), ("gather", 256)])
def test_instructions_and_misses_are_those_of_callgrind(bench, benchmark, name, size):
    folder, caches = benchmark.prepare(bench.folder / "s", [name], size), benchmark.small_caches(128 << 10)
    theirs = benchmark.by_callgrind(benchmark.build_driver(bench.folder), folder, name, caches)
    bench.env |= caches.env
    case = bench.measure(folder, *COUNT)[name]
    assert value(case) == theirs.instructions
    assert theirs.llc_misses > 10000
    assert value(case, "l1_misses") == pytest.approx(theirs.l1_misses, rel=0.05)
    assert value(case, "llc_misses") == pytest.approx(theirs.llc_misses, rel=0.05)
