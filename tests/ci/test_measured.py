"""From real commits, through bench-run, to the changes and their causes."""

import json

import pytest
from forge import Store
from pairing import KERNEL, virtual_clock
from running import Bench, Repository, buffer, suite_text

SOURCE = """#include <stdlib.h>
#include <unistd.h>
void f(int *restrict y, const int *restrict x) {{
    for ({index} i = 0; i < 16384; i++) y[i] = x[i] + 1;
    usleep({microseconds});
    if (getenv("SLOW")) usleep(900);
}}
"""


@pytest.mark.slow
def test_a_commit_that_loses_its_vectors_is_named_with_the_cause(tmp_path):
    bench, repository = Bench(tmp_path), Repository(tmp_path / "project")
    args = [buffer("y", "int32", [16384], role="out"), buffer("x", "int32", [16384])]
    keys = {"args": args, "cflags": ["-O3"], "env": virtual_clock(bench)}
    suite = suite_text(KERNEL, **keys)
    start = repository.commit()
    before = repository.commit({"s/suite.toml": suite, "s/f.c": SOURCE.format(index="int", microseconds=16)})
    guilty = repository.commit({"s/f.c": SOURCE.format(index="volatile int", microseconds=32)})
    _, (old, _) = bench.history(f"{start}..main", "project/s")

    store = Store(bench.data, cwd=repository.folder)
    (change,) = json.loads(store.run("changes", "--json", "-").stdout)
    assert (change["from"], change["commit"], change["blamed"], change["summary"]) == (
        before,
        guilty,
        True,
        "2.0x slower",
    )
    assert change["explanation"]["cause"] == "vector-width" and "at a time instead of 4" in change["cause"]
    assert change["diff"]["from"] == old["cases"][0]["artifact"]["hash"]
    assert "paddd" in store.run("changes", "--commit", "HEAD").stdout.partition("disassembly")[2]
    assert store.run("triage", "expected", "HEAD").stdout.startswith(change["id"])

    # Neither of these edits changes the binary.
    repository.commit({"s/suite.toml": suite_text(KERNEL, **keys | {"env": keys["env"] | {"SLOW": "1"}})})
    repository.commit({"s/suite.toml": suite_text(KERNEL, **keys | {"args": [args[0], args[1] | {"shape": [20000]}]})})
    bench.history(f"{guilty}..main", "project/s")
    (change,) = json.loads(store.run("changes", "--commit", "HEAD~", "--json", "-").stdout)
    assert change["blamed"] and change["cause"].endswith("Code changed: its env")
    assert "its arguments or inputs were edited" in store.run("gate").stdout
