"""The .deb and the installed tree, as root installs them and a user meets them, under a real systemd."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from commits import Upstream, runs_in, subjects_in
from guest import ROOT, booted, output_of, wait_for

COLLECTOR = "plumbline-collector.service"
JOB = "plumbline-follow@kernels.service"
AS_COLLECTOR = "runuser --user plumbline -- bench-report --data /var/lib/plumbline"
CHROMIUM = (
    "chromium --headless --no-sandbox --disable-gpu --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --virtual-time-budget=5000 --dump-dom"
)


@pytest.fixture(scope="module")
def deb(build, tmp_path_factory):
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("needs Debian or Ubuntu")
    folder = tmp_path_factory.mktemp("deb")
    output_of("cpack", "--config", build / "CPackConfig.cmake", "-B", folder, umask=0o077)
    return next(folder.glob("*.deb"))


def install(guest, deb):
    shutil.copyfile(deb, guest.shared / "plumbline.deb")
    guest.root("dpkg --install /mnt/plumbline.deb")


@pytest.fixture(scope="module")
def installed(deb, tmp_path_factory):
    """For the tests that change nothing outside the user's home."""
    with booted(tmp_path_factory.mktemp("installed")) as guest:
        install(guest, deb)
        yield guest


def configure(guest, **values):
    """Writes the files that docs/install.md shows, with some values replaced."""
    for path, text in re.findall(
        r"```ini\n# (/etc/plumbline/\S+)\n(.*?)```", (ROOT / "docs/install.md").read_text(), re.S
    ):
        for key, value in values.get(Path(path).stem, {}).items():
            text, count = re.subn(rf"^{key}=.*", f"{key}={value}", text, flags=re.M)
            assert count == 1, key
        # As an editor on Windows would save it.
        (guest.shared / "file").write_text(text, newline="\r\n")
        guest.root(f"install -m 600 /mnt/file {path}")


def start_collector(guest):
    guest.root(f"systemctl enable --now {COLLECTOR}")
    wait_for(guest.listening, guest.journal)


def make_run_upload_and_open(guest):
    assert guest.user(f"ls {ROOT} 2>/dev/null || true") == ""
    guest.user(
        """bench-run new c mine
        export BENCH_TOKEN=$(bench-report token add desk --data collector)
        coproc bench-report serve --data collector --listen 127.0.0.1:0 2>/dev/null
        trap 'kill $COPROC_PID; wait' EXIT
        url=$(grep --only-matching --max-count 1 'http://[0-9.:]*' <&"${COPROC[0]}")
        bench-run mine --time 20ms --machine desk --upload "$url"
        bench-run mine --time 20ms --machine desk --upload "$url" --engine gbench --filter '*=1024'
        """
        f'{CHROMIUM} "$url/#suite" >page.html'
    )
    first, second = runs_in(guest.user("bench-report export --data collector"))
    cases = first["cases"] + second["cases"]
    assert [(case["status"], case["checked"]) for case in cases] == [("ok", True)] * 3
    assert "saxpy" in guest.user("cat page.html")


def test_from_the_deb_a_user_makes_a_suite_runs_it_uploads_it_and_opens_the_site(installed):
    make_run_upload_and_open(installed)


def test_from_a_clone_a_user_does_the_same_in_a_tree_that_was_moved(guest, tree):
    shutil.copytree(tree, guest.shared / "tree", symlinks=True)
    guest.root("cp -a /mnt/tree '/opt/some where'")
    guest.path = f"/opt/some where/bin:{guest.path}"
    make_run_upload_and_open(guest)


