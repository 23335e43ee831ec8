// The filter box: words that a case's id must hold, and conditions on its parameters.

import type { CaseEntry } from "./data";

type Case = Pick<CaseEntry, "id" | "params">;
type Test = (entry: Case) => boolean;

const CONDITION = /^([\w.-]+)(<=|>=|!=|<|>|=)(.+)$/;

/** Imported cases have their parameters only in their id. */
function parameterOf({ id, params }: Case, key: string): string | undefined {
  const given = Object.entries(params ?? {}).find(([name]) => name.toLowerCase() === key);
  const parts = id.toLowerCase().split("/");
  const named = parts.find((part) => part.startsWith(`${key}=`) || part.startsWith(`${key}:`));
  return given ? String(given[1]).toLowerCase() : named?.slice(key.length + 1);
}

function holds(value: string, operator: string, wanted: string): boolean {
  const [left, right] = [Number(value), Number(wanted)];
  if (operator === "<") return left < right;
  if (operator === "<=") return left <= right;
  if (operator === ">") return left > right;
  if (operator === ">=") return left >= right;
  return wanted.split(",").some((one) => one === value || Number(one) === left) === (operator === "=");
}

function testOf(word: string): Test {
  if (/^-./.test(word)) {
    const excluded = testOf(word.replace(/^-+/, ""));
    return (entry) => !excluded(entry);
  }
  const [, key = "", operator = "", wanted = ""] = CONDITION.exec(word) ?? [];
  return (entry) => {
    const value = key ? parameterOf(entry, key) : undefined;
    if (value !== undefined) return holds(value, operator, wanted);
    return word.split("*").every((part) => entry.id.toLowerCase().includes(part));
  };
}

/** Every word must hold: `matmul`, `-naive`, `n=64,256` or `threads>1`. */
export function caseFilter(filter = ""): Test {
  const words = filter.toLowerCase().replace(/\s*(<=|>=|!=|<|>|=)\s*/g, "$1");
  const tests = words.split(/\s+/).filter(Boolean).map(testOf);
  const whole = filter.trim().toLowerCase();
  return (entry) => entry.id.toLowerCase() === whole || tests.every((test) => test(entry));
}
