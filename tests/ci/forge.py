"""bench-report, stores, bare repositories and a small HTTP server, for the tests of what CI jobs do."""

import json
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from running import BIN, ENVIRONMENT, PATIENCE


def git(folder, *words):
    return subprocess.check_output(["git", *words], cwd=folder, env=ENVIRONMENT, text=True).strip()


def make_bare(path):
    path.mkdir(parents=True)
    git(path, "init", "--bare", "--quiet", "--initial-branch=main")
    return path


def timed(case, seconds):
    return {"id": case, "status": "ok", "metrics": {"time": {"value": seconds, "unit": "s", "better": "lower"}}}


def run_at(commit, parent, *cases, machine="lab-1", **fields):
    about = {"id": commit, "parents": [parent] if parent else [], "branch": "main", **fields}
    return {"format": 1, "id": f"{commit}-{machine}", "machine": {"name": machine}, "commit": about, "cases": cases}


class Store:
    def __init__(self, data, cwd=None):
        self.data, self.cwd = data, cwd or data.parent

    def start(self, *words, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        command = [BIN / "bench-report", *words, "--data", self.data]
        return subprocess.Popen(command, cwd=self.cwd, env=ENVIRONMENT, text=True, **options)

    def run(self, *words, status=0):
        with self.start(*words) as process:
            output, errors = process.communicate(timeout=PATIENCE)
        assert process.returncode == status and "Sanitizer" not in errors, output + errors
        return subprocess.CompletedProcess(words, status, output, errors)

    def add(self, *items):
        """Takes run files and records."""
        path = self.data.with_suffix(".jsonl")
        path.write_text("".join(json.dumps({"type": "run", **item}) + "\n" for item in items))
        self.run("import", path)
        return self

    def exported(self):
        return [json.loads(line) for line in self.run("export").stdout.split("\n")[:-1]]


@contextmanager
def serving(answer):
    """Gives the URL of a server on which answer(request, body) returns the status, the headers and the body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = answer(self, self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def do_POST(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def git_over_http(root, request, body, authorization):
    """git's own server, for those who send exactly one Authorization header, the right one."""
    if request.headers.get_all("Authorization") != [authorization]:
        return 401, {"WWW-Authenticate": 'Basic realm="git"'}, b""
    path, _, query = request.path.partition("?")
    env = {
        **ENVIRONMENT,
        "GIT_PROJECT_ROOT": str(root),
        "GIT_HTTP_EXPORT_ALL": "1",
        "REMOTE_USER": "ci",
        "REQUEST_METHOD": request.command,
        "PATH_INFO": path,
        "QUERY_STRING": query,
        "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
    }
    head, _, reply = subprocess.check_output(["git", "http-backend"], input=body, env=env).partition(b"\r\n\r\n")
    return 200, dict(line.split(": ", 1) for line in head.decode().split("\r\n")), reply
