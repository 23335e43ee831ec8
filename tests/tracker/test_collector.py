import gzip
import json
import re
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from tracking import Collector, exported, make_run, report


def test_a_repeat_is_harmless_and_other_content_conflicts(collector):
    run = make_run()
    assert collector.put(run) == (201, {"id": "run-1", "stored": "added"})
    respelled = json.dumps(run, indent=2, sort_keys=True)
    assert collector.put_text("run-1", respelled) == (200, {"id": "run-1", "stored": "repeat"})
    assert collector.put(make_run(seconds=1.0))[0] == 409
    assert exported(collector.data) == [{"type": "run", **run}]


def test_export_keeps_every_field_and_digit_and_can_be_uploaded_again(collector, tmp_path):
    run = make_run(seconds=0.1 + 0.2, future={"lines": "a\r\nb ✂"})
    text = "\ufeff" + json.dumps(run, indent=1, ensure_ascii=False).replace("\n", "\r\n")
    assert collector.put_text("run-1", text.encode())[0] == 201
    [line] = exported(collector.data)
    assert line == {"type": "run", **run}
    assert collector.put(line)[0] == 200
    with Collector(tmp_path / "second") as second:
        assert second.put(line)[0] == 201
        assert report(second.data, "export").stdout.count('"type"') == 1


def test_a_token_writes_only_as_its_machines_and_is_not_kept(collector):
    assert collector.put(make_run("a", "lab-2"))[0] == 201
    status, answer = collector.put(make_run("b", "lab-3"))
    assert status == 403 and "lab-3" in answer["error"]
    token = report(collector.data, "token", "add", "lab-3").stdout.strip()
    assert collector.put(make_run("b", "lab-3"), {"Authorization": f"Bearer {token}"})[0] == 201
    assert not any(token.encode() in file.read_bytes() for file in collector.data.iterdir())


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("", "run file:1:0"),
        ("[" * 100_000, "depth"),
        (json.dumps(make_run("another")), "the URL names another"),
        (json.dumps(make_run(format=2)), "newer"),
        (json.dumps(make_run(seconds=-1)), "cases[0].metrics.time.value"),
    ],
    ids=["empty", "deep", "id", "format", "field"],
)
def test_a_bad_run_is_refused_with_its_cause(collector, body, cause):
    status, answer = collector.put_text("run-1", body)
    assert status == 400 and cause in answer["error"]
    assert exported(collector.data) == []


def test_only_the_site_is_served(collector):
    assert collector.request("GET", "/")[0] == 200
    assert collector.request("HEAD", "/data/index.js") == (200, b"")
    store = collector.data / "store.sqlite"
    for path in [
        *("/store.sqlite", "/../collected/store.sqlite", "/data/../store.sqlite", "/data/%2e%2e/store.sqlite"),
        *(str(store), f"/{store}", "store.sqlite", "/index.html%00", "/data/cases/.js", "/data/", "/api/v1/health/x"),
    ]:
        assert collector.request("GET", path)[0] == 404, path
    assert collector.request("PUT", "/index.html", "x")[0] == 405
    assert collector.request("DELETE", "/api/v1/runs/run-1")[0] == 405


def test_files_are_compressed_and_validated_and_shut_to_other_sites(collector):
    for number in range(20):
        collector.put(make_run(f"run-{number}", project=f"project {number}"))
    plain = collector.exchange("GET", "/data/index.js", None, {"Accept-Encoding": "br, gzip;q=0"})
    packed = collector.exchange("GET", "/data/index.js", None, {"Accept-Encoding": "gzip, br;q=0"})
    assert packed.headers["Content-Encoding"] == "gzip" and gzip.decompress(packed.body) == plain.body
    assert plain.headers["Cross-Origin-Resource-Policy"] == "same-origin"
    assert "frame-ancestors 'none'" in plain.headers["Content-Security-Policy"]
    known = {"If-None-Match": plain.headers["ETag"]}
    assert collector.request("GET", "/data/index.js", None, known) == (304, b"")
    collector.put(make_run("new", project="new"))
    assert collector.request("GET", "/data/index.js", None, known)[0] == 200


def test_a_file_that_was_served_before_follows_every_writer(collector):
    def machines(path):
        first, again = collector.request("GET", path), collector.request("GET", path)
        assert first == again and first[0] == 200
        return re.findall(rb"lab-\d", first[1])

    assert collector.put(make_run("a"))[0] == 201
    path = "/" + collector.data_file("data/index.js")["projects"][0]["machines"]
    assert set(machines(path)) == {b"lab-1"}
    assert collector.put(make_run("b", "lab-2"))[0] == 201
    assert set(machines(path)) == {b"lab-1", b"lab-2"}
    report(collector.data, "triage", "withdraw", "a")
    assert set(machines(path)) == {b"lab-2"}


def test_what_was_acknowledged_survives_a_kill(collector):
    assert collector.put(make_run())[0] == 201
    collector.process.kill()
    collector.process.wait()
    assert len(exported(collector.data)) == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_it_cleanly(collector, number):
    collector.process.send_signal(number)
    assert collector.process.wait(60) == 0
    assert not (collector.data / "store.sqlite-wal").exists()


def test_two_collectors_on_one_store_keep_each_run_once(collector):
    with Collector(collector.data) as second, ThreadPoolExecutor(8) as pool:
        jobs = [pool.submit(each.put, make_run(f"run-{n}")) for n in range(20) for each in (collector, second)]
        assert sorted(job.result()[0] for job in jobs) == [200] * 20 + [201] * 20
    assert len(exported(collector.data)) == 20


def test_many_processes_can_make_the_store_at_once(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        tokens = set(pool.map(lambda _: report(tmp_path / "new", "token", "add", "m").stdout, range(8)))
    assert len(tokens) == 8


def test_a_newer_or_damaged_store_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "store.sqlite"
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 999")
    assert "newer Plumbline" in report(tmp_path, "export", status=2).stderr
    path.write_text("notes " * 100)
    assert "not a database" in report(tmp_path, "export", status=3).stderr
    assert path.read_text() == "notes " * 100


def test_bad_usage_says_what_is_wrong(collector):
    for address in ["8080", "127.0.0.1:", "127.0.0.1:70000"]:
        assert "HOST:PORT" in report(collector.data, "serve", "--listen", address, status=2).stderr
    assert "in use" in report(collector.data, "serve", "--listen", collector.address, status=3).stderr
    for words, message in [
        ("serve --memory 1MB", "16MB or more"),
        ("serve --memory lots", "not a size"),
        ("serve --tls-key key.pem", "go together"),
        ("token ad m", "unknown action"),
        ("token add ", "is empty"),
        ("token add", "name the machines"),
        ("token add m --read-only", "no machines"),
        ("token revoke", "name the tokens"),
    ]:
        assert message in report(collector.data, *words.split(" "), status=2).stderr
