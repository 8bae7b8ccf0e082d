"""Reads a `[pipeline-layout]` table of `bindlens.toml`."""

from msgspec import UNSET

from bindlens.analysis.root_signature import overlapping_ranges
from bindlens.checks.pipeline_layout import DescriptorBinding, PipelineLayout, PushConstantRange
from bindlens.findings import Span
from bindlens.layout.descriptors import Descriptor
from bindlens.syntax.root_signature_parser import parse_root_signature
from bindlens.workspace.configuration import schema
from bindlens.workspace.configuration.mistakes import Mistake
from bindlens.workspace.configuration.toml_document import Document, Keys


def read(table: schema.PipelineLayout, document: Document, keys: Keys) -> PipelineLayout:
    """Raises Mistake."""
    descriptors, ranges, signature = None, None, None
    if table.descriptors is not UNSET:
        descriptors = {}
        for n, one in enumerate(table.descriptors):
            if (one.set, one.binding) in descriptors:
                message = f"set {one.set}, binding {one.binding} is declared twice"
                raise document.mistake((*keys, "descriptors", n), message)
            descriptors[one.set, one.binding] = _descriptor(one)
    if table.push_constants is not UNSET:
        ranges = tuple(
            PushConstantRange(one.offset, one.bytes, frozenset(one.stages))
            for one in table.push_constants
        )
    if table.root_signature is not UNSET:
        signature = _root_signature(table.root_signature, document, (*keys, "root-signature"))
    return PipelineLayout(descriptors, frozenset(table.open_sets), ranges, signature)


def _descriptor(table: schema.DescriptorBinding) -> DescriptorBinding:
    name = table.type.removesuffix("_dynamic")
    return DescriptorBinding(
        descriptor=None if name == "mutable" else Descriptor(name),
        length=None if table.count == "unbounded" else table.count,
        size=None if table.bytes is UNSET else table.bytes,
        stages=frozenset(table.stages),
    )


def _root_signature(written: str, document: Document, keys: Keys) -> str:
    """dxc allows only spaces between its words, but a TOML string may have several lines."""
    text = written.translate(str.maketrans("\t\r\n", "   "))
    parsed = parse_root_signature(text, Span(None, 0, len(text)))
    faults = [(one.span, one.message) for one in (parsed.fault, *parsed.violations) if one]
    for _, later in overlapping_ranges(parsed):
        faults.append((later.range.span, "two ranges supply the same register"))
    if faults:
        span, message = faults[0]
        words = written.split("\n")[written.count("\n", 0, span.start)].strip()
        raise Mistake(f"in this root signature, {message}", document.line(keys, words))
    return text
