"""Ids, parameters, mistakes, limits and the keys that steer a build."""

import statistics

import pytest
from running import Bench, assert_ended, assert_ok, buffer, compile_library, returning, telling, told, toml, write

KERNEL = '[[kernel]]\nname = "k"\nsource = "k.c"\n'


def listed(bench, text, *words, **options):
    return bench.run("list", write(bench.folder / "s", {"suite.toml": text}), *words, **options)


@pytest.mark.parametrize(
    ("keys", "ids"),
    [
        ("", [""]),
        ("params = { n = [2, 1], b = 'x' }", ["/b=x/n=2", "/b=x/n=1"]),
        ("params = { v = [1e3, 0.1, -2, 1e-7] }", ["/v=1000", "/v=0.1", "/v=-2", "/v=1e-07"]),
        ("params = { v = ['a/b=c%', 'é x'] }", ["/v=a%2Fb%3Dc%25", "/v=é x"]),
        ("params = { threads = [1, 2, 'all'] }", ["", "/threads=2", "/threads=all"]),
        ("params = { cache = ['warm', 'cold'] }", ["", "/cache=cold"]),
        ("params = { u = [1, 4] }\ndefaults = { u = 1.0, w = 'x' }", ["", "/u=4"]),
        ("params = { threads = [1, 2] }\ndefaults = { threads = 2 }", ["/threads=1", ""]),
        ("cases = [{ m = 1 }, { z = 2 }]\nparams = { n = [3, 4] }", ["/m=1/n=3", "/m=1/n=4", "/n=3/z=2", "/n=4/z=2"]),
    ],
)
def test_ids(bench, keys, ids):
    assert listed(bench, KERNEL + keys).stdout.splitlines() == [f"s/k{tail}" for tail in ids]
    assert not bench.data.exists()


def test_names_are_encoded_too(bench):
    assert listed(bench, 'name = "a/b"\n' + KERNEL.replace('"k"', '"c=d"')).stdout == "a%2Fb/c%3Dd\n"


def test_filters(bench):
    text = KERNEL + "params = { n = [1, 10, 2] }"
    assert listed(bench, text, "--filter", "*n=1").stdout == "s/k/n=1\n"
    assert listed(bench, text, "--filter", "*=2", "--filter=*0").stdout == "s/k/n=10\ns/k/n=2\n"
    assert len(listed(bench, text, "--filter", "s/k").stdout.split()) == 3
    assert "no case matches" in listed(bench, text, "--filter", "k2", status=2).stderr


def args(*items):
    return f"args = {toml(list(items))}"


