"""benchmarks/verdicts and benchmarks/overhead.py run, and report what they ran. Nothing here depends on a speed."""

import json
import sys

import pytest
from gbench_support import BIN, ROOT, run

VERDICTS = [sys.executable, "-B", ROOT / "benchmarks/verdicts/run.py"]


def rows_of(markdown):
    return [[part.strip() for part in line.strip("|").split("|")] for line in markdown.splitlines() if "| " in line]


@pytest.mark.slow
def test_every_trial_is_recorded_and_reported(tmp_path):
    cells = ["gather/1%/idle", "compute/0.1%/idle", "empty", "stream/AA/busy"]
    flags = ["--bin", BIN, "--trials", "1", "--time", "0.02", "--out", tmp_path / "trials"]
    output = run(*VERDICTS, *flags, *(f"--only={cell}" for cell in cells)).stdout
    trials = [json.loads(line) for line in (tmp_path / "trials").read_text().splitlines()]
    assert [trial["cell"] for trial in trials[::2]] == [trial["cell"] for trial in trials[1::2]] == cells
    assert all("error" not in trial for trial in trials)
    assert [trial["cpus"] for trial in trials[::2]] == [trial["cpus"] for trial in trials[1::2]]
    assert [(row[3], row[8]) for row in rows_of(output)[1:]] == [("1", "0")] * 9
    assert "An empty call" in output
    assert run(*VERDICTS, "--report", tmp_path / "trials").stdout == output


@pytest.mark.slow
def test_an_earlier_version_gets_the_same_trials_first_and_second_in_turn(tmp_path):
    flags = ["--bin", BIN, "--earlier", BIN, "--trials", "2", "--peer-trials", "0", "--time", "0.02"]
    output = run(*VERDICTS, *flags, "--only", "empty", "--out", tmp_path / "trials").stdout
    tools = [json.loads(line)["tool"] for line in (tmp_path / "trials").read_text().splitlines()]
    assert tools == ["Plumbline", "Plumbline, earlier", "Plumbline, earlier", "Plumbline"]
    assert "ns by Plumbline, earlier" in output


def test_the_table_counts_and_averages(tmp_path):
    common = {"cell": "compute/AA/idle", "tool": "Plumbline", "slowdown": 0, "seconds": 2}
    trials = [
        {"verdict": "slower", "ratio": 1.07, "wall": 1},
        {"verdict": "same", "ratio": 0.99, "wall": 2},
        {"error": "crashed", "wall": 9},
    ]
    (tmp_path / "trials").write_text("".join(json.dumps(common | trial) + "\n" for trial in trials))
    output = run(*VERDICTS, "--report", tmp_path / "trials").stdout
    assert rows_of(output)[1][2:] == ["2 s", "3", "1", "0", "1", "0", "1", "1.0300", "5.00%", "", "", "2.00 s"]
    assert "1 of 3 by Plumbline" in output
    assert "Trials that failed: 1" in output


@pytest.mark.slow
def test_overhead_measures_with_and_without_anchors():
    output = run(sys.executable, ROOT / "benchmarks/overhead.py", "--bin", BIN, "--cases", "3").stdout
    assert output.startswith("An empty kernel reads")
    assert [row[1:3] for row in rows_of(output)[1:]] == [["3", "0"], ["3", "3"]]
