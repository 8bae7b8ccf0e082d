"""Which entry points use which bindings. Nothing is computed until it is asked for."""

from collections.abc import Callable, Mapping, Sequence, Set
from functools import cached_property

from bindlens.layout.declaration import Declaration, EntryPoint
from bindlens.layout.model import Binding, Role, Status
from bindlens.layout.reflect import declared, entry_point
from bindlens.program.model import Function, Program
from bindlens.program.types import Block, Resource, Variable, fields_within, innermost
from bindlens.program.usage import HEAPS, Certainty, Optimiser, Reach, Scope

_STATUSES = {
    Certainty.NO: Status.UNUSED,
    Certainty.MAYBE: Status.UNDECIDED,
    Certainty.YES: Status.USED,
}


class Usage:
    def __init__(
        self,
        program: Program,
        exports: Sequence[Function] | None = None,
        optimiser: Optimiser | None = None,
        *,
        with_patch_functions: bool = True,
    ) -> None:
        """A library's `exports` stand in for its entry points.

        Without an `optimiser`, whatever reachable code names counts as used.
        """
        self._optimiser = optimiser
        self._program = program
        self._exports = exports
        self._with_patch_functions = with_patch_functions
        # For each binding that the optimiser may drop, the entry point's parameters that it holds.
        self.parameters: dict[Binding, Sequence[Variable]] = {}
        self._reaches: dict[Function | None, Reach] = {}

    @cached_property
    def scope(self) -> Scope:
        return Scope(self._program)

    @property
    def has_roots(self) -> bool:
        return bool(self._exports or self._program.entry_points)

    @cached_property
    def _words(self) -> Set[str]:
        """For the commonest answer, at the cost of one look-up. Empty if they prove nothing."""
        return self.reach().words if self.has_roots and not self._program.troubles else frozenset()

    def of(self, binding: Binding, entry: EntryPoint | None = None) -> Status:
        """Whether the optimised code of this entry point, or of any, still reads the binding."""
        if binding in self.parameters and entry in (None, binding.entry):
            reach = self.reach(binding.entry)
            return _STATUSES[max(map(reach.keeps_parameter, self.parameters[binding]))]
        root = binding.root
        words = self._words if root and not (root.transparent or binding.entry) else None
        if root and words and root.name not in words:
            return Status.UNUSED
        return self._ask(binding, entry, _names if self._optimiser is None else _keeps)

    def mentions(self, binding: Binding, entry: EntryPoint | None = None) -> Status:
        """Whether a function that the entry point calls names it, even to no effect."""
        return self._ask(binding, entry, lambda reach, _, root: reach.mentions(root))

    def counts_with(self, binding: Binding, entry: EntryPoint | None) -> bool:
        """Whether code certainly uses the optional counter of a structured buffer."""
        variable = self.variable(binding.declaration) if binding.declaration else None
        return variable is not None and self.reach(entry).counts_with(variable)

    def variable(self, declaration: Declaration) -> Variable | None:
        """The global, or field of a global, that a declaration was made from."""
        return self._globals.get(declaration) or self._fields.get(declaration)

    @cached_property
    def functions(self) -> Mapping[EntryPoint, Function]:
        return {entry_point(entry): entry.function for entry in self._program.entry_points}

    @cached_property
    def _globals(self) -> Mapping[Declaration, Variable]:
        return {declared(variable): variable for variable in self._program.globals}

    @cached_property
    def _fields(self) -> Mapping[Declaration, Variable]:
        return {declared(field): field for field in fields_within(self._program.globals)}

    def reach(self, entry: EntryPoint | None = None) -> Reach:
        """From this entry point, or from all. If there is none, from every function."""
        key = self.functions.get(entry) if entry else None
        if key not in self._reaches:
            entries = self._program.entry_points
            if key and len(entries) == 1 and self._exports is None:
                return self.reach()
            roots = [key] if key else self._exports or [e.function for e in entries]
            roots = [*roots, *self._patch_functions(roots)] or self._program.names.all_functions()
            self._reaches[key] = Reach(self.scope, roots, self._optimiser or Optimiser())
        return self._reaches[key]

    def _patch_functions(self, roots: Sequence[Function]) -> list[Function]:
        hulls = roots if self._with_patch_functions else ()
        return list(filter(None, (patch_constant_function(self._program, one) for one in hulls)))

    def _ask(
        self,
        binding: Binding,
        entry: EntryPoint | None,
        question: Callable[[Reach, Binding, Variable], Certainty],
    ) -> Status:
        if binding.entry is not None:
            return Status.USED if entry in (None, binding.entry) else Status.UNUSED
        if not self.has_roots:
            return Status.UNDECIDED
        reach, certainty = self.reach(entry), Certainty.MAYBE
        if binding.role is Role.GLOBALS:
            answers = (question(reach, binding, root) for root in self._loose)
            certainty = max(answers, default=Certainty.NO)
        elif binding.root is None:
            certainty = reach.mentions(binding.name) if binding.name in HEAPS else certainty
        elif root := self.variable(binding.root):
            certainty = question(reach, binding, root)
        if certainty is Certainty.NO and self._program.troubles:
            return Status.UNDECIDED  # the text that was not read may use it
        return _STATUSES[certainty]

    @cached_property
    def _loose(self) -> list[Variable]:
        return list(filter(_is_loose, self._program.globals))


def patch_constant_function(program: Program, hull: Function) -> Function | None:
    if "patchconstantfunc" not in hull.attribute_names:
        return None
    attribute = hull.signature().result.annotations.attribute("patchconstantfunc")
    name = attribute.arguments[0].value if attribute and attribute.arguments else None
    defined = [f for f in program.names.functions(name) if f.body] if isinstance(name, str) else []
    return defined[-1] if defined else None


def _names(reach: Reach, binding: Binding, root: Variable) -> Certainty:
    """A resource in a struct or a block needs its own name as well as that of the global."""
    field = binding.declaration if binding.declaration is not binding.root else None
    if field and field.name and field.name not in reach.words:
        return Certainty.NO
    return reach.mentions(root)


def _keeps(reach: Reach, binding: Binding, root: Variable) -> Certainty:
    if not reach.could_name(root):
        return Certainty.NO
    is_data = binding.role is Role.GLOBALS or (
        binding.declaration is binding.root and _is_loose(root)
    )
    return reach.keeps(root, None if is_data else binding.steps)


def _is_loose(variable: Variable) -> bool:
    return not isinstance(innermost(variable.type), Resource | Block)
