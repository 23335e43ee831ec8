"""The programs, a collector and run files, for the tracker's tests."""

import http.client
import json
import os
import signal
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("PLUMBLINE_BIN", ROOT / "build/bin")).resolve()


def report(data, *words, status=0):
    done = subprocess.run([BIN / "bench-report", *words, "--data", data], capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done


def exported(data):
    return [json.loads(line) for line in report(data, "export").stdout.split("\n")[:-1]]


def make_run(run_id="run-1", machine="lab-1", seconds=9.1e-8, **fields):
    time = {"value": seconds, "unit": "s", "better": "lower", "samples": [seconds / 2, seconds, seconds * 2]}
    case = {"id": "blas/scale/n=1024", "status": "ok", "checked": True, "metrics": {"time": time}}
    return {"format": 1, "id": run_id, "machine": {"name": machine}, "cases": [case], **fields}


class Collector:
    def __init__(self, data):
        self.data = data
        self.token = report(data, "token", "add", "lab-1", "lab-2").stdout.strip()
        command = [BIN / "bench-report", "serve", "--data", data, "--listen", "127.0.0.1:0"]
        # A shell starts its background jobs, and so perhaps these tests, with Ctrl-C ignored.
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        )
        self.url = self.process.stdout.readline().split()[-1]
        self.address = self.url.removeprefix("http://")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """A sanitizer's finding shows as an exit status."""
        if self.process.returncode is None:
            self.process.terminate()
            assert self.process.wait(60) == 0
        self.process.stdout.close()

    def request(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection(self.address, timeout=60)
        try:
            connection.request(method, path, body, headers or {})
            reply = connection.getresponse()
            return reply.status, reply.read()
        finally:
            connection.close()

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
