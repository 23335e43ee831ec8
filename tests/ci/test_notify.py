"""The feed and the webhook."""

import json
import threading
import urllib.request
from contextlib import contextmanager
from xml.etree import ElementTree

from forge import Store, run_at, serving
from running import PATIENCE, wait_until

ATOM = {"": "http://www.w3.org/2005/Atom"}
SUBJECT = "Tile <b>loops</b> & `tell` <!channel>"
fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open


def commit(i):
    return f"{i + 1:02x}" * 20


def measured(i, ratio):
    """Commit i, at which two cases change by this ratio against the commit before."""
    time = {"value": 1e-3 * 2**i, "unit": "s", "better": "lower"}
    cases = [{"id": f"s/{name}", "status": "ok", "metrics": {"time": time}} for name in "fg"]
    for case in cases if i else []:
        case["comparison"] = {
            "metric": "time",
            "verdict": "slower",
            "ratio": ratio,
            "low": ratio - 0.01,
            "high": ratio + 0.01,
            "confidence": 0.99,
            "threshold": 0.005,
            "pairs": 8,
            "base": {"commit": commit(i - 1)},
            "change": {"kind": "step", "from": commit(i - 1)},
        }
    run = run_at(commit(i), i and commit(i - 1), *cases, subject=SUBJECT)
    return {**run, "project": "a&b", "started": f"2026-01-{i + 1:02}T00:00:00Z"}


@contextmanager
def collector(store, *words):
    with store.start("serve", "--listen", "127.0.0.1:0", *words) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()
            _, log = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0 and "SECRET" not in log, log


def test_the_feed_has_an_entry_for_each_group_wherever_it_is_served(tmp_path):
    runs = [measured(i, 2) for i in range(3)]
    Store(tmp_path / "one").add(*runs).run("site", "public")
    text = (tmp_path / "public/feed.xml").read_bytes()
    feed = ElementTree.fromstring(text)
    newer, older = feed.findall("entry", ATOM)
    assert feed.findtext("updated", "", ATOM) == newer.findtext("updated", "", ATOM) == "2026-01-03T00:00:00Z"
    assert newer.findtext("id", "", ATOM) != older.findtext("id", "", ATOM)
    assert older.findtext("title", "", ATOM).endswith(f", and 1 more, at {commit(1)[:12]} ({SUBJECT})")
    assert older.find("link", ATOM).get("href") == "index.html#project=a%26b&machine=lab-1"
    assert [item.text[:13] for item in older.findall(".//{*}li")] == ["s/f on lab-1:", "s/g on lab-1:"]
    with collector(Store(tmp_path / "two").add(*reversed(runs))) as url, fetch(f"{url}/feed.xml") as reply:
        assert reply.read() == text and reply.headers.get_content_type() == "application/atom+xml"


def test_the_webhook_tells_each_change_once_whatever_fails(tmp_path):
    store = Store(tmp_path / "store").add(measured(0, 1), measured(1, 2))
    token = store.run("token", "add", "lab-1").stdout.strip()
    tried, taken, refusals, awake = [], [], {commit(2): 503}, threading.Event()

    def receive(request, body):
        message = json.loads(body)
        tried.append(message)
        awake.wait(PATIENCE)
        status = refusals.get(message["changes"][0]["commit"], 204)
        if status == 204 and request.path == "/hook?key=SECRET":
            taken.append(message)
        return status, {}, b""

    def upload(url, run):
        headers = {"Authorization": f"Bearer {token}"}
        request = urllib.request.Request(f"{url}/api/v1/runs/{run['id']}", json.dumps(run).encode(), headers)
        request.method = "PUT"
        fetch(request, timeout=PATIENCE).close()

    with serving(receive) as receiver:
        hook = ["--webhook", f"{receiver}/hook?key=SECRET"]
        with collector(store, *hook) as url:
            upload(url, measured(2, 2))
            wait_until(lambda: tried)
            upload(url, measured(3, 2))  # while the receiver hangs
            assert "another process" in store.run("serve", "--listen", "127.0.0.1:0", *hook, status=3).stderr
            awake.set()
        assert not taken

        refusals[commit(2)] = 500
        with collector(store, *hook) as url:
            wait_until(lambda: taken)
            refusals.clear()
            upload(url, measured(3, 2))
            store.add(measured(4, 2))
            wait_until(lambda: len(taken) == 3)

    told = [(change["commit"], change["case"]) for message in taken for change in message["changes"]]
    assert told == [(commit(i), case) for i in (3, 2, 4) for case in ("s/f", "s/g")]
    assert len({message["id"] for message in tried}) == 3
    assert "`Tile &lt;b&gt;loops&lt;/b&gt; &amp; 'tell' &lt;!channel&gt;`" in taken[0]["text"]
    assert "not an http" in store.run("serve", "--listen", "127.0.0.1:0", "--webhook", "ftp://x", status=2).stderr


def test_notices_lead_with_the_cause_and_leave_out_changes_of_layout(tmp_path):
    text = f"The added time is in <!channel>{'_long' * 90}. It now works on 1 float at a time."
    runs, taken = [measured(i, 2) for i in range(3)], []
    for moved, slowed in zip(runs[1]["cases"], runs[2]["cases"], strict=True):
        moved["comparison"]["layout_only"] = True
        slowed["comparison"]["explanation"] = {"cause": "vector-width", "function": "f", "text": text, "loops": [1]}
    store = Store(tmp_path / "store").add(runs[0])

    def receive(_, body):
        taken.append(json.loads(body))
        return 204, {}, b""

    with serving(receive) as receiver, collector(store, "--webhook", receiver) as url:
        store.add(*runs[1:])
        wait_until(lambda: taken)
        with fetch(f"{url}/feed.xml") as reply:
            (entry,) = ElementTree.fromstring(reply.read()).findall("entry", ATOM)
    assert f"slower; {text}" in entry.find(".//{*}li").text
    (message,) = taken
    assert text.replace("<", "&lt;").replace(">", "&gt;") in message["text"]
    assert message["changes"][0]["explanation"] == {"cause": "vector-width", "function": "f", "text": text}
