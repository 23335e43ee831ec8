import json
import os
import signal
import socket
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from tracking import BIN, exported, make_run


class Spool:
    def __init__(self, data):
        self.data = data
        self.folder = data / "spool"
        self.folder.mkdir(parents=True)

    def add(self, *runs):
        for run in runs:
            (self.folder / f"{run['id']}.json").write_text(json.dumps(run))

    def ids(self):
        return sorted(path.stem for path in self.folder.iterdir())

    def start_flush(self, url, token="token"):
        command = [BIN / "bench-run", "flush", "--upload", url, "--data", self.data, "--upload-wait", "0.001s"]
        environment = {**os.environ, "BENCH_TOKEN": token, "no_proxy": "*"}
        return subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)

    def flush(self, url, token="token"):
        process = self.start_flush(url, token)
        errors = process.communicate(timeout=120)[1]
        return process.returncode, errors


@pytest.fixture
def spool(tmp_path):
    return Spool(tmp_path / "runner")


@contextmanager
def impostor(status, body):
    """A server that gives one answer to everything. Yields its URL and the paths that it was asked for."""
    paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_PUT(self):
            paths.append(self.path)
            received = self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(status)
            self.send_header("Location", "/login")
            self.end_headers()
            self.wfile.write(received if body is None else body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", paths
        finally:
            server.shutdown()


def test_the_spool_drains_into_the_collector(spool, collector):
    collector.put(make_run("a"))
    spool.add(make_run("a"), make_run("b", padding="x" * (2 << 20)))
    assert spool.flush(collector.url + "/", collector.token)[0] == 0
    assert spool.ids() == []
    assert [run["id"] for run in exported(collector.data)] == ["a", "b"]


def test_refused_runs_stay_and_do_not_block_the_rest(spool, collector):
    collector.put(make_run("b", seconds=1.0))
    spool.add(make_run("a", "stranger"), make_run("b"), make_run("c", format=2), make_run("d d"), make_run("e"))
    status, errors = spool.flush(collector.url, collector.token)
    assert status == 2 and "stranger" in errors and "a.json" in errors
    assert spool.ids() == ["a", "b", "c", "d d"]
    assert [run["id"] for run in exported(collector.data)] == ["b", "e"]


@pytest.mark.parametrize(("token", "advice"), [("", "set BENCH_TOKEN"), ("x", "check BENCH_TOKEN"), ("x\ny", "break")])
def test_a_bad_token_loses_nothing(spool, collector, token, advice):
    spool.add(make_run("a"))
    status, errors = spool.flush(collector.url, token)
    assert status == 2 and advice in errors
    assert spool.ids() == ["a"]


@pytest.mark.parametrize(
    ("status", "body"),
    [(200, b"<html>Sign in"), (200, None), (201, b'{"id": "z", "stored": "added"}'), (307, b""), (503, b"")],
)
def test_only_a_collectors_acknowledgement_counts(spool, status, body):
    spool.add(make_run("b"), make_run("a"))
    with impostor(status, body) as (url, paths):
        code, errors = spool.flush(url + "/team")
    assert code == (3 if status == 503 else 2) and f"answered {status}" in errors
    assert paths == ["/team/api/v1/runs/a"]
    assert spool.ids() == ["a", "b"]


def test_a_run_that_breaks_the_collector_does_not_block_the_rest(spool):
    spool.add(make_run("a"), make_run("b"))
    with impostor(500, b"") as (url, paths):
        assert spool.flush(url)[0] == 3
    assert len(paths) == 2 and spool.ids() == ["a", "b"]


def test_runs_wait_while_nothing_listens(spool):
    spool.add(make_run("a"))
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        status, errors = spool.flush(f"http://127.0.0.1:{reserved.getsockname()[1]}")
    assert status == 3 and "bench-run flush" in errors
    assert spool.ids() == ["a"]


def test_a_signal_ends_a_stalled_upload(spool):
    spool.add(make_run("a"))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        process = spool.start_flush(f"http://127.0.0.1:{silent.getsockname()[1]}")
        with silent.accept()[0]:
            process.terminate()
            process.communicate(timeout=30)
    assert process.returncode == -signal.SIGTERM
    assert spool.ids() == ["a"]


@pytest.mark.parametrize("form", ["{}", "ftp://{}", "http://user:secret@{}", "http://{}/?a", "http://{}/a b"])
def test_a_bad_url_is_refused(spool, collector, form):
    status, errors = spool.flush(form.format(collector.address))
    assert status == 2 and "URL" in errors and "secret" not in errors
