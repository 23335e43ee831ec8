"""Who may read and write."""

import base64
import json

from tracking import Collector, bearer, exported, make_run, report, status_from


def basic(password):
    return {"Authorization": "Basic " + base64.b64encode(f"anyone:{password}".encode()).decode()}


def test_no_route_writes_without_the_right_token(collector):
    collector.put(make_run("kept"))
    reader = report(collector.data, "token", "add", "--read-only").stdout.strip()
    stranger = report(collector.data, "token", "add", "lab-3").stdout.strip()
    unknown = [{}, bearer(""), bearer("wrong"), bearer(f"{collector.token}0"), basic(collector.token)]
    unknown += [{"Authorization": collector.token}, {"Cookie": f"token={collector.token}"}]
    for path, body, allowed in [
        ("/api/v1/runs/run-1", make_run(), "PUT"),
        ("/api/v1/triage", {"type": "withdraw", "run": "kept"}, "POST"),
        ("/api/v1/health", make_run(), None),
        ("/data/index.js", make_run(), None),
    ]:
        for method in ["PUT", "POST", "PATCH", "DELETE", "OPTIONS"]:
            for headers in [*unknown, bearer(reader), bearer(stranger)]:
                reply = collector.exchange(method, path, json.dumps(body), headers)
                assert reply.status == (405 if method != allowed else 401 if headers in unknown else 403)
                assert "Basic" not in reply.headers.get("WWW-Authenticate", "")
                assert "Access-Control-Allow-Origin" not in reply.headers
    assert exported(collector.data) == [{"type": "run", **make_run("kept")}]


def test_a_private_collector_shows_only_its_health_without_a_token(tmp_path):
    with Collector(tmp_path, "--private") as collector:
        reader = report(tmp_path, "token", "add", "--read-only").stdout.strip()
        for path in ["/", "/data/index.js", "/feed.xml", "/nothing"]:
            for headers in [{}, basic(""), basic("wrong"), bearer("wrong"), {"Authorization": "Basic !"}]:
                reply = collector.exchange("GET", path, None, headers)
                assert reply.status == 401 and reply.headers["WWW-Authenticate"].startswith("Basic ")
            for headers in [basic(reader), bearer(reader), basic(collector.token)]:
                assert collector.request("GET", path, None, headers)[0] == (404 if path == "/nothing" else 200)
        assert collector.request("GET", "/api/v1/health") == (200, b'{"status":"ok"}\n')
        report(tmp_path, "token", "revoke", reader)
        assert collector.request("GET", "/", None, basic(reader))[0] == 401


def test_tokens_are_listed_and_revoked_even_in_the_middle_of_an_upload(collector):
    report(collector.data, "token", "add", "--read-only", "--note", "the team")
    writer, reader = (line.split("  ") for line in report(collector.data, "token", "list").stdout.splitlines())
    assert (writer[2:], reader[2:]) == (["writes as lab-1, lab-2"], ["read-only", "# the team"])
    assert writer[0] not in collector.token
    assert "none was revoked" in report(collector.data, "token", "revoke", writer[0], reader[0][:4], status=2).stderr
    body = json.dumps(make_run()).encode()
    client, status = collector.begin_put("run-1", len(body))
    with client:
        assert status == 100
        assert report(collector.data, "token", "revoke", writer[0]).stdout == f"Revoked {writer[0]}\n"
        client.sendall(body)
        assert status_from(client) == 401
    assert exported(collector.data) == []
    assert report(collector.data, "token", "list").stdout == "  ".join(reader) + "\n"
