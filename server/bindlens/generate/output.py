"""The text of a generated file, or of one declaration."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from bindlens.generate import fitting, naming
from bindlens.generate.collect import Collector
from bindlens.generate.layouts import pipelines
from bindlens.generate.layouts.stages import Pipeline
from bindlens.generate.libraries import library_for
from bindlens.generate.model import Conventions, Module, Record, Scope
from bindlens.generate.options import HostLanguage, Options
from bindlens.generate.records import Records, within
from bindlens.generate.refusal import Refusal
from bindlens.generate.shader import Shader
from bindlens.generate.text import MARK, identifier, paragraphs
from bindlens.generate.writers import cpp, csharp, rust, typescript
from bindlens.layout.model import Buffer, Layout


class _Writer(Protocol):
    CONVENTIONS: Conventions

    def write(self, module: Module, options: Options) -> list[str]: ...


_WRITERS: Mapping[HostLanguage, _Writer] = {
    HostLanguage.CPP: cpp,
    HostLanguage.RUST: rust,
    HostLanguage.CSHARP: csharp,
    HostLanguage.TYPESCRIPT: typescript,
}


def file(shaders: Sequence[Shader], layouts_for: Sequence[Pipeline], options: Options) -> str:
    """The whole text. Raises `Refusal`."""
    for name in options.namespaces:
        if identifier(name) != name or name in _WRITERS[options.language].CONVENTIONS.reserved:
            raise Refusal(f"`{name}` cannot name a namespace in {options.language.label}")
    collector = Collector(shaders)
    uses, scopes = collector.uses(), list(collector.scopes())
    for pipeline in layouts_for:
        scopes += pipelines.scopes(pipeline, collector.records_of, collector.file_names)
    return _text(paragraphs([[MARK], _lines(uses, scopes, options)]))


def declaration(buffer: Buffer, layout: Layout, options: Options) -> str | None:
    """One buffer's struct with all that it needs; None if it has none. Raises `Refusal`."""
    if (outer := Records().of_buffer(buffer, layout)) is None:
        return None
    use = naming.Use(buffer.packing, "", "", "", "", "")
    return _text(_lines({record: [use] for record in within(outer, set())}, (), options))


def _lines(
    uses: Mapping[Record, Sequence[naming.Use]], scopes: Sequence[Scope], options: Options
) -> list[str]:
    writer = _WRITERS[options.language]
    fitting.fit(list(uses), library_for(options.language, options.style))
    return writer.write(naming.name_module(uses, scopes, writer.CONVENTIONS), options)


def _text(lines: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
