"""Running tree-sitter: loading the grammar, and reparsing a text from the tree of the last one."""

import ctypes
import os
import re
from functools import cache
from itertools import count

from tree_sitter import Language, Parser, Tree

from bindlens import limits
from bindlens.syntax.library import library_name

_NOT_ASCII = re.compile(r"[^\0-\x7f]")
# While tree-sitter recovers from an error, each open bracket is scanned to the end of the text.
# To keep that from taking quadratic time, the text ends once it has been read this many times.
_PASSES = 8
_CHUNK = 512
_STEPS_PER_REPORT = 100  # tree-sitter's own figure


class TooManyDeclarations(Exception):
    pass


@cache
def _language(name: str) -> Language:
    """A grammar is a constant, which is loaded when it is first needed. One library has all."""
    library = ctypes.CDLL(os.path.join(os.path.dirname(__file__), library_name()))
    grammar = library[f"tree_sitter_{name}"]
    grammar.restype = ctypes.c_void_p
    signature = ctypes.PYFUNCTYPE(
        ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
    )
    capsule = signature(("PyCapsule_New", ctypes.pythonapi))
    return Language(capsule(grammar(), b"tree_sitter.Language", None))


def _bytes(text: str) -> bytes:
    """One byte a character, so that the tree's offsets are the text's."""
    return (text if text.isascii() else _NOT_ASCII.sub("_", text)).encode()


def parse(text: str, edited: Tree | None = None, grammar: str = "shader") -> Tree | None:
    """None if the text has an error."""
    source = _bytes(text)
    reads_left = _PASSES * (len(source) // _CHUNK + 4)

    def read(offset: int, _: object) -> bytes:
        nonlocal reads_left
        reads_left -= 1
        return source[offset : offset + _CHUNK] if reads_left > 0 else b""

    def is_too_long(*_: object) -> bool:
        return next(steps) > limits.PARSER_STEPS

    parser, steps = Parser(_language(grammar)), count(0, _STEPS_PER_REPORT)
    try:
        if edited:
            tree = parser.parse(read, edited, progress_callback=is_too_long)
        else:
            tree = parser.parse(read, progress_callback=is_too_long)
    except ValueError:
        raise TooManyDeclarations from None
    return tree if reads_left > 0 and not tree.root_node.has_error else None


def reparse(tree: Tree, before: str, after: str, grammar: str = "shader") -> Tree | None:
    """Like `parse(after)`, given the tree of `before`."""
    start, old_end, new_end = difference(before, after)
    points = _point(before, start), _point(before, old_end), _point(after, new_end)
    edited = tree.copy()
    edited.edit(start, old_end, new_end, *points)
    return parse(after, edited, grammar)


def difference(before: str, after: str) -> tuple[int, int, int]:
    """Where two texts start to differ, and where that ends in each."""
    shorter = min(len(before), len(after))
    start = _common_length(before, after, shorter, from_end=False)
    kept = _common_length(before, after, shorter - start, from_end=True)
    return start, len(before) - kept, len(after) - kept


def _common_length(one: str, other: str, most: int, *, from_end: bool) -> int:
    """By bisection, so that the comparing is done in C."""
    least = 0
    while least < most:
        middle = (least + most + 1) // 2
        part = slice(-middle, -least or None) if from_end else slice(least, middle)
        if one[part] == other[part]:
            least = middle
        else:
            most = middle - 1
    return least


def _point(text: str, offset: int) -> tuple[int, int]:
    return text.count("\n", 0, offset), offset - text.rfind("\n", 0, offset) - 1
