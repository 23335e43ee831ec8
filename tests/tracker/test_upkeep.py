"""Durability, a full disk, health, shutdown and backups."""

import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
from tracking import BIN, ROOT, Collector, bearer, eventually, exported, make_run, report, status_from


@pytest.fixture
def may_mount(tmp_path):
    if subprocess.run(["unshare", "--mount", "mount", "-t", "tmpfs", "tmpfs", tmp_path], check=False).returncode:
        pytest.skip("mounting a small disk needs root")


def health(collector):
    status, body = collector.request("GET", "/api/v1/health")
    return status, json.loads(body).get("error")


@pytest.mark.slow
def test_a_small_soak(may_mount):
    sizes = ["--uploaders", "4", "--runs", "120", "--kills", "3"]
    output = subprocess.check_output([sys.executable, ROOT / "benchmarks/collector/soak.py", "--bin", BIN, *sizes])
    assert b"ok: each of the 120 runs is stored exactly once" in output and b"ok: the integrity check" in output


def test_a_full_disk_delays_uploads_until_there_is_room(tmp_path, may_mount):
    data, disk = tmp_path / "disk/data", tmp_path / "disk"
    script = 'cp -r "$0" "$0.copy" && mount -t tmpfs -o size=8m tmpfs "$0" && cp -r "$0.copy"/* "$0" && exec "$@"'
    with Collector(data, launcher=["unshare", "--mount", "sh", "-c", script, disk]) as collector:
        assert collector.put(make_run("a"))[0] == 201
        filler = Path(f"/proc/{collector.process.pid}/root{disk}/filler")
        with pytest.raises(OSError, match="No space"):
            filler.write_bytes(bytes(9 << 20))
        run = make_run("b", padding="x" * (1 << 20))
        reply = collector.exchange("PUT", "/api/v1/runs/b", json.dumps(run), bearer(collector.token))
        assert (reply.status, reply.headers["Retry-After"]) == (503, "2") and b"disk is full" in reply.body
        assert health(collector) == (503, "the disk is full")
        assert collector.data_file("data/index.js")["timelines"]
        filler.unlink()
        assert collector.put(run)[0] == 201 and health(collector) == (200, None)
        for name in "cd":  # The log must not be left to take the whole of a small disk.
            assert collector.put({**run, "id": name})[0] == 201
        eventually(lambda: (filler.parent / "data/store.sqlite").stat().st_size > 2 << 20)


def test_nothing_is_acknowledged_before_it_is_synced(tmp_path, monkeypatch):
    """A kill keeps the page cache, so only the order of the system calls can show what a power cut would keep."""
    trace = tmp_path / "trace"
    if not shutil.which("strace") or subprocess.run(["strace", "-o", trace, "true"], check=False).returncode:
        pytest.skip("strace is missing, or may not trace")
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")  # which cannot work under a tracer
    launcher = ["strace", "-Dfy", "-o", trace, "-e", "pwrite64,fsync,fdatasync,sendto,sendmsg,writev"]
    with Collector(tmp_path / "collected", launcher=launcher) as collector:
        assert collector.put(make_run())[0] == 201
        eventually(lambda: "HTTP/1.1 201" in trace.read_text())
    lines = trace.read_text().splitlines()
    answer = next(line for line in lines if "HTTP/1.1 201" in line)
    before = [line for line in lines[: lines.index(answer)] if line.split()[0] == answer.split()[0]]
    calls = re.findall(r"(\w+)\(\d+<[^>]*-wal>", "\n".join(before))
    assert calls[-2] == "pwrite64" and calls[-1] in ("fsync", "fdatasync")


def test_a_store_that_was_replaced_takes_no_upload(collector):
    assert health(collector) == (200, None)
    (collector.data / "store.sqlite").rename(collector.data / "moved")
    shutil.copy(collector.data / "moved", collector.data / "store.sqlite")
    assert collector.put(make_run())[0] == 500
    assert health(collector) == (503, "the store is gone, replaced or unreadable")


def is_refusing(collector):
    with suppress(ConnectionError), collector.connect():
        return False
    return True


