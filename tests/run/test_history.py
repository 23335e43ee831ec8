"""bench-run history."""

import socket

import pytest
from running import Repository, assert_ok, cases_of, returning, suite_text, telling, told, write

KERNEL = {"name": "f", "source": "f.c"}


def commits_of(runs):
    return {run["commit"]["id"] for run in runs}


def values_of(runs):
    return {run["commit"]["id"]: told(cases_of(run)["f"]) for run in runs}


@pytest.fixture
def start(bench, repository):
    return repository.commit({"s/suite.toml": suite_text(KERNEL, **telling(bench.folder)), "s/f.c": returning(0)})


def test_each_first_parent_is_measured_as_committed_and_the_repository_is_untouched(bench, repository, start):
    first = repository.commit({"s/f.c": returning(1)}, "First é")
    repository.git("switch", "--create", "side")
    repository.commit({"s/f.c": returning(2)})
    repository.commit({"s/f.c": returning(3)})
    repository.git("switch", "main")
    repository.git("merge", "--no-ff", "--no-edit", "side")
    merge = repository.git("rev-parse", "HEAD")
    write(repository.folder, {"s/f.c": returning(4)})
    before = repository.snapshot()
    output, runs = bench.history(f"{start}..main", "project/s")
    assert values_of(runs) == {first: 1, merge: 3}
    assert "First é" in output and repository.snapshot() == before
    commit = next(run["commit"] for run in runs if run["commit"]["id"] == merge)
    assert (commit["parents"][0], len(commit["parents"]), commit["depth"]) == (first, 2, 3)
    assert (commit["branch"], commit["dirty"]) == ("main", False)


@pytest.mark.slow
def test_it_resumes_and_repeats_only_when_asked(bench, repository):
    start = repository.commit({"s/suite.toml": suite_text(KERNEL, {**KERNEL, "name": "g"}, symbol="f")})
    first, second = (repository.commit({"s/f.c": returning(1)}) for _ in range(2))
    assert commits_of(bench.history(f"{start}..{first}", "project/s", "--filter", "s/f")[1]) == {first}
    runs = bench.history(f"{start}..", "project/s")[1]
    assert {run["commit"]["id"]: list(cases_of(run)) for run in runs} == {first: ["g"], second: ["f", "g"]}
    assert_ok(*(case for run in runs for case in run["cases"]), checked=False)
    output, runs = bench.history(f"{start}..", "project/s")
    assert not runs and "0 measured now, 2 before" in output
    assert commits_of(bench.history("HEAD~..", "project/s", "--again")[1]) == {second}
    assert commits_of(bench.history("HEAD~..", "project/s", "--machine", "other")[1]) == {second}


@pytest.mark.slow
def test_a_run_of_an_edited_tree_does_not_stand_for_its_commit(bench, repository, start):
    head = repository.commit({"s/f.c": returning(1)})
    write(repository.folder, {"s/f.c": returning(2)})
    assert told(bench.measure("project/s")["f"]) == 2
    assert values_of(bench.history(f"{start}..", "project/s")[1]) == {head: 1}


def test_a_commit_with_no_usable_suite_is_listed_and_passed(bench, repository, start):
    text = (repository.folder / "s/suite.toml").read_text()
    repository.commit({"s/suite.toml": "nmae = 1\n" + text})
    good = repository.commit({"s/suite.toml": text})
    repository.git("rm", "-r", "s")
    repository.commit()
    output, runs = bench.history(f"{start}..", "project/s")
    assert values_of(runs) == {good: 0}
    assert 'unknown key "nmae"' in output and "it has no project/s" in output
    assert "no commit" in bench.run("history", "HEAD~..", "project/s", status=2).stderr


def test_a_suite_outside_is_used_as_it_is_today(bench, repository):
    start, *commits = (repository.commit({"v.h": f"#define V {value}\n"}) for value in range(3))
    suite = bench.suite(
        {"f.c": "#include <v.h>\n" + returning("V")}, KERNEL, cflags="-I{repo}", **telling(bench.folder)
    )
    runs = bench.history(f"{start}..", suite, "--repo", "project")[1]
    assert values_of(runs) == dict(zip(commits, (1, 2), strict=True))
    assert "--repo" in bench.run("history", f"{start}..", suite, status=2).stderr


@pytest.mark.usefixtures("start")
def test_a_shallow_clone(bench, repository):
    commits = [repository.commit({"s/f.c": returning(value)}) for value in (1, 2, 3)]
    repository.git("clone", "--depth=3", f"file://{repository.folder}", bench.folder / "shallow")
    runs = bench.history("HEAD~2..", "shallow/s")[1]
    assert values_of(runs) == {commits[1]: 2, commits[2]: 3}
    assert all(run["project"] == "project" and "depth" not in run["commit"] for run in runs)


@pytest.mark.slow
def test_each_object_is_fetched_once(bench, repository, start):
    repository.commit({f"file{i}": str(i) for i in range(150)})  # so many that git keeps them as a pack
    repository.commit()
    repository.commit()
    bench.history(f"{start}..", "project/s")
    checkout = Repository(next(bench.data.glob("checkouts/*/.git")).parent)
    assert "\npacks: 1\n" in checkout.git("count-objects", "--verbose")


@pytest.mark.usefixtures("start")
@pytest.mark.parametrize(
    ("words", "cause"),
    [("main", "not a range"), ("a...b", "not a range"), ("nope..main", '"nope" is not a commit')],
)
def test_a_bad_range(bench, words, cause):
    assert cause in bench.run("history", words, "project/s", status=2).stderr


def test_the_variables_of_a_git_hook_lead_nowhere(bench, repository, start):
    head = repository.commit({"s/f.c": returning(1)})
    bench.env |= {"GIT_DIR": str(repository.folder / ".git"), "GIT_INDEX_FILE": str(repository.folder / ".git/index")}
    before = repository.snapshot()
    assert values_of(bench.history(f"{start}..", "project/s")[1]) == {head: 1}
    assert repository.snapshot() == before


@pytest.mark.slow
def test_a_collector_that_is_away_holds_up_no_commit_and_loses_none(bench, repository, start):
    for number in (1, 2, 3):
        repository.commit({"s/f.c": returning(number)})
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        upload = ("--upload", f"http://127.0.0.1:{reserved.getsockname()[1]}", "--upload-wait", "1ms")
        errors = bench.run("history", f"{start}..main", "project/s", *upload, status=3).stderr
    assert errors.count("not uploaded yet") < 3 and "bench-run flush" in errors
    spooled = {path.stem for path in (bench.data / "spool").iterdir()}
    assert len(spooled) == 3 and spooled == {run["id"] for run in bench.stored()}
