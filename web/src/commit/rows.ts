// Each case of one side against the other, and how much the difference may be trusted.

import { type Measure, sameMeasure } from "../case/data";
import type { Change } from "../data";
import { suiteOf } from "../format";
import { areComparable, type Interval, inverse, isSameCode, quotient, reversed, type Verdict } from "../rules";
import type { Pair, Point, Result } from "./data";
import type { Place } from "./places";

/** Only a pair gives a verdict. "step" is the tracker's finding in unpaired history, "indirect" follows from two pairs
 * with one anchor, and "unpaired" is a bare difference. "layout" is a verdict or a step that is layout only. */
export type Standing =
  Verdict | "failed" | "step" | "layout" | "indirect" | "unpaired" | "edited" | "new" | "gone" | "skipped";

export interface Baseline {
  place: Place;
  result: Result;
}

export interface Row {
  id: string;
  standing: Standing;
  head?: Result;
  base?: Baseline;
  before?: Point;
  after?: Point;
  /** Head over base, as costs. Without a pair, its ends come from the extreme samples. */
  cost?: Interval;
  pair?: Pair;
  /** A change that the tracker found here. */
  change?: Change;
  sameCode?: boolean;
}

export interface Comparison {
  head: Map<string, Result>;
  base: Map<string, Baseline>;
  /** The commits of the two sides, if the reader chose the base. Otherwise each pair stands, whatever its anchor. */
  chosen?: { head?: string; base?: string; sameMachine: boolean };
  changes: Change[];
  metric?: string;
}

const ORDER: Standing[] = ["failed", "slower", "step", "faster", "layout", "inconclusive", "unpaired", "same"];

/** The data lists the metric that decides first. */
function pointFor({ points, pair }: Result, metric: string | undefined): Point | undefined {
  const named = (name: string | undefined) => points.find((point) => point.measure.metric === name);
  return metric ? named(metric) : (named(pair?.measure.metric) ?? points[0]);
}

function byPairs({ chosen }: Comparison, measure: Measure, head: Result, base?: Result): Partial<Row> | undefined {
  const [own, other] = [head.pair, base?.pair].map((pair) =>
    pair && sameMeasure(pair.measure, measure) ? pair : undefined,
  );
  const verdict = (pair: Pair): Partial<Row> => ({
    standing: pair.layoutOnly ? "layout" : pair.verdict,
    pair,
    cost: pair,
    sameCode: pair.identity,
  });
  if (!chosen) return own && verdict(own);
  if (!chosen.sameMachine) return undefined;
  if (own?.base && own.base === chosen.base) return verdict(own);
  if (other?.base && other.base === chosen.head) return verdict({ ...other, ...reversed(other), waiver: undefined });
  if (!own?.base || own.base !== other?.base) return undefined;
  return other.identity ? verdict(own) : { standing: "indirect", cost: quotient(own, other) };
}

function judge(comparison: Comparison, id: string, head: Result, changes: Change[]): Row | undefined {
  const base = comparison.base.get(id);
  if (head.status !== "ok") return { id, head, base, standing: head.status === "skipped" ? "skipped" : "failed" };
  const after = pointFor(head, comparison.metric);
  if (!after) return undefined;
  const before = base?.result.points.find((point) => sameMeasure(point.measure, after.measure));
  const row: Row = { id, head, base, before, after, standing: "new" };
  const sameCode = isSameCode(head, base?.result ?? {}, after.measure);
  const paired = byPairs(comparison, after.measure, head, base?.result);
  if (paired) return { ...row, sameCode, ...paired };
  if (!before) return row;
  if (!areComparable(head, base?.result ?? {})) return { ...row, standing: "edited" };
  const ratio =
    before.value === after.value ? { value: 1, low: 1, high: 1, ...quotient(after, before) } : quotient(after, before);
  const cost = ratio && after.measure.better === "higher" ? inverse(ratio) : ratio;
  const change = changes.find(({ metric, kind }) => metric === after.measure.metric && kind === "step");
  return { ...row, standing: change?.layout_only ? "layout" : change ? "step" : "unpaired", cost, change, sameCode };
}

export const sizeOf = ({ cost }: Row): number => Math.abs(Math.log(cost?.value ?? 1));

function rank({ standing }: Row): number {
  const at = ORDER.indexOf(standing === "indirect" ? "unpaired" : standing);
  return at < 0 ? ORDER.length : at;
}

/** What matters most comes first. */
export function rowsOf(comparison: Comparison): Row[] {
  const { head, base, metric } = comparison;
  const changes = new Map<string, Change[]>();
  for (const change of comparison.changes) changes.set(change.case, [...(changes.get(change.case) ?? []), change]);
  const rows = [...head].flatMap(([id, result]) => judge(comparison, id, result, changes.get(id) ?? []) ?? []);
  for (const [id, own] of base) {
    const before = pointFor(own.result, metric);
    if (!head.has(id) && before) rows.push({ id, standing: "gone", base: own, before });
  }
  return rows.sort((a, b) => rank(a) - rank(b) || sizeOf(b) - sizeOf(a));
}

/** In the metric's own terms. */
export function ratioOf({ cost, after }: Row): Interval | undefined {
  return cost && after?.measure.better === "higher" ? inverse(cost) : cost;
}

export interface SuiteMean {
  suite: string;
  /** The geometric mean of the costs' ratios. It has ends only if every case was paired. */
  cost: Interval;
  cases: number;
  paired: number;
}

export function suiteMeans(rows: Row[]): SuiteMean[] {
  const bySuite = new Map<string, Row[]>();
  for (const row of rows.filter(({ cost }) => cost)) {
    if (!bySuite.has(suiteOf(row.id))) bySuite.set(suiteOf(row.id), []);
    bySuite.get(suiteOf(row.id))?.push(row);
  }
  return [...bySuite].map(([suite, own]) => {
    const paired = own.filter((row) => row.pair).length;
    const mean = (end: keyof Interval) =>
      Math.exp(
        own.reduce((sum, row) => sum + Math.log(row.cost?.[paired === own.length ? end : "value"] ?? 1), 0) /
          own.length,
      );
    return { suite, cost: { value: mean("value"), low: mean("low"), high: mean("high") }, cases: own.length, paired };
  });
}
