import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { host, launchBrowser } from "./hosting.js";
import { commitId, GUILTY, history, ODD_CASE, ODD_MACHINE, ODD_SUBJECT, otherTimelines } from "./runs.js";

let browser;
let full;
let empty;

const short = (number) => commitId(number).slice(0, 7);

/** Runs `use` on the page, and fails on any console error or any request that leaves the site. */
async function visit(base, fragment, use) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  const [problems, requests] = [[], []];
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => requests.push(request.url()));
  try {
    await page.goto(`${base}index.html${fragment}`);
    await use(page, requests);
    assert.deepEqual([...problems, ...requests.filter((url) => !url.startsWith(base))], []);
  } finally {
    await page.close();
  }
}

async function card(page, id) {
  const found = page.locator("article", { has: page.getByRole("heading", { name: id, exact: true }) });
  await found.locator("canvas").waitFor();
  return found;
}

async function hover(found, column, columns) {
  const plot = found.locator(".u-over");
  const { width, height } = await plot.boundingBox();
  await plot.hover({ position: { x: ((column + 0.5) / columns) * width, y: height / 2 } });
  await found.page().evaluate(() => new Promise(requestAnimationFrame));
  return found.getByRole("tooltip").textContent();
}

/** The mean height, as a share of the plot's, at which a column has pixels of one of the page's colours. */
function drawnHeight(found, colour, column, columns) {
  return found.evaluate(
    (article, [name, share]) => {
      const canvas = article.querySelector("canvas");
      const plot = article.querySelector(".u-over");
      const hex = getComputedStyle(article).getPropertyValue(`--${name}`).trim();
      const x = Math.round(plot.offsetLeft + share * plot.offsetWidth);
      const { data } = canvas.getContext("2d").getImageData(x, 0, 1, canvas.height);
      const matches = (y) =>
        data[4 * y + 3] > 200 &&
        [0, 1, 2].every((c) => Math.abs(data[4 * y + c] - Number(`0x${hex.slice(1 + 2 * c, 3 + 2 * c)}`)) < 16);
      const rows = [...Array(canvas.height).keys()].filter(matches);
      return rows.length ? 1 - (rows.reduce((a, b) => a + b) / rows.length - plot.offsetTop) / plot.offsetHeight : null;
    },
    [colour, (column + 0.5) / columns],
  );
}

