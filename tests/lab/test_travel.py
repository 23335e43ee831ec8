"""What travels to a machine, and what comes home. The local launcher takes the same way as the others."""

import json
import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest
from desk import THREE, Desk, finish, three_kernels
from pairing import KERNEL, taking, verdict_of, virtual_clock
from running import BIN, CPUS, Repository, cases_of, compile_library, returning, suite_text, telling, told, write
from tracking import Collector, exported


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path / "desk", tmp_path / "there")
    desk.add("m", "--launcher", "local", "--cpus", str(CPUS[-1]), "--devices", "u280")
    return desk


def measure(desk, *words, status=1):
    return desk.runs(*words, "--on", "m", status=status)["m"]


def test_the_working_tree_travels_with_its_edits_submodules_and_the_ignored_files_that_it_names(desk):
    inner, project = Repository(desk.folder / "inner"), Repository(desk.folder / "project")
    inner.commit({"inner.h": "#define INNER 1"})
    source = """#include "../inner/inner.h"
#include "edited.h"
#include "linked.h"
#if __has_include("deleted.h") || __has_include("../secret")
#error
#endif
int f(void) { return INNER + EDITED + LINKED; }"""
    kernels = ({"name": "f", "source": "f.c"}, {"name": "built", "library": "../build/lib{n}.so", "params": {"n": [1]}})
    files = {"suite.toml": suite_text(*kernels, **telling(desk.there)), "f.c": source, "edited.h": "", "deleted.h": ""}
    write(project.folder / "s", files)
    project.git("submodule", "add", inner.folder)
    project.git("remote", "add", "origin", "https://ci:token@forge.example/team/compiler.git")
    project.git("checkout", "-b", "topic")
    commit = project.commit({".gitignore": "build\nsecret\n"})
    write(project.folder, {"s/edited.h": "#define EDITED 20", "s/deleted.h": None, "new é.h": "#define LINKED 300"})
    write(project.folder, {"inner/inner.h": "#define INNER 2", "secret": ""})
    (project.folder / "s/linked.h").symlink_to("../new é.h")
    compile_library(project.folder / "build/lib1.so", returning(7))
    before = project.snapshot()

    run = measure(desk, "project/s")
    assert [told(case) for case in run["cases"]] == [322, 7] and project.snapshot() == before
    described = [run["commit"][key] for key in ("id", "branch", "dirty", "repository")]
    assert described == [commit, "topic", True, "https://forge.example/team/compiler"]
    assert (run["project"], run["suites"]) == ("compiler", {"s": "s"})
    assert all("token" not in path.read_text() for path in desk.there.glob("state/**/.git/config"))

    project.git("submodule", "foreach", "git checkout .")
    project.commit()
    run = measure(desk, "project/s", "--filter", "s/f")
    assert (told(run["cases"][0]), run["commit"]["dirty"]) == (321, False)
    project.git("add", write(project.folder, {"staged": ""}) / "staged")
    assert measure(desk, "project/s", "--filter", "s/f")["commit"]["dirty"]


def test_a_suite_outside_any_repository_travels_with_what_it_names_and_no_stale_file_stays(desk):
    keys = {"generate": ["./make", "{out}/f.c"], "source": "{out}/f.c", "cflags": "-I../include -I.."}
    files = {"make": '#!/bin/sh\ncat parts/* >"$1"\n', "parts/1": '#include "n.h"\n', "parts/2": returning("N")}
    suite = desk.suite(
        {**files, "big": os.urandom(5 << 20)}, {"name": "f", **keys, **telling(desk.there)}, folder="a [b]/s"
    )
    write(suite.parent, {"include/n.h": "#define N 5", "private": ""})
    run = measure(desk, suite)
    assert (told(run["cases"][0]), run["suites"], "commit" in run) == (5, {"s": str(suite)}, False)
    (big,) = desk.there.glob("state/**/big")
    sent = big.stat().st_mtime_ns
    assert not list(desk.there.glob("state/**/private"))

    write(suite, {"parts/2": None, "parts/3": "int f(void) { return 6; } #"})
    output = desk.run(suite, "--on", "m", status=1).stdout
    assert "stray" in output and "redefinition" not in output and "files/" not in output
    assert big.stat().st_mtime_ns == sent


