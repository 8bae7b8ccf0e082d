"""Finds the host struct that fills each part of a shader's buffers."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from bindlens.analysis import Analysis
from bindlens.caches import cached_on_owner
from bindlens.checks.hosts.compare import Comparison
from bindlens.checks.hosts.pair import Evidence, Pair, Part, Twins, fields, key_of
from bindlens.doubts import DoubtKind
from bindlens.hosts import Exemption, HostLanguage, HostStruct, HostType, language_of
from bindlens.workspace.configuration.project import DeclaredPair
from bindlens.workspace.hosts import likeness, naming, sketch
from bindlens.workspace.hosts.links import Links

_INCLUDERS = 3  # that are tried until one knows all the types of a shared struct
_UNORDERED = (Exemption.NO_REPR, Exemption.AUTOMATIC)  # so nobody copies their bytes

Read = Callable[[str, str | None], Sequence[HostStruct]]  # a file, as an includer sees it


class Compared(NamedTuple):
    pair: Pair
    comparison: Comparison


class Pairing:
    """Of one layout. What a user declares comes first, then a shared header, and then names."""

    def __init__(
        self, analysis: Analysis, links: Links, read: Read, declared: Sequence[DeclaredPair]
    ) -> None:
        self._analysis = analysis
        self._links = links
        self._read = read
        self._shaders = analysis.layout.invocation.files
        self._declared = [one for one in declared if one.shader in ("", *analysis.texts)]

    def pairs(self) -> list[Compared]:
        layout = self._analysis.layout
        wholes = (Part.whole(buffer, layout) for buffer in layout.buffers if buffer.members)
        found = [one for whole in wholes for one in self._within(whole)]
        most: dict[object, int] = {}
        for pair, _ in found:
            most[pair.struct.place] = max(pair.shared, most.get(pair.struct.place, 0))
        # A struct that is more like another buffer is meant for that one.
        return [
            Compared(pair, comparison)
            for pair, comparison in found
            if comparison.agrees
            or pair.evidence is not Evidence.NAMES
            or pair.shared == most[pair.struct.place]
        ]

    def _within(self, part: Part) -> Iterator[Compared]:
        found = self._pairs_of(part)
        yield from found
        layouts = [one.pair.struct.layout for one in found]
        twins = [Twins(layout) for layout in layouts if isinstance(layout, HostType)]
        for inner in part.inner():  # A struct that has a twin was compared with its holder.
            if not any(one.of(inner.path[-1]) for one in twins):
                yield from self._within(inner)

    def _pairs_of(self, part: Part) -> list[Compared]:
        keys = [key for member, _ in fields(part.type) if (key := key_of(member.name))]
        for find in (self._configured, self._commented, self._in_shared_header):
            if pairs := [pair for pair in find(part, keys) if self._is_allowed(pair)]:
                return [Compared(pair, Comparison(pair)) for pair in pairs]
        return self._by_names(part, keys)

    def _is_allowed(self, pair: Pair) -> bool:
        return not sketch.is_unpaired(pair.struct.comment) and not any(
            not one.paired
            and is_named_by(one, pair.struct)
            and one.buffer in ("", *pair.part.names)
            for one in self._declared
        )

    def _configured(self, part: Part, keys: Sequence[str]) -> Iterator[Pair]:
        for one in self._declared:
            if one.paired and one.buffer in part.names:
                for struct in self._read(one.host, self._links.first_includer(one.host)):
                    if is_named_by(one, struct):
                        shared = _shared(keys, struct)
                        yield Pair(part, struct, Evidence.CONFIGURATION, one.written_in, shared)

    def _commented(self, part: Part, keys: Sequence[str]) -> Iterator[Pair]:
        for host, struct, buffer in self._comments:
            shared = _shared(keys, struct)
            if buffer in part.names or (not buffer and 2 * shared > len(keys)):
                yield Pair(part, struct, Evidence.COMMENT, host, shared)

    @cached_property
    def _comments(self) -> list[tuple[str, HostStruct, str]]:
        """The structs whose comments name this shader or a file that it includes."""
        links = self._links
        return [
            (host, struct, buffer)
            for host in links.commented
            if any(self._is_meant(file, host) for file, _ in links.commented[host])
            for struct in self._read(host, links.first_includer(host))
            for file, buffer in sketch.declared_pairs(struct.comment)
            if self._is_meant(file, host)
        ]

    def _is_meant(self, name: str, host: str) -> bool:
        return any(path in self._analysis.texts for path in self._links.meant(name, host))

    def _in_shared_header(self, part: Part, keys: Sequence[str]) -> Iterator[Pair]:
        path, start, _ = self._analysis.locate(part.type.members[-1].declaration.span)
        found = []
        for includer in self._links.sources_including(path)[:_INCLUDERS]:
            structs = self._read(path, includer)
            around = [one for one in structs if one.extent.start <= start < one.extent.end]
            # Each side may have a definition of its own, under `#ifdef __cplusplus`.
            around = around or [one for one in structs if one.name in part.names]
            if around:
                struct = max(around, key=lambda one: one.extent.start)
                found.append(Pair(part, struct, Evidence.HEADER, includer, _shared(keys, struct)))
                if not _lacks_a_type(struct):
                    del found[:-1]
                    break
        yield from found[:1]

    @cached_property
    def _namers(self) -> list[str]:
        return [host for shader in self._shaders for host in self._links.namers(shader)]

    def _by_names(self, part: Part, keys: Sequence[str]) -> list[Compared]:
        """Each host file that names the shader has its own best struct."""
        chosen: dict[object, Compared] = {}
        for host in self._namers if len(keys) > 1 and not self._is_set_by_name(part) else ():
            for one in _best([*self._candidates(part, keys, host)]):
                chosen.setdefault(one.pair.struct.place, one)
        found = list(chosen.values())
        if any(one.comparison.agrees for one in found):
            return [one for one in found if one.comparison.agrees or _is_near(one.pair)]
        return found

    def _is_set_by_name(self, part: Part) -> bool:
        """Then the host asks for each member's offset, and copies no struct."""
        names = [member.name for member, _ in fields(part.type)]
        strings = (self._links.sketches[host].strings for host in self._namers)
        return any(2 * sum(name in own for name in names) > len(names) for own in strings)

    def _candidates(self, part: Part, keys: Sequence[str], host: str) -> Iterator[Compared]:
        links = self._links
        around = links.surroundings(host)
        for path in around.sharing(keys, 2):
            is_near = naming.stem_of(path) == naming.stem_of(host)
            if path in self._analysis.texts or not _may_hold_copy(links, path, keys, is_near):
                continue
            for struct in self._read(path, host if language_of(host) is HostLanguage.CPP else None):
                theirs = _keys(struct)
                if not likeness.is_copy(keys, theirs, is_near=is_near):
                    continue
                if likeness.is_chance(set(keys).intersection(theirs), struct.name, part.names):
                    continue
                elsewhere = frozenset(key for key in keys if key in around.records)
                pair = Pair(part, struct, Evidence.NAMES, host, _shared(keys, struct), elsewhere)
                layout = struct.layout
                is_data = not isinstance(layout, HostType) or likeness.is_plain_data(
                    layout, part.type
                )
                if is_data and self._is_allowed(pair) and not sketch.declared_pairs(struct.comment):
                    yield Compared(pair, Comparison(pair))


