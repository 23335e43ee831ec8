"""setup, teardown and handles; objects and archives in `source`."""

import json
import subprocess

import pytest
from luck import MOVES_CODE, UNALIGNED, judged, padding
from pairing import Project, compare, verdict_of, virtual_clock
from running import assert_ended, assert_ok, buffer, cases_of, profile, scalar, telling, told, write

HANDLE = {"name": "ctx", "type": "handle"}
ARGS = [scalar("n", "int32", 8), HANDLE, buffer("x"), buffer("y", role="inout")]
STATEFUL = {"source": "f.c", "setup": "pack", "teardown": "drop", "args": ARGS}
PLAIN = "void plain(int n, void *ctx, float *x, float *y) { if (!ctx) while (n--) y[n] += 2 * x[n]; }\n"

# The context keeps a doubled x, and the address of y. Each process leaves "(", then ")", in the file `log`.
LIBRARY = """#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
struct context { float doubled[8], *y; };
static void note(char mark) { assert(write(open("log", O_WRONLY | O_CREAT | O_APPEND, 0600), &mark, 1) == 1); }
static struct context *made;
void *pack(int n, float *x, float *y) {
    assert(!made && y[0] != y[1]);
    made = malloc(sizeof *made);
    while (n--) made->doubled[n] = 2 * x[n];
    made->y = y;
    note('(');
    return made;
}
void drop(void *ctx) { assert(ctx == made); free(made); made = NULL; note(')'); }
static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return 1e3 * time.tv_sec + 1e-6 * time.tv_nsec;
}
static void work(double milliseconds) { for (double end = now() + milliseconds; now() < end;) {} }
void f(int n, struct context *ctx, float *x, float *y) {
    assert(ctx == made && ctx->y == y);
    while (n--) ctx->y[n] += ctx->doubled[n];
    %s;
}
"""


def library(bench, body="", folder="s", **keys):
    kernel = {"name": "f", **STATEFUL, "check": {"source": "plain.c", "symbol": "plain"}, **keys}
    return bench.suite({"f.c": LIBRARY % body, "plain.c": PLAIN}, kernel, folder=folder)


