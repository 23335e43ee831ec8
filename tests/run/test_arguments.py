"""Types, scalars, return values, fills, data files and checks."""

import struct

import pytest
from running import assert_ended, assert_ok, buffer, scalar

# The C type, struct's code, and a value that no narrower or differently signed type holds.
TYPES = {
    "int8": ("int8_t", "b", -128),
    "int16": ("int16_t", "h", -32768),
    "int32": ("int32_t", "i", -(2**31)),
    "int64": ("int64_t", "q", -(2**63) + 1),
    "uint8": ("uint8_t", "B", 255),
    "uint16": ("uint16_t", "H", 65535),
    "uint32": ("uint32_t", "I", 2**32 - 1),
    "uint64": ("uint64_t", "Q", 2**64 - 1),
    "float32": ("float", "f", -1.5),
    "float64": ("double", "d", 0.1),
}
COPY = "#include <string.h>\nvoid copy(const void *x, void *y) { memcpy(y, x, BYTES); }"


def npy(descr, shape, data, fortran=False):
    header = repr({"descr": descr, "fortran_order": fortran, "shape": shape}).encode().ljust(117) + b"\n"
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + data


@pytest.mark.slow
def test_every_type_passes_as_scalar_buffer_and_return_value(bench):
    files, kernels = {"all.c": "#include <stdint.h>\n"}, []
    for name, (c_type, code, value) in TYPES.items():
        files["all.c"] += f"{c_type} {name}({c_type} s, {c_type} *x, {c_type} *y) {{ *y = s; y[1] = x[2]; return s; }}"
        files[f"{name}.y"] = struct.pack(f"<2{code}", value, 2)
        files[f"{name}.r"] = struct.pack(f"<{code}", value)
        given = value if name == "float64" else str(value)
        args = [scalar("s", name, given), buffer("x", name, [3], fill="index"), buffer("y", name, [2], role="out")]
        kernels.append({"name": name, "args": args, "returns": name})
    check = {"files": {"y": "{kernel}.y", "return": "{kernel}.r"}, "rtol": 0}
    assert_ok(*bench.measure(bench.suite(files, *kernels, source="all.c", check=check)).values())


def test_half_floats_have_their_known_bits_and_are_judged_by_value(bench):
    bits = {
        "f16": 0x2E66,
        "bf16": 0x3DCD,
        "f16_near": 0x2E67,
        "bf16_near": 0x3DCE,
        "f16_far": 0x3C00,
        "bf16_far": 0x3F80,
    }
    files = {"copy.c": COPY, **{name: struct.pack("<H", value) for name, value in bits.items()}}
    kernels = []
    for name in bits:
        dtype = "bfloat16" if name.startswith("b") else "float16"
        check = {"files": {"y": name}, **({} if "_" in name else {"rtol": 0})}
        args = [buffer("x", dtype, [], fill=0.1), buffer("y", dtype, [], role="out")]
        kernels.append({"name": name, "args": args, "check": check})
    cases = bench.measure(bench.suite(files, *kernels, source="copy.c", symbol="copy", cflags="-DBYTES=2"))
    assert_ok(cases["f16"], cases["bf16"], cases["f16_near"], cases["bf16_near"])
    assert_ended(cases["f16_far"], "wrong", "y is 0.099976, expected 1")
    assert_ended(cases["bf16_far"], "wrong", "y is 0.1001, expected 1")


def test_many_mixed_arguments_arrive_in_order(bench):
    types = [("int32", "int"), ("float32", "float"), ("int64", "long"), ("float64", "double")] * 8
    parameters = ", ".join(f"{c_type} a{i}" for i, (_, c_type) in enumerate(types))
    source = f"int f({parameters}) {{ return {' + '.join(f'(a{i} == {i})' for i in range(32))}; }}"
    args = [scalar(f"a{i}", dtype, i) for i, (dtype, _) in enumerate(types)]
    kernel = {"name": "f", "source": "f.c", "args": args, "returns": "int32", "check": {"files": {"return": "all"}}}
    assert_ok(bench.measure(bench.suite({"f.c": source, "all": struct.pack("<i", 32)}, kernel))["f"])


def test_fills_are_aligned_varied_and_in_range(bench):
    source = """#include <assert.h>
    void f(float *a, signed char *b, double *c) {
        assert(((long)a | (long)b | (long)c) % 128 == 0 && a[0] != a[1]);
        int seen = 0;
        for (int i = 0; i < 999; i++) assert(a[i] >= 0 && a[i] < 1 && c[i] >= 5 && c[i] < 6), seen |= 1 << (b[i] + 2);
        assert(seen == 31);
    }"""
    args = [buffer("a", shape=[999]), buffer("b", "int8", [999], range=[-2, 3])]
    args.append(buffer("c", "float64", [999], range=[5, 6]))
    assert_ok(bench.measure(bench.suite({"f.c": source}, {"name": "f"}, source="f.c", args=args))["f"], checked=False)


def test_an_inout_buffer_is_restored_before_every_call(bench):
    source = """#include <assert.h>
    void f(int n, int *x) { assert(x[0] == 0 && x[n - 1] == n - 1); for (int i = 0; i < n; i++) x[i] += 7; }
    void g(int n, int *x) { while (n--) x[n] = n + 7; }"""
    args = [scalar("n", "int32", "n"), buffer("x", "int32", ["n"], role="inout", fill="index")]
    kernel = {"name": "f", "args": args, "params": {"n": [3, 10000], "cache": ["warm", "cold"]}}
    cases = bench.measure(bench.suite({"f.c": source}, kernel, source="f.c", check={"symbol": "g"}))
    assert len(cases) == 4
    assert_ok(*cases.values())


