"""What goes wrong on a machine, or at home meanwhile."""

import json
import os
import signal

import pytest
from desk import THREE, Desk, finish, three_kernels
from pairing import KERNEL, Project, virtual_clock
from running import GENERATORS_RUN, Repository, is_alive, returning, suite_text, telling, told, wait_until, write


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path / "desk", tmp_path / "there")
    desk.add("m", "--launcher", "local")
    return desk


def test_nothing_is_written_or_removed_through_a_link_and_what_git_does_not_show_travels(desk, tmp_path):
    datasets = write(tmp_path / "datasets", {"n.h": "#define N 1", "x": "the user's"})
    project = Repository(desk.folder / "project")
    headers = ["../data/n.h", "../near/m.h", "../was-link/x", "../was-file/y", "{repo}/build/r.h"]
    source = "".join(f'#include "{name.replace("{repo}", "..")}"\n' for name in [*headers, "../hidden.h"])
    suite = suite_text({"name": "f", "source": "f.c", "depends": headers, "generate": "true", **telling(desk.there)})
    for name in ("data", "was-link"):
        (project.folder / name).symlink_to(datasets)
    project.commit({".gitignore": "mine\nbuild\nnear\n", "hidden.h": "", "was-file": "", "was-folder/x": ""})
    project.git("update-index", "--skip-worktree", "hidden.h")
    write(project.folder, {"was-link": None, "was-file": None, "was-folder/x": None})
    (project.folder / "was-folder").rmdir()
    (project.folder / "was-folder").symlink_to(datasets)
    (project.folder / "near").symlink_to("build")
    values = {"build/m.h": "M 2", "was-link/x": "X 4", "was-file/y": "Y 8", "build/r.h": "R 16", "hidden.h": "H 32"}
    write(project.folder, {name: f"#define {value}" for name, value in values.items()})
    write(project.folder / "mine", {"suite.toml": suite, "f.c": source + returning("N + M + X + Y + R + H")})
    for _ in range(2):
        assert told(desk.runs("project/mine", "--on", "m", status=1)["m"]["cases"][0]) == 63
        assert {path.name: path.read_text() for path in datasets.iterdir()} == {"n.h": "#define N 1", "x": "the user's"}


def test_a_killed_agent_leaves_nothing_running_and_no_lock_in_the_way(desk):
    script = """#!/bin/sh
[ -e "$THERE/pids" ] && exit
touch .git/index.lock
setsid sleep 600 &
echo $PPID $! >"$THERE/new" && mv "$THERE/new" "$THERE/pids"
wait
"""
    project = Repository(desk.folder / "project")
    suite = suite_text({"name": "f", "source": "{repo}/f.c"}, prepare="./prepare")
    words = ("history", f"{project.commit()}..main", "project", "--on", "m", "--time", "10ms")
    project.commit({"suite.toml": suite, "prepare": script, "f.c": "void f(void) {}"})
    with desk.start(*words) as process:
        wait_until((desk.there / "pids").exists)
        agent, daemon = map(int, (desk.there / "pids").read_text().split())
        os.kill(agent, signal.SIGKILL)
        assert "the agent was killed by SIGKILL" in finish(process, 3)[1]
    assert not is_alive(daemon)
    project.commit()
    assert "2 measured now" in desk.run(*words).stdout


def test_a_full_disk_is_not_blamed_on_the_commit_and_strict_is_not_remembered_away(desk):
    project = Repository(desk.folder / "project")
    words = ("history", f"{project.commit()}..main", "project/s", "--on", "m", "--time", "10ms")
    project.commit()
    script = '#!/bin/bash\necho "void f(void) {}" | tee "$1" "$THERE/disk"\n'
    kernel = {"name": "f", "generate": ["./make", "{out}/f.c"], "source": "{out}/f.c", "env": {"LC_ALL": "C"}}
    project.commit({"s/suite.toml": suite_text(kernel), "s/make": script})
    (desk.there / "disk").symlink_to("/dev/full")
    assert "No space left on device" in desk.run(*words, status=3).stderr and not desk.stored()
    write(desk.there, {"disk": None})
    assert "1 measured now" in desk.run(*words).stdout
    assert "not measured" in desk.run(*words, "--strict", status=1).stdout


