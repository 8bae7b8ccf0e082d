"""How a file in `rules/` becomes a rule.

The file's name is the rule's name and its docstring is the manual page. Its functions say with a
decorator what they want to be shown, and yield what `RuleContext.report` makes.
"""

import pkgutil
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple, TypeAlias, TypeVar

from bindlens.checks.context import RuleContext, Shader
from bindlens.checks.hosts.compare import Comparison
from bindlens.checks.hosts.pair import Pair
from bindlens.findings import Finding
from bindlens.layout.model import Fact

_T = TypeVar("_T")
_F = TypeVar("_F", bound=Fact)
_Detect: TypeAlias = Callable[[_T], Iterable[Finding]]
_Word: TypeAlias = Callable[[RuleContext, _F], Iterable[Finding]]
Detector: TypeAlias = tuple[str, _Detect[_T]]  # with its rule's name

ON_FACT: dict[type[Fact], list[Detector[RuleContext]]] = {}
ON_LAYOUT: list[Detector[RuleContext]] = []
ON_STAGES: list[Detector[Sequence[Shader]]] = []
ON_ALTERNATIVES: list[Detector[Sequence[RuleContext]]] = []
ON_HOST_PAIR: list[Detector[tuple[RuleContext, Pair, Comparison]]] = []

PAGES = Path(__file__).with_name("pages")


class Rule(NamedTuple):
    name: str
    summary: str  # one sentence
    page: str  # Markdown that starts with the summary


def discover(package: ModuleType) -> dict[str, Rule]:
    rules = {}
    for info in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        name, page = _name(info.name), (import_module(info.name).__doc__ or "").strip()
        rules[name] = Rule(name, page.partition("\n")[0], page)
    return rules


def page_url(rule: str) -> str:
    """A link to the rule's page that needs no web site."""
    return (PAGES / f"{rule}.md").as_uri()


def on_fact(kind: type[_F]) -> Callable[[_Word[_F]], _Word[_F]]:
    """Word each fact of this kind that an allocator recorded."""

    def register(word: _Word[_F]) -> _Word[_F]:
        def detect(context: RuleContext) -> Iterable[Finding]:
            return (finding for fact in context.facts_of(kind) for finding in word(context, fact))

        ON_FACT.setdefault(kind, []).append((_name(word.__module__), detect))
        return word

    return register


def on_layout(detect: _Detect[RuleContext]) -> _Detect[RuleContext]:
    """Look at every layout, on every keystroke: be quick when there is nothing to say."""
    return _register(ON_LAYOUT, detect)


def on_stages(detect: _Detect[Sequence[Shader]]) -> _Detect[Sequence[Shader]]:
    """Look at two or more stages of a graphics pipeline, in the order in which they run."""
    return _register(ON_STAGES, detect)


def on_alternatives(detect: _Detect[Sequence[RuleContext]]) -> _Detect[Sequence[RuleContext]]:
    """Look at two or more targets or variants of one shader."""
    return _register(ON_ALTERNATIVES, detect)


def on_host_pair(
    detect: _Detect[tuple[RuleContext, Pair, Comparison]],
) -> _Detect[tuple[RuleContext, Pair, Comparison]]:
    """Look at a host struct that differs from its buffer. Only a complete report does."""
    return _register(ON_HOST_PAIR, detect)


def _register(detectors: list[Detector[_T]], detect: _Detect[_T]) -> _Detect[_T]:
    detectors.append((_name(detect.__module__), detect))
    return detect


def _name(module: str) -> str:
    return module.rpartition(".")[2].replace("_", "-")
