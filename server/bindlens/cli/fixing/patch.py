"""Prints fixes as a patch that `patch -p1` and `git apply` take."""

import difflib
import io
import os
import re
import sys
from collections.abc import Iterator, Mapping

from bindlens.cli.fixing.drafts import Draft
from bindlens.cli.places import repository_top
from bindlens.cli.terminal import Failure, Styled, complain, harmless, is_terminal, output, show
from bindlens.workspace.tree import is_within

_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_NEEDS_ESCAPE = re.compile(rb"[^\w ./+,=@()-]")


def print_patch(drafts: Mapping[str, Draft]) -> None:
    """A terminal gets it in colour, and a pipe gets the files' very bytes."""
    folder = _folder(drafts)
    if folder != os.path.realpath(os.curdir):
        complain(f"apply this patch in `{folder}`")
    for path, draft in drafts.items():
        lines = _lines(os.path.relpath(path, folder).replace(os.sep, "/"), draft)
        if is_terminal(sys.stdout):
            shown = (line.decode(errors="replace").rstrip("\r\n").expandtabs(4) for line in lines)
            show([Styled(line, _STYLES.get(line[:1], ""))] for line in shown)
        else:
            with output() as stream:
                stream.buffer.writelines(lines)


def _folder(drafts: Mapping[str, Draft]) -> str:
    """Where the patch's names count from. Neither tool takes a name that starts with `..`."""
    here = os.path.realpath(os.curdir)
    for folder in (here, repository_top(next(iter(drafts), here))):
        if all(is_within(path, folder) for path in drafts):
            return folder
    try:
        return os.path.commonpath([os.path.dirname(path) for path in drafts])
    except ValueError:
        raise Failure("one patch cannot cover files on several drives") from None


def _lines(name: str, draft: Draft) -> Iterator[bytes]:
    old, new = (io.BytesIO(content).readlines() for content in draft)  # Only `\n` ends a line.
    names = _header_name(f"a/{name}"), _header_name(f"b/{name}")
    for line in difflib.diff_bytes(difflib.unified_diff, old, new, *names):
        if line.endswith(b"\n"):
            yield line
        else:
            yield from (line + b"\n", b"\\ No newline at end of file\n")


def _header_name(name: str) -> bytes:
    """A name with a space ends at a tab. A stranger one is quoted as in C."""
    spelled = os.fsencode(name)
    if harmless(name) != name or '"' in name or "\\" in name or name.endswith(" "):
        return b'"%b"' % _NEEDS_ESCAPE.sub(lambda byte: b"\\%03o" % ord(byte[0]), spelled)
    return spelled + b"\t" if " " in name else spelled
