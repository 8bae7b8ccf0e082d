"""Tells a shader that cannot be read from a file that is no shader, where names do not."""

import re

from bindlens.source.files import Files, Unreadable
from bindlens.source.store import Store
from bindlens.source.text import Text
from bindlens.workspace.inference.clues import Clues

_SAMPLE_BYTES = 65_536
_PLAIN_RUN = re.compile(rb"[\t\n\r -~]+")
_PLAIN_SHARE = 0.5  # A shader may have long comments in another script.


def is_unreadable_shader(path: str, files: Files, store: Store) -> bool:
    """True for a `.vs` that is UTF-16 or may not be opened, but not for a binary `.mesh`."""
    try:
        files.read(path)
    except Unreadable as error:
        return not error.absent and _may_hold_code(path, store)
    return False


def _may_hold_code(path: str, store: Store) -> bool:
    try:
        sample = store.load(path)[:_SAMPLE_BYTES]
    except Unreadable:
        return True
    plain = b"".join(_PLAIN_RUN.findall(sample)).decode("ascii")
    is_text = len(plain) > _PLAIN_SHARE * (len(sample) - sample.count(0))
    return is_text and ";" in plain and Clues(Text(path, plain)).language is not None
