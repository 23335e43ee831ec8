"""A kernel's hash changes whenever what it returns does, and seldom otherwise. PLUMBLINE_SWEEP=whole tries more."""

import json
import os
import platform
import random
import shutil
import subprocess

import pytest
from reaching import CLANG, SOURCES, Project, ask, changed, identify, kernel_of, sections_of
from running import assert_ok, buffer, cases_of, compile_library, suite_text, write

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 code is followed")

IS_WHOLE = os.environ.get("PLUMBLINE_SWEEP") == "whole"
USUAL = ["cc -O2", "cc -O2 -w -lstdc++"]
OTHERS = ["cc -O0", "cc -O3 -s", "cc -Os -fno-plt -Wl,-Bsymbolic", "clang -O2 -s", "clang -O1 -w -s -lstdc++"]
RARE = [
    "cc -O1 -s -fno-asynchronous-unwind-tables",
    "cc -O2 -fcf-protection -fstack-protector-all -mtls-dialect=gnu2",
    "cc -O2 -flto -fno-semantic-interposition",
    "cc -O2 -ffunction-sections -fdata-sections -fuse-ld=gold -Wl,--icf=all",
    "cc -O0 -s",
    "cc -O0 -w -lstdc++",
    "cc -O3 -w -s -lstdc++",
    "clang -O0",
    "clang -O3",
    "clang -Os -s",
    "clang -O2 -w -lstdc++",
]
EVERY = USUAL + OTHERS + (RARE if IS_WHOLE else [])
# Whatever runs when the libraries are loaded counts for each kernel.
SET_UP = {"constructor", "configured", "global_object"}
# These pass on no address of data, so their reach is known even without symbols.
BOUNDED = {"plain", "callee", "tail_call", "cold_part", "constant", "table", "jump_table", "callback", "variable"}


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    made = {}

    def project(command):
        if command.startswith("clang") and not shutil.which(CLANG):
            pytest.skip("clang is not installed")
        if command not in made:
            made[command] = Project(tmp_path_factory.mktemp("reach"), command)
        return made[command]

    return project


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    """Takes pairs of a library and kernels, and gives what each of those returns; None if it cannot be loaded."""
    program = tmp_path_factory.mktemp("call") / "call"
    subprocess.run(["cc", SOURCES / "call.c", "-o", program], check=True)

    def call(*requests):
        answers = ask([program], [[library, *kernels] for library, kernels in requests])
        pairs = zip(requests, answers, strict=True)
        return [dict(zip(kernels, line[1:], strict=False)) if line else None for (_, kernels), line in pairs]

    return call


@pytest.mark.parametrize("command", EVERY)
@pytest.mark.slow
def test_an_edit_changes_its_kernels_hash_and_spares_the_others(projects, outputs, command):
    project = projects(command)
    edits = project.edits if IS_WHOLE or command in USUAL else random.Random(command).sample(project.edits, 4)
    builds = [project.original, *map(project.build, edits)]
    before, *identities = project.identities(*builds)
    expected, *results = outputs(*((build[0], project.kernels) for build in builds))
    for edit, after, got in zip(edits, identities, results, strict=True):
        kernel = kernel_of(edit)
        assert {name for name in project.kernels if got[name] != expected[name]} == {kernel}, edit
        assert kernel in changed(before, after), edit
        if kernel in SET_UP:
            assert changed(before, after) == set(project.kernels), edit
        elif command in USUAL:
            assert changed(before, after) & BOUNDED <= {kernel}, edit
        elif command not in RARE and kernel in BOUNDED:
            assert ("plain" in changed(before, after)) == (kernel == "plain"), edit


def flip_bits(library, places, seed):
    """Copies of the library beside it, each with one bit flipped."""
    data, chance = library.read_bytes(), random.Random(seed)
    for place in places:
        mutant = library.with_name(f"{seed}-{place:x}.so")
        mutant.write_bytes(data[:place] + bytes([data[place] ^ 1 << chance.randrange(8)]) + data[place + 1 :])
        yield mutant


