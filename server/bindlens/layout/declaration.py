"""What a layout keeps of the source."""

from dataclasses import dataclass
from typing import NamedTuple

from bindlens.findings import Span
from bindlens.invocation import Stage
from bindlens.program.annotations import Annotations


@dataclass(slots=True, eq=False)  # Not frozen, because that is three times slower to make.
class Declaration:
    """What was written on a global, a field or a parameter, apart from its type.

    There is one for each declaration of a program, so they are compared by identity.
    """

    name: str
    namespace: tuple[str, ...]
    span: Span  # of the name
    extent: Span  # from its first attribute or modifier to its last annotation
    declarator_end: Span  # empty: where a `: register(...)` would go
    modifiers: frozenset[str]
    annotations: Annotations
    initializer: Span | None
    bits: int | None  # a bit-field's width
    transparent: bool  # its members are named without it: a cbuffer, a nameless block, a base
    shares_statement: bool  # as in `Texture2D a, b;`, where an attribute applies to both
    is_parameter_block: bool

    @property
    def path(self) -> str:
        """The name with its namespace."""
        return "::".join((*self.namespace, self.name))


class EntryPoint(NamedTuple):
    name: str
    stage: Stage | None = None
    namespace: tuple[str, ...] = ()
    span: Span | None = None  # of the name; None if the function was not found

    @property
    def path(self) -> str:
        """The name with its namespace."""
        return "::".join((*self.namespace, self.name))

    @property
    def id(self) -> str:
        """As in "main(vertex)". In GLSL, every stage of a program has a `main`."""
        return f"{self.path}({self.stage or ''})"


class ResourceId(NamedTuple):
    """Names a resource alike in every variant and revision, and wherever it is kept whole."""

    path: str  # with its namespace, as in `Scene::material.albedo`
    entry: str = ""  # the `EntryPoint.id`, for a parameter

    def __str__(self) -> str:
        return f"{self.entry}.{self.path}" if self.entry else self.path

    @classmethod
    def of(cls, name: str, root: Declaration | None, entry: EntryPoint | None) -> "ResourceId":
        """From the name in a compiler's reflection, which has the namespace only under slangc."""
        if root and root.namespace:
            name = "::".join((*root.namespace, name.rpartition("::")[2]))
        return cls(name, entry.id if entry else "")


class Site(NamedTuple):
    """A place that can be shown without the text of its file."""

    path: str
    line: int  # from 1, like the column
    column: int
