"""Commands that only read, on a store that they may not write."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager

import pytest
from histories import Store, case, run, stepping
from tracking import BIN, report

# Root first gives up the capabilities that override permissions.
AS_READER = ["setpriv", "--bounding-set", "-dac_override,-dac_read_search"] if os.geteuid() == 0 else []


def command(data, *words):
    return [*AS_READER, BIN / "bench-report", *words, "--data", data]


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def protect(folder, folder_mode=0o555, file_mode=0o444):
    for path in folder.iterdir():
        path.chmod(file_mode)
    folder.chmod(folder_mode)


@contextmanager
def held_open(folder):
    """Meanwhile, what is added stays in the log."""
    with closing(sqlite3.connect(folder / "store.sqlite")) as database:
        database.execute("SELECT * FROM runs").fetchall()
        yield


def answers(data, out):
    out.mkdir()

    def ask(*words, status=0):
        done = subprocess.run(command(data, *words), cwd=out, capture_output=True, check=False)
        assert done.returncode == status, done.stderr
        return done.stdout

    told = [
        ask("changes", "--json", "-"),
        ask("export"),
        ask("token", "list"),
        ask("gate", "--commit", "c30", status=1),
    ]
    ask("site", "site")
    for name, words in {"named": ["named/store.sqlite"], "piped": ["-"]}.items():
        (out / name).mkdir()
        printed = ask("backup", *words)
        if name == "piped":
            (out / "piped/store.sqlite").write_bytes(printed)
        assert report(out / name, "export").stdout.encode() == told[1]
    return told, files_in(out / "site")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Stores in which an old step was analysed, and a new one and a rename were not; and what they must answer."""
    top = tmp_path_factory.mktemp("model")
    store = Store(top / "closed")
    store.add(stepping(30, 15) + stepping(30, 15, machine="old"))
    report(store.folder, "token", "add", "lab-1")
    assert len(store.changes()) == 2
    rename = {"type": "rename", "id": "r", "time": "2026-02-01T00:00:00Z", "project": "default"}
    with held_open(store.folder):
        store.add([*(run(i, case(2.0)) for i in range(30, 40)), {**rename, "machine": "old", "to": "new"}])
        subprocess.run(["cp", "-r", store.folder, top / "log and index"], check=True)
    shutil.copytree(top / "log and index", top / "log alone", ignore=shutil.ignore_patterns("*-shm"))
    assert (top / "log alone/store.sqlite-wal").stat().st_size and not (top / "closed/store.sqlite-wal").exists()
    (top / "backup").mkdir()
    report(store.folder, "backup", top / "backup/store.sqlite")
    expected = answers(shutil.copytree(store.folder, top / "writable"), top / "out")
    places = [(change["machine"], change["commit"]) for change in json.loads(expected[0][0])]
    assert sorted(places) == [("lab-1", "c15"), ("lab-1", "c30"), ("new", "c15")]
    return top, expected


@pytest.mark.parametrize("modes", [(0o555, 0o444), (0o555, 0o644), (0o755, 0o444)], ids=["all", "folder", "files"])
@pytest.mark.parametrize("state", ["closed", "log and index", "log alone", "backup"])
@pytest.mark.slow
def test_it_answers_as_a_writable_store_does_and_stays_untouched(model, tmp_path, state, modes):
    top, expected = model
    data = shutil.copytree(top / state, tmp_path / "a%20?#store")
    protect(data, *modes)
    before = files_in(data)
    assert answers(data, tmp_path / "out") == expected
    assert files_in(data) == before


def test_it_shows_what_a_running_collector_has_taken(collector):
    for one in stepping(20, 10):
        assert collector.put(one)[0] == 201
    protect(collector.data)
    listed = json.loads(subprocess.check_output(command(collector.data, "changes", "--json", "-")))
    protect(collector.data, 0o755, 0o644)
    assert [change["commit"] for change in listed] == ["c10"]


def test_a_log_that_cannot_be_read_is_not_taken_for_an_empty_one(model, tmp_path):
    data = shutil.copytree(model[0] / "log alone", tmp_path / "store")
    (data / "store.sqlite-wal").chmod(0)
    done = subprocess.run(command(data, "export"), capture_output=True, check=False)
    assert (done.returncode, done.stdout) == (3, b"")


@pytest.mark.parametrize("folded", [False, True])
def test_a_writer_that_comes_meanwhile_never_mixes_two_states(store, folded):
    store.add([run(i, case(), padding="x" * 100_000) for i in range(10)])
    protect(store.folder)
    with subprocess.Popen(command(store.folder, "export"), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as reader:
        # It has begun, and cannot end before the pipe is emptied.
        first = os.read(reader.stdout.fileno(), 1)
        protect(store.folder, 0o755, 0o644)
        store.add([run(10, case())])
        if folded:
            with closing(sqlite3.connect(store.folder / "store.sqlite")) as database:
                database.execute("PRAGMA wal_checkpoint")
        rest, errors = reader.communicate()
    if folded:
        assert reader.returncode == 3 and b"rewritten while it was being read" in errors
    else:
        assert reader.returncode == 0 and len((first + rest).splitlines()) == 10
