"""What the user's hardware allows, and what the host has set up on it."""

from dataclasses import dataclass

from bindlens.checks.pipeline_layout import PipelineLayout
from bindlens.findings import Claim


@dataclass(frozen=True, slots=True)
class Device:
    """Limits that differ between devices. None stands for the least that the API promises."""

    pipeline_layout: PipelineLayout | None = None  # that the shader is to be used with
    held_elsewhere: frozenset[Claim] = frozenset()  # slots that no fix may pick
    push_constant_bytes: int | None = None
    host_checks_push_constants: bool = False  # it asks the device how many bytes it has
    uniform_buffer_bytes: int | None = None
    descriptor_sets: int | None = None
    # For each stage:
    samplers: int | None = None
    sampled_images: int | None = None
    storage_images: int | None = None
    uniform_buffers: int | None = None
    storage_buffers: int | None = None
