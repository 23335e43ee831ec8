"""A generator depends on what its processes really use, and on the whole suite where that cannot be seen."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading

import pytest
from running import BIN, CODE, PATIENCE, ROOT, Repository, assert_ok, returning, telling, told, write

PYTHON = sys.executable


class Generated:
    """A suite whose kernel returns what a shell command prints as it is generated."""

    def __init__(self, bench, command, files, *words, **keys):
        self.bench = bench
        script = f'echo >>../runs; value=$({command}) || exit; echo "{returning("$value").strip()}" >"$1"'
        kernel = {"name": "k", "generate": ["sh", "gen.sh", "{out}/f.c", *words], "source": "{out}/f.c", **keys}
        self.suite = bench.suite({"gen.sh": script, "unread": "a", **files}, kernel, **telling(bench.folder))

    def after(self, change=None):
        """The kernel's value, and how often the generator has run in all."""
        change() if callable(change) else write(self.suite, change or {})
        case = self.bench.measure(self.suite)["k"]
        if case["status"] == "skipped":
            pytest.skip("this machine cannot run the generator")
        return told(case), len((self.bench.folder / "runs").read_text())

    def unobserved(self):
        facts = [json.loads(path.read_text())["facts"] for path in self.bench.data.glob("cache/*/*/manifest.json")]
        return " ".join(each.get("unobserved", "") for each in facts).strip()

    def assert_narrow(self, change):
        assert self.after() == (1, 1)
        assert self.after({"unread": "b", "results.json": "{}"}) == (1, 1), self.unobserved()
        assert self.after(change) == (2, 2)

    def assert_wide(self, reason):
        assert self.after() == (1, 1)
        assert reason in self.unobserved()
        assert self.after() == (1, 1)
        assert self.after({"unread": "b"}) == (1, 2)


@pytest.fixture(scope="module")
def direct(tmp_path_factory):
    program = tmp_path_factory.mktemp("direct") / "direct"
    subprocess.run(["cc", "-static", "-o", program, CODE / "direct.c"], check=True)
    return program


PREPROCESS = "echo V | cc -E -P -I../early -I../include -include v.h -xc -"
HEADER = {"../include/v.h": "#define V 1", "../early/other.h": ""}
IN_THREAD = "import ctypes, threading\nc = ctypes.CDLL(None)\nf = lambda: print(c.lseek(c.open(b'v', 0), 0, 2))\n"
OPTIONAL = "try: from optional import V\nexcept ImportError: V = 1\nprint(V)"
USES = {
    "header that only cc reads": (PREPROCESS, HEADER, {"../include/v.h": "#define V 2"}),
    "header that cc would find first": (PREPROCESS, HEADER, {"../early/v.h": "#define V 2"}),
    "hidden file, from another folder": ("cd deep && cat ../.v", {"deep/x": "", ".v": "1"}, {".v": "2"}),
    "file reached through /proc": ("cat /proc/self/cwd/v", {"v": "1"}, {"v": "2"}),
    "file that native code reads in a thread": (
        f"{PYTHON} v.py",
        {"v.py": IN_THREAD + "threading.Thread(target=f).start()", "v": "a"},
        {"v": "ab"},
    ),
    "size that was asked for": ("stat -c %s v", {"v": "a"}, {"v": "ab"}),
    "name in a listed folder": ("ls ../rules | wc -l", {"../rules/a": ""}, {"../rules/b": ""}),
    "name in a folder that Python lists": (
        f"{PYTHON} deep/v.py",
        {"deep/v.py": "import glob, json\nprint(len(glob.glob('deep/*.txt')))", "deep/a.txt": ""},
        {"deep/b.txt": ""},
    ),
    "module that was absent": (f"{PYTHON} v.py", {"v.py": OPTIONAL}, {"optional.py": "V = 2"}),
    "file that was probed and absent": ("test -e deep/v && echo 2 || echo 1", {}, {"deep/v": ""}),
    "folder that was probed and present": ("test -d v && echo 1 || echo 2", {"v/x": ""}, "rm -r v; touch v"),
    "link's text": ("readlink v", {}, "ln -sfn 2 v"),
    "link on the way": ("cat v/x", {"1/x": "1", "2/x": "2"}, "ln -sfn 2 v"),
    "script's interpreter": (
        "./tool",
        {"tool": "#!./v\n", "1": "#!/bin/sh\necho 1", "2": "#!/bin/sh\necho 2"},
        "ln -sfn 2 v",
    ),
    "file that it reads and rewrites": ("cat ../db; sed -i s/x/y/ ../db", {"../db": "1"}, {"../db": "2"}),
    "file that it makes if absent": ("test -e made || echo 1 >made; cat made", {}, {"made": "2"}),
    "file that it links to": ("ln ../v copy; cat copy; rm copy", {"../v": "1"}, {"../v": "2"}),
}