def processes(suite):
    """Sees that each was torn down."""
    log = (suite / "log").read_text()
    assert log == "()" * (len(log) // 2)
    return len(log) // 2


@pytest.mark.parametrize("words", [(), ("--engine", "gbench")], ids=["batches", "gbench"])
def test_each_process_is_set_up_once_and_torn_down(bench, words):
    suite = library(bench)
    case = bench.measure(suite, *words)["f"]
    assert_ok(case)
    assert case["sampling"]["setups"] == processes(suite) > case["sampling"]["processes"]
    assert 0 < case["metrics"]["setup_time"]["value"] < case["sampling"]["setup_seconds"]
    assert not case.get("notes")


def test_so_is_a_profiled_one_and_a_cold_case_says_what_stays_warm(bench):
    suite = library(bench, params={"cache": "cold"})
    profile(bench, suite, "--time", "10ms", tool=["env"])
    assert processes(suite) == 2
    assert "stays in the caches" in bench.measure(suite)["f/cache=cold"]["notes"][0]


def test_a_reference_gets_a_handle_from_its_own_code(bench):
    source = """#include <stdlib.h>
    void *pack(float *y) { float *value = malloc(4); *value = VALUE; return value; }
    void f(float *y, float *value) { *y = *value; }
    void g(float *y, float *value) { *y = *value + 1; }
    void stateless(float *y) { *y = VALUE; }"""
    y = buffer("y", shape=[], role="out")
    kernels = [
        {"name": "own", "check": {"source": "f.c", "cflags": "-DVALUE=4"}},
        {"name": "same", "check": {"symbol": "g"}},
        {"name": "sibling", "check": {"kernel": "stateless"}},
        {"name": "stateless", "symbol": "stateless", "args": [y], "setup": False, "check": {"kernel": "sibling"}},
    ]
    top = {"source": "f.c", "cflags": "-DVALUE=2", "symbol": "f", "setup": "pack", "teardown": "free"}
    cases = bench.measure(bench.suite({"f.c": source}, *kernels, args=[y, HANDLE], **top))
    assert_ended(cases["own"], "wrong", "y is 2, expected 4")
    assert_ended(cases["same"], "wrong", "y is 2, expected 3")
    assert_ok(cases["sibling"], cases["stateless"])


FAULTS = """#include <stdio.h>
#include <unistd.h>
static int ready;
void *works(float *x) { ready = 1; return &ready; }
void *gives_null(float *x) { ready = 1; puts("no plan for this size"); return NULL; }
void *crashes(float *x) { return *(void *volatile *)NULL; }
void *hangs(float *x) { for (;;) pause(); }
void *packs_in_place(float *x) { x[3] = -1; return works(x); }
int f(void) { return ready; }"""


@pytest.mark.slow
def test_a_faulty_set_up_or_teardown_fails_its_own_case(bench):
    kernels = [{"name": name} for name in ("gives_null", "crashes", "packs_in_place", "missing", "open", "works")]
    kernels += [
        {"name": "hangs", "timeout": "100ms"},
        {"name": "bad_teardown", "setup": "works", "teardown": "crashes"},
        {"name": "no_handle", "setup": "gives_null", "args": [buffer("x")]},
    ]
    top = {"source": "f.c", "symbol": "f", "setup": "{kernel}", "args": [HANDLE, buffer("x")]}
    cases = bench.measure(bench.suite({"f.c": FAULTS}, *kernels, returns={"type": "int32", "value": 1}, **top))
    assert_ended(cases["gives_null"], "failed", "setup gives_null: it returned NULL", "no plan for this size", "hint:")
    assert_ended(cases["crashes"], "crashed", "setup crashes", "SIGSEGV", "while setting up", "without the handle")
    assert_ended(cases["hangs"], "timeout", "setup hangs", "still setting up after the timeout of 0.1 s", "raise")
    assert_ended(cases["packs_in_place"], "wrong", "changed its input x[3]")
    assert_ended(cases["missing"], "failed", 'no function "missing", which is its setup', "static")
    assert_ended(cases["open"], "failed", 'no function "open"')
    assert_ended(cases["bad_teardown"], "crashed", "teardown crashes", "while tearing down", "only the handle")
    assert_ok(cases["works"], cases["no_handle"])


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"args": [HANDLE]}, "has a handle, but no setup"),
        ({"args": [HANDLE], "kind": "tvm"}, "in a kernel of kind c"),
        ({"setup": "pack", "kind": "tvm"}, "setup does not apply to kind tvm"),
        ({"teardown": "drop"}, "has a teardown, but no setup"),
        ({"setup": "pack", "args": [HANDLE, {**HANDLE, "name": "other"}]}, "only one handle"),
        ({"setup": "pack", "args": [{**HANDLE, "shape": [1]}]}, '"shape"'),
        ({"setup": "pack", "args": [HANDLE, buffer("ctx")]}, "the name ctx is taken"),
        ({"returns": {"type": "int32"}}, "returns has no value"),
    ],
)
def test_bad_keys_are_refused(bench, keys, cause):
    errors = bench.run("list", bench.suite({}, {"name": "f", "source": "f.c", **keys}), status=2).stderr
    assert cause in errors and "suite.toml:" in errors, errors


@pytest.mark.slow
def test_sides_in_slices_keep_the_addresses_that_their_set_up_saw(bench):
    sides = library(bench, "work(5)", "old"), library(bench, "work(5.1)", "new")
    (case,) = compare(bench, *sides, status=None)["cases"]
    assert_ok(case)
    assert case["comparison"]["pairs"] and case["comparison"]["verdict"] != "faster"
    assert case["sampling"]["setups"] >= processes(sides[1]) + case["comparison"]["pairs"]


def test_counts_leave_out_the_set_up(bench):
    source = "void *pack(void) { for (volatile int i = 0; i < 100000; i++) {} return pack; } void f(void *ctx) {}"
    suite = bench.suite({"f.c": source}, {"name": "f", "source": "f.c", "setup": "pack", "args": [HANDLE]})
    case = bench.measure(suite, "--engine", "count")["f"]
    if "instructions" not in case["metrics"]:
        pytest.skip(case["absent"]["instructions"])
    assert case["metrics"]["instructions"]["value"] < 10


def costing(microseconds, setup="pack", setup_microseconds=0):
    """On the virtual clock. The cost is data that only the set-up names."""
    return f"""#include <unistd.h>
    static int cost = {microseconds};
    void *{setup}(void) {{ usleep({setup_microseconds}); return &cost; }}
    void f(int *ctx) {{ usleep(*ctx); }}
    """


@pytest.mark.slow
def test_an_anchor_is_called_with_its_own_set_up_which_is_part_of_the_kernel(bench, repository):
    project = Project(bench, repository)
    project.commit(1000)
    steps = [
        ({"setup": "pack"}, costing(1000)),
        ({"setup": "pack"}, costing(1000) + "void other(void) {}"),
        ({"setup": "pack"}, costing(1100)),
        ({"setup": "plan"}, costing(1650, "plan")),
        (None, 3300),
    ]
    for keys, source in steps:
        project.set_suite(**({**keys, "args": [HANDLE]} if keys else {}))
        project.commit(source)
    _, runs = bench.history(f"{project.start}..", project.suite)
    cases = [cases_of(run)["f"] for run in runs[1:]]
    assert list(map(verdict_of, cases)) == [("same", 1), "same code", ("slower", 1.1), ("slower", 1.5), ("slower", 2)]


