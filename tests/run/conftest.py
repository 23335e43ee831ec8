import sys

import pytest

if "running" not in sys.modules:  # the tests of other folders use it too
    pytest.register_assert_rewrite("running")

from running import ROOT, Bench, Repository

sys.path.append(str(ROOT / "tests/tracker"))  # for its collector


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture(scope="module")
def shared_bench(tmp_path_factory):
    """For one run whose cases several tests look at."""
    return Bench(tmp_path_factory.mktemp("shared"))


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "project")
