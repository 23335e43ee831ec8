// A row in words, for the table and for Markdown.

import { formatPercent, formatRatio, formatValue } from "../format";
import type { Interval } from "../rules";
import type { Point } from "./data";
import { type Row, ratioOf, type SuiteMean } from "./rows";

export const valueText = (point: Point | undefined): string =>
  point ? formatValue(point.value, point.measure.unit) : "";

export function intervalText(interval: Interval | undefined): string {
  return interval && interval.low < interval.high
    ? `${formatRatio(interval.low)} to ${formatRatio(interval.high)}`
    : "";
}

export function ratioText(row: Row): string {
  const ratio = ratioOf(row);
  return ratio ? formatRatio(ratio.value) : "";
}

export function standingText({ standing, head, base, pair, change, sameCode }: Row): string {
  if (standing === "failed") return `${head?.status}${base?.result.status === head?.status ? ", as before" : ""}`;
  if (standing === "new" && base) return base.result.status === "ok" ? "no baseline" : "runs again";
  if (standing === "step") return `step: ${change?.summary.replace(/(?<=\d)x\b/, "×")}`;
  if (standing === "layout") return `${pair?.verdict ?? (change?.worse ? "slower" : "faster")} by layout`;
  if (standing === "gone") return "not run";
  if (sameCode) return "same code";
  return pair?.waiver ? `${standing}, waived` : standing;
}

export function explanation({ standing, pair }: Row): string {
  if (pair?.waiver) return pair.waiver;
  if (standing === "layout") return "It comes from where the code lies, so no commit is blamed";
  if (pair?.identity) return "The kernel's code is the same, so the builds were not timed in turns";
  if (pair) return `Timed in turns with the baseline, at a threshold of ${formatPercent(pair.threshold)}`;
  if (standing === "step") return "The level moved here, as the runs before and after show";
  if (standing === "indirect")
    return "Each side was timed in turns with one anchor. This is their quotient, not a verdict";
  if (standing === "unpaired") return "Timed apart, so the machine's noise is in the difference. This is not a verdict";
  return standing === "edited" ? "Its arguments or inputs differ, so the values do not compare" : "";
}

export function basisText({ cases, paired }: SuiteMean): string {
  return paired === cases ? "paired" : paired ? `${cases - paired} unpaired` : "unpaired";
}
