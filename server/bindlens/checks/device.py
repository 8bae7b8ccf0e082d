"""What the user's hardware allows, and what the host has set up on it."""

from dataclasses import dataclass
from enum import Flag, auto

from bindlens.checks.pipeline_layout import PipelineLayout
from bindlens.findings import Claim


class HostHabit(Flag):
    """What host code is seen to do that excuses a shader."""

    NONE = 0
    CHECKS_PUSH_CONSTANTS = auto()  # It asks the device how many it has, or requires Vulkan 1.4.
    NUMBERS_WGSL = auto()  # It gives bindings and locations to WGSL by name, as Blade does.


@dataclass(frozen=True, slots=True)
class Device:
    """Limits that differ between devices. None stands for the least that the API promises."""

    pipeline_layout: PipelineLayout | None = None  # that the shader is to be used with
    held_elsewhere: frozenset[Claim] = frozenset()  # slots that no fix may pick
    push_constant_bytes: int | None = None
    habits: HostHabit = HostHabit.NONE
    uniform_buffer_bytes: int | None = None
    descriptor_sets: int | None = None
    # For each stage:
    samplers: int | None = None
    sampled_images: int | None = None
    storage_images: int | None = None
    uniform_buffers: int | None = None
    storage_buffers: int | None = None
