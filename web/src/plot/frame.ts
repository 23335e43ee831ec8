// What stands around a chart.

import { type Child, div, element, span } from "../dom";
import { formatPercent } from "../format";
import { clamp } from "./scale";

export function chartHead(title: Child, ...tools: Child[]): HTMLElement {
  return div("chart-head", element("h2", {}, title), tools);
}

export function caption(...text: Child[]): HTMLElement {
  return element("p", { className: "caption" }, text);
}

/** Its content is made when it is first opened. */
export function disclosure(title: string, make: () => Node): HTMLElement {
  const details = element("details", { className: "more-text" }, element("summary", {}, title));
  details.addEventListener("toggle", () => details.append(make()), { once: true });
  return details;
}

export function meter(fraction: number): HTMLElement {
  const filled = span("");
  filled.style.width = `${clamp(100 * fraction, 0, 100)}%`;
  return span("meter", filled);
}

/** A share in figures and as a bar. Run files are free to leave it out, or to put anything in its place. */
export function share(fraction: unknown): Child {
  return typeof fraction === "number" ? [formatPercent(fraction), meter(fraction)] : "–";
}
