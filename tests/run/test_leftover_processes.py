"""Nothing that a run starts outlives its case, or a run that is killed."""

import fcntl
import os
import signal
import subprocess
from pathlib import Path

import pytest
from running import BIN, PATIENCE, assert_ok, is_alive, returning, wait_until

# Leaves a daemon that ignores SIGTERM, and writes its id.
DAEMON = """#!/bin/sh
test -s "$PIDS" && exit
trap '' TERM
setsid sleep 999 >/dev/null 2>&1 </dev/null &
echo $! >"$PIDS"
sleep 0.05
"""
# A later case, which fails if that daemon still exists.
WITNESS = {"name": "witness", "kind": "command", "command": ["sh", "-c", 'test -s "$PIDS" && ! kill -0 $(cat "$PIDS")']}
PLAIN = {"name": "f", "source": "f.c"}
STARTERS = {
    "kernel": ({"name": "f", "source": "call.c"}, {}),
    "command": ({"name": "f", "kind": "command", "command": ["./daemon"]}, {}),
    "generator": ({**PLAIN, "generate": "./daemon"}, {}),
    "prepare": (PLAIN, {"prepare": "./daemon"}),
}


@pytest.mark.parametrize("starter", STARTERS)
def test_a_daemon_does_not_outlive_its_case(bench, starter):
    kernel, top = STARTERS[starter]
    bench.env["PIDS"] = str(bench.folder / "pids")
    call = '#include <stdlib.h>\nint f(void) { return system("./daemon"); }'
    suite = bench.suite({"daemon": DAEMON, "f.c": returning(1), "call.c": call}, kernel, WITNESS, **top)
    assert_ok(*bench.measure(suite).values(), checked=False)


def test_a_daemon_may_clean_up_and_one_that_has_exited_disappears(bench):
    script = f"""#!/bin/sh
setsid sh -c 'trap "touch {bench.folder}/cleaned; exit" TERM; touch ready; sleep 999 & wait' >/dev/null 2>&1 &
orphan=$(sh -c 'sleep 0.01 >/dev/null & echo $!')
while kill -0 $orphan || ! test -e ready; do sleep 0.01; done
"""
    suite = bench.suite({"make": script, "f.c": returning(1)}, {**PLAIN, "generate": "./make"})
    assert_ok(bench.measure(suite)["f"], checked=False)
    assert (bench.folder / "cleaned").exists()


def kill_the_child(pid, number):
    os.kill(int(subprocess.check_output(["pgrep", "-P", str(pid)])), number)


@pytest.mark.parametrize("kill", [os.kill, os.killpg, kill_the_child])
def test_a_killed_run_leaves_nothing_running(bench, kill):
    pids = bench.folder / "pids"
    script = f"setsid sleep 999 & echo $! $$ $PPID >{pids}.new; mv {pids}.new {pids}; wait"
    suite = bench.suite({}, {"name": "f", "kind": "command", "command": ["sh", "-c", script]})
    with bench.start(suite, start_new_session=True) as process, Path(bench.env["BENCH_LOCK"]).open("a") as lock:
        wait_until(pids.exists)
        kill(process.pid, signal.SIGKILL)
        if kill is kill_the_child:
            process.wait(PATIENCE)
        fcntl.lockf(lock, fcntl.LOCK_EX)
        assert not any(map(is_alive, pids.read_text().split()))
        assert process.wait(PATIENCE) == -signal.SIGKILL


def test_what_the_calling_shell_started_is_left_alone(bench):
    suite = bench.suite({"f.c": returning(1)}, PLAIN)
    script = 'sleep 999 >/dev/null 2>&1 & echo $!; exec "$@" >/dev/null'
    words = ["sh", "-c", script, "sh", BIN / "bench-run", suite, "--time", "10ms", "--data", bench.data]
    sleeper = int(subprocess.check_output(words, env=bench.env, timeout=PATIENCE))
    assert is_alive(sleeper)
    os.kill(sleeper, signal.SIGKILL)
