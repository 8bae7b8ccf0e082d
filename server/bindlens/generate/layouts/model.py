"""Each API's description of what a pipeline binds."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from bindlens.invocation import Stage
from bindlens.layout.descriptors import Descriptor
from bindlens.layout.model import Kind
from bindlens.syntax.root_signature import Visibility

Stages: TypeAlias = tuple[Stage, ...]  # in pipeline order


class SetBinding(NamedTuple):
    name: str
    binding: int
    descriptor: Descriptor
    descriptors: int | None  # None is unbounded, so the host says how many
    stages: Stages

    @property
    def written_count(self) -> str:
        """A number, or the name of the parameter through which the host gives it."""
        return str(self.descriptors or f"count{self.binding}")

    @property
    def note(self) -> str:
        return f"{self.name}: {self.descriptor.label}"


def count_parameters(bindings: Iterable[SetBinding]) -> list[str]:
    return [one.written_count for one in bindings if not one.descriptors]


class PushRange(NamedTuple):
    offset: int
    size: int
    stages: Stages


class SetLayouts(NamedTuple):
    """Vulkan's."""

    sets: Mapping[int, tuple[SetBinding, ...]]
    push_ranges: tuple[PushRange, ...]


class Range(NamedTuple):
    name: str
    kind: Kind
    space: int
    register: int
    descriptors: int | None


class Table(NamedTuple):
    """Its ranges follow each other without gaps."""

    visibility: Visibility
    ranges: tuple[Range, ...]


class RootSignature(NamedTuple):
    """Direct3D 12's."""

    flags: tuple[str, ...]  # as in `D3D12_ROOT_SIGNATURE_FLAG_…`
    tables: tuple[Table, ...]
    text: tuple[str, ...]  # the lines of the same in HLSL


class GroupEntry(NamedTuple):
    name: str
    binding: int
    stages: Stages
    resource: str  # these have the names of the JavaScript API, as in "storageTexture"
    properties: Mapping[str, str | int | bool]


class BindGroups(NamedTuple):
    """WebGPU's."""

    groups: Mapping[int, tuple[GroupEntry, ...]]


PipelineLayout: TypeAlias = SetLayouts | RootSignature | BindGroups
