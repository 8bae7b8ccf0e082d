"""The stages of a pipeline, and what they need."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bindlens.generate.layouts.model import Stages
from bindlens.generate.refusal import Refusal
from bindlens.generate.shader import Shader
from bindlens.invocation import Stage
from bindlens.layout import describe
from bindlens.layout.declaration import EntryPoint
from bindlens.layout.model import REGISTERS, Binding, Kind, Status

_GIVE_A_SLOT = "write one in the shader, or give the compiler's command line"


class Part(NamedTuple):
    """One entry point of a pipeline."""

    shader: Shader
    entry: EntryPoint
    stage: Stage


class Pipeline(NamedTuple):
    name: str
    parts: tuple[Part, ...]


class Need(NamedTuple):
    """A resource that a stage declares."""

    binding: Binding
    part: Part
    is_used: bool  # or may be

    @property
    def slot(self) -> tuple[int, int]:
        return self.binding.space, self.binding.index or 0


def needs(parts: Sequence[Part]) -> Iterator[Need]:
    """Refuses a resource that is used and has no slot, since the layout would lack it."""
    for part in parts:
        for binding in part.shader.bindings:
            if binding.dropped or binding.entry not in (None, part.entry):
                continue
            is_used = part.shader.analysis.status(binding, part.entry) is not Status.UNUSED
            if binding.index is not None:
                yield Need(binding, part, is_used)
            elif is_used and binding.kind in (Kind.BINDING, *REGISTERS):
                cause = f"`{binding.name}` has no slot, so no pipeline layout can hold it"
                raise Refusal(cause, part.shader.path, _GIVE_A_SLOT)


def stages_of(some: Iterable[Need]) -> Stages:
    stages = {need.part.stage for need in some}
    return tuple(stage for stage in Stage if stage in stages)


def clash(one: Need, other: Need) -> Refusal:
    slot = describe.slot(other.binding, other.part.shader.target)
    return Refusal(
        f"`{one.binding.name}` and `{other.binding.name}` need different things at {slot}; move "
        "one, or if they never run together, list the pipelines under `[[pipelines]]`",
        other.part.shader.path,
    )


def undescribed(need: Need, why: str) -> Refusal:
    message = f"`{need.binding.name}` cannot be described, since {why}"
    return Refusal(f"{message}; write this pipeline's layout by hand", need.part.shader.path)
