"""The repository under test is a compiler, which `prepare` builds in a checkout of ours."""

import os

import pytest
from running import Repository, assert_ended, cases_of, returning, suite_text, telling, told, write

# The "compiler" writes a kernel that returns the sum of the numbers in its sources.
BUILD = """#!/bin/sh
set -e
echo "$PWD" >>"$LOG"
mkdir -p build
echo >>build/count
echo "int f(void) { return 0 $(cat *.n lib/*.n 2>/dev/null | sed 's/^/+/' | tr -d '\\n'); }" >build/f.c
"""


@pytest.fixture
def compiler(repository):
    repository.commit({"build.sh": BUILD, "a.n": "1\n", ".gitignore": "build/\n"})
    return repository


@pytest.fixture
def suite(bench):
    kernel = {"name": "k", "generate": ["cp", "{repo}/build/f.c", "{out}"], "source": "{out}/f.c"}
    return bench.suite({}, kernel, prepare="./build.sh", env={"LOG": bench.folder / "log"}, **telling(bench.folder))


def value(bench, suite, compiler):
    return told(bench.measure(suite, "--repo", compiler.folder)["k"])


def preparations(bench):
    return (bench.folder / "log").read_text().splitlines()


def test_edits_are_built_once_each_incrementally_and_never_in_the_users_tree(bench, suite, compiler):
    steps = [({}, 1), ({"a.n": "2\n"}, 2), ({"new.n": "10\n"}, 12), ({"a.n": None}, 10), ({"new.n": None}, 0)]
    for edit, expected in steps:
        write(compiler.folder, edit)
        os.utime(compiler.folder / "build.sh", (expected, expected))  # tempts git to refresh its index
        before = compiler.snapshot()
        assert value(bench, suite, compiler) == expected
        assert compiler.snapshot() == before
    write(compiler.folder, {"a.n": "1\n"})
    assert value(bench, suite, compiler) == 1
    (checkout,) = set(preparations(bench))
    assert checkout.startswith(str(bench.data)) and len(preparations(bench)) == len(steps)
    assert next(bench.data.glob("checkouts/*/build/count")).read_text() == "\n" * len(steps)


def test_the_run_names_its_commit_and_says_if_it_was_edited(bench, suite, compiler):
    head = compiler.git("rev-parse", "HEAD")
    for dirty in (False, True):
        run = bench.run_file(suite, "--repo", compiler.folder)
        assert (run["project"], run["commit"]["id"], run["commit"]["dirty"]) == ("project", head, dirty)
        write(compiler.folder, {"a.n": "2\n"})


def test_a_submodule_follows_its_commits_and_its_edits(bench, suite, compiler):
    start, origin = compiler.git("rev-parse", "HEAD"), Repository(bench.folder / "lib")
    origin.commit({"b.n": "10\n"})
    compiler.git("submodule", "add", origin.folder, "lib")
    compiler.commit()
    Repository(compiler.folder / "lib").commit({"b.n": "20\n"})  # never pushed
    compiler.commit()
    write(compiler.folder, {"lib/b.n": "30\n"})
    before = compiler.snapshot()
    assert value(bench, suite, compiler) == 31
    assert compiler.snapshot() == before
    compiler.git("rm", "--force", "lib")
    compiler.commit()
    runs = bench.history(f"{start}..", suite, "--repo", compiler.folder, "--again")[1]
    runs.sort(key=lambda run: run["commit"]["depth"])
    assert [told(cases_of(run)["k"]) for run in runs] == [11, 21, 1]


def test_a_submodule_that_is_added_but_not_committed_is_an_edit(bench, suite, compiler):
    origin = Repository(bench.folder / "lib")
    origin.commit({"b.n": "10\n"})
    compiler.git("submodule", "add", origin.folder, "lib")
    assert value(bench, suite, compiler) == 11


def test_a_failed_prepare_fails_every_case_and_is_not_remembered(bench, suite, compiler):
    compiler.commit({"build.sh": BUILD + 'test -e "$LOG.mended" || { echo no disk; exit 1; }'})
    assert_ended(bench.measure(suite, "--repo", compiler.folder)["k"], "failed", "prepare", "no disk")
    write(bench.folder, {"log.mended": ""})
    assert value(bench, suite, compiler) == 1


def test_a_finished_build_takes_the_place_of_prepare(bench, suite, compiler):
    for expected in (7, 8):
        write(compiler.folder, {"build/f.c": returning(expected)})
        assert told(bench.measure(suite, "--prepared", compiler.folder)["k"]) == expected
    assert not (bench.folder / "log").exists()


def test_a_prepared_suite_may_generate_into_its_own_folder(bench, repository):
    script = f'echo "{returning("$0").strip()}" >f.c'
    kernel = {"name": "k", "generate": ["sh", "-c", script, "{n}"], "source": "f.c", "cflags": "-O{level}"}
    text = suite_text(kernel, prepare="true", params={"level": [1, 2], "n": [1, 2]}, **telling(bench.folder))
    repository.commit()
    repository.commit({"s/suite.toml": text})
    (run,) = bench.history("HEAD~..", repository.folder / "s")[1]
    assert [told(case) for case in run["cases"]] == [1, 2, 1, 2]
