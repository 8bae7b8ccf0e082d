"""`register(...)` and `packoffset(...)` as dxc reads them. fxc differs in a few ways."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bindlens.caches import cached_on_owner
from bindlens.findings import Span
from bindlens.layout import facts
from bindlens.layout.facts import Ignore, Malformation, Verdict
from bindlens.layout.model import Fact
from bindlens.layout.reflect import declared
from bindlens.program.annotations import Register, Word
from bindlens.program.resources import ResourceClass
from bindlens.program.types import Block, Matrix, Resource, Scalar, Variable, Vector, innermost

_PROFILE = re.compile(r"[vhdgpc]s(_\d_\d.*)?")
_LETTERS = frozenset("bcistu")
_LARGEST = 2**32 - 1
_COMPONENTS = {"": 0} | {f".{c}": at for row in ("xyzw", "rgba") for at, c in enumerate(row)}


class Slot(NamedTuple):
    letter: str  # in lower case; empty for `register(space1)`
    number: int
    space: int | None
    span: Span
    word: Word  # with the letter and the number
    profile: str  # as in `register(ps, t0)`; else empty


class Reading(NamedTuple):
    slots: tuple[Slot, ...]  # of the registers that can be read
    facts: tuple[Fact, ...]


@cached_on_owner
def read_registers(variable: Variable) -> Reading:
    slots: list[Slot] = []
    found: list[Fact] = []
    earlier: dict[tuple[str, str], Slot] = {}
    for register in variable.annotations.registers:
        words, profile = list(register.words), ""
        if len(words) > 1 and _PROFILE.fullmatch(words[0].text):
            profile = words.pop(0).text
        if fault := next(_faults(variable, register, words), None):
            found.append(fault)
            continue
        slot = _slot(words, register.span, profile)
        slots.append(slot)
        if slot.letter and (fault := _wrong_class(variable, words[0], slot.letter)):
            found.append(fault)
        first = earlier.setdefault((profile, slot.letter), slot)
        if first[:3] != slot[:3]:
            verdict = Verdict.REFUSES if first.number != slot.number else Verdict.SILENT
            found.append(facts.Conflict(declared(variable), first.span, slot.span, verdict))
    if (packoffset := variable.annotations.packoffset) and packoffset.words:
        word = packoffset.words[0]
        if word.letters.lower() != "c":
            found.append(facts.UnknownClass(declared(variable), word, "c", Verdict.REFUSES))
    semantic = variable.annotations.semantic
    if semantic and isinstance(innermost(variable.type), Resource | Block):
        found.append(facts.Ignored(declared(variable), semantic.span, Ignore.SEMANTIC))
    return Reading(tuple(slots), tuple(found))


def _slot(words: list[Word], span: Span, profile: str) -> Slot:
    if words[0].letters == "space":
        return Slot("", 0, words[0].number, span, words[0], profile)
    space = words[1].number if len(words) > 1 else None
    return Slot(words[0].letters.lower(), words[0].number or 0, space, span, words[0], profile)


def _faults(variable: Variable, register: Register, words: list[Word]) -> Iterator[Fact]:
    def malformed(word: Word | None, how: Malformation) -> Fact:
        return facts.Malformed(declared(variable), register, word, how, Verdict.REFUSES)

    if not words:
        yield malformed(None, Malformation.NO_NUMBER)
        return
    has_letter = not words[0].text.startswith("space")
    if has_letter:
        word = words[0]
        if word.letters[:1].lower() not in _LETTERS:
            yield facts.UnknownClass(
                declared(variable), word, expected_letter(variable), Verdict.REFUSES
            )
        elif len(word.letters) > 1 or word.rest[:1] not in ("", "[", "."):
            yield malformed(word, Malformation.NO_NUMBER)
        elif word.rest.startswith("."):
            yield malformed(word, Malformation.UNSUPPORTED)
    for word in words[has_letter : has_letter + 1]:
        if word.letters != "space" or word.number is None or word.rest:
            yield malformed(word, Malformation.BAD_SPACE)
    for word in words[has_letter + 1 :]:
        yield malformed(word, Malformation.UNSUPPORTED)
    for word in words:
        if (word.number or 0) > _LARGEST:
            yield malformed(word, Malformation.TOO_LARGE)


def expected_letter(variable: Variable) -> str | None:
    type_ = innermost(variable.type)
    if isinstance(type_, Resource | Block):
        return type_.traits.resource_class.value
    return "c" if isinstance(type_, Scalar | Vector | Matrix) else None


def _wrong_class(variable: Variable, word: Word, letter: str) -> Fact | None:
    expected = expected_letter(variable)
    if expected in (None, letter) or (expected == "c" and letter in "bi"):
        return None
    tolerated = False
    if isinstance(resource := innermost(variable.type), Resource):
        traits = resource.traits
        if traits.combined:
            return None
        writable = traits.resource_class is ResourceClass.UAV
        unchecked = traits.special is not None or (writable and traits.multisample)
        is_sampled = expected == "s" or (expected == "t" and traits.dimension is not None)
        tolerated = unchecked or (is_sampled and letter in "st")
    verdict = Verdict.SILENT if tolerated else Verdict.REFUSES
    return facts.WrongClass(declared(variable), word, expected or "", verdict)


def packed_offset(variable: Variable) -> int | None:
    """The byte that `packoffset` names."""
    if (packoffset := variable.annotations.packoffset) is None or not packoffset.words:
        return None
    word = packoffset.words[0]
    component = _COMPONENTS.get(word.rest.replace(" ", "")[:2], 0)
    return 16 * (word.number or 0) + 4 * component
