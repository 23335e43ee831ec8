"""Layout is told from code on another machine as it is at home."""

from desk import Desk
from luck import MOVES_CODE, UNALIGNED, judged, lucky
from pairing import Project
from running import Repository

pytestmark = MOVES_CODE


def test_a_padding_blames_no_commit_and_the_slowdown_behind_it_does(tmp_path):
    desk = Desk(tmp_path / "desk", tmp_path / "there")
    desk.add("m", "--launcher", "local")
    project = Project(desk, Repository(desk.folder / "project"))
    project.set_suite(cflags=UNALIGNED)

    def measured(*words, status=0):
        return judged(desk.runs(*words, project.suite, "--on", "m", status=status)["m"]["cases"][0])

    start = project.commit(lucky())
    desk.runs(project.suite, "--on", "m")
    project.commit(lucky(16))
    assert measured() == ("slower", 1.1, True, None)
    assert measured("compare", "--base", start, "--strict", status=1) == ("slower", 1.1, True, None)
    slow = project.commit(lucky(0, 1030))
    assert measured(status=1)[:3] == ("slower", 1.03, False)
    words = "bisect", f"{start}..", project.suite, "--filter", "s/f", "--on", "m", "--time", "10ms"
    assert desk.run(*words).stdout.splitlines()[-1].endswith(slow)
