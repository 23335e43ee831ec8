"""suites/tvm, built by the real TVM."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.generator("tvm")

ROOT = Path(__file__).resolve().parents[2]
SUITE = ROOT / "suites/tvm"
BIN = Path(os.environ.get("PLUMBLINE_BIN", ROOT / "build/bin"))
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "plumbline"


def measure(folder, pattern, suite=SUITE, env=None):
    command = [BIN / "bench-run", suite, "--filter", pattern, "--time", "50ms", "--data", folder / "data"]
    result = subprocess.run([*command, "--json", "-"], env=env, capture_output=True, text=True, timeout=600)
    assert result.returncode in (0, 1), result.stderr
    return {case["id"]: case for case in json.loads(result.stdout)["cases"]}


@pytest.fixture(scope="module")
def small_cases(tmp_path_factory):
    return measure(tmp_path_factory.mktemp("small"), "*/n=128*")


def test_every_kernel_is_checked_and_right(small_cases):
    assert {name.split("/")[1] for name in small_cases} == {
        "add_plain",
        "add_parallel",
        "matmul_plain",
        "matmul_blocked",
        "matmul_tuned",
        "matmul_openblas",
    }
    assert "tvm/add_parallel/n=128/runtime=imported/threads=all" in small_cases
    for name, case in small_cases.items():
        assert (case["status"], case["checked"]) == ("ok", True), f"{name}: {case.get('message')}"


def test_the_declared_work_gives_the_rates(small_cases):
    metrics = small_cases["tvm/matmul_tuned/n=128"]["metrics"]
    assert metrics["gflops"]["value"] * metrics["time"]["value"] == pytest.approx(2 * 128**3 / 1e9, rel=0.05)
    assert "bandwidth" in metrics


def test_the_pinned_tvm_built_the_kernels(small_cases):
    version = small_cases["tvm/matmul_plain/n=128"]["toolchain"]["tvm"]["version"]
    assert f"apache-tvm=={version}\n" in (ROOT / "scripts/generators/tvm.txt").read_text()


def test_a_slip_in_the_last_rows_is_caught(tmp_path):
    suite = shutil.copytree(SUITE, tmp_path / "suite")
    tuned = suite / "tuned.py"
    tuned.write_text(tuned.read_text().replace("n - 1), k]", "n - 2), k]"))
    cases = measure(tmp_path, "tvm/matmul_tuned/n=128", suite)
    assert {case["status"] for case in cases.values()} == {"wrong"}


def test_without_tvm_the_case_is_skipped_with_the_remedy(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    env = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "PATH": f"{tmp_path}/bare/bin:{os.environ['PATH']}"}
    (case,) = measure(tmp_path, "tvm/add_plain/n=128", env=env).values()
    assert case["status"] == "skipped"
    assert "bench-install-generator tvm" in case["message"]


@pytest.mark.parametrize(
    ("triple", "cpu", "instruction"),
    [
        ("x86_64-linux-gnu", "haswell", r"vfmadd\w+ps.*ymm"),
        ("x86_64-linux-gnu", "skylake-avx512", r"vfmadd\w+ps.*zmm"),
        ("aarch64-linux-gnu", "neoverse-v2", r"fmla\s+v\d+\.4s"),
    ],
)
def test_the_tuned_schedule_compiles_to_the_widest_vectors(triple, cpu, instruction):
    target = {"kind": "llvm", "mtriple": triple, "mcpu": cpu}
    program = f"import tuned, tvm; print(tuned.build(128, tvm.target.Target({target})).inspect_source('asm'))"
    assembly = subprocess.check_output([CACHE / "generators/tvm/bin/python3", "-Bc", program], cwd=SUITE, text=True)
    assert re.search(instruction, assembly)


def test_the_peer_comparison_prints_both_times():
    options = ["--bin", BIN, "--filter", "tvm/matmul_tuned/n=128*", "--rounds", "1", "--time", "50ms"]
    table = subprocess.check_output([ROOT / "benchmarks/tvm_peer.py", *options], text=True, timeout=600)
    rows = re.findall(r"^\| `(tvm/.*)` \| \d+ \| [\d.]+ \w+ \| [\d.]+ \w+ \| [\d.]+ \|$", table, re.MULTILINE)
    assert rows == ["tvm/matmul_tuned/n=128", "tvm/matmul_tuned/n=128/threads=all"]
