"""Kernels whose cost lies in rare calls, on the virtual clock."""

import pytest
from pairing import compare, taking, virtual_clock
from running import cases_of


def costing(microseconds):
    """`microseconds` is an expression of n, the number of the call in its process."""
    return f"#include <unistd.h>\nvoid f(void) {{ static unsigned n; n++; usleep({microseconds}); }}\n"


def make_suite(bench, folder, source):
    return bench.suite({"f.c": source}, {"name": "f", "source": "f.c"}, folder=folder, env=virtual_clock(bench))


def compare_sources(bench, base, head, status):
    sides = make_suite(bench, "old", base), make_suite(bench, "new", head)
    return cases_of(compare(bench, *sides, status=status, time="20s"))["f"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "cost",
    [
        "n % 100 ? 1000 : 11000",
        "n % 4 ? 1000 : 1400",
        "n % 4 == 3 ? 1400 : 1000",
        "n < 40 ? 1000 : 1100",
        "n % 100 ? 1020 : 9020",
    ],
    ids=["every-100th", "every-4th", "every-4th-shifted", "growing", "behind-a-small-change"],
)
def test_a_mean_that_is_a_tenth_higher_is_slower(bench, cost):
    comparison = compare_sources(bench, taking(1000), costing(cost), status=1)["comparison"]
    assert comparison["verdict"] == "slower" and 1.03 < comparison["ratio"] < 1.15
    assert comparison["calls"] > comparison["process_calls"] >= 2


@pytest.mark.slow
def test_so_is_that_of_sliced_calls(bench):
    case = compare_sources(bench, taking(5000), costing("n % 50 ? 5000 : 30000"), status=1)
    comparison = case["comparison"]
    assert comparison["verdict"] == "slower" and 1.03 < comparison["ratio"] < 1.15
    assert case["metrics"]["mean_time"]["value"] > 1.03 * case["metrics"]["time"]["value"]


@pytest.mark.slow
def test_trading_a_stall_for_a_slightly_slower_call_is_faster(bench):
    comparison = compare_sources(bench, costing("n % 100 ? 1000 : 51000"), taking(1020), status=0)["comparison"]
    assert comparison["verdict"] == "faster" and comparison["usual_ratio"] == pytest.approx(1.02)


@pytest.mark.slow
def test_the_time_stays_that_of_the_usual_call_beside_the_mean_and_the_tail(bench):
    case = compare_sources(bench, taking(1000), costing("n % 50 ? 1000 : 6000"), status=1)
    values = {name: metric["value"] for name, metric in case["metrics"].items()}
    assert case["comparison"]["usual_ratio"] == pytest.approx(1, abs=1e-3)
    assert values["time"] == pytest.approx(1e-3) and values["tail_time"] == pytest.approx(6e-3, rel=0.2)
    assert values["mean_time"] == pytest.approx(1.1e-3, rel=0.04)
    assert any("slowest 1%" in note for note in case["notes"])


@pytest.mark.slow
def test_a_kernel_that_is_timed_alone_shows_its_mean_only_if_its_calls_differ(bench):
    uneven = bench.measure(make_suite(bench, "uneven", costing("n % 10 ? 1000 : 3000")), "--time", "1s")["f"]
    even = bench.measure(make_suite(bench, "even", taking(1000)), "--time", "1s")["f"]
    assert uneven["metrics"]["time"]["value"] == even["metrics"]["time"]["value"] == pytest.approx(1e-3)
    assert uneven["metrics"]["mean_time"]["value"] == pytest.approx(1.2e-3, rel=0.02)
    assert "mean_time" not in even["metrics"]
