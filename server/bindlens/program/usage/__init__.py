"""Which globals some functions reach. Each analysis runs only if the one before leaves a doubt.

1. `reachable`: the words in reachable code. It proves most unused globals unused.
2. `mentions`: names as a compiler resolves them, without those under a constant-false `if`.
3. `interpreter`: what outputs and effects depend on, with every call inlined.

`CodeSearch` answers other questions about code, such as where a name is used.
"""

from collections.abc import Hashable, MutableMapping, Sequence, Set
from functools import cached_property
from typing import NamedTuple

from cachetools import LRUCache

from bindlens.caches import cached
from bindlens.program.model import Function
from bindlens.program.types import Type, Variable
from bindlens.program.usage.body import HEAPS
from bindlens.program.usage.heaps import reads_in
from bindlens.program.usage.members import MemberSearch
from bindlens.program.usage.mentions import Mentions, Reference, find_mentions, may_name_global
from bindlens.program.usage.reachable import Reachable, handed_on, reachable
from bindlens.program.usage.scope import Certainty, Scope, members_of
from bindlens.program.usage.search import CodeSearch
from bindlens.program.usage.sources import Path

__all__ = [
    "COUNTING",
    "HEAPS",
    "Certainty",
    "CodeSearch",
    "Optimiser",
    "Path",
    "Reach",
    "Reference",
    "Scope",
]

_Kept = dict[Variable, dict[Path | None, Certainty]]
COUNTING = ("IncrementCounter", "DecrementCounter")


@cached(1)
def _mentioned() -> MutableMapping[Hashable, Mentions]:
    """A workspace's latest results of resolving names."""
    return LRUCache(8)


@cached(1)
def _interpreted() -> MutableMapping[Hashable, tuple[_Kept, Certainty]]:
    """A workspace's latest results of the interpreter."""
    return LRUCache(32)


class Optimiser(NamedTuple):
    """The options that decide how much code the optimiser may remove."""

    library: bool = False  # other code may run before and after it
    strict: bool = False  # floating-point arithmetic is not simplified, so `x * 0` reads `x`
    optimised: bool = True  # if not, constants are not followed through loops and switches
    knows_ranges: bool = False  # it sees that `saturate(x) > 2` and its like never hold
    drops_shared: bool = False  # it removes stores to `groupshared` memory that nothing reads
    splits_arrays: bool = False  # each element of a global array of resources is judged alone
    binds_parameters: bool = False  # an entry point's uniform parameters are judged like globals


