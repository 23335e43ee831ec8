"""The metric `error`, its growth since the base, and the distance between two builds' outputs."""

import pytest
from counting import COUNT, needs_x86
from pairing import compare, virtual_clock
from running import assert_ok, buffer, cases_of, suite_text

ULP = 2.0**-23
ARGS = [buffer("x", fill=1), buffer("y", role="out")]


def adding(offset, microseconds=100, name="f"):
    """Gives ones, and 1 + offset in one place. From ones, that is an error of offset / 2."""
    return f"""#include <math.h>
#include <unistd.h>
void {name}(const float *x, float *y) {{
    for (int i = 0; i < 8; i++) y[i] = x[i];
    y[3] += (float)({offset});
    {f"usleep({microseconds});" if microseconds else ""}
}}
"""


def files_of(bench, offset, microseconds=100, **keys):
    kernel = {"name": "f", "source": "f.c", "args": ARGS, "check": {"source": "r.c", "rtol": 0.01}, **keys}
    text = suite_text(kernel, env=virtual_clock(bench))
    return {"s/suite.toml": text, "s/f.c": adding(offset, microseconds), "s/r.c": adding(0, 0)}


def compared(bench, repository, base, head, *words, status=0):
    repository.commit(base)
    repository.commit(head)
    return cases_of(compare(bench, "project/s", "--base", "HEAD~", *words, status=status))["f"]


def error_of(case):
    return case["metrics"]["error"]["value"]


def test_an_error_is_tracked_and_compared_with_the_anchors(bench, repository):
    def measure(*settings):
        repository.commit(files_of(bench, *settings))
        return bench.measure("project/s")["f"]

    first = measure(2**-16)
    assert (error_of(first), first["roles"]["error"], first["roles"]["time"]) == (2**-17, "tracked", "decides")
    second = measure(2**-8, 50)
    assert (second["comparison"]["verdict"], error_of(second)) == ("faster", 2**-9)
    assert [second["growth"]["error"][key] for key in ("base", "head", "ratio")] == [2**-17, 2**-9, 256]
    assert second["comparison"]["outputs"]["difference"] == pytest.approx((2**-8 - 2**-16) / 2, rel=1e-4)
    third = measure(2**-8, 50)
    assert third["comparison"]["same_code"] and error_of(third) == 2**-9 and third["growth"]["error"]["ratio"] == 1


def test_an_exact_base_counts_as_one_unit_in_the_last_place(bench, repository):
    case = compared(bench, repository, files_of(bench, 0), files_of(bench, 2**-12))
    growth = case["growth"]["error"]
    assert (growth["base"], growth["floor"], growth["ratio"]) == (0, pytest.approx(ULP), 2**-13 / ULP)
    assert case["comparison"]["verdict"] == "same"


def test_both_builds_are_held_to_the_heads_reference(bench, repository):
    case = compared(bench, repository, files_of(bench, 2**-10, check=False), files_of(bench, 2**-12))
    assert case["growth"]["error"]["ratio"] == 0.25


@needs_x86
def test_counted_cases_have_it_too(bench, repository):
    base, head = files_of(bench, 2**-16, 0), files_of(bench, 2**-12, 0)
    case = compared(bench, repository, base, head, *COUNT)
    assert (case["comparison"]["metric"], case["growth"]["error"]["ratio"]) == ("instructions", 16)


def test_unchecked_builds_are_still_compared(bench, repository):
    case = compared(bench, repository, files_of(bench, 0, check=False), files_of(bench, 0.5, check=False))
    assert_ok(case, checked=False)
    assert "error" not in case["metrics"] and case["comparison"]["outputs"] == {"difference": 0.25}
