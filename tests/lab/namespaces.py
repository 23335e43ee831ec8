"""Hosts of the tests' own: network namespaces that reach nothing but each other, and leave no trace."""

import os
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from running import ENVIRONMENT, is_alive, wait_until

PATH = f"{ENVIRONMENT['PATH']}:/usr/sbin:/sbin"


def require(*programs):
    if os.geteuid() != 0:
        pytest.skip("network namespaces need root")
    if subprocess.run(["unshare", "--net", "--mount", "true"], capture_output=True, check=False).returncode:
        pytest.skip("this container may not make namespaces")
    missing = [program for program in ("ip", *programs) if not shutil.which(program, path=PATH)]
    assert not missing, f"{missing} not found; ./check installs them"


class Host:
    def __init__(self):
        self.env = {**ENVIRONMENT, "PATH": PATH}
        script = "ip link set lo up && mount -t tmpfs none /run && echo && exec sleep infinity"
        self.keeper = subprocess.Popen(
            ["unshare", "--net", "--mount", "sh", "-c", script], stdout=subprocess.PIPE, env=self.env
        )
        assert self.keeper.stdout.readline()
        self.keeper.stdout.close()
        self.network = os.readlink(f"/proc/{self.keeper.pid}/ns/net")
        self.daemons = [self.keeper]

    def words(self, *words, folder="/"):
        return ["nsenter", f"--target={self.keeper.pid}", "--net", "--mount", f"--wdns={folder}", *words]

    def run(self, *words):
        done = subprocess.run(self.words(*words), env=self.env, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def start(self, *words, log):
        with open(log, "ab") as output:
            self.daemons.append(
                subprocess.Popen(
                    self.words(*words), env=self.env, stdin=subprocess.DEVNULL, stdout=output, stderr=output
                )
            )
        return self.daemons[-1]

    def wire(self, other, number):
        """Joins the two by the cable wire<number>, with the addresses 192.0.2.<4 * number + 1> and the next."""
        name = f"wire{number}"
        self.run("ip", "link", "add", name, "type", "veth", "peer", "name", name, "netns", str(other.keeper.pid))
        for last, host in enumerate((self, other), 4 * number + 1):
            host.run("sh", "-c", f"ip address add 192.0.2.{last}/30 dev {name} && ip link set {name} up")
        return f"192.0.2.{4 * number + 2}"

    def processes(self):
        """Names by id, of all that runs here but what start() began. Only we have put anything in this namespace."""
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if os.readlink(folder / "ns/net") == self.network and is_alive(folder.name):
                    found[int(folder.name)] = (folder / "comm").read_text().strip()
        return {pid: name for pid, name in found.items() if pid not in [daemon.pid for daemon in self.daemons]}

    def await_quiet(self, but=()):
        wait_until(lambda: set(self.processes().values()) <= set(but))

    def close(self):
        for daemon in self.daemons[1:]:
            daemon.kill()
        for pid in self.processes():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.keeper.kill()
        for daemon in self.daemons:
            daemon.wait()
