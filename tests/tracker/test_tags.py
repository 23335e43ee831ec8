"""A run file must give the same stored result as it did in the first release. Otherwise the rows from before and
after an upgrade would read as changed code or a changed machine."""

import hashlib
import sqlite3
from contextlib import closing

import pytest
from histories import Store, paired, run

UNITS = {"time": "s", "gflops": "GFLOP/s", "cycles": "count", "task-clock": "s", "build_time": "s", "code_size": "B"}
METRICS = {name: {"value": 2.0, "unit": unit, "better": "lower", "samples": [1, 2]} for name, unit in UNITS.items()}
FACTS = {
    "usual": {
        "artifact": {
            "hash": "h",
            "libraries": {"libm.so": "system", "libk.so": "1f"},
            "env": "e",
            "instructions": "i",
            "instruction_count": 40,
            "vector_instructions": 0,
            "diff": {"from": "g"},
        },
        "toolchain": {"compiler": {"version": "gcc 12", "path": "/usr/bin/cc"}, "xrt": "2.13"},
        "placement": {"cpus": [2, 3], "threads": ["2", "3"], "memory_nodes": [0], "page_size": 4096, "nice": 0},
        "workload": "w",
    },
    "empty": {"artifact": {}, "toolchain": {}, "placement": {}},
    "empty members": {"artifact": {"hash": "", "libraries": {}}, "placement": {"cpus": [], "page_size": 0}},
    "other types": {
        "artifact": {"hash": "h", "libraries": ["a"], "env": 1, "instruction_count": 40.0, "diff": None, "new": [1]},
        "toolchain": {"cc": 12, "ld": {"version": [2, 40], "flags": "-s"}, "as": None},
        "placement": {"cpus": "0-3", "memory_nodes": None, "page_size": 4096.0},
    },
    "other libraries": {"artifact": {"hash": "h", "libraries": {"a": {"version": "1"}, "b": 2, "c": {}}}},
}
# As the programs of 08fd90e stored them.
RELEASED = {
    "usual": "bc801f6f6c08965f",
    "empty": "153f7b9a439117dc",
    "empty members": "276b33dcf09fe8a9",
    "other types": "bcb94f38bc60e511",
    "other libraries": "31e3e86adbc3f1fd",
}


def digest_of_stored(folder, facts):
    result = {**paired(1.5, "c0", kind="drift"), "metrics": METRICS, **facts}
    Store(folder).add([run(1, result, version="1", environment={"cpu": "x", "cores": 4})])
    with closing(sqlite3.connect(folder / "store.sqlite")) as database:
        tables = ("SELECT packed FROM results", "SELECT * FROM texts ORDER BY 1", "SELECT environment FROM runs")
        rows = [database.execute(query).fetchall() for query in tables]
    return hashlib.sha256(repr(rows).encode()).hexdigest()[:16]


@pytest.mark.parametrize("name", FACTS)
def test_a_run_file_is_stored_as_it_was_when_released(name, tmp_path):
    assert digest_of_stored(tmp_path / "store", FACTS[name]) == RELEASED[name]
