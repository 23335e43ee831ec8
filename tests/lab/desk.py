"""The machine that commands are given on, and kernels that a test can hold in mid-run."""

import json
import subprocess
from contextlib import contextmanager

from pairing import heed_ctrl_c
from running import BIN, PATIENCE, Bench, wait_until, write


class Desk(Bench):
    """A Bench with machines of its own, on `host` if there is one. `there` is a folder that all of them see."""

    def __init__(self, folder, there, host=None):
        super().__init__(folder)
        self.host, self.there, self.machines = host, there, folder / "machines"
        self.env |= {"BENCH_MACHINES": str(self.machines), "HOME": str(there)}
        for path in (folder, there):
            path.mkdir(parents=True, exist_ok=True)

    @contextmanager
    def start(self, *words, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "preexec_fn": heed_ctrl_c, **options}
        command = [BIN / "bench-run", *words, "--data", self.data]
        command = self.host.words(*command, folder=self.folder) if self.host else command
        with subprocess.Popen(command, cwd=self.folder, env=self.env, text=True, **options) as process:
            try:
                yield process
            finally:
                process.terminate()

    def add(self, name, *words):
        """Each machine and node gets a lock of its own, as it would have with a /tmp of its own."""
        setup = f"export WHERE={name}$SLURMD_NODENAME THERE='{self.there}'; export BENCH_LOCK=$THERE/lock-$WHERE"
        usual = ["--program", BIN / "bench-run", "--folder", self.there / "state", "--setup", setup]
        return self.run("machine", "add", name, *usual, *words)

    def runs(self, *words, status=0):
        """By machine, as --json gives them."""
        done = self.run(*words, "--time", "10ms", "--json", "-", status=status)
        return {run["machine"]["name"]: run for run in map(json.loads, done.stdout.splitlines())}

    def stored_cases(self, machine):
        return sorted(case["id"] for run in self.stored() if run["machine"]["name"] == machine for case in run["cases"])

    def hold(self, where):
        write(self.there, {f"hold-{where}": ""})

    def await_held(self, where):
        wait_until((self.there / f"held-{where}").exists)

    def release(self, where):
        write(self.there, {f"hold-{where}": None, f"held-{where}": None})


def finish(process, status):
    output, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == status, output + errors
    assert "Sanitizer" not in errors and "runtime error" not in errors, errors
    return output, errors


def holding(name="f", microseconds=0):
    """A kernel that does not return while Desk.hold() is in force for its machine."""
    return f"""#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
__attribute__((constructor)) static void wait_while_held(void) {{
    char hold[4096], held[4096];
    snprintf(hold, sizeof hold, "%s/hold-%s", getenv("THERE"), getenv("WHERE"));
    snprintf(held, sizeof held, "%s/held-%s", getenv("THERE"), getenv("WHERE"));
    if (access(hold, F_OK) == 0) fclose(fopen(held, "w"));
    while (access(hold, F_OK) == 0) poll(NULL, 0, 10);
}}
void {name}(void) {{ if ({microseconds}) usleep({microseconds}); }}
"""


THREE = ["s/a", "s/b", "s/c"]


def three_kernels(desk):
    """The second of them can be held."""
    files = {"a.c": "void a(void) {}", "b.c": holding("b"), "c.c": "void c(void) {}"}
    return desk.suite(files, *({"name": name, "source": f"{name}.c"} for name in "abc"))