# Each is line 4 of its file.
MISTAKES = [
    ("cflag = []", 'did you mean "cflags"'),
    ("threads = 2", "params = { threads"),
    ("prepare = ['make']", "above the first [[kernel]]"),
    ("kind = 'tmv'", 'did you mean "tvm"'),
    ("name = 'again'", "redefine"),
    ("cflags = [3]", "expected a string"),
    ("cflags = '-DN={m}'", "unknown placeholder {m}"),
    ("library = 'k.so'", "either source or library"),
    ("timeout = 5", 'timeout = "5s"'),
    ("timeout = 'soon'", "not a duration"),
    ("runtime = 'imported'", "does not apply to kind c"),
    ("env = { OMP_NUM_THREADS = 4 }", "threads parameter"),
    ("flops = '2 * size'", 'unknown parameter "size"'),
    ("flops = '1 / 0'", "divides by zero"),
    ("bytes = -1", "between 0"),
    ("params = { n = [] }", "no values"),
    ("params = { n = [true] }", "number or a string"),
    ("params = { n = [nan] }", "finite"),
    ("params = { out = 1 }", "built in"),
    ("params = { threads = 0 }", "from 1 to"),
    ("params = { cache = 'clod' }", 'did you mean "cold"'),
    ("counters = ['time']", "not a counter"),
    ("returns = 'float16'", "by value"),
    ("check = { symbol = 'g' }", "no output"),
    ("check = { kernel = 'k' }\nreturns = 'int32'", "its own reference"),
    ("check = { kernel = 'kk' }\nreturns = 'int32'", 'did you mean "k"'),
    ("check = { rtol = 1 }\nreturns = 'int32'", "exactly one of"),
    (args(buffer("x", "float")), "float32"),
    (args(buffer("x", rol="out")), 'did you mean "role"'),
    (args(buffer("x", shape=["7 / 2"])), "3.5"),
    (args(buffer("x"), buffer("x")), "taken"),
    (args(buffer("x", role="out", fill=0)), "inout"),
    (args(buffer("x", "int8", range=[0, 129])), "does not fit"),
    (args({"name": "x", "type": "int8", "value": 128}), "cannot hold"),
    (args({"name": "x", "type": "int8"}), "either a shape"),
    (args(*(buffer(f"x{i}") for i in range(33))), "more than 32 arguments"),
    (args(buffer("x", shape=[1] * 9)), "more than 8 dimensions"),
    (args(buffer("x", shape=[2**40] * 2)), "2^48"),
    (f"params = {toml({f'p{i}': 1 for i in range(33)})}", "more than 32 parameters"),
    (f"counters = {toml([f'c{i}' for i in range(33)])}", "more than 32 counters"),
    (f"flops = '{'(' * 9999}'", "nested"),
    ("a." * 200000 + "a = 1", "parts"),
    ("cflags = " + "[" * 20000, "depth"),
]


@pytest.mark.parametrize(("line", "cause"), MISTAKES, ids=[row[1] for row in MISTAKES])
def test_a_mistake_names_file_line_and_cause(bench, line, cause):
    errors = listed(bench, KERNEL + line + "\n", status=2).stderr
    assert "s/suite.toml:4: " in errors and cause in errors


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no [[kernel]]"),
        ("[kernel]\nname = 'k'", "double brackets"),
        ("[[kernel]]\nname = 'k'", "neither source nor library"),
        (KERNEL * 2, "two cases have the id s/k"),
        (KERNEL + f"params = {toml({f'p{i}': [1, 2, 3, 4] for i in range(32)})}", "more than 100000 cases"),
        ("#" * (8 << 20) + "\n" + KERNEL, "larger than"),
        (KERNEL + f"params = {{ p = '{'x' * 4096}' }}", "1: the case's id is longer than the limit of 4096"),
        (KERNEL + f"counters = ['{'x' * 4097}']", "4: counters: a name is longer than the limit of 4096"),
        ("a = { b = '''\n''', " + "x." * 100000 + "y = 1 }", "2: a key has more than 128 parts"),
    ],
    ids=range(9),
)
def test_a_bad_suite_stops_the_run_before_anything_is_made(bench, text, cause):
    errors = bench.run(write(bench.folder / "s", {"suite.toml": text}), status=2).stderr
    assert "suite.toml" in errors and cause in errors
    assert not bench.data.exists()


def test_buffers_beyond_the_memory_are_skipped(bench):
    suite = bench.suite({}, {"name": "f", "source": "f.c", "args": [buffer("x", shape=[2**46])]})
    assert_ended(bench.measure(suite)["f"], "skipped", "a third of")


