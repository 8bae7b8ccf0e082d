"""A layout together with its program, for the few features that look up or edit source text."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from bindlens.analysis.root_signature import Coverage, coverage
from bindlens.analysis.signature_sources import SignatureSources, find_signatures
from bindlens.analysis.usage import Usage
from bindlens.findings import Doubt, Location, Origin, Place
from bindlens.layout.declaration import Declaration, EntryPoint, Site
from bindlens.layout.model import Binding, Buffer, Kind, Layout, Role, Status
from bindlens.layout.reflect import declared
from bindlens.program import unknowns
from bindlens.program.model import Program
from bindlens.program.types import Type, struct_of
from bindlens.program.usage import HEAPS, CodeSearch
from bindlens.source.text import Text

# The rules may not import `program/`, so they take `HEAPS` from here.
__all__ = ["HEAPS", "Analysis", "Pipeline"]


@dataclass(eq=False)
class Analysis:
    layout: Layout
    program: Program
    usage: Usage
    # How this compiler and target would pack a type: in a constant buffer, then in a structured
    # buffer.
    pack: Callable[[Type], Sequence[Buffer]]

    def resolved(self) -> Layout:
        """The layout with every status and site entered, so that it needs nothing else."""
        layout = self.layout
        for binding in layout.bindings:
            self.site(layout.first_declaration(binding))
            for entry in (None, *layout.entry_points):
                self.status(binding, entry)
        return layout

    # Usage

    def status(self, binding: Binding, entry: EntryPoint | None = None) -> Status:
        """Whether this entry point, or any of the program's, needs the resource."""
        if (status := self.layout.statuses.get((binding, entry))) is None:
            status = self.layout.statuses[binding, entry] = self._status(binding, entry)
        return status

    def mentions(self, binding: Binding, entry: EntryPoint | None = None) -> Status:
        """A cheap upper bound on `status`: whether reachable code names it, even to no effect."""
        return Status.UNUSED if binding.dropped else self.usage.mentions(binding, entry)

    def may_use(self, binding: Binding, entry: EntryPoint | None = None) -> bool:
        return self.mentions(binding, entry) is not Status.UNUSED

    def _status(self, binding: Binding, entry: EntryPoint | None) -> Status:
        if binding.dropped:
            return Status.UNUSED
        if binding.entry and entry in (None, binding.entry):
            return self._status_of_parameter(binding, binding.entry)
        status = self.usage.of(binding, entry)
        # A constant also sizes arrays and groups, and a heap is also reached through handles.
        serves_unnamed = binding.kind is Kind.CONSTANT_ID or binding.role is Role.HEAP
        return Status.UNDECIDED if serves_unnamed and status is Status.UNUSED else status

    def _status_of_parameter(self, binding: Binding, entry: EntryPoint) -> Status:
        buffer = self.layout.buffer_of(binding)
        members = buffer.members if buffer else ()
        names = {binding.root.name} if binding.root else {member.name for member in members}
        if (is_named := self.search.uses_parameter(self.usage.functions[entry], names)) is None:
            return Status.UNDECIDED
        return Status.USED if is_named else Status.UNUSED

    # Places

    @property
    def texts(self) -> Mapping[str, Text]:
        """Every file that was read."""
        return self.program.texts

    def origin(self, place: Place) -> Origin:
        return self.program.origin(place)

    def locate(self, place: Place) -> Location:
        return self.program.locate(place)

    def written(self, place: Place) -> str:
        """What the user typed there, on one line."""
        path, start, end = self.locate(place)
        text = self.texts.get(path)
        return " ".join(text.content[start:end].split()) if text else ""

    def site(self, declaration: Declaration | None) -> Site:
        """What the source never declares, such as a heap, stands at the top of the shader."""
        if declaration not in self.layout.sites:
            site = Site(self.layout.invocation.files[0], 1, 1)
            at = declaration and self.locate(declaration.span)
            if at and (text := self.texts.get(at.path)):
                line, column = text.position(at.start)
                site = Site(at.path, line + 1, column + 1)
            self.layout.sites[declaration] = site
        return self.layout.sites[declaration]

    # Look-ups

    @cached_property
    def search(self) -> CodeSearch:
        return CodeSearch(self.program)

    def is_named(self, declaration: Declaration) -> bool:
        """Whether any function, called or not, spells its name or that of a nameless member."""
        block = self.usage.variable(declaration) if declaration.transparent else None
        struct = struct_of(block.type) if block else None
        members = struct.fields if struct else ()
        return self.search.names({declaration.name, *(member.name for member in members)})

    def parameters(self, entry: EntryPoint) -> list[Declaration]:
        return list(map(declared, self.usage.functions[entry].signature().parameters))

    def code_behind(self, doubts: Iterable[Doubt]) -> list[tuple[Doubt, str]]:
        """The declarations that depend on these doubts, in a form that revisions can compare."""
        return unknowns.code_behind(self.program, doubts)

    def reaches(self, declaration: Declaration, entry: EntryPoint | None) -> bool:
        """Whether the code that an entry point may run spells its name."""
        return declaration.name in self.usage.reach(entry).words

    @cached_property
    def imported(self) -> frozenset[Declaration]:
        """The globals of modules that are not on the command line."""
        modules = (module for module in self.program.modules if module.imported)
        return frozenset(declared(variable) for module in modules for variable in module.variables)

    @cached_property
    def signature_sources(self) -> SignatureSources:
        return find_signatures(self.layout, self.program)

    @cached_property
    def root_signatures(self) -> Sequence[Coverage]:
        """One for each entry point that has a root signature."""
        assignments = self.signature_sources.assignments
        return [coverage(self.layout, self.usage, assignment) for assignment in assignments]

    def held_against(self, root_signature: str) -> Sequence[Coverage]:
        """For a root signature from outside the shader. Its spans cannot be located."""
        assignments = self.signature_sources.from_host(root_signature, self.program)
        return [coverage(self.layout, self.usage, assignment) for assignment in assignments]


@dataclass(frozen=True, slots=True)
class Pipeline:
    """Analyses of one target whose stages run together."""

    name: str
    stages: tuple[Analysis, ...]
    guessed: bool = False  # paired by bindlens, not by the user
    # The entry points that it has, if the analyses have others too.
    entries: frozenset[tuple[Analysis, EntryPoint]] | None = None
