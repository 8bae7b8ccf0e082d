"""Doubts that come from the command line: options that are not modelled, or not known."""

from dataclasses import replace

from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.invocation import Affects
from bindlens.layout.model import Layout, Why
from bindlens.layout.packing import doubted


def doubt_options(layout: Layout) -> None:
    """Put a doubt on the layout for each such option, and on the numbers that it could change."""
    invocation = layout.invocation
    for flag in invocation.unknown_flags:  # a mistake, or an option of a later version
        layout.doubts.append(Doubt(DoubtKind.UNKNOWN_FLAG, flag, detail=invocation.compiler.value))
    for text, affects in dict.fromkeys(invocation.unmodelled):
        doubt = Doubt(DoubtKind.NOT_MODELLED, text)
        layout.doubts.append(doubt)
        for binding in layout.bindings:
            written = binding.reason.why is Why.EXPLICIT
            if (Affects.WRITTEN_SLOTS if written else Affects.AUTOMATIC_SLOTS) in affects:
                binding.doubt = binding.doubt or doubt
        if Affects.LOCATIONS in affects:
            for varying in layout.varyings:
                varying.doubt = varying.doubt or doubt
        if Affects.OFFSETS in affects:
            layout.buffers = [
                replace(buffer, type=doubted(buffer.type, doubt)) for buffer in layout.buffers
            ]
