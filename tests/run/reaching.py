"""Builds the libraries of code/reach/, and asks what their kernels return and what their identities are."""

import re
import shutil
import struct
import subprocess
from pathlib import Path
from typing import NamedTuple

from running import BIN, CODE

SOURCES = CODE / "reach"
CLANG = shutil.which("clang") or min(map(str, Path("/usr/bin").glob("clang-[0-9]*")), default="clang")


class Identity(NamedTuple):
    hash: str
    layout: str
    size: str


def edits_in(*names):
    return sorted({edit for name in names for edit in re.findall(r"EDIT\((\w+)\)", (SOURCES / name).read_text())})


def kernel_of(edit):
    return edit.partition("__")[0]


class Project:
    """One way to build the kernels. A build is the list of its libraries, the kernels' own first."""

    def __init__(self, folder, command):
        self.folder = folder
        self.command = [CLANG if word == "clang" else word for word in command.split()]
        self.sources = ["classes.cc"] if "-lstdc++" in command else ["kernels.c", "helper.c"]
        self.edits = edits_in(*self.sources)
        self.kernels = sorted(set(map(kernel_of, self.edits)))
        self.original = self.build()

    def build(self, edit="", *flags):
        folder = self.folder / "-".join(["build", edit, *map(str, map(len, flags))])
        folder.mkdir()
        libraries = []
        for source in reversed(self.sources):
            path = folder / f"lib{Path(source).stem}.so"
            if (edit or flags) and edit not in edits_in(source) and (edit or source == "helper.c"):
                shutil.copy(self.original[self.sources.index(source)], path)
            else:
                words = ["-shared", "-fPIC", f'-DMUTANT="{edit}"', "-Wl,-rpath,$ORIGIN", f"-Wl,-soname,{path.name}"]
                compiler, *options = self.command
                subprocess.run(
                    [compiler, SOURCES / source, *words, *libraries, *options, *flags, "-o", path], check=True
                )
            libraries.insert(0, path)
        return libraries

    def identities(self, *builds):
        return identify(builds, self.kernels)


def ask(command, questions):
    text = "".join(" ".join(map(str, words)) + "\n" for words in questions)
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    answers = [line.split() for line in done.stdout.splitlines()]
    assert len(answers) == len(questions)
    return answers


def identify(builds, kernels):
    answers = ask([BIN.parent / "tests/identify", *kernels], builds)
    return [{name: Identity(*word.split(":")) for name, word in zip(kernels, line, strict=False)} for line in answers]


def changed(before, after):
    return {name for name in before if before[name].hash != after[name].hash}


def sections_of(data):
    """The file offsets of each section's bytes."""
    (table,), (count, names) = struct.unpack_from("Q", data, 0x28), struct.unpack_from("HH", data, 0x3C)
    headers = [struct.unpack_from("I20xQQ", data, table + 64 * index) for index in range(count)]
    text = data[headers[names][1] :]
    return {text[name : text.index(0, name)].decode(): range(start, start + size) for name, start, size in headers}
