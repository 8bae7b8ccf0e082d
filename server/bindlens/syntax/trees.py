"""Running tree-sitter: loading the grammar, and reparsing a text from the tree of the last one."""

import ctypes
import os
import re
import threading
from functools import cache

from tree_sitter import Language, Parser, Tree

from bindlens.syntax.library import library_name

_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_threads = threading.local()


@cache
def _language() -> Language:
    grammar = ctypes.CDLL(
        os.path.join(os.path.dirname(__file__), library_name())
    ).tree_sitter_shader
    grammar.restype = ctypes.c_void_p
    signature = ctypes.PYFUNCTYPE(
        ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
    )
    capsule = signature(("PyCapsule_New", ctypes.pythonapi))
    return Language(capsule(grammar(), b"tree_sitter.Language", None))


def _parser() -> Parser:
    if not hasattr(_threads, "parser"):
        _threads.parser = Parser(_language())
    parser: Parser = _threads.parser
    return parser


def _bytes(text: str) -> bytes:
    """One byte a character, so that the tree's offsets are the text's."""
    return (text if text.isascii() else _NOT_ASCII.sub("_", text)).encode()


def parse(text: str) -> Tree:
    return _parser().parse(_bytes(text))


def reparse(tree: Tree, before: str, after: str) -> Tree:
    """The tree of `after`. `tree` is that of `before`, and is used up."""
    start = _common_length(before, after, min(len(before), len(after)), from_end=False)
    kept = _common_length(before, after, min(len(before), len(after)) - start, from_end=True)
    old_end, new_end = len(before) - kept, len(after) - kept
    points = _point(before, start), _point(before, old_end), _point(after, new_end)
    tree.edit(start, old_end, new_end, *points)
    return _parser().parse(_bytes(after), tree)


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
