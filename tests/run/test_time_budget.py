"""--budget: the second pass, and what outlives a run that is cut short in it."""

import json
import signal

import pytest
from pairing import erratic, heed_ctrl_c, taking, verdict_of, virtual_clock
from running import PATIENCE, assert_ended, cases_of, suite_text, wait_until, write

pytestmark = pytest.mark.slow

# The many skipped cases leave the first pass little of this for a case, and the second nearly all.
BUDGET = ("--budget", "2m")
SKIPPED = {"name": "skipped", "source": "last.c", "needs": ["nonesuch"], "params": {"n": list(range(300))}}
REMOVE_ENTRIES = "sed s,/out/.*,, | xargs rm -rf"  # of the build cache, given files in them


class Passes:
    """A repository whose kernels can tell the passes apart: the case `last` ends the first by making a file."""

    suite = "project/s"

    def __init__(self, bench, repository, names=("a",), **keys):
        self.bench, self.repository, self.names = bench, repository, names
        self.second = bench.folder / "second"
        self.keys = {"symbol": "f", "timeout": "1h", "env": virtual_clock(bench)}
        self.kernels = [{"name": name, "source": f"{name}.c", **keys} for name in names]
        self.base = self.commit(dict.fromkeys(names, taking(1000)), "", [])

    def commit(self, sources, last, more):
        files = {f"s/{name}.c": source for name, source in sources.items()}
        files["s/last.c"] = f"#include <stdlib.h>\n#include <unistd.h>\nvoid f(void) {{ {last}; usleep(100); }}"
        files["s/suite.toml"] = suite_text(*self.kernels, *more, **self.keys)
        return self.repository.commit(files)

    def change(self, then="usleep(1500)", between="true"):
        """Commits kernels that are erratic in the first pass, and do `then` in the second."""
        source = erratic(self.bench).replace(
            "    usleep(count", f'    if (!access("{self.second}", F_OK)) {{ {then}; return; }}\n    usleep(count'
        )
        sources = {name: f'#define NAME "{name}"\n{source}' for name in self.names}
        last = f'if (access("{self.second}", F_OK)) system("{between}; touch {self.second}")'
        return self.commit(sources, last, [SKIPPED, {"name": "last", "source": "last.c"}])

    def run(self, *words, status):
        """Gives the console's text and the run."""
        output = self.bench.run(*words, self.suite, *BUDGET, "--json", "run.json", status=status).stdout
        return output, json.loads((self.bench.folder / "run.json").read_text())

    def anchors(self):
        """Of the builds that are kept of all cases, the commits of the anchors and of the others."""
        kept = [
            build for file in self.bench.data.glob("anchors/cases/*") for build in json.loads(file.read_text())["marks"]
        ]
        return [sorted(build["commit"] for build in kept if build["anchor"] == wanted) for wanted in (True, False)]


def rows(output, case="s/a"):
    return [line for line in output.splitlines() if line.startswith(case + " ")]


@pytest.fixture
def passes(bench, repository):
    return Passes(bench, repository)


def test_the_second_pass_finds_a_slowdown_and_judges_it_as_the_first_would(passes, bench):
    bench.measure(passes.suite)
    previous = passes.commit({"a": taking(1001)}, "", [])
    bench.measure(passes.suite)
    slow = passes.change()
    output, run = passes.run(status=1)
    case = run["cases"][0]
    assert case["id"] == "s/a" and len(run["cases"]) == 302 and "notes" not in case
    assert verdict_of(case)[0] == "slower" and case["comparison"]["base"]["commit"] == passes.base
    assert case["comparison"]["change"] == {"kind": "step", "from": previous}
    assert case["comparison"]["pairs"] > len(case["metrics"]["time"]["samples"])
    assert case["artifact"]["diff"] and case["artifact"]["hash"]
    assert passes.anchors() == [sorted([passes.base, slow, slow]), [previous]]
    assert len(rows(output)) == 1 and "slower" in rows(output.partition("Second pass: ")[2])[0]
    assert "of the budget of 120 s" in output.splitlines()[-1] and run["budget"]["seconds"] == 120


