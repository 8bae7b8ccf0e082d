"""Gathers what is to be written for some shaders."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from bindlens.doubts import DoubtKind
from bindlens.generate import constants
from bindlens.generate.model import Constant, Record, Scope
from bindlens.generate.naming import Use
from bindlens.generate.records import Records, within
from bindlens.generate.refusal import Refusal, in_doubt
from bindlens.generate.shader import Shader, short_names
from bindlens.layout.model import Buffer

_Key = TypeVar("_Key")
_UNREAD = (DoubtKind.MISSING, DoubtKind.UNREAD)
# The words by which a file's scopes may be told apart, from the coarsest grouping to the finest.
_GROUPINGS: tuple[Callable[[Shader], tuple[str, ...]], ...] = (
    lambda shader: (),
    lambda shader: (shader.variant,),
    lambda shader: (shader.entry,),
    lambda shader: (shader.variant, shader.entry),
)


class Collector:
    def __init__(self, shaders: Sequence[Shader]) -> None:
        self._shaders = shaders
        self._records = Records()
        self.file_names = short_names([shader.path for shader in shaders])
        self.records_of = cache(self._records_of)
        self._constants_of = cache(self._constants)

    def uses(self) -> dict[Record, list[Use]]:
        """Every struct, each after those that it holds. Refuses any number that is unsure."""
        uses: dict[Record, list[Use]] = {}
        for shader in self._shaders:
            with _about(shader):
                self._require_certain(shader)
            name, target = self.file_names[shader.path], shader.target
            for buffer, outer in self.records_of(shader).items():
                use = Use(buffer.packing, target, shader.variant, name, shader.entry, buffer.name)
                for record in within(outer, set()):
                    uses.setdefault(record, []).append(use)
        return uses

    def scopes(self) -> Iterator[Scope]:
        """One for each file and target, or more if its variants or entry points disagree."""
        for path, of_file in _grouped(self._shaders, lambda shader: shader.path).items():
            name, by_target = self.file_names[path], _grouped(of_file, lambda shader: shader.target)
            for target, shaders in by_target.items():
                shown = [target] if len(by_target) > 1 else []
                for words, merged in self._agreeing(shaders).items():
                    if merged:
                        note = ", ".join((name, target.label, *words))
                        yield Scope(" ".join((name, *shown, *words)), note, merged)

    def _records_of(self, shader: Shader) -> dict[Buffer, Record]:
        made = {one: self._records.of_buffer(one, shader.layout) for one in shader.buffers}
        return {buffer: record for buffer, record in made.items() if record}

    def _constants(self, shader: Shader, *, by_entry: bool) -> list[Constant]:
        found = list(constants.of_shader(shader, self.records_of(shader), by_entry=by_entry))
        for constant in found:
            if not 0 <= constant.value < 1 << 32:
                raise Refusal(f"`{constant.name}` is {constant.value}, which no API takes")
        return found

    def _agreeing(self, shaders: Sequence[Shader]) -> dict[tuple[str, ...], tuple[Constant, ...]]:
        """The constants of the fewest groups in which no name has two values."""
        for words_for in _GROUPINGS:
            merged = {key: self._merged(own) for key, own in _grouped(shaders, words_for).items()}
            if None not in merged.values():
                return {tuple(filter(None, key)): one or () for key, one in merged.items()}
        return {(f"#{n}",): self._merged([one]) or () for n, one in enumerate(shaders, 1)}

    def _merged(self, shaders: Sequence[Shader]) -> tuple[Constant, ...] | None:
        if _contest_a_slot(shaders):
            return None
        entries = {entry.id for shader in shaders for entry in shader.layout.entry_points}
        merged: dict[Hashable, Constant] = {}
        for shader in shaders:
            for key, constant in _keyed(self._constants_of(shader, by_entry=len(entries) > 1)):
                if merged.setdefault(key, constant) != constant:
                    return None
        return tuple(merged.values())

    def _require_certain(self, shader: Shader) -> None:
        own = self._results(shader)
        for doubt in shader.layout.doubts:
            if doubt.kind in _UNREAD or not shader.is_header:
                raise in_doubt("its layout", doubt)
        shader.require_unswitched(own, self._results_if_known)

    def _results(self, shader: Shader) -> dict[str, list[Record | Constant]]:
        """All that would be written for it, by name."""
        results: dict[str, list[Record | Constant]] = defaultdict(list)
        for buffer, record in self.records_of(shader).items():
            results[f"`{buffer.id}`"].append(record)
        for constant in self._constants_of(shader, by_entry=True):
            results[f"`{constant.name}`"].append(constant)
        return results

    def _results_if_known(self, switched: Shader) -> Mapping[str, object]:
        try:
            return self._results(switched)
        except Refusal:  # The switch cannot be set alone, so nothing is known to differ.
            return {}


@contextmanager
def _about(shader: Shader) -> Iterator[None]:
    """Names the shader in a refusal that names none."""
    try:
        yield
    except Refusal as refusal:
        refusal.path = refusal.path or shader.path
        raise


def _grouped(shaders: Iterable[Shader], key: Callable[[Shader], _Key]) -> dict[_Key, list[Shader]]:
    groups = defaultdict(list)
    for shader in shaders:
        groups[key(shader)].append(shader)
    return groups


def _contest_a_slot(shaders: Sequence[Shader]) -> bool:
    """Whether two give a slot to different resources. One list would not say which has which."""
    holders: dict[Hashable, set[str]] = {}
    for shader in shaders:
        own = defaultdict(set)
        for binding in shader.bindings:
            if binding.index is not None and not binding.entry:
                own[binding.kind, binding.space, binding.index].add(binding.id.path)
        if any(holders.setdefault(slot, names).isdisjoint(names) for slot, names in own.items()):
            return True
    return False


def _keyed(found: Iterable[Constant]) -> Iterator[tuple[tuple[str, int], Constant]]:
    """One shader may have two of a name, as for `a.b` and `a_b`. Each gets a key of its own."""
    seen = defaultdict[str, int](int)
    for constant in found:
        seen[constant.name] += 1
        yield (constant.name, seen[constant.name]), constant
