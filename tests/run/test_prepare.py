"""The repository under test is a compiler, which `prepare` builds in a checkout of ours."""

import json
import os
import shutil
import subprocess

import pytest
from pairing import taking, verdict_of, virtual_clock
from running import BIN, Repository, assert_ended, cases_of, returning, suite_text, telling, told, write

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


@pytest.mark.slow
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


@pytest.mark.slow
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


def install_script(name):
    real = shutil.which(name)
    return lambda tools, cost: write(tools, {name: f'#!/bin/sh\nexec {real} -DCOST={cost} "$@"\n'})


def install_program(tools, cost):
    source = f"""#include <unistd.h>
int main(int count, char **words) {{ words[0] = "cc"; words[1] = "-DCOST={cost}"; return execvp("cc", words); }}"""
    tools.mkdir(exist_ok=True)
    subprocess.run(["cc", "-xc", "-", "-o", tools / "driver"], input=source, text=True, check=True)


# How the Makefile calls the compiler, and what installs one that makes the kernel take so long.
COMPILERS = {
    "the_default": ("$(CC)", install_script("cc")),
    "a_wrapper_by_another_name": ("gcc", install_script("gcc")),
    "a_program_that_only_the_makefile_names": ("driver -", install_program),
}


@pytest.mark.parametrize("which", COMPILERS)
@pytest.mark.slow
def test_a_new_compiler_is_the_cause_at_once_and_no_commit_is_blamed(bench, repository, which):
    command, install = COMPILERS[which]
    tools = bench.folder / "tools"
    bench.env["PATH"] = f"{tools}:{os.environ['PATH']}"
    bench.env.pop("CC", None)
    makefile = f"f.so: f.c\n\t{command} -shared -fPIC f.c -o f.so\n\techo >>{bench.folder}/log\n"
    kernel = {"name": "f", "library": "{repo}/f.so", "env": virtual_clock(bench)}
    suite = bench.suite({}, kernel, prepare="make")

    def measure(files):
        repository.commit(files)
        return bench.measure(suite, "--repo", "project")["f"]

    install(tools, 1000)
    measure({"Makefile": makefile, "f.c": taking("COST")})
    assert verdict_of(measure({"README": "1"})) == "same code" and len(preparations(bench)) == 1
    install(tools, 2000)
    assert verdict_of(measure({"README": "2"})) == ("slower", 2)
    assert verdict_of(measure({"f.c": taking("COST") + "\n"})) == "same code"
    (change,) = changes(bench)
    assert not change["blamed"] and "toolchain" in [cause["kind"] for cause in change["causes"]]
    assert verdict_of(measure({"f.c": taking("2 * COST")})) == ("slower", 2)
    assert sorted(change["blamed"] for change in changes(bench)) == [False, True]


def changes(bench):
    command = [BIN / "bench-report", "changes", "--json", "-", "--data", bench.data]
    listed = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    return [change for change in listed if change["metric"] == "time"]


@pytest.mark.slow
def test_new_flags_rebuild_the_same_tree_from_clean_with_its_submodules(bench, suite, compiler):
    origin = Repository(bench.folder / "lib")
    origin.commit()
    compiler.git("submodule", "add", origin.folder, "lib")
    compiler.commit({"build.sh": BUILD.replace("mkdir", 'test -e lib/b.n || echo "$CFLAGS" >lib/b.n; mkdir')})
    write(compiler.folder, {"edit.n": "100\n"})
    for flags in (10, 10, 20, 10):
        bench.env["CFLAGS"] = str(flags)
        assert value(bench, suite, compiler) == 101 + flags
    assert len(preparations(bench)) == 3


@pytest.mark.slow
def test_a_half_made_checkout_is_not_taken_for_the_users_repository(bench, suite, compiler):
    bench.data = compiler.folder / "data"
    assert value(bench, suite, compiler) == 1
    for head in bench.data.glob("checkouts/*/.git/HEAD"):
        head.unlink()
    write(compiler.folder, {"a.n": "2\n"})
    assert value(bench, suite, compiler) == 2
    assert compiler.git("branch", "--show-current") == "main" and (compiler.folder / "a.n").read_text() == "2\n"


def test_a_head_that_cannot_be_read_is_not_a_repository_without_commits(bench, suite, compiler):
    write(compiler.folder, {".git/refs/heads/main": "damaged"})
    bench.run(suite, "--repo", compiler.folder, status=3)
