// A small lab's history, as run files: two machines that pair, one that does not, a branch, and odd names.

import { commitId, ODD_MACHINE } from "./runs.js";
import { hosted } from "./visit.js";

export { commitId, ODD_MACHINE };
export const ODD_CASE = `odd/<img src=x onerror="alert(1)">/'q'="\\"|\`/../行列 ש&=%2F#`;
export const ODD_SUBJECT = `Drop the "blocking" </script><b>&amp; tidy</b> ✂ مرحبا`;
export const ODD_NOTE = `<script>alert("it's")</script> a/b \\ 行列`;
export const WIDE = 1200;
export const [SLIP, MEND, GUILTY, GAIN, LAST] = [2, 4, 6, 8, 11];

export const short = (name) => commitId(name).slice(0, 7);
const day = (number) => new Date(Date.UTC(2025, 0, 1 + number, 12)).toISOString();

/** By case: its time, and the commits that multiply it. */
const STORIES = {
  "tvm/matmul/n=64": [1e-4, {}],
  "tvm/matmul/n=256": [2e-3, { [GUILTY]: 4 }],
  "tvm/matmul/n=1024": [0.12, { [GUILTY]: 1.25 }],
  "tvm/conv": [5e-3, { [GAIN]: 0.8, 9: 1.03, topic: 1.5 }],
  "blas/scale": [9e-8, { [SLIP]: 1.1, [MEND]: 1 / 1.1 }],
  "blas/dot": [4e-7, {}],
  [ODD_CASE]: [3e-9, { [GUILTY]: 1.02 }],
};

const FACTS = {
  launcher: "slurm",
  node: "node-17",
  topology: [
    { type: "Package", count: 2 },
    { type: "NUMANode", count: 2, size: 2 ** 36 },
    { type: "L3", count: 8, size: 2 ** 25 },
    { type: "L2", count: 32, size: 2 ** 20 },
    { type: "Core", count: 32 },
    { type: "PU", count: 64 },
  ],
  doctor: [
    { topic: "clock", level: "fine", text: "tsc" },
    { topic: "governor", level: "warning", text: "<powersave>", remedy: "set it to performance" },
  ],
};

function commitOf(name) {
  const parent = name === "topic" ? 10 : name - 1;
  const subject = name === GUILTY ? ODD_SUBJECT : `Change ${name}`;
  const place = name === "topic" ? { branch: "feature/x", merge_base: commitId(parent) } : { branch: "main" };
  const repository = "https://forge.example/team/kernels";
  return {
    id: commitId(name),
    parents: [commitId(parent)],
    subject,
    author: "Ada",
    trunk: "main",
    repository,
    ...place,
  };
}

const time = (value) => ({ value, unit: "s", better: "lower", samples: [0.99 * value, value, 1.02 * value] });

function pairOf(id, name, anchor, ratio = 1) {
  const base = { commit: commitId(anchor) };
  const verdict = ratio > 1 ? "slower" : ratio < 1 ? "faster" : id === "tvm/matmul/n=64" ? "inconclusive" : "same";
  const width = verdict === "inconclusive" ? 0.02 : 0.002;
  const change = ratio === 1 ? undefined : { kind: "step", from: commitOf(name).parents[0] };
  const numbers = { ratio, low: ratio * (1 - width), high: ratio * (1 + width), detectable: 4 * width };
  return { metric: "time", verdict, ...numbers, threshold: 0.005, confidence: 0.99, pairs: 12, base, change };
}

/** The machine's speed swings by a tenth from run to run, which a pair does not see. */
function caseAt(id, name, speed, paired) {
  const number = name === "topic" ? 10.5 : name;
  if (id === "blas/dot" && number >= 10) return { id, status: "crashed", message: "killed by <SIGSEGV>" };
  const [start, steps] = STORIES[id];
  const before = Object.keys(steps).filter((at) => Number(at) < number);
  const level = start * before.reduce((product, at) => product * steps[at], steps[name] ?? 1);
  const seconds = level * speed * (paired ? 1 + 0.1 * (Math.floor(number) % 2) : 1);
  const gflops = { value: 1e-3 / seconds, unit: "GFLOP/s", better: "higher" };
  const comparison = paired && number > 0 ? pairOf(id, name, before.pop() ?? 0, steps[name]) : undefined;
  const diff = steps[name] && { disassembly: `@@ -1 +1 @@\n-vfmadd <${id}>\n+addss\n` };
  const artifact = { hash: commitId(paired ? `${level} ${name}` : level), diff };
  return { id, status: "ok", checked: true, metrics: { time: time(seconds), gflops }, comparison, artifact };
}

function run(machine, name, { speed = 1, paired = true, facts, id = `${commitId(machine).slice(0, 4)}-${name}` } = {}) {
  return {
    format: 1,
    id,
    version: "1.0.0",
    project: "kernels",
    machine: { name: machine, ...facts },
    environment: facts && { cpu: "EPYC 9354", memory: 2 ** 37, smt: true },
    started: day(name === "topic" ? 10.5 : name),
    commit: commitOf(name),
    cases: Object.keys(STORIES).map((caseId) => caseAt(caseId, name, speed, paired)),
  };
}

const upTo = (last) => [...Array(last + 1).keys()];

function lab() {
  const edited = run("lab-1", 9, { id: "edited", facts: FACTS });
  edited.commit.dirty = true;
  return [
    ...upTo(LAST).map((number) => run("lab-1", number, { facts: FACTS })),
    run("lab-1", "topic", { facts: FACTS }),
    edited,
    ...upTo(10).map((number) => run(ODD_MACHINE, number, { speed: 2 })),
    ...upTo(3).map((number) => run("old", number, { speed: 3, paired: false })),
  ];
}

/** Two commits of a project with so many cases, all twice as slow at the second. */
function wide(count) {
  return [0, 1].map((number) => ({
    format: 1,
    id: `wide-${number}`,
    project: "wide",
    machine: { name: "lab-1" },
    commit: { id: commitId(number), parents: [commitId(number - 1)], repository: "javascript:alert(1)" },
    cases: upTo(count - 1).map((n) => ({
      id: `many/copy/n=${n}`,
      status: "ok",
      metrics: { time: { value: (n + 1) * (1 + number) * 1e-6, unit: "s", better: "lower" } },
    })),
  }));
}

export const labSite = hosted(() => [...lab(), ...wide(WIDE)]);
