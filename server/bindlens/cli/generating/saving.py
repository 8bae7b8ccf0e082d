"""Compares and replaces generated files."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bindlens.cli.replacing import replace_file
from bindlens.cli.terminal import Failure, relative
from bindlens.generate.text import MARK

_SIGNATURE = MARK.partition(".")[0]  # The rest may change between versions.
_RULE = re.compile(r".+:( \\\n  .+?)+\n")


class Draft(NamedTuple):
    path: str
    text: str  # with the line ends of the file that it replaces
    is_current: bool


def draft(path: str, text: str) -> Draft:
    """Raises `Failure` if the file is someone's own. A checkout may have changed its line ends."""
    old = _read(path)
    if old is not None and not old.startswith(_SIGNATURE):
        raise _foreign(path)
    is_current = old is not None and old.replace("\r\n", "\n") == text
    return Draft(path, text.replace("\n", "\r\n") if old and "\r\n" in old else text, is_current)


def dependencies(path: str, outputs: Sequence[str], inputs: Iterable[str]) -> Draft:
    """A rule for Make, Ninja and CMake. It cannot hold a mark, so it is known by its form."""
    if path in outputs:
        raise Failure(f"`{relative(path)}` cannot be both the output and the dependency file")
    targets = " ".join(map(_escaped, outputs))
    text = f"{targets}:" + "".join(f" \\\n  {_escaped(one)}" for one in sorted(inputs)) + "\n"
    old = _read(path)
    if old is not None and not _RULE.fullmatch(old):
        raise _foreign(path)
    return Draft(path, text, old == text)


def save(draft: Draft) -> None:
    try:
        os.makedirs(os.path.dirname(os.path.realpath(draft.path)), exist_ok=True)
        replace_file(draft.path, os.fsencode(draft.text))
    except OSError as error:
        raise Failure(f"`{relative(draft.path)}` cannot be written: {error.strerror}") from None


def _foreign(path: str) -> Failure:
    return Failure(f"bindlens did not generate `{relative(path)}`, so it is left as it is")


def _read(path: str) -> str | None:
    if os.path.exists(path) and not os.path.isfile(path):
        raise Failure(f"`{relative(path)}` is not a file")
    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            return file.read()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Failure(f"`{relative(path)}` cannot be read: {error.strerror}") from None


def _escaped(path: str) -> str:
    if "\n" in path or "\r" in path:
        raise Failure(f"a dependency file cannot name `{relative(path)}`")
    return path.replace(os.sep, "/").replace("$", "$$").replace(" ", "\\ ").replace("#", "\\#")
