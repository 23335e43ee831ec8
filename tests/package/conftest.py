import pytest
from guest import booted, output_of


@pytest.fixture(scope="session")
def build(quickstart):
    """That of the quickstart, in a clone of a local git URL."""
    return quickstart / "a checkout/build"


@pytest.fixture(scope="session")
def tree(build, tmp_path_factory):
    """Installed in one place, and moved to another."""
    folder = tmp_path_factory.mktemp("tree")
    output_of("cmake", "--install", build, "--strip", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture
def guest(tmp_path):
    with booted(tmp_path) as guest:
        yield guest
