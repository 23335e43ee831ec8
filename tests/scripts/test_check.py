"""./check in a scratch repository, to see that a fault does fail it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

pytestmark = pytest.mark.slow


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    for name in ("check", "pyproject.toml", ".clang-format", ".clang-tidy", ".gitignore"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(scratch C)\n"
        "set(CMAKE_EXPORT_COMPILE_COMMANDS ON)\nadd_executable(main main.c)\n"
    )
    (tmp_path / "main.c").write_text("int main(void) {}\n")
    (tmp_path / "z").mkdir()
    (tmp_path / "z/typed.py").write_text("COUNT: int = 1\n")
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    return tmp_path


def check(checkout, *steps):
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    return subprocess.run(["./check", *steps], cwd=checkout, env=env, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize(
    ("step", "name", "text"),
    [
        ("format", "fault.c", "int   x;\n"),
        ("shell", "fault", "#!/bin/sh\nrm $1\n"),
        ("ruff", "fault.py", "import os\n"),
        ("ruff", "fault.py", "x   = 1\n"),
        ("mypy", "fault.py", "def untyped(x):\n    return x\n"),
        ("tidy", "fault.c", "int same(int x) {\n    return x == x;\n}\n"),
    ],
)
def test_a_linter_fails_on_a_new_file_with_a_fault(checkout, step, name, text):
    assert check(checkout, step).returncode == 0
    (checkout / name).write_text(text)
    result = check(checkout, step)
    assert result.returncode == 1
    assert name in result.stdout + result.stderr
    assert f"Failed: {step}." in result.stderr


def test_a_failed_build_stops_only_the_steps_that_need_it(checkout):
    (checkout / "main.c").write_text("#error broken\n")
    result = check(checkout, "ctest", "format")
    assert result.returncode == 1
    assert "ctest: not run" in result.stdout
    assert "format: ok" in result.stdout


def test_linters_and_tests_that_run_side_by_side_both_fail_it(checkout):
    (checkout / "fault.py").write_text("import os\n")
    result = check(checkout, "ruff", "format", "ctest")
    assert result.returncode == 1
    assert "fault.py" in result.stdout and "format: ok" in result.stdout
    assert "Failed: ruff ctest." in result.stderr


def test_an_unknown_step_is_refused(checkout):
    result = check(checkout, "lint")
    assert result.returncode == 2
    assert "no step is named 'lint'" in result.stderr


def git(checkout, *words):
    identity = ["-c", "user.name=tester", "-c", "user.email=tester@example.invalid", "-c", "commit.gpgSign=false"]
    subprocess.run(["git", *identity, *words], cwd=checkout, check=True, capture_output=True)


def commit(checkout, files):
    for name, text in files.items():
        (checkout / name).write_text(text)
    git(checkout, "add", "--all")
    git(checkout, "commit", "--no-verify", "--message", "Change")


def test_fast_lints_what_differs_from_the_upstream_branch_or_else_from_head(checkout):
    commit(checkout, {"old.py": "import os\n"})
    git(checkout, "branch", "trunk")
    commit(checkout, {"committed.py": "import os\n"})
    assert check(checkout, "fast", "ruff", "format", "shell", "mypy", "web-lint").returncode == 0
    git(checkout, "branch", "--set-upstream-to", "trunk")
    (checkout / "untracked.py").write_text("import os\n")
    result = check(checkout, "fast", "ruff")
    assert "committed.py" in result.stdout and "untracked.py" in result.stdout and "old.py" not in result.stdout
    assert result.returncode == 1 and "./check fast ruff" in result.stderr


def test_fast_lints_a_changed_header_through_a_file_that_includes_it(checkout):
    commit(checkout, {"inner.h": "", "outer.h": '#include "inner.h"\n', "user.c": '#include "outer.h"\n'})
    (checkout / "inner.h").write_text("static inline int same(int x) {\n    return x == x;\n}\n")
    result = check(checkout, "fast", "tidy")
    assert result.returncode == 1 and "inner.h" in result.stdout


TESTS = """import pytest
def test_plain(): pass
def test_demo(quickstart): pass
@pytest.mark.generator("taco")
def test_generated(): pass
"""


@pytest.mark.parametrize(
    ("words", "passed", "made"),
    [
        (["fast", "pytest"], 1, []),
        (["pytest", "tests/test_some.py::test_plain"], 1, []),
        (["pytest", "-k", "demo or generated"], 2, ["quickstart", "taco"]),
        (["pytest"], 4, ["quickstart", "--all", "taco"]),
    ],
)
def test_only_what_the_chosen_tests_need_is_made(checkout, words, passed, made):
    (checkout / "tests/lab").mkdir(parents=True)
    shutil.copy(ROOT / "tests/conftest.py", checkout / "tests")
    (checkout / "tests/test_some.py").write_text(TESTS)
    (checkout / "tests/lab/test_far.py").write_text("def test_far(): pass\n")
    (checkout / "scripts/install-generator").write_text('#!/bin/sh\necho "$@" >>made\n')
    (checkout / "scripts/quickstart-in-clone").write_text(
        "#!/bin/sh\necho quickstart >>made\nmkdir -p build/plain\ntouch build/plain/printed\n"
    )
    (checkout / "made").touch()
    result = check(checkout, *words)
    assert result.returncode == 0 and f" {passed} passed" in result.stdout, result.stdout
    assert (checkout / "made").read_text().split() == made
