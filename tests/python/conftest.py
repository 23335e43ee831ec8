import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[1] / "run"))

from running import BIN, ROOT, Bench


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The folder that pip puts the package in. Its dependencies and its build backend are among the check's tools."""
    prefix = tmp_path_factory.mktemp("prefix")
    options = ["--quiet", "--no-index", "--no-build-isolation", "--disable-pip-version-check", "--prefix", prefix]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, "./python"], cwd=ROOT, check=True)
    (package,) = prefix.glob("**/site-packages/plumbline")
    return package.parent


@pytest.fixture
def bench(tmp_path, monkeypatch, installed):
    """Gives this process and its children the programs, the package, and a lock and temporary files of their own."""
    bench = Bench(tmp_path)
    bench.temporary = tmp_path / "temporary {n} 'é\""
    bench.temporary.mkdir()
    bench.env |= {"PATH": f"{BIN}:{os.environ['PATH']}", "PYTHONPATH": str(installed), "TMPDIR": str(bench.temporary)}
    for name in ("PATH", "BENCH_LOCK"):
        monkeypatch.setenv(name, bench.env[name])
    monkeypatch.setattr("tempfile.tempdir", str(bench.temporary))
    monkeypatch.chdir(tmp_path)
    yield bench
    assert not list(bench.temporary.glob("plumbline-*"))


@pytest.fixture
def plumbline(bench, installed, monkeypatch):
    monkeypatch.syspath_prepend(installed)
    return importlib.import_module("plumbline")
