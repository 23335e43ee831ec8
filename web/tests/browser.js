import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

// Chromium draws its own toolbar as a web page, which doubles the cost of a tab. This list replaces Playwright's, so it
// also has what would reach for the network.
const UNWANTED = [
  "InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI",
  "SpareRendererForSitePerProcess,PaintHolding,HttpsUpgrades,MediaRouter,DialMediaRouteProvider,OptimizationHints,Translate",
];

export function launchBrowser() {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"];
  return chromium.launch({ executablePath, args: [...args, `--disable-features=${UNWANTED}`] });
}

/** Waits until the page has drawn what its URL names. */
export async function drawn(page) {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await page.waitForSelector("main:not([aria-busy]) h1");
}
