"""The order of the files. Each goes to one worker, so a long one that started last would be waited for alone."""

from collections import Counter
from pathlib import Path

TESTS = Path(__file__).parent
# Long for their number of tests. The others follow, those with most tests first.
SLOW = ["lab", "package/test_installed.py", "suites", "scripts/test_check.py"]


def pytest_collection_modifyitems(items):
    counts = Counter(item.path for item in items)
    slow = {path for path in counts if any(path.is_relative_to(TESTS / name) for name in SLOW)}
    items.sort(key=lambda item: (item.path not in slow, -counts[item.path], item.path))
