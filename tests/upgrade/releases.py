"""The programs of each release, built from this repository's history."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import tempfile

import pytest
from running import CACHE, ROOT

# A release adds its line here.
RELEASES = {
    "0.1.0": "08fd90ee3f973aa1fea77195a85d0613a12fe3e8",
}
# Without the web view, optimisation or debug information.
CMAKE_OPTIONS = ["-DCMAKE_BUILD_TYPE=None", "-DPLUMBLINE_WEB=OFF"]


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, check=False, **options)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout


def build(commit, programs):
    with tempfile.TemporaryDirectory(dir=programs.parent) as source:
        output_of("tar", "--extract", input=output_of("git", "archive", commit, cwd=ROOT), cwd=source)
        generator = ["-GNinja"] if shutil.which("ninja") else []
        output_of("cmake", "-B", "build", *generator, *CMAKE_OPTIONS, cwd=source)
        jobs = str(len(os.sched_getaffinity(0)))
        output_of("cmake", "--build", "build", "-j", jobs, "--target", "bench-run", "bench-report", cwd=source)
        os.rename(f"{source}/build/bin", programs)  # last, so that a build that was stopped starts again


def released_programs(version):
    """Their folder. They are built once for each compiler."""
    commit = RELEASES[version]
    if subprocess.run(["git", "cat-file", "-e", commit], cwd=ROOT, capture_output=True, check=False).returncode:
        pytest.skip(f"this clone lacks {commit[:7]}, the commit of release {version}: try git fetch --unshallow")
    compiler = hashlib.sha256(output_of(*os.environ.get("CC", "cc").split(), "--version")).hexdigest()
    programs = CACHE / "releases" / f"{commit[:12]}-{compiler[:12]}"
    programs.parent.mkdir(parents=True, exist_ok=True)
    with programs.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not programs.exists():
            build(commit, programs)
    return programs
