import type { Diff } from "../data";
import { div, element, span } from "../dom";

const CLASSES: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

function fileDiff(name: string, text: string, open: boolean): HTMLElement {
  const all = text.replace(/\n$/, "").split("\n");
  const lines = all[0]?.startsWith("--- ") && all[1]?.startsWith("+++ ") ? all.slice(2) : all;
  const count = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
  const counts = [span("added", `+${count("+")}`), span("removed", `−${count("-")}`)];
  const body = element(
    "pre",
    { tabIndex: 0, role: "group", ariaLabel: `Diff of ${name}` },
    lines.map((line) => span(CLASSES[line.charAt(0)] ?? "", `${line}\n`)),
  );
  return element("details", { open }, element("summary", {}, span("name", name), counts), body);
}

/** The generator's files come first, as they are shorter and nearer to the cause. Only the first diff is open. */
export function diffView({ files = {}, disassembly }: Diff): HTMLElement {
  const parts = Object.entries(files).sort(([, a], [, b]) => a.length - b.length);
  if (disassembly) parts.push(["Disassembly", disassembly]);
  return div(
    "diff",
    parts.map(([name, text], at) => fileDiff(name, text, at === 0)),
  );
}
