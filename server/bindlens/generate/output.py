"""The text of a generated file, or of one declaration."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from bindlens.generate import fitting, naming
from bindlens.generate.collect import Collector
from bindlens.generate.layouts import pipelines
from bindlens.generate.layouts.stages import Pipeline
from bindlens.generate.libraries import library_for
from bindlens.generate.model import Conventions, Module, Record, Scope
from bindlens.generate.options import Options, OutputLanguage
from bindlens.generate.records import Records, within
from bindlens.generate.refusal import Refusal
from bindlens.generate.shader import Shader
from bindlens.generate.text import MARK, identifier, paragraphs
from bindlens.generate.writers import cpp, csharp, rust, typescript
from bindlens.layout.model import Buffer


class _Writer(Protocol):
    CONVENTIONS: Conventions

    def write(self, module: Module, options: Options) -> list[str]: ...


_WRITERS: Mapping[OutputLanguage, _Writer] = {
    OutputLanguage.CPP: cpp,
    OutputLanguage.RUST: rust,
    OutputLanguage.CSHARP: csharp,
    OutputLanguage.TYPESCRIPT: typescript,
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


def declaration(shader: Shader, buffer: Buffer, options: Options) -> str:
    """One buffer's struct, with all that it needs. Raises `Refusal`."""
    records = Records()
    if (outer := records.of_buffer(buffer, shader.layout)) is None:
        raise Refusal(f"`{buffer.name}` needs no struct")
    what = f"`{buffer.name}`"

    def under(other: Shader) -> dict[str, Record | None]:
        twin = next((one for one in other.layout.buffers if one.id == buffer.id), None)
        return {what: records.of_buffer(twin, other.layout)} if twin and not twin.doubt else {}

    shader.require_unswitched({what: outer}, under)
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
