"""A layout as rules see it: with the look-ups that they share, each made when first needed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar, cast
from weakref import WeakKeyDictionary

from bindlens.checks.device import Device
from bindlens.checks.edits import BindingEditor
from bindlens.findings import Finding, Fix, Location, Place, Related, Severity
from bindlens.invocation import Stage
from bindlens.layout import describe
from bindlens.layout.facts import Validated, Verdict
from bindlens.layout.model import Binding, Buffer, Fact, Layout, Role, Use
from bindlens.layout.root_signature import Coverage, root_signatures
from bindlens.program.model import EntryPoint
from bindlens.program.types import Block, Struct, Variable
from bindlens.program.usage.sketch import words
from bindlens.source.text import Text

_F = TypeVar("_F", bound=Fact)
_GRAPHICS = list(Stage)[: list(Stage).index(Stage.FRAGMENT) + 1]
_searched: dict[str, WeakKeyDictionary[Text, bool]] = defaultdict(WeakKeyDictionary)


class Subject:
    def __init__(self, layout: Layout, device: Device, *, paired: bool = False) -> None:
        self.layout = layout
        self.device = device
        self.paired = paired  # bindlens, not the user, put it in a pipeline
        self.program = layout.program
        self.target = layout.invocation.target
        self.guessed = layout.invocation.guessed
        self._paths: dict[Binding, str] = {}
        self.facts: dict[type[Fact], list[Fact]] = defaultdict(list)
        for fact in layout.facts:
            self.facts[type(fact)].append(fact)

    # Wording

    def report(
        self,
        place: Place,
        severity: Severity,
        message: str,
        *,
        on: Variable | None = None,
        related: Iterable[Related] = (),
        fixes: Iterable[Fix] = (),
    ) -> Finding:
        """A finding about the declaration `on`. The runner fills in the rule's name."""
        location, definition, _ = self.program.origin(place)
        notes = (*related, *([Related(definition, "from this macro")] if definition else ()))
        declaration = self.program.locate(on.declaration) if on else None
        possible = tuple(fix for fix in fixes if fix.edits)
        return Finding("", severity, location, message, notes, possible, declaration=declaration)

    def note(self, place: Place, message: str) -> Related:
        return Related(self.program.locate(place), message)

    def severity(self, verdict: Verdict, if_guessed: Severity = Severity.WARNING) -> Severity:
        """For a fault that matters whether or not the compiler objects."""
        if verdict is Verdict.REFUSES:
            return if_guessed if self.guessed else Severity.ERROR
        return Severity.HINT if verdict is Verdict.SUPPRESSED else Severity.WARNING

    def slot(self, binding: Binding) -> str:
        return describe.slot(binding, self.target)

    def declarer(self, binding: Binding) -> Variable | None:
        """The declaration to blame: for `$Globals` and `$Params`, that of the first member."""
        if variable := binding.root or binding.variable:
            return variable
        buffer = self.buffer(binding)
        return buffer.members[0].variable if buffer and buffer.members else None

    def place(self, binding: Binding) -> Place:
        """The annotation that chose its slot, or else its name."""
        if binding.reason.annotation and binding.role in (Role.DECLARED, Role.COUNTER):
            return binding.reason.annotation
        return self.name_place(binding)

    def name_place(self, binding: Binding) -> Place:
        if variable := self.declarer(binding):
            return variable.span
        entries = self.program.entry_points
        return entries[0].function.span if entries else self.top

    def path(self, binding: Binding) -> str:
        """The file that declares it."""
        if binding not in self._paths:
            self._paths[binding] = self.program.locate(self.name_place(binding)).path
        return self._paths[binding]

    def written(self, place: Place) -> Location:
        """Where the characters stand, even if that is in a macro's body."""
        origin = self.program.origin(place)
        return origin.definition or origin.location

    @property
    def top(self) -> Location:
        """For what is about no place in particular."""
        return Location(self.layout.invocation.files[0], 0, 0)

    # Look-ups

    def facts_of(self, kind: type[_F]) -> Sequence[_F]:
        return cast(Sequence[_F], self.facts.get(kind, ()))

    @property
    def validation(self) -> Verdict:
        """What the compiler does about root signatures and the limits of the API."""
        return Verdict.REFUSES if Validated in self.facts else Verdict.SILENT

    def use(self, binding: Binding, entry: EntryPoint | None = None) -> Use:
        """Whether reachable code names it. An error needs the costlier `Usage.of`."""
        return Use.NO if binding.dropped else self.layout.usage.mentions(binding, entry)

    def bindings_of(self, variable: Variable) -> Sequence[Binding]:
        """Those that this global or field declares."""
        return self._declared.get(variable, ())

    def buffer(self, binding: Binding) -> Buffer | None:
        return self._buffers.get((binding.name, binding.entry))

    def holder(self, buffer: Buffer) -> Binding | None:
        return self._holders.get((buffer.name, buffer.entry))

    def finds(self, pattern: str) -> bool:
        """Whether any file matches: a quick way to rule out reading function bodies."""
        searched = _searched[pattern]
        for text in self.program.texts.values():
            if (found := searched.get(text)) is None:
                found = searched[text] = re.search(pattern, text.content) is not None
            if found:
                return True
        return False

    def names(self, variable: Variable) -> bool:
        """Whether any function, called or not, spells its name, or that of a nameless member."""
        spellings = set(_spellings(variable))
        bodies = (entry.function.body or "" for entry in self.program.entry_points)
        if any(not spellings.isdisjoint(words(body)) for body in bodies):
            return True
        return not spellings.isdisjoint(self._identifiers)

    @cached_property
    def editor(self) -> BindingEditor:
        return BindingEditor(self.layout)

    @cached_property
    def coverages(self) -> Sequence[Coverage]:
        return root_signatures(self.layout)

    @cached_property
    def stages(self) -> Sequence["Shader"]:
        """Its own entry points, if they plainly form one pipeline."""
        return pipeline_stages([self])

    @cached_property
    def _declared(self) -> Mapping[Variable | None, Sequence[Binding]]:
        declared = defaultdict(list)
        for binding in self.layout.bindings:
            declared[binding.variable].append(binding)
        return declared

    @cached_property
    def _buffers(self) -> Mapping[tuple[str, str | None], Buffer]:
        return {(buffer.name, buffer.entry): buffer for buffer in self.layout.buffers}

    @cached_property
    def _holders(self) -> Mapping[tuple[str, str | None], Binding]:
        return {(binding.name, binding.entry): binding for binding in self.layout.bindings[::-1]}

    @cached_property
    def _identifiers(self) -> frozenset[str]:
        functions = self.program.names.all_functions()
        return frozenset().union(*(words(function.body or "") for function in functions))


