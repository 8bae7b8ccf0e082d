"""Follows the flags that a build may pass, by laying a shader out again with an example of each.

A number that an example moves is in doubt, and a warning that an example cures is not given.
"""

import os
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

from bindlens import checks, compilers
from bindlens.analysis import Analysis
from bindlens.caches import cached_on_owner
from bindlens.doubts import DoubtKind
from bindlens.findings import SERIOUS, Doubt, Finding
from bindlens.invocation import CommandError, Invocation
from bindlens.layout.doubting import doubt_differences
from bindlens.layout.types import StructShape
from bindlens.source.text import Text

_NARROW = re.compile("half|min1|16")

_Analyse = Callable[[Invocation], Analysis]


def try_examples(analysis: Analysis, analyse: _Analyse) -> list[Analysis]:
    """Adds the doubts to the layout. Returns the analysis with each example."""
    invocation, examples = analysis.layout.invocation, []
    for flag in invocation.uncertain_flags:
        if flag.example == ("-enable-16bit-types",) and not _has_narrow_types(analysis):
            continue  # it would cost a second reading of every declaration
        where = f"{os.path.basename(flag.origin.path)}:{flag.origin.line + 1}"
        doubt = Doubt(DoubtKind.UNCERTAIN_FLAG, flag.origin.flag, detail=where)
        try:
            other = compilers.parse_command(
                (*invocation.arguments, *flag.example), invocation.directory
            )
        except CommandError:
            other = None
        if other is None or other.unmodelled != invocation.unmodelled:  # its effect is not known
            analysis.layout.doubts.append(doubt)
            continue
        other = replace(
            other, entries=invocation.entries, include_aliases=invocation.include_aliases
        )
        examples.append(analyse(replace(other, guessed=True)))
        doubt_differences(analysis.layout, examples[-1].layout, doubt)
    return examples


def findings(
    analysis: Analysis, examples: Sequence[Analysis], device: checks.Device, analyse: _Analyse
) -> list[Finding]:
    """The findings of an analysis, but of the warnings only those that hold for every example."""
    found = checks.check(analysis, device)
    if not examples:
        return found
    lasting = set.intersection(*(_warnings(checks.check(one, device)) for one in examples))
    # The doubts also hide faults that no flag can cure, such as two resources on one register.
    if hidden := lasting - _warnings(found):
        undoubted = checks.check(analyse(analysis.layout.invocation), device)
        found += [one for one in undoubted if _warnings([one]) & hidden]
    return [one for one in found if _warnings([one]) <= lasting]


def _has_narrow_types(analysis: Analysis) -> bool:
    """Whether a buffer holds a type that `-enable-16bit-types` narrows, or code tests for it."""
    pending = [buffer.type for buffer in analysis.layout.buffers]
    seen = set()  # Structs are shared by many buffers.
    while pending:
        shape = (type_ := pending.pop()).innermost.shape
        if not isinstance(shape, StructShape):
            if (scalar := type_.scalar) and _NARROW.search(scalar.name):
                return True
        elif id(shape) not in seen:
            seen.add(id(shape))
            pending += (member.type for member in shape.members)
    return any(map(_tests_for_narrow_types, analysis.texts.values()))


@cached_on_owner
def _tests_for_narrow_types(text: Text) -> bool:
    return "__HLSL_ENABLE_16_BIT" in text.content


def _warnings(found: Iterable[Finding]) -> set[Hashable]:
    return {(one.rule, one.location, one.about) for one in found if one.severity in SERIOUS}
