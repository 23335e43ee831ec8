// The site's data files, which results/site/data.c writes. Times are seconds since 1970, and 0 if unknown.

export interface Index {
  timelines: TimelineEntry[];
}

/** One project on one machine. */
export interface TimelineEntry {
  project: string;
  machine: string;
  path: string;
  latest: number;
}

export interface Timeline {
  /** In order of ancestry. */
  commits: Commit[];
  /** In order of starting. */
  runs: Run[];
  cases: CaseEntry[];
}

export interface Commit {
  id: string;
  parents: string[];
  subject: string;
  author: string;
  time: number;
}

export interface Run {
  /** What a case's file calls this run. */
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
}

export interface CaseData {
  outcomes: [run: number, status: string, checked: 0 | 1, message: string | null][];
  /** A metric is here more than once if its unit or direction has changed. */
  series: Series[];
}

export interface Series {
  metric: string;
  unit: string;
  better: "lower" | "higher";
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
