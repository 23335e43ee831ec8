"""A build is reused when nothing changed, and never hides a change."""

import os
import shutil
import subprocess
import sys

import pytest
from running import assert_ended, assert_ok, compile_library, returning, telling, told, write

EMIT = f"import sys\ndef emit(value): open(sys.argv[1], 'w').write({returning('%s')!r} % value)\n"
GENERATED = {"generate": [sys.executable, "gen.py", "{out}/f.c"], "source": "{out}/f.c"}


def values(bench, suite):
    return [told(case) for case in bench.measure(suite).values()]


def assert_reused(bench, suite, expected):
    entries = bench.cache_entries()
    assert values(bench, suite) == expected
    assert bench.cache_entries() == entries


def assert_seen(bench, files, keys, change):
    """The kernel gives 1, comes from the cache the second time, and gives 2 after the change."""
    suite = bench.suite(files, {"name": "k", **keys}, **telling(bench.folder))
    assert values(bench, suite) == [1]
    assert_reused(bench, suite, [1])
    change() if callable(change) else write(suite, change)
    assert values(bench, suite) == [2]


def define(value):
    return f"#define V {value}\n"


def including(name):
    return f"#include {name}\n" + returning("V")


def compiler(value):
    return f'#!/bin/sh\nexec cc -DV={value} "$@"\n'


SEARCH = {"cflags": ["-I../first", "-I", "../second"]}
COMPILED = {
    "source": ({"f.c": returning(1)}, {}, {"f.c": returning(2)}),
    "header": ({"f.c": including('"../v.h"'), "../v.h": define(1)}, {}, {"../v.h": define(2)}),
    "shadowing header": ({"f.c": including("<v.h>"), "../second/v.h": define(1)}, SEARCH, {"../first/v.h": define(2)}),
    "shadowing header in a folder": (
        {"f.c": including("<lib/v.h>"), "../second/lib/v.h": define(1)},
        SEARCH,
        {"../first/lib/v.h": define(2)},
    ),
    "file of flags": ({"f.c": returning("V"), "flags": "-DV=1"}, {"cflags": "@flags"}, {"flags": "-DV=2"}),
    "compiler": ({"f.c": returning("V"), "../cc": compiler(1)}, {"compiler": "../cc"}, {"../cc": compiler(2)}),
}


@pytest.mark.parametrize("what", COMPILED)
@pytest.mark.slow
def test_a_compile_sees_a_changed(bench, what):
    files, keys, change = COMPILED[what]
    assert_seen(bench, files, {"source": "f.c", **keys}, change)


def test_a_changed_flag_is_seen(bench):
    def change():
        path = bench.folder / "s/suite.toml"
        path.write_text(path.read_text().replace("-DV=1", "-DV=2"))

    assert_seen(bench, {"f.c": returning("V")}, {"source": "f.c", "cflags": "-DV=1"}, change)


def test_a_change_that_keeps_size_and_time_is_seen(bench):
    def change():
        before = (bench.folder / "v.h").stat()
        write(bench.folder, {"v.h": define(2)})
        os.utime(bench.folder / "v.h", ns=(before.st_atime_ns, before.st_mtime_ns))

    assert_seen(bench, {"f.c": including('"../v.h"'), "../v.h": define(1)}, {"source": "f.c"}, change)


def make_library(path, value):
    if path.suffix == ".so":
        compile_library(path, returning(value, "v"))
    else:
        member = compile_library(path.with_suffix(".o"), returning(value, "v"), "-c")
        subprocess.run(["ar", "rcs", path, member], check=True)


@pytest.mark.parametrize(
    ("old", "new"),
    [("b/libv.a", "b/libv.a"), ("b/libv.so", "b/libv.so"), ("b/libv.a", "a/libv.a"), ("b/libv.a", "b/libv.so")],
)
@pytest.mark.slow
def test_a_changed_or_shadowing_library_is_seen(bench, old, new):
    make_library(bench.folder / old, 1)
    keys = {"source": "f.c", "ldflags": "-L../a -L../b -lv"}
    assert_seen(bench, {"f.c": "int v(void);" + returning("v()")}, keys, lambda: make_library(bench.folder / new, 2))


def tool(value):
    return f"#!/bin/sh\necho {value}\n"


