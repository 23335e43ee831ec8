"""suites/taco and suites/c2taco, built by the real TACO, and the suites that `new` writes."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.generator("taco")

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("PLUMBLINE_BIN", ROOT / "build/bin"))


def measure(suite, folder):
    command = [BIN / "bench-run", suite, "--time", "1ms", "--data", folder / "data", "--json", "-"]
    env = os.environ | {"BENCH_LOCK": str(folder / "lock")}
    result = subprocess.run(command, env=env, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["cases"]


def measure_small(name, folder, size):
    """The sanitizers would make the full sizes slow."""
    file = shutil.copytree(ROOT / "suites" / name, folder / name) / "suite.toml"
    file.write_text(re.sub(r"\bn = \[\d+\]", f"n = [{size}]", file.read_text()).replace('[1, "all"]', "[1]"))
    cases = measure(file, folder)
    for case in cases:
        assert (case["status"], case["checked"]) == ("ok", True), case
    return cases


def test_the_sparse_kernels_are_checked_and_right(tmp_path):
    kernels = {case["id"].split("/")[1] for case in measure_small("taco", tmp_path, 100)}
    assert kernels == {"spmv", "spmv_balanced", "spmm", "sddmm", "add", "mttkrp"}


def test_each_function_and_its_lifted_form_reproduce_the_examples(tmp_path):
    cases = measure_small("c2taco", tmp_path, 20)
    assert [case["examples"] for case in cases] == [2] * 18
    assert [case["baseline"]["base"]["case"] for case in cases[1::2]] == [case["id"] for case in cases[::2]]


@pytest.mark.parametrize("kind", ["taco", "command", "gbench"])
def test_a_new_suite_runs(tmp_path, kind):
    subprocess.run([BIN / "bench-run", "new", kind, tmp_path / "s"], check=True, capture_output=True)
    assert {case["status"] for case in measure(tmp_path / "s", tmp_path)} == {"ok"}
