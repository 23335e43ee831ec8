import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

export function launchBrowser() {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"];
  return chromium.launch({ executablePath, args });
}

/** Waits until the page has drawn what its URL names. */
export async function drawn(page) {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await page.waitForSelector("main:not([aria-busy]) h1");
}
