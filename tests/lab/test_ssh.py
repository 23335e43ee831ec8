"""Two real sshd hosts, neither of which can see the files of the desk."""

import os
import signal
from types import SimpleNamespace

import pytest
from desk import THREE, Desk, finish, three_kernels
from namespaces import Host, require
from pairing import KERNEL, taking, verdict_of, virtual_clock
from running import Repository, assert_ok, cases_of, suite_text, wait_until, write
from sshd import start_sshd

NAMES = ("one", "two")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    require("sshd", "ssh")
    folder = tmp_path_factory.mktemp("lab")
    (folder / "desks").mkdir()
    home, hosts = Host(), {name: Host() for name in NAMES}
    try:
        for number, (name, host) in enumerate(hosts.items()):
            host.run("mount", "-t", "tmpfs", "none", folder / "desks")
            start_sshd(host, folder, name, home.wire(host, number))
        yield SimpleNamespace(folder=folder, home=home, hosts=hosts)
    finally:
        for host in (home, *hosts.values()):
            host.close()


@pytest.fixture
def desk(lab, tmp_path):
    desk = Desk(lab.folder / "desks" / tmp_path.name, tmp_path, lab.home)
    desk.add_host = lambda name, *words: desk.add(name, f"--ssh-option=-F{lab.folder}/config", *words)
    return desk


def test_a_history_a_comparison_and_a_bisection_run_on_both_hosts(desk, lab):
    for name in NAMES:
        desk.add_host(name, "--tag", "x86")
    repository = Repository(desk.folder / "it's a $project")
    suite = repository.folder / "s"
    clock = virtual_clock(SimpleNamespace(folder=desk.there))
    start = repository.commit()
    good = repository.commit({"s/suite.toml": suite_text(KERNEL, env=clock), "s/f.c": taking(1000)})
    guilty = repository.commit({"s/f.c": taking(1100)}, "Slow down")
    repository.commit({"README": "Later"})
    assert "No such file" in lab.hosts["one"].run("sh", "-c", 'ls "$0" 2>&1; true', suite)

    output, runs = desk.history(f"{start}..main", suite, "--on", "x86")
    for name in NAMES:
        own = [run for run in runs if run["machine"]["name"] == name]
        assert [verdict_of(run["cases"][0]) for run in own[1:]] == [("slower", 1.1), "same code"]
        assert {(run["machine"]["launcher"], run["project"], run["commit"]["trunk"]) for run in own} == {
            ("ssh", "it's a $project", "main")
        }
        assert f"{name} |   s/f: +10.0% [+10.0, +10.0] slower at {guilty[:12]} Slow down" in output, output

    write(suite, {"f.c": taking(550)})
    runs = desk.runs("compare", suite, "--base", "main", "--on", "all", "--markdown", "comment.md")
    assert [verdict_of(runs[name]["cases"][0]) for name in NAMES] == [("faster", 0.5)] * 2
    assert "2 faster" in (desk.folder / "comment.md").read_text()
    found = desk.run("bisect", f"{good}..main", suite, "--on", "one,two", "--time", "10ms")
    assert found.stdout.splitlines()[-1] == guilty
    assert len(desk.stored()) == 6
    for host in lab.hosts.values():
        host.await_quiet()


def test_a_cut_link_spares_the_other_host_leaves_nothing_running_and_loses_nothing(desk, lab):
    desk.add_host("one")
    desk.add_host("two", "--patience", "5s")
    words = (three_kernels(desk), "--on", "all", "--time", "10ms")
    desk.hold("two")
    with desk.start(*words, "--junit", "report.xml") as process:
        desk.await_held("two")
        assert "bench-worker" in lab.hosts["two"].processes().values()
        lab.home.run("ip", "link", "set", "wire1", "down")
        try:
            _, errors = finish(process, 3)
            # sshd cannot know of the cut, and keeps its end of the connection.
            lab.hosts["two"].await_quiet(but=["sshd"])
        finally:
            lab.home.run("ip", "link", "set", "wire1", "up")
    assert "error: two\n  cause: the link went silent" in errors and "not finished on two" in errors
    assert (desk.stored_cases("one"), desk.stored_cases("two")) == (THREE, [])
    assert 'errors="1"' in (desk.folder / "report.xml").read_text()

    desk.release("two")
    runs = desk.runs(*words)
    assert (desk.stored_cases("one"), desk.stored_cases("two")) == (THREE, THREE)
    parts = [(len(run["cases"]), "interrupted" in run) for run in desk.stored() if run["machine"]["name"] == "two"]
    assert sorted(parts) == [(1, True), (2, False)]
    for run in runs.values():
        assert list(cases_of(run)) == ["a", "b", "c"] and "interrupted" not in run
        assert_ok(*run["cases"], checked=False)
    assert not list(desk.there.glob("state/*/outbox/*/*.json")) and not list(desk.data.glob("unfinished/*/order"))


def test_ctrl_c_brings_home_what_has_finished_and_a_killed_desk_leaves_nothing_running(desk, lab):
    desk.add_host("one")
    words = (three_kernels(desk), "--on", "one", "--time", "10ms")
    before = set(lab.hosts["one"].processes())
    for number in (signal.SIGINT, signal.SIGKILL):
        desk.hold("one")
        with desk.start(*words) as process:
            desk.await_held("one")
            os.kill(process.pid, number)
            finish(process, -number)
        wait_until(lambda: set(lab.hosts["one"].processes()) <= before)
        desk.release("one")
        assert desk.stored_cases("one") == ["s/a"]
    assert "Kept 1 case from the last try" in desk.run(*words).stdout
    assert desk.stored_cases("one") == THREE


def test_a_host_that_cannot_be_used_says_why_and_is_not_registered(desk, lab):
    config = f"--ssh-option=-F{lab.folder}/config"
    for words, parts in {
        ("--ssh-option=-p2222",): ["Connection refused"],
        ("--ssh-option=-oUserKnownHostsFile=/dev/null",): ["Host key verification failed"],
        ("--program", "no such"): ["no such: not found", "install Plumbline there"],
        ("--setup", "echo no module; (exit 4)"): ["no module\nsetup command 1 exited with status 4"],
    }.items():
        errors = desk.run("machine", "add", "one", *words, config, status=3).stderr
        assert all(part in errors for part in ["one was not registered", *parts]), errors
    assert not desk.machines.exists()
