type Ladder = [size: number, name: string][];

const LADDERS = new Map<string, Ladder>([
  [
    "s",
    [
      [1e-9, "ns"],
      [1e-6, "µs"],
      [1e-3, "ms"],
      [1, "s"],
    ],
  ],
  [
    "B",
    [
      [1, "B"],
      [1e3, "kB"],
      [1e6, "MB"],
      [1e9, "GB"],
    ],
  ],
]);

function ladder(unit: string): Ladder {
  const counted: Ladder = [
    [1, unit],
    [1e3, `k ${unit}`],
    [1e6, `M ${unit}`],
    [1e9, `G ${unit}`],
  ];
  // A rate such as GFLOP/s has a prefix already.
  return LADDERS.get(unit === "bytes" ? "B" : unit) ?? (unit.includes("/") ? [[1, unit]] : counted);
}

/** The multiple of `unit` in which a value of this size reads best. */
export function scaleFor(value: number, unit: string): { size: number; name: string } {
  const steps = ladder(unit);
  const fitting = steps.filter(([size]) => Math.abs(value || 1) >= size * 0.9995).pop() ?? steps[0];
  const [size, name] = fitting ?? [1, unit];
  return { size, name: name.trim() };
}

export function formatNumber(value: number): string {
  return Math.abs(value) >= 999.5 && Math.abs(value) < 1e9 ? value.toFixed(0) : value.toPrecision(3);
}

export function formatValue(value: number, unit: string): string {
  const { size, name } = scaleFor(value, unit);
  const isCount = size === 1 && unit !== "s" && Number.isInteger(value);
  return `${isCount ? value : formatNumber(value / size)} ${name}`.trim();
}

export function formatTime(seconds: number): string {
  return seconds ? `${new Date(seconds * 1000).toISOString().slice(0, 16).replace("T", " ")} UTC` : "";
}

export function shortId(commit: string): string {
  return /^[0-9a-f]{12,}$/.test(commit) ? commit.slice(0, 7) : commit;
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