class Shader(NamedTuple):
    """One stage of a pipeline."""

    subject: Subject
    entry: EntryPoint
    stage: Stage

    def __str__(self) -> str:
        return f"the {self.stage} shader"

    def uses(self, binding: Binding) -> bool:
        return self.subject.use(binding, self.entry) is not Use.NO


def pipeline_stages(subjects: Iterable[Subject]) -> Sequence[Shader]:
    """The graphics stages in order; none if there are fewer than two, or a choice among them."""
    shaders = [
        Shader(subject, entry, entry.stage)
        for subject in subjects
        for entry in subject.program.entry_points
        if entry.stage is not None and entry.stage in _GRAPHICS
    ]
    stages = {shader.stage for shader in shaders}
    if len(shaders) < 2 or len(stages) < len(shaders) or {Stage.MESH, Stage.VERTEX} <= stages:
        return ()
    return sorted(shaders, key=lambda shader: _GRAPHICS.index(shader.stage))


def is_placed(binding: Binding) -> bool:
    """Whether it certainly holds the slot that it shows."""
    return binding.index is not None and binding.doubt is None and not binding.dropped


def title(binding: Binding) -> str:
    """The name for a message."""
    return (
        f"the counter of `{binding.name}`" if binding.role is Role.COUNTER else f"`{binding.name}`"
    )


def _spellings(variable: Variable) -> Iterator[str]:
    yield variable.name
    if variable.transparent:
        body = variable.type.element if isinstance(variable.type, Block) else variable.type
        if isinstance(body, Struct):
            yield from (field.name for field in body.fields)
