"""The slower case is a library, which the cache and the anchors must keep whole."""

import pytest
from scenario import Scenario
from sweep import first_in_each_part, lasting_changes, sweep


@pytest.fixture(scope="module")
def scenario(tmp_path_factory):
    return Scenario(tmp_path_factory.mktemp("scenario"), compiled=True)


def on_the_build(faults):
    """The other operations are also those of a command."""
    return [fault for fault in faults if fault.operation.path.endswith((".so", "/listing"))]


def test_sigkill_leaves_no_half_of_a_build_in_use(scenario):
    sweep(scenario, "kill", lambda faults: on_the_build(lasting_changes(faults)))


def test_a_build_that_cannot_be_read_or_kept_once_loses_nothing(scenario):
    misleading = ("reads access cache/#/#/out/kernel.so", "reads open cache/#/#/out/plumbline-kernel.so")
    sweep(scenario, "error", lambda faults: first_in_each_part(on_the_build(faults), *misleading))
