import pytest
from histories import Store
from tracking import Collector, Spool


@pytest.fixture
def collector(tmp_path):
    with Collector(tmp_path / "collected") as running:
        yield running


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


@pytest.fixture
def spool(tmp_path):
    return Spool(tmp_path / "runner")
