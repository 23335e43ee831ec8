"""Input that does not fit in memory is a failure of the system: never the input's end, nor an error in it."""

import os
import subprocess

import pytest
from tracking import BIN

LONG_LINE = " " * 30_000_000 + '\n{"name": "a", "values": [1]}\n'
MANY_VALUES = '{"name": "a", "context": {}, "benchmarks": [], "values": [' + "0," * 600_000 + "0]}\n"


@pytest.mark.parametrize("text", [LONG_LINE, MANY_VALUES], ids=["long line", "many values"])
@pytest.mark.parametrize("words", [["detect"], ["import", "-"]], ids=["detect", "import"])
def test_running_out_of_memory_is_reported(tmp_path, words, text):
    program = BIN / "bench-report"
    # AddressSanitizer cannot start under a limit on all memory, but has one of its own for each allocation.
    limit = [] if b"__asan_init" in program.read_bytes() else ["prlimit", "--data=20000000"]
    env = {**os.environ, "ASAN_OPTIONS": "allocator_may_return_null=1:max_allocation_size_mb=4"}
    command = [*limit, program, *words, "--data", tmp_path / "data"]
    done = subprocess.run(command, input=text, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 3 and " memory\n" in done.stderr, done.stderr
