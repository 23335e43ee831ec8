"""--jobs, the progress that builds show, and the times of the phases."""

import json
import re
import signal

import pytest
from pairing import heed_ctrl_c
from running import assert_ok, is_alive, suite_text, telling, told, wait_until

# Each generator notes its start, and with `meet` waits until two have started. So they overlap, or the test hangs.
START = """#!/bin/sh
notes={notes}
echo $2 >> $notes/started
echo $$ >> $notes/pids
meet() {{ until [ $(wc -l < $notes/started) -ge 2 ]; do sleep 0.01; done; }}
alone() {{ mkdir $notes/busy || touch $notes/overlapped; sleep 0.05; rmdir $notes/busy; }}
emit() {{ echo "int f(void) {{ return $1; }}"; }}
"""
GENERATED = {"generate": ["./gen.sh", "{out}", "{n}"], "source": "{out}/k.c"}
EMIT = "emit $2 > $1/k.c\n"


@pytest.fixture
def notes(tmp_path):
    (tmp_path / "notes").mkdir()
    return tmp_path / "notes"


def generating(bench, notes, script, values=(1, 2), **keys):
    kernel = {"name": "k", "params": {"n": list(values)}, **GENERATED, **telling(notes), **keys}
    kernel = {key: value for key, value in kernel.items() if value}
    return bench.suite({"gen.sh": START.format(notes=notes) + script}, kernel)


def started(notes):
    return sorted((notes / "started").read_text().split())


def test_generators_overlap_and_a_shared_one_runs_once(bench, notes):
    """Cases that wait for the first generator must not keep the second from starting."""
    kernel = {"name": "k", **GENERATED, "symbol": "f", "returns": "int32", "params": {"n": [1, 2], "o": [1, 2, 3]}}
    suite = bench.suite({"gen.sh": START.format(notes=notes) + "meet\n" + EMIT}, kernel)
    cases = bench.measure(suite, "--jobs", "2")
    assert_ok(*cases.values(), checked=False)
    assert len(cases) == 6 and started(notes) == ["1", "2"]
    assert all("build_time" in case["metrics"] and case["sampling"]["parallel_build"] for case in cases.values())
    for case in bench.measure(suite, "--jobs", "2").values():
        assert "build_time" not in case["metrics"] and "parallel_build" not in case["sampling"]
    assert started(notes) == ["1", "2"]


@pytest.mark.parametrize(
    ("jobs", "script", "keys"),
    [
        ("1", EMIT, {}),
        ("4", "emit $2 > k.c\n", {"generate": ["./gen.sh", "-", "{n}"], "source": "k.c"}),
        ("4", "emit $2 | cc -shared -fPIC -xc - -o k.so\n", {"source": None, "library": "k.so"}),
    ],
    ids=["one job", "source outside", "library outside"],
)
def test_steps_that_run_alone(bench, notes, jobs, script, keys):
    cases = bench.measure(generating(bench, notes, "alone\n" + script, **keys), "--jobs", jobs)
    assert [told(case) for case in cases.values()] == [1, 2]
    assert started(notes) == ["1", "2"] and not (notes / "overlapped").exists()


@pytest.mark.parametrize("scratch", ["scratch.c", "../scratch.c"], ids=["in the suite", "in the repository"])
def test_generators_that_share_a_file_are_run_again_in_turn(bench, notes, repository, scratch):
    script = f"emit $2 > {scratch}\necho >> $notes/written\n"
    script += f"until [ $(wc -l < $notes/written) -ge 2 ]; do sleep 0.01; done\ncp {scratch} $1/k.c\n"
    suite = generating(bench, notes, script).rename(repository.folder / "s")
    repository.commit({".gitignore": "scratch.c\n"})
    done = bench.run(suite, "--jobs", "2", "--time", "10ms", "--json", "-", status=1)
    assert [told(case) for case in json.loads(done.stdout)["cases"]] == [1, 2]
    assert re.search(r"one step at a time, since \S+/scratch\.c changed", done.stderr)


def test_a_log_in_the_repository_is_no_shared_file(bench, notes, repository):
    suite = generating(bench, notes, "meet\necho line >> ../log\n" + EMIT).rename(repository.folder / "s")
    repository.commit({".gitignore": "log\n"})
    with (repository.folder / "log").open("a"):
        assert [told(case) for case in bench.measure(suite, "--jobs", "2").values()] == [1, 2]
    assert started(notes) == ["1", "2"]


def test_a_step_that_failed_beside_another_is_tried_alone(bench, notes):
    script = "meet\n[ $2 = 2 ] && echo broken && exit 1\nmkdir $notes/once && kill -9 $$\n" + EMIT
    cases = bench.measure(generating(bench, notes, script), "--jobs", "2")
    assert told(cases["k/n=1"]) == 1
    assert cases["k/n=2"]["status"] == "failed" and "broken" in cases["k/n=2"]["message"]
    assert started(notes) == ["1", "1", "2", "2"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_log_shows_progress_and_a_signal_leaves_no_generator(bench, notes, number):
    suite = generating(bench, notes, "exec sleep 600\n", values=range(6))
    with bench.start(suite, "--jobs", "2", preexec_fn=heed_ctrl_c) as process:
        assert re.fullmatch(r"\[\d+ s\] (reading|building) .*\n", process.stderr.readline())
        wait_until(lambda: (notes / "pids").exists() and len((notes / "pids").read_text().split()) == 2)
        process.send_signal(number)
        process.communicate()
    pids = (notes / "pids").read_text().split()
    assert process.returncode == -number and len(pids) == 2 and not any(map(is_alive, pids))


def test_prepare_runs_once_and_each_phase_is_timed(bench, notes, repository):
    suite = generating(bench, notes, "meet\n" + EMIT).rename(repository.folder / "s")
    text = f'prepare = ["sh", "-c", "echo >> {notes}/prepared"]\n' + (suite / "suite.toml").read_text()
    repository.commit({"s/suite.toml": text})
    done = bench.run(suite, "--jobs", "2", "--time", "10ms", "--json", "-", status=1)
    run = json.loads(done.stdout)
    assert [told(case) for case in run["cases"]] == [1, 2] and (notes / "prepared").read_text() == "\n"
    assert list(run["phases"]) == ["checkout", "preparing", "building", "measuring"]
    assert sum(run["phases"].values()) <= run["duration"]
    assert re.search(r"^Time: checkout .*, preparing .*, building .*, measuring .*, storing ", done.stderr, re.M)


def test_each_suite_is_measured_with_what_its_own_prepare_made(bench, notes, repository):
    for value in (1, 2):
        command = f"echo 'int g(void) {{{{ return {value}; }}}}' | cc -shared -fPIC -xc - -o libg.so"
        kernel = {"name": f"k{value}", "source": "f.c", "ldflags": ["-L{repo}", "-lg"], "params": {"n": [1, 2]}}
        text = suite_text({**kernel, **telling(notes)}, prepare=["sh", "-c", command])
        repository.commit({f"s{value}/suite.toml": text, f"s{value}/f.c": "int g(void); int f(void) { return g(); }"})
    cases = bench.measure(repository.folder / "s1", repository.folder / "s2", "--jobs", "2")
    assert [told(case) for case in cases.values()] == [1, 1, 2, 2]


@pytest.mark.parametrize("jobs", ["0", "-1", "two", "1.5", "99999999999"])
def test_a_bad_number_of_jobs(bench, notes, jobs):
    assert "--jobs: " in bench.run(generating(bench, notes, EMIT), f"--jobs={jobs}", status=2).stderr
