"""What a user chooses about generated code."""

import re
from enum import StrEnum
from typing import NamedTuple


class OutputLanguage(StrEnum):
    CPP = "cpp"
    RUST = "rust"
    CSHARP = "csharp"
    TYPESCRIPT = "typescript"

    @property
    def label(self) -> str:
        return {"cpp": "C++", "rust": "Rust", "csharp": "C#", "typescript": "TypeScript"}[self]


_EXTENSIONS = {
    **dict.fromkeys(("h", "hh", "hpp", "hxx", "inl"), OutputLanguage.CPP),
    **dict.fromkeys(("ts", "mts"), OutputLanguage.TYPESCRIPT),
    "rs": OutputLanguage.RUST,
    "cs": OutputLanguage.CSHARP,
}


class Style(NamedTuple):
    """How a project wants the types of one language."""

    library: str = ""  # a key of `libraries.LIBRARIES`
    types: tuple[tuple[str, str], ...] = ()  # such as ("float3", "Vec3"); they win over the library
    includes: tuple[str, ...] = ()  # that declare those types, in C++
    derives: tuple[str, ...] = ()  # in Rust


class Options(NamedTuple):
    language: OutputLanguage
    namespace: str = ""  # its parts are joined by `::` or `.`
    style: Style = Style()

    @property
    def namespaces(self) -> list[str]:
        return re.split(r"::|\.", self.namespace) if self.namespace else []


def language_of(path: str) -> OutputLanguage | None:
    return _EXTENSIONS.get(path.rpartition(".")[2].lower())
