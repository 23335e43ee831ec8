"""Ctrl-C, and two runs on one machine."""

import json
import signal
from contextlib import contextmanager

import pytest
from running import PATIENCE, Bench, assert_ok, cases_of, is_alive, returning, wait_until

# Each starts a child, writes both ids, and then waits for the gate to open.
SCRIPT = """#!/bin/sh
sleep 999 &
echo $$ $! >"$GATE.tmp" && mv "$GATE.tmp" "$GATE.ids"
until test -e "$GATE"; do sleep 0.01; done
"""
CALL = """#include <stdlib.h>
#include <unistd.h>
void f(void) { if (access(getenv("GATE"), F_OK)) system("./wait.sh"); }"""
STALLS = {
    "call": ({"source": "call.c"}, {}),
    "generator": ({"generate": "./wait.sh"}, {}),
    "compiler": ({"compiler": "./wait.sh"}, {}),
    "prepare": ({}, {"prepare": "./wait.sh"}),
}


@contextmanager
def stalled(bench, place):
    """A run that has finished one case, and waits in the second. Yields it and the processes that it has started."""
    keys, top = STALLS[place]
    files = {"f.c": returning(1), "call.c": CALL, "wait.sh": SCRIPT}
    common = {"source": "f.c", "symbol": "f", "timeout": "1h", "env": {"GATE": bench.folder / "gate"}}
    suites = [bench.suite(files, {"name": "first"}, folder="a", **common)]
    suites.append(bench.suite(files, {"name": "second", **keys}, folder="b", **common, **top))
    with bench.start(*suites, "--time", "10ms", "--json", "run.json", preexec_fn=heed_signals) as process:
        ids = bench.folder / "gate.ids"
        wait_until(lambda: ids.exists() or process.poll() is not None)
        yield process, ids.read_text().split()


def heed_signals():
    """A shell starts its background jobs, and so perhaps these tests, with some ignored."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@pytest.mark.parametrize(
    ("place", "number"),
    [*((place, signal.SIGINT) for place in STALLS), ("call", signal.SIGTERM), ("call", signal.SIGHUP)],
)
@pytest.mark.slow
def test_a_signal_keeps_the_finished_cases_and_leaves_no_process(bench, place, number):
    with stalled(bench, place) as (process, children):
        process.send_signal(number)
        output = process.communicate(timeout=PATIENCE)[0]
    assert process.returncode == -number and "Stopped early; kept 1 case" in output
    wait_until(lambda: not any(map(is_alive, children)))
    run = json.loads((bench.folder / "run.json").read_text())
    assert run["interrupted"] and list(cases_of(run)) == ["first"]
    assert_ok(*run["cases"], checked=False)
    assert [stored["id"] for stored in bench.stored()] == [run["id"]]


@contextmanager
def waiting_for(holder, bench):
    other = Bench(bench.folder / "other")
    other.env = bench.env
    suite = other.suite({"f.c": returning(1)}, {"name": "f", "source": "f.c"})
    with other.start(suite, "--time", "10ms", preexec_fn=heed_signals) as process:
        assert f"Waiting for another run on this machine (process {holder.pid})" in process.stderr.readline()
        yield other, process


@pytest.mark.slow
def test_two_runs_take_turns(bench):
    with stalled(bench, "call") as (holder, _), waiting_for(holder, bench) as (other, waiter):
        other.run("list", "s")  # needs no turn, and gives the waiter time to do wrong
        assert waiter.poll() is None and not other.cache_entries()
        (bench.folder / "gate").touch()
        assert (holder.wait(PATIENCE), waiter.wait(PATIENCE)) == (0, 0)
    assert len(other.stored()) == 1


def test_a_waiting_run_can_be_interrupted(bench):
    with stalled(bench, "call") as (holder, _), waiting_for(holder, bench) as (other, waiter):
        waiter.send_signal(signal.SIGINT)
        assert waiter.wait(PATIENCE) == -signal.SIGINT
    assert not other.stored()