@pytest.mark.generator("tvm")
def test_a_bundled_suite_names_its_installer_and_then_runs(installed):
    run = "bench-run /usr/share/plumbline/suites/tvm --filter tvm/add_plain/n=128 --time 20ms --data tvm --json -"
    (case,) = json.loads(installed.user(run))["cases"]
    assert case["status"] == "skipped"
    remedy = re.search(r"Run: (.*)", case["message"])[1]

    # The guest has no network, so the installer finds what ./check has installed with the same pins.
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    tvm = cache / "plumbline/generators/tvm"
    if not installed.root(f"ls '{tvm}' 2>/dev/null || true"):
        pytest.skip("the guest cannot see the generators")
    for folder in {*tvm.parents, *(tvm / "bin/python3").resolve().parents}:
        installed.root(f"chmod o+x '{folder}'")
    installed.user(f"mkdir -p .cache/plumbline/generators; ln -s '{tvm}' .cache/plumbline/generators; {remedy}")
    (case,) = json.loads(installed.user(run))["cases"]
    assert (case["status"], case["checked"]) == ("ok", True)


def test_installing_starts_nothing_and_systemd_accepts_the_units(installed):
    assert installed.root("systemctl list-units --plain --no-legend 'plumbline*'") == ""
    states = installed.root("systemctl list-unit-files --no-legend 'plumbline*'").splitlines()
    assert len(states) == 5 and {line.split()[1] for line in states} == {"disabled", "static"}
    units = " ".join(line.split()[0].replace("@", "@job") for line in states)
    assert installed.root(f"systemd-analyze verify {units} 2>&1") == ""
    installed.root(f"systemd-analyze security --threshold 20 {COLLECTOR} plumbline-backup.service")


def test_lintian_finds_no_error_and_no_warning(deb):
    output_of("lintian", "--allow-root", "--fail-on", "error,warning", deb)


def test_it_names_what_it_needs_and_credits_what_it_bundles(deb, build, installed):
    assert {"libcurl4", "libhwloc15", "libsqlite3-0"} <= set(
        output_of("dpkg-deb", "--field", deb, "Depends").replace("t64", "").split()
    )
    assert {"gcc", "git", "openssh-client"} <= set(
        re.split("[, \n]", output_of("dpkg-deb", "--field", deb, "Recommends"))
    )
    copyright = installed.user("cat /usr/share/doc/plumbline/copyright")
    bundled = json.loads((ROOT / "web/package.json").read_text())["dependencies"].keys() - {"esbuild"}
    for licence in [ROOT / "LICENSE", *(build / "web/node_modules" / name / "LICENSE" for name in bundled)]:
        for line in licence.read_text().partition("(c) ")[2].splitlines():
            assert line in copyright


