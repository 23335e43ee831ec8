"""Builds a HAT package with Accera: generate.py FOLDER N"""

import importlib.util
import sys

if importlib.util.find_spec("accera") is None:
    print("Accera is not installed. Run: bench-install-generator accera", file=sys.stderr)
    sys.exit(77)  # skipped


def build(folder: str, n: int) -> None:
    import accera

    x = accera.Array(name="x", role=accera.Role.INPUT, shape=(n,))
    y = accera.Array(name="y", role=accera.Role.INPUT_OUTPUT, shape=(n,))
    nest = accera.Nest(shape=(n,))
    (i,) = nest.get_indices()

    def add() -> None:
        y[i] += x[i]

    nest.iteration_logic(add)
    width = accera.create_parameters()
    schedule = nest.create_schedule()
    lane = schedule.split(i, width)
    plan = schedule.create_plan()
    plan.vectorize(lane)

    package = accera.Package()
    package.add(plan, args=(x, y), base_name="accumulate", parameters=[{width: 4}, {width: 16}])
    package.build("kernels", output_dir=folder, fail_on_error=True)


build(sys.argv[1], int(sys.argv[2]))
