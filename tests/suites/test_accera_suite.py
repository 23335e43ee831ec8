"""suites/accera, built by the real Accera."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("PLUMBLINE_BIN", ROOT / "build/bin"))


def measure(folder, *words, env=None):
    command = [BIN / "bench-run", ROOT / "suites/accera", *words, "--time", "10ms", "--data", folder, "--json", "-"]
    result = subprocess.run(command, env=env, capture_output=True, text=True, timeout=600)
    assert result.stdout, result.stderr
    return {case["id"].removeprefix("accera/"): case for case in json.loads(result.stdout)["cases"]}


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="Accera is for x86-64 only")
@pytest.mark.generator("accera")
def test_every_kernel_is_checked_and_right(tmp_path):
    cases = measure(tmp_path)
    for name, case in cases.items():
        assert (case["status"], case["checked"]) == ("ok", True), f"{name}: {case.get('message')}"
    assert list(cases) == [
        "softmax_naive",
        "softmax_vectorized",
        "softmax_c",
        "matmul/tile_rows=2",
        "matmul/tile_rows=4",
    ]
    version = cases["softmax_naive"]["toolchain"]["accera"]["version"]
    assert f"accera=={version}\n" in (ROOT / "scripts/generators/accera.txt").read_text()


def test_without_accera_the_case_is_skipped_with_the_remedy(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    env = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "PATH": f"{tmp_path}/bare/bin:{os.environ['PATH']}"}
    (case,) = measure(tmp_path / "data", "--filter", "accera/matmul", env=env).values()
    assert case["status"] == "skipped"
    assert "bench-install-generator accera" in case["message"]
