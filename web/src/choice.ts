// What the reader has chosen. It lives in the URL's fragment, so that a link shows the same view on any host.

import type { CaseEntry, TimelineEntry } from "./data";

export type Choice = Record<"project" | "machine" | "metric" | "filter", string>;

export function readChoice(): Choice {
  const given = new URLSearchParams(location.hash.slice(1));
  const get = (name: keyof Choice) => given.get(name) ?? "";
  return { project: get("project"), machine: get("machine"), metric: get("metric"), filter: get("filter") };
}

export function writeChoice(choice: Choice): void {
  history.replaceState(null, "", `#${new URLSearchParams(Object.entries(choice).filter(([, value]) => value))}`);
}

/** The timeline that fits the choice best; of equals, the one measured last. */
export function chooseTimeline(timelines: TimelineEntry[], choice: Choice): TimelineEntry | undefined {
  const fit = (entry: TimelineEntry) =>
    2 * Number(entry.project === choice.project) + Number(entry.machine === choice.machine);
  return [...timelines].sort((a, b) => fit(b) - fit(a) || b.latest - a.latest)[0];
}

/** Time first, since it is the default. */
export function metricsOf(cases: CaseEntry[]): string[] {
  const names = [...new Set(cases.flatMap((entry) => entry.metrics))].sort();
  return names.length ? names.sort((a, b) => Number(b === "time") - Number(a === "time")) : ["time"];
}

const naturalOrder = new Intl.Collator("en", { numeric: true });

/** The cases whose id holds every word of the filter. One that never worked has no metric, and shows under all. */
export function chooseCases(cases: CaseEntry[], { metric, filter }: Choice): CaseEntry[] {
  const words = filter.toLowerCase().split(/[\s*]+/);
  return cases
    .filter((entry) => entry.metrics.includes(metric) || !entry.metrics.length)
    .filter((entry) => words.every((word) => entry.id.toLowerCase().includes(word)))
    .sort((a, b) => naturalOrder.compare(a.id, b.id));
}