@pytest.mark.parametrize("what", USES)
@pytest.mark.slow
def test_an_unread_file_is_no_input_but_this_is(bench, what):
    command, files, change = USES[what]
    generated = Generated(bench, command, files)
    if isinstance(change, str):
        if change.startswith("ln"):
            (generated.suite / "v").symlink_to("1")
        generated.assert_narrow(lambda: subprocess.run(["sh", "-c", change], cwd=generated.suite, check=True))
    else:
        generated.assert_narrow(change)


@pytest.mark.slow
def test_a_static_childs_direct_calls_are_seen(bench, direct):
    Generated(bench, f"{direct} ../v", {"../v": "1"}).assert_narrow({"../v": "2"})


@pytest.mark.slow
def test_depends_counts_though_nothing_reads_it(bench):
    generated = Generated(bench, "echo 1", {"named": "a"}, depends="named")
    assert [generated.after(change) for change in ({}, {"unread": "b"}, {"named": "b"})] == [(1, 1), (1, 1), (1, 2)]


@pytest.mark.slow
def test_an_entry_that_does_not_say_what_was_probed_is_not_used(bench):
    generated = Generated(bench, "echo 1", {})
    assert generated.after() == (1, 1)
    for path in bench.data.glob("cache/*/*/manifest.json"):
        path.write_text(path.read_text().replace('"probes"', '"other"'))
    assert generated.after() == (1, 2)


@pytest.mark.parametrize("before", ["", "sleep 9 >/dev/null &"])
@pytest.mark.slow
def test_the_repositorys_tree_counts_only_for_a_generator_that_was_not_fully_seen(bench, before):
    generated = Generated(bench, f'{before} cat "$2/v"', {"../v": "1", "../other": "a"}, "{repo}")
    Repository(bench.folder).commit({".gitignore": "data\nlock*\nruns\n"})
    assert generated.after() == generated.after() == (1, 1)
    runs = 2 if before else 1
    assert generated.after({"../other": "b"}) == (1, runs)
    assert generated.after({"../v": "2"}) == (2, runs + 1)


@pytest.mark.parametrize("edit", ["echo 2 >v", "rm v", "touch rules/b"])
@pytest.mark.slow
def test_an_edit_while_the_generator_runs_is_not_lost(bench, edit):
    # It waits for a process to end, since a file as the signal would itself be an input that changed.
    wait = "touch ../waits; while kill -0 $EDITOR_ID; do sleep 0.01; done"
    command = f"if ls rules | grep -q b; then echo 2; else cat v || echo 2; fi; {wait}"
    generated = Generated(bench, command, {"v": "1", "rules/a": ""})
    script = f"until test -e ../waits; do sleep 0.01; done; {edit}"
    editor = subprocess.Popen(["timeout", str(PATIENCE), "sh", "-c", script], cwd=generated.suite)
    threading.Thread(target=editor.wait, daemon=True).start()
    bench.env["EDITOR_ID"] = str(editor.pid)
    assert generated.after() == (1, 1)
    assert generated.after() == (2, 2)


HIDING = {
    "left a process running": "sleep 9 >/dev/null & echo 1",
    "io_uring": "{direct} io_uring v",
    "another architecture": "{direct} i386 v",
    "gains privileges": "cp /bin/cat ../cat; chmod u+s ../cat; ../cat v",
    "renamed a folder": "mkdir ../a; mv ../a ../b; rmdir ../b; echo 1",
    "not UTF-8": "test -e \"$(printf '\\377')\"; echo 1",
}


