"""Which host files meet which shaders, judged by text alone."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from functools import cache, cached_property
from typing import NamedTuple

from bindlens import limits
from bindlens.hosts import HostLanguage, language_of
from bindlens.hosts.nearby import Namesakes, grouped, nearest, readable
from bindlens.source.files import Files
from bindlens.workspace.hosts import naming, unity
from bindlens.workspace.hosts.sketch import Sketches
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

    def __init__(
        self, files: Files, sketches: Sketches, hosts: Sequence[str], shaders: Sequence[str]
    ) -> None:
        self._files = files
        self._sketch_of = sketches.of
        self.passed_over = dict.fromkeys(hosts[limits.HOST_FILES :], "is one of too many")
        every = {path: sketches.of(path) for path in hosts[: limits.HOST_FILES]}
        self.passed_over |= {path: one.trouble for path, one in every.items() if one.trouble}
        self.sketches = {path: one for path, one in every.items() if not one.trouble}
        self._shaders = grouped(shaders, naming.stem_of)
        self._namesakes = Namesakes((*self.sketches, *shaders))
        self._fitting = cache(self._shaders_fitting)
        self.meant = cache(self._meant)
        self.included = cache(self._included)
        self.surroundings = cache(self._surroundings)
        self.sources_including = cache(self._sources_including)

    def namers(self, shader: str) -> list[str]:
        """The host files that name a shader, or the kernels and buffers of one, in strings."""
        mentions = self._mentions.get(naming.stem_of(shader), ())
        found = {host for host, name in mentions if shader in self.meant(name, host)}
        return sorted(found.union(host for host, own in self._driven.items() if shader in own))

    @cached_property
    def _driven(self) -> dict[str, Sequence[str]]:
        """The compute shaders of each Unity script."""
        paths = [
            one for own in self._shaders.values() for one in own if extension(one) == "compute"
        ]
        if not paths:
            return {}
        shaders = unity.ComputeShaders(
            {path: readable(self._files, closure(path, self.included)) for path in paths}
        )
        scripts = (path for path in self.sketches if language_of(path) is HostLanguage.CSHARP)
        found = {one: shaders.driven_by(one, self.sketches[one].strings) for one in scripts}
        return {script: own for script, own in found.items() if own}

    def _meant(self, name: str, host: str) -> list[str]:
        return naming.meant(self._fitting(name), host, self.sketches[host].strings)

    def _shaders_fitting(self, name: str) -> list[str]:
        namesakes = [path for stem in naming.stems(name) for path in self._shaders.get(stem, ())]
        return naming.fitting(name, namesakes)

    def named_near(self, path: str) -> list[str]:
        """The shaders that are named by a host file, or by one that can see its structs."""
        if language_of(path) is HostLanguage.CPP:
            hosts = list(closure(path, self._includers_of))
        else:
            namers = dict.fromkeys((*self._names, *self._driven))
            hosts = [one for one in namers if path in self.surroundings(one).paths]
        names = ((name, host) for host in hosts for name in sorted(self._names.get(host, ())))
        named = (shader for one in names for shader in self.meant(*one))
        driven = (shader for host in hosts for shader in self._driven.get(host, ()))
        return list(dict.fromkeys((*named, *driven)))

    @cached_property
    def commented(self) -> dict[str, list[tuple[str, str]]]:
        """The pairs that each file declares in comments."""
        found = {path: sketch.declared_pairs for path, sketch in self.sketches.items()}
        return {path: pairs for path, pairs in found.items() if pairs}

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        """The strings of each host file that may name a shader."""
        found = {
            path: [name for stem, name in sketch.stems if stem in self._shaders]
            for path, sketch in self.sketches.items()
        }
        # Including a header says nothing of a shader that has its stem. A compiled shader does.
        for path, names in found.items():
            names[:] = [one for one in names if not self._is_header(one, path)]
        return {path: names for path, names in found.items() if names}

    def _is_header(self, name: str, host: str) -> bool:
        header = self._find(name, host) if extension(name) in _HEADERS else None
        return header in self.sketches and not self.sketches[header].is_compiled

    @cached_property
    def _mentions(self) -> dict[str, list[tuple[str, str]]]:
        found = defaultdict(list)
        for host, names in self._names.items():
            for name in names:
                for stem in naming.stems(name):
                    found[stem].append((host, name))
        return found

    def first_includer(self, header: str) -> str | None:
        """The source file that it is read through, unless another is known to be meant."""
        return next(iter(self.sources_including(header)), None)

    def _sources_including(self, header: str) -> list[str]:
        """Those that include it most directly come first, and of these the shortest."""
        return [path for path in closure(header, self._includers_of) if is_source(path)]

    def _includers_of(self, header: str) -> list[str]:
        suspects = self._including.get(os.path.basename(header).lower(), ())
        found = [path for path in suspects if header in self.included(path)]
        return sorted(found, key=lambda path: (self._sketch_of(path).size, path))

    @cached_property
    def _including(self) -> dict[str, list[str]]:
        """By the name that they include: host files, and the shaders' headers that those reach."""
        found, paths = defaultdict(list), list(self.sketches)
        for path in paths:  # The list grows as headers are found.
            for name in self._sketch_of(path).includes:
                found[name.rpartition("/")[2].lower()].append(path)
                header = None if language_of(name) else self._find(name, path)
                paths += [header] if header and header not in paths else []
        return found

    def _included(self, path: str) -> list[str]:
        is_followed = path in self.sketches or not language_of(path)  # A shader's header is, too.
        names = self._sketch_of(path).includes if is_followed else ()
        return [found for name in names if (found := self._find(name, path))]

    def _find(self, name: str, includer: str) -> str | None:
        return self._namesakes.find(name, os.path.dirname(includer))

    def _surroundings(self, host: str) -> Surroundings:
        if language_of(host) is HostLanguage.CPP:
            paths = [path for path in closure(host, self.included) if path in self.sketches]
        else:  # Rust and C# have no includes, so a struct is seen where its name is spelled.
            words, paths = self.sketches[host].words, [host]
            for word in sorted(words & self._definers.keys()):
                paths += _definer_seen(self._definers[word], host, words)
        records = defaultdict(list)
        for path in dict.fromkeys(paths):
            for number, record in enumerate(self.sketches[path].records):
                for key in record.keys:
                    records[key].append((path, number))
        return Surroundings(tuple(dict.fromkeys(paths)), records)

    @cached_property
    def _definers(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path, sketch in self.sketches.items():
            if language_of(path) is not HostLanguage.CPP and sketch.says_struct:
                for name in {record.name for record in sketch.records}:
                    found[name].append(path)
        return found


def _definer_seen(definers: Sequence[str], host: str, words: Set[str]) -> list[str]:
    """Of the files that define one name, that which a Rust or C# file means, if it is clear."""
    found = nearest([one for one in definers if _is_in_reach(one, host, words)], host)
    if len(found) > 1:  # A `use` may name the module.
        found = [one for one in found if naming.stem_of(one) in words]
    return found if len(found) == 1 else []


def _is_in_reach(definer: str, host: str, words: Set[str]) -> bool:
    """Rust sees another crate's struct only by way of that crate's name."""
    if language_of(definer) is not language_of(host):
        return False
    crate = definer.rpartition(f"{os.sep}src{os.sep}")[0]
    if language_of(host) is not HostLanguage.RUST or not crate or host.startswith(crate + os.sep):
        return True
    return os.path.basename(crate).replace("-", "_") in words


def closure(start: str, neighbours: Callable[[str], Iterable[str]]) -> list[str]:
    """Breadth first."""
    found, seen = [start], {start}
    for path in found:  # The list grows as files are found.
        new = [one for one in dict.fromkeys(neighbours(path)) if one not in seen]
        seen.update(new)
        found += new
    return found
