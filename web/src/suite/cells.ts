// The heat map's rows. Each is worked out when it is first wanted, since only a screenful is ever drawn.

import { type Measure, sameMeasure, valuesOf } from "../case/data";
import { inForce, usualMetric } from "../case/history";
import type { Run } from "../data";
import { asCost } from "../format";
import { load } from "../load";
import { chain, type Link } from "../plot/chain";
import { columnKey } from "../plot/columns";
import { median } from "../plot/scale";
import type { Zoom } from "../plot/zoom";
import type { SuiteCase, Tile } from "./data";
import type { Suite } from "./view";

export interface Cell {
  /** A trouble, where the last run had one. */
  status?: string;
  value?: number;
  /** Over the first commits in view, in the metric's own terms. */
  ratio?: number;
  /** The same for the median of all commits between two changes. */
  level?: number;
}

export interface Row {
  measure: Measure | undefined;
  anchored: boolean;
  /** From the first column in view. */
  cells: Cell[];
}

/** The tiles in view. */
export interface Sheet {
  zoom: Zoom;
  /** Those in view, by column. */
  runs: { run: Run; at: number }[];
  tiles: { first: number; cases: Map<string, Tile[number]> }[];
}

/** An unpaired row is set against the first tenth of the view, up to this many commits, lest one run tint it all. */
const REFERENCE = 9;

export async function loadSheet({ data }: Suite, runs: Run[], zoom: Zoom): Promise<Sheet> {
  const placed = runs.map((run) => ({ run, at: (zoom.line.places.get(columnKey(run)) ?? -1) - zoom.first }));
  const shown = placed.filter(({ at }) => at >= 0 && at < zoom.count).sort((a, b) => a.at - b.at);
  const wanted = data.tiles.filter(({ first, count }) =>
    shown.some(({ run }) => run.key >= first && run.key < first + count),
  );
  const tiles = wanted.map(async ({ first, path }) => ({
    first,
    cases: new Map((await load<Tile>(path)).map((entry) => [entry.id, entry])),
  }));
  return { zoom, runs: shown, tiles: await Promise.all(tiles) };
}

export function metricsOf({ tiles }: Sheet): string[] {
  const names = new Set<string>();
  for (const { cases } of tiles)
    for (const { series } of cases.values()) for (const { metric } of series) names.add(metric);
  return [...names].sort();
}

function chooseMeasure({ tiles }: Sheet, { id, metrics }: SuiteCase, wanted: string | undefined): Measure | undefined {
  const all = tiles.flatMap(({ cases }) => cases.get(id)?.series ?? []);
  const name = wanted ?? usualMetric(all, ({ ratios }) => !!ratios);
  const parts = all.filter(({ metric }) => metric === name);
  return (
    parts.find((part) => metrics.some(([metric, unit, better]) => sameMeasure(part, { metric, unit, better }))) ??
    parts.pop()
  );
}

/** Gives what holds in each run, for rows that each hold from a run on. Ask for runs in order. */
function carried<Value>(rows: [run: number, value: Value][] = []): (run: number) => Value | undefined {
  const at = inForce(rows);
  return (run) => at(run)?.[1];
}

/** By run. */
function unpack({ tiles }: Sheet, id: string, measure: Measure | undefined) {
  const values = new Map<number, number>();
  const links = new Map<number, Omit<Link, "commit">>();
  const troubles = new Map<number, string>();
  for (const { first, cases } of tiles) {
    for (const [run, status] of cases.get(id)?.troubles ?? []) troubles.set(run, status);
    const series = cases.get(id)?.series.find((own) => measure && sameMeasure(own, measure));
    if (!series) continue;
    const [baseAt, buildAt, costs] = [
      carried(series.bases),
      carried(cases.get(id)?.builds),
      valuesOf(series.ratios ?? [0]),
    ];
    for (const [at, value] of valuesOf(series.values).entries()) {
      if (Number.isNaN(value)) continue;
      const [run, ratio] = [first + at, asCost(costs[at] ?? Number.NaN, series.better)];
      const pair = ratio > 0 ? { verdict: "", ratio, low: ratio, high: ratio, base: baseAt(run) ?? null } : undefined;
      values.set(run, value);
      if (series.ratios) links.set(run, { pair, build: buildAt(run) });
    }
  }
  return { values, links, troubles };
}

/** Sets `ratio` and `level`. `breaks` are the columns at which the row has a change. */
function relate(cells: Cell[], heights: (number | undefined)[], breaks: Set<number>, anchored: boolean): void {
  const stretches: { cell: Cell; height: number }[][] = [[]];
  for (const [at, cell] of cells.entries()) {
    const height = heights[at];
    if (breaks.has(at) && stretches.at(-1)?.length) stretches.push([]);
    if (height !== undefined) stretches.at(-1)?.push({ cell, height });
  }
  const reference = anchored ? 1 : Math.min(REFERENCE, Math.ceil(cells.length / 10));
  const middle = (stretch: { height: number }[] = []) => median(stretch.map(({ height }) => height)) ?? 0;
  const [start, firstLevel] = [middle(stretches[0]?.slice(0, reference)), middle(stretches[0])];
  const over = (height: number, base: number) =>
    height === base ? 1 : height / base > 0 && base ? height / base : undefined;
  for (const stretch of stretches) {
    const level = over(middle(stretch), firstLevel);
    for (const { cell, height } of stretch) Object.assign(cell, { ratio: over(height, start), level });
  }
}

export function rowOf(sheet: Sheet, entry: SuiteCase, metric: string | undefined): Row {
  const { zoom, runs } = sheet;
  const measure = chooseMeasure(sheet, entry, metric);
  const { values, links, troubles } = unpack(sheet, entry.id, measure);
  const measured = runs.filter(({ run }) => values.has(run.key));
  const levels = links.size ? chain(measured.map(({ run }) => ({ commit: run.commit, ...links.get(run.key) }))) : [];

  const gathered = Array.from({ length: zoom.count }, () => ({
    values: [] as number[],
    levels: [] as number[],
    status: undefined as string | undefined,
  }));
  for (const [nth, { run, at }] of measured.entries()) {
    gathered[at]?.values.push(values.get(run.key) ?? 0);
    if (levels[nth]) gathered[at]?.levels.push(levels[nth].value);
  }
  // Two chains share no scale, and nor does a commit without a pair.
  const roots = new Set(levels.flatMap((level) => level?.root ?? []));
  const anchored = roots.size === 1 && gathered.every((own) => own.levels.length > 0 || own.values.length === 0);
  for (const { run, at } of runs) {
    const own = gathered[at];
    if (own && (troubles.has(run.key) || values.has(run.key))) own.status = troubles.get(run.key);
  }
  const cells = gathered.map((own): Cell => ({ status: own.status, value: median(own.values) }));
  const steps = entry.changes.filter(
    (change) => change.metric === measure?.metric && !(anchored && change.kind === "machine"),
  );
  const breaks = new Set(steps.map((change) => (zoom.line.places.get(change.at) ?? -1) - zoom.first));
  // The store keeps no changes of a branch, so each of its commits stands alone.
  for (const { at } of runs) if (zoom.line.columns[zoom.first + at]?.kind === "branch") breaks.add(at);
  relate(
    cells,
    gathered.map((own) => median(anchored ? own.levels : own.values)),
    breaks,
    anchored,
  );
  return { measure, anchored, cells };
}
