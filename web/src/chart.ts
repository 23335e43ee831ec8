import uPlot from "uplot";
import { describeColumn } from "./details";
import { element } from "./dom";
import { formatTime, scaleFor, shortId } from "./format";
import { type Column, type History, pointsOf } from "./history";
import { drawMarks, type Palette } from "./marks";
import type { Step } from "./step";

const FONT = "11px system-ui, sans-serif";

function currentPalette(): Palette {
  const style = getComputedStyle(document.documentElement);
  const colour = (name: keyof Palette) => style.getPropertyValue(`--${name}`);
  return {
    line: colour("line"),
    other: colour("other"),
    bad: colour("bad"),
    good: colour("good"),
    muted: colour("muted"),
    grid: colour("grid"),
    card: colour("card"),
  };
}

/** Includes zero, so that the height of a step is its ratio. A stray sample may run off the top. */
function valueRange(history: History): [number, number] {
  const points = history.columns.flatMap(pointsOf);
  const low = points.reduce((least, point) => Math.min(least, point.low), 0);
  const high = points.reduce((most, point) => Math.max(most, Math.min(point.high, 1.5 * Math.abs(point.value))), 0);
  return [1.08 * low, high > low ? 1.08 * high : 1];
}

function columnLabel(column: Column | undefined): string {
  if (!column) return "";
  if (!column.commit) return formatTime(column.runs[0]?.started ?? 0).slice(5, 10) || "run";
  return shortId(column.commit.id).slice(0, 9) + (column.kind === "dirty" ? "+" : "");
}

/** As many labels as fit, counted from the step's commit so that it always has one. */
function labelledPositions(plot: uPlot, { columns }: History, step: Step | undefined): number[] {
  const stride = Math.ceil((52 * columns.length) / Math.max(1, plot.bbox.width / devicePixelRatio));
  const anchor = step ? columns.indexOf(step.to) : columns.length - 1;
  return [...columns.keys()].filter((at) => (at - anchor) % stride === 0);
}

function commitAxis(history: History, step: Step | undefined, palette: Palette): uPlot.Axis {
  return {
    font: FONT,
    stroke: palette.muted,
    size: 24,
    gap: 3,
    grid: { show: false },
    ticks: { stroke: palette.muted, width: 1, size: 4 },
    splits: (plot) => labelledPositions(plot, history, step),
    values: (_, positions) => positions.map((at) => columnLabel(history.columns[at])),
  };
}

function roundValues(low: number, high: number): number[] {
  const power = 10 ** Math.floor(Math.log10((high - low) / 6));
  const stride = power * ([1, 2, 5].find((factor) => (high - low) / (power * factor) <= 6) ?? 10);
  const [first, last] = [Math.ceil(low / stride), Math.floor(high / stride)];
  return Array.from({ length: last - first + 1 }, (_, nth) => (first + nth) * stride);
}

/** Labels the values in the unit that suits the largest. */
function valueAxis(history: History, palette: Palette): uPlot.Axis {
  const [low, high] = valueRange(history);
  const splits = roundValues(low, high);
  const { size, name } = scaleFor(Math.max(...splits.map(Math.abs)), history.unit);
  return {
    show: history.columns.some((column) => column.value !== undefined),
    font: FONT,
    stroke: palette.muted,
    size: 36,
    label: name,
    labelFont: FONT,
    labelSize: 16,
    grid: { stroke: palette.grid, width: 1 },
    ticks: { show: false },
    splits,
    values: () => splits.map((value) => String(Number((value / size).toPrecision(6)))),
  };
}

function moveTooltip(plot: uPlot, tooltip: HTMLElement, history: History): void {
  const { idx, left = -1 } = plot.cursor;
  const column = left < 0 ? undefined : history.columns[idx ?? -1];
  tooltip.hidden = !column;
  if (!column) return;
  tooltip.replaceChildren(describeColumn(column, history.unit));
  tooltip.classList.toggle("on-left", left > plot.over.clientWidth / 2);
}

/** Fills `holder`, which must be in the page. Returns what removes the chart again. */
export function drawChart(holder: HTMLElement, history: History, step: Step | undefined): () => void {
  const palette = currentPalette();
  const tooltip = element("div", { className: "tooltip", role: "tooltip", hidden: true });
  const size = () => ({ width: holder.clientWidth, height: holder.clientHeight });
  const line = (kind: Column["kind"]) => history.columns.map((column) => (column.kind === kind ? column.value : null));
  const style = { width: 1.5, spanGaps: true, points: { show: false } };
  const options: uPlot.Options = {
    ...size(),
    padding: [16, 16, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
    scales: {
      x: { time: false, range: () => [-0.5, history.columns.length - 0.5] },
      y: { range: () => valueRange(history) },
    },
    axes: [commitAxis(history, step, palette), valueAxis(history, palette)],
    series: [{}, { ...style, stroke: palette.line }, { ...style, stroke: palette.other, dash: [4, 4] }],
    hooks: {
      draw: [(plot) => drawMarks(plot, history, step, palette)],
      setCursor: [(plot) => moveTooltip(plot, tooltip, history)],
    },
  };
  const plot = new uPlot(options, [[...history.columns.keys()], line("commit"), line("loose")], holder);
  holder.append(tooltip);
  const observer = new ResizeObserver(() => plot.setSize(size()));
  observer.observe(holder);
  return () => {
    observer.disconnect();
    plot.destroy();
    tooltip.remove();
  };
}