def _lacks_a_type(struct: HostStruct) -> bool:
    doubt = struct.layout.doubt if isinstance(struct.layout, HostType) else None
    return doubt is not None and doubt.kind is DoubtKind.UNDEFINED


def _may_hold_copy(links: Links, path: str, keys: Sequence[str], is_near: bool) -> bool:
    least = 2 if is_near else max(2, len(keys) // 2 + 1)
    records = links.sketches[path].records
    return any(len(record.keys.intersection(keys)) >= least for record in records)


def _best(candidates: Sequence[Compared]) -> list[Compared]:
    """A struct that differs is blamed only if no other could be the one that is meant."""
    ordered = [one for one in candidates if one.pair.struct.layout not in _UNORDERED]
    if not (candidates := ordered or candidates):
        return []
    most = max(one.pair.shared for one in candidates)
    best = [one for one in candidates if one.pair.shared == most]
    closest = min(best, key=_distance)
    fitting = [one for one in best if one.comparison.agrees]
    return fitting or [one for one in candidates if _stands_in(one, closest.pair)] or [closest]


def _stands_in(rival: Compared, closest: Pair) -> bool:
    """Whether a flawless struct with one name fewer may be meant instead."""
    pair, comparison = rival
    if comparison.differences or comparison.doubt or not isinstance(pair.struct.layout, HostType):
        return False
    is_another_thing = not likeness.is_named_alike(pair.struct.name, pair.part.names)
    return pair.shared == closest.shared - 1 and not (is_another_thing and _is_namesake(closest))


def _distance(compared: Compared) -> tuple[bool, bool, int]:
    pair = compared.pair
    return not _is_namesake(pair), not _is_near(pair), len(pair.struct.member_names)


def _is_namesake(pair: Pair) -> bool:
    return key_of(pair.struct.name) in map(key_of, pair.part.names)


def _is_near(pair: Pair) -> bool:
    """Whether the struct is in the file that names the shader, or in that file's own header."""
    return naming.stem_of(pair.struct.text.path) == naming.stem_of(pair.witness)


def _shared(keys: Sequence[str], struct: HostStruct) -> int:
    return len(set(keys).intersection(_keys(struct)))


@cached_on_owner
def _keys(struct: HostStruct) -> list[str]:
    return [key for key in map(key_of, struct.member_names) if key]


def is_named_by(declared: DeclaredPair, struct: HostStruct) -> bool:
    is_in_file = os.path.normcase(declared.host) == os.path.normcase(struct.text.path)
    return is_in_file and declared.struct in (struct.name, struct.qualified_name)
