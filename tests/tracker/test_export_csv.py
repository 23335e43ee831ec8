"""bench-report export --csv: the results of a store as one table."""

import csv
import io
import json
import random

from tracking import make_run, report


def add(data, *runs):
    file = data.parent / "runs.jsonl"
    file.write_text("".join(json.dumps(run) + "\n" for run in runs))
    report(data, "import", file)
    return data


def table(data):
    """Quoted fields are strings, and the others numbers."""
    file = data.parent / "table.csv"
    report(data, "export", "--csv", file)
    with file.open(newline="", encoding="utf-8") as lines:
        names = next(csv.reader(lines))
        return [dict(zip(names, row, strict=True)) for row in csv.reader(lines, quoting=csv.QUOTE_NONNUMERIC)]


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def metric(value, unit="count", better="lower"):
    return {"value": value, "unit": unit, "better": better}


def test_each_metric_of_each_case_of_each_run_has_a_line_and_what_is_absent_is_empty(tmp_path):
    commit = {"id": "a" * 40, "branch": "main", "depth": 7, "time": "2026-01-30T08:00:00Z"}
    first = make_run("first", started="2026-01-31T12:00:00Z", commit=commit)
    first["cases"][0] |= {"params": {"n": 1024, "type": "007"}, "absent": {"PAPI_TOT_CYC": "no PMU"}}
    first["cases"][0]["metrics"] |= {"value": metric(0), "hits, all": metric(-2.5, better="higher")}
    crashed = {"id": "blas/dot", "status": "crashed", "message": "SIGSEGV"}
    rows = table(add(tmp_path / "data", make_run("second", started="2026-02-01T12:00:00Z", cases=[crashed]), first))
    assert columns(rows, "run", "status", "metric", "value", "samples", "role", "notes") == [
        ("first", "ok", "time", 9.1e-8, 3, "decides", ""),
        ("first", "ok", "value", 0, "", "tracked", ""),
        ("first", "ok", "hits, all", -2.5, "", "tracked", ""),
        ("first", "ok", "PAPI_TOT_CYC", "", "", "", "no PMU"),
        ("second", "crashed", "", "", "", "", "crashed: SIGSEGV"),
    ]
    assert columns(rows, "kernel", "param_n", "param_type", "commit", "depth", "dirty", "checked", "ratio")[-2:] == [
        ("blas/scale", 1024, "007", "a" * 40, 7, "false", "true", ""),
        ("blas/dot", "", "", "", "", "", "false", ""),
    ]
    assert columns(rows, "started", "committed", "branch")[0] == (first["started"], commit["time"], "main")


def test_the_table_starts_with_the_columns_of_a_gates_report_and_goes_to_standard_output(tmp_path):
    base = make_run("base", commit={"id": "a" * 40, "branch": "main"})
    data = add(tmp_path / "data", base, make_run("head", commit={"id": "b" * 40, "parents": ["a" * 40]}))
    gate = report(data, "gate", "--commit", "b" * 40, "--base", "a" * 40, "--csv", "-").stdout
    printed = report(data, "export", "--csv").stdout
    assert printed.startswith(gate.splitlines()[0] + ",")
    assert [row["run"] for row in csv.DictReader(io.StringIO(printed))] == ["base", "head"]


def test_renames_apply_and_withdrawn_runs_are_left_out(tmp_path):
    data = add(tmp_path / "data", make_run("kept"), make_run("withdrawn"), make_run("other", project="z"))
    report(data, "triage", "withdraw", "withdrawn")
    report(data, "triage", "rename", "case", "blas/scale", "blas/scal", "--project", "default")
    report(data, "triage", "rename", "machine", "lab-1", "lab-9", "--project", "default")
    assert columns(table(data), "project", "run", "machine", "case") == [
        ("default", "kept", "lab-9", "blas/scal/n=1024"),
        ("z", "other", "lab-1", "blas/scale/n=1024"),
    ]


def test_users_text_stays_text_and_can_be_read_back(tmp_path):
    chance = random.Random(1)
    pieces = ["=", "+", "-", "@", "'", '"', ",", " ", "1", "é", "%s", "NA"]
    texts = sorted({"".join(chance.choices(pieces, k=chance.randint(1, 4))) for _ in range(200)})
    case = {"id": "s/k", "status": "ok", "params": {text: text for text in texts}}
    case["metrics"] = {text: metric(1, unit=text) for text in texts}
    rows = table(add(tmp_path / "data", make_run(cases=[case])))
    escaped = ["'" * text.lstrip("' ").startswith(tuple("=+-@")) + text for text in texts]
    assert columns(rows, "metric", "unit") == list(zip(escaped, escaped, strict=True))
    assert [rows[0][f"param_{text}"] for text in texts] == escaped


def test_an_empty_store_gives_the_header_and_what_cannot_be_written_is_an_error(tmp_path):
    data = tmp_path / "data"
    assert report(data, "export", "--csv").stdout.count("\n") == 1
    assert "cannot write" in report(data, "export", "--csv", tmp_path / "no/file", status=2).stderr
    assert "cannot write" in report(data, "export", "--csv", "/dev/full", status=3).stderr
    add(data, make_run(cases=[{"id": "s/k", "status": "ok", "params": {f"p{i}": i for i in range(1001)}}]))
    assert "over 1000 names of parameters" in report(data, "export", "--csv", status=2).stderr
