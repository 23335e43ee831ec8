"""Which operations meet a fault.

The whole sweep, with PLUMBLINE_SWEEP=whole, strikes the 1st, 2nd, 3rd... operation until a run meets no fault, and
tries each kind of next run after each. A run has some 800 operations, so that takes hours. Without the variable, each
test chooses from the operations of a run that meets no fault, and the kinds of next run take turns.
"""

import os
import re
from collections import Counter
from itertools import count, cycle, groupby

import pytest
from scenario import NEXT_RUNS, Fault

# No later run reads these: copies to launch, a compiler's leftovers, files that are not yet renamed into place, and the
# index that SQLite builds anew from its log.
TEMPORARY = re.compile(r"^staged|/scratch|\.partial-|-shm$")
# If the shim sees no change to one of these, the programs use a call that it does not know.
DURABLE = {"cache", "anchors/builds", "anchors/cases", "spool", "store.sqlite"}


def part_of_data(operation):
    return re.match(r"(anchors/)?[^/]+", operation.path)[0]


def lasting_changes(faults):
    """A kill leaves only what was changed before it, so those before each lasting change reach every state.

    Kills before other operations repeat these states, but for temporary files, of which these leave each kind too.
    Of SQLite's writes to one file in a row, the middle one stands for all: it finishes them all or undoes them all.
    """
    changes = [f for f in faults if f.operation.effect == "changes" and not TEMPORARY.search(f.operation.path)]
    chosen = []
    for operation, group in groupby(changes, lambda fault: fault.operation):
        row = list(group)
        chosen += [row[len(row) // 2]] if operation.path.startswith("store.sqlite") else row
    return chosen


def first_of_each(faults, key):
    """A sample: the faults that this leaves out are like those that it takes, but not proven to be the same."""
    firsts = {}
    for fault in faults:
        firsts.setdefault(key(fault.operation), fault)
    return list(firsts.values())


def first_in_each_part(faults, *misleading):
    """The first read, change and sync in each part of --data, and the first of each `misleading` operation.

    Those are the reads whose failure is easily taken for a missing anchor or for a failure of the case.
    """
    assert {str(fault.operation) for fault in faults} >= set(misleading)
    return first_of_each(faults, lambda op: op if str(op) in misleading else (op.effect, part_of_data(op)))


def first_change_to_each_part(faults):
    return first_of_each(lasting_changes(faults), part_of_data)


def chosen_trials(scenario, kind, choose):
    operations = scenario.operations()
    assert {part_of_data(operation) for operation in operations if operation.effect == "changes"} >= DURABLE
    seen, faults = Counter(), []
    for operation in operations:
        seen[operation] += 1
        faults.append(Fault(kind, seen[operation], operation))
    chosen = choose(faults)
    assert chosen
    for fault, next_run in zip(chosen, cycle(NEXT_RUNS)):
        yield fault, next_run
        assert scenario.faulted_operation(), f"the run did not come to {fault}"


def all_trials(scenario, kind):
    for number in count(1):
        yield from ((Fault(kind, number), next_run) for next_run in NEXT_RUNS)
        if not scenario.faulted_operation():
            assert number > 1
            return


def sweep(scenario, kind, choose):
    """Goes on past a failed trial, since the failures together show best what is wrong."""
    is_whole = os.environ.get("PLUMBLINE_SWEEP") == "whole"
    failures = []
    for fault, next_run in all_trials(scenario, kind) if is_whole else chosen_trials(scenario, kind, choose):
        try:
            scenario.trial(fault, next_run)
        except AssertionError as error:
            failures.append(f'== {kind} {fault.number} at "{scenario.faulted_operation()}", then {next_run}: {error}')
    if failures:
        pytest.fail("\n".join((f"{len(failures)} trials failed", *failures)), pytrace=False)
