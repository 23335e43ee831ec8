// Whether a machine has stopped reporting.

import type { TimelineEntry } from "../data";
import { formatSpan } from "../format";
import type { Context } from "../page";

const DAY = 86400;
/** A machine that runs on weekdays is not missed over a long weekend. */
const PACES_OF_PATIENCE = 4;

/** A site of files knows nothing of what came after it was written, so there the newest run stands for now. */
export function presentOf({ index, timelines }: Context): number {
  return index.served ? Date.now() / 1000 : Math.max(...timelines.map((entry) => entry.latest));
}

export function paceOf({ pace }: TimelineEntry): string | undefined {
  return pace ? (pace === 1 ? "daily" : `every ${pace} days`) : undefined;
}

/** Why it counts as quiet, if it does. */
export function silenceOf(context: Context, entry: TimelineEntry): string | undefined {
  const silence = presentOf(context) - entry.latest;
  if (!entry.pace || silence <= PACES_OF_PATIENCE * entry.pace * DAY) return undefined;
  const when = context.index.served ? `for ${formatSpan(silence)}` : `in the ${formatSpan(silence)} up to the newest`;
  return `no run ${when}; it used to run ${paceOf(entry)}`;
}