def test_the_units_measure_collect_and_back_up_and_the_data_outlives_the_package(guest, deb):
    install(guest, deb)
    upstream = Upstream(guest.shared / "kernels")
    upstream.commit("a")
    token = guest.root(f"{AS_COLLECTOR} token add lab-1").strip()
    job = {
        "REPOSITORY": "/srv/kernels",
        "SUITES": "'\"the suite\"'",
        "OPTIONS": "--upload http://127.0.0.1:8081 --upload-wait 1ms --machine lab-1 --time 10ms",
        "BENCH_TOKEN": token,
    }
    configure(guest, kernels=job, collector={"OPTIONS": "--listen 127.0.0.1:8081"})

    def push():
        guest.root("rm -rf /srv/kernels; cp -a /mnt/kernels /srv; chown -R plumbline-runner /srv/kernels")

    def outcome():
        return guest.property(JOB, "Result"), guest.property(JOB, "ExecMainStatus")

    def collected():
        return subjects_in(guest.root(f"{AS_COLLECTOR} export"))

    # The timer fires at once, and the collector is down.
    push()
    guest.root("systemctl enable --now plumbline-follow@kernels.timer")
    wait_for(lambda: guest.property(JOB, "ActiveState") == "failed", guest.journal)
    assert outcome() == ("exit-code", "3"), guest.journal()
    assert guest.property("plumbline-follow@kernels.timer", "SubState") == "waiting"
    assert guest.root("stat --format %U /tmp/plumbline.lock") == "plumbline-runner\n"

    # A reload of systemd may fire it again, and the next run is to be ours.
    guest.root("systemctl stop plumbline-follow@kernels.timer")
    start_collector(guest)
    assert guest.listening() == [8081]
    upstream.commit("broken", code="#error\n")
    push()
    guest.root(f"systemctl start {JOB}")
    assert outcome() == ("success", "1"), guest.journal()
    assert collected() == ["a", "broken"]
    assert "Permission denied" in guest.root("runuser -u plumbline-runner ls /var/lib/plumbline 2>&1", status=2)

    killed = guest.property(COLLECTOR, "MainPID")
    guest.root(f"kill -KILL {killed}")
    wait_for(lambda: guest.property(COLLECTOR, "MainPID") not in ("0", killed) and guest.listening(), guest.journal)

    guest.root("systemctl enable --now plumbline-backup.timer; systemctl start plumbline-backup.service")
    restore = "mkdir /tmp/restored; cp /var/lib/plumbline-backup/???.sqlite /tmp/restored/store.sqlite"
    assert subjects_in(guest.root(f"{restore}; bench-report export --data /tmp/restored")) == ["a", "broken"]

    before = guest.property(COLLECTOR, "MainPID")
    install(guest, deb)
    assert guest.property(COLLECTOR, "MainPID") not in ("0", before)

    guest.root("systemctl start plumbline-follow@kernels.timer; dpkg --purge plumbline")
    assert guest.root("systemctl list-units --plain --no-legend --state active,failed 'plumbline*'") == ""
    assert guest.root("ls -d /usr/{bin/bench-r*,{lib,share}/plumbline} /etc/systemd/system/*/plumb* || true") == ""
    install(guest, deb)
    assert collected() == ["a", "broken"]
    assert guest.listening() == []
    guest.root("test -d /var/lib/plumbline-runner/jobs/kernels/.bench/anchors -a -f /etc/plumbline/jobs/kernels.env")


def make_server_package(folder, name):
    """As debhelper makes them: it enables its service and starts it."""
    files = {
        "DEBIAN/control": f"Package: {name}\nVersion: 1\nArchitecture: all\nMaintainer: Test\nDescription: test\n",
        "DEBIAN/postinst": f"#!/bin/sh\ndeb-systemd-helper enable {name}.service\nsystemctl daemon-reload\n"
        f"deb-systemd-invoke start {name}.service\n",
        f"usr/lib/systemd/system/{name}.service": "[Service]\nExecStart=sleep 1h\n"
        "[Install]\nWantedBy=multi-user.target\n",
    }
    for path, text in files.items():
        (folder / name / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / name / path).write_text(text)
    (folder / name / "DEBIAN/postinst").chmod(0o755)
    output_of("dpkg-deb", "--build", folder / name)


def test_the_servers_that_the_check_installs_stay_off_and_the_user_s_own_stay_on(guest):
    if not shutil.which("dpkg"):
        pytest.skip("needs Debian or Ubuntu")
    for name in ("nginx-own", "nginx-new"):
        make_server_package(guest.shared, name)
    shutil.copytree(ROOT / "scripts/lib", guest.shared / "lib")
    (guest.shared / "apt-get").write_text('#!/bin/sh\n[ "$1" = update ] || dpkg --install /mnt/nginx-new.deb\n')
    (guest.shared / "apt-get").chmod(0o755)
    guest.root(
        """printf '#!/bin/sh\\nexit 0\\n' | install /dev/fd/0 /usr/sbin/policy-rc.d
        dpkg --install /mnt/nginx-own.deb
        source /mnt/lib/packages.sh
        wanted() { echo nginx-own nginx-new; }
        PATH=/mnt:$PATH ensure_packages wanted"""
    )
    states = [
        guest.property(unit, key) for unit in ("nginx-own", "nginx-new") for key in ("ActiveState", "UnitFileState")
    ]
    assert states == ["active", "enabled", "inactive", "disabled"]
    assert guest.root("cat /usr/sbin/policy-rc.d*") == "#!/bin/sh\nexit 0\n"
