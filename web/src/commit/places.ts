// What can be compared on one machine, and what lies before and after it.

import type { Commit, ProjectEntry, Run, Timeline } from "../data";
import { shortId } from "../format";

/** A commit with its clean runs, or one run: of an edited tree, outside a repository, or named by its id. */
export interface Place {
  /** Of the commit, or else of the run. */
  id: string;
  commit?: Commit;
  runs: Run[];
}

export interface Places {
  timeline: Timeline;
  /** Those of commits, in the timeline's order. One that was only measured with edits has no runs. */
  commits: Place[];
}

const LEAST_DIGITS = 4;

export const isAside = ({ commit }: Place): boolean => commit?.aside !== undefined;
export const isCommit = ({ id, commit }: Place): boolean => id === commit?.id;
export const branchOf = ({ runs }: Place): string | undefined => runs.flatMap((run) => run.branch ?? []).pop();
const isMeasured = (place: Place) => place.runs.length > 0;

export function labelOf(place: Place): string {
  return place.commit ? shortId(place.commit.id) + (place.runs[0]?.dirty ? "+" : "") : place.id;
}

export function placesOf(timeline: Timeline): Places {
  const byId = new Map(
    timeline.commits.map((commit): [string, Place] => [commit.id, { id: commit.id, commit, runs: [] }]),
  );
  for (const run of timeline.runs) if (!run.dirty) byId.get(run.commit ?? "")?.runs.push(run);
  return { timeline, commits: [...byId.values()] };
}

function placeOfRun({ commits }: Places, run: Run | undefined): Place | undefined {
  return run && { id: run.id, commit: commits.find(({ id }) => id === run.commit)?.commit, runs: [run] };
}

const trunkOf = ({ commits }: Places) => commits.filter((place) => isMeasured(place) && !isAside(place));

/** After a rebase, the younger commit. */
function tipOf({ commits }: Places, branch: string): Place | undefined {
  const own = commits.filter(({ runs }) => runs.some((run) => run.branch === branch));
  const parents = new Set(own.flatMap(({ commit }) => commit?.parents ?? []));
  const tips = own.filter(({ id }) => !parents.has(id));
  return tips.sort((a, b) => (a.commit?.time ?? 0) - (b.commit?.time ?? 0)).pop();
}

/** By a commit's id or its start, a branch, or a run's id. Without a name, the newest. */
export function findPlace(places: Places, project: ProjectEntry, name: string | undefined): Place | undefined {
  const { commits, timeline } = places;
  if (name === undefined) return trunkOf(places).pop() ?? placeOfRun(places, timeline.runs[timeline.runs.length - 1]);
  const start = name.toLowerCase();
  const starting = name.length < LEAST_DIGITS ? [] : commits.filter(({ id }) => id.startsWith(start));
  const named =
    commits.find(({ id }) => id === name) ?? (name === project.trunk ? trunkOf(places).pop() : tipOf(places, name));
  const run = timeline.runs.find(({ id }) => id === name);
  if (!named && !run && starting.length > 1) throw new Error(`Several commits start with "${name}".`);
  const found = named ?? placeOfRun(places, run) ?? starting[0];
  if (!found || isMeasured(found)) return found;
  return placeOfRun(places, timeline.runs.filter(({ commit }) => commit === found.id).pop());
}

export interface Neighbours {
  previous?: Place;
  next?: Place;
  /** Where to look for its baseline, nearest first. That of a branch is its merge base. */
  baselines: Place[];
}

export function neighboursOf(places: Places, place: Place): Neighbours {
  if (!place.commit) {
    const loose = places.timeline.runs.flatMap((run) => (run.commit ? [] : { id: run.id, runs: [run] }));
    const at = loose.findIndex(({ id }) => id === place.id);
    return { previous: loose[at - 1], next: loose[at + 1], baselines: loose.slice(0, at).reverse() };
  }
  const at = places.commits.findIndex(({ commit }) => commit === place.commit);
  const [branch, edited] = [branchOf(place), place.runs[0]?.dirty];
  const before = places.commits.slice(0, edited ? at + 1 : at).filter(isMeasured);
  const after = places.commits.slice(at + 1).filter(isMeasured);
  const isSibling = (other: Place) =>
    isAside(place) && isAside(other) && other.commit?.aside === place.commit?.aside && branchOf(other) === branch;
  const baselines = before.filter((other) => !isAside(other) || other.commit === place.commit).reverse();
  return {
    previous: before.filter(isSibling).pop() ?? baselines[0],
    next: after.find((other) => (isAside(place) ? isSibling(other) : !isAside(other))),
    baselines,
  };
}
