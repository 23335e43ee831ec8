"""The half that the analysis is only judged on. Each C file and each schedule says what changes."""

from planted import DEBUG, NATIVE, PLAIN, SCALAR, STRIPPED, UNALIGNED, V3, array, in_c, in_taco, in_tvm, output

INT, UINT = "int32", "uint32"
UNROLLED = f"{SCALAR} -g -ffast-math -funroll-loops".split()
OPENMP = f"{PLAIN} -fopenmp"

# fmt: off
C = [
    in_c("requantise", "vector-width", "rescale", DEBUG, array("x", 2048, dtype=INT), output(2048, dtype=INT)),
    in_c("inverse_root", "more-work", "refine", STRIPPED, array("x", 65536, within=(0.5, 2)), output(65536)),
    in_c("gram", "more-work", "inner_product", NATIVE, array("x", 64, 256, dtype="int16"), output(64, 64, dtype=INT)),
    in_c("column_sums", "cache", "fold_column", f"{SCALAR} -g",
         array("x", 128, 1024, dtype=INT), output(1024, dtype=INT)),
    in_c("node_costs", "cache", "add_costs", f"{SCALAR} -s",
         array("order", 65536, dtype=INT, within=(0, 65536)), array("cost", 65536, dtype=INT), output(64, dtype=INT)),
    in_c("row_hashes", "spills", "hash_group", SCALAR, array("x", 1280, dtype=UINT), output(64, dtype=UINT)),
    in_c("ring_lookup", "slow-instruction", "wrap", f"{SCALAR} -g",
         array("position", 16384, dtype=UINT, within=(0, 2**31)), array("ring", 1024), output(16384)),
    in_c("dequantise", "slow-instruction", "look_up", NATIVE,
         array("codes", 2048, dtype=INT, within=(0, 8)), array("levels", 264), output(2048)),
    in_c("variance", "call", "moment powf", f"{SCALAR} -g", array("x", 16384), output(1)),
    in_c("strided_copy", "call", "make_contiguous", f"-O2 {V3}", array("x", 64, 2048), output(64, 2048)),
    in_c("running_total", "dependency", "scan", STRIPPED, array("x", 3, 16384), output(16384)),
    in_c("skip_zeros", "branches", "scatter", f"{SCALAR} -g",
         array("active", 262144, dtype=INT, within=(0, 2)), array("weight", 262144, dtype=INT), output(64, dtype=INT)),
    in_c("piecewise", "branches", "evaluate", SCALAR,
         array("piece", 131072, dtype=INT, within=(0, 3)), array("x", 131072), output(131072)),
    in_c("scaled_gradient", "denormals", "propagate", DEBUG,
         array("factors", 4, 8192, dtype="float64", within=(0.99, 1.01)), output(4, dtype="float64")),
    in_c("annealing", "denormals", "cool", PLAIN, array("rate", 8192, within=(1.1, 1.5)), output(8192)),
    in_c("two_stages", "threads", "iterate_row", OPENMP, array("x", 448, 1024), output(448, 1024), threads=2),
    in_c("trimmed_arena", "system", "stage_input", STRIPPED, array("x", 16384), output(8192)),
    in_c("guarded_rows", "system", "mask_signals pthread_sigmask", DEBUG, array("x", 128, 1024), output(128, 1024)),
    in_c("calibrated", "rare-calls", "calibrate", DEBUG, array("x", 131072), output(131072)),
    in_c("journal", "rare-calls", "seal", PLAIN, array("x", 4096, dtype=UINT), output(4096, dtype=UINT)),
    in_c("moved_square", "layout", "moved_square", f"{UNALIGNED} -s", array("x", 1088), output(1024)),
    in_c("moved_count", "layout", "any_bits", f"{UNALIGNED} -g", array("x", 4104, dtype=UINT), output(8, dtype=UINT)),
]

TVM = [
    in_tvm("conv_lanes", "vector-width", array("x", 16, 1664), array("w", 128), output(16, 1536)),
    in_tvm("conv_padded", "more-work", array("x", 16, 1664), array("w", 128), output(16, 1536)),
    in_tvm("transpose", "cache", array("x", 1024, 1024), output(1024, 1024)),
    in_tvm("conv_unrolled", "spills", array("x", 16, 1664), array("w", 128), output(16, 1536)),
    in_tvm("gelu", "call", array("x", 65536), output(65536), routine="erff"),
    in_tvm("row_norms", "dependency", array("x", 4096), output(256)),
    in_tvm("conv_batches", "threads", array("x", 96, 1664), array("w", 128), output(96, 1536), threads=2),
]

TACO = [
    # The runtime compiler is told to prefer vectors of 128 bits.
    in_taco("mttkrp", "vector-width", "A(i,j) = B(i,k,l) * C(k,j) * D(l,j)",
            {"type": "float32", "sizes": {"i": 64, "k": 8, "l": 8, "j": 256},
             "tensors": {"B": {"format": "csf", "nonzeros": 3000}}},
            {"cflags": [V3, "-mprefer-vector-width=128"]}),
    # Without -ffast-math, a division by a constant stays a division.
    in_taco("mean_of_three", "slow-instruction", "A(i,j) = (B(i,j) + C(i,j) + D(i,j)) / 3.0",
            {"sizes": {"i": 64, "j": 400}, "cflags": [*SCALAR.split(), "-ffast-math"]},
            {"cflags": SCALAR.split()}),
    # The unroller no longer splits the sum into four accumulators. Both sides are scalar.
    in_taco("gemv", "dependency", "y(i) = A(i,j) * x(j)",
            {"sizes": {"i": 64, "j": 1000}, "schedule": ["reorder(i,j)"],
             "cflags": [*UNROLLED, "-fvariable-expansion-in-unroller",
                        "--param=max-variable-expansions-in-unroller=3"]},
            {"cflags": UNROLLED}),
    # The parallel loop's blocks grow until one thread has nearly all rows.
    in_taco("spmm_blocks", "threads", "C(i,k) = A(i,j) * B(j,k)",
            {"sizes": {"i": 2200, "j": 500, "k": 32}, "tensors": {"A": {"format": "csr", "nonzeros": 100000}},
             "schedule": ["split(i,i0,i1,32)", "reorder(i0,i1,j,k)", "parallelize(i0,CPUThread,NoRaces)"]},
            {"schedule": ["split(i,i0,i1,2048)", "reorder(i0,i1,j,k)", "parallelize(i0,CPUThread,NoRaces)"]},
            threads=2),
]
# fmt: on

CASES = C + TVM + TACO