MODULE = {"gen.py": EMIT + "import v\nemit(v.V)", "../modules/v.py": "V = 1"}
ON_PATH = {"env": {"PYTHONPATH": "../early:../modules", "PATH": "{suite}/../tools:${PATH}"}}
SHELL = {"generate": ["sh", "gen.sh", "{out}/f.c"], **ON_PATH}
SCRIPT = f'echo "{returning("$(%s)").strip()}" >"$1"'
GENERATORS = {
    "script": ({"gen.py": EMIT + "emit(1)"}, {}, {"gen.py": EMIT + "emit(2)"}),
    "module": (MODULE, ON_PATH, {"../modules/v.py": "V = 2"}),
    "shadowing module": (MODULE, ON_PATH, {"v.py": "V = 2"}),
    "shadowing package": (MODULE, ON_PATH, {"../early/v/__init__.py": "V = 2"}),
    "data file": ({"gen.py": EMIT + "emit(open('../v').read())", "../v": "1"}, {}, {"../v": "2"}),
    "optional file": (
        {"gen.py": EMIT + "try: emit(open('../v').read())\nexcept OSError: emit(1)"},
        {},
        {"../v": "2"},
    ),
    "tool of Python's": (
        {"gen.py": EMIT + "import subprocess\nemit(int(subprocess.check_output('vee')))", "../tools/vee": tool(1)},
        ON_PATH,
        {"../tools/vee": tool(2)},
    ),
    "tool of a shell's": ({"gen.sh": SCRIPT % "vee", "../tools/vee": tool(1)}, SHELL, {"../tools/vee": tool(2)}),
    "file in the suite": ({"gen.sh": SCRIPT % "cat deep/v", "deep/v": "1"}, SHELL, {"deep/v": "2"}),
    "dependency": (
        {"gen.sh": SCRIPT % "ls ../rules | wc -l", "../rules/a.txt": ""},
        {**SHELL, "depends": "../rules/*.txt"},
        {"../rules/b.txt": ""},
    ),
}


@pytest.mark.parametrize("what", GENERATORS)
@pytest.mark.slow
def test_a_generator_sees_a_changed(bench, what):
    files, keys, change = GENERATORS[what]
    assert_seen(bench, files, {**GENERATED, **keys}, change)


def test_a_python_that_cannot_be_watched_is_never_reused(bench):
    kernel = {"name": "k", **GENERATED, "generate": [sys.executable, "-I", "gen.py", "{out}/f.c"]}
    suite = bench.suite({"gen.py": EMIT + "emit(open('../v').read())", "../v": "1"}, kernel, **telling(bench.folder))
    assert values(bench, suite) == [1]
    write(bench.folder, {"v": "2"})
    assert values(bench, suite) == [2]


# In this order the first generator is wanted again after the second has run.
BACK_AND_FORTH = {"name": "k", "generate": ["sh", "gen.sh", "{n}"], "params": {"cache": ["warm", "cold"], "n": [1, 2]}}


@pytest.mark.parametrize("stale", [False, True])
def test_a_library_written_into_the_suite_is_each_cases_own(bench, stale):
    script = f'echo "{returning("$1").strip()}" | cc -shared -fPIC -xc - -o libk.so'
    suite = bench.suite({"gen.sh": script}, BACK_AND_FORTH, library="libk.so", **telling(bench.folder))
    if stale:
        compile_library(suite / "libk.so", returning(9))
    assert values(bench, suite) == [1, 2, 1, 2]
    assert_reused(bench, suite, [1, 2, 1, 2])
    assert (suite / "libk.so").exists() == stale


@pytest.mark.slow
def test_a_source_written_into_the_suite_is_each_cases_own(bench):
    script = f'echo "{returning("$1").strip()}" >f.c'
    suite = bench.suite({"gen.sh": script}, BACK_AND_FORTH, source="f.c", **telling(bench.folder))
    assert values(bench, suite) == [1, 2, 1, 2]
    assert values(bench, suite) == [1, 2, 1, 2]


@pytest.mark.slow
def test_sources_written_into_the_suite_under_their_own_names_are_reused(bench):
    script = f'echo "{returning("$1").strip()}" >f$1.c'
    suite = bench.suite({"gen.sh": script}, BACK_AND_FORTH, source="f{n}.c", **telling(bench.folder))
    assert values(bench, suite) == [1, 2, 1, 2]
    assert_reused(bench, suite, [1, 2, 1, 2])
    write(suite, {"f1.c": None})
    assert values(bench, suite) == [1, 2, 1, 2]


def test_data_written_into_the_suite_is_each_cases_own(bench):
    files = {"gen.sh": 'printf "\\\\$1" >expected', "f.c": "char f(void) { return N; }"}
    top = {"source": "f.c", "symbol": "f", "cflags": "-DN={n}", "returns": "int8"}
    suite = bench.suite(files, BACK_AND_FORTH, check={"files": {"return": "expected"}}, **top)
    assert_ok(*bench.measure(suite).values())