def test_the_same_command_twice_takes_turns_and_a_long_one_keeps_its_journal(desk):
    words = (three_kernels(desk), "--on", "m", "--time", "10ms")
    desk.hold("m")
    with desk.start(*words, "--csv", "-") as first:
        desk.await_held("m")
        for path in desk.data.glob("unfinished/**/*"):
            os.utime(path, (0, 0))
        with desk.start(*words, "--again") as second:
            assert "Waiting for the same command" in second.stderr.readline()
            desk.release("m")
            assert finish(first, 0)[0].count('"ok","time"') == len(THREE)
            finish(second, 0)
    assert desk.stored_cases("m") == sorted(THREE * 2)


def test_a_machine_whose_file_was_mended_is_asked_again(desk):
    desk.add("down", "--launcher", "local", "--setup", '! [ -e "$THERE/down" ]')
    write(desk.there, {"down": ""})
    kernel = {"name": "f", "source": "f.c", "generate": ["sh", "-c", "echo $WHERE; test $WHERE = mended"]}
    words = (desk.suite({"f.c": "void f(void) {}"}, kernel), "--on", "all")
    assert desk.runs(*words, status=3)["m"]["cases"][0]["status"] == "failed"
    write(desk.machines, {"m.toml": (desk.machines / "m.toml").read_text().replace("WHERE=m", "WHERE=mended")})
    assert desk.runs(*words, status=3)["m"]["cases"][0]["status"] == "ok"


def test_a_login_that_hangs_is_given_up(desk):
    words = ("machine", "add", "stuck", "--launcher", "local", "--patience", "1s", "--setup", "sleep 600")
    assert "did not start within 10 s" in desk.run(*words, status=3).stderr


def test_the_cases_that_a_killed_agent_had_finished_come_home_with_the_next(desk):
    script = f'#!/bin/sh\n[ -e "$THERE/killed" ] || {{ touch "$THERE/killed"; kill -KILL {GENERATORS_RUN}; }}\n'
    files = {"a.c": "void a(void) {}", "b.c": "void b(void) {}", "kill": script}
    suite = desk.suite(files, {"name": "a", "source": "a.c"}, {"name": "b", "source": "b.c", "generate": "./kill"})
    words = (suite, "--on", "m", "--time", "10ms")
    assert "killed by SIGKILL" in desk.run(*words, status=3).stderr
    assert "Kept 1 case" in desk.run(*words).stdout
    assert desk.stored_cases("m") == ["s/a", "s/b"]


@pytest.mark.parametrize("is_history", [True, False])
def test_the_slowdown_that_a_killed_agent_had_found_fails_the_first_job_that_contains_its_commit(desk, is_history):
    project = Project(desk, Repository(desk.folder / "project"))
    script = f'#!/bin/sh\n! rm "$THERE/kill" || kill -KILL {GENERATORS_RUN}\n'
    killer = {
        "name": "z",
        "kind": "command",
        "command": ["true"],
        "generate": ["./kill", "{commit}"],
        "threshold": "90%",
    }
    project.edit({"s/suite.toml": suite_text({**KERNEL, "env": virtual_clock(desk)}, killer), "s/kill": script})
    anchor = project.commit(1000)
    words = (project.suite, "--on", "m", "--time", "10ms")
    job = ("history", f"{project.start}..", *words) if is_history else words
    desk.run(*job)
    slow = project.commit(2000)
    write(desk.there, {"kill": ""})
    assert "killed by SIGKILL" in desk.run(*job, status=3).stderr
    assert "cut short" not in desk.run("compare", "--base", slow, *words).stdout
    project.git("checkout", "-b", "other", anchor)
    assert "cut short" not in desk.run(*words).stdout
    project.git("checkout", "main")
    if not is_history:
        project.commit()
    assert f"slower at {slow[:12]}" in desk.run(*job, status=1).stdout
    assert "cut short" not in desk.run(*job).stdout
    assert [run["commit"]["id"] for run in desk.stored() if "interrupted" in run] == [slow]


def test_a_command_is_whole_though_its_agent_was_killed_after_the_last_case(desk):
    desk.add("down", "--launcher", "local", "--setup", '! [ -e "$THERE/down" ]')
    write(desk.there, {"down": ""})
    words = (three_kernels(desk), "--on", "all")
    run = desk.runs(*words, status=3)["m"]
    (kept,) = desk.data.glob("unfinished/*/m-*/*.json")
    kept.write_text(json.dumps({**run, "interrupted": True}))  # as the next agent would have sent it
    write(desk.there, {"down": None})
    whole = desk.runs(*words)["m"]
    assert "interrupted" not in whole and whole["cases"] == run["cases"]
