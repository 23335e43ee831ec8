"""An interactive bash or zsh on a terminal, in which Tab is really pressed."""

import contextlib
import os
import pty
import re
import select
import subprocess

# Ctrl-T prints the line between marks, and clears it.
STARTUP = {
    "bash": r"""
        bind 'set show-all-if-ambiguous on'; bind 'set page-completions off'; bind 'set completion-query-items -1'
        bind -x '"\C-t": printf "\n<<%s>>\n" "$READLINE_LINE"; READLINE_LINE='
        for file in "$TREE"/share/bash-completion/completions/*; do source "$file"; done
    """,
    "zsh": r"""
        fpath=("$TREE"/share/zsh/site-functions $fpath)
        autoload compinit && compinit -u -D
        bindkey -e; unsetopt list_ambiguous always_last_prompt; LISTMAX=1000
        show() { zle -R; printf '\n<<%s>>\n' "$BUFFER"; BUFFER= }
        zle -N show; bindkey '^T' show
    """,
}


class Terminal:
    def __init__(self, descriptor):
        self.descriptor = descriptor

    def type(self, keys):
        """Gives the line afterwards, and all that was shown."""
        os.write(self.descriptor, f"{keys}\x14".encode())
        screen = self.read_until(rb"\n<<.*>>\r?\n")
        return re.search(r"\n<<(.*)>>", screen)[1], screen

    def read_until(self, pattern):
        screen = b""
        while not re.search(pattern, screen):
            assert select.select([self.descriptor], [], [], 60)[0], screen
            screen += os.read(self.descriptor, 65536)
        return re.sub(r"\0|\x1b\[[0-9;?]*[A-Za-z]", "", screen.decode())


@contextlib.contextmanager
def opened(shell, tree, home):
    (home / f".{shell}rc").write_text(f"{STARTUP[shell]}\nPS1='ready> '\n")
    ours, theirs = pty.openpty()
    path = f"{tree}/bin:{os.environ['PATH']}"
    env = {"PATH": path, "HOME": str(home), "TREE": str(tree), "TERM": "vt100", "COLUMNS": "200", "LINES": "500"}
    command = ["setsid", "--ctty", shell, *(["--no-globalrcs"] if shell == "zsh" else []), "-i"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, cwd=home / "work", env=env) as process:
        try:
            terminal = Terminal(ours)
            terminal.read_until(b"ready> ")
            yield terminal
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
