import pytest
from tracking import Collector


@pytest.fixture
def collector(tmp_path):
    with Collector(tmp_path / "collected") as running:
        yield running
