"""Users' text in Markdown, where it must stay text."""

import re
from collections.abc import Iterable

from bindlens.cli.terminal import Line


def literal(text: str) -> str:
    """As a code span, in which Markdown reads nothing."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text}`"


def prose(message: str) -> str:
    """Quoted names stay code spans, and the rest stays text."""
    parts = re.split(r"(`[\w$.:\[\]]+`)", message)
    parts[::2] = (re.sub(r"[\\`*_\[\]<>&~@#!]", r"\\\g<0>", part) for part in parts[::2])
    return "".join(parts)


def table_row(cells: Iterable[str]) -> Line:
    return ["| ", " | ".join(cell.replace("|", "\\|") for cell in cells), " |"]
