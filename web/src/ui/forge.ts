// Links that leave the site. Their addresses come from run files and records, so only the web's schemes are followed.

import type { ProjectEntry } from "../data";
import { type Child, element } from "../dom";
import { icon } from "./icons";

export function outsideLink(href: string | undefined, ...content: Child[]): HTMLElement | false {
  if (!href || !/^https?:\/\//i.test(href)) return false;
  return element("a", { href, rel: "noreferrer", className: "outside" }, content, icon("outside"));
}

/** The forge's page of a commit, or of the commits since `base`. */
export function forgeLink({ repository }: ProjectEntry, commit: string, base?: string): HTMLElement | false {
  const host = /^https?:\/\/([^/]+)/i.exec(repository ?? "")?.[1];
  const [head, from] = [encodeURIComponent(commit), encodeURIComponent(base ?? "")];
  const [one, range] =
    host === "bitbucket.org"
      ? [`commits/${head}`, `branches/compare/${head}%0D${from}`]
      : [`commit/${head}`, `compare/${from}...${head}`];
  return outsideLink(host && `${repository?.replace(/\/$/, "")}/${base ? range : one}`, host);
}
