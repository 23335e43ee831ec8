"""A result as a table for a notebook. It has no script or style sheet, so it takes on the notebook's theme."""

from collections.abc import Callable
from html import escape
from typing import Any
from urllib.parse import unquote

from ._table import Columns

Row = dict[str, Any]

# Legible on a light page and on a dark one.
BAD, GOOD, OTHER = "#e5484d", "#30a46c", "#c98a1b"
COLOURS = {"ok": "inherit", "same": "inherit", "faster": GOOD, "inconclusive": OTHER}
BAR_WIDTH = 120
LEFT, RIGHT = "text-align:left;vertical-align:top", "text-align:right;vertical-align:top;white-space:nowrap"


def duration(seconds: float) -> str:
    units = ((1, "s"), (1e-3, "ms"), (1e-6, "µs"))
    scale, unit = next((pair for pair in units if seconds >= 0.9995 * pair[0]), (1e-9, "ns"))
    amount = seconds / scale
    return f"{amount:.{0 if amount >= 99.95 else 1 if amount >= 9.995 else 2}f} {unit}"


def word(text: str) -> str:
    return f'<b style="color:{COLOURS.get(text, BAD)}">{escape(text)}</b>'


def with_interval(ratio: float | None, low: float | None, high: float | None) -> str:
    if ratio is None:
        return ""
    digits = 3 if ratio < 2 else 2
    interval = "" if low is None or low == high else f"[{low:.{digits}f}, {high:.{digits}f}]"
    return f'{ratio:.{digits}f}x&nbsp;<span style="opacity:.65;white-space:nowrap">{interval}</span>'


def place(row: Row) -> str:
    return f"{'=' if row['rank_tie'] else ''}{row['rank_place']:.0f}" if row.get("rank_place") else ""


def bar(row: Row, longest: float) -> str:
    if not row.get("rank_ratio"):
        return ""
    colour = GOOD if row["rank_place"] == 1 else "#8b8d98"
    width = max(1, round(BAR_WIDTH * row["rank_ratio"] / longest))
    return f'<span style="display:inline-block;width:{width}px;height:.8em;background:{colour}"></span>'


def remarks(row: Row) -> str:
    tie = row.get("rank_tie") and f"tied: {row['rank_tie']}"
    text = "\n".join(filter(None, (tie, row.get("explanation"), row["notes"])))
    font = "inherit" if row["status"] == "ok" else "monospace"  # for a compiler's messages
    return text and f'<div style="white-space:pre-wrap;max-width:60em;font-family:{font}">{escape(text)}</div>'


def cells_by_heading(rows: list[Row]) -> dict[str, tuple[str, Callable[[Row], str]]]:
    longest = max(row.get("rank_ratio") or 1 for row in rows)
    return {
        "place": (RIGHT, place),
        "kernel": (LEFT, lambda row: escape(unquote(row["case"].partition("/")[2]))),
        "status": (LEFT, lambda row: word(row["status"])),
        "time": (RIGHT, lambda row: duration(row["value"]) if row["metric"] == "time" else ""),
        "error": (RIGHT, lambda row: "" if row["error"] is None else f"{row['error']:.2g}"),
        "verdict": (LEFT, lambda row: word(row["verdict"]) if row["verdict"] else ""),
        "over the base": (LEFT, lambda row: with_interval(row["ratio"], row["low"], row["high"])),
        "over the best": (LEFT, lambda row: with_interval(*map(row.get, ("rank_ratio", "rank_low", "rank_high")))),
        "": (LEFT, lambda row: bar(row, longest)),
        "notes": (LEFT, remarks),
    }


def case_rows(columns: Columns) -> list[Row]:
    """Each case's first row, which has its verdict or its rank."""
    rows: dict[str, Row] = {}
    for values in zip(*columns.values(), strict=True):
        row = dict(zip(columns, values, strict=True))
        first = rows.setdefault(row["case"], row | {"error": None})
        if row["metric"] == "error":
            first["error"] = row["value"]
    return list(rows.values())


def render(columns: Columns, text: str, passed: bool) -> str:
    rows = case_rows(columns)
    shown = {heading: pair for heading, pair in cells_by_heading(rows).items() if any(map(pair[1], rows))}
    head = "".join(f'<th style="{style}">{heading}</th>' for heading, (style, _) in shown.items())
    lines = ["".join(f'<td style="{style}">{cell(row)}</td>' for style, cell in shown.values()) for row in rows]
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    # Without these classes, MathJax would typeset what stands between two dollar signs.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore">{"" if passed else word("Failed")}'
        f'<table style="font-variant-numeric:tabular-nums"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
        '<details><summary style="opacity:.65">As bench-run prints it</summary>'
        f"<pre>{escape(text)}</pre></details></div>"
    )