@pytest.mark.parametrize("command", EVERY)
@pytest.mark.slow
def test_a_flipped_bit_never_changes_what_a_kernel_returns_without_its_hash(projects, outputs, command):
    project = projects(command)
    library, *others = project.original
    sections = sections_of(library.read_bytes())
    data = [".rodata", ".data", ".data.rel.ro", ".tdata", ".gcc_except_table", "registry"]
    groups = [
        sections[".text"],
        [place for name in data for place in sections.get(name, [])],
        sections[".rela.dyn"][16::24],  # the addends, which say where pointers lead
    ]
    chance = random.Random(command)
    places = [at for group in groups for at in (group if IS_WHOLE else chance.sample(group, min(len(group), 40)))]
    mutants = list(flip_bits(library, places, "flipped"))
    before, *identities = project.identities(project.original, *([mutant, *others] for mutant in mutants))
    unchanged = [sorted(set(before) - changed(before, after)) for after in identities]
    spared = [(mutant, kernels) for mutant, kernels in zip(mutants, unchanged, strict=True) if kernels]
    expected, *results = outputs((library, project.kernels), *spared)
    for (mutant, kernels), got in zip(spared, results, strict=True):
        assert got in (None, {name: expected[name] for name in kernels}), mutant
    assert command in RARE or sum(map(bool, results)) > len(mutants) / 2


@pytest.mark.parametrize("command", ["cc -O2", "cc -O3 -s", "clang -O2 -s"])
def test_padding_changes_no_hash_and_the_layout_only_within_cache_lines(projects, command):
    project = projects(command)
    original, moved, lines = project.identities(
        project.original, project.build("", '-DPADDING="80"'), project.build("", '-DPADDING="4096"')
    )
    for name in set(project.kernels) - {"by_name", "linker_set"}:
        assert (moved[name].hash, moved[name].size) == (original[name].hash, original[name].size), name
        assert moved[name].layout != original[name].layout, name
        assert lines[name] == original[name], name


def test_the_size_is_that_of_the_functions_that_a_call_may_run(tmp_path):
    source = """static int inner(int x) { return x * x; }
    int outer(int x) { return inner(x) + inner(x + 1); }
    int kernel(int x) { return outer(x) - inner(x); }
    int other(int x) { return x; }"""
    library = compile_library(tmp_path / "library.so", source, "-O0")
    listed = subprocess.check_output(["nm", "--print-size", "--defined-only", library], text=True)
    sizes = {words[3]: int(words[1], 16) for words in map(str.split, listed.splitlines()) if len(words) == 4}
    (identities,) = identify([[library]], ["kernel", "other"])
    assert int(identities["kernel"].size) == sizes["kernel"] + sizes["outer"] + sizes["inner"]
    assert int(identities["other"].size) == sizes["other"]


@pytest.mark.parametrize("flags", [[], ["-s"]])
@pytest.mark.parametrize("following", ["const long next[4] = {1, 2, 3, 4}", 'const char next[] = "some words"'])
def test_a_pointer_just_past_an_array_reaches_it_though_other_data_starts_there(tmp_path, outputs, following, flags):
    source = f"""static const long first[4] = {{FIRST, 2, 3, 4}};
    static {following};
    __attribute__((noipa)) long back(const long *end, long count) {{ return end[-1 - (count & 3)]; }}
    long from_start(long x) {{ return first[x & 3]; }}
    long from_end(long x) {{ return back(first + 4, x) + next[x & 3]; }}"""
    flags = ["-O2", "-fno-toplevel-reorder", *flags]
    libraries = [compile_library(tmp_path / f"{n}.so", source, f"-DFIRST={n}", *flags) for n in (1, 9)]
    before, after = outputs(*((library, ["from_end"]) for library in libraries))
    assert before != after
    assert changed(*identify([[library] for library in libraries], ["from_end"]))


@pytest.mark.parametrize("edit", ["FACTOR", "ELEMENT"])
def test_the_large_code_model_hides_nothing(tmp_path, edit):
    source = """static const int table[2] = {1, ELEMENT};
    static int inner(int x) { return x * FACTOR; }
    int kernel(int x) { return inner(table[x & 1]); }"""
    flags = ["-w", "-mcmodel=large", "-DFACTOR=1001", "-DELEMENT=1001"]
    builds = [[compile_library(tmp_path / f"{n}.so", source, *flags, f"-D{edit}={n}")] for n in (1001, 1003)]
    assert changed(*identify(builds, ["kernel"]))


@pytest.mark.slow
def test_the_order_of_system_libraries_counts_since_it_decides_whose_function_is_called(tmp_path):
    write(tmp_path, {"f.c": "int f(void) { return 1; }"})
    builds = []
    for order in ["-lm", "-lc"], ["-lc", "-lm"]:
        builds.append([tmp_path / f"first{order[0]}.so"])
        words = ["cc", "-shared", "-fPIC", tmp_path / "f.c", "-Wl,--no-as-needed", "-o", *builds[-1], *order]
        subprocess.run(words, check=True)
    assert changed(*identify(builds, ["f"])) == {"f"}


