// Marks, lines and axes. A series has a shape and a dash of its own as well as a colour.

import { type Child, span, svg } from "../dom";
import { scaleFor } from "../format";
import type { Scale } from "./scale";

export type Point = [x: number, y: number];

export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

/** The width of a character of a chart's text, or a little more. */
export const LETTER = 6.3;
const COLOURS = 6;

/** Corners around the centre, for a radius of 1. The first series has a circle. */
const OUTLINES = {
  square: [-0.9, -0.9, 0.9, -0.9, 0.9, 0.9, -0.9, 0.9],
  diamond: [0, -1.3, 1.3, 0, 0, 1.3, -1.3, 0],
  right: [-0.9, -1.2, 1.3, 0, -0.9, 1.2],
  left: [0.9, -1.2, -1.3, 0, 0.9, 1.2],
  hourglass: [-1.1, -1.1, 1.1, -1.1, -1.1, 1.1, 1.1, 1.1],
  bow: [-1.1, -1.1, 1.1, 1.1, 1.1, -1.1, -1.1, 1.1],
  up: [0, -1.1, 1.2, 0.9, -1.2, 0.9],
  down: [0, 1.1, 1.2, -0.9, -1.2, -0.9],
};
export type Shape = keyof typeof OUTLINES | "circle" | "cross" | "dash";
const SERIES_SHAPES: Shape[] = ["circle", "square", "diamond", "right", "hourglass", "left", "bow"];

export const seriesShape = (nth: number): Shape => SERIES_SHAPES[nth % SERIES_SHAPES.length] ?? "circle";
export const seriesClass = (nth: number): string => `series series-${(nth % COLOURS) + 1}`;

const tenths = (value: number) => Math.round(10 * value) / 10;

export function trace(points: Point[]): string {
  return points.map(([x, y], at) => `${at ? "L" : "M"}${tenths(x)} ${tenths(y)}`).join("");
}

export function outline(shape: Shape, [x, y]: Point, r: number): string {
  const from = (dx: number, dy: number) => trace([[x + dx * r, y + dy * r]]);
  if (shape === "circle") return `${from(-1, 0)}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
  if (shape === "cross") return `${from(-1, -1)}l${2 * r} ${2 * r}${from(1, -1)}l${-2 * r} ${2 * r}`;
  if (shape === "dash") return `${from(-1, 0)}h${2 * r}`;
  const corners = OUTLINES[shape].flatMap((dx, at, all): Point[] =>
    at % 2 ? [] : [[x + dx * r, y + (all[at + 1] ?? 0) * r]],
  );
  return `${trace(corners)}z`;
}

export function path(className: string, ...parts: (string | string[])[]): SVGElement | false {
  const d = parts.flat().join("");
  return d !== "" && svg("path", { class: className, d });
}

export function label([x, y]: Point, text: string, className = ""): SVGElement {
  return svg("text", { x: tenths(x), y: tenths(y), class: className }, text);
}

/** With its middle left out, since ids differ at both ends. */
export function fitted(text: string, width: number): string {
  const [letters, room] = [[...text], Math.max(3, Math.floor(width / LETTER))];
  const head = Math.floor(0.4 * room);
  return letters.length <= room ? text : [...letters.slice(0, head), "…", ...letters.slice(head + 1 - room)].join("");
}

export function swatch(...content: Child[]): SVGElement {
  return svg("svg", { class: "swatch", viewBox: "-13 -7 26 14", "aria-hidden": "true" }, content);
}

export function seriesSwatch(nth: number, joined = true): SVGElement {
  return swatch(
    svg(
      "g",
      { class: seriesClass(nth) },
      joined && path("line", "M-13 0h26"),
      path("dot", outline(seriesShape(nth), [joined ? 0 : 6, 0], 3.2)),
    ),
  );
}

export function legendItem(picture: Child, ...text: Child[]): HTMLElement {
  return span("legend-item", picture, span("", text));
}

/** Whatever lies outside the box is cut off. */
export function clipped({ left, right, top, bottom }: Box, ...content: Child[]): SVGElement {
  const [width, height] = [right - left, bottom - top];
  return svg("svg", { x: left, y: top, width, height, viewBox: `${left} ${top} ${width} ${height}` }, content);
}

export type Tick = [value: number, text: string];

export const plain = (value: number): string => String(Number(value.toPrecision(6)));

/** All in the unit that suits the largest, unless they span so much that each needs its own. */
export function valueTicks(values: number[], unit: string, log: boolean): Tick[] {
  const largest = Math.max(...values.map(Math.abs));
  return values.map((value) => {
    const { size, name } = scaleFor(log ? value : largest, unit);
    const short = unit === "s" || unit === "B" || unit === "bytes" ? name : name.slice(0, name.length - unit.length);
    return [value, value ? `${plain(value / size)} ${short}`.trim() : "0"];
  });
}

export const roomFor = (ticks: Tick[]): number => 12 + LETTER * Math.max(2, ...ticks.map(([, text]) => text.length));

export function yAxis(box: Box, y: Scale, ticks: Tick[]): Child {
  const lines = ticks.map(([value]) => `M${box.left} ${Math.round(y.at(value)) + 0.5}H${box.right}`);
  return [path("grid", lines), ticks.map(([value, text]) => label([box.left - 8, y.at(value) + 4], text, "end"))];
}

/** Leaves out the labels that would touch the one before. */
export function xAxis(box: Box, x: Scale, ticks: Tick[]): Child {
  let free = 0;
  const shown = ticks.flatMap(([value, text]) => {
    const half = (LETTER * text.length) / 2;
    const centre = Math.max(half, Math.min(x.at(value), box.right + 6 - half));
    if (centre - half < free) return [];
    free = centre + half + 8;
    return [
      [
        path("axis", `M${Math.round(x.at(value)) + 0.5} ${box.bottom}v4`),
        label([centre, box.bottom + 16], text, "middle"),
      ],
    ];
  });
  return [path("axis", `M${box.left} ${box.bottom + 0.5}H${box.right}`), shown];
}
