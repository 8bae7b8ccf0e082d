"""Which host files meet which shaders, judged by text alone."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from bindlens import limits
from bindlens.caches import cached_on_owner
from bindlens.hosts import HostLanguage, language_of
from bindlens.hosts.nearby import nearest
from bindlens.source.files import Files, Unreadable
from bindlens.source.text import Text
from bindlens.workspace.hosts import naming, sketch
from bindlens.workspace.inference.names import extension

_HEADERS = frozenset({"h", "hh", "hpp", "hxx", "h++", "inl"})


def is_source(path: str) -> bool:
    """Whether it is host code that no shader would include."""
    return language_of(path) is not None and extension(path) not in _HEADERS


class Surroundings(NamedTuple):
    """The structs that one host file can see."""

    paths: tuple[str, ...]  # itself first
    records: dict[str, list[tuple[str, int]]]  # by the key of a member: a file, and which of its

    def sharing(self, keys: Iterable[str], least: int) -> list[str]:
        """The files in which one struct may have so many of these members."""
        counts = Counter(record for key in keys for record in self.records.get(key, ()))
        return sorted({path for (path, _), count in counts.items() if count >= least})


class Links:
    """It describes the texts as they were when it was made."""

    def __init__(self, files: Files, hosts: Sequence[str], shaders: Sequence[str]) -> None:
        self._files = files
        self.passed_over = dict.fromkeys(hosts[limits.HOST_FILES :], "is one of too many")
        self.texts: dict[str, Text] = {}
        for path in hosts[: limits.HOST_FILES]:
            self._load(path)
        self._shaders = _grouped(shaders, naming.stem_of)
        self._by_name = _grouped(
            dict.fromkeys((*self.texts, *shaders)), lambda path: os.path.basename(path).lower()
        )
        self.included = cache(self._included)
        self.surroundings = cache(self._surroundings)
        self.sources_including = cache(self._sources_including)

    def _load(self, path: str) -> None:
        try:
            text = self._files.read(path)
        except Unreadable as error:
            self.passed_over[path] = error.reason
            return
        if len(text.content) > limits.HOST_CHARACTERS:
            self.passed_over[path] = "is too long to be read as host code"
        else:
            self.texts[path] = text

    def namers(self, shader: str) -> list[str]:
        """The host files that name a shader in a string."""
        mentions = self._mentions.get(naming.stem_of(shader), ())
        return sorted({host for host, name in mentions if shader in self.meant(name, host)})

    def meant(self, name: str, host: str) -> list[str]:
        namesakes = [path for stem in naming.stems(name) for path in self._shaders.get(stem, ())]
        return naming.meant(name, host, namesakes)

    def named_near(self, path: str) -> list[str]:
        """The shaders that are named by a host file, or by one that can see its structs."""
        if language_of(path) is HostLanguage.CPP:
            hosts = list(closure(path, self._includers_of))
        else:
            hosts = [one for one in self._names if path in self.surroundings(one).paths]
        names = ((name, host) for host in hosts for name in sorted(self._names.get(host, ())))
        return list(dict.fromkeys(shader for one in names for shader in self.meant(*one)))

    @cached_property
    def commented(self) -> dict[str, list[tuple[str, str]]]:
        """The pairs that each file declares in comments."""
        found = {path: sketch.declared_pairs(text.content) for path, text in self.texts.items()}
        return {path: pairs for path, pairs in found.items() if pairs}

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        """The strings of each host file that may name a shader."""
        stems = self._shaders.keys()
        found = {
            path: [name for stem in stems & _by_stem(text).keys() for name in _by_stem(text)[stem]]
            for path, text in self.texts.items()
        }
        # Including a header says nothing of a shader that has its stem. A compiled shader does.
        for path, names in found.items():
            names[:] = [one for one in names if not self._is_header(one, path)]
        return {path: names for path, names in found.items() if names}

    def _is_header(self, name: str, host: str) -> bool:
        header = self._find(name, host) if extension(name) in _HEADERS else None
        return header in self.texts and not sketch.is_compiled(self.texts[header])

    @cached_property
    def _mentions(self) -> dict[str, list[tuple[str, str]]]:
        found = defaultdict(list)
        for host, names in self._names.items():
            for name in names:
                for stem in naming.stems(name):
                    found[stem].append((host, name))
        return found

    def _sources_including(self, header: str) -> list[str]:
        """Those that include it most directly come first, and of these the shortest."""
        return [path for path in closure(header, self._includers_of) if is_source(path)]

    def _includers_of(self, header: str) -> list[str]:
        suspects = self._including.get(os.path.basename(header).lower(), ())
        found = [path for path in suspects if header in self.included(path)]
        return sorted(found, key=lambda path: (len(self.texts[path].content), path))

    @cached_property
    def _including(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path, text in self.texts.items():
            for name in {name.rpartition("/")[2].lower() for name in sketch.includes(text)}:
                found[name].append(path)
        return found

    def _included(self, path: str) -> list[str]:
        names = sketch.includes(self.texts[path]) if path in self.texts else ()
        return [found for name in names if (found := self._find(name, path))]

    def _find(self, name: str, includer: str) -> str | None:
        parts = [part for part in name.lower().split("/") if part not in ("", ".", "..")]
        namesakes = self._by_name.get(parts[-1], []) if parts else []
        beside = os.path.normpath(os.path.join(os.path.dirname(includer), name))
        if beside in namesakes:
            return beside
        ending = os.sep + os.sep.join(parts)
        found = nearest([one for one in namesakes if one.lower().endswith(ending)], includer)
        return found[0] if len(found) == 1 else None

    def _surroundings(self, host: str) -> Surroundings:
        if language_of(host) is HostLanguage.CPP:
            paths = [path for path in closure(host, self.included) if path in self.texts]
        else:  # Rust and C# have no includes, so a struct is seen where its name is spelled.
            definers, paths = self._definers, [host]
            for word in sorted(sketch.words(self.texts[host]) & definers.keys()):
                paths += nearest(definers[word], host)[:1]
        records = defaultdict(list)
        for path in dict.fromkeys(paths):
            for number, record in enumerate(sketch.records(self.texts[path])):
                for key in record.keys:
                    records[key].append((path, number))
        return Surroundings(tuple(dict.fromkeys(paths)), records)

    @cached_property
    def _definers(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path, text in self.texts.items():
            if language_of(path) is not HostLanguage.CPP and "struct" in text.content:
                for record in sketch.records(text):
                    found[record.name].append(path)
        return found


@cached_on_owner
def _by_stem(text: Text) -> dict[str, list[str]]:
    found = defaultdict(list)
    for name in sketch.strings(text):
        for stem in naming.stems(name) if " " not in name or "." in name else ():
            found[stem].append(name)
    return found


def _grouped(paths: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for path in paths:
        groups[key(path)].append(path)
    return groups


def closure(start: str, neighbours: Callable[[str], Iterable[str]]) -> list[str]:
    """Breadth first."""
    found, seen = [start], {start}
    for path in found:  # The list grows as files are found.
        new = [one for one in dict.fromkeys(neighbours(path)) if one not in seen]
        seen.update(new)
        found += new
    return found
