"""bench-run profile."""

import subprocess

import pytest
from running import CPUS, profile, returning, suite_text, write

# A process that makes a second call prints its version, its parent, and how many CPUs it may use.
SOURCE = """#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
#include <unistd.h>
void hot_spot(void) {
    static int calls;
    for (volatile int i = 0; i < 100000; i++) continue;
    if (++calls != 2) return;
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    printf("version %%d, parent %%d, %%d CPU\\n", %d, getppid(), CPU_COUNT(&cpus));
    fflush(stdout);
}"""
KERNEL = {"name": "hot_spot", "source": "f.c"}
# It widens the affinity that it was given, as some tools do, and has work left once the program has ended.
WRAPPER = f"""#!/bin/sh
echo "tool $$ $1"
shift
taskset -c {",".join(map(str, CPUS))} "$@"
sleep 0.1
echo finished
exit ${{STATUS:-0}}
"""


@pytest.fixture
def suite(bench):
    write(bench.folder, {"tool": WRAPPER})
    return bench.suite({"f.c": SOURCE % 1}, KERNEL)


def test_the_loop_runs_pinned_in_one_process_under_the_tool(bench, suite):
    done = profile(bench, suite, "--time", "10ms", tool=["./tool", "--its-option"])
    tool = done.stdout.split()[1]
    assert done.stdout.splitlines() == [f"tool {tool} --its-option", f"version 1, parent {tool}, 1 CPU", "finished"]
    assert "Running s/hot_spot on CPUs" in done.stderr and not bench.stored()


@pytest.mark.usefixtures("suite")
@pytest.mark.slow
def test_either_side_can_be_profiled(bench, repository):
    start = repository.commit()
    repository.commit({"s/suite.toml": suite_text(KERNEL), "s/f.c": SOURCE % 1})
    write(repository.folder, {"s/f.c": SOURCE % 2})
    for words, version in ((["--rev", "HEAD"], 1), ([], 2)):
        assert f"version {version}" in profile(bench, "project/s", "--time", "10ms", *words, tool=["env"]).stdout
    assert "it has no project/s" in profile(bench, "project/s", "--rev", start, status=2).stderr
    assert "not a commit" in profile(bench, "project/s", "--rev", "nope", status=2).stderr


@pytest.mark.slow
def test_perf_is_the_default_and_names_the_kernel(bench, suite):
    trial = subprocess.run(
        "perf record -o trial.data true", shell=True, cwd=bench.folder, capture_output=True, text=True
    )
    if trial.returncode:
        pytest.skip(f"perf cannot record here: {trial.stderr[:200]}")
    profile(bench, suite, "--time", "300ms")
    assert "hot_spot" in subprocess.check_output(["perf", "report", "--stdio"], cwd=bench.folder, text=True)


def test_a_tool_that_is_missing_or_fails(bench, suite):
    assert "no-such-tool" in profile(bench, suite, tool=["no-such-tool"], status=2).stderr
    assert "under false" in profile(bench, suite, tool=["false"], status=3).stderr
    bench.env["STATUS"] = "7"
    assert "./tool exited with status 7" in profile(bench, suite, "--time=10ms", tool=["./tool", "-"], status=3).stderr


def test_one_case_must_be_chosen(bench):
    suite = bench.suite({"f.c": SOURCE % 1}, KERNEL, params={"n": [1, 2]}, defaults={"n": 1})
    assert "2 match" in profile(bench, suite, status=2).stderr
    done = profile(bench, suite, "--filter", "s/hot_spot", "--time", "10ms", tool=["env"])
    assert "Running s/hot_spot on" in done.stderr


def test_a_wrong_kernel_is_not_profiled(bench):
    files = {"f.c": returning(1, "hot_spot") + returning(2, "right")}
    done = profile(
        bench, bench.suite(files, KERNEL, returns="int32", check={"symbol": "right"}), tool=["env"], status=1
    )
    assert "expected 2" in done.stderr and "Made" not in done.stderr
