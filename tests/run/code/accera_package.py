"""A package with the arguments and threads that suites/accera lacks: accera_package.py FOLDER"""

import sys

from accera import Array, Nest, Package, Role, Scalar, ScalarType, Target, cast, create_dimensions


def add_runtime_sized(package):
    m, n = create_dimensions()
    a, b = Array(role=Role.INPUT, shape=(m, n)), Array(role=Role.INPUT_OUTPUT, shape=(m, n))
    nest = Nest(shape=(m, n))
    i, j = nest.get_indices()

    @nest.iteration_logic
    def _():
        b[i, j] += a[i, j]

    package.add(nest, args=(m, n, a, b), base_name="sized")


def add_column_major(package):
    a = Array(role=Role.INPUT, element_type=ScalarType.int16, shape=(4, 8), layout=Array.Layout.LAST_MAJOR)
    b, factor = Array(role=Role.OUTPUT, shape=(4, 8)), Scalar(ScalarType.float32)
    nest = Nest(shape=(4, 8))
    i, j = nest.get_indices()

    @nest.iteration_logic
    def _():
        b[i, j] = cast(a[i, j], ScalarType.float32) * factor

    package.add(nest, args=(a, factor, b), base_name="turned")


def add_parallel_window(package):
    window = Array(role=Role.INPUT_OUTPUT, shape=(16, 16)).sub_array(offsets=(0, 0), shape=(8, 4))
    nest = Nest(shape=(8, 4))
    i, j = nest.get_indices()

    @nest.iteration_logic
    def _():
        window[i, j] += 1.0

    Target.HOST.num_threads = 4
    plan = nest.create_plan()
    plan.parallelize(i)
    package.add(plan, args=(window,), base_name="window")


# The default format has an archive and a shared library, and only the archive can be linked with OpenMP.
kernels = Package()
for add in (add_runtime_sized, add_column_major, add_parallel_window):
    add(kernels)
kernels.build("layouts", output_dir=sys.argv[1], fail_on_error=True)
