"""A throwaway copy of this system with its own systemd, network and users, in which the checkout is gone."""

import contextlib
import os
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
NAMESPACES = ["--mount", "--pid", "--net", "--uts", "--ipc"]
USER = "tester"


def output_of(*command, status=0, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == status, f"{command}:\n{result.stdout}{result.stderr}"
    return result.stdout


def wait_for(condition, explain=str):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.05)
    return result


class Guest:
    def __init__(self, pid, shared):
        self.enter = ["nsenter", f"--target={pid}", *NAMESPACES]
        self.shared = shared
        self.path = "/usr/bin:/bin"

    def root(self, script, status=0):
        environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/root"}
        return output_of(*self.enter, "bash", "-euc", script, status=status, env=environment, stdin=subprocess.DEVNULL)

    def user(self, script, status=0):
        become = ["setpriv", f"--reuid={USER}", "--regid=users", "--clear-groups", "env", f"--chdir=/home/{USER}"]
        environment = {"PATH": self.path, "HOME": f"/home/{USER}"}
        command = [*self.enter, *become, "bash", "-euc", script]
        return output_of(*command, status=status, env=environment, stdin=subprocess.DEVNULL)

    def property(self, unit, name):
        return self.root(f"systemctl show --value --property {name} {unit}").strip()

    def journal(self):
        return self.root("journalctl --no-pager --lines 100")

    def listening(self):
        tables = self.root("cat /proc/net/tcp*").splitlines()
        return [int(row[1].rpartition(":")[2], 16) for row in map(str.split, tables) if row[3] == "0A"]


def own_cgroup():
    mounts = [line.split() for line in Path("/proc/mounts").read_text().splitlines()]
    top = next((Path(row[1]) for row in mounts if row[2] == "cgroup2" and os.access(row[1], os.W_OK)), None)
    if not top or subprocess.run(["unshare", *NAMESPACES, "--fork", "true"], capture_output=True).returncode:
        pytest.skip("needs root, with the right to make namespaces and a cgroup")
    return top / Path("/proc/self/cgroup").read_text().partition("0::/")[2].strip()


@contextlib.contextmanager
def booted(folder):
    cgroup = own_cgroup() / f"plumbline-test-{os.getpid()}-{folder.name}"
    for made in (folder / "memory", folder / "shared", cgroup):
        made.mkdir()
    join = ["sh", "-c", 'echo $$ >"$0/cgroup.procs" && exec "$@"', cgroup]
    unshare = ["setpriv", "--pdeathsig=KILL", "unshare", *NAMESPACES, "--cgroup", "--kill-child"]
    command = [*join, *unshare, Path(__file__).with_name("boot"), folder, ROOT]
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)

    def systemd():
        assert process.poll() is None, "the guest did not boot"
        for pid in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split():
            if (
                Path(f"/proc/{pid}/comm").read_text() == "systemd\n"
                and Path(f"/proc/{pid}/root/run/systemd/private").exists()
            ):
                return pid
        return None

    try:
        guest = Guest(wait_for(systemd), folder / "shared")
        guest.root(f"systemctl start multi-user.target; useradd --create-home --skel /mnt --gid users {USER}")
        yield guest
    finally:
        process.kill()
        process.wait()
        wait_for(lambda: "populated 0" in (cgroup / "cgroup.events").read_text())
        for path, _, _ in os.walk(cgroup, topdown=False):
            os.rmdir(path)
