"""Switches: names that an `#if` tests, and that a guessed command line leaves open.

A shader is shown with every switch off. Each branch that could matter is then laid out once, with
the fewest switches that reach it, so the work grows with the branches and not with their
combinations. A branch that only another branch leads to is found when that one is laid out.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

from bindlens import compilers
from bindlens.analysis import Analysis
from bindlens.findings import Location
from bindlens.invocation import Compiler, Entry, Invocation
from bindlens.program.digest import Digest
from bindlens.source.branches import Values, flip, leading_to
from bindlens.source.expansion import Condition, TroubleKind
from bindlens.workspace.analyser import Analyser
from bindlens.workspace.inference.dialects import DIALECTS, FXC_MODELS
from bindlens.workspace.inference.entries import find_entries
from bindlens.workspace.model import Command
from bindlens.workspace.switch_names import SwitchNames

_Outcomes = set[tuple[tuple[str, int], bool]]  # conditions, by their keys, and whether they held


class Permutation(NamedTuple):
    """A command laid out with some switches set."""

    values: Values
    command: Command  # It may name an entry point that only exists with those switches.
    analysis: Analysis | None  # None if it would not compile, or could show nothing new
    place: Location  # of the `#if` that it was made for


class Blind(NamedTuple):
    """A layout that lacks what the host would supply, so it shows only what depends on that."""

    switch: str
    analysis: Analysis
    place: Location


def switched(command: Command, values: Values) -> Command:
    """The same command with these macros defined. It is a variant, and is only shown."""
    defines = tuple((name, str(value)) for name, value in values.items())
    return replace(
        command,
        invocation=_with_defines(command.invocation, defines),
        variant=f"{command.variant} {variant_name(values)}".strip(),
        variant_defines=command.variant_defines + defines,
        checked=False,
    )


def variant_name(values: Values) -> str:
    return " ".join(f"{name}={value}" for name, value in values.items())


def _with_defines(invocation: Invocation, defines: Sequence[tuple[str, str]]) -> Invocation:
    return replace(
        invocation,
        arguments=(*invocation.arguments, *(f"-D{name}={value}" for name, value in defines)),
        defines=(*invocation.defines, *defines),
    )


def _for_entry(command: Command, entry: Entry) -> Command:
    invocation = command.invocation
    model = FXC_MODELS[invocation.target] if invocation.compiler is Compiler.FXC else None
    flags = DIALECTS[invocation.compiler].entry(entry, model)
    named = replace(
        compilers.parse_command((*invocation.arguments, *flags), invocation.directory),
        include_aliases=invocation.include_aliases,
        uncertain_flags=invocation.uncertain_flags,
        guessed=True,
    )
    return replace(command, invocation=named)


def _missing(digest: Digest) -> set[Location]:
    kinds = TroubleKind.MISSING_INCLUDE, TroubleKind.MISSING_MODULE
    return {trouble.location for trouble in digest.troubles if trouble.kind in kinds}


class Search:
    """Finds the permutations of one command."""

    def __init__(
        self, command: Command, base: Analysis, names: SwitchNames, analyser: Analyser
    ) -> None:
        self._command = command
        self._base = base
        self._names = names
        self._analyser = analyser
        self._digest = analyser.digest(command.invocation)
        self._reached: _Outcomes = set()
        self._met: set[Condition] = set()  # those whose outcomes are among these
        self._mentioned = set(self._digest.reached.mentioned)
        self._lacking: list[tuple[str, Invocation, Location]] = []  # each includes a missing file
        # Any statement can make an optimiser keep or drop a resource. slangc drops none.
        self._slots_follow_use = command.invocation.compiler is not Compiler.SLANGC and any(
            binding.reason.automatic for binding in base.layout.bindings
        )

    def permutations(self) -> Iterator[Permutation]:
        """Breadth first, so a permutation comes before those that add switches to it."""
        tried: list[Values] = [{}]
        pending = deque([(tried[0], self._digest)])
        self._reach(self._digest)
        while pending:
            earlier, digest = pending.popleft()
            for condition, changes in self._flips(digest, earlier):
                if (values := {**earlier, **changes}) in tried:
                    continue
                tried.append(values)
                variant, place = switched(self._command, values), condition.location
                other, analysis = self._analyser.digest(variant.invocation, digest), None
                if not any(one.kind is TroubleKind.ERROR_DIRECTIVE for one in other.troubles):
                    self._reach(other)
                    pending.append((values, other))
                    analysis = self._analyse_if_new(variant, other)
                    if _missing(other) - _missing(digest) and self._names.are_named(values):
                        self._lacking.append(([*values][-1], variant.invocation, place))
                new = self._new_entries(variant, analysis) if analysis else []
                had = {entry.name for entry in self._base.layout.entry_points}
                has = {entry.name for entry in analysis.layout.entry_points} if analysis else set()
                has_entry = has - {entry.name for entry in new} or not had
                yield Permutation(values, variant, analysis if has_entry else None, place)
                for command in (_for_entry(variant, entry) for entry in new):
                    yield Permutation(
                        values, command, self._analyser.analysis(command.invocation), place
                    )

    def blind(self) -> Iterator[Blind]:
        """For the switches whose effect cannot be seen. `permutations` must have run."""
        for name, invocation, place in self._lacking:
            yield Blind(name, self._analyser.analysis(invocation), place)
        for name, condition in self._names.without_example(self._digest).items():
            # A macro that stands for itself is an unknown word wherever it is used.
            invocation = _with_defines(self._command.invocation, [(name, name)])
            if not self._analyser.digest(invocation, self._digest).declares_alike(self._digest):
                yield Blind(name, self._analyser.analysis(invocation), condition.location)

    def _reach(self, digest: Digest) -> None:
        new = set(digest.conditions) - self._met
        self._met |= new
        self._reached.update((one.key, one.holds) for one in new)

    def _analyse_if_new(self, variant: Command, digest: Digest) -> Analysis | None:
        """None if its layout and its findings could show nothing that has not been seen."""
        base = self._digest
        if (
            digest.declares_alike(base)
            and (digest.reached.code == base.reached.code or not self._slots_follow_use)
            and digest.reached.mentioned <= self._mentioned
            and digest.functions <= base.functions
        ):
            return None
        self._mentioned.update(digest.reached.mentioned)
        return self._analyser.analysis(variant.invocation)

    def _new_entries(self, variant: Command, analysis: Analysis) -> list[Entry]:
        """Those that only exist with the variant's switches, or are another stage with them."""
        if variant.switches is not None:
            return []  # The variant is listed, and so are its entry points.
        laid_out = {entry.name: entry.stage for entry in analysis.layout.entry_points}

        def is_new(entry: Entry) -> bool:
            if entry.name not in laid_out:
                return not self._base.program.names.functions(entry.name)
            before = laid_out[entry.name]
            return entry.stage is not before and Entry(entry.name, before) in self._base_entries

        found = find_entries(analysis.program, variant.invocation.files[0])
        return [entry for entry in found if entry.stage and is_new(entry)]

    @cached_property
    def _base_entries(self) -> Sequence[Entry]:
        return find_entries(self._base.program, self._command.invocation.files[0])

    def _flips(self, digest: Digest, values: Values) -> Iterator[tuple[Condition, Values]]:
        """Each condition with an outcome that nothing has reached, and the values that give it."""
        switches = dict.fromkeys([*self._names.among(digest), *values]).keys()
        by_key = cache(lambda: {condition.key: condition for condition in digest.conditions})
        for condition in digest.conditions:
            if switches.isdisjoint(condition.macros.keys()):
                continue
            if (condition.key, not condition.holds) not in self._reached:
                changes = self._names.other_default(condition)
                changes = changes or flip(condition, leading_to(condition, by_key()), [*switches])
                if changes:
                    yield condition, changes
