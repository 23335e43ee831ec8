import { div, element, fill, span } from "../dom";
import type { Context } from "../page";
import { linkTo, type PageName } from "../route";
import { icon } from "../ui/icons";
import { showShortcuts } from "./keys";
import { openSearch } from "./search";
import { toggleTheme } from "./theme";

const TABS: [PageName, string][] = [
  ["overview", "Overview"],
  ["commit", "Commits"],
  ["suite", "Suites"],
  ["machines", "Machines"],
];

function projectChooser({ index, project }: Context): HTMLElement {
  const names = [...new Set(index.timelines.map((entry) => entry.project))];
  if (names.length < 2) return span("name", project.name);
  const options = names.map((name) => new Option(name, name, false, name === project.name));
  const select = element("select", { id: "project", ariaLabel: "Project" }, options);
  select.onchange = () => location.assign(linkTo("overview", { project: select.value, machine: undefined }));
  return select;
}

function tab(page: PageName, label: string, shown: PageName): HTMLElement {
  const current = page === (shown === "case" ? "suite" : shown);
  // A link to one machine's case should not leave the others out of the pages that show them all.
  const href = linkTo(page, page === "overview" || page === "machines" ? { machine: undefined } : {});
  return element("a", { id: `tab-${page}`, href, ariaCurrent: current ? "page" : null }, label);
}

export function makeHeader(): { update(context: Context, page: PageName): void } {
  const [project, tabs] = [div("project"), element("nav", { ariaLabel: "Pages" })];
  const search = element("button", { id: "search", hidden: true, ariaLabel: "Search" }, icon("search"));
  search.append(span("", "Search"), element("kbd", {}, "/"));
  const button = (name: "theme" | "keyboard", label: string, onclick: () => void) =>
    element("button", { id: name, className: "quiet", ariaLabel: label, title: label, onclick }, icon(name));
  const actions = div(
    "actions",
    search,
    button("theme", "Light or dark", toggleTheme),
    button("keyboard", "Keyboard shortcuts", showShortcuts),
  );
  document.querySelector("body > header > div")?.append(project, tabs, actions);
  return {
    update(context, page) {
      fill(project, projectChooser(context));
      fill(
        tabs,
        TABS.map(([name, label]) => tab(name, label, page)),
      );
      search.hidden = false;
      search.onclick = () => openSearch(context);
    },
  };
}
