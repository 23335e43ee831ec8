"""A regression outlives whatever goes wrong with the run that found it, or with its anchor."""

import json
import signal

import pytest
from pairing import KERNEL, Project, assert_incomparable, erratic, taking, virtual_clock
from running import PATIENCE, cases_of, suite_text, wait_until, write
from test_anchors import assert_judged
from tracking import Collector, exported

pytestmark = pytest.mark.slow


@pytest.fixture
def project(bench, repository):
    return Project(bench, repository)


@pytest.fixture
def anchor(project):
    commit = project.commit(1000)
    project.measure()
    return commit


def cut_short(project, number):
    """Ends a run of a commit that is 2x slower once that case has finished. Gives the commit."""
    hold = project.bench.folder / "hold"
    stall = {"name": "z", "kind": "command", "command": ["sh", "-c", f"! rm {hold} || sleep 999"], "timeout": "1h"}
    project.edit({"s/suite.toml": suite_text({**KERNEL, "env": virtual_clock(project.bench)}, stall)})
    slow = project.commit(2000, "The slow one")
    hold.touch()
    with project.bench.start(project.suite, "--time", "10ms") as process:
        wait_until(lambda: not hold.exists())
        process.send_signal(number)
        process.communicate(timeout=PATIENCE)
    return slow


def test_the_next_run_records_a_killed_one_and_fails_for_its_slowdown_once(project, anchor):
    slow = cut_short(project, signal.SIGKILL)
    project.commit()
    words = (project.suite, "--time", "10ms", "--filter", "s/f")
    assert f"slower at {slow[:12]} The slow one" in project.bench.run(*words, status=1).stdout
    runs = {run["commit"]["id"]: run for run in project.bench.stored()}
    assert runs[slow]["interrupted"] and list(cases_of(runs[slow])) == ["f"]
    assert_judged(cases_of(runs[slow])["f"], ("slower", 2), anchor, step=anchor)
    assert_judged(project.measure("--filter", "s/f"), "same code", slow)
    assert not list(project.bench.data.glob("pending/*"))


def test_a_killed_runs_slowdown_waits_for_a_run_that_contains_its_commit(project, anchor):
    slow = cut_short(project, signal.SIGKILL)
    bench, words = project.bench, (project.suite, "--time", "10ms")
    with Collector(bench.folder / "collected") as collector:
        bench.run("flush", "--upload", collector.url)
    assert slow in [run["commit"]["id"] for run in bench.stored()]
    bench.run(*words, "--filter", "mistyped", status=2)
    project.git("checkout", "-b", "other", anchor)
    project.commit()
    assert "cut short" not in bench.run(*words).stdout
    project.git("checkout", "main")
    project.commit()
    assert f"slower at {slow[:12]}" in bench.run(*words, "--filter", "s/f", status=1).stdout
    assert not list(bench.data.glob("pending/*"))


def test_a_history_goes_on_from_the_cases_of_a_killed_run(project, anchor):
    cut_short(project, signal.SIGKILL)
    project.bench.run("history", f"{anchor}..", project.suite, "--time", "10ms", status=1)
    assert sorted(case for run in project.bench.stored() for case in cases_of(run)) == ["f", "f", "z"]


def test_a_run_that_could_not_be_spooled_is_uploaded_once_by_the_next_flush(project, anchor):
    bench, slow = project.bench, project.commit(2000)
    (bench.data / "spool").touch()
    with Collector(bench.folder / "collected") as collector:
        bench.env["BENCH_TOKEN"] = collector.token
        words = ("--machine", "lab-1", "--upload", collector.url)
        assert "pending" in bench.run("history", f"{anchor}..", project.suite, "--time=10ms", *words, status=3).stderr
        (bench.data / "spool").unlink()
        assert bench.run("flush", *words[2:]).stdout.startswith("1 uploaded")
        assert bench.run("flush", *words[2:]).stdout.startswith("0 uploaded")
    (sent,) = (item for item in exported(collector.data) if item["type"] == "run")
    assert sent["commit"]["id"] == slow and sent in bench.stored() and "interrupted" not in sent


def test_a_run_keeps_its_new_anchors_though_one_with_another_lock_ends_meanwhile(project):
    bench, hold = project.bench, project.bench.folder / "hold"
    script = f"touch {hold}ing; while [ -e {hold} ]; do sleep 0.01; done"
    stall = {"name": "z", "kind": "command", "command": ["sh", "-c", script], "timeout": "1h"}
    project.edit({"s/suite.toml": suite_text({**KERNEL, "env": virtual_clock(bench)}, stall)})
    project.edit({"t/suite.toml": suite_text(KERNEL), "t/f.c": "void f(void) {}"})
    anchor = project.commit(1000)
    hold.touch()
    with bench.start(project.suite, "--time", "10ms") as process:
        wait_until((bench.folder / "holding").exists)
        bench.env["BENCH_LOCK"] = str(bench.folder / "another lock")
        bench.run("project/t", "--time", "10ms")
        hold.unlink()
        process.communicate(timeout=PATIENCE)
    project.commit(2000)
    assert_judged(project.measure("--filter", "s/f"), ("slower", 2), anchor, step=anchor)


