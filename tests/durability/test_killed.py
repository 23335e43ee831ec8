"""A slower commit's run is killed."""

from scenario import Scenario
from sweep import lasting_changes, sweep


def test_sigkill_before_any_change_loses_nothing(tmp_path):
    sweep(Scenario(tmp_path), "kill", lasting_changes)
