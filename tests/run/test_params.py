"""Parameters that are lists of flags, and --param."""

import json
import subprocess

import pytest
from pairing import KERNEL, Project, assert_incomparable, compare, taking, verdict_of
from running import BIN, cases_of, returning, telling, told, write

FLAGS = [["-DA=1"], ["-DA=2", "-DB=10 + 10"], []]
SUMMING = "#ifndef A\n#define A 0\n#endif\n#ifndef B\n#define B 0\n#endif\n" + returning("A + B")


def listed(bench, keys, *overrides, status=0):
    """The ids after "s/f", or the error."""
    words = [word for override in overrides for word in ("--param", override)]
    done = bench.run("list", bench.suite({}, {**KERNEL, **keys}), *words, status=status)
    return done.stderr if status else [line.removeprefix("s/f") for line in done.stdout.splitlines()]


@pytest.mark.parametrize("cflags", [["-g", "{flags}"], "{flags} -g"])
def test_a_list_becomes_several_words(bench, cflags):
    suite = bench.suite({"f.c": SUMMING}, KERNEL, cflags=cflags, params={"flags": FLAGS}, **telling(bench.folder))
    cases = bench.measure(suite)
    assert {name: (told(case), case["params"]["flags"]) for name, case in cases.items()} == {
        "f/flags=-DA%3D1": (1, "-DA=1"),
        r"f/flags=-DA%3D2 -DB%3D10\ +\ 10": (22, r"-DA=2 -DB=10\ +\ 10"),
        "f/flags=": (0, ""),
    }
    typed = bench.measure(suite, "--param", r"flags=-DA=3  -DB=(1,40),-DA=4\ +\ 1")
    assert [told(case) for case in typed.values()] == [43, 5]


def test_a_parameter_may_name_the_compiler(bench):
    write(bench.folder, {f"cc{n}": f'#!/bin/sh\nexec cc -DA={n} "$@"\n' for n in (1, 2)})
    keys = {"compiler": f"{bench.folder}/{{cc}}", "params": {"cc": ["cc1", "cc2"]}, **telling(bench.folder)}
    assert [told(case) for case in bench.measure(bench.suite({"f.c": SUMMING}, KERNEL, **keys)).values()] == [1, 2]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"cflags": ["-Wl,{v}"]}, "{v} is a list of words"),
        ({"compiler": "{v}"}, "{v} is a list of words"),
        ({"env": {"CFLAGS": "{v}"}}, "{v} is a list of words"),
        ({"flops": "v"}, "not a number"),
        ({"defaults": {"n": [1, 2]}}, "may hold only strings"),
        ({"defaults": {"n": [""]}}, "is empty"),
        ({"defaults": {"cache": ["cold"]}}, "cannot be a list"),
    ],
)
def test_a_list_where_none_can_stand(bench, keys, cause):
    errors = listed(bench, {"params": {"v": [["-O2"]]}, **keys}, status=2)
    assert "suite.toml:" in errors and cause in errors


@pytest.mark.parametrize(
    ("keys", "overrides", "ids"),
    [
        ({"params": {"n": [1, 2], "t": ["a"]}}, ["n=1e3,0.10,1000", "n=7"], [f"/n={n}/t=a" for n in (1000, 0.1, 7)]),
        ({"params": {"v": ["1.0"]}}, ["v=1.10,01"], ["/v=1.10", "/v=01"]),
        ({"params": {"v": ["a"]}}, [r"v=f(i,j),x\,y z,"], ["/v=f(i,j)", "/v=x,y z", "/v="]),
        ({"defaults": {"u": 1}}, ["u=1.0,4"], ["", "/u=4"]),
        ({"defaults": {"v": ["-O2", "-g"]}}, ["v=-O2  -g,-O3"], ["", "/v=-O3"]),
        ({"cases": [{"m": 1, "n": 1}, {"m": 1, "n": 2}, {"m": 2}]}, ["n=5,6"], ["/m=1/n=5", "/m=1/n=6", "/m=2"]),
        ({}, ["threads=1,2,ALL", "cache=warm"], ["", "/threads=2", "/threads=all"]),
        ({"defaults": {"threads": "all"}}, ["threads=1,all", "cache=cold"], ["/cache=cold/threads=1", "/cache=cold"]),
    ],
)
def test_overridden_ids(bench, keys, overrides, ids):
    assert listed(bench, keys, *overrides) == ids


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("tiel=4", 'did you mean "tile"'),
        ("tile", "not NAME=VALUES"),
        ("=4", "not NAME=VALUES"),
        ("tile=4,", '"" is not a number'),
        ("tile=inf", '"inf" is not a number'),
        ("tile=\n", "control character"),
        ("threads=0", "from 1 to"),
        ("cache=clod", 'did you mean "cold"'),
    ],
)
def test_bad_overrides(bench, override, cause):
    errors = listed(bench, {"params": {"tile": [1]}}, override, status=2)
    assert "--param" in errors and cause in errors


