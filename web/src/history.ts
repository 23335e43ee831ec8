// One case's results, arranged along the x axis.

import type { CaseData, Commit, Run, Series, Timeline } from "./data";

/** A place on the x axis: a commit with all its clean runs, or one run that no commit describes. */
export interface Place {
  kind: "commit" | "dirty" | "loose";
  commit: Commit | undefined;
  runs: Run[];
}

export interface Point {
  value: number;
  low: number;
  high: number;
  samples: number;
}

export interface Result {
  run: Run;
  status: string;
  checked: boolean;
  message: string | null;
  point: Point | undefined;
}

export interface Column extends Place {
  results: Result[];
  /** The median of the results that have a point. */
  value: number | undefined;
}

export interface History {
  columns: Column[];
  unit: string;
  better: Series["better"];
  /** How many points are left out for having another unit or direction than the newest. */
  incomparable: number;
}

/** Each commit is followed by the dirty runs made on top of it. Runs outside a repository come last. */
export function placesOf(timeline: Timeline): Place[] {
  const runsOf = new Map([null, ...timeline.commits.map((commit) => commit.id)].map((id) => [id, [] as Run[]]));
  for (const run of timeline.runs) runsOf.get(run.commit)?.push(run);
  const inRepository = timeline.commits.flatMap((commit): Place[] => {
    const runs = runsOf.get(commit.id) ?? [];
    const dirty = runs.filter((run) => run.dirty).map((run): Place => ({ kind: "dirty", commit, runs: [run] }));
    return [{ kind: "commit", commit, runs: runs.filter((run) => !run.dirty) }, ...dirty];
  });
  const loose = (runsOf.get(null) ?? []).map((run): Place => ({ kind: "loose", commit: undefined, runs: [run] }));
  return [...inRepository, ...loose];
}

export function isFailure(result: Result): boolean {
  return result.status !== "ok" && result.status !== "skipped";
}

export function pointsOf(column: Column): Point[] {
  return column.results.flatMap((result) => result.point ?? []);
}

function median(values: number[]): number | undefined {
  const sorted = [...values].sort((a, b) => a - b);
  const [below, above] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  return below === undefined || above === undefined ? undefined : (below + above) / 2;
}

function newestPart(parts: Series[], places: Place[]): Series | undefined {
  const partOf = new Map(parts.flatMap((part) => part.points.map(([run]) => [run, part])));
  return places.flatMap((place) => place.runs.flatMap((run) => partOf.get(run.key) ?? [])).pop();
}

/** Has a column for each place at which the case was run. */
export function historyOf(data: CaseData, metric: string, places: Place[]): History {
  const parts = data.series.filter((part) => part.metric === metric);
  const series = newestPart(parts, places);
  const points = new Map(
    series?.points.map(([run, value, low, high, samples]) => [run, { value, low, high, samples }]),
  );
  const outcomes = new Map(
    data.outcomes.map(([run, status, checked, message]) => [run, { status, checked: checked === 1, message }]),
  );
  const columns = places.flatMap((place): Column[] => {
    const results = place.runs.flatMap((run): Result[] => {
      const outcome = outcomes.get(run.key);
      return outcome ? [{ run, ...outcome, point: points.get(run.key) }] : [];
    });
    const value = median(results.flatMap((result) => result.point?.value ?? []));
    return results.length ? [{ ...place, results, value }] : [];
  });
  const incomparable = parts.reduce((sum, part) => sum + part.points.length, 0) - points.size;
  return { columns, unit: series?.unit ?? "", better: series?.better ?? "lower", incomparable };
}
