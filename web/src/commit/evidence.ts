// What differs in the code of a case that changed.

import type { CaseData } from "../case/data";
import { div, element, errorMessage, span } from "../dom";
import { loadNumbered } from "../load";
import type { Context } from "../page";
import { go } from "../route";
import { diffView } from "../ui/diff";
import { caseName, notice } from "../ui/parts";
import type { Row } from "./rows";
import type { Side } from "./sides";

const MOST_OFFERED = 200;

async function diffOf({ place, places }: Side, id: string): Promise<HTMLElement | undefined> {
  const path = places.timeline.cases.find((entry) => entry.id === id)?.path;
  if (!path) return undefined;
  const { changes, diffs, facts } = await loadNumbered<CaseData>(places.timeline, path);
  const diff =
    changes.find((change) => change.diff && place.runs.some((run) => run.id === change.run))?.diff ??
    diffs.find(([key]) => place.runs.some((run) => run.key === key))?.[1];
  // A change on the tracked branch has told its explanation already.
  const isTold = changes.some((change) => place.runs.some((run) => run.id === change.run) && change.explanation);
  const text =
    !isTold &&
    facts.filter(([key, own]) => own?.explanation && place.runs.some((run) => run.key === key)).pop()?.[1]?.explanation
      ?.text;
  return text || diff
    ? div("", text && element("p", { className: "explanation" }, text), diff && diffView(diff))
    : undefined;
}

/** Only a run that was paired keeps diffs. */
export async function codeChanges({ params }: Context, head: Side, rows: Row[]): Promise<HTMLElement | false> {
  const changed = rows.filter(({ standing }) => standing === "slower" || standing === "faster");
  const ids = changed.slice(0, MOST_OFFERED).map((row) => row.id);
  const id = ids.find((own) => own === params.diff) ?? ids[0];
  if (id === undefined) return false;
  const diff = await diffOf(head, id).catch(errorMessage);
  if (!diff && ids.length === 1) return false;
  const options = ids.map((own) => new Option(own, own, false, own === id));
  const select = element("select", { id: "diff", ariaLabel: "Case of the diff" }, options);
  select.onchange = () => go({ diff: ids[select.selectedIndex] });
  const title = div(
    "heading",
    element("h2", {}, "In the generated code"),
    ids.length > 1 ? select : span("", caseName(id)),
  );
  return element("section", {}, title, diff ?? notice("The run kept no diff of this case."));
}
