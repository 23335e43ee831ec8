"""The paired gate: merge bases, waivers, and the reports of a real run."""

import csv
import io
import json
import re
import subprocess
from xml.etree import ElementTree

import pytest
from pairing import Project, compare, verdict_of
from running import BIN, Repository

FILE = "bench-waivers.toml"


def waiver(up_to="110%", reason="Bounds checks", case="s/f"):
    return f'[[waiver]]\ncase = "{case}"\nup_to = "{up_to}"\nreason = "{reason}"\n'


@pytest.mark.slow
def test_a_branch_is_judged_against_its_merge_base(bench, repository):
    project = Project(bench, repository)
    fork = project.commit(1000)
    project.commit(500)
    project.git("switch", "--create", "topic", fork)
    project.commit(None)
    (case,) = compare(bench, project.suite, "--merge-base", "main")["cases"]
    assert verdict_of(case) == "same code" and case["comparison"]["base"]["commit"] == fork
    done = bench.run("compare", project.suite, "--base", "main", "--time", "10ms", status=1)
    assert "--merge-base main would judge only" in done.stderr

    url = repository.folder.as_uri()
    project.git("clone", "--depth=1", "--no-single-branch", url, bench.folder / "shallow")
    assert "fetch-depth: 0" in bench.run("compare", "shallow/s", "--merge-base", "origin/main", status=2).stderr
    assert "not both" in bench.run("compare", project.suite, "--base", "main", "--merge-base", "main", status=2).stderr


@pytest.mark.slow
def test_a_waiver_serves_the_branch_that_brings_it_and_no_later_one(bench, repository):
    project = Project(bench, repository)
    project.commit(1000)
    project.measure()
    project.git("switch", "--create", "topic")
    project.commit(2000)

    def gate(status, *words):
        (case,) = compare(bench, project.suite, "--merge-base", "main", *words, status=status)["cases"]
        assert verdict_of(case) == ("slower", 2)
        return case["comparison"].get("waiver"), case.get("notes")

    project.edit({FILE: waiver("90%") + waiver(case="s/other")})
    assert gate(1, "--markdown", "comment.md") == (None, [f"the waiver at {FILE}:1 allows only 90%"])
    (suggested,) = re.findall(r"```toml\n(.*?)```", (bench.folder / "comment.md").read_text(), re.DOTALL)
    repository.commit({FILE: suggested.replace('reason = ""', 'reason = "Bounds checks"')})
    project.git("switch", "main")
    assert gate(0, "--head", "topic") == ("Bounds checks", ["waived up to 110%: Bounds checks"])

    project.git("merge", "--squash", "topic")
    project.commit(None)
    merged = json.loads(bench.run(project.suite, "--time", "10ms", "--json", "-").stdout)
    assert merged["cases"][0]["comparison"]["waiver"] == "Bounds checks"

    project.git("switch", "--create", "later")
    project.edit({FILE: "\ufeff# Laid out anew\r\n" + waiver("110.0 %", "Bounds  checks ").replace("\n", "\r\n")})
    project.commit(4000)
    assert gate(1) == (None, [f"the waiver at {FILE}:2 is spent: the base has it too"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (waiver(reason=" "), ":4: reason is empty"),
        (waiver("12"), ':3: up_to: "12" is not a percentage'),
        (waiver("inf%"), "is not a percentage"),
        (waiver().replace("up_to", "upto"), 'did you mean "up_to"'),
        (waiver().replace("waiver", "waivers"), ':1: unknown key "waivers"'),
        ('[[waiver]]\ncase = "s/f"\nreason = "x"\n', ":1: this waiver has no up_to"),
    ],
    ids=range(6),
)
def test_a_mistake_in_the_waivers_shows_before_anything_is_built(bench, text, cause):
    repository = Repository(bench.folder / "project")
    repository.commit({FILE: text, "s/suite.toml": '[[kernel]]\nname = "f"\nsource = "f.c"\n', "s/f.c": ""})
    errors = bench.run("compare", "project/s", "--base", "HEAD", status=2).stderr
    assert FILE in errors and cause in errors and not bench.cache_entries()


def test_a_run_writes_every_report(bench):
    files = {"f.c": "void f(void) {}", "g.c": "#error <b>not | built</b>"}
    bench.suite(files, {"name": "f", "source": "f.c"}, {"name": "g", "source": "g.c"})
    outputs = ["--markdown", "r.md", "--html", "r.html", "--junit", "r.xml", "--json", "r.json", "--csv", "-"]
    done = bench.run("s", "--time", "10ms", *outputs, status=1)
    measured = json.loads((bench.folder / "r.json").read_text())["cases"][0]["metrics"]
    failed, *rows = csv.DictReader(io.StringIO(done.stdout))
    assert (failed["case"], failed["status"], failed["value"]) == ("s/g", "failed", "")
    assert {row["metric"]: float(row["value"]) for row in rows} == pytest.approx(
        {name: metric["value"] for name, metric in measured.items()}, rel=1e-14, abs=0
    )
    assert "<b>not | built</b>" in ElementTree.parse(bench.folder / "r.xml").find(".//error").text
    for name in ("r.md", "r.html"):
        assert "Failed: 1 failed, 1 measured" in (bench.folder / name).read_text()
    assert "two outputs" in bench.run("s", "--json", "-", "--csv", "-", status=2).stderr
    assert "cannot write" in bench.run("s", "--html", "nowhere/r.html", status=2).stderr


def test_a_run_records_its_threshold_though_it_made_no_pair(bench, repository):
    project = Project(bench, repository)
    project.commit(1000)
    bench.run(project.suite, "--threshold", "30%", "--time", "10ms", "--json", "run.json")
    (case,) = json.loads((bench.folder / "run.json").read_text())["cases"]
    assert "comparison" not in case and case["threshold"] == pytest.approx(0.3)
    assert (case["roles"]["time"], case["roles"]["code_size"]) == ("decides", "explains")


@pytest.mark.slow
def test_the_stored_gate_sees_rare_slow_calls_behind_a_later_commit(bench, repository):
    project = Project(bench, repository)
    uneven = "#include <unistd.h>\nvoid f(void) { static unsigned n; usleep(++n % 4 ? 1000 : 1800); }\n"
    base = project.commit(1000)
    project.measure()

    def gate_after(source, status):
        project.commit(source)
        project.measure("--time", "5s")
        command = [BIN / "bench-report", "gate", "--base", base, "--strict", "--data", bench.data]
        done = subprocess.run(command, cwd=repository.folder, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    for source in (uneven, None):
        printed = gate_after(source, 1)
        assert "Failed: 1 slower" in printed and "the change is in the mean call" in printed
    project.edit({FILE: waiver("10%")})
    assert "allows only 10%" in gate_after(None, 1)
    project.edit({FILE: waiver("30%")})
    assert "Passed: 1 waived" in gate_after(None, 0)
    project.edit({FILE: ""})
    assert "Passed: 1 same" in gate_after(1000, 0)