def test_a_compare_in_one_checkout_heeds_waivers_in_the_second_pass(passes):
    write(passes.repository.folder, {"bench-waivers.toml": '[[waiver]]\ncase = "*"\nup_to = "90%"\nreason = "Meant"'})
    head = passes.change()
    _, run = passes.run("compare", "--base", passes.base, "--head", head, status=0)
    case = cases_of(run)["a"]
    assert (verdict_of(case)[0], case["comparison"]["waiver"]) == ("slower", "Meant")


def test_a_head_that_fails_in_the_second_pass_fails_the_run_and_is_not_kept(passes, bench):
    bench.measure(passes.suite)
    head = passes.change("__builtin_trap()")
    assert_ended(cases_of(passes.run(status=1)[1])["a"], "crashed")
    assert passes.anchors() == [sorted([passes.base, head]), []]


def test_the_first_result_stands_if_the_anchor_is_gone_by_the_second_pass(passes, bench):
    bench.measure(passes.suite)
    passes.change(between=f"rm -r {bench.data}/anchors/builds")
    case = cases_of(passes.run(status=0)[1])["a"]
    assert verdict_of(case)[0] == "inconclusive"
    assert case["notes"] == ["its second pass was given up: the files of the earlier build are gone"]


@pytest.mark.parametrize(("edit", "verdict"), [("true", "slower"), ("sed -i s/1500/1400/ a.c", "inconclusive")])
def test_a_build_that_left_the_cache_is_made_again_and_must_be_the_same(passes, bench, edit, verdict):
    bench.measure(passes.suite)
    passes.change(between=f"{edit}; grep -rl '/[p]rocesses' {bench.data}/cache | {REMOVE_ENTRIES}")
    case = cases_of(passes.run(status=int(verdict == "slower"))[1])["a"]
    assert verdict_of(case)[0] == verdict
    assert case.get("notes") == (
        None if verdict == "slower" else ["its second pass was given up: its code has changed"]
    )


def test_the_second_pass_returns_to_a_baseline(bench, repository):
    passes = Passes(bench, repository, baseline="steady")
    passes.kernels.append({"name": "steady", "source": "steady.c"})
    write(repository.folder, {"s/steady.c": taking(1000)})
    passes.change()
    output, run = passes.run(status=0)
    assert verdict_of(cases_of(run)["a"], "baseline")[0] == "slower" and len(rows(output)) == 1


def stalling_the_second(bench):
    """For change(): of the kernels a and b, the one that is resumed first gets slower, and the other never returns."""
    first = f'"{bench.folder}/first"'
    return f"""char name = 0; symlink(NAME, {first}); readlink({first}, &name, 1);
        if (name != *NAME) creat("{bench.folder}/stalled", 0600), pause();
        usleep(1500)"""


def cut_short(passes, number, *words):
    """Gives the output, and the kernel whose second pass had finished and the other."""
    bench = passes.bench
    with bench.start(*words, passes.suite, *BUDGET, preexec_fn=heed_ctrl_c) as process:
        wait_until(lambda: (bench.folder / "stalled").exists() or process.poll() is not None)
        process.send_signal(number)
        output = process.communicate(timeout=PATIENCE)[0]
    return output, sorted(passes.names, key=lambda name: name != (bench.folder / "first").readlink().name)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_ends_in_the_second_pass_keeps_each_case_once(bench, repository, number):
    passes = Passes(bench, repository, ("a", "b"))
    bench.measure(passes.suite)
    head = passes.change(stalling_the_second(bench))
    output, (decided, waiting) = cut_short(passes, number)
    if number == signal.SIGKILL:
        repository.commit()
        late = bench.run(passes.suite, "--filter", "s/skipped/n=0", status=1).stdout
        assert f"slower at {head[:12]}" in late
    else:
        assert (len(rows(output, "s/a")), len(rows(output, "s/b"))) == (1, 1)
    (run,) = (run for run in bench.stored() if run["commit"]["id"] == head)
    cases = cases_of(run)
    assert run["interrupted"] and run["budget"]["used"] > 0
    assert len(run["cases"]) == 303 and list(cases)[:2] == ["a", "b"]
    assert (verdict_of(cases[decided])[0], verdict_of(cases[waiting])[0]) == ("slower", "inconclusive")
    assert "notes" not in cases[decided] and cases[waiting]["notes"] == ["the run ended before its second pass"]
    assert passes.anchors() == [sorted([passes.base] * 2 + [head] * 2), [head]]


