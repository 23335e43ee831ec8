"""Runs bench-run and bench-report."""

import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

BAD_NEWS = 1  # the exit status for a case that failed or got slower
PROGRESS = "["  # starts the lines that are meant for the log of a long job


class Error(Exception):
    """A program is missing, refused its input or broke down."""

    __module__ = "plumbline"  # for tracebacks


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="plumbline-") as folder:
        yield Path(folder).resolve()


def find(program: str) -> str:
    path = shutil.which(program)
    if path is None:
        raise Error(
            f"{program} is not on the PATH. This package only drives Plumbline's programs: "
            "install them, or add their build/bin to the PATH"
        )
    return path


def error_in(lines: Iterable[str]) -> str:
    """Shows the warnings before it at once, since one may say that another run holds the machine."""
    error = ""
    for line in lines:
        if error or line.startswith("error: "):
            error += line
        elif not line.startswith(PROGRESS):
            print(line, end="", file=sys.stderr, flush=True)
    return error.removeprefix("error: ").rstrip()


def run(program: str, *words: str | Path, output: Path) -> bool:
    """Sends its standard output to that file. False if a case failed or got slower."""
    with (
        output.open("wb") as file,
        subprocess.Popen(
            [find(program), *words],
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        assert process.stderr
        try:
            error = error_in(process.stderr)
            status = process.wait()
        except BaseException:
            # A notebook may interrupt this process alone. bench-run exits only once all that it started has ended.
            process.terminate()
            process.wait()
            raise
    if error or status not in (0, BAD_NEWS):
        ending = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        raise Error(error or f"{program} {ending}")
    return status == 0
