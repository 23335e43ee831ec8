// The commands that measure a point again, for a POSIX shell at the root of the repository.

import type { Facts } from "./data";

export interface Command {
  purpose: string;
  text: string;
}

export interface Subject {
  machine: string;
  facts: Facts;
  /** Null outside a repository, and for uncommitted edits: the working tree is then measured. */
  commit: string | null;
  /** The commit to compare with. */
  base: string | undefined;
  /** Where a search for the guilty commit starts. */
  good: string | undefined;
}

function quote(word: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Joined where the value would look like another option. */
function option(name: string, value: string): string[] {
  return value.startsWith("-") ? [`--${name}=${value}`] : [`--${name}`, value];
}

/** Twelve digits are what git itself needs in the largest repositories. */
function revision(commit: string): string {
  return /^[0-9a-f]{40,}$/.test(commit) ? commit.slice(0, 12) : commit;
}

/** None if the run does not say where its suite is, as with an import or a trace. */
export function commandsFor({ machine, facts, commit, base, good }: Subject): Command[] {
  if (!facts.suite || !facts.case) return [];
  const suite = facts.suite.startsWith("-") ? `./${facts.suite}` : facts.suite;
  const repo = suite.startsWith("/") && (commit || base) ? ["--repo", "."] : [];
  const on = facts.launcher && facts.launcher !== "local" ? option("on", machine) : [];
  const what = [suite, ...option("filter", facts.case), ...repo];
  const at = (name: string) => (commit ? option(name, revision(commit)) : []);
  const against = base ?? commit;
  const lines: [string, string[] | false][] = [
    [
      "Reproduce",
      against ? ["compare", ...what, ...option("base", revision(against)), ...at("head"), ...on] : [...what, ...on],
    ],
    ["Bisect", !!commit && !!good && ["bisect", `${revision(good)}..${revision(commit)}`, ...what, ...on]],
    [on.length ? `Profile, on ${machine} itself` : "Profile", ["profile", ...what, ...at("rev")]],
  ];
  return lines.flatMap(([purpose, words]) =>
    words ? { purpose, text: ["bench-run", ...words].map(quote).join(" ") } : [],
  );
}
