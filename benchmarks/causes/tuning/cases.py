"""The half that the analysis may be tuned on. Each C file and each schedule says what changes."""

from planted import DEBUG, NATIVE, PLAIN, SCALAR, STRIPPED, UNALIGNED, V3, array, in_c, in_taco, in_tvm, output

INT = "int32"
OPENMP = f"{DEBUG} -fopenmp"

# fmt: off
C = [
    in_c("dense_layer", "vector-width", "add_bias", f"-O2 {V3} -g",
         array("x", 64, 32), array("w", 32, 256), array("bias", 512), output(64, 256)),
    in_c("blur", "more-work", "blur_across", NATIVE, array("x", 258, 264), output(256, 256)),
    in_c("column_scale", "cache", "scale_matrix", f"{SCALAR} -s", array("x", 1000, 1000), output(1000, 1000)),
    in_c("gemm_tile", "spills", "micro_kernel", DEBUG, array("a", 96, 96), array("b", 96, 96), output(96, 96)),
    in_c("row_shares", "slow-instruction", "normalise", PLAIN, array("x", 4, 512), output(4, 512)),
    in_c("histogram", "call", "count_out_of_range", f"{SCALAR} -s",
         array("index", 32768, dtype=INT, within=(0, 256)), array("weight", 32768), output(256)),
    in_c("similarity", "dependency", "dot", DEBUG, array("signal", 4096), array("pattern", 2048), output(256)),
    in_c("prune", "branches", "keep_large", DEBUG, array("x", 262144), output(262144)),
    in_c("ragged_rows", "branches", "sum_rows", SCALAR,
         array("given", 65536, dtype=INT, within=(1, 9)), array("x", 8, dtype=INT), output(1, dtype=INT)),
    in_c("envelope", "denormals", "decay", f"{DEBUG} -ffp-contract=off", array("x", 16384), output(16384)),
    in_c("likelihood", "denormals", "forward", PLAIN, array("p", 32768, within=(0.99, 1.01)), output(16384)),
    in_c("causal_mix", "threads", "mix_row", OPENMP,
         array("weight", 384, 384), array("v", 384, 128), output(384, 128), threads=2),
    in_c("unfold", "system", "copy_windows", DEBUG, array("x", 32772), output(32768)),
    in_c("profiled", "system", "record_usage getrusage", PLAIN, array("x", 131072), output(131072)),
    in_c("packed_gemv", "rare-calls", "pack_weights", PLAIN, array("w", 512, 512), array("x", 512), output(512)),
    in_c("audited", "rare-calls", "audit", STRIPPED, array("x", 4224), array("taps", 128), output(4096)),
    in_c("shifted_add", "layout", "add_row", f"{UNALIGNED} -g", array("x", 2048, dtype=INT), output(2048, dtype=INT)),
    in_c("checksum", "layout", "add_up", UNALIGNED, array("x", 4096, dtype=INT), output(4096, dtype=INT)),
]

TVM = [
    in_tvm("lost_vectorize", "vector-width", array("a", 384, 96), array("b", 96, 48), output(384, 48)),
    in_tvm("box_filter", "more-work", array("x", 386, 264), output(384, 256)),
    in_tvm("wide_matmul", "cache", array("a", 64, 384), array("b", 384, 4112), output(64, 4112)),
    in_tvm("unrolled_matmul", "spills", array("a", 128, 64), array("b", 64, 128), output(128, 128)),
    in_tvm("standardise", "slow-instruction", array("x", 98304), output(98304)),
    in_tvm("exponential", "call", array("x", 98304), output(98304), routine="expf"),
    in_tvm("narrow_matmul", "dependency", array("a", 64, 192), array("b", 192, 32), output(64, 32)),
    in_tvm("parallel_matmul", "threads", array("a", 512, 128), array("b", 128, 128), output(512, 128), threads=2),
]

TACO = [
    # The runtime compiler's flags go from -O3 to -O2, at which GCC leaves the dense inner loop scalar.
    in_taco("spmm", "vector-width", "C(i,k) = A(i,j) * B(j,k)",
            {"type": "float32", "sizes": {"i": 500, "j": 500, "k": 128},
             "tensors": {"A": {"format": "csr", "nonzeros": 8000}}},
            {"cflags": [V3, "-O2", "-fno-tree-vectorize"]}),
    # A matrix that is a quarter full is stored dense, so the same inner loop also runs for its zeros.
    in_taco("spmm_dense", "more-work", "C(i,k) = A(i,j) * B(j,k)",
            {"sizes": {"i": 128, "j": 32, "k": 96}, "tensors": {"A": {"format": "csr", "nonzeros": 1024}}},
            {"tensors": {"A": {"format": "dense", "nonzeros": 1024}}}),
    # The loops are interchanged, and walk three row-major matrices down their columns. Both sides are scalar.
    in_taco("matrix_sum", "cache", "A(i,j) = B(i,j) + C(i,j)",
            {"sizes": {"i": 600, "j": 600}, "schedule": ["reorder(i,j)"], "cflags": [*SCALAR.split(), "-g"]},
            {"schedule": ["reorder(j,i)"]}),
    # A schedule is added, and with it TACO drops its own parallel loop.
    in_taco("spmv", "threads", "y(i) = A(i,j) * x(j)",
            {"sizes": {"i": 8000, "j": 2000}, "tensors": {"A": {"format": "csr", "nonzeros": 400000}}},
            {"schedule": ["reorder(i,j)"]}, threads=2),
]
# fmt: on

CASES = C + TVM + TACO
