"""The folders of results/ and harness/ are libraries in one order, and only the store knows SQL."""

import re

import pytest
from tracking import ROOT

RESULTS = ROOT / "results"
FOLDERS = sorted(path.name for path in RESULTS.iterdir() if path.is_dir())


@pytest.mark.parametrize("library", FOLDERS)
def test_a_library_includes_only_earlier_ones_that_it_links(library):
    order = re.findall(r"add_subdirectory\((\w+)\)", (RESULTS / "CMakeLists.txt").read_text())
    links = re.findall(r"target_link_libraries\(([^)]*)\)", (RESULTS / library / "CMakeLists.txt").read_text())
    linked = set(" ".join(links).split())
    assert linked & set(order) <= set(order[: order.index(library) + 1])
    for source in (RESULTS / library).glob("*.[ch]"):
        included = re.findall(r'#include "(?:results/|base/(?=http\.h))?(\w+)', source.read_text())
        assert set(included) <= linked, source


def test_the_harness_has_no_cycle_and_its_jobs_know_no_output():
    harness = ROOT / "harness"
    order = re.findall(
        r"^add_(?:harness_)?library\((\w+) (?!INTERFACE)", (harness / "CMakeLists.txt").read_text(), re.M
    )
    order.insert(0, "benchmark-c")
    assert sorted(order) == sorted(path.name for path in harness.iterdir() if path.is_dir())
    for place, library in enumerate(order):
        for source in (harness / library).rglob("*.[ch]"):
            included = re.findall(r'#include "(?:harness/|(?=reporters|cli))([\w-]+)', source.read_text())
            assert set(included) <= set(order[: place + 1]), source
    for source in (harness / "jobs").glob("*.c"):
        assert not re.search(r"\b(printf|puts|putchar)\(|\bstd(out|err)\b", source.read_text()), source


def test_only_the_store_sees_sqlite():
    folders = ["base", "benchmarks", "cli", "harness", "reporters", "results", "targets"]
    sources = [source for folder in folders for source in (ROOT / folder).rglob("*.[ch]")]
    private = re.compile(r"#include (<sqlite3|.results/store/parts)\.h")
    assert {source.parent for source in sources if private.search(source.read_text())} == {RESULTS / "store"}
