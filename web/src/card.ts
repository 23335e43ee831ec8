// One case: its name, its newest result, its chart and what stands out in it.

import { drawChart } from "./chart";
import { type CaseData, type CaseEntry, load } from "./data";
import { element, errorMessage } from "./dom";
import { formatValue, plural, shortId } from "./format";
import { type Column, type History, historyOf, isFailure, type Place } from "./history";
import { largestStep, type Step } from "./step";

export interface Card {
  root: HTMLElement;
  /** A card holds a chart only between show() and hide(), as a thousand canvases would take gigabytes. */
  show(): void;
  hide(): void;
}

function where({ kind, commit }: Column): (Node | string)[] {
  if (!commit) return ["outside a repository"];
  const lead = kind === "dirty" ? "with edits on " : "at ";
  return [lead, element("code", { title: commit.id }, shortId(commit.id)), ` ${commit.subject}`];
}

function describeStep({ from, to, factor, rose, worse }: Step, metric: string): HTMLElement {
  const direction = metric === "time" ? (rose ? "slower" : "faster") : rose ? "higher" : "lower";
  const before = from.commit?.id ?? "";
  // Unless one is the other's parent, the cause may be a commit that was not measured.
  const range = to.commit?.parents[0] !== before && `than ${shortId(before)} `;
  const size = element("strong", { className: worse ? "bad" : "good" }, `${factor.toFixed(1)}× ${direction} `);
  return element("p", { className: "step" }, size, range, ...where(to));
}

function describeFailures({ columns }: History): HTMLElement | undefined {
  const failures = columns.flatMap((column) =>
    column.results.filter(isFailure).map(({ status }) => ({ status, column })),
  );
  const last = failures[failures.length - 1];
  if (!last) return undefined;
  const earlier =
    failures.length > 1 && element("span", { className: "muted" }, ` (${plural(failures.length, "failure")} in all)`);
  return element(
    "p",
    { className: "failure" },
    element("strong", { className: "bad" }, `${last.status} `),
    ...where(last.column),
    earlier,
  );
}

function describeNewest({ columns, unit }: History): HTMLElement {
  const column = columns[columns.length - 1];
  const result = column?.results[column.results.length - 1];
  if (result && isFailure(result)) return element("strong", { className: "bad" }, result.status);
  if (column?.value === undefined)
    return element("span", { className: "muted" }, result?.status === "skipped" ? "skipped" : "not measured");
  const remarks = [column.kind === "dirty" && "uncommitted", !result?.checked && "unchecked"].filter(Boolean);
  return element(
    "span",
    {},
    element("span", { className: "muted" }, `${remarks.join(", ")} `),
    formatValue(column.value, unit),
  );
}

function remarksOn(history: History, step: Step | undefined, metric: string): HTMLElement[] {
  const left = `Not drawn: ${plural(history.incomparable, "result")} with another unit or direction.`;
  return [
    step && describeStep(step, metric),
    describeFailures(history),
    history.incomparable ? element("p", { className: "muted" }, left) : undefined,
  ].flatMap((remark) => remark ?? []);
}

export function makeCard(entry: CaseEntry, metric: string, places: Place[]): Card {
  const newest = element("div", { className: "newest" });
  const remarks = element("div", { className: "remarks" });
  const holder = element("div", {
    className: "chart",
    role: "figure",
    ariaLabel: `${metric} of ${entry.id} by commit`,
  });
  const title = element("div", { className: "title" }, element("h2", {}, entry.id), newest);
  let data: Promise<CaseData> | undefined;
  let removeChart: (() => void) | undefined;
  let wanted = false;

  function draw(loaded: CaseData): void {
    if (!wanted || removeChart) return;
    const history = historyOf(loaded, metric, places);
    const step = largestStep(history);
    newest.replaceChildren(describeNewest(history));
    remarks.replaceChildren(...remarksOn(history, step, metric));
    removeChart = drawChart(holder, history, step);
  }

  return {
    root: element("article", {}, title, holder, remarks),
    show() {
      wanted = true;
      data ??= load<CaseData>(entry.path);
      data.then(draw).catch((error) => remarks.replaceChildren(errorMessage(error)));
    },
    hide() {
      wanted = false;
      removeChart?.();
      removeChart = undefined;
    },
  };
}
