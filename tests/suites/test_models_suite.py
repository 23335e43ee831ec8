"""suites/models, built by the real TVM."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SUITE = ROOT / "suites/models"
BIN = Path(os.environ.get("PLUMBLINE_BIN", ROOT / "build/bin"))


@pytest.mark.generator("tvm")
def test_each_model_is_right_and_each_of_its_kernels_is_a_case(tmp_path):
    command = [BIN / "bench-run", SUITE, "--time", "10ms", "--data", tmp_path / "data", "--json", "-"]
    cases = json.loads(subprocess.check_output(command, text=True, timeout=600))["cases"]
    assert {case["status"] for case in cases} == {"ok"}
    assert all(case["checked"] for case in cases if "kernels" in case)
    models = {case["id"]: {kernel["name"] for kernel in case["kernels"]} for case in cases if "kernels" in case}
    assert list(models) == ["models/whole/model=convolution", "models/whole/model=transformer"]
    listed = {(case["in_model"]["case"], case["id"].split("/")[1]) for case in cases if case["id"] not in models}
    assert listed == {(model, name) for model, names in models.items() for name in names}