@pytest.mark.slow
def test_flags_packages_languages_and_variables_reach_the_kernel(bench):
    outside = bench.folder / "a package"
    compile_library(outside / "libseven.so", returning(7, "seven"))
    escaped = str(outside).replace(" ", "\\ ")
    package = f"Name: seven\nDescription:\nVersion: 1\nCflags: -I{escaped}\nLibs: -L{escaped} -lseven\n"
    write(outside, {"seven.h": "int seven(void);\n", "seven.pc": package})
    files = {
        "flag.c": returning("N"),
        "linked.c": "int seven(void);" + returning("seven()"),
        "package.c": "#include <seven.h>\n" + returning("seven()"),
        "env.c": "#include <stdlib.h>\n" + returning('atoi(getenv("A")) + atoi(getenv("B"))'),
        "plus.cc": '#include <vector>\nextern "C" int f() { try { return std::vector<int>().at(1); } '
        "catch (...) { return 7; } }",
        "seven.c": returning(7, "seven"),
    }
    kernels = [
        {"name": "flag", "cflags": "-O0 -DN={n}", "defaults": {"n": 7}},
        {"name": "linked", "ldflags": [f"-L{outside}", "-lseven"]},
        {"name": "package", "pkg_config": "seven", "env": {"PKG_CONFIG_PATH": outside}},
        {"name": "env", "env": {"B": "${INHERITED}"}},
        {"name": "plus", "source": "plus.cc"},
        {"name": "two_sources", "source": ["linked.c", "seven.c"]},
        {"name": "prebuilt", "library": outside / "libseven.so", "symbol": "seven"},
        {"name": "no_package", "pkg_config": "no-such-package"},
    ]
    bench.env["INHERITED"] = "4"
    top = {"source": "{kernel}.c", "env": {"A": 3, "B": 100}, **telling(bench.folder)}
    cases = bench.measure(bench.suite(files, *kernels, **top))
    assert_ended(cases.pop("no_package"), "failed", "no-such-package")
    assert {name: told(case) for name, case in cases.items()} == dict.fromkeys(cases, 7)


@pytest.mark.parametrize("name", ['it\'s "a" $(b) #c\\ {n} é%s', "a=b,c;d @e*"])
@pytest.mark.slow
def test_odd_paths_build_and_are_watched(tmp_path, name):
    bench = Bench(write(tmp_path / name, {"ready": ""}))
    files = {
        "-a b.c": '#include "c d.h"\n' + returning("V"),
        "c d.h": "#define V 1\n",
        "gen.py": f"import sys, v\nopen(sys.argv[1], 'w').write({returning('%d')!r} % v.V)",
        "v.py": "V = 1",
    }
    kernels = [
        {"name": "c", "source": "-a b.c"},
        {"name": "generated", "generate": ["python3", "gen.py", "{out}/f.c"], "source": "{out}/f.c"},
    ]
    suite = bench.suite(files, *kernels, **telling(tmp_path))
    before = [told(case) for case in bench.measure(suite).values()]
    entries = bench.cache_entries()
    bench.measure(suite)
    assert bench.cache_entries() == entries
    write(suite, {"c d.h": "#define V 2\n"})
    write(suite, {"v.py": "V = 2"})
    assert [told(case) - 1 for case in bench.measure(suite).values()] == before


@pytest.mark.slow
def test_a_new_suite_runs_and_its_run_file_keeps_the_contract(bench):
    bench.run("new", "c", "deep/mine")
    run = bench.run_file("deep/mine/suite.toml", "--machine", "lab-1")
    assert (run["format"], run["machine"]["name"]) == (1, "lab-1")
    assert [case["id"] for case in run["cases"]] == ["mine/saxpy/n=1024", "mine/saxpy/n=1048576"]
    assert_ok(*run["cases"])
    metrics = run["cases"][0]["metrics"]
    time = metrics["time"]
    assert (time["unit"], time["better"]) == ("s", "lower")
    assert time["value"] == pytest.approx(statistics.median(time["samples"]), abs=0)
    assert metrics["gflops"]["value"] == pytest.approx(2 * 1024 / time["value"] / 1e9)
    assert metrics["bandwidth"]["value"] == pytest.approx(12 * 1024 / time["value"] / 1e9)
    assert metrics["build_time"]["value"] > 0 and metrics["code_size"]["value"] > 0
    assert [stored["id"] for stored in bench.stored()] == [run["id"]]


def test_new_overwrites_nothing(bench):
    write(bench.folder, {"mine/saxpy.c": "mine"})
    assert "exists already" in bench.run("new", "c", "mine", status=2).stderr
    assert [path.read_text() for path in (bench.folder / "mine").iterdir()] == ["mine"]
    assert 'did you mean "tvm"' in bench.run("new", "tmv", "other", status=2).stderr
