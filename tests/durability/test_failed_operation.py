"""One file operation of a slower commit's run fails."""

from scenario import Scenario
from sweep import first_in_each_part, sweep


def test_one_failed_operation_loses_nothing(tmp_path):
    misleading = ("reads access anchors/builds/#/files/#", "reads fread staged/#/stdout")
    sweep(Scenario(tmp_path), "error", lambda faults: first_in_each_part(faults, *misleading))
