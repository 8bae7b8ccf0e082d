"""Results that are kept on the declaration that they come from, and so are freed with it.

A global cache would hold on to every version of a declaration that is being typed.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from bindlens.program.types import Struct, Variable

_Owner = TypeVar("_Owner", bound=Struct | Variable)
_Rest = ParamSpec("_Rest")
_Result = TypeVar("_Result")


def kept_on_declaration(
    derive: Callable[Concatenate[_Owner, _Rest], _Result],
) -> Callable[Concatenate[_Owner, _Rest], _Result]:
    """Remember, on the first argument, the result for the latest other arguments."""

    @wraps(derive)
    def kept(owner: _Owner, /, *rest: _Rest.args, **named: _Rest.kwargs) -> _Result:
        known: tuple[Any, Any, _Result] | None = owner.derived.get(derive)
        if known is None or known[0] != rest or known[1] != named:
            known = owner.derived[derive] = rest, named, derive(owner, *rest, **named)
        return known[2]

    return kept