class Reach:
    """What the code that starts at some functions uses."""

    def __init__(self, scope: Scope, roots: Sequence[Function], optimiser: Optimiser) -> None:
        self._scope = scope
        self._roots = roots
        self._optimiser = optimiser

    @cached_property
    def _reachable(self) -> Reachable:
        return reachable(self._scope, self._roots)

    @cached_property
    def words(self) -> Set[str]:
        """A global whose name is not among these is not used, unless it is transparent."""
        return self._reachable.words

    @cached_property
    def members(self) -> MemberSearch:
        texts = self._reachable.texts
        methods = "\n".join(text for code, text, _ in texts if code.owner)
        return MemberSearch("\n".join(text for _, text, _ in texts), methods)

    @cached_property
    def _mentions(self) -> Mentions:
        """Reused while the code and the globals that it could name are the same objects."""
        scope, code = self._scope, self._reachable
        spelled = (scope.globals[word] for word in sorted(code.words & scope.globals.keys()))
        key = tuple(self._roots), tuple(code.statics), code.code, tuple(map(tuple, spelled))
        results = _mentioned(scope.program.caches)
        if key not in results:
            results[key] = find_mentions(scope, [*code.statics, *self._roots])
        return results[key]

    @cached_property
    def _kept(self) -> tuple[_Kept, Certainty]:
        """Reused while the code and the globals that it names are the same objects."""
        named = frozenset(reference.what for reference in self._mentions.references)
        key = tuple(self._roots), self._reachable.code, named, self._optimiser
        program = self._scope.program
        results = _interpreted(program.caches)
        if key not in results:
            size = sum(len(text) for _, text, _ in self._reachable.texts)
            if size > program.pace.patience:
                program.pace.put_off.add(program.modules[0].path)
                return {}, Certainty.MAYBE
            results[key] = self._interpret()
        return results[key]

    def _interpret(self) -> tuple[_Kept, Certainty]:
        """The sources that survive, and what holds for every other that is mentioned."""
        # Most runs never get here, and start sooner without these.
        from bindlens.program.usage.evaluator import Exhausted
        from bindlens.program.usage.interpreter import Interpreter

        interpreter = Interpreter(self._scope)
        interpreter.sources.splits_arrays = self._optimiser.splits_arrays
        interpreter.binds_parameters = self._optimiser.binds_parameters
        interpreter.knows_ranges = self._optimiser.knows_ranges
        interpreter.drops_shared = self._optimiser.drops_shared
        interpreter.shares_statics = self._optimiser.library
        interpreter.incomplete |= self._optimiser.strict or "precise" in self.words
        if not self._optimiser.optimised:
            interpreter.incomplete |= not self.words.isdisjoint(("for", "while", "switch"))
        try:
            for static in self._reachable.statics:
                interpreter.static(static)
            for root in self._roots:
                interpreter.enter(root)
        except (Exhausted, RecursionError):
            interpreter.incomplete = True
        interpreter.finish()
        others = Certainty.MAYBE if interpreter.incomplete else Certainty.NO
        return interpreter.sources.judge(interpreter.needed()), others

    def emitted(self, buffers: Set[str], named: Set[str]) -> Sequence[Reference]:
        """Every mention, in order, when all static initialisers run and nothing is optimised.

        To spare parsing, there are none unless some code may assign, pass, return or count with
        one of the `buffers`, or spells one of `named`.
        """
        scope = self._scope
        found = reachable(scope, self._roots, all_statics=True)
        if not found.words.isdisjoint(named) or any(
            not buffers.isdisjoint(handed_on(code))
            for code, _, words in found.texts
            if not buffers.isdisjoint(words)
        ):
            return find_mentions(scope, [*found.statics, *self._roots]).references
        return ()

    def heap_types(self, reference: Reference) -> Sequence[Type]:
        """What a heap is read as at this mention: one of these. Empty if that is not known."""
        at = reference.mention and reference.mention.heap_at
        reads = reads_in(self._scope, reference.code, frozenset(HEAPS))
        return next((read.types for read in reads if read.start == at), ())

    def could_name(self, what: Variable | str) -> bool:
        """False proves it unused; True proves nothing, but costs little."""
        if isinstance(what, str):
            return what in self.words
        if what.transparent:
            return any(member.name in self.words for member in members_of(what))
        return what.name in self.words

    def mentions(self, what: Variable | str) -> Certainty:
        """Whether reachable code names a global, a member of a `cbuffer`, or a heap."""
        if not self.could_name(what) or self._is_only_local(what):
            return Certainty.NO
        return self._mentions.certainties.get(what, Certainty.NO)

    def _is_only_local(self, what: Variable | str) -> bool:
        """Parsing the few bodies that hold a word may spare parsing them all."""
        if isinstance(what, str) or "_mentions" in vars(self):
            return False
        names = {member.name for member in members_of(what)} if what.transparent else {what.name}
        holders = (code for code, _, words in self._reachable.texts if not words.isdisjoint(names))
        return not any(may_name_global(self._scope, code, names) for code in holders)

    def counts_with(self, variable: Variable) -> bool:
        """Whether code certainly calls a buffer's `IncrementCounter` or `DecrementCounter`."""
        return not self.words.isdisjoint(COUNTING) and any(
            mention and mention.member in COUNTING and certainty is Certainty.YES
            for mention, what, certainty, _ in self._mentions.references
            if not isinstance(what, str) and what.variable is variable
        )

    def touches(self, root: Variable) -> Certainty:
        """Whether anything in a global is read, at every stage of optimisation or only at first."""
        if not self.mentions(root):
            return Certainty.NO
        return max([Certainty.MAYBE, *self._kept[0].get(root, {}).values()])

    def keeps_parameter(self, parameter: Variable) -> Certainty:
        """Whether optimised code still reads anything in a uniform parameter of an entry point."""
        if parameter.name not in self.words:
            return Certainty.NO
        kept, others = self._kept
        own = (one for root in self._roots for one in root.signature().parameters)
        reads = (kept.get(one, {}) for one in own if one.name == parameter.name)
        return max([others, *(certainty for read in reads for certainty in read.values())])

    def keeps(self, root: Variable, path: Path | None = ()) -> Certainty:
        """Whether optimised code still reads a resource or buffer in a global.

        An index that a path lacks stands for any element. None asks for the global's loose data.
        """
        if not self.mentions(root):
            return Certainty.NO
        kept, others = self._kept
        sources = kept.get(root, {})
        if path is None or path in sources or not sources:
            return sources.get(path, others)
        shared = (min(read, _overlap(path, at)) for at, read in sources.items() if at is not None)
        return max([others, *shared])


def _overlap(path: Path, source: Path) -> Certainty:
    """Whether a read of the source is a read of the path. A missing index stands for any."""
    ours, theirs = _subscripts(path), _subscripts(source)
    if [name for name, _ in ours] != [name for name, _ in theirs]:
        return Certainty.NO
    pairs = [(one, other) for (_, one), (_, other) in zip(ours, theirs, strict=True)]
    if any(one[: len(other)] != other[: len(one)] for one, other in pairs):
        return Certainty.NO
    return Certainty.MAYBE if any(len(other) < len(one) for one, other in pairs) else Certainty.YES


def _subscripts(path: Path) -> list[tuple[str, list[int]]]:
    """The global and each field on a path, with the indices that follow it."""
    found: list[tuple[str, list[int]]] = [("", [])]
    for step in path:
        if isinstance(step, str):
            found.append((step, []))
        else:
            found[-1][1].append(step)
    return found
