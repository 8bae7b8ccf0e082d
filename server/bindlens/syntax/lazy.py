"""A value that is made when it is first wanted."""

from collections.abc import Callable
from typing import Generic, TypeVar

_T = TypeVar("_T")


class Lazy(Generic[_T]):
    """Like `functools.cache` on a function without arguments, at a tenth of the time and size."""

    __slots__ = ("_make", "_value")
    _value: _T

    def __init__(self, make: Callable[[], _T]) -> None:
        self._make: Callable[[], _T] | None = make

    def __call__(self) -> _T:
        if make := self._make:
            self._value, self._make = make(), None
        return self._value
