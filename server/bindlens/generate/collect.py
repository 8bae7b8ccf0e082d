"""Gathers what is to be written for some shaders."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import combinations

from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.generate import constants
from bindlens.generate.model import Constant, Record, Scope
from bindlens.generate.naming import Use
from bindlens.generate.records import Records, within
from bindlens.generate.refusal import Refusal, certain, in_doubt
from bindlens.generate.shader import Shader, short_names
from bindlens.layout.model import Buffer


class Collector:
    def __init__(self, shaders: Sequence[Shader]) -> None:
        self._shaders = shaders
        self._records = Records()
        self.file_names = short_names([shader.path for shader in shaders])
        self.records_of = cache(self._records_of)

    def uses(self) -> dict[Record, list[Use]]:
        """Every struct, each after those that it holds. Refuses any number that is unsure."""
        uses: dict[Record, list[Use]] = {}
        for shader in self._shaders:
            with about(shader):
                self._require_certain(shader)
            name, target = self.file_names[shader.path], shader.target
            for buffer, outer in self.records_of(shader).items():
                use = Use(buffer.packing, target, shader.variant, name, shader.entry, buffer.name)
                for record in within(outer, set()):
                    uses.setdefault(record, []).append(use)
        return uses

    def scopes(self) -> Iterator[Scope]:
        """One for each file and target, or more if its variants or entry points disagree."""
        for (path, *_), of_file in grouped(self._shaders, ("path",)).items():
            name, by_target = self.file_names[str(path)], grouped(of_file, ("target",))
            for shaders in by_target.values():
                target = shaders[0].target
                for words, merged in self._agreeing(shaders).items():
                    shown = [target] if len(by_target) > 1 else []
                    note = ", ".join((name, target.label, *words))
                    if merged:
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
        traits = ("variant", "entry")
        for some in (some for count in range(3) for some in combinations(traits, count)):
            merged = {key: self._merged(group) for key, group in grouped(shaders, some).items()}
            if None not in merged.values():
                return {
                    tuple(map(str, filter(None, key))): one or () for key, one in merged.items()
                }
        return {(f"#{n}",): self._merged([one]) or () for n, one in enumerate(shaders, 1)}

    def _merged(self, shaders: Sequence[Shader]) -> tuple[Constant, ...] | None:
        if _contest_a_slot(shaders):
            return None
        entries = {entry.id for shader in shaders for entry in shader.layout.entry_points}
        merged: dict[Hashable, Constant] = {}
        for shader in shaders:
            for key, constant in _keyed(self._constants(shader, by_entry=len(entries) > 1)):
                if merged.setdefault(key, constant) != constant:
                    return None
        return tuple(merged.values())

    def _require_certain(self, shader: Shader) -> None:
        """A switch may change what no layout calls a move, such as a struct's size."""
        own = self._numbers(shader)
        unread = (DoubtKind.MISSING, DoubtKind.UNREAD)
        for doubt in shader.layout.doubts:
            certain("its layout", doubt if doubt.kind in unread or not shader.is_header else None)
        for other in shader.switched:
            try:
                theirs = self._numbers(other)
            except Refusal:  # The switch cannot be set alone, so nothing is known to differ.
                continue
            for key in (key for key in own if theirs.get(key, own[key]) != own[key]):
                raise in_doubt(f"`{key[0]}`", Doubt(DoubtKind.SWITCH, other.variant))

    def _numbers(self, shader: Shader) -> dict[tuple[str, int], object]:
        structs = {(str(one.id), -1): record for one, record in self.records_of(shader).items()}
        return {**structs, **dict(_keyed(self._constants(shader, by_entry=True)))}


@contextmanager
def about(shader: Shader) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        refusal.path = refusal.path or shader.path
        raise


def grouped(
    shaders: Iterable[Shader], traits: Sequence[str]
) -> Mapping[tuple[object, ...], list[Shader]]:
    groups = defaultdict(list)
    for shader in shaders:
        groups[tuple(getattr(shader, trait) for trait in traits)].append(shader)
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
