"""What the user's hardware allows."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Device:
    """Limits that differ between devices. None stands for the least that the API promises."""

    push_constant_bytes: int | None = None
    uniform_buffer_bytes: int | None = None
    descriptor_sets: int | None = None
    # For each stage:
    samplers: int | None = None
    sampled_images: int | None = None
    storage_images: int | None = None
    uniform_buffers: int | None = None
    storage_buffers: int | None = None
