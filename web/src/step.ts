// The step that a chart points out, so that its commit can be read without hovering. It describes; it is no verdict.

import { type Column, type History, pointsOf } from "./history";

/** Absolute times on a busy machine differ by tens of percent with no change at all. */
const SMALLEST_FACTOR = 1.5;

export interface Step {
  from: Column;
  to: Column;
  /** The larger value over the smaller. */
  factor: number;
  rose: boolean;
  worse: boolean;
}

function liesAbove(upper: Column, lower: Column): boolean {
  const ceiling = Math.max(...pointsOf(lower).map((point) => point.high));
  return pointsOf(upper).every((point) => point.low > ceiling);
}

function stepBetween(from: Column, to: Column, better: History["better"]): Step | undefined {
  if (!from.value || !to.value) return undefined;
  const rose = to.value > from.value;
  const factor = rose ? to.value / from.value : from.value / to.value;
  const apart = rose ? liesAbove(to, from) : liesAbove(from, to);
  return factor >= SMALLEST_FACTOR && apart
    ? { from, to, factor, rose, worse: rose === (better === "lower") }
    : undefined;
}

/** Among neighbouring commits whose samples do not overlap: the largest step for the worse, or else for the better. */
export function largestStep(history: History): Step | undefined {
  const measured = history.columns.filter((column) => column.kind === "commit" && column.value !== undefined);
  const steps = measured.flatMap((to, at) => {
    const from = measured[at - 1];
    return (from && stepBetween(from, to, history.better)) ?? [];
  });
  return steps.sort((a, b) => Number(b.worse) - Number(a.worse) || b.factor - a.factor)[0];
}
