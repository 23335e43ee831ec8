// The site's data files, which results/site/ writes. Times are seconds since 1970, and 0 if unknown.

export interface Index {
  timelines: TimelineEntry[];
  projects: ProjectEntry[];
}

export interface ProjectEntry {
  name: string;
  /** The tracked branch. */
  trunk: string | null;
  /** The repository's page on its forge. */
  repository: string | null;
  /** Of its `Project`. */
  path: string;
  changes: number;
  open_groups: number;
  /** Open regressions by commit range, worst first: as many as fit in the project's share of 200 KiB. */
  open: { count: number; machines: string[]; worst: Change[] }[];
}

export interface Project {
  /** Newest range first, without diffs. */
  changes: Change[];
}

/** As in `bench-report changes --json`; docs/changes.md explains each field. */
export interface Change {
  id: string;
  group: string;
  project: string;
  machine: string;
  case: string;
  metric: string;
  unit?: string;
  better?: Series["better"];
  kind: "step" | "drift" | "suite" | "edit" | "machine" | "failure" | "vanished";
  summary: string;
  ratio: number | null;
  low?: number;
  high?: number;
  before?: number;
  after?: number;
  from: string | null;
  commit: string | null;
  commits?: number;
  subject?: string;
  author?: string;
  branch?: string;
  run: string;
  /** In UTC, as text. */
  time?: string;
  worse: boolean;
  open: boolean;
  blamed: boolean;
  paired: boolean;
  provisional: boolean;
  recovered: boolean;
  recovered_by?: string;
  recovery: boolean;
  status?: string;
  message?: string;
  cause?: string;
  causes: {
    kind: "same-code" | "code-changed" | "code-moved" | "workload" | "counters" | "toolchain" | "machine";
    text: string;
  }[];
  diff?: { from?: string; disassembly?: string; files?: Record<string, string> };
  common?: string;
  waiver?: string;
  triage?: {
    state: "open" | "acknowledged" | "expected" | "false-alarm";
    time: string;
    author?: string;
    note?: string;
    link?: string;
  };
}

type Facts = Record<string, unknown> | null;

/** One project on one machine. */
export interface TimelineEntry {
  project: string;
  machine: string;
  path: string;
  latest: number;
}

export interface Timeline {
  /** The tracked branch in order, with each other commit after its merge base. */
  commits: Commit[];
  /** In order of starting. */
  runs: Run[];
  /** Each holds from that run on. */
  environments: [run: number, environment: Facts][];
  cases: CaseEntry[];
}

export interface Commit {
  id: string;
  parents: string[];
  subject: string;
  author: string;
  time: number;
  /** Only if it is not on the tracked branch: its merge base, if known. */
  aside?: string | null;
}

export interface Run {
  /** Its index in `runs`, by which a case's file knows it. */
  key: number;
  id: string;
  commit: string | null;
  dirty: 0 | 1;
  branch: string | null;
  started: number;
}

export interface CaseEntry {
  id: string;
  path: string;
  metrics: string[];
  params?: Record<string, number | string>;
}

export interface CaseData {
  outcomes: [run: number, status: string, checked: 0 | 1, message: string | null][];
  /** A metric is here more than once if its unit or direction has changed. */
  series: Series[];
  /** With their diffs, and without `common`. */
  changes: Change[];
  /** Ratios are of costs: above 1 is worse. `base` is there where it differs from the row before. */
  pairs: [run: number, verdict: string, ratio: number, low: number, high: number, base?: string | null][];
  /** The artifact, toolchain, placement and workload. Each holds from that run on. */
  facts: [run: number, facts: Facts][];
}

export interface Series {
  metric: string;
  unit: string;
  better: "lower" | "higher";
  /** To seven digits, unless whole. */
  points: [run: number, value: number, low: number, high: number, samples: number][];
}

const delivered = new WeakMap<Element, unknown>();

Object.assign(window, {
  plumblineData(content: unknown) {
    if (document.currentScript) delivered.set(document.currentScript, content);
  },
});

/** Loads a data file as a script, since a page opened from disk may not fetch. */
export function load<Content>(path: string): Promise<Content> {
  return new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = path;
    script.onload = script.onerror = () => {
      script.remove();
      if (delivered.has(script)) resolve(delivered.get(script) as Content);
      else reject(new Error(`Cannot load ${path}. Reload the page to try again.`));
    };
    document.head.append(script);
  });
}
