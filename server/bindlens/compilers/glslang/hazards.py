"""What glslang refuses, or accepts at a cost, in declarations that have been laid out."""

from collections.abc import Iterator
from itertools import zip_longest

from bindlens.caches import cached_on_owner
from bindlens.compilers.glslang.declarations import Global
from bindlens.compilers.glslang.options import Options, Sort
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.layout.facts import AfterSpecializedArray, Ignore, Ignored, PastCompilerLimit, Verdict
from bindlens.layout.model import UNITS, Fact, Kind, Layout
from bindlens.layout.reflect import declared
from bindlens.program.types import Array, Struct, Type, Variable, innermost

# glslang keeps these numbers in bit-fields, whose largest value stands for "none".
_LARGEST = {"set": 62, "binding": 65534, "location": 4094}
_BOUND = UNITS | {Kind.BINDING}


def past_limits(layout: Layout, options: Options) -> Iterator[Fact]:
    numbers = [
        (varying.declaration, varying.reason, "location", varying.index)
        for varying in layout.varyings
        if (varying.index or 0) > _LARGEST["location"] and varying.reason.annotation
        if not varying.doubt
    ]
    for binding in () if options.relaxed_limits else layout.bindings:
        is_large = binding.space > _LARGEST["set"] or (binding.index or 0) > _LARGEST["binding"]
        if is_large and binding.kind in _BOUND and binding.root and not binding.doubt:
            numbers.append((binding.root, binding.reason, "set", binding.space))
            numbers.append((binding.root, binding.reason, "binding", binding.index))
    for declaration, reason, what, number in numbers:
        if number is not None and number > _LARGEST[what]:
            written = declaration.annotations.qualifier(what)
            place = written.span if written else reason.annotation or declaration.span
            yield PastCompilerLimit(declaration, place, what, number, _LARGEST[what])


def misplaced_offset(declaration: Global) -> Iterator[Fact]:
    """Outside a block, only an atomic counter may have an `offset`."""
    variable = declaration.variable
    offset = variable.annotations.qualifier("offset")
    if offset and (declaration.block or not variable.name or _is_no_counter(declaration)):
        yield Ignored(declared(variable), offset.span, Ignore.OFFSET_ON_WHOLE, Verdict.REFUSES)


def _is_no_counter(declaration: Global) -> bool:
    return declaration.sort not in (None, Sort.ATOMIC_COUNTER)


@cached_on_owner
def after_specialized_arrays(struct: Struct) -> tuple[Fact, ...]:
    """Offsets and strides are fixed when a shader is compiled, before it is specialised."""
    found: dict[Fact, None] = {}
    for field, following in zip_longest(struct.fields, struct.fields[1:]):
        if isinstance(inner := innermost(field.type), Struct):
            found |= dict.fromkeys(after_specialized_arrays(inner))
        if isinstance(field.type, Array) and (array := _growing_end(field, field.type.element)):
            found[_fact(array, field, is_next_element=True)] = None
        elif following is None or following.annotations.qualifier("offset"):
            continue  # An `offset` leaves room on purpose.
        elif array := _growing_end(field, field.type):
            found[_fact(array, following, is_next_element=False)] = None
    return tuple(found)


def _growing_end(field: Variable, type_: Type) -> Variable | None:
    """The array, sized by a specialisation constant, in which this type of the field ends."""
    while True:
        if isinstance(type_, Array):
            if type_.specialized or _is_computed(type_):
                return field
            type_ = type_.element
        elif isinstance(type_, Struct) and type_.fields:
            field = type_.fields[-1]
            type_ = field.type
        else:
            return None


def _is_computed(type_: Type) -> bool:
    length = type_.length if isinstance(type_, Array) else None
    return isinstance(length, Doubt) and length.kind is DoubtKind.SPECIALIZED


def _fact(array: Variable, follower: Variable, *, is_next_element: bool) -> Fact:
    counts_one = _is_computed(array.type)
    return AfterSpecializedArray(declared(array), declared(follower), is_next_element, counts_one)
