// Run files for the browser tests.

import { createHash } from "node:crypto";

export const ODD_CASE = `odd/<img src=x onerror="alert(1)">/'q'="\\"/../行列=%2F`;
export const ODD_SUBJECT = `Drop the "blocking" </script><b>&amp; tidy</b> ✂`;
export const ODD_MACHINE = "lab <i>2</i> & #co";
export const MACHINES = ["lab-1", ODD_MACHINE];
export const GUILTY = 6;

export const commitId = (number) => createHash("sha1").update(String(number)).digest("hex");

const day = (number) => new Date(Date.UTC(2026, 0, number)).toISOString();

function metric(value, unit = "s", better = "lower") {
  return { value, unit, better, samples: [value * 0.96, value, value * 1.07] };
}

function measured(id, seconds, more = {}) {
  return { id, status: "ok", checked: true, metrics: { time: metric(seconds), ...more } };
}

// Commit times run backwards, as they may after a rebase: only ancestry gives the right order.
function commit(number, dirty = false) {
  const subject = number === GUILTY ? ODD_SUBJECT : `Change number ${number}`;
  const parents = [commitId(number - 1)];
  return { id: commitId(number), parents, subject, author: "Ada", time: day(20 - number), depth: number + 1, dirty };
}

function run(id, cases, fields) {
  return { format: 1, id, project: "kernels", machine: { name: "lab-1" }, cases, ...fields };
}

function casesAt(number) {
  const wobble = 1 + 0.02 * Math.sin(number * 5);
  const matmul = (number < GUILTY ? 2e-3 : 9e-3) * wobble;
  const crash = {
    id: "tvm/add/n=1024",
    status: "crashed",
    message: "killed by <SIGSEGV>",
    metrics: { time: metric(0) },
  };
  return [
    measured("tvm/matmul/n=256", matmul, { gflops: metric(0.0336 / matmul, "GFLOP/s", "higher") }),
    number === 3 ? crash : measured("tvm/add/n=1024", 91e-9 * wobble),
    measured(ODD_CASE, 0.4e-9 * wobble, { size: number < 2 ? metric(3, "kB") : metric(3000, "B") }),
    { id: "tvm/never", status: number < 2 ? "skipped" : "wrong", message: "y[0] is 1, not 2" },
  ];
}

/** Ten commits, out of order, with a step, a crash, a repeat, a dirty run and a run outside a repository. */
export function history() {
  const runs = [7, 2, 9, 0, 5, 3, 8, 1, 6, 4].map((number, nth) =>
    run(`run-${number}`, casesAt(number), { commit: commit(number), started: day(40 + nth) }),
  );
  const add = (seconds) => [measured("tvm/add/n=1024", seconds)];
  return [
    ...runs,
    run("again", add(97e-9), { commit: commit(5), started: day(51) }),
    run("dirty", add(30e-9), { commit: commit(7, true), started: day(52) }),
    run("loose", add(70e-9), { started: day(53) }),
  ];
}

export function otherTimelines() {
  const many = Array.from({ length: 1000 }, (_, n) => measured(`many/copy/n=${n}`, (n + 1) * 1e-6));
  const gap = (number, seconds) =>
    run(`gap-${number}`, [measured("tvm/conv", seconds)], { commit: commit(number), machine: { name: ODD_MACHINE } });
  return [gap(8, 0.3), gap(2, 0.1), run("many", many, { project: "wide" })];
}
