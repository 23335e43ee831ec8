"""Reports, as a generator exits, which files it read and which packages it really imported.

bench-run puts this first on PYTHONPATH, so it must work in any Python from 3.8 and import next to nothing.
"""

from __future__ import annotations

import atexit
import os
import sys

HERE = os.path.dirname(__file__)
REPORTS = os.environ.get("PLUMBLINE_TRACE", "")
VOLATILE = ("/proc/", "/sys/", "/dev/", "/run/", HERE + os.sep)
OWN_LIBRARY = os.path.join(os.path.dirname(os.path.dirname(os.__file__)), "python")  # python3.11, python311.zip
STARTS = ("subprocess.Popen", "os.system", "os.posix_spawn")
IMPORT_MARK = "/proc/plumbline-import"  # see harness/observer/report.h
IMPORTERS = {
    ("importlib._bootstrap_external", "_fill_cache"),
    ("_frozen_importlib_external", "_fill_cache"),
    ("importlib.metadata", "children"),
}
read: set[str] = set()
written: set[str] = set()
commands: set[str] = set()


def is_looking_for_modules() -> bool:
    caller = sys._getframe(1).f_back
    return caller is not None and (caller.f_globals.get("__name__"), caller.f_code.co_name) in IMPORTERS


def watch(event: str, args: tuple[object, ...]) -> None:
    if event == "open" and isinstance(args[0], (str, bytes, os.PathLike)) and isinstance(args[2], int):
        writes = args[2] & (os.O_WRONLY | os.O_RDWR)
        (written if writes else read).add(os.path.join(os.getcwd(), os.fsdecode(args[0])))
    elif event == "os.listdir" and is_looking_for_modules():
        os.access(IMPORT_MARK, os.F_OK)
    elif event in STARTS and isinstance(args[0], (str, bytes, os.PathLike)):
        commands.add(os.fsdecode(args[0]))
        if event == "subprocess.Popen" and isinstance(args[1], list) and args[1][1:2] == ["-c"]:
            commands.update(map(str, args[1][2:3]))  # a shell's command line


def module_files() -> dict[str, str]:
    # Through __dict__, since lazy modules import things when asked for an attribute.
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in list(sys.modules.items())}
    return {name: os.path.abspath(path) for name, path in files.items() if isinstance(path, str)}


def is_standard(place: str) -> bool:
    folder = os.path.dirname(place)
    return folder == os.path.dirname(os.__file__) or folder.endswith("lib-dynload")


def lists_package(metadata: str, package: str) -> bool:
    """pip lists a distribution's files in RECORD. Debian's packages may list only their top-level names."""
    path = package.replace(".", "/")
    for name, starts in (("RECORD", (f"{path}/", f"{path}.")), ("top_level.txt", (f"{package}\n",))):
        if os.path.isfile(os.path.join(metadata, name)):
            with open(os.path.join(metadata, name), encoding="utf-8", errors="replace") as lines:
                return any(line.startswith(starts) for line in lines)
    return False


def installed_version(package: str, place: str) -> str | None:
    """That of the distribution which installed it there.

    importlib.metadata would import dozens of modules, and a generator's own file could hide any of them.
    """
    folder = place.rsplit(os.sep, package.count(".") + 1)[0]
    os.access(IMPORT_MARK, os.F_OK)
    names = [name for name in os.listdir(folder) if name.endswith((".dist-info", ".egg-info"))]
    # The likeliest first, since each file that is read becomes an input of the generator.
    for name in sorted(names, key=lambda name: (package.lower() not in name.lower(), name)):
        parts = name.rpartition(".")[0].split("-")
        if len(parts) > 1 and lists_package(os.path.join(folder, name), package):
            return parts[1]
    return None


def is_outermost(name: str, files: dict[str, str]) -> bool:
    """True also directly inside a namespace package, which has no file, such as google.protobuf."""
    parts = name.split(".")
    return not any(".".join(parts[:count]) in files for count in range(1, len(parts)))


def packages(files: dict[str, str]) -> dict[str, dict[str, str]]:
    found = {"python": {"version": sys.version.split()[0], "path": sys.executable}}
    for name, path in files.items():
        place = os.path.dirname(path) if os.path.basename(path) == "__init__.py" else path
        if name[0] == "_" or not is_outermost(name, files) or is_standard(place):
            continue
        version = sys.modules[name].__dict__.get("__version__")
        if not isinstance(version, str):
            try:
                version = installed_version(name, place)
            except OSError:  # as for a module in a zip file
                continue
        if version:
            found[name] = {"version": version, "path": place}
    return found


def absent_namesakes(modules: dict[str, str]) -> set[str]:
    """Where a new module would hide an imported one: beside the script, and along PYTHONPATH."""
    folders = [os.path.abspath(folder) for folder in sys.path if not folder.startswith(OWN_LIBRARY)]
    names = [name + ending for name in modules if "." not in name for ending in ("", ".py")]
    paths = {os.path.join(folder, name) for folder in folders if not folder.endswith("-packages") for name in names}
    return {path for path in paths if not os.path.exists(path)}


def report() -> None:
    modules = module_files()
    # A file that could not be opened counts too, since it may be there next time.
    files = {path for path in (read - written) | set(modules.values()) if not os.path.isdir(path)}
    files |= absent_namesakes(modules)
    # A package that appears in one of these can hide the one that was imported.
    files |= {os.path.abspath(folder) for folder in sys.path if folder.endswith("-packages")}
    inputs = sorted(path for path in files if not path.startswith(VOLATILE) and not path.endswith(".pyc"))
    summary = {"files": inputs, "commands": sorted(commands), "packages": packages(modules)}
    import json  # only now, so that it does not count as the generator's

    with open(os.path.join(REPORTS, f"python.{os.getpid()}"), "w", encoding="ascii") as file:
        json.dump(summary, file)


def load_hidden_namesake() -> None:
    """The installation may have a sitecustomize of its own."""
    sys.path[:] = [folder for folder in sys.path if folder != HERE]
    own = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = own


if os.path.isdir(REPORTS):
    # An empty report stays if the program skips its exit handlers, and tells bench-run that inputs are unknown.
    open(os.path.join(REPORTS, f"python.{os.getpid()}"), "w", encoding="ascii").close()
    sys.addaudithook(watch)
    atexit.register(report)
load_hidden_namesake()
