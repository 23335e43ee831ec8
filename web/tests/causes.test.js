// A change's explanation, and changes that are layout only.

import assert from "node:assert/strict";
import { test } from "node:test";
import { commitId } from "./runs.js";
import { assertAccessible, fragment, hosted, open, texts, visit } from "./visit.js";

const TEXT =
  "94% of the added time is in dense<b>, in the loop at dense.c:41. It now works on 1 float at a time instead of 16, " +
  "and executes 11.2 times as many instructions.";
const SLOWER = { ratio: 2.8, explanation: { cause: "vector-width", function: "dense<b>", text: TEXT } };
const MOVED = {
  ratio: 1.2,
  layout_only: true,
  random_layouts: { verdict: "same", ratio: 1.001, low: 0.998, high: 1.004, pairs: 24 },
  explanation: { cause: "layout", text: "The loop in scale now crosses a cache line." },
};

function run(number, level, pair, branch = "main") {
  const base = commitId(number - 1);
  const ends = pair && { low: pair.ratio * 0.99, high: pair.ratio * 1.01 };
  const comparison = pair && {
    verdict: "slower",
    threshold: 0.005,
    pairs: 9,
    base: { commit: base },
    ...ends,
    ...pair,
  };
  const artifact = { hash: `h${number}`, vector_instructions: 12 + number };
  const about = { subject: `Change ${number}`, author: "Ada", branch, trunk: "main" };
  return {
    format: 1,
    id: `r${number}`,
    machine: { name: "m" },
    commit: { id: commitId(number), parents: [base], merge_base: branch === "main" ? undefined : base, ...about },
    cases: [
      {
        id: "net/dense",
        status: "ok",
        metrics: { time: { value: level, unit: "s", better: "lower" } },
        comparison,
        artifact,
      },
    ],
  };
}

const site = hosted(() => [run(0, 1), run(1, 2.8, SLOWER), run(2, 3.36, MOVED), run(3, 9.4, SLOWER, "topic")]);

test("a change leads with its explanation, and one of layout stands apart", async () =>
  visit((await site()).bases.disk, fragment("overview", {}), async (page) => {
    assert.equal(await page.locator("h1").textContent(), "1 open regression");
    assert.deepEqual(await texts(page.locator(".group.regressions .about > p:not(.byline)")), [TEXT]);
    const moved = await page.locator(".group.layout").textContent();
    assert.match(moved, /20\.0% slower.*Since Change 2.*crosses a cache line.*no commit is blamed.*\+0\.10% .* same/);
    assert.ok(!moved.includes("Ada"));
    assert.equal(await page.locator(".group.layout .bad, main b").count(), 0);
    await assertAccessible(page);

    await open(page, fragment("commit", { commit: commitId(2) }));
    assert.equal(await page.locator("tbody .verdict-cell").last().textContent(), "slower by layout");
    assert.equal(await page.locator("main .bad").count(), 0);
    for (const commit of [commitId(1), commitId(3)]) {
      await open(page, fragment("commit", { commit }));
      assert.deepEqual(await texts(page.locator(".explanation")), [TEXT]);
      await open(page, fragment("case", { case: "net/dense", commit }));
      assert.equal((await page.locator("#point").textContent()).split(TEXT).length, 2);
    }
  }));
