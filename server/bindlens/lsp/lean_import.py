"""Imports lsprotocol without paying for the messages that we never meet.

It defines over 500 attrs classes, and generating their methods takes longer than all the rest
of a launch. Here each class stays plain until it is first instantiated or inspected.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import attrs
from cattrs import Converter

_lock = threading.RLock()
_unfinished: set[type] = set()


def load_converter() -> Converter:
    """The converter of pygls. To save anything, call it before pygls is imported."""
    with _replaced(attrs, "define", _define_later):
        from lsprotocol import types
    from pygls.protocol import default_converter

    # The converter would resolve the annotations of every class listed here; `_finish` does.
    with _replaced(types, "ALL_TYPES_MAP", {}):
        converter: Converter = default_converter()  # type: ignore[no-untyped-call]
    return converter


@contextmanager
def _replaced(owner: object, name: str, value: object) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original)


def _define_later(cls: Any) -> Any:
    _unfinished.add(cls)
    cls.__init__ = _first_init
    cls.__attrs_attrs__ = _FirstInspection()
    return cls


def _first_init(self: Any, *arguments: object, **keywords: object) -> None:
    _finish(type(self))
    self.__init__(*arguments, **keywords)


class _FirstInspection:
    def __get__(self, _: object, cls: Any) -> object:
        _finish(cls)
        return cls.__attrs_attrs__


def _finish(cls: type) -> None:
    with _lock:
        if cls in _unfinished:
            # Without slots attrs completes the class in place, over our two stand-ins.
            attrs.define(cls, slots=False, init=True, repr=False)
            attrs.resolve_types(cls, vars(sys.modules[cls.__module__]))
            _unfinished.remove(cls)
