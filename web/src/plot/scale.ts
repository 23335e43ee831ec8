// Values to pixels, and the round values that an axis shows.

export interface Scale {
  low: number;
  high: number;
  log: boolean;
  /** A value's pixel. On a log scale, what is not positive lies at the low end. */
  at(value: number): number;
}

export function scale([low, high]: Range, [start, end]: Range, log = false): Scale {
  const warp = log ? (value: number) => Math.log(value > 0 ? value : low) : (value: number) => value;
  const [origin, length] = [warp(low), warp(high) - warp(low)];
  return { low, high, log, at: (value) => start + ((warp(value) - origin) / length) * (end - start) };
}

export type Range = [low: number, high: number];

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}

/** Math.min() and Math.max() cannot take so many arguments as a history has values. */
export function extent(values: Iterable<number>): Range {
  let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const value of values) [low, high] = [Math.min(low, value), Math.max(high, value)];
  return [low, high];
}

/** Holds the values with a margin, and spans at least the fraction `least` of them, so that a flat line looks flat. */
export function rangeFor(values: number[], log: boolean, least = 0.04): Range {
  const [low, high] = extent(log ? values.filter((value) => value > 0).map(Math.log) : values);
  if (low > high) return [1, 10];
  const wanted = log ? least : least * Math.max(Math.abs(low), Math.abs(high)) || 1;
  const margin = Math.max(0.07 * (high - low), (wanted - (high - low)) / 2);
  if (log) return [Math.exp(low - margin), Math.exp(high + margin)];
  return [low >= 0 ? Math.max(0, low - margin) : low - margin, high + margin];
}

function evenTicks(low: number, high: number, most: number): number[] {
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  const stride = power * ([1, 2, 5].find((factor) => (high - low) / (power * factor) <= most) ?? 10);
  const [first, last] = [Math.ceil(low / stride), Math.floor(high / stride)];
  return Array.from({ length: last - first + 1 }, (_, nth) => (first + nth) * stride);
}

export function ticksOf({ low, high, log }: Scale, most: number): number[] {
  if (!log || high / low < 4) return evenTicks(low, high, most);
  const [first, last] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const decades = Array.from({ length: last - first + 1 }, (_, nth) => 10 ** (first + nth));
  const within = (factors: number[]) =>
    decades.flatMap((decade) => factors.map((factor) => factor * decade)).filter((tick) => tick >= low && tick <= high);
  const fitting = [high / low < 12 ? [1, 2, 3, 5, 7] : [1, 2, 5], [1, 2, 5], [1, 3]]
    .map(within)
    .find((ticks) => ticks.length <= most);
  return fitting ?? within([1]).filter((_, nth, all) => nth % Math.ceil(all.length / most) === 0);
}

export function median(values: number[]): number | undefined {
  if (values.length < 2) return values[0];
  const sorted = [...values].sort((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? 0) + (sorted[sorted.length >> 1] ?? 0)) / 2;
}
