// Fetching the site's data files.

import type { Timeline, TimelineEntry } from "./data";

const MOST_FILES_KEPT = 64;
const LONGEST_KEPT = 60_000;
const delivered = new WeakMap<Element, unknown>();
const kept = new Map<string, Promise<unknown>>();
let keptSince = Date.now();

Object.assign(window, {
  plumblineData(content: unknown) {
    if (document.currentScript) delivered.set(document.currentScript, content);
  },
});

/** As a script, since a page opened from disk may not fetch. */
function request(path: string): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = path;
    script.onload = script.onerror = () => {
      script.remove();
      if (delivered.has(script)) resolve(delivered.get(script));
      else reject(new Error(`Cannot load ${path}. Reload the page to try again.`));
    };
    document.head.append(script);
  });
}

/** The files used last are kept, and all callers get the same object: do not change it. */
export function load<Content>(path: string): Promise<Content> {
  const content = kept.get(path) ?? request(path);
  kept.delete(path);
  kept.set(path, content);
  content.catch(() => kept.delete(path));
  const [oldest] = kept.keys();
  if (oldest && kept.size > MOST_FILES_KEPT) kept.delete(oldest);
  return content as Promise<Content>;
}

export function loadTimeline(entry: TimelineEntry): Promise<Timeline> {
  return load<Timeline>(entry.path);
}

/** For when the store has changed. */
export function forgetLoaded(): void {
  kept.clear();
  keptSince = Date.now();
}

/** All go together, since they number runs alike only if they are of one state of the store. */
export function forgetIfOld(): void {
  if (Date.now() - keptSince > LONGEST_KEPT) forgetLoaded();
}
