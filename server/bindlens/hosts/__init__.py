"""Layouts of the structs in C, C++, Rust and C# source. This layer knows no shader.

    hosts = Hosts(files, HostOptions(sources=every_host_path, defines=..., types=...))
    for struct in hosts.read(path, includer=None).structs:
        struct.name, struct.qualified_name, struct.place, struct.extent, struct.comment
        struct.member_names  # parses this struct
        struct.layout  # resolves its types: a `HostType`, or an `Exemption` that says why not

Reading a C++ file preprocesses it with its includes, so search its text first. `model.py` has the
data. `edits.py` spells padding, alignment and a four-byte bool in each language. Scalars have the
names that `layout/types.py` gives a shader's; an enum is its integer, and `VkBool32` is a `uint`.
"""

import os
from collections.abc import Callable
from functools import cached_property

from bindlens.hosts.library import described
from bindlens.hosts.model import (
    Exemption,
    HostArray,
    HostFile,
    HostLanguage,
    HostMember,
    HostOptions,
    HostRecord,
    HostStruct,
    HostType,
    Written,
)
from bindlens.hosts.nearby import refusal
from bindlens.source.files import Files, Unreadable

__all__ = [
    "LANGUAGES",
    "Exemption",
    "HostArray",
    "HostFile",
    "HostLanguage",
    "HostMember",
    "HostOptions",
    "HostRecord",
    "HostStruct",
    "HostType",
    "Hosts",
    "Written",
    "described",
    "language_of",
]

_CPP_ENDINGS = ".c .cc .cpp .cxx .c++ .cppm .ixx .mm .h .hh .hpp .hxx .h++ .inl"
LANGUAGES = dict.fromkeys(_CPP_ENDINGS.split(), HostLanguage.CPP) | {
    ".rs": HostLanguage.RUST,
    ".cs": HostLanguage.CSHARP,
}


def language_of(path: str) -> HostLanguage | None:
    return LANGUAGES.get(os.path.splitext(path)[1].lower())


class Hosts:
    """Reads the host files of one project. Results follow `files`, unsaved text included."""

    def __init__(self, files: Files, options: HostOptions) -> None:
        self._files = files
        self.options = options

    def read(self, path: str, includer: str | None = None) -> HostFile:
        """The structs that a file defines. This never raises.

        With an `includer`, they are as that C++ file sees them, and there are none unless it
        includes `path`, directly or not. A file of no host language, such as a shared `.hlsli`,
        is read as C++.
        """
        try:
            text = self._files.read(path)
        except Unreadable as error:
            return HostFile(path, trouble=error.reason)
        if trouble := refusal(text):
            return HostFile(path, trouble=trouble)
        # A language's modules are imported when its first file is read, to keep start-up quick.
        if language_of(path) is HostLanguage.RUST:
            from bindlens.hosts.rust import reader as rust

            return rust.read(self._files, self.options, text)
        if language_of(path) is HostLanguage.CSHARP:
            from bindlens.hosts.csharp import reader as csharp

            return csharp.read(self._files, self.options, text)
        return self._cpp(path, includer or path)

    @cached_property
    def _cpp(self) -> Callable[[str, str], HostFile]:
        from bindlens.hosts.cpp.reader import CppReader

        return CppReader(self._files, self.options).read
