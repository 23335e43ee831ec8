"""A slower commit's run cannot go on, but is left to end by itself."""

import pytest
from scenario import Scenario
from sweep import first_change_to_each_part, sweep


@pytest.fixture(scope="module")
def scenario(tmp_path_factory):
    return Scenario(tmp_path_factory.mktemp("scenario"))


def test_a_disk_that_stops_working_loses_nothing(scenario):
    """It leaves the files as a kill would, so all that is new here is how the run ends."""
    sweep(scenario, "errors", first_change_to_each_part)


def test_sigterm_loses_nothing(scenario):
    sweep(scenario, "term", first_change_to_each_part)
