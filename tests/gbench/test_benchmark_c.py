"""benchmark_c as its users get it: installed, and linked with plain cc."""

import json
from pathlib import Path

import pytest
from gbench_support import BIN, ROOT, compile_flags, run


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BIN.parent, "--prefix", folder, "--component", "benchmark_c")
    return folder


def build(prefix, source, compiler=("cc", "-std=c11")):
    (library,) = prefix.rglob("libbenchmark_c.so")
    program = prefix / f"{source.stem}-{compiler[0]}"
    paths = [f"-I{prefix}/include", f"-L{library.parent}", f"-Wl,-rpath,{library.parent}"]
    run(*compiler, *compile_flags(), source, *paths, "-lbenchmark_c", "-o", program)
    return program


@pytest.fixture(scope="module")
def api(prefix):
    return build(prefix, Path(__file__).with_name("api.c"))


def entries(program, pattern, status=0):
    flags = [f"--benchmark_filter={pattern}", "--benchmark_format=json", "--benchmark_min_time=0.001"]
    return json.loads(run(program, *flags, status=status).stdout)["benchmarks"]


def test_the_example_runs(prefix):
    results = entries(build(prefix, ROOT / "harness/benchmark-c/example.c"), ".")
    assert [result["name"] for result in results] == ["sum/64", "sum/512", "sum/4096", "sort"]
    assert results[0]["bytes_per_second"] == pytest.approx(256e9 / results[0]["cpu_time"])


def test_the_header_serves_cplusplus(prefix, tmp_path):
    source = tmp_path / "lambda.cc"
    source.write_text("""
        #include <benchmark_c.h>
        int main(int argc, char **argv) {
            auto body = [](benchmark_c_state *state, void *) { while (benchmark_c_keep_running(state)) {} };
            benchmark_c_register("lambda", body, nullptr);
            return benchmark_c_main(argc, argv);
        }""")
    assert entries(build(prefix, source, ("c++", "-std=c++11")), ".")[0]["name"] == "lambda"


@pytest.mark.parametrize(("family", "args"), [("range", [3, 4, 16, 20]), ("dense", [1, 3, 5]), ("top", [2**63 - 2])])
def test_ranges(api, family, args):
    assert [int(entry["name"].split("/")[2]) for entry in entries(api, f"good/{family}")] == args


def test_arguments_arrive_in_order(api):
    assert entries(api, "good/args")[0]["difference"] == 7


def test_iterations_and_repetitions(api):
    assert [entry["calls"] for entry in entries(api, "good/loop") if entry["run_type"] == "iteration"] == [7, 7, 7]


def test_manual_time_and_counters(api):
    (entry,) = entries(api, "good/manual")
    expected = {"real_time": 0.25e9, "items_per_second": 12, "bytes_per_second": 20}
    expected |= {"times": 128, "each": 2, "rate": 8, "period": 0.125}
    assert {key: entry[key] for key in expected} == expected


def test_the_least_time_is_read_from_the_last_clock_set(api):
    assert 400 <= entries(api, "good/least")[0]["iterations"] <= 1000


def test_a_pause_is_not_timed(api):
    (entry,) = entries(api, "good/paused")
    assert entry["real_time"] * 1e-9 < entry["unpaused"] + 0.01


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("fail", "out of luck"),
        ("early_pause", "clocks were stopped"),
        ("resume", "without benchmark_c_pause"),
        ("no_resume", "before benchmark_c_resume"),
        ("index", "no argument"),
        ("time", "manual time"),
        ("return", "before the end of its loop"),
        ("range", "base >= 2"),
        ("dense", "step >= 1"),
        ("least", "least time"),
        ("iterations", "number of iterations"),
        ("repetitions", "number of repetitions"),
        ("lengths", "differ in length"),
    ],
)
def test_an_error_or_a_misuse_fails_the_benchmark(api, name, message):
    (entry,) = entries(api, f"bad/{name}", status=1)
    assert message in entry["error_message"]


@pytest.mark.parametrize("flag", ["--no-such-flag", "--benchmark_filter=nothing"])
def test_bad_usage(api, flag):
    run(api, flag, status=2)


def test_the_silent_run_ignores_the_environment(api, tmp_path):
    env = {"BENCHMARK_FILTER": "nothing", "BENCHMARK_OUT": str(tmp_path / "out"), "BENCHMARK_LIST_TESTS": "1", "V": "3"}
    result = run(api, "silent", env=env)
    lines = result.stdout.splitlines()
    assert [line for line in lines if "|" not in line] == ["good: 1", "bad: 0", "none: 0"]
    assert lines.count("good/manual/iterations:8/manual_time|8|0.25|") == 1
    assert sum(line.startswith("good/loop") for line in lines) == 3
    assert "bad/fail|0|0|out of luck" in lines
    assert result.stderr == ""
    assert not (tmp_path / "out").exists()
