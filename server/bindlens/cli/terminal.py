"""All output passes through here.

So no file's name or text can send a command to a terminal or a CI runner, and output that cannot
be written is always reported in the same way.
"""

import errno
import io
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

if TYPE_CHECKING:
    from rich.console import RenderableType

# GitHub Actions obeys `##[name]`, and Azure Pipelines `##vso[name]`, anywhere in a line.
_LOG_COMMAND = re.compile(r"#(?=#(?i:vso)?\[)")
# Those, control characters, characters that reorder or break lines, and bytes that were not UTF-8.
_UNSAFE = re.compile(
    _LOG_COMMAND.pattern + "|[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
_REPLACEMENT = "\N{REPLACEMENT CHARACTER}"


class Failure(Exception):
    """The command cannot run. The message is for the user."""


class Styled(NamedTuple):
    text: str
    style: str  # in Rich's words: "bold red"


Cell = str | Styled
Line = Sequence[Cell]
Record = dict[str, Any]  # an object of JSON


def harmless(text: str) -> str:
    """The text with whatever could be a command replaced. It keeps its length, for columns."""
    return _UNSAFE.sub(_REPLACEMENT, text)


def show(lines: Iterable[Line]) -> None:
    styled = [_harmless_line(line) for line in lines]
    if not (wants_colour() and any(cell.style for line in styled for cell in line)):
        write("".join(plain(line).rstrip() + "\n" for line in styled))
        return
    from rich.segment import Segment, Segments
    from rich.style import Style

    cells = (cell for line in styled for cell in (*line, Styled("\n", "")))
    segments = [Segment(text, Style.parse(style) if style else None) for text, style in cells]
    show_rich(Segments(segments), soft_wrap=True)


def plain(line: Line) -> str:
    return "".join(cell if isinstance(cell, str) else cell.text for cell in line)


def show_rich(renderable: "RenderableType", *, soft_wrap: bool = False) -> None:
    """Print something that Rich draws. Its text must already be harmless."""
    from rich.console import Console

    class Strict(Console):
        def on_broken_pipe(self) -> None:
            """Rich would exit with status 1, which stands for a finding."""
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE))

    with output() as stream:
        Strict(file=stream).print(renderable, soft_wrap=soft_wrap, end="")


def show_json(record: object) -> None:
    write(to_json(record, indent=2) + "\n")


def to_json(record: object, indent: int | None = None) -> str:
    """ASCII, with an escape in any string that a CI runner would take for a command."""
    return _LOG_COMMAND.sub(r"\\u0023", json.dumps(record, indent=indent))


def write(text: str) -> None:
    """Print text that is already harmless."""
    with output() as stream:
        stream.write(text)


@contextmanager
def output() -> Iterator[TextIO]:
    """Standard output. Raises `Failure` if what is written to it does not arrive."""
    if sys.stdout is None:
        raise Failure("the output cannot be written: it is closed")
    try:
        yield sys.stdout
        sys.stdout.flush()
    except OSError as error:
        _discard(sys.stdout)
        raise Failure(f"the output cannot be written: {error.strerror}") from None


def complain(message: str) -> None:
    """Print one line on standard error. If that fails, the exit status is all that is left."""
    if sys.stderr is not None:
        try:
            print(f"bindlens: {harmless(message)}", file=sys.stderr, flush=True)
        except OSError:
            _discard(sys.stderr)


def use_utf8() -> None:
    """On Windows, Python would write to a pipe or a file in the system's legacy code page."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return is_terminal(sys.stdout) or bool(os.environ.get("FORCE_COLOR"))


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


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
    prefix = os.path.join(os.getcwd(), "")
    is_below = os.path.normcase(path).startswith(os.path.normcase(prefix))
    return path[len(prefix) :] if is_below else path


def json_path(path: str) -> str:
    """Like `relative`, but with `/` on every system."""
    return relative(path).replace(os.sep, "/")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def some(names: Sequence[str], limit: int = 3, separator: str = ", ") -> str:
    """As in "a, b, c and 12 more"."""
    if len(names) <= limit + 1:
        return separator.join(names)
    return f"{separator.join(names[:limit])} and {len(names) - limit} more"


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[], None]]:
    """Gives a function to call after each step. On a terminal, that advances a bar."""
    if not is_terminal(sys.stderr):
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import Progress

    # The bar is redrawn by hand, since a process that forks must not have a second thread.
    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task, steps = bar.add_task(title, total=total), count()
        yield lambda: bar.update(task, advance=1, refresh=next(steps) % (total // 100 + 1) == 0)


def _styled(cell: Cell) -> Styled:
    text, style = (cell, "") if isinstance(cell, str) else cell
    return Styled(harmless(text), style.strip() if text else "")


def _harmless_line(line: Line) -> list[Styled]:
    """GitHub Actions also obeys a line that starts with `::`, however it is indented."""
    cells = list(map(_styled, line))
    if plain(cells).lstrip().startswith("::"):
        at = next(at for at, cell in enumerate(cells) if ":" in cell.text)
        cells[at] = cells[at]._replace(text=cells[at].text.replace(":", _REPLACEMENT, 1))
    return cells


def _discard(stream: TextIO) -> None:
    """Drop what a failed stream still holds, or Python would fail on it again as it exits."""
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())