@pytest.mark.parametrize("reason", HIDING)
@pytest.mark.slow
def test_the_whole_suite_counts_where_reads_may_be_missed(bench, direct, reason):
    Generated(bench, HIDING[reason].format(direct=direct), {"v": "1"}).assert_wide(reason)


@pytest.mark.slow
def test_a_file_that_a_server_reads_for_the_generator_counts(bench):
    client = "import socket\ns = socket.socket(socket.AF_UNIX)\ns.connect('../socket')\nprint(s.recv(9).decode())"
    generated = Generated(bench, f"{PYTHON} v.py", {"v.py": client, "v": "1"})

    def serve():
        for _ in range(2):
            with server.accept()[0] as connection:
                connection.send((generated.suite / "v").read_bytes())

    folder = os.open(bench.folder, os.O_PATH)  # a socket's path must be short
    with socket.create_server(f"/proc/self/fd/{folder}/socket", family=socket.AF_UNIX) as server:
        os.close(folder)
        threading.Thread(target=serve, daemon=True).start()
        assert generated.after() == generated.after() == (1, 1)
        assert generated.after({"v": "2"}) == (2, 2)


@pytest.mark.slow
def test_a_leak_checker_which_traces_its_own_program_still_works(bench):
    tool = bench.folder / "tool"
    source = 'int puts(const char *); int main(void) { puts("1"); }'
    subprocess.run(["cc", "-fsanitize=address", "-xc", "-", "-o", tool], input=source, text=True, check=True)
    Generated(bench, f"ASAN_OPTIONS=detect_leaks=1 {tool}", {}).assert_wide("traces a process")


@pytest.mark.slow
def test_the_whole_suite_counts_without_the_observer(bench):
    bench.programs = bench.folder / "bin"
    bench.programs.mkdir()
    for name in ("bench-run", "bench-worker", "bench-redirect.so"):
        shutil.copy(BIN / name, bench.programs)
    Generated(bench, "echo 1", {}).assert_wide("could not be traced")


@pytest.mark.slow
def test_signals_and_the_environment_are_the_generators_own(bench):
    stops = "sh -c 'kill -STOP $$; exit 3' & until grep -q ') [tT]' /proc/$!/stat; do :; done; "
    resumes = "while kill -CONT $! 2>/dev/null && ! grep -q ') Z' /proc/$!/stat; do :; done; wait $!; a=$?; "
    killed = "sh -c 'kill -TERM $$'; b=$?; "
    command = stops + resumes + killed + "echo $((a * 1000 + b + $(env | grep -c PLUMBLINE_OBSERVE) + MINE))"
    generated = Generated(bench, command, {}, env={"MINE": "50000"})
    assert generated.after() == (53143, 1)
    assert not generated.unobserved()


def test_a_generator_that_cannot_start_is_named(bench):
    suite = bench.suite({"gen": "#!/no/such/shell\n"}, {"name": "k", "generate": "./gen", "library": "{out}/k.so"})
    case = bench.measure(suite)["k"]
    assert case["status"] == "failed" and "cannot start" in case["message"] and "/gen: No such file" in case["message"]


@pytest.mark.generator("tvm")
@pytest.mark.slow
def test_editing_a_reference_does_not_run_tvm_again(bench):
    suite = shutil.copytree(ROOT / "examples/quickstart/suite", bench.folder / "s")
    reference = (suite / "reference.c").read_text()

    def generated():
        return set(bench.data.glob("cache/*/*/out/matmul.so.tir"))

    assert_ok(*bench.measure(suite, "--filter", "*=128").values())
    before = generated()
    write(suite, {"reference.c": reference.replace("(float)row[j]", "(float)-row[j]"), "reference.c~": reference})
    assert bench.measure(suite, "--filter", "*=128")["matmul/n=128"]["status"] == "wrong"
    assert len(before) == 1 and generated() == before
