// What each view of a suite is given, and what they share.

import type { Timeline } from "../data";
import { type Child, element } from "../dom";
import { formatTime, plural, shortId } from "../format";
import type { Context, View } from "../page";
import { caseLink } from "../route";
import { badge, caseName } from "../ui/parts";
import type { Column } from "../ui/table";
import { hasVanished, type SuiteCase, type SuiteData } from "./data";

export interface Suite extends Context {
  name: string;
  machine: string;
  history: Timeline;
  data: SuiteData;
  /** Those that pass the filter, by name. */
  cases: SuiteCase[];
}

export type Part = Pick<View, "menus" | "tools" | "content" | "shortcuts">;

export const withoutSuite = (id: string): string => id.slice(id.indexOf("/") + 1) || id;

/** To the case with its latest result open. */
export function latestLink({ history, machine }: Suite, entry: SuiteCase, metric?: string): string {
  return caseLink(entry.id, { machine, metric, commit: history.runs[entry.run]?.id });
}

export function caseColumn(link: (entry: SuiteCase) => string): Column<SuiteCase> {
  const cell = (entry: SuiteCase) => [
    element("a", { href: link(entry), className: "row" }, caseName(entry.id)),
    hasVanished(entry) && [" ", badge("vanished")],
  ];
  return { name: "case", title: "Case", className: "subject", cell, key: ({ id }) => id };
}

/** Where the latest results of these cases come from. */
export function provenance({ history }: Suite, cases: SuiteCase[]): Child {
  const runs = cases.flatMap(({ run }) => history.runs[run] ?? []);
  const [count, [run]] = [new Set(runs.map(({ commit, id }) => commit ?? id)).size, runs];
  if (count !== 1 || !run)
    return `Each case's latest result, from ${plural(count, runs.every(({ commit }) => commit) ? "commit" : "run")}. `;
  if (!run.commit) return `From the run ${formatTime(run.started) ? `of ${formatTime(run.started)}` : run.id}. `;
  return ["At ", element("code", {}, shortId(run.commit)), run.dirty ? ", with uncommitted edits. " : ". "];
}
