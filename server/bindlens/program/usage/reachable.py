"""The quickest answer: which words stand in code that some entry point could run.

It parses nothing, so it can only prove that a global is not used.
"""

import re
from collections.abc import Hashable, Iterator, MutableMapping, Sequence

from cachetools import LRUCache

from bindlens.caches import cached
from bindlens.invocation import Language
from bindlens.program.model import Function, Static
from bindlens.program.usage.scope import Scope

_HANDED_ON = re.compile(r"\b([^\W\d]\w*)\b(?!\s*(?:\[|\.(?!\s*(?:In|De)crementCounter)))")
_EFFECTS = frozenset({"IncrementCounter", "DecrementCounter", "Consume"})


@cached(16384)
def handed_on(text: str) -> frozenset[str]:
    """The words that are not subscripted, and call no method but a counting one."""
    return frozenset(_HANDED_ON.findall(text))


class Reachable:
    """The functions and statics whose names lead from some roots, whatever those names mean."""

    def __init__(self, scope: Scope, roots: Sequence[Function], statics: Sequence[Static]) -> None:
        self.statics = statics  # those whose initialisers run before the roots
        self.words: set[str] = set()
        self.texts: list[tuple[Function | Static, str, frozenset[str]]] = []  # with their words
        pending: list[Function | Static] = [*roots, *statics, *scope.implicit_functions]
        code: list[Function | Static] = []
        while pending:
            texts = [(each, text, scope.words(text)) for each in pending for text in texts_of(each)]
            new = set[str]().union(*(words for _, _, words in texts)) - self.words
            code += pending
            self.texts += texts
            self.words |= new
            functions, statics_ = new & scope.function_names, new & scope.static_names
            pending = [one for name in sorted(functions) for one in scope.names.functions(name)]
            pending += [one for name in sorted(statics_) for one in scope.names.statics(name)]
        self.code = tuple(code)


def reachable(scope: Scope, roots: Sequence[Function], *, all_statics: bool = False) -> Reachable:
    """The result is reused until a function or a static changes.

    Unless `all_statics` are asked for, an initialiser counts only if it is named or has an effect.
    """
    key = scope.names.code_version, tuple(roots), all_statics
    latest = _latest(scope.program.caches)
    if key not in latest:
        statics = [static for static in scope.names.all_statics() if static.initializer]
        if not all_statics:
            statics = [static for static in statics if _may_have_effect(scope, static)]
        latest[key] = Reachable(scope, roots, statics)
    return latest[key]


@cached(1)
def _latest() -> MutableMapping[Hashable, Reachable]:
    return LRUCache(32)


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


def _may_have_effect(scope: Scope, static: Static) -> bool:
    """glslang counts an initialiser only once its variable is read."""
    if scope.program.language is Language.GLSL or "(" not in (text := static.initializer or ""):
        return False
    words = scope.words(text)
    return not (words.isdisjoint(_EFFECTS) and words.isdisjoint(scope.function_names))
