"""The terminal, the help, --json and --upload."""

import json
import os
import pty
import re
import socket
from contextlib import suppress

import pytest
from running import PATIENCE, returning
from tracking import Collector, exported

QUICK = ("--time", "10ms")


@pytest.fixture
def suite(bench):
    kernel = {"name": "f", "source": "f.c", "flops": 1, "params": {"n": [1, 1000000]}}
    return bench.suite({"f.c": returning(1)}, kernel)


def on_terminal(bench, *words):
    ours, theirs = pty.openpty()
    with bench.start(*words, stdout=theirs, stderr=theirs) as process, os.fdopen(ours, "rb", 0) as screen:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := screen.read(4096):
                shown += chunk
        assert process.wait(PATIENCE) == 0
    return shown.decode()


@pytest.mark.parametrize(
    ("env", "colour", "progress"),
    [
        ({"TERM": "xterm"}, True, True),
        ({"TERM": "xterm", "NO_COLOR": "1"}, False, True),
        ({"TERM": "dumb"}, False, False),
    ],
)
def test_colour_and_progress_on_a_terminal(bench, suite, env, colour, progress):
    bench.env |= env
    shown = on_terminal(bench, suite, *QUICK)
    assert bool(re.search(r"\033\[\d+m", shown)) == colour
    assert bool(re.search(r"\r\[2/2, (.* left|nearly done)\] measuring s/f/n=1000000", shown)) == progress


def test_a_pipe_gets_a_plain_aligned_table(bench, suite):
    bench.env["TERM"] = "xterm"
    done = bench.run(suite, *QUICK)
    assert all(line.startswith("[") for line in done.stderr.splitlines()) and "\033" not in done.stdout + done.stderr
    header, *rows = (line for line in done.stdout.splitlines() if line.startswith(("case", "s/")))
    assert "GFLOP/s" in header and "GB/s" not in header and "2 cases in" in done.stdout
    assert [row.index("unchecked") for row in rows] == [header.index("status")] * 2
    assert all(re.search(r" [\d.]+ [num]?s +[\d.]+%", row) for row in rows)


def test_with_json_on_standard_output_the_table_moves_aside(bench, suite):
    done = bench.run(suite, *QUICK, "--json", "-")
    assert len(json.loads(done.stdout)["cases"]) == 2 and "s/f/n=1 " in done.stderr


@pytest.mark.parametrize("command", ["", "history", "flush", "list", "new", "doctor"])
def test_help_has_examples(bench, command):
    text = bench.run(*command.split(), "--help").stdout
    assert f"Usage: bench-run {command}" in text and f"bench-run {command}" in text.partition("Examples:")[2]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "too few arguments"),
        ("absent", "cannot read absent"),
        ("lsit s", 'did you mean "list"'),
        ("s --tiem 1s", 'did you mean "--time"'),
        ("s --time 5", "not a duration"),
        ("s --json", "needs a value"),
        ("s --strict=no", "takes no value"),
        ("s --json absent/run.json", "cannot write"),
        ("s --upload nonsense", "URL"),
        ("s --repo absent", "no folder"),
        ("s --filter nothing", "no case matches"),
        ("doctor s", "unexpected argument"),
    ],
)
@pytest.mark.usefixtures("suite")
def test_bad_usage_is_refused_before_anything_is_built(bench, words, cause):
    assert cause in bench.run(*words.split(), status=2).stderr
    assert not bench.cache_entries()


def test_an_output_that_cannot_be_written_is_the_systems_failure_and_loses_nothing(bench, suite):
    assert "No space" in bench.run(suite, *QUICK, "--json", "/dev/full", status=3).stderr
    assert len(bench.stored()) == 1


def test_each_output_that_cannot_be_written_is_named(bench, suite, tmp_path):
    for name in ("first.json", "second.csv"):
        (tmp_path / name).symlink_to("/dev/full")
    words = ["--json", tmp_path / "first.json", "--csv", tmp_path / "second.csv", "--html", tmp_path / "page.html"]
    errors = bench.run(suite, *QUICK, *words, status=3).stderr
    assert "first.json" in errors and "second.csv" in errors and (tmp_path / "page.html").exists()


def test_a_table_that_cannot_be_written_is_the_systems_failure(bench, suite):
    with open("/dev/full", "w") as full, bench.start(suite, *QUICK, stdout=full) as process:
        assert "cannot write to standard output" in process.communicate()[1] and process.returncode == 3
    assert len(bench.stored()) == 1


def test_the_doctor_gives_a_remedy_for_all_that_is_not_fine(bench):
    findings = re.findall(r"^(ok|warning|unknown) +(\w+).*\n( +remedy: .+)?", bench.run("doctor").stdout, re.MULTILINE)
    assert {topic for _, topic, _ in findings} >= {"governor", "turbo", "SMT", "load", "VM", "counters"}
    assert all(bool(remedy) == (level != "ok") for level, _, remedy in findings)


def test_a_run_waits_while_the_collector_is_down_and_goes_with_the_next(bench, suite):
    words = (suite, *QUICK, "--machine", "lab-1", "--upload")
    with Collector(bench.folder / "collected") as collector, socket.socket() as reserved:
        bench.env["BENCH_TOKEN"] = collector.token
        reserved.bind(("127.0.0.1", 0))
        dead = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        assert "flush" in bench.run(*words, dead, "--upload-wait", "0.1s", status=3).stderr
        assert len(bench.stored()) == 1
        assert "Uploaded 2 runs" in bench.run(*words, collector.url, status=None).stdout
    assert [item for item in exported(collector.data) if item["type"] == "run"] == bench.stored()
    assert not list((bench.data / "spool").iterdir())


def test_kernels_do_not_see_the_token(bench):
    bench.env["BENCH_TOKEN"] = "made-up"
    source = '#include <stdlib.h>\nvoid f(void) { if (getenv("BENCH_TOKEN")) abort(); }'
    assert bench.measure(bench.suite({"f.c": source}, {"name": "f", "source": "f.c"}))["f"]["status"] == "ok"
