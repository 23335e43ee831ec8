// The history in words: its changes, and every run in view.

import type { Change } from "../data";
import { type Child, element, span } from "../dom";
import { formatDate, formatRatio, formatValue } from "../format";
import { columnLabel, type Column as Place } from "../plot/columns";
import { linkHere } from "../route";
import { badge, changeSize } from "../ui/parts";
import { type Column, table } from "../ui/table";
import { interval } from "./chart";
import type { Result, Track } from "./history";
import { type CaseView, opening } from "./view";

interface Row {
  track: Track;
  place: Place;
  at: number;
}

export function changeState({ open, recovered, provisional, waiver, triage, kind, layout_only }: Change): Child {
  const triaged = triage && triage.state !== "open" && badge(triage.state.replace("-", " "), "", triage.note);
  const kinds = { machine: "machine", edit: "edited", drift: "drift", suite: "suite edited" } as Record<string, string>;
  const badges = [
    open && badge("open", "bad"),
    recovered && badge("recovered", "good"),
    kinds[kind] && badge(kinds[kind]),
    layout_only && badge("layout"),
    provisional && badge("provisional", "warn"),
    waiver && badge("waived", "", waiver),
    triaged,
  ];
  return badges.map((own) => own && [own, " "]);
}

/** Newest first. */
function rowsOf({ tracks, line }: CaseView, first = 0, last = line.columns.length - 1): Row[] {
  const places = line.columns.map((place, at) => ({ place, at })).slice(first, last + 1);
  return places.reverse().flatMap((own) => tracks.map((track) => ({ ...own, track })));
}

function leading<Item extends Row>(view: CaseView, run: (row: Item) => string | undefined): Column<Item>[] {
  const link = (row: Item) => {
    const to = opening(view, row.at, row.track);
    return element(
      "a",
      { className: "row", href: linkHere({ ...to, commit: run(row) ?? to.commit }) },
      element("code", {}, columnLabel(row.place)),
    );
  };
  const machine: Column<Item> = { name: "machine", title: "Machine", cell: ({ track }) => track.machine };
  return [
    {
      name: "commit",
      title: "Commit",
      className: "subject",
      cell: (row) => [link(row), " ", row.place.commit?.subject],
    },
    { name: "date", title: "Date", className: "muted date wide-only", cell: ({ place }) => formatDate(place.time) },
    ...(view.tracks.length > 1 ? [machine] : []),
  ];
}

export function changesTable(view: CaseView): HTMLElement | false {
  type Event = Row & { change?: Change; text: string };
  const rows = rowsOf(view).flatMap((row): Event[] => {
    const changes = row.track.changes[row.at] ?? [];
    const shifts = row.track === view.own ? (view.shifts[row.at] ?? []).filter((shift) => !shift.routine) : [];
    const text = shifts.map((shift) => shift.text).join("; ");
    if (!changes.length) return text ? [{ ...row, text }] : [];
    return changes.map((change) => ({ ...row, change, text: change.cause ?? change.message?.split("\n")[0] ?? text }));
  });
  const size = ({ change }: Event) => {
    if (!change) return span("warn", "setting changed");
    const other = change.metric !== "status" && change.metric !== view.series?.metric;
    return [changeSize(change), other && span("muted", ` ${change.metric}`), " ", changeState(change)];
  };
  const columns: Column<Event>[] = [
    ...leading<Event>(view, () => undefined),
    { name: "change", title: "Change", className: "change", cell: size },
    { name: "cause", title: "Cause", className: "muted subject wide-only", cell: ({ text }) => text },
  ];
  return rows.length > 0 && table({ label: "Changes", columns, rows });
}

export function runsTable(view: CaseView): HTMLElement {
  type Run = Row & Result;
  const rows = rowsOf(view, view.zoom.first, view.zoom.last).flatMap((row) =>
    (row.track.results[row.at] ?? []).map((result) => ({ ...row, ...result })),
  );
  const value = (own: number) => formatValue(own, view.series?.unit ?? "");
  const number = (name: string, title: string, cell: (row: Run) => Child): Column<Run> => ({
    name,
    title,
    cell,
    className: "number",
  });
  const paired = [
    number(
      "pair",
      "Against its anchor",
      ({ pair }) => pair && `${formatRatio(pair.ratio)} (${interval(pair)}), ${pair.verdict}`,
    ),
    number("level", "Anchored", ({ level }) => level && `${formatRatio(level.value)} (${interval(level)})`),
  ];
  const columns = [
    ...leading<Run>(view, ({ run }) => run.id),
    number("value", view.series?.metric ?? "Status", ({ point, status }) =>
      point ? value(point.value) : status === "ok" ? "not measured" : status,
    ),
    number(
      "spread",
      "Samples",
      ({ point }) => point && point.samples > 1 && `${value(point.low)} to ${value(point.high)}`,
    ),
    ...(view.hasPairs ? paired : []),
  ];
  return table({ label: "Runs in view", columns, rows });
}
