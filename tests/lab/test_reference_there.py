"""A Python reference, and a check against the base, under --on."""

import pytest
from desk import Desk
from running import CACHE, Repository, assert_ended, assert_ok, cases_of, returning, suite_text, write


@pytest.mark.generator("tvm")
def test_a_machine_runs_the_reference_and_keeps_the_build_that_sets_the_outputs(tmp_path):
    desk = Desk(tmp_path / "desk", tmp_path / "there")
    desk.env["XDG_CACHE_HOME"] = str(CACHE.parent)
    desk.add("m", "--launcher", "local")
    checks = {"python": {"python": "../common/reference.py", "toolchain": "tvm"}, "base": "base"}
    kernels = ({"name": name, "check": check} for name, check in checks.items())
    reference = "import os\ndef f(): return 7 if os.environ['WHERE'] == 'm' else 0\n"
    project = Repository(desk.folder / "project")
    suite = suite_text(*kernels, source="f.c", symbol="f", returns="int32")
    write(project.folder, {"s/suite.toml": suite, "common/reference.py": reference})

    def measured(value, status=0):
        project.commit({"s/f.c": returning(value)})
        return cases_of(desk.runs("project/s", "--on", "m", status=status)["m"])

    first = measured(7)
    assert_ok(first["python"])
    assert_ok(first["base"], checked=False)
    for case in measured(8, status=1).values():
        assert_ended(case, "wrong", "the return value is 8, expected 7")