def register(bench):
    program, folder = bench.programs / "bench-run", bench.folder / "there"
    bench.env["XDG_CONFIG_HOME"] = str(bench.folder / "config")
    bench.run("machine", "add", "there", "--launcher", "local", "--program", program, "--folder", folder)


def test_a_registered_machine_takes_the_second_pass(passes, bench):
    register(bench)
    passes.change()
    output, run = passes.run("compare", "--base", passes.base, "--on", "there", status=1)
    assert verdict_of(run["cases"][0])[0] == "slower" and len(rows(output)) == 1
    assert "Second pass: " in output and "of the budget of 120 s" in output


def test_a_command_that_goes_on_keeps_both_passes_results_and_the_time_used(bench, repository):
    passes = Passes(bench, repository, ("a", "b"))
    register(bench)
    passes.change(stalling_the_second(bench))
    words = ("compare", "--base", passes.base, "--on", "there")
    _, (decided, waiting) = cut_short(passes, signal.SIGINT, *words)
    output, run = passes.run(*words, status=1)
    cases = cases_of(run)
    assert "Kept 303 cases" in output and len(run["cases"]) == 303
    assert run["budget"]["used"] >= cases[decided]["comparison"]["seconds"]
    assert verdict_of(cases[decided])[0] == "slower"
    assert cases[waiting]["notes"] == ["the run ended before its second pass"]


def test_time_is_the_most_for_one_case(passes):
    passes.change()
    output, run = passes.run("compare", "--base", passes.base, "--time", "10ms", status=0)
    assert verdict_of(run["cases"][0])[0] == "inconclusive" and "Second pass" not in output


def test_a_budget_that_is_too_short_leaves_no_case_out_and_says_so(bench, repository):
    passes = Passes(bench, repository, ("a", "b"))
    passes.commit({"a": erratic(bench), "b": taking(1100)}, "", [])
    words = ("compare", passes.suite, "--base", passes.base, "--budget", "1us", "--markdown", "comment.md")
    done = bench.run(*words, status=1)
    assert "inconclusive" in rows(done.stdout)[0] and "slower" in rows(done.stdout, "s/b")[0]
    assert done.stderr.count("goes over its --budget") == 1
    for text in (done.stdout, (bench.folder / "comment.md").read_text()):
        assert "which is over the budget of 1.00 us" in text and "the run ended" not in text


def test_each_commit_of_a_history_has_the_budget(passes, bench):
    passes.commit({"a": taking(1000)}, "", [])
    passes.commit({"a": taking(1100)}, "", [])
    _, runs = bench.history(f"{passes.base}..HEAD", passes.suite, *BUDGET)
    assert [(run["budget"]["seconds"], run["budget"]["time"]) for run in runs] == [(120, 0.01)] * 2
    assert verdict_of(cases_of(runs[1])["a"]) == ("slower", 1.1)


@pytest.mark.parametrize(
    ("times", "words", "verdict", "passes"),
    [
        ("900 : 2000", [], "slower", 2),
        ("900 : 2000", ["--time", "1s"], "inconclusive", 1),
        ("500 : 1100", [], "inconclusive", 1),
    ],
    ids=["suspect", "with --time", "leaning faster"],
)
def test_without_a_budget_only_a_suspected_slowdown_gets_a_second_pass(
    bench, repository, times, words, verdict, passes
):
    project = Passes(bench, repository)
    bench.measure(project.suite)
    project.change()
    source = (repository.folder / "s/a.c").read_text().replace("500 : 2000", times)
    # Each process waits in real time, so that on no machine one second holds enough pairs for a verdict.
    repository.commit(
        {"s/a.c": "#include <poll.h>\n" + source.replace("if (!count) {", "if (!count) { poll(0, 0, 70);")}
    )
    done = bench.run(
        project.suite, *words, "--filter", "s/a", "--filter", "s/last", "--json", "-", status=int(passes > 1)
    )
    assert cases_of(json.loads(done.stdout))["a"]["comparison"]["verdict"] == verdict
    assert ("Second pass" in done.stderr) == (passes > 1)
