import json
import subprocess

import pytest
from tracking import BIN

STEP = [1.0] * 10 + [2.0] * 10


def detect(text):
    return subprocess.run([BIN / "bench-report", "detect"], input=text, capture_output=True, text=True, check=False)


def test_each_series_is_answered_and_a_missing_value_keeps_its_place():
    series = {"step": STEP, "empty": [], "gaps": [None, float("nan"), *STEP[:10], float("inf"), *STEP[10:]]}
    done = detect(
        "\ufeff" + "\r\n\r\n".join(json.dumps({"name": k, "values": v, "more": 1}) for k, v in series.items())
    )
    assert done.returncode == 0, done.stderr
    assert [json.loads(line) for line in done.stdout.splitlines()] == [
        {"name": "step", "changes": [10]},
        {"name": "empty", "changes": []},
        {"name": "gaps", "changes": [13]},
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"name": "a", "values": [1, "2"]}', "line 2: values[1] is not a number"),
        ('{"name": "a"}', "line 2: values must be a list of numbers"),
        ('{"values": []}', "line 2: name must be text"),
        ('{"name": ', "line 2:"),
    ],
)
def test_a_bad_line_is_named(line, message):
    done = detect(json.dumps({"name": "step", "values": STEP}) + "\n" + line)
    assert (done.returncode, len(done.stdout.splitlines())) == (2, 1)
    assert message in done.stderr