def without_anchor(project, *parts):
    done = project.bench.run(project.suite, "--time", "10ms", "--json", "-", status=3)
    assert_incomparable(cases_of(json.loads(done.stdout))["f"], *parts)
    assert "its anchors could not be read" in done.stderr


@pytest.mark.parametrize("content", ["", '{"marks": [{"commit"', '{"marks": [1, {"commit": 2}]}', "{}"])
def test_a_damaged_list_of_anchors_fails_one_run_and_is_replaced(project, anchor, content):
    (path,) = project.bench.data.glob("anchors/cases/*")
    path.write_text(content)
    commit = project.commit(2000)
    without_anchor(project, "is damaged")
    project.commit(2002)
    assert_judged(project.measure(), ("same", 1.001), commit)


def test_a_list_that_cannot_be_read_keeps_its_anchors(project, anchor):
    (path,) = project.bench.data.glob("anchors/cases/*")
    content = path.read_bytes()
    path.unlink()
    path.symlink_to(path.name)  # which not even root can read
    project.edit({"t/suite.toml": suite_text(KERNEL), "t/f.c": "void f(void) {}"})
    project.commit(2000)
    assert "were not removed" in project.bench.run("project/t", "--time", "10ms").stderr
    without_anchor(project, "cannot read")
    path.unlink()
    path.write_bytes(content)
    assert_judged(project.measure(), ("slower", 2), anchor, step=anchor)


def breakable(project, cost):
    """Crashes while the file `broken` is there."""
    check = f'if (!access("{project.bench.folder}/broken", F_OK)) __builtin_trap();'
    return taking(cost).replace("usleep", f"{check} usleep")


def test_an_anchor_that_fails_for_one_commit_still_shows_the_slowdown_at_the_next(project):
    anchor = project.commit(breakable(project, 1000))
    project.measure()
    write(project.bench.folder, {"broken": ""})
    project.commit(2000)
    assert_incomparable(project.measure(), "SIG")
    write(project.bench.folder, {"broken": None})
    project.commit()
    assert_judged(project.measure(), ("slower", 2), anchor, step=anchor)


def test_an_anchor_that_fails_for_two_commits_is_given_up(project):
    project.commit(breakable(project, 1000))
    project.measure()
    write(project.bench.folder, {"broken": ""})
    first = project.commit(2000)
    assert_incomparable(project.measure())
    project.commit(2002)
    case = project.measure()
    assert_judged(case, ("same", 1.001), first)
    assert any("could not be compared" in note for note in case["notes"])
    project.commit(2004)
    case = project.measure()
    assert_judged(case, ("same", 1.002), first)
    assert "notes" not in case


def test_a_step_is_no_drift_because_the_previous_build_is_erratic(project, anchor):
    project.commit(erratic(project.bench))
    assert project.measure()["comparison"]["verdict"] == "inconclusive"
    project.commit(1500)
    assert_judged(project.measure(), ("slower", 1.5), anchor, step=anchor)


def test_a_command_that_names_no_file_has_an_anchor(project):
    project.edit({"s/suite.toml": suite_text({"name": "f", "kind": "command", "command": ["true"]})})
    first = project.commit()
    project.measure()
    project.commit()
    assert project.measure()["comparison"]["base"]["commit"] == first


def test_the_seconds_of_a_comparison_include_the_build_of_its_base(bench):
    stamp = bench.folder / "stamp"
    kernel = {**KERNEL, "generate": ["sh", "-c", f"touch {stamp}; sleep 1.5"]}
    base = bench.suite({"f.c": "void f(void) {}"}, kernel, folder="base")
    head = bench.suite({"f.c": "void f(void) {}"}, KERNEL, folder="head")
    run = json.loads(bench.run("compare", base, head, "--time", "10ms", "--json", "-").stdout)
    assert stamp.exists() and run["duration"] > 1.5


def test_the_ids_of_runs_sort_by_their_start(bench):
    suite = bench.suite({"f.c": "void f(void) {}"}, KERNEL)
    ids = [bench.run_file(suite)["id"] for _ in range(6)]
    assert ids == sorted(ids)
