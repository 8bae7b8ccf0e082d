"""What each compute shader asks of a workgroup."""

from collections.abc import Iterator

from bindlens.analysis import Analysis
from bindlens.compilers.tint.packer import measure
from bindlens.layout.apis import api_of
from bindlens.layout.facts import Workgroup
from bindlens.layout.packing import ROW, round_up
from bindlens.layout.reflect import entry_point
from bindlens.program.usage import Certainty


def of_entry_points(analysis: Analysis) -> Iterator[Workgroup]:
    """What is not known, such as a size that an `override` gives, counts as the least."""
    shared = (one for one in analysis.program.globals if "workgroup" in one.modifiers)
    sizes = {one: round_up(measure(one.type).size, ROW) for one in shared}
    limit = api_of(analysis.layout.invocation).workgroup.get("bytes")
    if limit and sum(sizes.values()) <= limit.most:
        sizes = {}  # No entry point can pass the limit, so no body need be read.
    for entry in analysis.program.entry_points:
        if written := entry.annotations.attribute("workgroup_size"):
            numbers = (written.number(axis, default=1) for axis in range(3))
            size = tuple(number if isinstance(number, int) else 1 for number in numbers)
            own = entry_point(entry)
            used = (
                taken
                for variable, taken in sizes.items()
                if analysis.usage.reach(own).mentions(variable) is Certainty.YES
            )
            yield Workgroup(own, written.brackets, size, sum(used))
