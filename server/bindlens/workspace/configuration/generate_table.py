"""Reads the `[[generate]]` entries of `bindlens.toml`, and each language's table under `[host]`."""

import os
import re
from collections.abc import Callable, Iterator, Sequence

from bindlens.compilers.options import absolute
from bindlens.generate.options import OutputLanguage, Style, language_of
from bindlens.workspace.configuration import schema
from bindlens.workspace.configuration.patterns import Patterns
from bindlens.workspace.configuration.project import DeclaredOutput
from bindlens.workspace.configuration.toml_document import Document, Keys

_KEY = re.compile(r"(half|float|double|u?int|u?int(8|16|64)_t)([1-4](x[1-4])?)?")
# These are written into code as they are.
_TYPE = re.compile(r"\w+((::|\.)\w+)*(<[\w:., <>]+>)?", re.ASCII)
_INCLUDE = re.compile(r"[\w./+ -]+|<[\w./+ -]+>", re.ASCII)


def outputs(
    tables: Sequence[schema.Generate],
    document: Document,
    patterns: Callable[[Sequence[str], Keys], Patterns],
) -> Iterator[DeclaredOutput]:
    """Raises Mistake."""
    seen = set()
    for n, table in enumerate(tables):
        path = absolute(table.output, os.path.dirname(document.text.path))
        if (language := table.language or language_of(path)) is None:
            raise document.mistake(("generate", n), "`language` is needed here")
        if os.path.normcase(path) in seen:
            raise document.mistake(("generate", n, "output"), "an earlier entry writes this file")
        seen.add(os.path.normcase(path))
        files, variant = patterns(table.files, ("generate", n, "files")), table.variant or None
        yield DeclaredOutput(
            path, files, language, table.namespace, table.targets, variant, table.pipeline_layouts
        )


def styles(host: schema.Host, document: Document) -> dict[OutputLanguage, Style]:
    """Raises Mistake."""

    def require(pattern: re.Pattern[str], written: str, keys: Keys, what: str) -> None:
        if not pattern.fullmatch(written):
            raise document.mistake(("host", *keys), f"`{written}` is not {what}")

    found = {
        OutputLanguage.CPP: _style(host.cpp)._replace(includes=host.cpp.includes),
        OutputLanguage.RUST: _style(host.rust)._replace(derives=host.rust.derives),
        OutputLanguage.CSHARP: _style(host.csharp),
    }
    for language, style in found.items():
        for key, name in style.types:
            require(_KEY, key, (language, "types", key), "a type such as `float3` or `float4x4`")
            require(_TYPE, name, (language, "types", key), "the name of a type")
        for at, name in enumerate(style.includes):
            require(_INCLUDE, name, (language, "includes", at), "the name of a header")
        for at, name in enumerate(style.derives):
            require(_TYPE, name, (language, "derives", at), "the name of a trait")
    return found


def _style(table: schema.Cpp | schema.Rust | schema.CSharp) -> Style:
    return Style(table.library or "", tuple(table.types.items()))
