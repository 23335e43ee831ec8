// The comparison as Markdown, for a pull request.

import { formatRatio, plural, shortId } from "../format";
import { labelOf } from "./places";
import { type Row, ratioOf, type SuiteMean } from "./rows";
import type { Side, Sides } from "./sides";
import { basisText, intervalText, ratioText, standingText, valueText } from "./wording";

/** A comment on GitHub holds 65,536 characters. */
const MOST_ROWS = 200;

/** In a span of code, a name can neither format, link nor mention. */
function code(text: string): string {
  const longest = Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const [fence, pad] = ["`".repeat(longest + 1), longest ? " " : ""];
  return text && `${fence}${pad}${text.replace(/\s/g, " ")}${pad}${fence}`;
}

function tableOf(titles: string[], alignment: string, rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  const rule = [...alignment].map((side) => (side === "r" ? "--:" : "---"));
  return [titles, rule, ...rows].map(line).join("\n");
}

/** A unit is the run file's text too, and could be an address or have emphasis. */
const plain = (text: string) => (/[^a-z\d .,:/%×µ+−-]|\/\/|www\.|:\S/i.test(text) ? code(text) : text);

function cells(row: Row, { base }: Sides): string[] {
  const metric = (row.after ?? row.before)?.measure.metric;
  const commit = base ? base.place.commit?.id : row.pair?.base;
  const standing = plain(standingText(row));
  return [
    code(row.id) + (metric && metric !== "time" ? ` ${code(metric)}` : ""),
    row.pair || row.standing === "indirect" ? code(shortId(commit ?? "")) : plain(valueText(row.before)),
    plain(valueText(row.after)),
    ratioText(row),
    intervalText(ratioOf(row)),
    ["slower", "faster", "failed"].includes(row.standing) ? `**${standing}**` : standing,
  ];
}

export function markdownOf(sides: Sides, rows: Row[], means: SuiteMean[]): string {
  const name = ({ place, machine }: Side) => `${code(labelOf(place))} on ${code(machine)}`;
  const suites = means.map((mean) => [
    code(mean.suite),
    String(mean.cases),
    formatRatio(mean.cost.value),
    basisText(mean),
  ]);
  const cases = rows.slice(0, MOST_ROWS).map((row) => cells(row, sides));
  const parts = [
    `### ${name(sides.head)} against ${sides.base ? name(sides.base) : "its baseline"}`,
    code(sides.head.place.commit?.subject ?? ""),
    means.length > 0 && tableOf(["Suite", "Cases", "Geomean", "Basis"], "lrrl", suites),
    tableOf(["Case", "Baseline", "Value", "Change", "Interval", "Verdict"], "lrrrrl", cases),
    rows.length > MOST_ROWS && `And ${plural(rows.length - MOST_ROWS, "more case")}.`,
    rows.some((row) => row.cost && !row.pair) &&
      "A change that was not paired includes the machine's noise, and is no verdict.",
    location.protocol !== "file:" && `[In Plumbline](<${location.origin}${location.pathname}${location.hash}>)`,
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
