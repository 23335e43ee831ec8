"""--engine count as a gate and as a tracked series."""

import json

import pytest
from counting import COUNT, needs_x86, value
from pairing import Project, compare, verdict_of
from running import cases_of, compile_library
from tracking import report

pytestmark = [needs_x86, pytest.mark.slow]

HEADERS = "#include <math.h>\n#include <string.h>\n#include <unistd.h>\n"


def looping(rounds):
    return f'long rounds = {rounds}; __asm__ volatile("1: dec %0; jnz 1b" : "+r"(rounds));'


def kernel(body):
    return f"{HEADERS}void f(void) {{ {body} }}\n"


def compared(bench, bodies, *words, status=0):
    """Takes the base's and the head's body of each kernel, by name."""
    kernels = [{"name": name, "source": f"{name}.c", "symbol": "f"} for name in bodies]
    sides = [
        bench.suite({f"{name}.c": kernel(pair[i]) for name, pair in bodies.items()}, *kernels, folder=f"{i}/s")
        for i in range(2)
    ]
    return cases_of(compare(bench, *sides, *COUNT, *words, status=status))


def test_verdicts_are_exact(bench):
    rounds = {"more": 102000, "fewer": 98000, "within": 100100, "unchanged": 100000}
    cases = compared(bench, {name: (looping(100000), looping(head)) for name, head in rounds.items()}, status=1)
    assert [verdict_of(case) for case in cases.values()] == [
        ("slower", 1.02),
        ("faster", 0.98),
        ("same", 1.001),
        "same code",
    ]
    comparison = cases["more"]["comparison"]
    assert comparison["metric"] == "instructions" and comparison["low"] == comparison["high"] == comparison["ratio"]
    assert value(cases["more"]) - value(cases["unchanged"]) == 2 * 2000
    assert "time" not in cases["more"]["metrics"]


def test_work_that_moves_into_the_c_library_is_still_counted(bench):
    bodies = {
        "libc": (looping(100), "static char to[1 << 20]; static volatile long n = sizeof to; memset(to, 1, n);"),
        "libm": (looping(100), "static volatile double x = 3; for (int i = 0; i < 10; i++) x = cbrt(x) + 2;"),
    }
    assert [verdict_of(case)[0] for case in compared(bench, bodies, status=1).values()] == ["slower", "slower"]


def test_work_that_moves_into_another_library_is_still_counted(bench):
    suites = []
    for i, (own, other) in enumerate([(100000, 1), (1, 150000), (1, 300000)]):
        suite = bench.suite({}, {"name": "f", "library": "f.so"}, folder=f"{i}/s")
        compile_library(suite / "libother.so", f"void other(void) {{ {looping(other)} }}")
        source = "void other(void);\n" + kernel(looping(own) + "other();")
        compile_library(suite / "f.so", source, f"-L{suite}", "-lother", "-Wl,-rpath,$ORIGIN")
        suites.append(suite)
    for base, head, ratio in zip(suites, suites[1:], [1.5, 2], strict=False):
        (case,) = compare(bench, base, head, *COUNT, status=1)["cases"]
        assert verdict_of(case) == ("slower", pytest.approx(ratio, abs=1e-3))


def test_a_count_that_cannot_vouch_for_the_work_gives_no_verdict(bench):
    array = "static char to[40000]; char *at = to; long n = sizeof to;"
    bodies = {
        "system": (looping(100000), looping(50000) + "getppid();"),
        "string": (
            array + '__asm__ volatile("rep stosb" : "+D"(at), "+c"(n) : "a"(0) : "memory");',
            array + "for (; n; n -= 8, at += 8) *(volatile long *)at = 0;",
        ),
        "uneven": (looping(1000), "static int calls; " + looping("calls++ % 2 ? 7000 : 1000")),
        "head": (looping(100), "if (!vfork()) _exit(0);"),
        "base": ("if (!vfork()) _exit(0);", looping(100)),
    }
    cases = compared(bench, bodies, "--strict", status=1)
    reasons = {"system": "system calls", "string": "rep", "head": "it cannot be", "base": "other build cannot be"}
    for name, reason in (reasons | {"uneven": "its calls differ"}).items():
        comparison = cases[name]["comparison"]
        assert comparison["verdict"] == "incomparable" and reason in comparison["reason"], comparison
    assert "not counted" in cases["system"]["notes"][0]


@pytest.fixture
def project(bench, repository):
    return Project(bench, repository)


def test_a_history_blames_steps_and_drift_and_tracks_them(project):
    ids = [project.commit(kernel(looping(rounds))) for rounds in (100000, 100000, 110000, 110400, 110800)]
    _, runs = project.bench.history(f"{project.start}..", project.suite, *COUNT)
    cases = [run["cases"][0] for run in runs]
    assert all(run["counted"] for run in runs) and "unanchored" in cases[0]
    assert [verdict_of(case) for case in cases[1:]] == [
        "same code",
        ("slower", 1.1),
        ("same", 1.0036),
        ("slower", 1.0073),
    ]
    assert cases[2]["comparison"]["change"] == {"kind": "step", "from": ids[1]}
    assert cases[4]["comparison"]["change"] == {"kind": "drift", "from": ids[2]}
    changes = json.loads(report(project.bench.data, "changes", "--json", "-").stdout)
    assert {change["commit"]: change["kind"] for change in changes} == {ids[2]: "step", ids[4]: "drift"}
    assert all(change["metric"] == "instructions" and change["machine"].endswith(" (counted)") for change in changes)


def test_a_counted_run_neither_replaces_nor_stands_in_for_a_timed_one(project):
    """The second commit takes twice the time, in as many instructions."""
    project.set_suite()
    first = project.commit(1000)
    project.measure()
    assert "unanchored" in project.measure(*COUNT)
    project.commit(2000)
    assert verdict_of(project.measure(*COUNT)) == ("same", 1)
    project.commit(kernel("usleep(2000);" + looping(1000)))
    assert verdict_of(project.measure(*COUNT))[0] == "slower"
    _, runs = project.bench.history(f"{first}..", project.suite)
    timed = runs[0]["cases"][0]
    assert len(runs) == 2 and verdict_of(timed) == ("slower", 2) and timed["comparison"]["base"]["commit"] == first


def test_bisect_finds_the_commit_by_counts(project):
    ids = [project.commit(kernel(looping(rounds))) for rounds in (100000, 100001, 102000, 102001)]
    output = project.bench.run("bisect", f"{ids[0]}..{ids[3]}", project.suite, *COUNT, status=None).stdout
    assert ids[2][:12] in output.splitlines()[-1], output


def test_rank_orders_by_counts(bench):
    rounds = {"most": 3000, "fewest": 1000, "between": 2000}
    kernels = [{"name": name, "source": f"{name}.c", "symbol": "f"} for name in rounds]
    suite = bench.suite({f"{name}.c": kernel(looping(count)) for name, count in rounds.items()}, *kernels)
    cases = cases_of(json.loads(bench.run("rank", suite, *COUNT, "--json", "-").stdout))
    assert {name: case["rank"]["place"] for name, case in cases.items()} == {"fewest": 1, "between": 2, "most": 3}
