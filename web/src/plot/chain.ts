// Anchored history. A pair gives a build's ratio to its anchor, and the anchor's own pair that to the anchor before.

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
  pair: Pair | undefined;
}

/** Relative to `root`, the commit at which the chain starts. */
export interface Level {
  value: number;
  low: number;
  high: number;
  root: string;
}

const start = (root: string): Level => ({ value: 1, low: 1, high: 1, root });

/** Pairs are measured apart, so their errors add in quadrature. */
function extended(base: Level, { ratio, low, high }: Pair): Level {
  const value = base.value * ratio;
  const below = Math.hypot(Math.log(base.value / base.low), Math.log(ratio / low));
  const above = Math.hypot(Math.log(base.high / base.value), Math.log(high / ratio));
  return { value, low: value / Math.exp(below), high: value * Math.exp(above), root: base.root };
}

/** Takes runs in the order of ancestry. One that has no pair and is nobody's anchor gets no level. */
export function chain(links: Link[]): (Level | undefined)[] {
  const bases = new Set(links.map(({ pair }) => pair?.base));
  const paired = new Set(links.map(({ commit, pair }) => pair && pair.base !== commit && commit));
  const known = new Map<string, { level: Level; decided: boolean }>();
  return links.map(({ commit, pair }) => {
    if (!pair?.base || !(pair.low > 0))
      return commit && bases.has(commit) && !paired.has(commit) ? start(commit) : undefined;
    const level = extended(known.get(pair.base)?.level ?? start(pair.base), pair);
    // As for changes, a commit's latest pair that decided counts.
    const decided = pair.verdict !== "inconclusive";
    if (commit && commit !== pair.base && (decided || !known.get(commit)?.decided))
      known.set(commit, { level, decided });
    return level;
  });
}
