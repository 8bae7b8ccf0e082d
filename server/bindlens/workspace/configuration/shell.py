"""Splits command lines into words. Nothing is ever run."""

import re
import shlex

from bindlens.invocation import CommandError

_NO_BREAK_SPACE = re.compile("[\u00a0\u2007\u202f]")  # as pasted from a web page
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")


def split_command(line: str) -> list[str]:
    """Words and quotes as in a shell, but a backslash escapes only `"`: paths are full of them."""
    if _NO_BREAK_SPACE.search(line) and _NO_BREAK_SPACE.search(_QUOTED.sub("", line)):
        raise CommandError(
            "this command line has a no-break space; retype it, or quote the name that holds it"
        )
    try:
        return shlex.split(re.sub(r'\\(?!")', r"\\\\", line))
    except ValueError:
        raise CommandError("a quotation mark in this command line is never closed") from None
