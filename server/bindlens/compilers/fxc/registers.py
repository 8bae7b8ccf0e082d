"""`register(...)` where fxc reads it otherwise than dxc does."""

from collections.abc import Iterator

from bindlens.caches import cached_on_owner
from bindlens.compilers.fxc.command_line import Profile
from bindlens.compilers.hlsl.registers import Reading, Slot, expected_letter, read_registers
from bindlens.layout import facts
from bindlens.layout.facts import Malformation, Verdict
from bindlens.layout.model import Fact
from bindlens.layout.reflect import declared
from bindlens.program.types import Block, Resource, Variable, innermost


@cached_on_owner
def registers_for(variable: Variable, profile: Profile) -> Reading:
    """The registers that hold under this profile, at most one of each letter, and their faults."""
    slots, shared = read_registers(variable)
    is_bound = isinstance(innermost(variable.type), Resource | Block)
    # Plain data takes any letter, of which only `c` means something.
    excused = (facts.WrongClass,) if is_bound else (facts.WrongClass, facts.UnknownClass)
    found = [fact for fact in shared if not isinstance(fact, excused)]
    chosen: dict[str, Slot] = {}
    for slot in slots:
        found += _faults(variable, slot, profile) if is_bound else ()
        if profile.model == "5_1":  # It heeds no profile there, and takes the first register.
            chosen.setdefault(slot.letter, _indexed(slot))
        elif slot.profile in ("", profile.kind, profile.name):
            first = chosen.setdefault(slot.letter, _indexed(slot))
            if first.profile != slot.profile:
                verdict = Verdict.REFUSES if first.number != slot.number else Verdict.SILENT
                found.append(facts.Conflict(declared(variable), first.span, slot.span, verdict))
    return Reading(tuple(chosen.values()), tuple(found))


def _indexed(slot: Slot) -> Slot:
    """`t10[2]` is `t12`."""
    index = slot.word.rest.strip("[] ")
    is_number = index.isdecimal() and len(index) < 10
    return slot._replace(number=slot.number + int(index)) if is_number else slot


def _faults(variable: Variable, slot: Slot, profile: Profile) -> Iterator[Fact]:
    has_spaces, type_ = profile.model == "5_1", innermost(variable.type)
    register = next(one for one in variable.annotations.registers if one.span == slot.span)
    lacks = (
        [register.words[-1]] if slot.space is not None and not (has_spaces and slot.letter) else []
    )
    lacks += [register.words[0]] if slot.profile and isinstance(type_, Block) else []
    for word in lacks:
        how = Malformation.UNSUPPORTED
        yield facts.Malformed(declared(variable), register, word, how, Verdict.REFUSES)
    expected = expected_letter(variable)
    if expected and slot.letter not in ("", expected):
        # In Direct3D 9, a texture and its sampler were one thing.
        is_texture = isinstance(type_, Resource) and expected == "t" and type_.traits.dimension
        tolerated = not has_spaces and slot.letter in "st" and (is_texture or expected == "s")
        verdict = Verdict.SILENT if tolerated else Verdict.REFUSES
        yield facts.WrongClass(declared(variable), slot.word, expected, verdict)