def test_a_shallow_clone_then_a_whole_one_and_two_clones_against_each_other(desk):
    project = Repository(desk.folder / "project")
    clock = virtual_clock(Desk(desk.there, desk.there))
    first = project.commit({"suite.toml": suite_text(KERNEL, env=clock), "f.c": taking(1000)})
    project.commit({"f.c": taking(2000)})
    project.git("clone", "--depth=1", f"file://{project.folder}", desk.folder / "ci/project")
    assert list(cases_of(measure(desk, "ci/project", status=0))) == ["f"]
    (case,) = measure(desk, "compare", "project", "--base", first, "--head", "main")["cases"]
    assert (case["id"], verdict_of(case)) == ("project/f", ("slower", 2))
    write(desk.folder, {"ci/project/f.c": taking(500)})
    assert verdict_of(measure(desk, "compare", "project", "ci/project", status=0)["cases"][0]) == ("faster", 0.25)
    assert len(desk.stored()) == 1


def test_reserved_cpus_and_needs_hold_and_the_run_is_uploaded_from_home(desk, tmp_path):
    needs = {"arch": os.uname().machine.upper(), "card": ["u280"], "absent": "u280, warp-drive"}
    kernels = ({"name": name, "source": "f.c", "symbol": "f", "needs": need} for name, need in needs.items())
    suite = desk.suite({"f.c": "void f(void) {}"}, *kernels)
    desk.add("lab-1", "--launcher", "local", "--cpus", str(CPUS[-1]), "--devices", "u280")
    with Collector(tmp_path / "collector") as collector:
        desk.env["BENCH_TOKEN"] = collector.token
        run = desk.runs(suite, "--on", "lab-1", "--upload", collector.url)["lab-1"]
    assert exported(collector.data) == desk.stored() == [{"type": "run", **run}]
    cases = cases_of(run)
    assert [case["status"] for case in cases.values()] == ["ok", "ok", "skipped"]
    assert "it needs warp-drive, which this machine lacks" in cases["absent"]["message"]
    assert cases["card"]["placement"]["cpus"] == [CPUS[-1]] and run["machine"]["launcher"] == "local"
    assert desk.measure(suite)["card"]["status"] == "skipped"


