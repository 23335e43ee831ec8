"""Whatever a kernel does wrong is its own result, and the other cases are still measured."""

import pytest
from running import assert_ended, assert_ok, buffer, is_alive, returning, wait_until

PRELUDE = """
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#define TWICE for (int i = 0; i < 8; i++) y[i] = 2 * x[i]
int nowhere(void);
static int calls;
"""

FAULTS = {
    "wrong": ("TWICE; y[5] = 3;", "wrong", "y[5] is 3, expected 10", "1 of 8 elements"),
    "not_a_number": ("TWICE; y[2] = NAN;", "wrong", "y[2] is nan, expected 4"),
    "writes_nothing": ("", "wrong", "did not write its output y"),
    "skips_the_last": ("for (int i = 0; i < 7; i++) y[i] = 2 * x[i];", "wrong", "y[7] was not written"),
    "accumulates": ("for (int i = 0; i < 8; i++) y[i] += 2 * x[i];", "wrong", "y"),
    "works_once": ("if (!calls++) TWICE;", "wrong", "after repeated calls"),
    "stops_writing": ("if (calls++ < 2) TWICE;", "wrong", "after repeated calls", "did not write"),
    "changes_input": ("TWICE; x[3] = 9;", "wrong", "changed its input x[3]", "inout"),
    "overruns": ("TWICE; y[8] = 0;", "wrong", "past the end of y"),
    "underruns": ("TWICE; x[-1] = 0;", "wrong", "before the start of x"),
    "crashes": ("*(volatile int *)0 = 0;", "crashed", "SIGSEGV"),
    "crashes_later": ("TWICE; if (calls++) abort();", "crashed", "SIGABRT"),
    "has_last_words": ('fputs("tile \\xff too large", stderr); abort();', "crashed", "tile  too large"),
    "exits": ("TWICE; exit(0);", "crashed", "called exit(0)"),
    "closes_descriptors": ("TWICE; for (int fd = 0; fd < 64; fd++) close(fd);", "crashed"),
    "writes_to_our_socket": ('TWICE; write(3, "hello", 5);', "crashed", "connection"),
    "hangs": ("for (;;) pause();", "timeout", "0.1 s"),
    "floods_for_ever": ('for (;;) puts("flood");', "timeout", "flood\n", "[...]"),
    "does_not_compile": ("undeclared = 1;", "failed", "does_not_compile.c:", "undeclared"),
    "does_not_link": ("nowhere();", "failed", "undefined symbol: nowhere", "ldflags"),
}

HARMLESS = {
    "prints": "TWICE; static char line[100000]; fwrite(line, 1, sizeof line, stdout);",
    "reads_input": "TWICE; getchar();",
    "leaves_a_child": """TWICE; if (calls++) return; int child = fork(); while (!child) pause();
                         dprintf(open("../children", O_WRONLY | O_CREAT | O_APPEND, 0600), "%d ", child);""",
    "right": "TWICE;",
}

REFERENCES = {"crashes": "SIGSEGV", "writes_nothing": "did not write", "does_not_compile": "undeclared"}


@pytest.fixture(scope="module")
def cases(shared_bench):
    bodies = {**{name: row[0] for name, row in FAULTS.items()}, **HARMLESS}
    files = {f"{name}.c": f"{PRELUDE}void f(float *x, float *y) {{ {body} }}" for name, body in bodies.items()}
    kernels = [{"name": name, "timeout": "100ms" if "timeout" in FAULTS.get(name, ()) else "60s"} for name in bodies]
    kernels += [{"name": f"by_{name}", "source": "right.c", "check": {"source": f"{name}.c"}} for name in REFERENCES]
    kernels += [
        {"name": "lacks_symbol", "source": "right.c", "symbol": "g"},
        {"name": "lacks_source"},
        {"name": "lacks_library", "library": "absent.so"},
        {"name": "is_no_library", "library": "right.c"},
        {"name": "lacks_compiler", "source": "right.c", "compiler": "no-such-cc"},
        {"name": "unchecked_idler", "source": "writes_nothing.c", "check": False},
        {"name": "unchecked", "source": "wrong.c", "check": False},
    ]
    args = [buffer("x", fill="index"), buffer("y", role="out")]
    top = {"source": "{kernel}.c", "symbol": "f", "args": args, "check": {"source": "right.c"}}
    return shared_bench.measure(shared_bench.suite(files, *kernels, **top))


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_has_its_status_and_message_and_no_time(cases, name):
    assert_ended(cases[name], *FAULTS[name][1:])
    assert len(cases[name]["message"]) < 5000


@pytest.mark.parametrize("name", HARMLESS)
def test_the_others_are_measured(cases, name):
    assert_ok(cases[name])
    assert len(cases[name]["metrics"]["time"]["samples"]) >= 3


@pytest.mark.parametrize("name", REFERENCES)
def test_a_faulty_reference_is_blamed_and_not_the_kernel(cases, name):
    assert_ended(cases[f"by_{name}"], "failed", "the reference", REFERENCES[name])


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("lacks_symbol", 'no function "g"'),
        ("lacks_source", "lacks_source.c"),
        ("lacks_library", "absent.so"),
        ("is_no_library", "right.c"),
        ("lacks_compiler", "no-such-cc"),
    ],
)
def test_what_is_missing_is_named(cases, name, part):
    assert_ended(cases[name], "failed", part)


def test_without_a_check_only_an_unwritten_output_is_caught(cases):
    assert_ended(cases["unchecked_idler"], "wrong", "did not write")
    assert_ok(cases["unchecked"], checked=False)


def test_printing_is_noted(cases):
    assert any("it printed" in note for note in cases["prints"]["notes"])


@pytest.mark.usefixtures("cases")
def test_no_child_outlives_the_run(shared_bench):
    children = (shared_bench.folder / "children").read_text().split()
    assert children
    wait_until(lambda: not any(map(is_alive, children)))


def test_a_child_that_returns_does_not_go_on_calling(bench):
    body = """if (calls) creat("../called_in_child", 0600), _exit(0);
              int child = fork(); calls = !child; if (child) waitpid(child, 0, 0);"""
    suite = bench.suite({"f.c": f"{PRELUDE}void f(void) {{ {body} }}"}, {"name": "f", "source": "f.c"})
    assert_ok(bench.measure(suite, "--time", "500ms")["f"], checked=False)
    assert not (bench.folder / "called_in_child").exists()


def test_a_missing_kernel_is_not_taken_from_the_c_library(bench):
    cases = bench.measure(bench.suite({"f.c": returning(1)}, {"name": "rand"}, source="f.c"))
    assert_ended(cases["rand"], "failed", 'no function "rand"')


def test_a_skipped_case_fails_the_run_only_with_strict(bench):
    suite = bench.suite({"f.c": returning(1)}, {"name": "f", "source": "f.c", "params": {"threads": 4096}})
    assert_ended(bench.measure(suite)["f/threads=4096"], "skipped", "needs 4096 CPUs")
    bench.run(suite, "--strict", status=1)
