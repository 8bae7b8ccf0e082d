"""Finding the defines that make an `#if` come out the other way.

The preprocessor notes each condition that it evaluates, with the macros that it looked at. That is
enough to evaluate it again under other defines without reading any file.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice, product
from typing import NamedTuple

from bindlens.caches import cached_on_owner
from bindlens.source.blocks import words_of
from bindlens.source.conditions import evaluate
from bindlens.source.definitions import Definition, DefinitionPool
from bindlens.source.expansion import Condition, Settings
from bindlens.source.macros import Expander
from bindlens.source.reuse import VersionCache
from bindlens.source.scan import BRANCHES, OPENERS, Scan
from bindlens.source.text import Text
from bindlens.source.tokens import Malformed, Token

_MOST_TRIES = 600  # for one condition: every way to set nine names, or all pairs of thirty

Values = Mapping[str, int]  # of macros


def default_given_by(condition: Condition) -> str | None:
    """For `#ifndef N` followed by `#define N 4`, the text "4". For an include guard it is empty."""
    if not condition.scan.gives_default(condition.number):
        return None
    define = condition.scan.lines[condition.number + 1]
    return define.text.removeprefix(define.macro).strip()


@cached_on_owner
def defined_in(text: Text) -> set[str]:
    """The macros that a file defines in any of its branches. One in a comment is not defined."""
    return {line.macro for line in Scan(text).lines if line.name == "define"}


def leading_to(condition: Condition, known: Mapping[tuple[str, int], Condition]) -> list[Condition]:
    """The conditions of its file whose outcomes make the preprocessor reach this one."""
    found, number = [], condition.number
    while (before := _previous_tests(condition.scan).get(number)) is not None:
        number = before
        if earlier := known.get((condition.scan.text.path, number)):
            found.append(earlier)
    return found


@cached_on_owner
def _previous_tests(scan: Scan) -> dict[int, int]:
    """For each branch, the one before it in its conditional, or else the one around it."""
    previous, opened = {}, list[int]()
    for number, line in enumerate(scan.lines):
        if line.name in OPENERS | BRANCHES and not line.stray:
            if opened:
                previous[number] = opened.pop() if line.name in BRANCHES else opened[-1]
            opened.append(number)
        elif line.name == "endif" and opened:
            opened.pop()
    return previous


def flip(condition: Condition, keep: Sequence[Condition], switches: Sequence[str]) -> Values | None:
    """Values for the fewest `switches` that reverse a condition, and reverse none of `keep`.

    Of equally few, the first switches are preferred. None means that no such values were found.
    """
    names = [name for name in switches if name in condition.macros]
    for values in _attempts(names, _likely_values([condition, *keep])):
        is_reversed = _outcome(condition, values) == (not condition.holds)
        if is_reversed and all(_outcome(other, values) == other.holds for other in keep):
            return values
    return None


def _attempts(names: Sequence[str], numbers: Sequence[int]) -> Iterator[Values]:
    """Ways to set the names, fewest first. The last try turns them all on."""
    every = (
        dict(zip(chosen, values, strict=True))
        for count in range(1, len(names) + 1)
        for chosen in combinations(names, count)
        for values in product(numbers, repeat=count)
    )
    yield from islice(every, _MOST_TRIES - 1)
    yield dict.fromkeys(names, 1)


def _likely_values(conditions: Sequence[Condition]) -> list[int]:
    """A comparison changes at a number that it mentions or next to one, and a mask at its bits."""
    mentioned: list[int] = []
    for condition in conditions:
        bodies = [macro.text[macro.body_start :] for macro in condition.macros.values() if macro]
        for word in sorted(words_of(" ".join([condition.line.text, *bodies]))):
            if (number := number_in(word)) is not None and number < 2**31:
                mentioned.append(number)
    if any("<<" in condition.line.text for condition in conditions):
        mentioned += [1 << number for number in mentioned if number < 31]
    nearest = any(sign in conditions[0].line.text for sign in "<>")  # to the edge of a range
    beside = [
        number + step for step in (1, -1) for number in mentioned if 0 <= number + step < 2**31
    ]
    return list(dict.fromkeys([*mentioned, *beside, 1] if nearest else [1, *mentioned, *beside]))


def number_in(word: str) -> int | None:
    """The value of an integer literal, or None for any other text."""
    try:
        return int(word[:20].strip("() ").rstrip("uUlL"), 0)
    except ValueError:
        return None


def _outcome(condition: Condition, values: Values) -> bool | None:
    """None if the condition cannot be evaluated with these values."""
    line, pool = condition.line, DefinitionPool()
    macros = {name: macro for name, macro in condition.macros.items() if macro}
    macros |= {name: pool.parse(f"{name} {value}") for name, value in values.items()}
    if line.name in ("ifdef", "ifndef"):
        return (line.macro in macros) == (line.name == "ifdef")
    expander = Expander(macros, VersionCache(), condition.settings.expand_before_paste)
    use = expander.expand(line.text, lambda _: "0", condition=True)
    try:
        context = _Context(macros, condition.settings)
        return None if use.error else evaluate(use.tokens, context, condition.settings)
    except Malformed:
        return None


class _Context(NamedTuple):
    macros: Mapping[str, Definition]
    settings: Settings

    def is_defined(self, name: str) -> bool:
        return name in self.macros

    def value_of(self, name: str) -> int:
        return int(name == "true" and self.settings.boolean_literals)

    def test(self, name: str, operand: Sequence[Token]) -> bool:
        """`__has_include` and its like are taken to hold, since that reaches the most code."""
        return True
