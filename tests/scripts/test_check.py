"""./check in a scratch repository, to see that a fault does fail it."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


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
    return subprocess.run(["./check", *steps], cwd=checkout, capture_output=True, text=True, timeout=300)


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
