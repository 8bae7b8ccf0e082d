"""The slots that one shader holds in any of its variants and permutations, as plain data."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from bindlens.analysis import Analysis
from bindlens.doubts import DoubtKind
from bindlens.findings import Claim, Location
from bindlens.invocation import CommandError, Target
from bindlens.layout import describe
from bindlens.layout.apis import APIS
from bindlens.layout.model import REGISTERS, UNITS, UNNUMBERED, Binding, Kind, Layout, Role, Why
from bindlens.workspace.analyser import internal_error
from bindlens.workspace.model import View
from bindlens.workspace.workspace import Workspace


class Holding(NamedTuple):
    """A resource at a slot. It is equal in all the shaders that put one declaration there."""

    name: str
    owner: str  # the global that holds it
    type: str
    location: Location  # of its name
    target: Target
    kind: Kind
    space: int
    first: int | None  # None: it has no numbered slot
    length: int | None  # None: unbounded
    why: Why
    doubt: str | None  # what the slot depends on
    is_set_by_host: bool = False
    unknown_space: bool = False
    declared: str = ""  # its type and name, in the order of its language

    @property
    def slot(self) -> str:
        if self.is_set_by_host:
            return "set by the host"
        if self.first is None and self.kind not in UNNUMBERED:
            return "unknown" if self.doubt else "no slot"
        space = None if self.unknown_space else self.space
        text = describe.slot_at(self.kind, space, self.first or 0, self.length, self.target)
        return f"{text}?" if self.doubt and not self.unknown_space else text


class Unsettled(NamedTuple):
    """Why a shader may hold other slots as well."""

    cause: str
    target: Target | None = None  # None for text that was not read, which matters on all of them


class Holdings(NamedTuple):
    # Each with the variants or switches that it needs; none if it needs none.
    held: Mapping[Holding, tuple[str, ...]]
    targets: frozenset[Target]
    read: frozenset[str]  # the shader and what it includes
    unsettled: frozenset[Unsettled]

    @property
    def causes(self) -> list[str]:
        return sorted({one.cause for one in self.unsettled})

    @classmethod
    def union(cls, parts: Collection["Holdings"]) -> "Holdings":
        return cls(
            {holding: names for part in parts for holding, names in part.held.items()},
            frozenset(target for part in parts for target in part.targets),
            frozenset(path for part in parts for path in part.read),
            frozenset(one for part in parts for one in part.unsettled),
        )


def holdings_of(path: str, workspace: Workspace, target: Target | None = None) -> Holdings:
    """On every checked target, or else on the one that is given. May raise `Cancelled`."""
    try:
        return _merged(workspace.layouts(path, target))
    except CommandError as error:
        cause = f"a command line that cannot be read: {error}"
    except Exception as error:
        internal_error(path, error)
        cause = "a file on which bindlens failed"
    return Holdings({}, frozenset(), frozenset({path}), frozenset({Unsettled(cause)}))


def _merged(views: Sequence[View]) -> Holdings:
    variants: dict[Target, set[str]] = defaultdict(set)
    found: dict[Holding, dict[str, None]] = defaultdict(dict)
    for view in views:
        variants[view.layout.invocation.target].add(view.command.variant)
        own = dict.fromkeys(_held(view.analysis))
        for holding in own:
            found[holding][view.command.variant] = None
        for other in view.permutations:
            for holding in _held(other.analysis):
                if holding not in own:
                    found[holding][other.command.variant] = None
    every = [one for view in views for one in (view, *view.permutations)]
    return Holdings(
        {
            holding: () if names.keys() >= variants[holding.target] else tuple(names)
            for holding, names in found.items()
        },
        frozenset(variants),
        frozenset(path for view in every for path in view.analysis.texts),
        frozenset(one for view in views for one in _unsettled(view.layout)),
    )


def claims_on(held: Iterable[Holding], target: Target) -> frozenset[Claim]:
    return frozenset(
        Claim(target, kind, one.space, one.first, one.length, one.owner)
        for one in held
        if one.first is not None
        for kind in _written_alike(one, target)
    )


def _written_alike(holding: Holding, target: Target) -> Iterable[Kind]:
    """The target's kinds of slot whose number, once written, could mean this slot on its own."""
    api, kind = APIS[target], holding.kind
    if holding.target is target or (kind in REGISTERS and api.has_registers):
        return (kind,)
    if kind is Kind.BINDING:
        return REGISTERS if api.has_registers else UNITS if api.has_units else (kind,)
    return (Kind.BINDING,) if kind in UNITS and api.has_sets else ()


def _held(analysis: Analysis) -> Iterator[Holding]:
    layout = analysis.layout
    for binding in layout.held_bindings:
        declaration = layout.first_declaration(binding)
        top = Location(layout.invocation.files[0], 0, 0)
        # An unused resource keeps the slot that is written on it, but not one that it would take.
        has_none = binding.kind in UNNUMBERED or (binding.dropped and binding.reason.automatic)
        name = binding.id.path + (" (counter)" if binding.role is Role.COUNTER else "")
        type_ = binding.type.name if binding.type else ""
        yield Holding(
            name,
            binding.root.path if binding.root else binding.name,
            type_,
            analysis.locate(declaration.span) if declaration else top,
            layout.invocation.target,
            binding.kind,
            binding.space,
            None if has_none else binding.index,
            binding.count,
            binding.reason.why,
            _doubt(binding),
            binding.reason.why is Why.HOST,
            binding.unknown_space,
            describe.declaration(type_, type_, name, layout.language) if type_ else name,
        )


def _doubt(binding: Binding) -> str | None:
    """Where a switch would move it is no doubt here, since that slot is listed too."""
    doubt = binding.doubt
    return doubt.cause if doubt and doubt.kind is not DoubtKind.MOVED_BY_SWITCH else None


def _unsettled(layout: Layout) -> Iterator[Unsettled]:
    untried = (one.cause for one in layout.doubts if one.kind is DoubtKind.TOO_MANY_SWITCHES)
    for cause in filter(None, (*map(_doubt, layout.held_bindings), *untried)):
        yield Unsettled(cause, layout.invocation.target)
    yield from (Unsettled(trouble.cause) for trouble in layout.troubles)
