"""OpenSSH's server on a host of the tests', and a client's configuration for it."""

import shutil
import subprocess

from namespaces import PATH
from running import wait_until, write


def start_sshd(host, folder, name, address, profile=""):
    """Adds the host to folder/config. Its user is root, with a home of its own whose scripts print."""
    config = folder / "config"
    if not config.exists():
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key"], check=True)
        client = (
            f"IdentityFile {folder}/key\nIdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile {folder}/known\n"
        )
        write(folder, {"config": client, "known": f"* {(folder / 'key.pub').read_text()}"})
    config.write_text(f"{config.read_text()}Host {name}\nHostName {address}\n")
    settings = f"""ListenAddress {address}
HostKey {folder}/key
AuthorizedKeysFile {folder}/key.pub
PidFile none
StrictModes no
UsePAM no
PermitRootLogin prohibit-password
KexAlgorithms curve25519-sha256
SetEnv HOME={folder}/home-{name}
"""
    write(folder / f"home-{name}", {".bashrc": "printf 'Welcome, with no newline'", ".profile": profile})
    write(folder, {f"{name}.conf": settings})
    host.run("mkdir", "/run/sshd")
    log = folder / f"{name}.log"
    host.start(shutil.which("sshd", path=PATH), "-D", "-e", "-f", folder / f"{name}.conf", log=log)
    wait_until(lambda: "listening" in log.read_text())
