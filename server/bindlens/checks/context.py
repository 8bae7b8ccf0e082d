"""What a rule is given: one analysis, the device, and ways to word a finding."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar, cast

from bindlens.analysis import Analysis
from bindlens.checks.device import Device
from bindlens.checks.edits import BindingEditor
from bindlens.checks.free_slots import FreeSlots
from bindlens.findings import SERIOUS, Finding, Fix, Location, Place, Related, Severity
from bindlens.invocation import GRAPHICS_STAGES, Stage
from bindlens.layout import describe
from bindlens.layout.apis import api_of
from bindlens.layout.declaration import Declaration, EntryPoint
from bindlens.layout.facts import Validated, Verdict
from bindlens.layout.model import Binding, Direction, Fact, Role, Varying
from bindlens.source.expansion import TroubleKind

_F = TypeVar("_F", bound=Fact)


class RuleContext:
    def __init__(self, analysis: Analysis, device: Device, *, paired: bool = False) -> None:
        self.analysis = analysis
        self.layout = layout = analysis.layout
        self.device = device
        self.paired = paired  # bindlens, not the user, put it in a pipeline
        self.target = layout.invocation.target
        self.api = api_of(layout.invocation)
        self.guessed = layout.invocation.guessed
        self.may_use = analysis.may_use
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
        on: Declaration | None = None,
        about: Iterable[str] = (),
        related: Iterable[Related] = (),
        fixes: Iterable[Fix] = (),
    ) -> Finding:
        """A finding on the declaration `on`. The runner fills in the rule's name.

        Findings of several targets are merged if they have one rule and place, and are `about`
        the same names.
        """
        location, definition, _ = self.analysis.origin(place)
        notes = (*related, *([Related(definition, "from this macro")] if definition else ()))
        if on and severity in SERIOUS and self._has_unread_word(on):
            severity, fixes = Severity.INFO, ()
        return Finding(
            "",
            severity,
            location,
            message,
            notes,
            tuple(fix for fix in fixes if fix.edits),
            declaration=self.analysis.locate(on.extent) if on else None,
            about=(on.name if on else "", *about),
        )

    def _has_unread_word(self, declaration: Declaration) -> bool:
        """A word before its name may be a macro that the host defines, and so mean anything."""
        if not self.layout.troubles:
            return False
        path, start, _ = self.analysis.locate(declaration.extent)
        end = self.analysis.locate(declaration.span).start
        places = (one.location for one in self.layout.troubles if one.kind is TroubleKind.MALFORMED)
        return any(place.path == path and start <= place.start < end for place in places)

    def note(self, place: Place, message: str) -> Related:
        return Related(self.analysis.locate(place), message)

    def severity(self, verdict: Verdict, if_guessed: Severity = Severity.WARNING) -> Severity:
        """For a fault that matters whether or not the compiler objects."""
        if verdict is Verdict.REFUSES:
            return if_guessed if self.guessed else Severity.ERROR
        return Severity.HINT if verdict is Verdict.SUPPRESSED else Severity.WARNING

    def slot(self, binding: Binding) -> str:
        return describe.slot(binding, self.target)

    def declarer(self, binding: Binding) -> Declaration | None:
        """The declaration to blame: for `$Globals` and `$Params`, that of the first member."""
        return binding.root or self.layout.first_declaration(binding)

    def place(self, binding: Binding) -> Place:
        """The annotation that chose its slot, or else its name."""
        if binding.reason.annotation and binding.role in (Role.DECLARED, Role.COUNTER):
            return binding.reason.annotation
        return self.name_place(binding)

    def name_place(self, binding: Binding) -> Place:
        if declaration := self.declarer(binding):
            return declaration.span
        return next((entry.span for entry in self.layout.entry_points if entry.span), self.top)

    def path(self, binding: Binding) -> str:
        """The file that declares it."""
        if binding not in self._paths:
            self._paths[binding] = self.analysis.locate(self.name_place(binding)).path
        return self._paths[binding]

    def written(self, place: Place) -> Location:
        """Where the characters stand, even if that is in a macro's body."""
        origin = self.analysis.origin(place)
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
        """What the compiler does about the limits of the API."""
        return Verdict.REFUSES if Validated in self.facts else Verdict.SILENT

    def signature_verdict(self, *, by_validator: bool) -> Verdict:
        """What the compiler does about a fault of a root signature.

        Some faults are found only by dxc's validator, which flags can turn off.
        """
        compiler = self.analysis.signature_sources.compiler
        refuses = compiler is not None and (compiler.checks_coverage or not by_validator)
        return Verdict.REFUSES if refuses else Verdict.SILENT

    @cached_property
    def of_undefined_types(self) -> set[Declaration]:
        """The members of buffers whose types are words that nothing defines."""
        members = (member for buffer in self.layout.buffers for member in buffer.members)
        return {one.declaration for one in members if one.type.shape is None and one.type.doubt}

    def bindings_of(self, declaration: Declaration) -> Sequence[Binding]:
        """Those that this global or field declares."""
        return self._declared.get(declaration, ())

    @cached_property
    def editor(self) -> BindingEditor:
        return BindingEditor(self.analysis)

    @cached_property
    def free_slots(self) -> FreeSlots:
        return FreeSlots(self.layout, self.device.held_elsewhere)

    @property
    def stages(self) -> Sequence["Shader"]:
        """Its own entry points, if they plainly form one pipeline.

        They refer to this context, so keeping them would leave each analysis to the collector.
        """
        return pipeline_stages([self])

    @cached_property
    def _declared(self) -> Mapping[Declaration | None, Sequence[Binding]]:
        declared = defaultdict(list)
        for binding in self.layout.bindings:
            declared[binding.declaration].append(binding)
        return declared


class Shader(NamedTuple):
    """One stage of a pipeline."""

    context: RuleContext
    entry: EntryPoint
    stage: Stage

    def __str__(self) -> str:
        return f"the {self.stage} shader"

    def may_use(self, binding: Binding) -> bool:
        return self.context.may_use(binding, self.entry)

    def varyings(self, direction: Direction) -> list[Varying]:
        every = self.context.layout.varyings
        return [one for one in every if one.direction is direction and one.entry == self.entry]


def pipeline_stages(
    contexts: Iterable[RuleContext], only: Container[tuple[Analysis, EntryPoint]] | None = None
) -> Sequence[Shader]:
    """The graphics stages in order; none unless they form one pipeline that the API can run."""
    shaders = [
        Shader(context, entry, entry.stage)
        for context in contexts
        for entry in context.layout.entry_points
        if entry.stage in GRAPHICS_STAGES and (only is None or (context.analysis, entry) in only)
    ]
    stages = {shader.stage for shader in shaders}
    if len(shaders) < 2 or len(stages) < len(shaders) or {Stage.MESH, Stage.VERTEX} <= stages:
        return ()
    if not stages.isdisjoint(shaders[0].context.api.lacks_stages):
        return ()
    return sorted(shaders, key=lambda shader: GRAPHICS_STAGES.index(shader.stage))
