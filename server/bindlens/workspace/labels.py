"""The words that tell a shader's commands apart."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from bindlens.workspace.model import Command

Facets = tuple[str, ...]


def named_variants(commands: Sequence[Command]) -> list[Command]:
    """A build lists each variant on its own. Name them by the defines that differ."""
    alike = defaultdict(list)
    for command in dict.fromkeys(commands):
        invocation = command.invocation
        alike[invocation.compiler, invocation.target, command.entry, command.variant].append(
            command
        )
    named = []
    for group in alike.values():
        shared = set.intersection(*(set(command.invocation.defines) for command in group))
        names = [_defines(command, shared) for command in group]
        if len(set(names)) < len(names):
            names = [f"{name} #{number}".strip() for number, name in enumerate(names, 1)]
        for command, name in zip(group, names, strict=True):
            variant = f"{command.variant} {name}".strip() or ("default" if len(group) > 1 else "")
            named.append(replace(command, variant=variant))
    return named


def facets(commands: Sequence[Command]) -> list[Facets]:
    """For each command: its target, and whichever of its other traits not all of them share."""
    by_compiler = len({command.invocation.compiler for command in commands}) > 1
    by_entry = len({command.entry for command in commands}) > 1
    return [
        (
            command.invocation.target.label,
            *([command.invocation.compiler.value] if by_compiler else ()),
            *([command.entry] if by_entry and command.entry else ()),
            *command.variant.split(),
        )
        for command in commands
    ]


def label(words: Facets) -> str:
    return ", ".join(words)


def describe(some: Collection[Facets], every: Collection[Facets]) -> tuple[str, ...]:
    """A few labels that together cover exactly `some` of `every`. Empty if that is all of them.

    A header may have thousands of includers, so facets are looked up by word and never paired.
    """
    others: dict[str, list[Facets]] = defaultdict(list)
    rest = [words for words in every if words not in some]
    if not rest:
        return ()
    for words in rest:
        for word in words:
            others[word].append(words)
    labels: list[Facets] = []
    by_first_word: dict[str, list[Facets]] = defaultdict(list)
    for words in some:
        known = (one for word in words for one in by_first_word[word])
        if not any(map(set(words).issuperset, known)):
            labels.append(shortest := _shortest(words, others))
            by_first_word[shortest[0]].append(shortest)
    return tuple(map(label, labels))


def _shortest(words: Facets, others: Mapping[str, list[Facets]]) -> Facets:
    """Leave out each word that is not needed to tell these facets from the others."""
    for word in reversed(words):
        if fewer := tuple(kept for kept in words if kept != word):
            rivals = min((others.get(kept, []) for kept in fewer), key=len)
            if not any(map(set(fewer).issubset, rivals)):
                words = fewer
    return words


def _defines(command: Command, shared: set[tuple[str, str | None]]) -> str:
    own = (define for define in command.invocation.defines if define not in shared)
    return " ".join(f"!{name}" if value is None else f"{name}={value}" for name, value in own)
