// A machine's small drawings.

import { member, numberAt, textOf } from "../case/data";
import { div, element, span, svg } from "../dom";
import { formatCount, formatDate, formatPercent, plural } from "../format";
import type { Machine } from "./data";

const DAY = 86400;
const DAYS_DRAWN = 60;
const MOST_CELLS = 64;
const LEVEL_NAMES = new Map([
  ["NUMANode", "NUMA node"],
  ["PU", "CPU"],
]);

export function formatBytes(bytes: number): string {
  const power = Math.max(0, Math.min(4, Math.floor(Math.log2(bytes || 1) / 10)));
  return `${Number((bytes / 1024 ** power).toPrecision(3))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** A row for each level, cut into as many cells as it has parts. */
export function topologyFigure(levels: unknown[]): HTMLElement {
  const rows = levels.map((level) => {
    const [type, count, size] = [textOf(member(level, "type")), numberAt(level, "count") ?? 0, numberAt(level, "size")];
    const cells = Array.from({ length: Math.max(0, Math.min(count, MOST_CELLS)) }, () => span(""));
    const amount = size ? `${formatCount(count)} × ${formatBytes(size)}` : formatCount(count);
    const drawing = element("span", { className: `cells ${size ? "memory" : ""}`, ariaHidden: "true" }, cells);
    return [element("dt", {}, LEVEL_NAMES.get(type) ?? type), element("dd", {}, drawing, span("number", amount))];
  });
  return element("dl", { className: "facts topology" }, rows);
}

/** A stroke for each case on a logarithmic axis, which is the same for every machine. */
export function detectableFigure(values: number[]): SVGElement {
  const x = (value: number) => `${4 + 92 * Math.max(0, Math.min(1, Math.log10(value / 0.001) / 3))}%`;
  const label = `From ${formatPercent(values[0] ?? 0)} to ${formatPercent(values[values.length - 1] ?? 0)}`;
  return svg(
    "svg",
    { class: "detectable", role: "img", "aria-label": label },
    svg("line", { x1: x(0), x2: x(1), y1: 20.5, y2: 20.5 }),
    [0.001, 0.01, 0.1, 1].map((tick) => [
      svg("line", { x1: x(tick), x2: x(tick), y1: 20, y2: 24 }),
      svg("text", { x: x(tick), y: 36 }, `${100 * tick}%`),
    ]),
    values.map((value) => svg("line", { class: "case", x1: x(value), x2: x(value), y1: 4, y2: 20 })),
  );
}

/** A bar for each day up to `present`. */
export function activityFigure({ days }: Machine, present: number): HTMLElement {
  const [runsOn, last] = [new Map(days), Math.floor(present / DAY)];
  const shown = Array.from({ length: DAYS_DRAWN }, (_, at) => last - DAYS_DRAWN + 1 + at);
  const counts = shown.map((day) => runsOn.get(day) ?? 0);
  const bars = counts.map((runs, at) => {
    const title = `${formatDate((shown[at] ?? 0) * DAY)}: ${plural(runs, "run")}`;
    const bar = element("span", { className: runs ? "ran" : "", title });
    if (runs) bar.style.height = `${25 + 75 * (runs / Math.max(...counts))}%`;
    return bar;
  });
  const ariaLabel = `It ran on ${counts.filter(Boolean).length} of ${DAYS_DRAWN} days`;
  const ends = div("muted small", span("", formatDate((shown[0] ?? 0) * DAY)), span("", formatDate(present)));
  return div("activity", element("div", { role: "img", ariaLabel }, bars), ends);
}
