import { test } from "node:test";
import { WAYS } from "./hosting.js";
import { assertAccessible, hosted, visit } from "./visit.js";

const empty = hosted(() => []);

test("an empty store says what to do", async () => {
  for (const way of WAYS)
    await visit((await empty()).bases[way], "", async (page) => {
      await page.getByText("bench-run history").waitFor();
      await assertAccessible(page);
    });
});
