"""What a case costs whose kernel is that of its anchor or base."""

import json

import pytest
from running import assert_ok, cases_of, suite_text, write

# A small --budget keeps the full timings short, and unlike --time leaves the unchanged cases brief.
QUICK = ("--budget", "100ms", "--json", "-")
KERNEL = "#include <unistd.h>\nint f(void) {{ static int calls; return calls++ && !access({flag}, F_OK) ? 8 : 7; }}\n"


@pytest.fixture
def suite(repository, tmp_path):
    kernel = {"name": "k", "symbol": "f", "returns": "int32", "source": "k.c", "params": {"n": [0, 1, 2, 3]}}
    text = suite_text({**kernel, "check": {"files": {"return": "seven.bin"}}})
    source = KERNEL.format(flag=json.dumps(str(tmp_path / "break")))
    repository.commit({"s/suite.toml": text, "s/k.c": source, "s/seven.bin": b"\7\0\0\0"})
    return repository.folder / "s"


def measure(bench, *words, status=0):
    return cases_of(json.loads(bench.run(*words, *QUICK, status=status).stdout))


def brief(cases):
    assert_ok(*cases.values())
    names = {name for name, case in cases.items() if case["sampling"].get("brief")}
    for name, case in cases.items():
        assert (case["sampling"]["processes"] == 1) == (name in names)
        assert name not in names or case["comparison"]["same_code"]
        assert case["metrics"]["error"]["value"] == 0
    return names


@pytest.mark.slow
def test_they_are_brief_in_turn_and_still_checked_after_timing(bench, repository, suite, tmp_path):
    assert not brief(measure(bench, suite))
    repository.commit()
    first = brief(measure(bench, suite))
    repository.commit()
    second = brief(measure(bench, suite))
    assert len(first) == len(second) == 2 and not first & second
    assert not brief(measure(bench, suite, "--time", "10ms"))
    assert not brief(measure(bench, suite, "--filter", "*/n=[012]"))
    write(tmp_path, {"break": ""})
    for case in measure(bench, suite, status=1).values():
        assert case["status"] == "wrong" and "after repeated calls" in case["message"]


@pytest.mark.slow
def test_a_comparison_times_them_briefly_and_pairs_the_changed_ones(bench, repository, suite):
    assert len(brief(measure(bench, "compare", suite, "--base", "HEAD"))) == 2
    write(suite, {"k.c": "int f(void) { return 7; }\n"})
    assert not brief(measure(bench, "compare", suite, "--base", "HEAD"))


def test_a_skipped_case_passes_its_turn_on(bench, repository, suite):
    skipped = '[[kernel]]\nname = "a"\nsource = "k.c"\nsymbol = "f"\nneeds = ["no-such-feature"]\n'
    repository.commit({"s/suite.toml": skipped + (suite / "suite.toml").read_text()})
    cases = measure(bench, "compare", suite, "--base", "HEAD")
    assert cases.pop("a")["status"] == "skipped"
    assert brief(cases) == {"k/n=2"}
