"""The programs, a collector and run files, for the tracker's tests."""

import http.client
import json
import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("PLUMBLINE_BIN", ROOT / "build/bin")).resolve()


def report(data, *words, status=0, programs=BIN):
    command = [programs / "bench-report", *words, "--data", data]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done


def exported(data, programs=BIN):
    return [json.loads(line) for line in report(data, "export", programs=programs).stdout.split("\n")[:-1]]


def make_run(run_id="run-1", machine="lab-1", seconds=9.1e-8, **fields):
    time = {"value": seconds, "unit": "s", "better": "lower", "samples": [seconds / 2, seconds, seconds * 2]}
    case = {"id": "blas/scale/n=1024", "status": "ok", "checked": True, "metrics": {"time": time}}
    return {"format": 1, "id": run_id, "machine": {"name": machine}, "cases": [case], **fields}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def reserved_port():
    """Nothing listens there, and only a server that is told the number can."""
    with socket.socket() as reservation:
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind(("127.0.0.1", 0))
        yield reservation.getsockname()[1]


def status_from(client):
    return int(client.recv(65536).split()[1])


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

    def start_flush(self, url, token="token", wait="1ms", **variables):
        """By default it tries once, and knows no proxy and no private authority."""
        command = [BIN / "bench-run", "flush", "--upload", url, "--data", self.data, "--upload-wait", wait]
        unwanted = ("_proxy", "curl_ca_bundle", "ssl_cert_file")
        environment = {name: value for name, value in os.environ.items() if not name.lower().endswith(unwanted)}
        environment |= {"BENCH_TOKEN": token, **variables}
        return subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)

    def flush(self, *words, **options):
        process = self.start_flush(*words, **options)
        errors = process.communicate(timeout=120)[1]
        return process.returncode, errors


class Collector:
    def __init__(self, data, *options, port=0, launcher=(), programs=BIN, token=None):
        """Without a `token` that its store already has, it adds one."""
        self.data = data
        self.token = token or report(data, "token", "add", "lab-1", "lab-2", programs=programs).stdout.strip()
        command = [*launcher, programs / "bench-report", "serve", "--data", data, "--listen", f"127.0.0.1:{port}"]
        command += options
        # A shell starts its background jobs, and so perhaps these tests, with Ctrl-C ignored.
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        )
        self.url = self.process.stdout.readline().split()[-1]
        self.address = self.url.partition("://")[2]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """A sanitizer's finding shows as an exit status."""
        if self.process.returncode is None:
            self.process.terminate()
            assert self.process.wait(60) == 0
        self.process.stdout.close()

    def exchange(self, method, path, body=None, headers=None):
        """The reply, with its content as `body`."""
        connection = http.client.HTTPConnection(self.address, timeout=60)
        try:
            connection.request(method, path, body, headers or {})
            reply = connection.getresponse()
            reply.body = reply.read()
            return reply
        finally:
            connection.close()

    def request(self, *words):
        reply = self.exchange(*words)
        return reply.status, reply.body

    def connect(self):
        return socket.create_connection(self.address.split(":"), timeout=60)

    def begin_put(self, run_id, length, token=None):
        """Sends only the head. Returns the socket and the status, which is 100 if the body is wanted."""
        client = self.connect()
        head = f"PUT /api/v1/runs/{run_id} HTTP/1.1\r\nHost: c\r\nAuthorization: Bearer {token or self.token}\r\n"
        client.sendall(f"{head}Content-Length: {length}\r\nExpect: 100-continue\r\n\r\n".encode())
        return client, status_from(client)

    def put_text(self, run_id, body, headers=None):
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        status, answer = self.request("PUT", f"/api/v1/runs/{run_id}", body, headers)
        return status, json.loads(answer)

    def put(self, run, headers=None):
        return self.put_text(run["id"], json.dumps(run), headers)

    def data_file(self, path):
        status, body = self.request("GET", f"/{path}")
        assert status == 200
        return json.loads(body.decode().removeprefix("plumblineData(").removesuffix(");\n"))
