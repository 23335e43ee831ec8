// What a chart draws on top of uPlot's line. Shapes differ as well as colours; the legend in page.ts names them.

import type uPlot from "uplot";
import { type Column, type History, isFailure, type Point } from "./history";
import type { Step } from "./step";

export type Palette = Record<"line" | "other" | "bad" | "good" | "muted" | "grid" | "card", string>;

interface Pen {
  plot: uPlot;
  palette: Palette;
  /** Canvas pixels in a CSS pixel. */
  pixel: number;
  radius: number;
}

function xOf({ plot }: Pen, position: number): number {
  return plot.valToPos(position, "x", true);
}

function yOf({ plot }: Pen, value: number): number {
  return Math.max(plot.bbox.top, plot.valToPos(value, "y", true));
}

function stroke({ plot: { ctx }, pixel }: Pen, colour: string, ...lines: [number, number, number, number][]): void {
  ctx.strokeStyle = colour;
  ctx.lineWidth = 1.5 * pixel;
  ctx.beginPath();
  for (const [x0, y0, x1, y1] of lines) {
    ctx.moveTo(x0, y0);
    ctx.lineTo(x1, y1);
  }
  ctx.stroke();
}

function shade({ plot: { ctx, bbox } }: Pen, colour: string, left: number, right: number): void {
  ctx.fillStyle = colour;
  ctx.globalAlpha = 0.13;
  ctx.fillRect(left, bbox.top, right - left, bbox.height);
  ctx.globalAlpha = 1;
}

function drawPoint(pen: Pen, kind: Column["kind"], x: number, point: Point): void {
  const { ctx } = pen.plot;
  const [y, low, high, r] = [yOf(pen, point.value), yOf(pen, point.low), yOf(pen, point.high), pen.radius];
  const colour = kind === "commit" ? pen.palette.line : pen.palette.other;
  ctx.globalAlpha = 0.55;
  stroke(pen, colour, [x, low, x, high], [x - r, low, x + r, low], [x - r, high, x + r, high]);
  ctx.globalAlpha = 1;
  ctx.fillStyle = kind === "dirty" ? pen.palette.card : colour;
  ctx.beginPath();
  if (kind === "loose") ctx.rect(x - r, y - r, 2 * r, 2 * r);
  else ctx.arc(x, y, kind === "dirty" ? r + pen.pixel : r, 0, 2 * Math.PI);
  ctx.fill();
  if (kind === "dirty") ctx.stroke();
}

/** These sit above the plot, where they cannot be read as a value. */
function drawStatus(pen: Pen, column: Column, x: number): void {
  const [y, r] = [pen.plot.bbox.top - 8 * pen.pixel, 4 * pen.pixel];
  if (column.results.some(isFailure)) {
    shade(pen, pen.palette.bad, x - pen.radius / 2, x + pen.radius / 2);
    stroke(pen, pen.palette.bad, [x - r, y - r, x + r, y + r], [x - r, y + r, x + r, y - r]);
  } else if (column.results.some((result) => result.status === "skipped")) {
    stroke(pen, pen.palette.muted, [x - r, y, x + r, y]);
  }
}

export function drawMarks(plot: uPlot, { columns }: History, step: Step | undefined, palette: Palette): void {
  const pixel = devicePixelRatio;
  const spacing = plot.bbox.width / columns.length;
  const pen = { plot, palette, pixel, radius: Math.max(pixel, Math.min(3 * pixel, spacing / 3)) };
  plot.ctx.save();
  plot.ctx.setLineDash([]);
  if (step) {
    const [left, right] = [xOf(pen, columns.indexOf(step.from)), xOf(pen, columns.indexOf(step.to))];
    shade(pen, step.worse ? palette.bad : palette.good, Math.min(left, right - 4 * pixel), right);
  }
  columns.forEach((column, at) => {
    drawStatus(pen, column, xOf(pen, at));
    // Repeated runs of a commit stand side by side, so that equal values do not hide each other.
    const gap = Math.min(2.4 * pen.radius, (0.6 * spacing) / column.results.length);
    column.results.forEach(({ point }, nth) => {
      if (point) drawPoint(pen, column.kind, xOf(pen, at) + (nth - (column.results.length - 1) / 2) * gap, point);
    });
  });
  plot.ctx.restore();
}
