"""Patterns and included files under --on: the machine finds the kernels, and the desk learns of them."""

import pytest
from desk import Desk
from running import CPUS, assert_ok, cases_of, suite_text
from signatures import library


@pytest.mark.slow
def test_a_machine_finds_the_kernels(tmp_path):
    desk = Desk(tmp_path / "desk", tmp_path / "there")
    desk.add("m", "--launcher", "local", "--cpus", str(CPUS[-1]))
    files = {"k.c": library(a=0, b=0), "f.c": "void f(void) {}", "f.toml": suite_text({"name": "f", "source": "f.c"})}
    listing = {"name": "*", "generate": ["cp", "f.toml", "{out}"], "include": "{out}/f.toml"}
    suite = desk.suite(files, {"name": "*", "kind": "tvm", "source": "k.c"}, listing)
    cases = cases_of(desk.runs(suite, "--on", "m")["m"])
    assert list(cases) == ["a", "b", "f"]
    assert_ok(*cases.values(), checked=False)
    assert list(cases_of(desk.runs(suite, "--on", "m", "--filter", "s/b")["m"])) == ["b"]
