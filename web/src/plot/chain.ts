// Anchored history. A pair gives a build's ratio to its anchor, and the anchor's own pair that to the anchor before.

import { supersedes } from "../rules";

/** In the metric's own terms. */
export interface Pair {
  verdict: string;
  ratio: number;
  low: number;
  high: number;
  base: string | null;
}

export interface Link {
  /** Null unless the run is of a commit without edits. */
  commit: string | null;
  pair?: Pair;
  /** Equal where the same code ran. */
  build?: string | number;
}

/** Relative to `root`, the commit at which the chain starts. */
export interface Level {
  value: number;
  low: number;
  high: number;
  root: string;
  /** The earlier commit whose level it has, for having its code. */
  twin?: string;
}

const start = (root: string): Level => ({ value: 1, low: 1, high: 1, root });

/** Pairs are measured apart, so their errors add in quadrature. */
function extended(base: Level, { ratio, low, high }: Pair): Level {
  const value = base.value * ratio;
  const below = Math.hypot(Math.log(base.value / base.low), Math.log(ratio / low));
  const above = Math.hypot(Math.log(base.high / base.value), Math.log(high / ratio));
  return { value, low: value / Math.exp(below), high: value * Math.exp(above), root: base.root };
}

interface Known extends Link {
  level: Level;
}

/** Takes runs in the order of ancestry. One that has no pair and is nobody's anchor gets no level. */
export function chain(links: Link[]): (Level | undefined)[] {
  const bases = new Set(links.map(({ pair }) => pair?.base));
  const paired = new Set(links.map(({ commit, pair }) => pair && pair.base !== commit && commit));
  const [byCommit, byBuild] = [new Map<string, Known>(), new Map<Link["build"], Known>()];

  function levelOf({ commit, pair, build }: Link): Level | undefined {
    if (!pair?.base || !(pair.low > 0))
      return commit && bases.has(commit) && !paired.has(commit) ? start(commit) : undefined;
    const [base, twin] = [byCommit.get(pair.base), byBuild.get(build)];
    const level = extended(base?.level ?? start(pair.base), pair);
    // A revert comes back exactly, and not with the errors of the way there and back.
    const reverts =
      twin?.commit && build !== base?.build && twin.level.root === level.root && twin.pair?.base !== pair.base;
    return reverts ? { ...twin.level, twin: twin.commit ?? undefined } : level;
  }

  return links.map((link) => {
    const [{ commit, pair, build }, level] = [link, levelOf(link)];
    if (!level || !commit || commit === pair?.base) return level;
    if (supersedes(pair?.verdict, byCommit.get(commit)?.pair?.verdict)) byCommit.set(commit, { ...link, level });
    if (build && byBuild.get(build)?.level.root !== level.root) byBuild.set(build, { ...link, level });
    return level;
  });
}
