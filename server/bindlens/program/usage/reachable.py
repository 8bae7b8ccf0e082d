"""The quickest answer: which words stand in code that some entry point could run.

It parses nothing, so it can only prove that a global is not used.
"""

import re
from collections.abc import Hashable, Iterator, MutableMapping, Sequence
from typing import NamedTuple

from cachetools import LRUCache

from bindlens.caches import cached, cached_on_owner
from bindlens.invocation import Language
from bindlens.program.model import Function, Static
from bindlens.program.usage.scope import Scope, identifiers, text_of, words_in

_HANDED_ON = re.compile(r"\b([^\W\d]\w*)\b(?!\s*(?:\[|\.(?!\s*(?:In|De)crementCounter)))")
_EFFECTS = frozenset({"IncrementCounter", "DecrementCounter", "Consume"})


class CodeText(NamedTuple):
    """A body, an initialiser or a default argument."""

    code: Function | Static
    text: str
    words: frozenset[str]


@cached_on_owner
def handed_on(code: Function | Static) -> frozenset[str]:
    """The words that are not subscripted, and call no method but a counting one."""
    return frozenset(_HANDED_ON.findall(" ; ".join(text for _, text, _ in texts_of(code))))


class Reachable:
    """The functions and statics whose names lead from some roots, whatever those names mean."""

    def __init__(self, scope: Scope, roots: Sequence[Function], statics: Sequence[Static]) -> None:
        self.statics = statics  # those whose initialisers run before the roots
        self.words: set[str] = set()
        self.texts: list[CodeText] = []
        pending: list[Function | Static] = [*roots, *statics, *scope.implicit_functions]
        code: list[Function | Static] = []
        while pending:
            texts = [text for each in pending for text in texts_of(each)]
            new = set[str]().union(*(words for _, _, words in texts)) - self.words
            code += pending
            self.texts += texts
            self.words |= new
            functions, statics_ = new & scope.function_names, new & scope.static_names
            pending = [one for name in sorted(functions) for one in scope.names.functions(name)]
            pending += [one for name in sorted(statics_) for one in scope.names.statics(name)]
        self.code = tuple(code)


def reachable(scope: Scope, roots: Sequence[Function], *, all_statics: bool = False) -> Reachable:
    """The result is reused until a function, a static or a definition changes.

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


def texts_of(code: Function | Static) -> Iterator[CodeText]:
    if isinstance(code, Function) and (code.defaults or code.attribute_names):
        for text in (*code.defaults, *clip_planes(code)):
            yield CodeText(code, text, identifiers(text))
    if text := text_of(code):
        yield CodeText(code, text, words_in(code))


def clip_planes(function: Function) -> list[str]:
    """The expressions in `[clipplanes(...)]`, which a vertex shader reads on leaving."""
    if "clipplanes" not in function.attribute_names:
        return []
    attribute = function.signature().result.annotations.attribute("clipplanes")
    return [argument.text for argument in attribute.arguments] if attribute else []


def _may_have_effect(scope: Scope, static: Static) -> bool:
    """glslang counts an initialiser only once its variable is read."""
    if scope.program.language is Language.GLSL or "(" not in text_of(static):
        return False
    words = words_in(static)
    return not (words.isdisjoint(_EFFECTS) and words.isdisjoint(scope.function_names))
