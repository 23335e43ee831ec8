"""The installer with real Python environments, and a generator of no packages so that nothing is downloaded."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


class Installer:
    def __init__(self, folder):
        scripts = shutil.copytree(ROOT / "scripts", folder / "scripts")
        self.program = scripts / "install-generator"
        self.requirements = scripts / "generators/empty.txt"
        self.requirements.write_text("pip\n")
        self.cache = folder / "the cache"
        self.home = self.cache / "plumbline/generators/empty"
        # Each environment borrows our pip, since installing one of its own takes many seconds.
        self.python = folder / "bin/python3"
        self.python.parent.mkdir()
        self.python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@" --without-pip\n')
        self.python.chmod(0o755)

    def run(self, name="empty"):
        env = os.environ | {"XDG_CACHE_HOME": str(self.cache), "PIP_NO_INDEX": "1"}
        env |= {"PATH": f"{self.python.parent}:{env['PATH']}", "PYTHONPATH": sysconfig.get_path("purelib")}
        return subprocess.run([self.program, name], env=env, capture_output=True, text=True, timeout=300)

    def installs(self):
        result = self.run()
        assert result.returncode == 0, result.stderr
        assert (self.home / "bin/python3").exists()
        return "Installing" in result.stdout


@pytest.fixture
def installer(tmp_path):
    return Installer(tmp_path)


@pytest.mark.slow
def test_it_installs_again_only_after_a_failure_new_pins_or_a_lost_interpreter(installer):
    installer.requirements.write_text("./no-such-package\n")
    assert installer.run().returncode != 0
    assert not (installer.home / "installed").exists()
    (installer.home / "debris").touch()
    installer.requirements.write_text("pip\n")
    assert installer.installs()
    assert not (installer.home / "debris").exists()
    assert not installer.installs()

    installer.requirements.write_text("pip>=20\n")
    assert installer.installs()

    (installer.home / "bin/python3").unlink()
    assert installer.installs()


@pytest.mark.parametrize("name", ["tmv", "../check-tools"])
def test_an_unknown_name_is_refused_with_the_known_ones(installer, name):
    result = installer.run(name)
    assert result.returncode == 2
    assert f"'{name}'" in result.stderr
    assert "tvm" in result.stderr
    assert not installer.cache.exists()


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="Accera is for x86-64 only")
def test_without_python_3_10_accera_asks_conda_forge_for_one_or_names_the_remedy(installer, tmp_path):
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ["bash", "basename", "cut", "dirname", "flock", "grep", "mkdir", "realpath", "rm", "sort", "uname"]:
        (tools / name).symlink_to(shutil.which(name))

    def install():
        env = {"PATH": str(tools), "HOME": str(tmp_path)}
        result = subprocess.run([installer.program, "accera"], env=env, capture_output=True, text=True, timeout=300)
        assert result.returncode == 1 and not list(tmp_path.glob(".cache/**/installed"))
        return result.stderr

    assert "pyenv install 3.10" in install()
    (tools / "micromamba").write_text('#!/bin/sh\necho "cannot $*"; exit 1\n')
    (tools / "micromamba").chmod(0o755)
    assert "accera-python --override-channels --channel conda-forge python=3.10\n" in install()