describe("the view", () => {
  before(async () => {
    browser = await launchBrowser();
    full = await host([...history(), ...otherTimelines()]);
    empty = await host([]);
  });

  after(() => Promise.all([browser?.close(), full?.close(), empty?.close()]));

  for (const way of ["collector", "file host", "disk"]) {
    test(`${way}: a step is drawn to scale and names its commit`, () =>
      visit(full.bases[way], "", async (page) => {
        const matmul = await card(page, "tvm/matmul/n=256");
        assert.equal(await matmul.locator(".step").textContent(), `4.4× slower at ${short(GUILTY)} ${ODD_SUBJECT}`);
        const [low, high] = [await drawnHeight(matmul, "line", 1, 10), await drawnHeight(matmul, "line", 8, 10)];
        assert.ok(high / low > 4 && high / low < 5.2, `drawn at ${low} and ${high}`);
        for (let number = 0; number < 10; number++)
          assert.ok((await hover(matmul, number, 10)).startsWith(short(number)));
        assert.match(await hover(matmul, 0, 10), /Change number 0.*2\.00 ms 1\.92 ms to 2\.14 ms in 3 samples/);
      }));

    test(`${way}: odd names stay text, and inline script is forbidden`, () =>
      visit(full.bases[way], "", async (page) => {
        assert.ok((await hover(await card(page, ODD_CASE), GUILTY, 10)).includes(ODD_SUBJECT));
        assert.equal(await page.locator("main img, article b, header i").count(), 0);
        await page.getByLabel("Machine").selectOption(ODD_MACHINE);
        await card(page, "tvm/conv");
        await page.reload();
        await card(page, "tvm/conv");
        page.removeAllListeners("console");
        await assert.rejects(page.addScriptTag({ content: "document.title = 'ran'" }));
        assert.equal(await page.title(), "Plumbline");
      }));

    test(`${way}: an empty store says what to do`, () =>
      visit(empty.bases[way], "", (page) => page.getByText("bench-run history").waitFor()));
  }

  test("failed, repeated, dirty and loose runs are told apart", () =>
    visit(full.bases.collector, "", async (page) => {
      const add = await card(page, "tvm/add/n=1024");
      const crash = await hover(add, 3, 12);
      assert.match(crash, /crashed.*killed by <SIGSEGV>/);
      assert.doesNotMatch(crash, /\d n?s/);
      assert.ok((await drawnHeight(add, "bad", 3, 12)) > 1);
      assert.equal(await drawnHeight(add, "bad", 2, 12), null);
      assert.match(await hover(add, 5, 12), /90\.8 ns.*97\.0 ns/);
      assert.match(await hover(add, 8, 12), new RegExp(`^Uncommitted edits on top of${short(7)}.*30\\.0 ns`));
      assert.match(await hover(add, 11, 12), /^Outside a repository70\.0 ns/);
      assert.equal(await add.locator(".remarks").textContent(), `crashed at ${short(3)} Change number 3`);
      assert.match(await (await card(page, "tvm/never")).locator(".failure").textContent(), /^wrong at .*8 failures/);
    }));

  test("a step over unmeasured commits names both ends", () =>
    visit(full.bases.collector, `#${new URLSearchParams({ machine: ODD_MACHINE })}`, async (page) => {
      const step = await (await card(page, "tvm/conv")).locator(".step").textContent();
      assert.equal(step, `3.0× slower than ${short(2)} at ${short(8)} Change number 8`);
    }));

  test("each metric has its own unit and direction, and units are not mixed", () =>
    visit(full.bases.collector, "", async (page) => {
      await page.getByLabel("Metric").selectOption("gflops");
      await page.getByText("2 of 4 cases").waitFor();
      const matmul = await card(page, "tvm/matmul/n=256");
      assert.equal(await matmul.locator(".step .bad").textContent(), "4.4× lower ");
      assert.match(await hover(matmul, 0, 10), /16\.8 GFLOP\/s/);
      await page.getByLabel("Metric").selectOption("size");
      const remarks = await (await card(page, ODD_CASE)).locator(".remarks").textContent();
      assert.equal(remarks, "Not drawn: 2 results with another unit or direction.");
    }));

  test("of a thousand cases, only those in sight are loaded and drawn", () =>
    visit(full.bases.collector, "#project=wide", async (page, requests) => {
      const first = await card(page, "many/copy/n=0");
      assert.equal(await page.locator("article").count(), 1000);
      await page.locator("article").last().scrollIntoViewIfNeeded();
      assert.match(await (await card(page, "many/copy/n=999")).locator(".newest").textContent(), /1\.00 ms/);
      await first.locator("canvas").waitFor({ state: "detached" });
      assert.ok(requests.filter((url) => url.includes("/cases/")).length < 50);
      await page.getByLabel("Filter").fill("COPY n=77");
      await page.getByText("11 of 1,000 cases").waitFor();
      await page.getByLabel("Filter").fill("absent");
      await page.getByText("No case matches").waitFor();
    }));

  test("charts follow the colour scheme and fit a phone", () =>
    visit(full.bases.collector, "#filter=matmul", async (page) => {
      const light = await (await card(page, "tvm/matmul/n=256")).elementHandle();
      await page.emulateMedia({ colorScheme: "dark" });
      await light.waitForElementState("hidden");
      assert.ok(await drawnHeight(await card(page, "tvm/matmul/n=256"), "line", 8, 10));
      await page.setViewportSize({ width: 360, height: 700 });
      await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    }));

  test("a data file that cannot be loaded is reported", () =>
    visit(full.bases.collector, "", async (page) => {
      await card(page, "tvm/never");
      page.removeAllListeners("console");
      await page.route("**/cases/*", (route) => route.abort());
      await page.reload();
      assert.match(await page.getByRole("alert").first().textContent(), /^Cannot load data\/cases\//);
    }));
});
