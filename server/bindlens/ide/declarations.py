"""A buffer's struct in a host's language, to be copied."""

from collections.abc import Sequence

from bindlens.generate.options import Options
from bindlens.generate.refusal import Refusal
from bindlens.ide import sections
from bindlens.ide.lookup import Reference, named_at
from bindlens.layout.model import Buffer
from bindlens.layout.types import StructShape
from bindlens.program.types import Struct
from bindlens.syntax.cursor import Cursor
from bindlens.workspace import View


def buffer_at(views: Sequence[View], cursor: Cursor) -> tuple[View, Buffer] | None:
    """The buffer that the cursor names, or the first that holds the struct it names."""
    for view in sections.views_at(views, cursor)[:1]:
        named = named_at(view.analysis.program, cursor)
        for buffer in view.layout.buffers:
            if isinstance(named, Reference):
                is_meant = buffer.declaration is named.declaration and named.reaches(buffer)
            else:
                shape = buffer.type.shape
                span = shape.span if isinstance(shape, StructShape) else None
                is_meant = isinstance(named, Struct) and span == named.span
            if is_meant:
                return view, buffer
    return None


def declaration(views: Sequence[View], cursor: Cursor, options: Options) -> str:
    """For the active build. Raises `Refusal`."""
    # The server should start without the writers.
    from bindlens.generate import output
    from bindlens.workspace.generating import shader_of

    if (found := buffer_at(views, cursor)) is None:
        raise Refusal("there is no buffer here")
    view, buffer = found
    return output.declaration(shader_of(cursor.text.path, view), buffer, options)
