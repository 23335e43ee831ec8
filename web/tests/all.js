// All tests in one process, so that they share a browser and the stores. Each file also runs by itself.

import { readdirSync } from "node:fs";

const names = readdirSync(new URL(".", import.meta.url)).filter((name) => name.endsWith(".test.js"));
await Promise.all(names.map((name) => import(`./${name}`)));
