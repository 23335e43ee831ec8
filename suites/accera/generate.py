"""Builds the suite's kernels into one HAT package: generate.py FOLDER ROWS COLUMNS MATRIX_SIZE"""

import importlib.util
import sys

SKIPPED = 77


def main(folder: str, rows: int, columns: int, matrix_size: int) -> int:
    # An Accera that is there but cannot be imported is a failure, not a skip.
    if importlib.util.find_spec("accera") is None:
        print("Accera is not installed. Run: bench-install-generator accera", file=sys.stderr)
        return SKIPPED

    import accera
    import matmul
    import softmax

    package = accera.Package()
    softmax.add_naive(package, rows, columns)
    softmax.add_vectorized(package, rows, columns)
    matmul.add(package, matrix_size)
    # By default Accera drops a function that it cannot compile, and goes on.
    package.build("kernels", format=accera.Package.Format.HAT_DYNAMIC, output_dir=folder, fail_on_error=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], *map(int, sys.argv[2:])))
