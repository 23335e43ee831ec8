"""Thread counts, pinning and cold caches."""

import os

import pytest
from running import CPUS, assert_ended, assert_ok, buffer, returning

needs_two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")

# From the second call on, each thread sees for itself that it has one CPU, and not another's.
OPENMP = """#define _GNU_SOURCE
#include <assert.h>
#include <omp.h>
#include <sched.h>
int f(void) {
    static int calls;
    cpu_set_t all = {0};
    int count = 0;
#pragma omp parallel
#pragma omp critical
    {
        cpu_set_t own;
        sched_getaffinity(0, sizeof own, &own);
        assert(!calls || CPU_COUNT(&own) == 1);
        CPU_OR(&all, &all, &own);
        count++;
    }
    assert(CPU_COUNT(&all) == count);
    calls++;
    return count;
}
int asked(void) { return THREADS; }
int greedy(void) { omp_set_num_threads(3); return THREADS; }
"""
OPENMP_KEYS = {"source": "f.c", "cflags": "-fopenmp -DTHREADS={threads}", "returns": "int32"}


def assert_pinned(case, runtime, threads):
    placement = case["placement"]
    assert len(placement["cpus"]) == threads and set(placement["cpus"]) <= set(CPUS)
    assert sorted(map(int, placement["threads"])) == placement["cpus"]
    assert placement["runtimes"][runtime] == threads


@needs_two_cpus
def test_openmp_gets_our_count_and_pinning_whatever_is_inherited(bench):
    bench.env |= {"OMP_NUM_THREADS": "7", "OMP_THREAD_LIMIT": "1", "GOMP_CPU_AFFINITY": str(CPUS[0])}
    kernels = [{"name": "f", "params": {"threads": [1, 2]}}, {"name": "greedy"}]
    cases = bench.measure(bench.suite({"f.c": OPENMP}, *kernels, check={"symbol": "asked"}, **OPENMP_KEYS))
    assert_ok(cases["f"], cases["f/threads=2"])
    assert_pinned(cases["f"], "openmp", 1)
    assert_pinned(cases["f/threads=2"], "openmp", 2)
    assert_ended(cases["greedy"], "failed", "openmp is set to 3 threads, not 1")


@needs_two_cpus
def test_openblas_gets_our_count_and_pinning(bench):
    source = """#include <cblas.h>
    void f(float *a, float *c) { cblas_sgemm(101, 111, 111, 256, 256, 256, 1, a, 256, a, 256, 0, c, 256); }"""
    args = [buffer("a", shape=[256, 256]), buffer("c", shape=[256, 256], role="out")]
    kernel = {"name": "f", "source": "f.c", "pkg_config": "openblas", "args": args, "params": {"threads": [1, 2]}}
    cases = bench.measure(bench.suite({"f.c": source}, kernel))
    assert_ok(*cases.values(), checked=False)
    assert_pinned(cases["f"], "openblas", 1)
    assert_pinned(cases["f/threads=2"], "openblas", 2)


def test_the_inherited_affinity_is_kept(bench):
    suite = bench.suite({"f.c": returning(1)}, {"name": "f", "source": "f.c", "params": {"threads": [1, 2, "all"]}})
    cases = bench.measure(suite, preexec_fn=lambda: os.sched_setaffinity(0, CPUS[:1]))
    assert cases["f"]["placement"]["cpus"] == cases["f/threads=all"]["placement"]["cpus"] == CPUS[:1]
    assert_ended(cases["f/threads=2"], "skipped", "needs 2 CPUs", "may use 1")


@needs_two_cpus
def test_a_kernel_that_moves_itself_is_noted(bench):
    source = "#include <string.h>\nint sched_setaffinity();\nvoid f(void) { char all[128]; "
    source += "sched_setaffinity(0, sizeof all, memset(all, 255, sizeof all)); }"
    case = bench.measure(bench.suite({"f.c": source}, {"name": "f", "source": "f.c"}))["f"]
    assert any("moved itself" in note for note in case["notes"])


def test_an_invented_topology_is_not_passed_off_as_pinning(bench):
    bench.env["HWLOC_SYNTHETIC"] = "pack:2 core:2 pu:2"
    case = bench.measure(bench.suite({"f.c": returning(1)}, {"name": "f", "source": "f.c"}))["f"]
    assert any("not pinned" in note for note in case["notes"])


def test_a_cold_case_is_checked_like_a_warm_one(bench):
    source = (
        "void f(char *x, char *y) { for (int i = 0; i < 9999; i++) y[i] = x[i]; } void g(char *x, char *y) { f(x, y); }"
    )
    args = [buffer("x", "int8", [9999]), buffer("y", "int8", [9999], role="out")]
    kernel = {"name": "f", "source": "f.c", "args": args, "params": {"cache": "cold"}, "check": {"symbol": "g"}}
    assert_ok(bench.measure(bench.suite({"f.c": source}, kernel))["f/cache=cold"])
