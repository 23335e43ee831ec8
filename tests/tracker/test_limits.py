"""The collector's limits on bodies, memory, connections and time."""

import json
import select
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import repeat
from pathlib import Path

import pytest
from tracking import Collector, bearer, eventually, make_run, report, status_from

MB = 1_000_000


def peak_memory(collector):
    return int(Path(f"/proc/{collector.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024


def is_closed(client, wait=0):
    with suppress(ConnectionError):
        return bool(select.select([client], [], [], wait)[0]) and not client.recv(1)
    return True


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


def test_a_body_over_the_limit_is_refused_before_it_is_sent(collector):
    assert collector.put_text("run-1", None, {"Content-Length": str((64 << 20) + 1)})[0] == 413
    headers = {**bearer(collector.token), "Content-Length": str((1 << 20) + 1)}
    assert collector.request("POST", "/api/v1/triage", None, headers)[0] == 413
    assert collector.request("GET", "/", None, {"Content-Length": "1"})[0] == 413
    assert collector.request("GET", "/", None, {"Cookie": "x" * 33_000})[0] == 431
    assert collector.put(make_run("a", padding=nested(64)))[0] == 400
    assert collector.put(make_run("a", padding=nested(63), text='\\"' + "[" * 100))[0] == 201


def test_oversized_bodies_stay_under_the_memory_cap(tmp_path, monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", "quarantine_size_mb=1")
    with Collector(tmp_path, "--memory", "32MB") as collector, ThreadPoolExecutor(8) as pool:
        before = peak_memory(collector)
        chunked = pool.map(lambda _: collector.put_text("a", repeat(b" " * MB, 10))[0], range(8))
        assert set(chunked) <= {413, 503}
        assert collector.put_text("a", repeat(b" " * MB, 5))[0] == 413
        with pytest.raises(ConnectionError):
            collector.put_text("a", repeat(b" " * MB))
        status, answer = collector.put(make_run(padding=[{}] * 900_000))
        assert status == 413 and "--memory" in answer["error"]
        assert peak_memory(collector) - before < 32 * MB
        assert collector.put_text("run-1", iter([b" ", json.dumps(make_run()).encode()]))[0] == 201


def test_overload_is_told_to_come_back_and_spares_the_readers(tmp_path):
    with Collector(tmp_path, "--memory", "16MB", "--timeout", "1h") as collector:
        second, third = (report(tmp_path, "token", "add", "lab-1").stdout.strip() for _ in range(2))

        def hold(stack, count, length, token):
            for _ in range(count):
                client, status = collector.begin_put("held", length, token)
                stack.enter_context(client)
                assert status == 100

        def is_told(status, token):
            reply = collector.exchange("PUT", "/api/v1/runs/run-1", json.dumps(make_run()), bearer(token))
            return (reply.status, reply.headers["Retry-After"]) == (status, "2")

        with ExitStack() as stack:
            hold(stack, 2, MB, collector.token)
            assert is_told(503, second)
        eventually(lambda: collector.put(make_run("a"))[0] == 201)
        with ExitStack() as stack:
            hold(stack, 64, 1, second)
            assert is_told(429, second) and collector.put(make_run("b"))[0] == 201
            hold(stack, 64, 1, third)
            assert is_told(503, collector.token) and collector.data_file("data/index.js")["timelines"]
        eventually(lambda: collector.put(make_run("c"))[0] == 201)


def test_dripping_clients_are_cut_off_and_a_slow_steady_one_is_not(tmp_path):
    with Collector(tmp_path, "--timeout", "1.5s") as collector, ExitStack() as stack:
        body = json.dumps(make_run(padding="x" * 500_000)).encode()
        silent, head = collector.connect(), collector.connect()
        head.sendall(b"GET / HTTP/1.1\r\nX: ")
        dripped, steady = collector.begin_put("a", MB)[0], collector.begin_put("run-1", len(body))[0]
        for client in (silent, head, dripped, steady):
            stack.enter_context(client)
        dripped.sendall(b" " * (MB // 2))  # which buys no time for later
        for start in range(0, len(body), 20_000):
            steady.sendall(body[start : start + 20_000])
            for client in (head, dripped):
                with suppress(ConnectionError):
                    client.sendall(b" ")
            time.sleep(0.1)
        assert status_from(steady) == 201
        assert is_closed(silent) and is_closed(head) and is_closed(dripped)


def test_a_crowd_of_idle_connections_gives_way(tmp_path, spool):
    with Collector(tmp_path / "collected", "--timeout", "1h") as collector, ExitStack() as stack:
        crowd = [stack.enter_context(collector.connect()) for _ in range(520)]
        spool.add(make_run())
        assert spool.flush(collector.url, collector.token, "60s")[0] == 0
        assert is_closed(crowd[0], 60)


def test_reads_do_not_wait_for_a_writer(collector):
    assert collector.put(make_run("a"))[0] == 201
    body = json.dumps(make_run("b")).encode()
    with closing(sqlite3.connect(collector.data / "store.sqlite", timeout=60)) as other:
        other.executescript("UPDATE projects SET edits = edits + 1; BEGIN IMMEDIATE")
        with collector.begin_put("b", len(body))[0] as client:
            client.sendall(body)
            assert collector.data_file("data/index.js")["timelines"]
            assert collector.request("GET", "/feed.xml")[0] == 200
            other.rollback()
            assert status_from(client) == 201
