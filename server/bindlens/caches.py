"""Where results are kept for reuse. No module keeps any, so they go when their workspace does.

A pure function can cache its results in two places. `cached` keeps the most recently used in a
workspace's `Caches`, and suits arguments that are values, such as strings. `cached_on_owner` keeps
a result on the text or declaration that it describes, so that the two are freed together.
"""

from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar


class Caches:
    """The results of `cached` functions for one workspace.

    It is at hand as `Files.caches` and `Program.caches`.
    """

    __slots__ = ("by_function",)

    def __init__(self) -> None:
        self.by_function: dict[Hashable, Callable[..., Any]] = {}


class Owner(Protocol):
    """Something immutable that has room for the results that are derived from it."""

    @property
    def derived(self) -> dict[object, Any]: ...


_Owner = TypeVar("_Owner", bound=Owner)
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def cached(
    size: int,
) -> Callable[[Callable[_Arguments, _Result]], Callable[Concatenate[Caches, _Arguments], _Result]]:
    """Like `functools.lru_cache`, but the caller passes the `Caches` to use as a first argument."""

    def decorate(
        function: Callable[_Arguments, _Result],
    ) -> Callable[Concatenate[Caches, _Arguments], _Result]:
        @wraps(function)
        def call(caches: Caches, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
            if function not in caches.by_function:
                caches.by_function[function] = lru_cache(size)(function)
            lru: Callable[..., _Result] = caches.by_function[function]
            return lru(*args, **kwargs)

        return call

    return decorate


def cached_on_owner(
    function: Callable[Concatenate[_Owner, _Arguments], _Result],
) -> Callable[Concatenate[_Owner, _Arguments], _Result]:
    """Keep, on the first argument, the result for the latest of the other arguments.

    A result that refers to its owner makes a cycle, which only the garbage collector can free.
    """

    @wraps(function)
    def call(owner: _Owner, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        known: tuple[Any, Any, _Result] | None = owner.derived.get(call)
        if known is None or known[0] != args or known[1] != kwargs:
            known = owner.derived[call] = args, kwargs, function(owner, *args, **kwargs)
        return known[2]

    return call
