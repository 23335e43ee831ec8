"""bench-run's --gbench-json, read by the real compare.py, and its --engine gbench."""

import json

import pytest
from gbench_support import BIN, run

SUITE = """
name = "s"
source = "kernels.c"
args = [{ name = "y", type = "int32", shape = [1], role = "inout", fill = 1 }]
check = { symbol = "reference" }
"""
SOURCE = """
#include <stdlib.h>
void reference(int *y) { *y = 2; }
void good(int *y) { *y += 1; }
void wrong(int *y) { *y = 3; }
void crash(int *y) { abort(); }
void needs_restoring(int *y) { if (*y != 1) abort(); *y = 2; }
void empty(void) {}
"""


def bench_run(folder, kernels, *flags, status=0):
    """`kernels` maps each name to its other keys. Gives the run file's cases by id."""
    folder.mkdir(exist_ok=True)
    (folder / "kernels.c").write_text(SOURCE)
    tables = [f'[[kernel]]\nname = "{name}"\n{keys}\n' for name, keys in kernels.items()]
    (folder / "suite.toml").write_text(SUITE + "".join(tables))
    places = ["--json", folder / "run.json", "--data", folder / "data"]
    run(BIN / "bench-run", folder, "--time", "20ms", *places, *flags, status=status)
    return {case["id"]: case for case in json.loads((folder / "run.json").read_text())["cases"]}


def test_each_sample_is_a_repetition_and_a_failure_has_no_time(tmp_path):
    kernels = {"good": "", "wrong": "", "huge": 'symbol = "good"\nparams = { threads = [4096] }'}
    cases = bench_run(tmp_path, kernels, "--gbench-json", tmp_path / "out.json", status=1)
    *repetitions, median, wrong, skipped = json.loads((tmp_path / "out.json").read_text())["benchmarks"]
    time, sampling = cases["s/good"]["metrics"]["time"], cases["s/good"]["sampling"]
    assert [entry["real_time"] for entry in repetitions] == pytest.approx([1e9 * sample for sample in time["samples"]])
    assert {(entry["name"], entry["run_type"], entry["time_unit"], entry["iterations"]) for entry in repetitions} == {
        ("s/good", "iteration", "ns", sampling["calls"] // sampling["processes"])
    }
    assert (median["name"], median["real_time"]) == ("s/good_median", pytest.approx(time["value"] * 1e9))
    assert (wrong["run_name"], wrong["error_occurred"]) == ("s/wrong", True)
    assert wrong["error_message"] == f"wrong: {cases['s/wrong']['message']}"
    assert skipped["skipped"]
    assert not {"real_time", "cpu_time"} & {*wrong, *skipped}


@pytest.mark.slow
def test_compare_py_reads_runs_with_failures_on_either_side(tmp_path):
    good, wrong = 'symbol = "good"', 'symbol = "wrong"'
    base, head, difference = tmp_path / "base.json", tmp_path / "head.json", tmp_path / "difference.json"
    kernels = {"good": good, "breaks": good, "mended": wrong, "broken": wrong}
    old = bench_run(tmp_path / "base", kernels, "--gbench-json", base, status=1)
    new = bench_run(tmp_path / "head", kernels | {"breaks": wrong, "mended": good}, "--gbench-json", head, status=1)
    compare = ["/usr/bin/python3", "-B", "/usr/share/benchmark/compare.py"]
    assert "U Test" in run(*compare, "--dump_to_json", difference, "benchmarks", base, head).stdout
    rows = {row["name"]: row for row in json.loads(difference.read_text())}
    assert set(rows) == {"s/good", "s/good_median", "OVERALL_GEOMEAN"}
    before, after = old["s/good"]["metrics"]["time"], new["s/good"]["metrics"]["time"]
    assert rows["s/good"]["utest"]["nr_of_repetitions"] == len(before["samples"])
    assert rows["s/good_median"]["measurements"][0]["time"] == pytest.approx(after["value"] / before["value"] - 1)


def test_a_file_that_cannot_be_written_is_refused_first(tmp_path):
    (tmp_path / "suite.toml").write_text(SUITE + '[[kernel]]\nname = "good"\n')
    (tmp_path / "kernels.c").write_text(SOURCE)
    flags = ["--gbench-json", tmp_path / "missing/out.json", "--data", tmp_path / "data"]
    assert "missing/out.json" in run(BIN / "bench-run", tmp_path, *flags, status=2).stderr


def test_the_engine_times_checks_and_restores_in_silence(tmp_path):
    kernels = {"empty": "args = []\ncheck = false", "needs_restoring": "", "wrong": "", "crash": ""}
    cases = bench_run(tmp_path, kernels, "--engine", "gbench", status=1)
    assert [case["status"] for case in cases.values()] == ["ok", "ok", "wrong", "crashed"]
    for case in cases["s/empty"], cases["s/needs_restoring"]:
        assert case["metrics"]["time"]["value"] > 0
        assert not [note for note in case.get("notes", []) if "printed" in note]
