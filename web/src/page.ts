// The page: the controls, and the cases that they choose.

import { type Choice, chooseCases, chooseTimeline, metricsOf, readChoice, writeChoice } from "./choice";
import { makeControls } from "./controls";
import { type Index, load, type Timeline } from "./data";
import { element, errorMessage } from "./dom";
import { plural } from "./format";
import { type Grid, makeGrid } from "./grid";
import { placesOf } from "./history";

function emptyStore(): HTMLElement {
  return element(
    "section",
    { className: "empty" },
    element("h2", {}, "No runs yet"),
    element("p", {}, "Measure a suite, or its last ten commits, with the same --data folder as this site:"),
    element("pre", {}, "bench-run SUITE\nbench-run history HEAD~10..HEAD SUITE"),
    element("p", {}, "Or upload to a collector from any machine:"),
    element("pre", {}, "bench-report token add MACHINE\nBENCH_TOKEN=... bench-run SUITE --upload URL"),
    element("p", {}, "Then reload. A static site must be written again, by bench-report site."),
  );
}

function legend(): HTMLElement {
  const keys = [
    ["line", "●", "run, with the range of its samples"],
    ["other", "○", "uncommitted edits"],
    ["other", "■", "outside a repository"],
    ["bad", "✕", "failed"],
    ["muted", "–", "skipped"],
  ];
  const items = keys.map(([className, mark, meaning]) =>
    element("li", {}, element("b", { className }, mark), ` ${meaning}`),
  );
  return element("ul", { className: "legend" }, ...items);
}

function summary(timeline: Timeline, shown: number): HTMLElement {
  const all = plural(timeline.cases.length, "case");
  const cases = shown === timeline.cases.length ? all : `${shown.toLocaleString("en")} of ${all}`;
  const counts = [cases, plural(timeline.commits.length, "commit"), plural(timeline.runs.length, "run")];
  return element("div", { className: "summary" }, element("p", { role: "status" }, counts.join(" · ")), legend());
}

export function startPage(header: HTMLElement, main: HTMLElement, { timelines }: Index): void {
  const loaded = new Map<string, Promise<Timeline>>();
  const controls = makeControls((choice) => {
    writeChoice(choice);
    refresh();
  });
  let grid: Grid | undefined;
  let turn = 0;

  function show(timeline: Timeline, wish: Choice): void {
    const metric = metricsOf(timeline.cases);
    const choice = { ...wish, metric: metric.includes(wish.metric) ? wish.metric : (metric[0] ?? "") };
    const project = [...new Set(timelines.map((entry) => entry.project))];
    const machine = timelines.filter((entry) => entry.project === choice.project).map((entry) => entry.machine);
    const cases = chooseCases(timeline.cases, choice);
    controls.update(choice, { project, machine, metric });
    grid?.close();
    grid = makeGrid(cases, choice.metric, placesOf(timeline));
    const none = element("p", { className: "empty" }, "No case matches.");
    main.replaceChildren(summary(timeline, cases.length), cases.length ? grid.root : none);
  }

  async function refresh(): Promise<void> {
    const wish = readChoice();
    const entry = chooseTimeline(timelines, wish);
    if (!entry) return main.replaceChildren(emptyStore());
    const loading = loaded.get(entry.path) ?? load<Timeline>(entry.path);
    loaded.set(entry.path, loading);
    // A slow file must not replace a later choice.
    const mine = ++turn;
    try {
      const timeline = await loading;
      if (mine === turn) show(timeline, { ...wish, project: entry.project, machine: entry.machine });
    } catch (error) {
      if (mine === turn) main.replaceChildren(errorMessage(error));
    }
  }

  if (timelines.length) header.append(controls.root);
  addEventListener("hashchange", refresh);
  // A canvas does not follow the style sheet by itself.
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refresh);
  refresh();
}
