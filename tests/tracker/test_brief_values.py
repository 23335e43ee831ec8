"""Histories that mix full timings with brief ones, which are noisier, have spikes and run slow."""

import random

import pytest
from histories import Store, case, paired, pick, run
from tracking import report

CASES = 30


def timed(rng, level, name="s/k", *, brief, code="a", bias=1.12):
    value = level * rng.gauss(1, 0.003)
    if brief:
        value *= bias * rng.gauss(1, 0.025) * (rng.uniform(1.1, 1.8) if rng.random() < 0.1 else 1)
    sampling = {"processes": 1, "brief": True} if brief else {"processes": 3}
    result = case(value, name, sampling=sampling, artifact={"hash": code})
    result["metrics"]["time"]["samples"] = [value] if brief else [value * 0.999, value, value * 1.001]
    return result


def history(commits, level, period, full=lambda commit: commit == 0):
    rng = random.Random(period)
    return [
        run(
            i,
            *(
                timed(rng, level(i), f"s/k{k}", brief=not full(i) and k % period != i % period, bias=1 + 0.01 * k)
                for k in range(CASES)
            ),
        )
        for i in range(commits)
    ]


@pytest.mark.parametrize("period", [2, 10, 100])
def test_going_from_full_timings_to_brief_ones_and_back_is_no_change(tmp_path, period):
    runs = history(120, lambda _: 1, period, full=lambda commit: commit < 20 or 70 <= commit < 85)
    assert Store(tmp_path / "store").add(runs).changes() == []


@pytest.mark.parametrize("period", [4, 10, 100])
def test_a_machine_s_change_shows_and_blames_no_commit(tmp_path, period):
    changes = Store(tmp_path / "store").add(history(50, lambda commit: 1.3 if commit >= 30 else 1, period)).changes()
    assert {change["kind"] for change in changes} == {"machine"}
    assert len({change["case"] for change in changes}) == len(changes) >= 0.8 * CASES
    assert sum(change["commit"] in ("c29", "c30", "c31") for change in changes) >= 0.8 * len(changes)


@pytest.mark.parametrize(("level", "kinds"), [(1, []), (2, [("step", "c20")])])
def test_new_code_without_a_pair_is_blamed_only_for_what_brief_values_cannot_explain(tmp_path, level, kinds):
    rng = random.Random(3)
    runs = [run(i, timed(rng, 1, brief=True)) for i in range(20)]
    runs += [run(i, timed(rng, level, brief=False, code=f"b{i}")) for i in range(20, 28)]
    assert pick(Store(tmp_path / "store").add(runs).changes(), "kind", "commit") == kinds


def test_a_pair_is_heard_among_brief_values(tmp_path):
    rng = random.Random(4)
    runs = [run(i, timed(rng, 1, brief=True, code="ab"[i > 10])) for i in range(20) if i != 10]
    runs.append(run(10, paired(1.03, "c9", 1.03, artifact={"hash": "b"})))
    assert pick(Store(tmp_path / "store").add(runs).changes(), "kind", "commit") == [("step", "c10")]


@pytest.mark.parametrize("commits", [3, 12], ids=["by samples", "by history"])
@pytest.mark.parametrize(("level", "brief", "status"), [(1, False, 0), (2, False, 1), (1.3, True, 0)])
def test_the_gate_allows_for_brief_values(tmp_path, commits, level, brief, status):
    rng = random.Random(5)
    runs = [run(i, timed(rng, 1, brief=i > 0, bias=1.05)) for i in range(commits)]
    store = Store(tmp_path / "store").add([*runs, run(commits, timed(rng, level, brief=brief, code="b"))])
    assert "faster" not in report(store.folder, "gate", "--commit", f"c{commits}", status=status).stdout


@pytest.mark.parametrize(("later", "found"), [(1, []), (2, [("build_time", "c24")])])
def test_building_in_parallel_is_no_change_of_build_time(tmp_path, later, found):
    def built(i):
        seconds = (1.4 if i >= 12 else 1) * (later if i >= 24 else 1) * random.Random(i).gauss(1, 0.01)
        return case(seconds, metric="build_time", sampling={"parallel_build": i >= 12})

    store = Store(tmp_path / "store").add([run(i, built(i)) for i in range(36)])
    assert pick(store.changes(), "metric", "commit") == found
