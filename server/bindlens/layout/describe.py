"""The words for slots, locations and kinds of resource, the same wherever they are shown."""

from bindlens.doubts import OF_ORDER, OF_USAGE
from bindlens.findings import Doubt
from bindlens.invocation import Language, Target
from bindlens.layout.apis import APIS, DIALECTS
from bindlens.layout.model import (
    REGISTERS,
    UNNUMBERED,
    Binding,
    Direction,
    Kind,
    Rate,
    Role,
    Varying,
    Why,
)
from bindlens.program.resources import Counter, Dimension, ResourceClass, Special, Traits

UNIT_NOUNS = {
    Kind.UNIFORM_BLOCK: "uniform block binding",
    Kind.STORAGE_BLOCK: "storage block binding",
    Kind.TEXTURE_UNIT: "texture unit",
    Kind.IMAGE_UNIT: "image unit",
    Kind.ATOMIC_COUNTER: "atomic counter binding",
}


def slot(binding: Binding, target: Target) -> str:
    """As in "t0, space1" or "set 1, binding 1"; in doubt, with "or later", "or earlier" or "?"."""
    if binding.kind in UNNUMBERED:
        return slot_at(binding.kind, 0, 0, 1, target)
    if binding.reason.why is Why.HOST:
        return f"set by {binding.reason.flag or 'the host'}"
    if binding.index is None:
        return "unknown" if binding.doubt else "no slot"
    if binding.doubt is None:
        run = slot_at(binding.kind, binding.space, binding.index, binding.count, target)
        return run if binding.offset is None else f"{run}, offset {binding.offset}"
    first = slot_at(binding.kind, binding.known_space, binding.index, 1, target)
    if binding.unknown_space and not binding.reason.automatic:
        return first
    if binding.doubt.other_values or binding.doubt.kind in OF_ORDER or not binding.reason.automatic:
        return f"{first}?"
    return f"{first} or {'earlier' if binding.doubt.kind in OF_USAGE else 'later'}"


def slot_at(kind: Kind, space: int | None, index: int, count: int | None, target: Target) -> str:
    """A run of slots: "t1-t4", "t2 and up, space1", "group 0, binding 3", "buffer(2)"."""
    if kind in UNNUMBERED:
        return kind.replace("_", " ")
    if kind in REGISTERS:
        run = _run(index, count, kind)
        return f"{run}, space{space}" if space else run
    if kind is Kind.BINDING:
        noun = "binding" if count in (0, 1) else "bindings"
        return f"{space_name(space, target)}, {noun} {_run(index, count)}"
    if kind in UNIT_NOUNS:
        return f"{UNIT_NOUNS[kind]}{'' if count in (0, 1) else 's'} {_run(index, count)}"
    if kind in (Kind.CONSTANT_ID, Kind.INPUT_ATTACHMENT):
        return f"{kind.replace('_', ' ')} {_run(index, count)}"
    return f"{kind}({_run(index, count)})"


def space_name(space: int | None, target: Target) -> str:
    """As in "space1", "set 1" or "group 1"; "group ?" for one that is not known."""
    noun, which = APIS[target].space_noun, "?" if space is None else space
    return f"space{which}" if noun == "space" else f"{noun} {which}"


def location(varying: Varying) -> str:
    """As in "location 2", "locations 2-4" or "v1.zw"; the semantic, for one that has no place."""
    if varying.reason.why is Why.HOST:
        return "found by name"
    if varying.index is None:
        return "unknown" if varying.doubt else varying.semantic or "no location"
    if varying.element:
        text = registers(varying, varying.index, varying.count)
    else:
        noun = "locations" if varying.count > 1 else "location"
        text = "" if varying.rate is Rate.VERTEX else f"per-{varying.rate} "
        text += f"{noun} {_run(varying.index, varying.count)}"
        text += f", component {varying.component}" if varying.component else ""
        text += f", index {varying.blend_index}" if varying.blend_index else ""
    return f"{text}?" if varying.doubt else text


def registers(varying: Varying, first: int, count: int = 1) -> str:
    """Some of a varying's Direct3D registers, as in "v1.zw", "o2-o4.xyz" or "patch o0.w"."""
    width = varying.element.width if varying.element else 4
    mask = "xyzw"[varying.component : varying.component + width]
    words = (
        "" if varying.rate is Rate.VERTEX else varying.rate,
        f"stream {varying.stream}" if varying.stream else "",
        f"{_run(first, count, 'v' if varying.direction is Direction.INPUT else 'o')}.{mask}",
    )
    return " ".join(filter(None, words))


def descriptor(binding: Binding, target: Target) -> str:
    """As in "uniform buffer". Empty on a target that has no descriptor types."""
    known = binding.descriptor if APIS[target].has_descriptor_types else None
    return known.label if known else ""


def declaration(type_: str, element: str, name: str, language: Language) -> str:
    """With array dimensions after the name. `element` is the type without them."""
    if DIALECTS[language].has_at_attributes:
        space, bracket, held = (
            type_.partition("> ") if type_.startswith("var<") else ("", "", type_)
        )
        return f"{space}{bracket}{name}: {held}"
    return f"{element} {name}{type_.removeprefix(element)}"


def title(binding: Binding) -> str:
    """The name for a message."""
    name = f"`{binding.id.path}`"
    return f"the counter of {name}" if binding.role is Role.COUNTER else name


def other_values(doubt: Doubt | None) -> str:
    """What follows a number that switches move, as in "; t1 with FOG". Empty for any other."""
    return f"; {doubt.alternatives}".replace("`", "") if doubt and doubt.other_values else ""


def number(value: int, doubt: object) -> str:
    """With a question mark if it is in doubt."""
    return f"{value}?" if doubt else str(value)


def resource(traits: Traits) -> str:
    """As in "read-only 2D texture (SRV)"."""
    if traits.special:
        return _SPECIAL_NAMES[traits.special]
    if traits.resource_class is ResourceClass.SAMPLER:
        return "sampler"
    if traits.resource_class is ResourceClass.CBV:
        return "constant buffer (CBV)"
    access = "read-only" if traits.resource_class is ResourceClass.SRV else "writable"
    if traits.rov or traits.feedback:
        access = "rasterizer-ordered" if traits.rov else "sampler-feedback"
    if traits.combined:
        return f"{access} {shape(traits)} with its sampler"
    return f"{access} {shape(traits)} ({traits.resource_class.name})"


def _run(index: int, count: int | None, letter: str = "") -> str:
    if count is None:
        return f"{letter}{index} and up"
    return f"{letter}{index}" + (f"-{letter}{index + count - 1}" if count > 1 else "")


def shape(traits: Traits) -> str:
    """As in "2D texture array" or "structured buffer"."""
    if traits.dimension:
        dimension = "cube" if traits.dimension is Dimension.CUBE else traits.dimension
        noun = f"{dimension} texture array" if traits.array else f"{dimension} texture"
        return f"multisampled {noun}" if traits.multisample else noun
    if traits.counter is Counter.ALWAYS:
        return "structured buffer with a counter"
    if traits.raw:
        return "structured buffer" if traits.strided else "raw buffer"
    return "texture buffer" if traits.row_layout else "typed buffer"


_SPECIAL_NAMES = {
    Special.ACCELERATION_STRUCTURE: "acceleration structure (SRV)",
    Special.SUBPASS_INPUT: "input attachment",
    Special.ATOMIC_COUNTER: "atomic counter",
    Special.DYNAMIC: "resource whose type is chosen where it is read",
    Special.TENSOR: "tensor",
}
