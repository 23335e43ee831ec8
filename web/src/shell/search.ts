// Finds a project's suites, machines, branches, cases and commits.

import type { Timeline } from "../data";
import { element, errorMessage, fill, span } from "../dom";
import { caseFilter } from "../filter";
import { formatCount, naturalOrder, shortId } from "../format";
import { loadTimeline } from "../load";
import type { Context } from "../page";
import { caseLink, commitLink, linkTo, machineLink, suiteLink } from "../route";
import { openDialog } from "../ui/dialog";

const KINDS = ["Suite", "Machine", "Branch", "Case", "Commit"] as const;
const MOST_OF_A_KIND = 12;

interface Item {
  kind: (typeof KINDS)[number];
  /** What is searched. */
  id: string;
  params?: Record<string, number | string>;
  label: string;
  link(): string;
}

function itemsOf(machine: string, { suites, cases, commits, runs }: Timeline): Item[] {
  const item = (kind: Item["kind"], id: string, link: () => string, label = id): Item => ({ kind, id, label, link });
  const branches = new Set(runs.flatMap((run) => run.branch ?? []));
  const ordered = [...cases].sort((a, b) => naturalOrder(a.id, b.id));
  return [
    item("Machine", machine, () => machineLink(machine)),
    ...suites.map(({ name }) => item("Suite", name || "(no suite)", () => suiteLink(name, { machine }))),
    ...[...branches].map((branch) => item("Branch", branch, () => linkTo("commit", { branch, machine }))),
    ...ordered.map(({ id, params }) => ({ ...item("Case", id, () => caseLink(id, { machine })), params })),
    ...[...commits].reverse().map(({ id, subject, author }) => {
      const label = `${shortId(id)} ${subject}`;
      return item("Commit", `${id} ${subject} ${author}`, () => commitLink(id, { machine }), label);
    }),
  ];
}

/** What several machines have leads to the one in view. */
async function loadItems({ timeline, timelines }: Context): Promise<Item[]> {
  const entries = [timeline, ...timelines.filter((entry) => entry !== timeline)];
  const lists = await Promise.all(entries.map(async (entry) => itemsOf(entry.machine, await loadTimeline(entry))));
  const seen = new Set<string>();
  return lists.flat().filter(({ kind, id }) => !seen.has(kind + id) && seen.add(kind + id));
}

function option({ kind, label, link }: Item, at: number): HTMLAnchorElement {
  const properties = { id: `found-${at}`, role: "option", href: link(), tabIndex: -1 };
  return element("a", properties, span("kind", kind), span("label", label));
}

export function openSearch(context: Context): void {
  const list = element("div", { id: "found", role: "listbox", ariaLabel: "Results" });
  const status = element("p", { className: "muted", role: "status" }, "Loading…");
  const box = element("input", { role: "combobox", ariaLabel: "Search", ariaExpanded: "true", spellcheck: false });
  box.placeholder = "A case, n>=256, a commit, its subject or author, a branch, a machine";
  box.setAttribute("aria-controls", list.id);
  const dialog = openDialog("Search", box, list, status);
  const loading = loadItems(context);
  let [options, selected]: [HTMLAnchorElement[], number] = [[], 0];

  function select(at: number): void {
    selected = (at + options.length) % (options.length || 1);
    for (const [nth, one] of options.entries()) one.ariaSelected = String(nth === selected);
    box.setAttribute("aria-activedescendant", options[selected]?.id ?? "");
    options[selected]?.scrollIntoView({ block: "nearest" });
  }

  function find(items: Item[]): void {
    const found = items.filter(caseFilter(box.value));
    options = KINDS.flatMap((kind) => found.filter((item) => item.kind === kind).slice(0, MOST_OF_A_KIND)).map(option);
    fill(list, options);
    list.hidden = !found.length;
    const shown = found.length > options.length ? `${options.length} of ` : "";
    fill(status, found.length ? `${shown}${formatCount(found.length)} found` : "Nothing matches.");
    select(0);
  }

  const update = () => loading.then(find, (error) => fill(status, errorMessage(error)));
  dialog.classList.add("search");
  list.onclick = () => dialog.close();
  box.oninput = update;
  box.onkeydown = (event) => {
    if (event.key === "Enter") loading.then(() => options[selected]?.click(), update);
    else if (event.key === "ArrowDown" || event.key === "ArrowUp")
      select(selected + (event.key === "ArrowUp" ? -1 : 1));
    else return;
    event.preventDefault();
  };
  box.focus();
  update();
}
