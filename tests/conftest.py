"""What tests need beyond the build, which of them `./check fast` leaves out, and their order.

A test joins `./check fast` unless it is marked `slow`. It gets that mark by itself if it lies in one of SLOW_FOLDERS,
is marked `generator`, or uses the fixture `quickstart`.
"""

import fcntl
import os
import subprocess
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
ROOT = TESTS.parent
SLOW_FOLDERS = ["durability", "upgrade", "lab", "package"]
# Each file goes to one worker, so a long one that started last would be waited for alone. These are long for their
# number of tests. The others follow, those with most tests first.
FIRST = [*SLOW_FOLDERS, "suites", "scripts/test_check.py"]


def lies_in(item, names):
    return any(item.path.is_relative_to(TESTS / name) for name in names)


@pytest.hookimpl(tryfirst=True)  # before -m chooses
def pytest_collection_modifyitems(items):
    for item in items:
        if lies_in(item, SLOW_FOLDERS) or item.get_closest_marker("generator") or "quickstart" in item.fixturenames:
            item.add_marker(pytest.mark.slow)
    counts = Counter(item.path for item in items)
    items.sort(key=lambda item: (not lies_in(item, FIRST), -counts[item.path], item.path))


@cache
def install_generator(name):
    subprocess.run([ROOT / "scripts/install-generator", name], check=True)


def pytest_runtest_setup(item):
    for marker in item.iter_markers("generator"):
        install_generator(*marker.args)


@pytest.fixture(scope="session")
def quickstart():
    """The folder that scripts/quickstart-in-clone leaves. Under ./check, that runs once for all workers."""
    folder, notes = ROOT / "build/plain", os.environ.get("CHECK_NOTES")
    if not notes and not (folder / "printed").exists():
        pytest.skip("./check quickstart has not run")
    if notes:
        with open(f"{notes}/quickstart.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            started = Path(notes) / "quickstart.started"
            if not started.exists():
                started.touch()
                subprocess.run([ROOT / "scripts/quickstart-in-clone"], check=True)
    assert (folder / "printed").exists(), "the quickstart failed"
    return folder
