"""--jobs, progress and the times of the phases under --on."""

import json
import re

import pytest
from desk import Desk
from running import CPUS, assert_ok

# Both generators wait until both have started, so they overlap or time out. They outlast the first line of progress.
GENERATOR = """#!/bin/sh
echo >> $THERE/started
until [ $(wc -l < $THERE/started) -ge 2 ]; do sleep 0.01; done
sleep 0.8
echo "void k(void) {}" > $1/k.c
echo >> $THERE/ended
"""
# A kernel that is loaded while a generator is still at work fails.
KERNEL = """#include <stdlib.h>
__attribute__((constructor)) static void check(void) { if (system("test $(wc -l < $THERE/ended) = 2")) abort(); }
void k(void) {}
"""


@pytest.mark.slow
def test_a_machine_builds_in_parallel_before_it_times_and_says_what_it_does(tmp_path):
    desk = Desk(tmp_path / "desk", tmp_path / "there")
    desk.add("m", "--launcher", "local", "--cpus", str(CPUS[-1]))
    generated = {"generate": ["./gen.sh", "{out}", "{n}"], "source": "{out}/k.c", "params": {"n": [1, 2]}}
    kernels = ({"name": "first", "source": "first.c", "symbol": "k"}, {"name": "k", **generated})
    suite = desk.suite({"gen.sh": GENERATOR, "first.c": KERNEL}, *kernels)
    done = desk.run(suite, "--on", "m", "--jobs", "2", "--time", "10ms", "--json", "-")
    run = json.loads(done.stdout)
    assert_ok(*run["cases"], checked=False)
    assert all(case["sampling"]["parallel_build"] for case in run["cases"][1:])
    assert run["phases"]["building"] > 0.8
    assert re.search(r"^\[\d+ s\] (reading|building) ", done.stderr, re.M)
    assert re.search(r"^Time: checkout .*, building .*, measuring ", done.stderr, re.M)
