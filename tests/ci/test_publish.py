"""bench-report publish and fetch, with bare repositories."""

import json

import pytest
from forge import Store, git, make_bare, run_at, timed
from running import PATIENCE, Repository, write

WITHDRAWAL = {"type": "withdraw", "id": "w1", "time": "2026-01-02T00:00:00Z", "run": "c0-lab-1"}
TRIAGE = {
    "type": "triage",
    "id": "t1",
    "time": "2026-01-03T00:00:00Z",
    "project": "default",
    "change": "0" * 12,
    "machine": "lab-1",
    "case": "s/f",
    "metric": "time",
    "state": "expected",
    "worse": True,
    "note": "née\r\n",
}


def runs(machine, count=2):
    return [run_at(f"c{i}", i and f"c{i - 1}", timed("s/f", 1 + i), machine=machine) for i in range(count)]


def files(remote, branch="gh-pages"):
    return git(remote, "ls-tree", "-r", "--name-only", branch).split("\n")


def ids(items):
    return sorted(item["id"] for item in items)


@pytest.fixture
def remote(tmp_path):
    return make_bare(tmp_path / "remote.git")


@pytest.mark.slow
def test_three_publishers_at_once_lose_nothing_and_an_empty_store_recovers(tmp_path, remote):
    # No push is answered until all three have come, so two must lose.
    wait = 'touch came.$$; until [ "$(ls came.* | wc -l)" -ge 3 ]; do sleep 0.02; done'
    write(remote, {"hooks/pre-receive": f"#!/bin/sh\n{wait}\n"})
    own = [runs("lab-1"), [*runs("lab-2"), TRIAGE], [*runs("lab-3"), WITHDRAWAL]]
    stores = [Store(tmp_path / f"store{i}").add(*items) for i, items in enumerate(own)]
    everything = [item for store in stores for item in store.exported()]
    for process in [store.start("publish", remote) for store in stores]:
        _, errors = process.communicate(timeout=PATIENCE)
        assert process.returncode == 0, errors
    assert len(list(remote.glob("came.*"))) >= 5 and git(remote, "rev-list", "--count", "gh-pages") == "3"
    assert {".nojekyll", "bench/index.html"} <= set(files(remote))
    assert all(f"lab-{i}" in git(remote, "show", "gh-pages:bench/data/index.js") for i in (2, 3))

    empty = Store(tmp_path / "empty")
    assert "Fetched 6 runs and 2 records" in empty.run("fetch", remote).stdout
    assert {item["id"]: item for item in empty.exported()} == {item["id"]: item for item in everything}
    assert "Nothing new" in empty.run("publish", remote).stdout


def test_the_users_tree_and_the_rest_of_the_branch_stay_as_they_are(tmp_path, remote):
    user = Repository(tmp_path / "project")
    theirs = {"index.html": "docs", ".gitignore": "*.json\n", ".gitattributes": "* text eol=crlf\n"}
    user.commit({**theirs, "bench/runs/00/broken.json": "{"})
    user.git("add", "--force", "bench")
    (user.folder / "link").symlink_to(tmp_path)
    user.commit()
    user.git("remote", "add", "origin", "../remote.git")
    user.git("push", "origin", "main:gh-pages")
    write(user.folder, {"index.html": "edited", "src/new.c": ""})
    before = user.snapshot()

    store = Store(tmp_path / "store", cwd=user.folder / "src").add(*runs("lab-1"))
    assert "skipped runs/00/broken.json" in store.run("publish").stderr
    assert "--folder" in store.run("publish", "--folder", ".", status=2).stderr
    store.run("publish", "--folder", "link/site", status=3)
    assert user.snapshot() == before and not (tmp_path / "site").exists()
    changed = git(remote, "diff", "--name-status", "gh-pages~", "gh-pages").split("\n")
    assert all(line.startswith("A\tbench/") for line in changed)
    published = [git(remote, "show", f"gh-pages:{name}") for name in files(remote) if name.endswith("lab-1.json")]
    assert ids(map(json.loads, published)) == ids(runs("lab-1"))


@pytest.mark.slow
def test_a_refused_push_or_a_lost_branch_loses_nothing(tmp_path, remote):
    store = Store(tmp_path / "store").add(*runs("lab-1"))
    assert "nothing is published" in store.run("fetch", remote).stderr
    write(remote, {"hooks/pre-receive": "#!/bin/sh\necho the branch is protected; exit 1\n"})
    assert "the branch is protected" in store.run("publish", remote, status=3).stderr
    write(remote, {"hooks/pre-receive": None})
    (checkout,) = store.data.glob("publish/*")
    write(checkout, {".git/index.lock": "", "bench/stray": ""})  # as a killed publisher leaves it
    assert "Published 2 runs" in store.run("publish", remote).stdout
    assert "bench/stray" not in files(remote)

    git(remote, "branch", "--delete", "--force", "gh-pages")
    assert "Published 2 runs" in store.run("publish", remote).stdout
    rival = Store(tmp_path / "rival").add(run_at("c0", None, timed("s/f", 7)))
    assert "other content under the same id" in rival.run("fetch", remote).stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], '"origin" is not a remote'),
        (["remote.git", "--branch", "a..b"], "cannot be a branch's name"),
        (["remote.git", "--folder", "a/../../b"], "not a folder inside the branch"),
        (["remote.git", "--folder", ".git"], "not a folder inside the branch"),
    ],
)
def test_bad_usage(tmp_path, remote, words, cause):
    assert cause in Store(tmp_path / "store").run("publish", *words, status=2).stderr
