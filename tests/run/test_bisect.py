"""bench-run bisect."""

import signal

import pytest
from pairing import Project, heed_ctrl_c
from running import PATIENCE, scalar, wait_until

pytestmark = pytest.mark.slow

BROKEN = "syntax error"
CRASHING = "void f(void) { __builtin_abort(); }"


@pytest.fixture
def project(bench, repository):
    return Project(bench, repository)


def command(project, good, bad="HEAD"):
    return "bisect", f"{good}..{bad}", project.suite, "--filter", "s/f", "--time", "10ms"


def bisect(project, good, bad="HEAD", status=0):
    return project.bench.run(*command(project, good, bad), status=status).stdout.splitlines()


def commit_all(project, *sources):
    return [project.commit(source, f"Number {i}") for i, source in enumerate(sources)]


@pytest.mark.parametrize(
    ("costs", "guilty", "verdict"),
    [
        ((1000, 1001, 1000, 1002, 1001, 1030, 1031, 1030, 1032), 5, "slower"),
        ((1000, 2000, 2000, 2001), 1, "slower"),
        ((1000, 1000, 1001, 100), 3, "faster"),
        ((1000, 1030), 1, "slower"),
        ((1000, 1020, 9000, 9100), 2, "slower"),
    ],
    ids=["middle", "first", "last", "neighbours", "largest_of_several"],
)
def test_the_last_line_is_the_guilty_commit(project, costs, guilty, verdict):
    commits = commit_all(project, *costs)
    before = project.repository.snapshot()
    lines = bisect(project, commits[0])
    assert lines[-1] == commits[guilty] and f'became {verdict} at "Number {guilty}"' in lines[-2]
    assert project.repository.snapshot() == before and not project.bench.stored()


def test_commits_that_cannot_be_measured_are_stepped_over(project):
    good = commit_all(project, 1000, BROKEN, CRASHING)[0]
    project.git("rm", "-r", "s")
    project.commit()
    project.set_suite(args=[scalar("n", "int32", 1)])
    project.commit(1000)
    project.set_suite()
    guilty = commit_all(project, 1001, 2000)[1]
    lines = bisect(project, good)
    assert lines[-1] == guilty and lines.count("  stepping over it") == 4


def test_a_change_among_unusable_commits_gives_their_range(project):
    commits = commit_all(project, 1000, 1000, BROKEN, 2000, 2000)
    assert bisect(project, commits[0], status=1)[-1] == f"{commits[1]}..{commits[3]}"


@pytest.mark.parametrize(
    ("costs", "cause"),
    [
        ((1000, 2000, 1000), "not known to differ"),
        ((1000, 2000, 1001), "not known to differ"),
        ((BROKEN, 1000, 2000), "not known to differ"),
        ((1000, 2000, BROKEN), "not known to differ"),
        ((1000, 1003, 1006, 1009, 1012), "spread over the range"),
    ],
    ids=["same_code", "same", "good_broken", "bad_broken", "drift"],
)
def test_no_commit_is_blamed_without_a_confirmed_step(project, costs, cause):
    commits = commit_all(project, *costs)
    lines = bisect(project, commits[0], status=1)
    assert lines[-1] == f"{commits[0]}..{commits[-1]}" and cause in lines[-2]


def test_a_merge_stands_for_its_branch(project):
    good = project.commit(1000)
    project.git("switch", "--create", "side")
    side = project.commit(2000)
    project.git("switch", "main")
    innocent = project.commit()
    project.git("merge", "--no-ff", "--no-edit", "side")
    assert bisect(project, good)[-1] == project.git("rev-parse", "HEAD")
    # Of side..main, `innocent` is the first to differ from `side`, but only because it never had the branch's change.
    project.git("switch", "--create", "discarded", innocent)
    project.git("merge", "--strategy=ours", "--no-edit", "side")
    assert bisect(project, side, status=1)[-1] == f"{side}..{innocent}"


def test_it_goes_on_after_ctrl_c(project):
    gate, bench = project.bench.folder / "gate", project.bench
    stalling = f"""#include <fcntl.h>
#include <unistd.h>
void f(void) {{ if (open("{gate}", O_CREAT | O_EXCL, 0600) >= 0) pause(); usleep(1000); }}"""
    commits = commit_all(project, 1000, stalling, 2001, 2000, 2002)
    with bench.start(*command(project, commits[0]), preexec_fn=heed_ctrl_c) as process:
        wait_until(lambda: gate.exists() or process.poll() is not None)
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == -signal.SIGINT
    for recalled in ([True, True, False, False], [False] * 4):  # a search that finished is forgotten
        lines = bisect(project, commits[0])
        steps = [line for line in lines if " against " in line]
        assert ["measured before" in line for line in steps] == recalled and lines[-1] == commits[2]


def test_bad_usage(project):
    project.set_suite(params={"n": [1, 2]})
    first, second = commit_all(project, 1000, 2000)
    for good, bad, cause in [
        (second, first, "must be an ancestor"),
        (first, first, "must be an ancestor"),
        ("nope", second, "not a commit"),
        (first, second, "2 match"),
    ]:
        assert cause in project.bench.run(*command(project, good, bad), status=2).stderr
