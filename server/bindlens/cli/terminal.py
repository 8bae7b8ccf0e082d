"""Output for people. All of it passes through here, so no file can send the terminal a command."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple

# Control characters, those that reorder or break lines, and bytes that were not UTF-8.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Failure(Exception):
    """The command cannot run. The message is for the user."""


class Styled(NamedTuple):
    text: str
    style: str  # in Rich's words: "bold red"


Cell = str | Styled
Line = Sequence[Cell]


def harmless(text: str) -> str:
    """Of the same length, so that columns keep their places."""
    return _UNSAFE.sub("\N{REPLACEMENT CHARACTER}", text)


def show(lines: Iterable[Line]) -> None:
    styled = [[_styled(cell) for cell in line] for line in lines]
    if not (wants_colour() and any(cell.style for line in styled for cell in line)):
        sys.stdout.writelines(
            "".join(cell.text for cell in line).rstrip() + "\n" for line in styled
        )
        return
    from rich.console import Console
    from rich.segment import Segment, Segments

    console = Console()
    cells = (cell for line in styled for cell in (*line, Styled("\n", "")))
    segments = [Segment(text, console.get_style(style) if style else None) for text, style in cells]
    console.print(Segments(segments), soft_wrap=True, end="")


def complain(message: str) -> None:
    print(f"bindlens: {harmless(message)}", file=sys.stderr)


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return sys.stdout.isatty() or bool(os.environ.get("FORCE_COLOR"))


def code(message: str, style: str = "") -> list[Cell]:
    """A message, with its `quoted` parts picked out."""
    parts = re.split(r"(`[^`]*`)", message)
    return [Styled(part, f"{style} cyan" if at % 2 else style) for at, part in enumerate(parts)]


def table(rows: Sequence[Line], indent: str = "  ") -> Iterator[Line]:
    """The rows, with their cells in columns."""
    widths = column_widths(rows)
    for row in rows:
        line: list[Cell] = [indent]
        for cell, room in zip(row, widths, strict=False):
            line += cell, " " * (room - width(_styled(cell).text) + 2)
        yield line[:-1]


def column_widths(rows: Sequence[Line]) -> list[int]:
    return [
        max(width(_styled(row[column]).text) for row in rows if column < len(row))
        for column in range(max(map(len, rows), default=0))
    ]


def width(text: str) -> int:
    """In terminal cells."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(harmless(text))


def relative(path: str) -> str:
    """From the current folder, if the file is below it."""
    return path.removeprefix(os.path.join(os.getcwd(), ""))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def some(names: Sequence[str], limit: int = 3, separator: str = ", ") -> str:
    """As in "a, b, c and 12 more"."""
    if len(names) <= limit + 1:
        return separator.join(names)
    return f"{separator.join(names[:limit])} and {len(names) - limit} more"


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[], None]]:
    """Gives a function to call after each step. A bar shows it, on a terminal."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import Progress

    # Without its own thread, which a process that forks must not have.
    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task, steps = bar.add_task(title, total=total), count()
        yield lambda: bar.update(task, advance=1, refresh=next(steps) % (total // 100 + 1) == 0)


def _styled(cell: Cell) -> Styled:
    text, style = (cell, "") if isinstance(cell, str) else cell
    return Styled(harmless(text), style.strip() if text else "")
