"""./quickstart from start to end, in a fresh copy of the checkout and under a git configuration that is in its way."""

import contextlib
import json
import os
import re
import shutil
import subprocess
from itertools import pairwise
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
GUILTY = "Tidy up the loop handling"
COSMETIC = ["Name the tile size", "Describe what optimise returns", "Name the element type"]


def output_of(*command, cwd):
    return subprocess.check_output(command, cwd=cwd, text=True)


def copy_checkout(destination):
    for name in output_of("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, destination / name)
    output_of("git", "init", "--quiet", cwd=destination)
    output_of("git", "add", "--all", cwd=destination)


def unhelpful_git_config(folder):
    hook = folder / "pre-commit"
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    config = folder / "gitconfig"
    config.write_text(f"[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n[core]\nhooksPath = {folder}\n")
    return config


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quickstart") / "a checkout"
    copy_checkout(folder)
    return folder


@pytest.fixture(scope="module")
def printed(checkout):
    env = os.environ | {"GIT_CONFIG_GLOBAL": str(unhelpful_git_config(checkout.parent))}
    result = subprocess.run(
        [checkout / "quickstart"], env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=900
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def runs(checkout, printed):
    """What reached the collector, oldest commit first."""
    lines = output_of("build/bin/bench-report", "export", "--data", "build/quickstart/collector", cwd=checkout)
    objects = map(json.loads, lines.splitlines())
    return sorted((run for run in objects if run["type"] == "run"), key=lambda run: run["commit"]["depth"])


def test_it_ends_with_the_address_of_the_charts(printed):
    address = re.fullmatch(r"\s*file://(.*)", printed.splitlines()[-1])
    assert Path(address[1]).is_file()


def test_every_commit_is_measured_checked_and_uploaded(checkout, runs):
    commits = output_of("git", "rev-list", "--reverse", "HEAD", cwd=checkout / "build/quickstart/matmul").split()
    assert [run["commit"]["id"] for run in runs] == commits[1:]
    assert len(runs) == 10
    for run in runs:
        assert [(case["status"], case["checked"]) for case in run["cases"]] == [("ok", True)] * 2


def test_the_code_changes_at_the_guilty_commit_and_not_at_cosmetic_ones(runs):
    changed = {
        run["commit"]["subject"]: run["cases"][0]["artifact"]["hash"] != before["cases"][0]["artifact"]["hash"]
        for before, run in pairwise(runs)
    }
    assert changed[GUILTY]
    assert not any(changed[subject] for subject in COSMETIC)


def test_the_checkout_stays_clean(checkout, printed):
    assert output_of("git", "ls-files", "--modified", "--others", "--exclude-standard", cwd=checkout) == ""


def test_no_process_is_left(checkout, printed):
    programs = []
    for link in Path("/proc").glob("[0-9]*/exe"):
        with contextlib.suppress(OSError):
            programs.append(link.readlink())
    assert [program for program in programs if program.is_relative_to(checkout)] == []
