"""Whether the code that an entry point may run touches one member of a buffer."""

from collections.abc import Sequence

from bindlens.analysis import Analysis
from bindlens.layout.model import Buffer, Status
from bindlens.layout.types import Member
from bindlens.program.usage import Certainty


def reads(analysis: Analysis, buffer: Buffer, path: Sequence[Member]) -> bool:
    """Each name on the way must follow the one before, unless that is copied or passed whole."""
    binding, reach = analysis.layout.binding_of(buffer), analysis.usage.reach()
    steps = [one.declaration for one in path if not one.declaration.transparent]
    if any(step.name not in reach.words for step in steps):  # No function need be parsed for this.
        return False
    if not analysis.usage.has_roots or (binding and analysis.mentions(binding) is Status.UNUSED):
        return False
    if buffer.pointers and not any(analysis.reaches(one, None) for one in buffer.pointers):
        return False
    members, own = reach.members, buffer.declaration
    holder = own.name if own and not own.transparent else None
    if steps and holder is None and buffer.pointers is None:
        first = steps.pop(0)
        variable, holder = analysis.usage.variable(first), first.name
        if variable and reach.mentions(variable) is Certainty.NO and not members.is_bare(holder):
            return False
    for step in steps:
        if not members.follows(holder, step.name):
            return False
        holder = step.name
    return True


def is_indexed(analysis: Analysis, buffer: Buffer) -> bool:
    """Whether code steps from the target of a pointer to those that lie after it."""
    members = analysis.usage.reach().members
    return any(members.is_indexed(pointer.name) for pointer in buffer.pointers or ())


def is_reinterpreted(analysis: Analysis, name: str) -> bool:
    return analysis.usage.reach().members.is_reinterpreted(name)
