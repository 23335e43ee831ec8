"""Kernels whose times are exact on any machine, for the tests of verdicts."""

import json
import signal

from running import CODE, compile_library, suite_text, write

KERNEL = {"name": "f", "source": "f.c"}


def virtual_clock(bench):
    """The `env` under which time passes only in usleep()."""
    library = bench.folder / "libclock.so"
    if not library.exists():
        compile_library(library, (CODE / "virtual_clock.c").read_text())
    return {"LD_PRELOAD": library, "ASAN_OPTIONS": "verify_asan_link_order=0"}


def taking(microseconds, name="f"):
    return f"#include <unistd.h>\nvoid {name}(void) {{ usleep({microseconds}); }}\n"


def erratic(bench):
    """Takes 500 us in one process and 2000 us in the next, so no verdict can be reached against 1000 us."""
    return f"""#include <fcntl.h>
#include <unistd.h>
void f(void) {{
    static long count;
    if (!count) {{
        int file = open("{bench.folder}/processes", O_WRONLY | O_CREAT | O_APPEND, 0600);
        if (write(file, "x", 1) == 1) count = lseek(file, 0, SEEK_CUR);
    }}
    usleep(count % 2 ? 500 : 2000);
}}"""


def verdict_of(case, key="comparison"):
    """The verdict and the ratio; "same code" alone, for one that took no pairs."""
    assert case["status"] == "ok", case
    comparison = case[key]
    assert comparison["verdict"] != "incomparable", comparison
    return (comparison["verdict"], round(comparison["ratio"], 4)) if comparison["pairs"] else "same code"


def assert_incomparable(case, *parts, key="comparison"):
    assert case[key]["verdict"] == "incomparable" and "ratio" not in case[key], case
    assert case["status"] == "ok" and case["metrics"]["time"]["samples"]
    for part in parts:
        assert part in case[key]["reason"]


def compare(bench, *words, status=0, time="10ms"):
    """Gives the run file. The least time will do on the virtual clock, since it is passed to reach a verdict."""
    return json.loads(bench.run("compare", "--time", time, "--json", "-", *words, status=status).stdout)


def heed_ctrl_c():
    """A shell starts its background jobs, and so perhaps these tests, with it ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class Project:
    """A repository with the suite project/s, whose one kernel takes what each commit says."""

    suite = "project/s"

    def __init__(self, bench, repository):
        self.bench, self.repository, self.git = bench, repository, repository.git
        self.start = repository.commit()
        self.set_suite()

    def set_suite(self, **keys):
        self.edit({"s/suite.toml": suite_text(KERNEL, env=virtual_clock(self.bench), **keys)})

    def edit(self, files):
        write(self.repository.folder, files)

    def commit(self, source=None, subject="Change"):
        """Takes the kernel's source, or its microseconds, or None to leave it alone."""
        files = {} if source is None else {"s/f.c": taking(source) if isinstance(source, int) else source}
        return self.repository.commit(files, subject)

    def measure(self, *words):
        return self.bench.measure(self.suite, *words)["f"]
