"""What the tests of this folder share."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("PLUMBLINE_BIN", ROOT / "build/bin")).resolve()


def run(*command, status=0, env=None):
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | (env or {}), timeout=600)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def compile_flags():
    """A program that loads a sanitized library must be sanitized too."""
    sanitized = "PLUMBLINE_SANITIZE:BOOL=ON" in (BIN.parent / "CMakeCache.txt").read_text()
    return ["-O2", "-Wall", "-Wextra", "-Wpedantic", "-Werror", *["-fsanitize=address,undefined"] * sanitized]
