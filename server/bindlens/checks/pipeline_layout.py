"""What a project's host code provides to its shaders, as its configuration declares it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from bindlens.invocation import Stage
from bindlens.layout.descriptors import Descriptor


class DescriptorBinding(NamedTuple):
    """One `VkDescriptorSetLayoutBinding`."""

    descriptor: Descriptor | None  # None: mutable, so it may hold any type
    length: int | None = 1  # how many descriptors; None: unbounded
    size: int | None = None  # the bytes that the host binds, if they are declared
    stages: frozenset[Stage] = frozenset()  # empty: all


class PushConstantRange(NamedTuple):
    offset: int
    size: int
    stages: frozenset[Stage] = frozenset()  # empty: all


@dataclass(frozen=True, slots=True)
class PipelineLayout:
    """A part that is None is not declared, and is not checked."""

    # By set and binding.
    descriptors: Mapping[tuple[int, int], DescriptorBinding] | None = field(
        default=None, hash=False
    )
    open_sets: frozenset[int] = frozenset()  # which each shader may fill as it likes
    push_constants: tuple[PushConstantRange, ...] | None = None
    root_signature: str | None = None  # in HLSL's syntax