SIX = struct.pack("<6f", 1, 2, 3, 4, 5, 6)
INPUTS = {
    "raw": (SIX, None),
    "npy": (npy("<f4", (2, 3), SIX), None),
    "flat": (npy("<f4", (6,), SIX), None),
    "short": (SIX[:-4], "20 bytes"),
    "double": (npy("<f8", (2, 3), SIX * 2), '"<f8"'),
    "big_endian": (npy(">f4", (2, 3), SIX), '">f4"'),
    "transposed": (npy("<f4", (3, 2), SIX), "[3, 2]"),
    "fortran": (npy("<f4", (2, 3), SIX, fortran=True), "Fortran"),
    "cut": (npy("<f4", (2, 3), SIX)[:40], "cut short"),
}


def test_data_files_are_read_or_refused_with_the_reason(bench):
    files = {"copy.c": COPY, **{name: row[0] for name, row in INPUTS.items()}}
    args = [buffer("x", shape=[2, 3], file="{file}"), buffer("y", shape=[2, 3], role="out")]
    kernel = {"name": "copy", "params": {"file": [*INPUTS, "absent"]}, "args": args, "check": {"files": {"y": "raw"}}}
    cases = bench.measure(bench.suite(files, kernel, source="copy.c", cflags="-DBYTES=24"))
    assert_ended(cases["copy/file=absent"], "failed", "no data file")
    for name, (_, reason) in INPUTS.items():
        case = cases[f"copy/file={name}"]
        assert_ended(case, "failed", name, reason) if reason else assert_ok(case)


def test_a_sibling_is_the_reference_at_the_same_parameters_with_buffers_matched_by_name(bench):
    source = """void plain(int n, float *x, float *y) { while (n--) y[n] = x[n] + 1; }
    void swapped(float *y, float *x, int n) { plain(n, x, y); }
    void slipped(int n, float *x, float *y) { plain(n, x, y); y[n - 1] = 0; }"""
    args = [scalar("n", "int32", "n"), buffer("x", shape=["n"]), buffer("y", shape=["n"], role="out")]
    kernels = [{"name": "swapped", "args": args[::-1]}, {"name": "slipped"}, {"name": "plain", "params": {"n": 2}}]
    top = {"source": "f.c", "args": args, "params": {"n": 9}, "check": {"kernel": "plain"}}
    cases = bench.measure(bench.suite({"f.c": source}, *kernels, **top))
    assert_ok(cases["swapped/n=9"])
    assert_ended(cases["slipped/n=9"], "wrong", "y[8] is 0")
    assert_ok(cases["plain/n=2"], checked=False)


@pytest.mark.parametrize(
    ("expected", "got", "keys", "status"),
    [
        ([100, 100, 0], [100.005, 100, 0.005], {}, "ok"),
        ([100, 100, 0], [100, 100, 0.005], {"atol": 0}, "wrong"),
        ([100, 100, 0], [101, 100, 0], {"rtol": 0.02}, "ok"),
        ([1e30, 1, 1], [1e30, 1, 2], {}, "wrong"),
        ([0, 0, 0, 0, 100, 100, 0.001], [0, 0, 0, 0, 100, 100, 0.002], {}, "ok"),
        ([100, 0, 0], [100, 0, 0.001], {}, "wrong"),
        ([1e-9, 1e-9, 1e-9], [0, 0, 0], {}, "wrong"),
        ([float("inf"), 1, 1], [1e38, 1, 1], {}, "wrong"),
        ([float("inf"), float("nan"), 1], [float("inf"), -float("nan"), 1], {}, "ok"),
        ([float("nan")] * 3, [float("nan")] * 3, {}, "failed"),
    ],
)
def test_tolerances(shared_bench, expected, got, keys, status):
    count = len(got)
    files = {"copy.c": COPY, "x": struct.pack(f"<{count}f", *got), "y": struct.pack(f"<{count}f", *expected)}
    args = [buffer("x", shape=[count], file="x"), buffer("y", shape=[count], role="out")]
    kernel = {"name": "copy", "args": args, "check": {"files": {"y": "y"}, **keys}}
    suite = shared_bench.suite(files, kernel, source="copy.c", cflags=f"-DBYTES={4 * count}")
    assert shared_bench.measure(suite)["copy"]["status"] == status


def test_a_border_may_be_left_alone_only_where_the_reference_leaves_it(bench):
    source = "void inner(T *y) { for (int i = 1; i < 7; i++) y[i] = i; } void again(T *y) { inner(y); }"
    source += "void whole(T *y) { inner(y); y[0] = 0; }"
    cases = [{"dtype": "float32", "t": "float"}, {"dtype": "int32", "t": "int"}]
    top = {"source": "f.c", "cflags": "-DT={t}", "cases": cases, "args": [buffer("y", "{dtype}", role="out")]}
    suite = bench.suite({"f.c": source}, {"name": "again"}, {"name": "whole"}, check={"symbol": "inner"}, **top)
    assert [case["status"] for case in bench.measure(suite).values()] == ["ok", "ok", "wrong", "wrong"]