def test_damaged_files_do_no_harm(projects):
    for command in USUAL:
        library = projects(command).original[0]
        data = library.read_bytes()
        sections = sections_of(data)
        tables = [".dynsym", ".rela.dyn", ".rela.plt", ".dynamic", ".eh_frame", ".symtab"]
        groups = [range(64), range(len(data) - 64 * len(sections), len(data)), *(sections[name] for name in tables)]
        chance = random.Random(command)
        mutants = flip_bits(library, [chance.choice(group) for group in groups for _ in range(20)], "damaged")
        assert any(projects(command).identities(*([mutant] for mutant in mutants)))


def kernels_source(first, padding=0):
    functions = "".join(f"int k{i}(void) {{ return {first if i == 0 else i}; }}\n" for i in range(3))
    return f'__asm__(".text\\n.skip {padding}, 0xcc");\n' + functions


def commit_library(repository, *words):
    compile_library(repository.folder / "s/all.so", kernels_source(*words), "-O2")
    kernels = ({"name": f"k{i}"} for i in range(3))
    repository.commit({"s/suite.toml": suite_text(*kernels, library="all.so", returns="int32", check=False)})
    return repository.folder / "s"


def paired(cases):
    return {name for name, case in cases.items() if not case["comparison"].get("same_code")}


def test_only_the_edited_kernel_of_a_library_is_paired(bench, repository):
    before = bench.measure(commit_library(repository, 0))
    after = bench.measure(commit_library(repository, 7))
    assert paired(after) == {"k0"}
    for name, case in after.items():
        artifact = case["artifact"]
        assert artifact["hash"] != before[name]["artifact"]["hash"]
        assert (artifact["kernel_hash"] == before[name]["artifact"]["kernel_hash"]) == (name != "k0")
        assert 0 < artifact["kernel_size"] == case["metrics"]["kernel_size"]["value"] < 16
        assert case["metrics"]["code_size"]["value"] > 100
    copies = {path.stat().st_ino for path in bench.data.glob("cache/*/*/out/plumbline-kernel.so")}
    assert len(copies) == 2


def test_an_anchor_without_an_identity_gets_one_from_its_files(bench, repository):
    bench.measure(commit_library(repository, 0))
    lists = list(bench.data.glob("**/anchors/cases/*.json"))
    assert len(lists) == 3
    for path in lists:
        kept = json.loads(
            path.read_text(), object_hook=lambda it: {key: it[key] for key in it if not key.startswith("kernel_")}
        )
        path.write_text(json.dumps(kept))
    assert paired(bench.measure(commit_library(repository, 7))) == {"k0"}


@pytest.mark.generator("tvm")
@pytest.mark.slow
def test_one_edited_tvm_kernel_of_ten_changes_one_hash(bench):
    def kernel(library, index):
        shape = [4096 if library == f"k{index}" == "k9" else 256]
        args = [buffer("a", shape=shape), buffer("c", shape=shape, role="out")]
        return {"name": f"{library}_{index}", "symbol": f"k{index}", "library": f"{{out}}/{library}.so", "args": args}

    edited = ["k0", "k3", "k9"]
    kernels = [kernel(library, index) for library in ["original", "padded", *edited] for index in range(10)]
    top = {"kind": "tvm", "toolchain": "tvm", "generate": ["python3", "ten_kernels.py", "{out}"], "check": False}
    suite = write(bench.suite({}, *kernels, **top), {"ten_kernels.py": (SOURCES / "ten_kernels.py").read_text()})
    cases = cases_of(json.loads(bench.run(suite, "--time", "1ms", "--json", "-").stdout))
    assert_ok(*cases.values(), checked=False)

    def differing(library, field):
        pairs = ((cases[f"original_{i}"]["artifact"], cases[f"{library}_{i}"]["artifact"]) for i in range(10))
        return {f"k{i}" for i, (old, new) in enumerate(pairs) if old[field] != new[field]}

    for library in edited:
        assert differing(library, "kernel_hash") == {library}
    assert not differing("padded", "kernel_hash")
    assert len(differing("padded", "hash")) == len(differing("padded", "kernel_layout")) == 10
