// Where the machine, the tools or the case's arguments differ from one measured commit to the next.

import { entriesOf, member, textOf } from "./data";
import type { Result, Track } from "./history";

const PLACEMENT = ["cpus", "memory_nodes", "page_size"];
/** A compiler under test, or runners that take turns, would otherwise put a mark on every commit. */
const MOST_MARKS = { count: 8, share: 0.25 };

export interface Shift {
  name: string;
  text: string;
  /** It happens so often that the chart does not mark it. */
  routine: boolean;
}

function settingsOf({ environment, facts }: Result): Map<string, string> {
  const all: [string, unknown][] = [
    ...entriesOf(environment),
    ...entriesOf(facts.toolchain).map(([name, tool]): [string, unknown] => [name, member(tool, "version")]),
    ...PLACEMENT.map((name): [string, unknown] => [`placement ${name}`, facts.placement?.[name]]),
    ["workload", facts.workload],
  ];
  return new Map(all.flatMap(([name, value]) => (value === undefined ? [] : [[name, textOf(value)]])));
}

/** By column. What a run does not record, as when its build failed, counts as unchanged. */
export function shiftsOf({ results }: Track): Shift[][] {
  const [known, counts] = [new Map<string, string>(), new Map<string, number>()];
  let last: Result | undefined;
  const shifts = results.map((own) => {
    const [result, before] = [own.at(-1), last];
    last = result ?? last;
    if (!result || (result.facts === before?.facts && result.environment === before.environment)) return [];
    return [...settingsOf(result)].flatMap(([name, value]) => {
      const old = known.get(name) ?? value;
      known.set(name, value);
      if (old === value) return [];
      counts.set(name, (counts.get(name) ?? 0) + 1);
      const text =
        name === "workload" ? "its arguments or inputs were edited" : `${name.replaceAll("_", " ")}: ${old} → ${value}`;
      return [{ name, text, routine: false }];
    });
  });
  const most = Math.max(MOST_MARKS.count, MOST_MARKS.share * results.length);
  for (const shift of shifts.flat()) shift.routine = (counts.get(shift.name) ?? 0) > most;
  return shifts;
}
