// What a column of a chart holds, in words.

import { element } from "./dom";
import { formatTime, formatValue, plural, shortId } from "./format";
import { type Column, isFailure, type Result } from "./history";

const MOST_RESULTS = 6;
const LONGEST_MESSAGE = 400;

function muted(...parts: (string | false | null | undefined)[]): HTMLElement {
  return element("div", { className: "muted" }, parts.filter(Boolean).join(" · "));
}

function describeResult(result: Result, unit: string): HTMLElement {
  const { point, run, status } = result;
  const message = result.message ?? "";
  const headline = point ? formatValue(point.value, unit) : status === "ok" ? "not measured" : status;
  const spread =
    point &&
    point.samples > 1 &&
    ` ${formatValue(point.low, unit)} to ${formatValue(point.high, unit)} in ${plural(point.samples, "sample")}`;
  return element(
    "li",
    {},
    element("strong", { className: isFailure(result) ? "bad" : "" }, headline),
    spread,
    message && element("pre", {}, message.length > LONGEST_MESSAGE ? `${message.slice(0, LONGEST_MESSAGE)}…` : message),
    muted(`run ${formatTime(run.started) || run.id}`, run.branch, status === "ok" && !result.checked && "unchecked"),
  );
}

export function describeColumn({ kind, commit, results }: Column, unit: string): HTMLElement {
  const hidden = results.length - MOST_RESULTS;
  return element(
    "div",
    {},
    kind === "dirty" && element("div", { className: "other" }, "Uncommitted edits on top of"),
    kind === "loose" && element("div", { className: "other" }, "Outside a repository"),
    commit && element("div", {}, element("code", {}, shortId(commit.id)), " ", commit.subject),
    commit && muted(commit.author, formatTime(commit.time)),
    element("ul", {}, ...results.slice(-MOST_RESULTS).map((result) => describeResult(result, unit))),
    hidden > 0 && muted(`and ${plural(hidden, "earlier run")}`),
  );
}