def test_an_override_leaves_alone_the_kernels_that_lack_it_and_cannot_make_too_many_cases(bench):
    with_n = bench.suite({}, {**KERNEL, "params": {"n": [1], "m": [1]}}, {**KERNEL, "name": "g"})
    other = bench.suite({}, KERNEL, folder="t")
    assert bench.run("list", with_n, other, "--param", "n=2").stdout.split() == ["s/f/m=1/n=2", "s/g", "t/f"]
    many = ",".join(map(str, range(400)))
    assert "more than 100000" in bench.run("list", with_n, f"--param=n={many}", f"--param=m={many}", status=2).stderr


@pytest.fixture
def project(bench, repository):
    """Its first commit of a kernel lacks the parameter, and its second has it."""
    project = Project(bench, repository)
    project.lacking = project.commit(1000)
    project.set_suite(cflags="-DN={n}", defaults={"n": 1000})
    project.having = project.commit(taking("N"))
    return project


def test_an_overridden_run_is_partial_and_meets_only_the_anchor_of_its_own_values(bench, project):
    assert "partial" not in bench.run_file(project.suite)
    project.commit()
    run = bench.run_file(project.suite, "--param", "n=1000,3000")
    assert run["partial"] and verdict_of(cases_of(run)["f"]) == "same code"
    assert "comparison" not in cases_of(run)["f/n=3000"]


def test_a_case_that_only_an_override_made_does_not_vanish(bench, project):
    def report(*words):
        return subprocess.run([BIN / "bench-report", *words, "--data", bench.data], capture_output=True, text=True)

    project.set_suite(cflags="-DN={n}", params={"n": [1000, 2000]})
    project.commit()
    cases = bench.measure(project.suite, "--param", "n=2000,3000")
    assert [case.get("unlisted") for case in cases.values()] == [None, True]
    project.set_suite(cflags="-DN={n}", params={"n": [1000]})
    head = project.commit()
    bench.measure(project.suite)
    assert [change["case"] for change in json.loads(report("changes", "--json", "-").stdout)] == ["s/f/n=2000"]
    gate = report("gate", "--commit", head).stdout
    assert "s/f/n=2000" in gate and "s/f/n=3000" not in gate


def test_a_base_that_lacks_the_parameter(bench, project):
    words = (project.suite, "--base", project.lacking, "--measure-same-code")
    assert verdict_of(compare(bench, *words, "--param", "n=1000")["cases"][0]) == ("same", 1)
    run = compare(bench, *words, "--param", "n=3000")
    assert_incomparable(run["cases"][0], 'no kernel has a parameter "n"')
    assert "vanished" not in run
    backwards = bench.run("compare", project.suite, "--base=HEAD", "--head", project.lacking, "--param=n=1", status=2)
    assert 'no kernel has a parameter "n"' in backwards.stderr


def test_a_history_steps_over_commits_that_lack_the_parameter(bench, project):
    words = (f"{project.start}..HEAD", project.suite)
    output, runs = bench.history(*words, "--param", "n=3000")
    assert 'no kernel has a parameter "n"' in output
    assert [(run["commit"]["id"], list(cases_of(run))) for run in runs] == [(project.having, ["f/n=3000"])]
    assert 'did you mean "threads"' in bench.run("history", *words, "--param", "thread=1", status=2).stderr
    assert [list(cases_of(run)) for run in bench.history(*words)[1]] == [["f"], ["f"]]
