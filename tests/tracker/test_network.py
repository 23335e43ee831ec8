"""TLS, the nginx example and proxies, with the real nginx and tinyproxy."""

import base64
import os
import shutil
import socket
import ssl
import subprocess
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest
from tracking import ROOT, Collector, eventually, exported, make_run, report, reserved_port


@pytest.fixture(scope="module")
def pki(tmp_path_factory):
    """A private authority, ca.pem, and from it cert.pem and cert.key for 127.0.0.1."""
    folder = tmp_path_factory.mktemp("pki")
    signed = "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    for name, more in [("ca", ""), ("cert", signed)]:
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        command += f" -subj /CN={name} -out {name}.pem -keyout {name}.key {more}"
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


def tls(pki, key="cert.key"):
    return "--tls-cert", pki / "cert.pem", "--tls-key", pki / key


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(port, program, *words):
    path = shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin")
    if not path:
        pytest.skip(f"{program} is not installed")
    with subprocess.Popen([path, *words]) as process:
        try:
            eventually(lambda: process.poll() is not None or is_listening(port))
            assert process.returncode is None
            yield
        finally:
            process.terminate()


def browse(url, pki, password):
    """The status, and the URL after redirects."""
    context = ssl.create_default_context(cafile=pki / "ca.pem")
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context))
    credentials = base64.b64encode(f":{password}".encode()).decode()
    try:
        with opener.open(urllib.request.Request(url, headers={"Authorization": f"Basic {credentials}"})) as reply:
            return reply.status, reply.url
    except urllib.error.HTTPError as error:
        return error.code, url


def test_tls_is_trusted_only_by_way_of_its_authority(tmp_path, pki, spool):
    with Collector(tmp_path / "collected", *tls(pki)) as collector:
        assert collector.url.startswith("https://") and browse(collector.url, pki, "")[0] == 200
        spool.add(make_run("a"))
        for url, variables in [
            (collector.url, {}),
            (collector.url, {"CURL_CA_BUNDLE": tmp_path / "missing.pem"}),
            (collector.url.replace("127.0.0.1", "localhost"), {"CURL_CA_BUNDLE": pki / "ca.pem"}),
        ]:
            status, errors = spool.flush(url, collector.token, "1h", **variables)
            assert status == 2 and "CURL_CA_BUNDLE" in errors and spool.ids() == ["a"]
        for name in ["CURL_CA_BUNDLE", "SSL_CERT_FILE"]:
            spool.add(make_run(name))
            assert spool.flush(collector.url, collector.token, "60s", **{name: pki / "ca.pem"})[0] == 0
    assert len(exported(collector.data)) == 3
    mismatched = report(tmp_path, "serve", "--listen", "127.0.0.1:0", *tls(pki, "ca.key"), status=2)
    assert "the key must be the certificate's" in mismatched.stderr


@pytest.mark.parametrize("secure", [False, True])
def test_uploads_go_through_a_proxy_with_a_password(tmp_path, pki, spool, secure):
    with Collector(tmp_path / "collected", *(tls(pki) if secure else ())) as collector, reserved_port() as port:
        (tmp_path / "proxy.conf").write_text(
            f"Port {port}\nListen 127.0.0.1\nBasicAuth lab sesame\nLogLevel Critical\n"
        )

        def flush(user, **variables):
            variables["https_proxy" if secure else "http_proxy"] = f"http://{user}127.0.0.1:{port}"
            return spool.flush(collector.url, collector.token, "60s", CURL_CA_BUNDLE=pki / "ca.pem", **variables)

        with serving(port, "tinyproxy", "-d", "-c", tmp_path / "proxy.conf"):
            spool.add(make_run("a"), make_run("b", padding="x" * (2 << 20)))
            status, errors = flush("")
            assert status == 2 and "the proxy" in errors and spool.ids() == ["a", "b"]
            assert flush("lab:sesame@")[0] == 0
        spool.add(make_run("c"))
        assert flush("", no_proxy="127.0.0.1")[0] == 0
    assert len(exported(collector.data)) == 3


@pytest.mark.parametrize("prefix", ["/bench", ""])
def test_the_nginx_example(tmp_path, pki, spool, prefix):
    with Collector(tmp_path / "collected", "--private") as collector, reserved_port() as port:
        example = (ROOT / "examples/nginx/plumbline.conf").read_text()
        for old, new in [
            ("listen 443", f"listen 127.0.0.1:{port}"),
            ("127.0.0.1:8080", collector.address),
            ("/etc/ssl/certs/bench.example.org", f"{pki}/cert"),
            ("/etc/ssl/private/bench.example.org", f"{pki}/cert"),
            ("location /bench/", f"location {prefix}/"),
        ]:
            assert old in example
            example = example.replace(old, new)
        paths = "".join(f"{kind}_temp_path temp;" for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"])
        alone = "daemon off; master_process off; pid nginx.pid; events {}"
        (tmp_path / "nginx.conf").write_text(f"{alone} http {{ access_log off; {paths}\n{example} }}")
        url = f"https://127.0.0.1:{port}{prefix}"
        with serving(port, "nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"):
            spool.add(make_run("a", padding="x" * (2 << 20)), make_run("b", "stranger"), make_run("c"))
            status, errors = spool.flush(url, "wrong", "60s", CURL_CA_BUNDLE=pki / "ca.pem")
            assert status == 2 and "check BENCH_TOKEN" in errors
            status, errors = spool.flush(url, collector.token, "60s", CURL_CA_BUNDLE=pki / "ca.pem")
            assert status == 2 and "stranger" in errors and spool.ids() == ["b"]
            assert browse(url, pki, collector.token) == (200, f"{url}/" if prefix else url)
            for path in ["/data/index.js", "/feed.xml"]:
                assert [browse(url + path, pki, token)[0] for token in ("wrong", collector.token)] == [401, 200]
    assert len(exported(collector.data)) == 2