def test_a_teardown_is_part_of_the_kernel_but_not_of_its_size(bench):
    source = "void *pack(void) { return &pack; } void f(void) {} void drop(volatile int *ctx) { if (!ctx) { BODY; } }"
    kernel = {"name": "f", **STATEFUL, "args": [HANDLE], "cflags": "-DBODY={body}"}
    suite = bench.suite({"f.c": source}, kernel, params={"body": ["", "ctx[1]++"]})
    one, other = (case["artifact"] for case in bench.measure(suite).values())
    assert one["kernel_hash"] != other["kernel_hash"] and one["kernel_size"] == other["kernel_size"]


def slow_sides(bench, *costs):
    kernel = {"name": "f", "source": "f.c", "setup": "pack", "args": [HANDLE], "env": virtual_clock(bench)}
    return [
        bench.suite({"f.c": costing(cost, setup_microseconds=200_000)}, kernel, folder=f"s{cost}") for cost in costs
    ]


def test_a_slow_set_up_gets_the_fewest_processes_and_a_note(bench):
    (suite,) = slow_sides(bench, 1000)
    done = bench.run(suite, "--time", "1s", "--json", "run.json")
    (case,) = json.loads((bench.folder / "run.json").read_text())["cases"]
    assert (case["sampling"]["processes"], case["sampling"]["setups"]) == (3, 4)
    assert (case["metrics"]["time"]["value"], case["metrics"]["setup_time"]["value"]) == pytest.approx((1e-3, 0.2))
    assert "set-up took 800 ms in 4 processes" in done.stdout and "setup_time: 200 ms\n" in done.stdout


@pytest.mark.slow
def test_a_change_behind_a_slow_set_up_is_found_and_explained(bench):
    (case,) = compare(bench, *slow_sides(bench, 1000, 1020), status=1)["cases"]
    comparison = case["comparison"]
    assert verdict_of(case) == ("slower", 1.02) and "head" in comparison["explanation"]
    # Each side's first load, its pairs, and its two processes for the explanation.
    assert case["sampling"]["setups"] <= 2 * (1 + comparison["pairs"] + 2) <= 24
    assert sum(note.startswith("set-up took") for note in case["notes"]) == 1


@MOVES_CODE[0]
@MOVES_CODE[1]
def test_a_function_that_the_set_up_chose_follows_the_code_over_random_layouts(bench):
    source = """#include <stdlib.h>
    #include <unistd.h>
    static const unsigned factors[] = {1000, 1100, 900, 971};
    %s
    static __attribute__((noipa)) void hot(void) { usleep(%d * factors[(unsigned long)hot / 16 %% 4] / 1000); }
    struct context { long size; void (*chosen)(void); };
    void f(struct context *ctx) { ctx->chosen(); }
    void *pack(void) { struct context *ctx = malloc(sizeof *ctx); ctx->chosen = hot; return ctx; }
    void drop(void *ctx) { free(ctx); }"""
    kernel = {"name": "f", **STATEFUL, "args": [HANDLE], "cflags": UNALIGNED, "env": virtual_clock(bench)}
    sides = [
        bench.suite({"f.c": source % (padding(pad), cost)}, kernel, folder=f"s{pad}")
        for pad, cost in ((0, 1000), (16, 1030))
    ]
    assert judged(compare(bench, *sides, status=1)["cases"][0]) == ("slower", 1.13, False, ("slower", 1.03))


@pytest.mark.slow
@pytest.mark.parametrize(("name", "options"), [("part.o", None), ("libpart.a", "rcs"), ("libthin.a", "rcsT")])
def test_objects_and_archives_are_linked_and_watched(bench, name, options):
    suite = bench.suite({}, {"name": "f", "source": name, **telling(bench.folder)})
    assert_ended(bench.measure(suite)["f"], "failed", name)
    for value in (1, 2):
        write(suite, {"part.c": f"int f(void) {{ return {value}; }}"})
        subprocess.run(["cc", "-fPIC", "-c", "part.c"], cwd=suite, check=True)
        if options:
            subprocess.run(["ar", options, name, "part.o"], cwd=suite, check=True)
        assert told(bench.measure(suite)["f"]) == value
