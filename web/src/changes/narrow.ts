import type { Change, Group } from "../data";
import { caseFilter } from "../filter";
import { suiteOf } from "../format";
import type { Params } from "../route";

/** What the filter bar leaves of whole groups. */
export function narrow(groups: Group[], { machine, suite, filter }: Params): Group[] {
  const matches = caseFilter(filter);
  const wanted = (change: Change) =>
    change.machine === (machine ?? change.machine) &&
    (suite === undefined || suiteOf(change.case) === suite) &&
    matches({ id: change.case });
  return groups.flatMap(({ section, changes: all }) => {
    const changes = all.filter(wanted);
    const machines = [...new Set(changes.map((change) => change.machine))].sort();
    return changes.length ? { section, changes, count: changes.length, machines } : [];
  });
}
