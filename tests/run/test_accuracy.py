"""The metric `error`, its growth since the base, the distance between two builds' outputs, and check = "base"."""

import json
import shutil
import subprocess

import pytest
from counting import COUNT, needs_x86
from pairing import compare, virtual_clock
from running import BIN, assert_ended, assert_ok, buffer, cases_of, suite_text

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
    assert (case["comparison"]["verdict"], case["comparison"]["outputs"]["error_ratio"]) == ("same", 1024)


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


def changes_of(bench, *words):
    return subprocess.check_output([BIN / "bench-report", "changes", "--data", bench.data, *words], text=True)


def test_every_report_of_a_verdict_tells_of_the_error(bench, repository):
    repository.commit(files_of(bench, 2**-16))
    bench.measure("project/s")
    repository.commit(files_of(bench, 2**-8, 60))
    reports = {option: bench.folder / option for option in ("markdown", "html", "junit", "csv")}
    words = [word for option, path in reports.items() for word in (f"--{option}", path)]
    terminal = bench.run("project/s", "--time", "10ms", *words).stdout
    assert "faster, error 256x larger" in terminal and "1 faster; error 256x larger in 1 case" in terminal
    for path in reports.values():
        assert "error 256x larger" in path.read_text(), path
    assert "Passed: 1 faster; error 256x larger in 1 case" in reports["markdown"].read_text()
    assert "40.0% faster, error 256x larger" in changes_of(bench)


def test_only_a_step_of_the_error_by_2x_is_a_change(bench, repository):
    repository.commit(files_of(bench, 0))
    template = bench.run_file("project/s")
    levels = {"small": (1e-5, 1.5e-5), "rounding": (0, 1e-7), "large": (1e-5, 3e-5), "from_exact": (0, 1e-6)}
    levels["reference"] = (1e-5, 1e-3)
    lines, parents = [], []
    for index in range(12):
        cases = []
        for name, level in levels.items():
            artifact = {"hash": "same" if name == "reference" else f"{index}"}
            case = json.loads(json.dumps({**template["cases"][0], "id": f"t/{name}", "artifact": artifact}))
            case["metrics"]["error"] |= {"value": level[index >= 6], "samples": []}
            cases.append(case)
        commit = {"id": f"{index + 1:040x}", "parents": parents, "branch": "main"}
        lines.append(json.dumps({**template, "id": f"r{index}", "project": "t", "commit": commit, "cases": cases}))
        parents = [commit["id"]]
    paths = [bench.folder / f"{index}.json" for index in range(12)]
    for path, line in zip(paths, lines, strict=True):
        path.write_text(line)
    subprocess.run([BIN / "bench-report", "import", "--data", bench.data, *paths], check=True, capture_output=True)
    changes = json.loads(changes_of(bench, "--json", "-"))
    found = sorted((change["case"], change["kind"]) for change in changes if change["metric"] == "error")
    assert found == [("t/from_exact", "step"), ("t/large", "step"), ("t/reference", "edit")]


def test_a_suites_own_metric_keeps_the_name(bench):
    metrics = [{"name": "error", "pattern": "error ([0-9]+)", "unit": "pixels", "better": "lower"}]
    suite = bench.suite(
        {}, {"name": "f", "kind": "command", "command": ["echo", "error 7"], "metrics": metrics, "expect": "7"}
    )
    case = bench.measure(suite)["f"]
    assert (case["checked"], error_of(case), case["roles"]["error"]) == (True, 7, "decides")
    assert "floor" not in case.get("growth", {}).get("error", {})


def test_each_type_has_its_own_last_place_and_each_variant_its_error(bench):
    def kernel(dtype, c_type, exact, got):
        source = f"void f({c_type} *y) {{ y[0] = {got}; y[1] = {exact}; }}"
        sources[f"{dtype}.c"] = source + source.replace("f(", "r(").replace(f"= {got};", f"= {exact};")
        args = [buffer("y", dtype, [2], role="out")]
        return {
            "name": dtype,
            "source": f"{dtype}.c",
            "symbol": "f",
            "args": args,
            "check": {"symbol": "r", "rtol": 0.1},
        }

    sources = {}
    kernels = [
        kernel("float64", "double", 4, 4.5),
        kernel("int32", "int", 50, 51),
        kernel("float16", "short", 0x3C00, 0x3C02),
    ]
    cases = bench.measure("rank", bench.suite(sources, *kernels))
    found = {name: [error_of(case), case["growth"]["error"]["floor"]] for name, case in cases.items()}
    expected = {"float64": [1 / 16, 2**-52], "int32": [1 / 100, 1 / 50], "float16": [2**-10, 2**-10]}
    assert found == {name: pytest.approx(numbers, rel=1e-9, abs=0) for name, numbers in expected.items()}


BASE = {"base": True, "rtol": 0.01}


def is_unchecked(case, reason):
    assert_ok(case, checked=False)
    return "error" not in case["metrics"] and any(reason in note for note in case["notes"])


@pytest.mark.slow
def test_a_comparison_checks_the_head_against_its_base(bench, repository):
    def against_first(offset, status=0, words=(), **keys):
        repository.commit(files_of(bench, offset, **{"check": BASE, **keys}))
        return cases_of(compare(bench, "project/s", "--base", first, *words, status=status))["f"]

    first = repository.commit(files_of(bench, 0, check=False))
    same = against_first(0, check="base")
    assert_ok(same)
    assert same["comparison"]["same_code"] and error_of(same) == 0
    near = against_first(2**-8)
    assert_ok(near)
    assert near["comparison"]["outputs"] == {"difference": 2**-9, "error_ratio": 2**14, "checked_by_base": True}
    assert error_of(near) == 2**-9
    assert_ended(against_first(0.5, status=1), "wrong", "y[3] is 1.5, expected 1", first[:12], "accept")
    assert_ended(against_first("NAN", status=1), "wrong", "y[3] is nan")
    accepted = against_first(0.5, check={**BASE, "accept": "new rounding"})
    assert is_unchecked(accepted, "accepted: new rounding") and accepted["comparison"]["outputs"]["difference"] == 0.25
    assert is_unchecked(against_first(0.5, args=[buffer("x", fill=2), ARGS[1]]), "other arguments or inputs")


