"""The quickest answer: which words stand in code that some entry point could run.

It parses nothing, so it can only prove that a global is not used.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bindlens.caches import cached
from bindlens.program.model import Function, Static
from bindlens.program.usage.scope import Scope

_WORD = re.compile(r"[^\W\d]\w*")
_HANDED_ON = re.compile(r"\b([^\W\d]\w*)\b(?!\s*(?:\[|\.(?!\s*(?:In|De)crementCounter)))")
_EFFECTS = frozenset({"IncrementCounter", "DecrementCounter", "Consume"})


def words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text))


@cached(16384)
def handed_on(text: str) -> frozenset[str]:
    """The words that are not subscripted, and call no method but a counting one."""
    return frozenset(_HANDED_ON.findall(text))


class Outline(NamedTuple):
    code: list[Function | Static]
    words: set[str]


def outline(scope: Scope, roots: Iterable[Function | Static]) -> Outline:
    found = Outline([], set())
    pending: list[Function | Static] = [*roots, *scope.implicit_functions]
    while pending:
        texts = [text for code in pending for text in texts_of(code)]
        fresh = set().union(*map(scope.words, texts)) - found.words
        found.code.extend(pending)
        found.words.update(fresh)
        pending = [f for name in fresh & scope.function_names for f in scope.names.functions(name)]
        pending += [s for name in fresh & scope.static_names for s in scope.names.statics(name)]
    return found


def texts_of(code: Function | Static) -> Iterator[str]:
    if isinstance(code, Function):
        yield from code.defaults
        if code.attribute_names:
            yield from clip_planes(code)
    if text := code.body if isinstance(code, Function) else code.initializer:
        yield text


def clip_planes(function: Function) -> list[str]:
    """The expressions in `[clipplanes(...)]`, which a vertex shader reads on leaving."""
    if "clipplanes" not in function.attribute_names:
        return []
    attribute = function.signature().result.annotations.attribute("clipplanes")
    return [argument.text for argument in attribute.arguments] if attribute else []


def statics_with_effects(scope: Scope) -> list[Static]:
    """Those whose initialiser may matter even though nothing reads them."""
    return [
        static
        for static in scope.names.all_statics()
        if static.initializer
        and "(" in static.initializer
        and not (
            scope.words(static.initializer).isdisjoint(_EFFECTS)
            and scope.words(static.initializer).isdisjoint(scope.function_names)
        )
    ]
