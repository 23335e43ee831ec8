// How a ratio is painted. Worse is solid and better is striped, so that the two differ without colour.

import { type Child, span, svg } from "../dom";
import { legendItem, path, swatch } from "../plot/shapes";

/** The least factor of each shade. */
const SHADES: [factor: number, name: string][] = [
  [1.005, "0.5%"],
  [1.02, "2%"],
  [1.1, "10%"],
  [1.3, "30%"],
  [2, "2×"],
];
export const DARKEST = SHADES.length;

/** From -DARKEST for much better to DARKEST for much worse. */
export function shadeOf(cost: number): number {
  return Math.sign(cost - 1) * SHADES.filter(([factor]) => Math.max(cost, 1 / cost) >= factor).length || 0;
}

export function paint(shade: number, rectangles: string[]): Child {
  const look = shade ? `${shade > 0 ? "bad" : "good"} shade shade-${Math.abs(shade)}` : "level";
  return [path(look, rectangles), shade < 0 && svg("path", { d: rectangles.join(""), fill: "url(#stripes)" })];
}

/** `neutral` says what a cell without a shade means. */
export function shadeLegend(neutral: string): Child {
  const stripes = svg(
    "pattern",
    { id: "stripes", width: 5, height: 5, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
    path("stripe", "M0 0h1.6v5H0z"),
  );
  const box = (shade: number) => swatch(paint(shade, ["M-13-6h26v12h-26z"]));
  const ramp = (sign: number) => SHADES.map(([, name], nth) => span("step", box(sign * (nth + 1)), name));
  return [
    svg("svg", { class: "unseen", "aria-hidden": "true" }, stripes),
    span("ramp", "worse by", ramp(1)),
    span("ramp", "better by", ramp(-1)),
    legendItem(box(0), neutral),
  ];
}
