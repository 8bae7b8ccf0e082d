"""Which slots are held and which are free, across all the shaders of a project."""

from bindlens.workspace.index.index import (
    Index,
    Progress,
    Ranges,
    Steps,
    Taken,
    TooManyShaders,
    finish,
)

__all__ = ["Index", "Progress", "Ranges", "Steps", "Taken", "TooManyShaders", "finish"]
