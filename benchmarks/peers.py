"""What the programs that set bench-run beside a peer share."""

import argparse
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "plumbline"

Case = dict[str, Any]


def output_of(command: Sequence[str | Path], env: dict[str, str] | None = None) -> str:
    result = subprocess.run(command, env=env, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def with_unit(seconds: float) -> str:
    for unit, scale in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= scale:
            return f"{seconds / scale:.4g} {unit}"
    return f"{seconds / 1e-9:.4g} ns"


def bench_run_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--bin", type=Path, default=ROOT / "build/bin", help="bench-run's folder (default: build/bin)")
    return parser


def parse_with_bin(parser: argparse.ArgumentParser) -> argparse.Namespace:
    options = parser.parse_args()
    if not (options.bin / "bench-run").exists():
        parser.error(f"there is no bench-run in {options.bin}. Run: cmake -B build && cmake --build build")
    return options
