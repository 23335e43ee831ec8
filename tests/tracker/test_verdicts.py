"""What the gate and the list of changes make of thresholds, roles, damage, interrupted and commitless runs."""

import sqlite3
from contextlib import closing

import pytest
from histories import Store, case, moment, noisy, paired, pick, run
from tracking import report


@pytest.fixture
def stored(tmp_path):
    return lambda *runs: Store(tmp_path / "store").add(runs)


def gate(store, commit, *words, status):
    return report(store.folder, "gate", "--commit", commit, *words, status=status).stdout


def sampled(value, **fields):
    result = case(value, **fields)
    result["metrics"]["time"]["samples"] = [value * 0.999, value, value * 1.001]
    return result


@pytest.mark.parametrize("commits", [2, 8], ids=["by samples", "by history"])
@pytest.mark.parametrize(("threshold", "status"), [(0.95, 0), (0.5, 1)])
def test_an_unpaired_verdict_honours_the_threshold(stored, commits, threshold, status):
    history = [run(i, sampled(noisy(1, i))) for i in range(commits)]
    store = stored(*history, run(commits, sampled(1.7, threshold=threshold)))
    assert ("Failed: 1 slower" if status else "Passed: 1 same") in gate(store, f"c{commits}", status=status)


def test_a_threshold_below_the_default_counts_too(stored):
    store = stored(*(run(i, case(1)) for i in range(8)), run(8, case(1.003, threshold=0.001)))
    gate(store, "c8", status=1)


def test_the_threshold_of_a_pair_outlasts_the_pair(stored):
    head = paired(1.7, "elsewhere", 1.7, verdict="same")
    head["comparison"]["threshold"] = 0.95
    store = stored(*(run(i, case(noisy(1, i))) for i in range(8)), run(8, head))
    assert "against c7" in gate(store, "c8", status=0)


def test_a_threshold_hides_no_detected_step(stored):
    """Without an anchor nothing adds small steps up, so each must be listed."""
    runs = [run(i, case(noisy(1.4 ** (i // 12), i), threshold=0.5)) for i in range(36)]
    assert pick(stored(*runs).changes(), "commit") == [("c24",), ("c12",)]


@pytest.mark.parametrize(("slower", "status"), [("steps", 1), ("time", 1), ("rows", 0)])
def test_the_gate_judges_a_command_by_its_first_metric_and_by_its_time(stored, slower, status):
    def measured(i):
        roles = {"steps": "decides", "rows": "tracked", "time": "tracked"}
        values = {name: noisy(2 if (i, name) == (8, slower) else 1, i) for name in roles}
        metrics = {name: {"value": value, "unit": "s", "better": "lower"} for name, value in values.items()}
        return run(i, {"id": "s/k", "status": "ok", "metrics": metrics, "roles": roles}, version="1")

    gate(stored(*map(measured, range(9))), "c8", status=status)


def test_a_stated_role_holds_whatever_the_name(stored):
    def measured(i):
        value = noisy(2 if i >= 12 else 1, i)
        values = {"rows": 1, "time": value, "code_size": value}
        metrics = {name: {"value": own, "unit": "s", "better": "lower"} for name, own in values.items()}
        roles = {"rows": "decides", "time": "explains", "code_size": "tracked"}
        return run(i, {"id": "s/k", "status": "ok", "metrics": metrics, "roles": roles}, version="1")

    store = stored(*map(measured, range(24)))
    assert pick(store.changes(), "metric") == [("code_size",)]
    assert "1 same" in gate(store, "c12", status=0)


@pytest.mark.parametrize("analysed", [False, True], ids=["new", "analysed"])
def test_a_result_that_cannot_be_read_is_not_taken_for_an_absent_one(stored, tmp_path, analysed):
    store = stored(*(run(i, case(2 if i >= 12 else 1), case(name="s/k/8")) for i in range(24)))

    with closing(sqlite3.connect(store.folder / "store.sqlite")) as database, database:
        database.execute(
            "UPDATE results SET packed = x'00' WHERE case_key IN (SELECT key FROM cases WHERE id = 's/k/8')"
        )
        if not analysed:
            database.executescript("DELETE FROM findings; DELETE FROM analyses; UPDATE projects SET edits = edits + 1")
    for words in (["changes"], ["gate", "--commit", "c23"], ["site", tmp_path / "site"]):
        assert "damaged" in report(store.folder, *words, status=3).stderr
    assert not (tmp_path / "site/data/index.js").exists()


def attempt(order, *names, **fields):
    cases = [case(name=name, artifact={"hash": "h"}) for name in names]
    return run(1, *cases, tag=f"-{order}", started=moment(10 + order), suites={"s": "s", "t": "t"}, **fields)


ALL = ("s/a", "s/z", "t/k")
STOPPED = attempt(1, "s/a", interrupted=True)
ATTEMPTS = {
    "alone": ([STOPPED], 1),
    "measured again": ([STOPPED, attempt(2, *ALL)], 0),
    "measured before": ([attempt(0, *ALL), STOPPED], 0),
    "resumed": ([STOPPED, attempt(2, "s/z", "t/k", partial=True)], 0),
    "stopped twice": ([STOPPED, attempt(2, "s/a", "s/z", interrupted=True)], 1),
    "a filter leaves a case out": ([STOPPED, attempt(2, "s/a", "t/k", partial=True)], 1),
    "a suite is left out": ([STOPPED, attempt(2, "s/a", "s/z")], 1),
}


@pytest.mark.parametrize("name", ATTEMPTS)
def test_an_interrupted_run_passes_only_once_it_is_completed(stored, name):
    runs, status = ATTEMPTS[name]
    store = stored(run(0, *(case(name=one, artifact={"hash": "h"}) for one in ALL)), *runs)
    for words in [(), ("--strict",)]:
        assert ("Stopped early" if status else "Passed") in gate(store, "c1", *words, status=status)


CRASHED = {"id": "s/k", "status": "crashed", "message": "SIGSEGV"}


def before_any_commit(minute, *cases):
    return {**run(0, *cases, tag=f"-loose-{minute}", started=moment(minute)), "commit": None}


@pytest.mark.parametrize(
    ("later", "recovered_by"),
    [
        ([run(5, case())], "c5"),
        ([run(5, CRASHED), run(6, case())], "c6"),
        ([run(5, CRASHED)], None),
        ([run(5, case(), machine="lab-2")], None),
        ([run(5, case()), before_any_commit(50, CRASHED)], None),
    ],
)
def test_a_commit_mends_a_failure_from_before_the_first_commit(stored, later, recovered_by):
    changes = [one for one in stored(before_any_commit(0, CRASHED), *later).changes() if not one["commit"]]
    assert pick(changes, "kind", "open", "recovered_by") == [("failure", not recovered_by, recovered_by)]


def test_a_commit_brings_back_a_case_that_vanished_before_the_first_commit(stored):
    other = case(name="s/other")
    store = stored(before_any_commit(0, case(), other), before_any_commit(1, other), run(5, case(), other))
    assert pick(store.changes(), "kind", "open") == [("vanished", False)]