def test_stopping_finishes_what_is_in_flight_and_takes_no_more(tmp_path):
    body = json.dumps(make_run()).encode()
    with Collector(tmp_path, "--timeout", "1h") as collector, collector.connect(), collector.connect() as late:
        with collector.begin_put("run-1", len(body))[0] as client:
            collector.process.send_signal(signal.SIGTERM)
            eventually(lambda: is_refusing(collector))
            late.sendall(b"GET /api/v1/health HTTP/1.1\r\nHost: c\r\n\r\n")
            assert status_from(late) == 503
            client.sendall(body)
            assert status_from(client) == 201
        assert collector.process.wait(60) == 0
    assert len(exported(tmp_path)) == 1


def test_a_backup_taken_under_uploads_restores_runs_and_tokens(collector, tmp_path):
    acknowledged, done = [], threading.Event()

    def upload():
        while not done.wait(0.005):
            run = make_run(f"run-{len(acknowledged):06}")
            assert collector.put(run)[0] == 201
            acknowledged.append({"type": "run", **run})

    backup, restored = tmp_path / "backup.sqlite", tmp_path / "restored"
    report(collector.data, "backup", backup)  # which the next one replaces
    with ThreadPoolExecutor() as pool:
        uploads = pool.submit(upload)
        try:
            eventually(lambda: len(acknowledged) >= 5)
            report(collector.data, "backup", backup)
        finally:
            done.set()
        uploads.result()
    assert backup.stat().st_mode & 0o077 == 0 and not list(tmp_path.glob(".partial*"))
    restored.mkdir()
    shutil.copy(backup, restored / "store.sqlite")
    kept = exported(restored)
    assert len(kept) >= 5 and kept == acknowledged[: len(kept)]
    with Collector(restored) as second:
        assert second.put(kept[0], bearer(collector.token))[0] == 200
        assert second.put(make_run("new"), bearer(collector.token))[0] == 201


@pytest.mark.parametrize("printed", [False, True])
def test_a_backup_removes_the_copy_of_a_killed_one_but_not_of_a_live_one(store, printed):
    store.add([make_run(padding="x" * 1_000_000)])

    def copies():
        return len(list(store.folder.glob(".partial-*")))

    def back_up():
        target = "-" if printed else store.folder / "backup.sqlite"
        subprocess.check_output([BIN / "bench-report", "backup", target, "--data", store.folder])

    with subprocess.Popen(
        [BIN / "bench-report", "backup", "-", "--data", store.folder], stdout=subprocess.PIPE
    ) as slow:
        slow.stdout.read(1)
        back_up()
        assert copies() == 1
        slow.kill()
    assert copies() == 1
    back_up()
    assert copies() == 0


def test_a_backup_replaces_nothing_else(collector, tmp_path):
    (tmp_path / "notes").write_text("mine")
    other = tmp_path / "other"
    report(other, "token", "add", "lab-3")
    with closing(sqlite3.connect(other / "app.db")) as database:
        database.execute("CREATE TABLE mine (x)")
    for data, target, message in [
        (collector.data, tmp_path / "notes", "not an earlier backup"),
        (collector.data, other / "store.sqlite", "not an earlier backup"),
        (collector.data, other / "app.db", "not an earlier backup"),
        (collector.data, tmp_path, "not an earlier backup"),
        (collector.data, collector.data / "store.sqlite", "in use"),
        (collector.data, tmp_path / "no/file", "does not exist"),
        (tmp_path / "mistyped", tmp_path / "file", "there is no store"),
    ]:
        assert message in report(data, "backup", target, status=2).stderr
    assert sorted(os.listdir(tmp_path)) == ["collected", "notes", "other"]
    assert (tmp_path / "notes").read_text() == "mine" and "lab-3" in report(other, "token", "list").stdout
    piped = subprocess.check_output([BIN / "bench-report", "backup", "-", "--data", collector.data])
    (tmp_path / "store.sqlite").write_bytes(piped)
    assert "lab-1" in report(tmp_path, "token", "list").stdout
