// The real bench-report, a browser, and the three ways of hosting the view.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { MACHINES } from "./runs.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PROGRAM = resolve(ROOT, process.env.PLUMBLINE_BIN ?? "build/bin", "bench-report");
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

export function launchBrowser() {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"];
  return chromium.launch({ executablePath, args });
}

async function startCollector(data) {
  const child = spawn(PROGRAM, ["serve", "--data", data, "--listen", "127.0.0.1:0"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  for await (const line of createInterface(child.stdout)) return { child, url: `${line.match(/http\S+/)[0]}/` };
  throw new Error("the collector did not start");
}

async function startFileHost(folder) {
  const server = createServer((request, response) => {
    const path = join(folder, request.url.replace(/\/$/, "/index.html"));
    readFile(path).then(
      (content) => response.writeHead(200, { "Content-Type": TYPES[extname(path)] }).end(content),
      () => response.writeHead(404).end(),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

/** Uploads the runs to a new collector and writes its site. `bases` has the folder's URL for each way of hosting. */
export async function host(runs) {
  const folder = await mkdtemp(join(tmpdir(), "plumbline-view-"));
  const [data, site] = [join(folder, "store"), join(folder, "team", "bench")];
  const report = (...words) => execFileSync(PROGRAM, [...words, "--data", data], { encoding: "utf8" }).trim();
  const headers = { Authorization: `Bearer ${report("token", "add", ...MACHINES)}` };
  const collector = await startCollector(data);
  const files = await startFileHost(folder);
  async function close() {
    files.closeAllConnections();
    files.close();
    collector.child.kill();
    const [status] = await once(collector.child, "exit");
    await rm(folder, { recursive: true });
    assert.equal(status, 0);
  }
  try {
    for (const run of runs) {
      const reply = await fetch(`${collector.url}api/v1/runs/${run.id}`, {
        method: "PUT",
        headers,
        body: JSON.stringify(run),
      });
      assert.equal(reply.status, 201, await reply.text());
    }
    report("site", site);
  } catch (error) {
    await close();
    throw error;
  }
  const bases = {
    collector: collector.url,
    "file host": `http://127.0.0.1:${files.address().port}/team/bench/`,
    disk: `${pathToFileURL(site)}/`,
  };
  return { bases, close };
}
