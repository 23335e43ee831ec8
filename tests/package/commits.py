"""A repository with one small suite, for bench-follow to fetch."""

import json
import os

from guest import output_of

SUITE = """kind = "c"
[[kernel]]
name = "copy"
source = "copy.c"
args = [{ name = "x", type = "float32", shape = [1] }, { name = "y", type = "float32", shape = [1], role = "out" }]
"""
COPY = "void copy(const float *x, float *y) { *y = *x; }\n"


class Upstream:
    def __init__(self, folder):
        self.folder = folder
        (folder / "the suite").mkdir(parents=True)
        (folder / "the suite/suite.toml").write_text(f'name = "small"\n{SUITE}')
        self.git("init", "--initial-branch=main")
        self.commit("root")

    def git(self, *words):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        return output_of("git", *identity, *words, cwd=self.folder, env={"PATH": os.environ["PATH"]}).strip()

    def commit(self, *subjects, code=COPY):
        (self.folder / "the suite/copy.c").write_text(code)
        self.git("add", "--all")
        for subject in subjects:
            self.git("commit", "--allow-empty", "--message", subject)


def runs_in(export):
    return [run for run in map(json.loads, export.splitlines()) if run["type"] == "run"]


def subjects_in(export):
    return sorted(run["commit"]["subject"] for run in runs_in(export))
