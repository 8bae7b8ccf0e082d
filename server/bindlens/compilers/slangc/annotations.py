"""The ways to write a binding in Slang, and the mistakes that slangc finds in a `register`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bindlens.compilers.slangc.footprint import Counted, NonSlot
from bindlens.compilers.slangc.platforms import Platform
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt, Span
from bindlens.layout.facts import (
    Ignore,
    Ignored,
    Malformation,
    Malformed,
    UnknownClass,
    Verdict,
    WrongClass,
)
from bindlens.layout.model import REGISTERS, Fact, Kind
from bindlens.layout.reflect import declared
from bindlens.program.annotations import UNANNOTATED, Annotations, Attribute, Register, Word
from bindlens.program.resources import Special
from bindlens.program.types import Block, BlockKind, Resource, Variable, innermost

_LARGEST = 2**31 - 1  # slangc reads numbers into 32 bits, and lets them overflow
# The names of the attributes that take a parameter out of the ordinary slots.
PUSH_CONSTANT = ("vk::push_constant", "push_constant")
SHADER_RECORD = ("vk::shader_record", "shader_record")
SPECIALIZATION_CONSTANT = (
    "vk::constant_id",
    "vk::specialization_constant",
    "specializationconstant",
)


class Written(NamedTuple):
    """A slot as an annotation gives it."""

    number: int | Doubt
    space: int | Doubt
    span: Span

    def within_range(self) -> "Written":
        number, space = (
            Doubt(DoubtKind.NOT_EVALUATED, str(n), self.span, "is too large for slangc")
            if isinstance(n, int) and n > _LARGEST
            else n
            for n in self[:2]
        )
        return Written(number, space, self.span)


def binding(annotations: Annotations) -> Written | None:
    if attribute := annotations.attribute("vk::binding", "gl::binding", "gl_binding"):
        return Written(attribute.number(0), attribute.number(1, 0), attribute.span)
    index, set_ = annotations.qualifier("binding"), annotations.qualifier("set")
    if first := index or set_:
        return Written(index.number() if index else 0, set_.number() if set_ else 0, first.span)
    return None


def numbered(annotations: Annotations, name: str) -> Attribute | None:
    """`[[vk::location(1)]]` or `layout(location = 1)`, and their like."""
    return annotations.attribute(f"vk::{name}") or annotations.qualifier(name)


def is_push_constant(annotations: Annotations) -> bool:
    return bool(annotations.attribute(*PUSH_CONSTANT) or annotations.qualifier("push_constant"))


def is_shader_record(annotations: Annotations) -> bool:
    return bool(
        annotations.attribute(*SHADER_RECORD)
        or annotations.qualifier("shaderrecordext", "shaderrecordnv")
    )


def is_specialization_constant(annotations: Annotations) -> bool:
    return bool(
        annotations.attribute(*SPECIALIZATION_CONSTANT) or annotations.qualifier("constant_id")
    )


def register_slot(register: Register) -> tuple[Counted, Written] | None:
    """What a `register` asks for, if its class is known. A bare space is the index of a space."""
    if not register.words:
        return None
    first, *others = register.words
    if first.letters == "space":
        return NonSlot.SPACES, Written(first.number or 0, 0, register.span)
    if first.letters not in REGISTERS:
        return None
    space = others[0].number if others and others[0].letters == "space" else 0
    return Kind(first.letters), Written(first.number or 0, space or 0, register.span)


def mistake(variable: Variable, register: Register, *, is_read: bool) -> Fact | None:
    """Why slangc refuses this. It checks only the letter of one that the target does not read."""
    words = register.words
    if not words or len(words) > 2 or "[" in words[0].rest or not words[0].letters:
        word = words[0] if words else None
        return _malformed(variable, register, word, Malformation.UNSUPPORTED)
    first, letters = words[0], _letters(variable)
    if letters and first.text[0] not in letters:
        return _bad_class(variable, register, letters[0])
    if not is_read:
        return None
    if register_slot(register) is None or first.rest[:1] not in ("", "."):
        return _bad_class(variable, register, letters[:1] or None)
    if first.number is None:
        return _malformed(variable, register, first, Malformation.NO_NUMBER)
    if len(words) > 1 and (first.letters == "space" or not _is_space(words[1])):
        return _malformed(variable, register, words[1], Malformation.BAD_SPACE)
    if large := next((word for word in words if (word.number or 0) > _LARGEST), None):
        return _malformed(variable, register, large, Malformation.TOO_LARGE)
    return None


def on_field(field: Variable, platform: Platform) -> Iterator[Fact]:
    """No binding on a field counts, though a wrong letter is still refused."""
    annotations = field.annotations
    if annotations is UNANNOTATED:
        return
    for register in annotations.registers:
        if fact := mistake(field, register, is_read=False):
            yield fact
            return
    if (packoffset := annotations.packoffset) and packoffset.words:
        word = packoffset.words[0]
        if not word.text.startswith("c"):
            yield UnknownClass(declared(field), word, "c", Verdict.REFUSES)
        elif word.rest.lstrip(". ")[:1] not in "xyzw":
            yield _malformed(field, packoffset, word, Malformation.UNSUPPORTED)
    if span := _meant_for(annotations, platform):
        yield Ignored(declared(field), span, Ignore.ON_FIELD)


def _meant_for(annotations: Annotations, platform: Platform) -> Span | None:
    """The annotation with which the user would expect to bind something on this platform."""
    if platform.descriptor_sets and (written := binding(annotations)):
        return written.span
    return annotations.registers[0].span if annotations.registers else None


def _malformed(
    variable: Variable, register: Register, word: Word | None, how: Malformation
) -> Fact:
    verdict = Verdict.SILENT if how is Malformation.TOO_LARGE else Verdict.REFUSES
    return Malformed(declared(variable), register, word, how, verdict)


def _letters(variable: Variable) -> str:
    """The register letters that the type allows; none if slangc does not check it."""
    type_ = innermost(variable.type)
    if isinstance(type_, Block):
        return "b" if type_.kind is BlockKind.CONSTANT else ""
    if isinstance(type_, Resource) and type_.traits.special in _CHECKED:
        return type_.traits.resource_class + ("s" if type_.traits.combined else "")
    return ""


def _bad_class(variable: Variable, register: Register, expected: str | None) -> Fact:
    word = register.words[0]
    if word.letters == "space" or _PROFILE.match(word.text):
        return _malformed(variable, register, word, Malformation.UNSUPPORTED)
    if expected and word.letters.lower() in REGISTERS and word.letters != expected:
        return WrongClass(declared(variable), word, expected, Verdict.REFUSES)
    return UnknownClass(declared(variable), word, expected, Verdict.REFUSES)


def _is_space(word: Word) -> bool:
    return word.letters == "space" and word.number is not None and not word.rest


_CHECKED = (None, Special.ACCELERATION_STRUCTURE)
_PROFILE = re.compile(r"[vhdgpc]s(_|$)")