def test_a_base_without_a_finite_output_checks_nothing(bench, repository):
    base = {**files_of(bench, 0, check="base"), "s/f.c": adding(0).replace("y[i] = x[i]", "y[i] = NAN")}
    case = compared(bench, repository, base, files_of(bench, 0, check="base"))
    assert is_unchecked(case, "all of y is NaN") and case["comparison"]["outputs"]["not_finite"] == 8


@pytest.mark.slow
def test_small_changes_add_up_past_the_anchors_until_one_is_accepted(bench, repository):
    def measure(offset, microseconds, **keys):
        commits.append(repository.commit(files_of(bench, offset, microseconds, check={**BASE, **keys})))
        return bench.measure("project/s")["f"]

    commits = []
    assert is_unchecked(measure(0, 4000), "no base")
    for step in range(1, 11):  # each becomes the anchor, and there are more than are kept
        case = measure(step * 2**-9, int(4000 * 0.8**step))
        assert_ok(case)
        assert (case["comparison"]["base"]["commit"], error_of(case)) == (commits[-2], step * 2**-10)
    assert_ended(measure(11 * 2**-9, 100), "wrong", commits[0][:12])
    assert_ended(measure(11 * 2**-9, 100), "wrong", commits[0][:12])

    accepted = measure(0.5, int(4000 * 0.8**10), accept="why")
    assert is_unchecked(accepted, "accepted: why") and accepted["comparison"]["base"]["commit"] == commits[10]
    assert is_unchecked(bench.measure("project/s")["f"], "accepted: why")
    kept = measure(0.5, 100, accept="why")
    assert_ok(kept)
    assert (kept["comparison"]["verdict"], kept["comparison"]["base"]["commit"]) == ("faster", commits[10])
    assert_ended(measure(0, 100), "wrong", commits[13][:12])


def test_builds_from_before_the_check_serve_as_its_base(bench, repository):
    first = repository.commit(files_of(bench, 0, check=False))
    bench.measure("project/s")
    repository.commit(files_of(bench, 0.5, check="base"))
    assert_ended(bench.measure("project/s")["f"], "wrong", first[:12])


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        ("bas", 'did you mean "base"'),
        ({"base": False}, "base can only be true"),
        ({"base": True, "symbol": "g"}, "symbol"),
        ({"symbol": "g", "accept": "why"}, "accept belongs only in a check with base"),
        ({"python": "r.py", "source": "r.c"}, "source"),
        ({"python": "r.py", "params": ["thread"]}, 'did you mean "threads"'),
    ],
)
def test_a_mistake_in_the_check_names_its_line(bench, check, cause):
    errors = bench.run(bench.suite({}, {"name": "f", "source": "f.c", "args": ARGS, "check": check}), status=2).stderr
    assert cause in errors and "suite.toml:5:" in errors


def test_the_previous_build_serves_once_the_one_that_set_the_outputs_is_gone(bench, repository):
    def measure(offset):
        commits.append(repository.commit(files_of(bench, offset, check=BASE)))
        return bench.measure("project/s")["f"]

    commits = []
    first = measure(0)
    measure(2**-9)
    (bundle,) = bench.data.glob(f"**/anchors/*/{first['artifact']['hash']}")
    shutil.rmtree(bundle)
    assert_ended(measure(0.5), "wrong", commits[1][:12])
    case = measure(2**-8)
    assert_ok(case)
    assert any(f"checked against commit {commits[1][:12]}, as the files of" in note for note in case["notes"])


GENERATOR = """import sys, tvm
from tvm import te
from tvm.script import tirx as T
x = te.placeholder((64,), "float32")
bodies = {"kept": lambda i: x[i] + 1, "broken": lambda i: x[i] * FACTOR, "known": lambda i: te.exp(x[i])}
functions = {
    name: te.create_prim_func([x, te.compute((64,), body)]).with_attr("global_symbol", name)
    for name, body in bodies.items()
}

@T.prim_func(s_tir=True)
def summing(x: T.Buffer((64,), "float32"), total: T.Buffer((1,), "float32")):
    CLEAR
    for i in range(64):
        total[0] = total[0] + x[i]

functions["summing"] = summing
tvm.tirx.build(tvm.IRModule(functions), target="llvm").export_library(sys.argv[1])
"""


@pytest.mark.generator("tvm")
def test_kernels_that_are_found_in_a_library_can_be_checked(bench, repository):
    top = {"kind": "tvm", "toolchain": "tvm", "generate": ["python3", "g.py", "{out}/k.so"], "library": "{out}/k.so"}
    known = {"name": "known", "check": {"python": "r.py", "symbol": "exp"}}
    suite = {
        "s/suite.toml": suite_text({"name": "*", "check": "base"}, known, **top),
        "s/r.py": "from numpy import exp",
    }
    for factor, clear in [("2", "total[0] = T.float32(0)"), ("3", "")]:
        repository.commit({**suite, "s/g.py": GENERATOR.replace("FACTOR", factor).replace("CLEAR", clear)})
        cases = bench.measure("project/s")
    assert_ok(cases["kept"], cases["known"])
    assert_ended(cases["broken"], "wrong", "64 of 64 elements differ", "accept")
    assert_ended(cases["summing"], "wrong", "arg1 is now updated in place or written in part, but was overwritten")