def test_a_generators_failures(bench):
    scripts = {"skips": "echo no FPGA; exit 77", "fails": "echo oops >&2; exit 3", "idles": "true", "hangs": "sleep 99"}
    kernels = [{"name": name, "generate": ["sh", "-c", script]} for name, script in scripts.items()]
    kernels[-1]["build_timeout"] = "50ms"
    cases = bench.measure(bench.suite({}, *kernels, library="{out}/k.so"))
    assert_ended(cases["skips"], "skipped", "no FPGA")
    assert_ended(cases["fails"], "failed", "status 3", "oops")
    assert_ended(cases["idles"], "failed", "did not write k.so")
    assert_ended(cases["hangs"], "failed", "stopped after 0.05 s")


def test_a_failure_is_tried_once_in_a_run_and_again_in_the_next(bench):
    kernel = {"name": "k", "generate": ["sh", "-c", "echo >>../tries; false"], "params": {"unused": [1, 2, 3]}}
    suite = bench.suite({}, kernel, library="k.so")
    for tries in (1, 2):
        bench.measure(suite)
        assert (bench.folder / "tries").read_text() == "\n" * tries


@pytest.mark.parametrize("pattern", ["*/*/manifest.json", "*/*/out/*.so"])
@pytest.mark.slow
def test_a_damaged_entry_is_made_again(bench, pattern):
    suite = bench.suite({"f.c": returning(1)}, {"name": "k", "source": "f.c"}, **telling(bench.folder))
    values(bench, suite)
    damaged = list((bench.data / "cache").glob(pattern))
    assert damaged
    for path in damaged:
        path.write_bytes(path.read_bytes()[:50])
    assert values(bench, suite) == [1]
    shutil.rmtree(bench.data / "cache")
    assert values(bench, suite) == [1]


@pytest.mark.slow
def test_the_same_code_has_the_same_hash_and_only_a_real_build_has_a_time(bench):
    suite = bench.suite({"f.c": returning(1)}, {"name": "f", "source": "f.c", "cflags": "-g"})
    first, cached = bench.measure(suite)["f"], bench.measure(suite)["f"]
    assert "build_time" in first["metrics"] and "build_time" not in cached["metrics"]
    write(suite, {"f.c": "\n/* moved */\n" + returning(1)})
    assert bench.measure(suite)["f"]["artifact"]["hash"] == first["artifact"]["hash"]
    write(suite, {"f.c": returning(2)})
    assert bench.measure(suite)["f"]["artifact"]["hash"] != first["artifact"]["hash"]


def test_the_cache_is_trimmed_to_its_size_oldest_first(bench):
    source = "char padding[1000000] = {N};" + returning("N")
    kernel = {"name": "k", "source": "f.c", "cflags": "-DN={n}", "params": {"n": [1, 2, 3]}}
    suite = bench.suite({"f.c": source}, kernel, **telling(bench.folder))
    bench.measure(suite, "--cache-size", "3.5MB", "--jobs", "1")
    assert 2e6 < sum(path.stat().st_size for path in bench.data.glob("cache/**/*.so")) < 3.5e6
    kept = {entry for entry in bench.cache_entries() if (entry / "out/kernel.so").exists()}
    assert told(bench.measure(suite, "--filter", "*=3")["k/n=3"]) == 3
    assert {entry for entry in bench.cache_entries() if (entry / "out/kernel.so").exists()} == kept
    assert "not a size" in bench.run(suite, "--cache-size", "12", status=2).stderr


@pytest.mark.parametrize("note", [None, "damaged", "99999999999"])
@pytest.mark.slow
def test_runs_that_each_fit_into_the_cache_do_not_overfill_it_together(bench, note):
    """Each case takes 2 MB: its library, and the copy that is kept."""
    kernel = {"name": "k", "source": "f.c", "cflags": "-DN={n}", "params": {"n": [1, 2, 3]}}
    suite = bench.suite({"f.c": "char padding[1000000] = {N}; void k(void) {}"}, kernel)
    sizes = []
    for n in (1, 2, 3):
        bench.measure(suite, "--cache-size", "5MB", "--filter", f"*={n}")
        sizes.append(sum(path.stat().st_size for path in bench.data.glob("cache/**/*.so")) // 10**6)
        if note is not None:
            write(bench.data, {"cache.size": note})
    assert sizes == [2, 4, 4]


def test_a_library_that_many_kernels_share_counts_once_against_the_cache_s_size(bench):
    source = "char padding[1000000] = {1};" + "".join(f"void {name}(void) {{}}" for name in "abcdef")
    suite = bench.suite({"f.c": source}, *({"name": name, "source": "f.c"} for name in "abcdef"))
    bench.measure(suite, "--cache-size", "3MB")
    assert len(list(bench.data.glob("cache/*/*/out/plumbline-kernel.so"))) == 6
