"""Reads the `[host]` table of `bindlens.toml`."""

import os

from bindlens.compilers.options import absolute
from bindlens.hosts import HostOptions, HostType, described
from bindlens.source.store import as_stored
from bindlens.workspace.configuration import schema
from bindlens.workspace.configuration.project import DeclaredPair, HostSettings
from bindlens.workspace.configuration.toml_document import Document, Keys


def read(table: schema.Host, document: Document, path: str) -> HostSettings:
    """Raises Mistake."""
    split = (define.partition("=") for define in table.defines)
    options = HostOptions(
        defines=tuple((name, value if equals else "1") for name, equals, value in split),
        types=tuple((name, _type(name, one, document)) for name, one in table.types.items()),
    )
    pairs = (_pair(one, document, ("host", "pairs", n), path) for n, one in enumerate(table.pairs))
    return HostSettings(options, tuple(pairs))


def _type(name: str, written: str | schema.HostType, document: Document) -> HostType:
    table = schema.HostType(written) if isinstance(written, str) else written
    if found := described(table.type, table.size or None, table.alignment or None):
        return found
    message = (
        f"`{name}` needs a type such as `float3` or a size that holds it; "
        "an alignment is a power of two that divides the size"
    )
    raise document.mistake(("host", "types", name), message)


def _pair(table: schema.HostPair, document: Document, keys: Keys, path: str) -> DeclaredPair:
    def place(key: str, written: str) -> tuple[str, str]:
        file, _, name = written.replace("::", "\0").rpartition(":")
        if not (file and name):
            raise document.mistake((*keys, key), f"`{key}` is written as FILE:NAME")
        return as_stored(absolute(file, os.path.dirname(path))), name.replace("\0", "::")

    struct = place("struct", table.struct)
    buffer = place("buffer", table.buffer) if table.buffer or table.paired else ("", "")
    line = document.line((*keys, "struct"))
    return DeclaredPair(*struct, *buffer, table.paired, path, line)
