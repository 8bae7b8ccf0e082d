"""The text of a hover. Tables are aligned by spaces, since Neovim shows Markdown's as pipes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby, zip_longest
from typing import NamedTuple

_MAX_ROWS = 40
_MARKUP = re.compile(r"[\\*_\[\]<>&~$]")


class _Part(NamedTuple):
    language: str | None  # None for prose, in which backticks mark code
    text: str


@dataclass(slots=True)
class Page:
    _parts: list[_Part] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self._parts)

    def code(self, language: str, text: str) -> None:
        self._parts.append(_Part(language, text))

    def table(self, rows: Sequence[Sequence[str]]) -> None:
        shown = rows[:_MAX_ROWS]
        widths = [max(map(len, column)) for column in zip_longest(*shown, fillvalue="")]
        lines = [
            "   ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=False) if width)
            for row in shown
        ]
        if len(rows) > _MAX_ROWS:
            lines.append(f"… and {len(rows) - _MAX_ROWS} more")
        if lines:
            self.code("text", "\n".join(line.rstrip() for line in lines))

    def prose(self, text: str) -> None:
        self._parts.append(_Part(None, " ".join(text.split())))

    def plain(self) -> str:
        return "\n".join(part.text for part in self._parts)

    def markdown(self) -> str:
        blocks = []
        for language, parts in groupby(self._parts, key=lambda part: part.language):
            texts = [part.text for part in parts]
            if language:
                blocks.append(_fenced(language, "\n\n".join(texts)))
            else:
                blocks.append("  \n".join(map(_escaped, texts)))
        return "\n\n".join(blocks)


def _fenced(language: str, text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _escaped(text: str) -> str:
    """Only code spans survive as markup, whatever a file name or a macro holds."""
    parts = re.split(r"(?<!`)(`[^`]+`)(?!`)", text)
    parts[::2] = [_MARKUP.sub(r"\\\g<0>", part).replace("`", "\\`") for part in parts[::2]]
    return "".join(parts)
