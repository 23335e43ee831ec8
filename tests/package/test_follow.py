"""bench-follow by itself. test_installed.py has it under systemd, with a collector."""

import fcntl
import os
import subprocess

import pytest
from commits import Upstream, runs_in, subjects_in
from guest import ROOT, output_of

BIN = ROOT / os.environ.get("PLUMBLINE_BIN", "build/bin")


class Job:
    def __init__(self, folder):
        self.upstream = Upstream(folder / "kernels")
        self.folder = folder / "the job"
        self.folder.mkdir()

    def run(self, *options, status=0, url="../kernels", branch="main"):
        command = [BIN / "bench-follow", url, branch, "the suite", "--time", "10ms", *options]
        env = os.environ | {"BENCH_LOCK": str(self.folder / "lock")}
        result = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True, timeout=120)
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout + result.stderr

    def export(self):
        return output_of(BIN / "bench-report", "export", cwd=self.folder)

    def measured(self):
        return subjects_in(self.export())


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path)


def test_it_begins_at_the_tip_and_follows_the_branch_wherever_it_is_pushed(job):
    job.run()
    job.upstream.commit("a", "b")
    job.run()
    assert job.measured() == ["a", "b"]

    job.upstream.git("reset", "--hard", "HEAD^")
    assert "No new commit" in job.run()
    job.upstream.git("reset", "--hard", "HEAD^")
    job.upstream.commit("c", "d")
    (job.folder / "checkout/.git/index.lock").touch()
    job.run()
    assert job.measured() == ["a", "b", "c", "d"]

    job.upstream.git("checkout", "--orphan", "unrelated")
    job.upstream.commit("old", "e")
    job.upstream.git("branch", "--move", "--force", "main")
    job.run()
    assert job.measured() == ["a", "b", "c", "d", "e"]
    assert {(run["project"], run["commit"]["branch"]) for run in runs_in(job.export())} == {("kernels", "main")}


def test_since_goes_back_once_and_a_failure_loses_no_commit(job):
    job.upstream.commit("a", "b", "c")
    job.run("--threshold", "much", status=2)
    job.upstream.commit("d")
    job.run(url="../gone", status=3)
    job.run()
    assert job.measured() == ["c", "d"]
    assert "1 measured now, 2 before" in job.run("--since", "main~3")
    assert "No new commit" in job.run("--since=main~3")
    assert job.measured() == ["b", "c", "d"]


def test_a_broken_commit_is_reported_once(job):
    job.upstream.commit("broken", code="#error\n")
    job.run(status=1)
    assert "No new commit" in job.run()


def test_a_second_one_leaves_the_first_alone(job):
    job.run()
    job.upstream.commit("a")
    with (job.folder / "checkout/.git/plumbline-follow").open() as mark:
        fcntl.flock(mark, fcntl.LOCK_EX)
        assert "Another bench-follow" in job.run()
    assert job.measured() == []


def test_it_never_resets_a_checkout_of_the_user(job):
    own = Upstream(job.folder / "checkout")
    (own.folder / "the suite/copy.c").write_text("work in progress")
    assert "was not made by bench-follow" in job.run(status=2)
    assert (own.folder / "the suite/copy.c").read_text() == "work in progress"


@pytest.mark.parametrize(
    ("options", "keys", "cause"),
    [
        ([], {"branch": "mian"}, "has no branch mian"),
        ([], {"branch": "a b"}, "not the name of a branch"),
        ([], {"url": ""}, "Usage:"),
        (["--since", "v9"], {}, "has no commit v9"),
        (["--since"], {}, "--since needs a value"),
    ],
)
def test_bad_usage(job, options, keys, cause):
    assert cause in job.run(*options, status=2, **keys)