def test_a_terminal_shows_a_line_for_each_machine_and_none_is_left(desk):
    desk.add("second", "--launcher", "local")
    ours, theirs = pty.openpty()
    desk.env["TERM"], shown = "xterm", b""
    with desk.start(three_kernels(desk), "--on", "all", "--time", "10ms", stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
        assert process.wait() == 0
    os.close(ours)
    screen, views = [], []
    for text, erased in re.findall(r"(?s)(.*?)(?:\r\x1b\[(\d+)A\x1b\[J|\Z)", shown.decode()):
        screen += text.splitlines()
        views += [screen.pop() for _ in range(int(erased or 0))]
    for name in ("m", "second"):
        assert any(re.fullmatch(rf"{name} +\[2/3, .*\] measuring s/b", view) for view in views)
        assert [line.split()[2] for line in screen if re.match(rf"{name} +\| s/", line)] == THREE
    assert not any("] measuring" in line for line in screen) and "6 measured" in screen[-1]


def test_changed_hardware_is_refused_until_it_is_accepted(desk):
    file = desk.machines / "m.toml"
    memory = re.search(r'memory = "(.*) GiB"', file.read_text())
    rebooted = file.read_text().replace(memory[0], f'memory = "{float(memory[1]) * 1.01} GiB"')
    file.write_text(f"# Under the desk\n{rebooted}")
    assert desk.run("machine", "check").stdout.startswith("m: ok;")
    file.write_text(re.sub(r'\ncpu = ".*"', '\ncpu = "Pentium"', file.read_text()))
    suite = three_kernels(desk)
    errors = desk.run(suite, "--on", "m", status=3).stderr
    assert 'its hardware has changed: cpu "Pentium" -> "' in errors and "machine check m --accept" in errors
    assert "m: changed;" in desk.run("machine", "check", "m", status=1).stdout and not desk.stored()
    desk.run("machine", "check", "m", "--accept")
    assert file.read_text().startswith("# Under the desk\n") and "Pentium" not in file.read_text()
    measure(desk, suite, "--filter", "s/a", status=0)


def test_machines_are_listed_chosen_and_removed(desk):
    typed = '\ufeff# By hand\r\n\r\nlauncher = " SSH "\r\ntags = "Arm"\r\nhost = "me@pi"\r\ncpus = [2, "4 - 5"]\r\n'
    write(desk.machines, {"pi.toml": typed, "pi.toml~": "[", ".#pi.toml": "["})
    rows = [line.split()[:6] for line in desk.run("machine", "list").stdout.splitlines()]
    assert rows[1][:4] == ["m", "local", "-", str(CPUS[-1])] and rows[2] == [
        "pi",
        "ssh",
        "me@pi",
        "Arm",
        "2,4-5",
        "not",
    ]
    suite = three_kernels(desk)
    for words, message in {
        (suite, "--on", "arm"): "machine check pi probes it",
        (suite, "--on", "arn"): 'did you mean "Arm"',
        (suite, "--on", "m", "--machine", "x"): "not both",
        (suite, "--on", "m", "--prepared", "."): "cannot travel",
        (suite, "--on", "all", "--gbench-json", "-"): "can hold one machine",
        (suite, "--on", "m", "--filter", "nothing"): "no case matches",
        ("machine", "add", "m"): "registered already",
        ("machine", "add", "../x"): "cannot be a machine's name",
        ("machine", "add", "all"): "cannot be a machine's name",
        ("machine", "add", "x", "--cpus", "3-"): 'error: cpus: "3-" is not a list of CPUs',
        ("machine", "add", "x", "--account", "a"): "account does not apply where the launcher is ssh",
        ("machine", "add", "x", "--launcher", "local", "--cpus", "60000"): "CPUs 60000 are reserved, but only",
        ("machine", "check", "--tag", "x"): "edit its file",
        ("machine", "remove", "m", "x"): "no machine is named x",
        ("machine", "lsit"): 'did you mean "list"',
    }.items():
        assert message in desk.run(*words, status=2).stderr
    write(desk.machines, {"pi.toml": 'launcher = "slurm"\npartition = "p"\ntime_limit = "1:00:00"\n'})
    assert "pi.toml:3: time_limit" in desk.run("machine", "list", status=2).stderr
    desk.run("machine", "remove", "m", "pi")
    assert "No machine is registered" in desk.run("machine", "list").stdout


def test_an_agent_of_another_protocol_is_refused(desk):
    hello = json.dumps({"type": "hello", "protocol": 999, "version": "9.0"})
    write(desk.there, {"agent": f"#!/bin/sh\nprintf '\\036m{len(hello)}\\n%s\\n' '{hello}'\ncat >/dev/null\n"})
    with desk.start("machine", "add", "new", "--launcher", "local", "--program", "~/agent") as process:
        assert "its bench-run 9.0 cannot work with this one" in finish(process, 2)[1]


def test_overrides_travel_with_the_files_that_they_name(desk):
    kernel = {"name": "f", "library": "{lib}", "params": {"lib": ["none.so"]}}
    write(desk.folder / "s", {"suite.toml": suite_text(kernel, **telling(desk.there))})
    compile_library(desk.folder / "elsewhere/f.so", returning(7))
    run = measure(desk, "s", "--param", "lib=../elsewhere/f.so")
    assert run["partial"] and [told(case) for case in run["cases"]] == [7]


def test_a_library_with_a_set_up_is_built_and_timed_there(desk):
    subprocess.run([BIN / "bench-run", "new", "library", desk.folder / "mine"], check=True, capture_output=True)
    Repository(desk.folder / "mine").commit()
    (case,) = measure(desk, "mine", "--param", "n=64", status=0)["cases"]
    assert case["checked"] and case["sampling"]["setups"] > case["sampling"]["processes"]
    assert case["metrics"]["setup_time"]["value"] > 0
