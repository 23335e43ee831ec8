import type { Index } from "../data";
import { div, element } from "../dom";
import type { View } from "../page";
import { command } from "../ui/copy";
import { pageHead, section } from "../ui/parts";

function uploading(): HTMLElement {
  const url = new URL(".", location.href);
  const upload = `bench-run history HEAD~10..HEAD my-suite --upload ${url.origin}${url.pathname.replace(/\/$/, "")}`;
  return section(
    "Upload runs",
    element("p", {}, "Beside this collector's store, make a token for the machine that will measure:"),
    command("bench-report token add lab-1"),
    element("p", {}, "On that machine, with the token in BENCH_TOKEN, measure the last ten commits:"),
    command(upload),
  );
}

function measuring(): HTMLElement {
  return section(
    "Measure",
    element("p", {}, "In your repository, make a suite, measure the last ten commits, and write this site again:"),
    command("bench-run new c my-suite"),
    command("bench-run history HEAD~10..HEAD my-suite"),
    command("bench-report site public"),
  );
}

export function emptyStore(index: Index): View {
  const importing = section(
    "Or bring the results that you have",
    element("p", {}, "From Google Benchmark, hyperfine, LNT, Bencher or github-action-benchmark:"),
    command("bench-report import results.json"),
  );
  return {
    title: "No runs yet",
    head: pageHead("No runs yet", "Changes, charts and machines appear here once something has been measured."),
    content: div("prose", index.served ? uploading() : measuring(), importing),
  };
}
