"""What a run file says of its commit, and the changes that the tracker makes of real runs."""

import json
import subprocess

import pytest
from pairing import Project
from running import BIN


def test_a_branch_and_a_bare_checkout_know_their_merge_base(bench, repository):
    project = Project(bench, repository)
    git = repository.git
    git("remote", "add", "origin", "https://ada:secret@example.org/lab/kernels.git")
    first = project.commit(1000)
    git("switch", "--create", "side")
    side = project.commit()
    git("switch", "main")
    second = project.commit(subject="Second")
    project.commit(subject="Third")
    git("switch", "side")
    git("merge", "--no-ff", "--no-edit", second)
    git("switch", "--detach")
    bench.env |= {"GITHUB_WORKSPACE": str(repository.folder), "GITHUB_HEAD_REF": "side"}
    run = bench.run_file(project.suite, "--filter", "*")
    told = run["commit"]
    assert (told["branch"], told["trunk"], told["merge_base"]) == ("side", "main", second)
    assert told["ancestors"] == [side, first, project.start]
    assert told["repository"] == "https://example.org/lab/kernels" and run["partial"]


@pytest.mark.slow
def test_a_late_run_narrows_the_range_to_the_guilty_commit(bench, repository):
    def changes():
        listed = subprocess.check_output([BIN / "bench-report", "changes", "--json", "-", "--data", bench.data])
        return [(c["from"], c["commit"], c["blamed"], round(c["ratio"], 2)) for c in json.loads(listed)]

    project = Project(bench, repository)
    good = project.commit(1000)
    project.measure()
    guilty = project.commit(1100)
    last = project.commit()
    project.measure()
    assert changes() == [(good, last, False, 1.1)]
    repository.git("switch", "--detach", guilty)
    project.measure()
    assert changes() == [(good, guilty, True, 1.1)]
