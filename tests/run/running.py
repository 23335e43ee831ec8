"""Suites, git repositories and bench-run, for the end-to-end tests."""

import json
import os
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("PLUMBLINE_BIN", ROOT / "build/bin")).resolve()
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "plumbline"
CODE = Path(__file__).parent / "code"
CPUS = sorted(os.sched_getaffinity(0))
# In the shell script of a generator: the id of bench-run, whose child bench-observe is the script's parent.
GENERATORS_RUN = "$(awk '/PPid/ { print $2 }' /proc/$PPID/status)"
PATIENCE = 300  # seconds; only a hang comes near it

# What the tests' git does must not depend on who runs them.
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "BENCH_", "NO_COLOR"))},
    **{f"GIT_{who}_{what}": "tester" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")},
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "no_proxy": "*",
}


def toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(str(value) if isinstance(value, Path) else value, ensure_ascii=False)


def suite_text(*kernels, **top):
    tables = ["".join(f"{key} = {toml(value)}\n" for key, value in table.items()) for table in (top, *kernels)]
    return "[[kernel]]\n".join(tables)


def write(folder, files):
    """Writes text or bytes under each name, and removes the file for None. A script becomes executable."""
    for name, content in files.items():
        path = folder / name
        if content is None:
            path.unlink()
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        data = content.encode() if isinstance(content, str) else content
        path.write_bytes(data)
        if data.startswith(b"#!"):
            path.chmod(0o755)
    return folder


def buffer(name, dtype="float32", shape=(8,), **keys):
    return {"name": name, "type": dtype, "shape": list(shape), **keys}


def scalar(name, dtype, value):
    return {"name": name, "type": dtype, "value": value}


def returning(value, name="f"):
    return f"int {name}(void) {{ return {value}; }}\n"


def telling(folder):
    """Keys for a kernel `int f(void)` whose check always fails, so that told() can read which code really ran."""
    write(folder, {"never.bin": b"\xff" * 4})
    return {"symbol": "f", "returns": "int32", "check": {"files": {"return": folder / "never.bin"}}}


def told(case):
    assert case["status"] == "wrong", case
    return int(case["message"].removeprefix("the return value is ").removesuffix(", expected -1"))


def assert_ok(*cases, checked=True):
    assert cases
    for case in cases:
        assert (case["status"], case["checked"]) == ("ok", checked), (case["id"], case.get("message"))


def assert_ended(case, status, *parts):
    assert case["status"] == status, case
    assert "time" not in case["metrics"] and not case["checked"]
    for part in parts:
        assert part in case["message"]


def is_blamed(comparison):
    return comparison.get("verdict") == "slower" and not comparison.get("layout_only")


def is_bad_news(run):
    return any(
        case["status"] not in ("ok", "skipped") or is_blamed(case.get("comparison", {})) for case in run["cases"]
    )


def cases_of(run):
    """By id, without the suite's name."""
    return {case["id"].partition("/")[2]: case for case in run["cases"]}


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_alive(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


def compile_library(path, source, *flags):
    path.parent.mkdir(parents=True, exist_ok=True)
    command = ["cc", "-shared", "-fPIC", "-o", path, "-xc", "-", "-xnone", *flags]
    subprocess.run(command, input=source, text=True, check=True)
    return path


class Bench:
    """bench-run in a folder of its own, with its own --data and lock."""

    def __init__(self, folder):
        self.folder = folder
        self.data = folder / "data"
        self.programs = BIN
        self.env = {**ENVIRONMENT, "BENCH_LOCK": str(folder / "lock")}

    def suite(self, files, *kernels, folder="s", **top):
        return write(self.folder / folder, {"suite.toml": suite_text(*kernels, **top), **files})

    @contextmanager
    def start(self, *words, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        command = [self.programs / "bench-run", *words, "--data", self.data]
        with subprocess.Popen(command, cwd=self.folder, env=self.env, text=True, **options) as process:
            try:
                yield process
            finally:
                process.terminate()

    def run(self, *words, status=0, **options):
        """A `status` of None leaves the exit status to the caller."""
        with self.start(*words, **options) as process:
            output, errors = process.communicate(timeout=PATIENCE)
        assert status in (None, process.returncode), output + errors
        assert "Sanitizer" not in errors and "runtime error" not in errors, errors
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)

    def run_file(self, *words, **options):
        """Measures briefly, and sees that the exit status agrees with the run file."""
        done = self.run("--time", "10ms", "--json", "-", *words, status=None, **options)
        assert done.stdout, done.stderr
        run = json.loads(done.stdout)
        assert done.returncode == is_bad_news(run), done.stderr
        return run

    def measure(self, *words, **options):
        return cases_of(self.run_file(*words, **options))

    def history(self, *words):
        """Gives the output and the runs that were added to the store."""
        before = {run["id"] for run in self.stored()}
        done = self.run("history", "--time", "10ms", *words, status=None)
        runs = [run for run in self.stored() if run["id"] not in before]
        runs.sort(key=lambda run: run["commit"].get("depth", 0))  # several may start within one second
        assert done.returncode == any(map(is_bad_news, runs)), done.stdout + done.stderr
        return done.stdout, runs

    def stored(self):
        if not self.data.exists():
            return []
        command = [self.programs / "bench-report", "export", "--data", self.data]
        lines = subprocess.check_output(command, text=True).split("\n")
        return [item for item in map(json.loads, lines[:-1]) if item["type"] == "run"]

    def cache_entries(self):
        return set(self.data.glob("cache/*/*"))


class Repository:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / ".git").exists():
            self.git("init", "--initial-branch=main")

    def git(self, *words):
        command = ["git", "-c", "protocol.file.allow=always", *words]
        done = subprocess.run(command, cwd=self.folder, env=ENVIRONMENT, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, files=None, subject="Change"):
        write(self.folder, files or {})
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", subject)
        return self.git("rev-parse", "HEAD")

    def snapshot(self):
        """Every file's content and time, those under .git too."""
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def profile(bench, *words, tool=(), status=0):
    """As Bench.run(), which would put --data among the tool's words."""
    words = ["profile", *words, "--data", bench.data, "--", *tool]
    done = subprocess.run(
        [BIN / "bench-run", *words], cwd=bench.folder, env=bench.env, capture_output=True, text=True, timeout=PATIENCE
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done
