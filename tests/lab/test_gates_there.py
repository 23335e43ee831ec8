"""A gate holds on another machine as it does at home, where the base must be built again too."""

import pytest
from desk import Desk
from pairing import KERNEL, Project, virtual_clock
from running import Repository, suite_text


@pytest.mark.slow
def test_a_generator_that_takes_more_memory_fails_there(tmp_path):
    desk = Desk(tmp_path / "desk", tmp_path / "there")
    desk.add("m", "--launcher", "local")
    project = Project(desk, Repository(desk.folder / "project"))
    keys = {"env": virtual_clock(desk), "gate": {"build_peak_memory": "50%"}, "prepare": ["touch", "prepared"]}
    project.edit({"s/suite.toml": suite_text({**KERNEL, "generate": ["./generate", "{repo}"]}, **keys)})

    def commit(mebibytes):
        script = f'#!/bin/sh\ntest -e "$1/prepared" && dd if=/dev/zero of=/dev/null count=1 bs={mebibytes}M\n'
        project.edit({"s/generate": script})
        return project.commit(1000)

    start = commit(1)
    desk.runs(project.suite, "--on", "m")
    commit(150)
    for words in [], ["compare", "--base", start]:
        (case,) = desk.runs(*words, project.suite, "--on", "m", status=1)["m"]["cases"]
        growth = case["growth"]["build_peak_memory"]
        assert (growth["verdict"], growth["base_commit"], growth["rebuilds"]) == ("exceeded", start, 1)
