"""Hold bindlens against a real compiler, on programs that a test makes up."""

import os
import re
import shlex
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from hypothesis import HealthCheck, settings

from bindlens import compilers
from bindlens.analysis import Analysis
from bindlens.invocation import Language
from bindlens.layout.model import Layout
from bindlens.layout.types import MatrixShape, Member
from bindlens.program.front_end import FrontEnd
from bindlens.source.files import Files
from generated import oracles
from generated.oracles.answer import Answer, Slot


def seeded(programs: int) -> settings:
    """A repeatable run of this many programs, or of `BINDLENS_PROGRAMS`."""
    return settings(
        max_examples=int(os.environ.get("BINDLENS_PROGRAMS", programs)),
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def both(
    command: str,
    files: Mapping[str, str],
    ask: Callable[[list[str], Path], Answer] = oracles.ask,
) -> tuple[Analysis, Answer]:
    """What bindlens and the compiler say of one command line over these files."""
    arguments = shlex.split(command)
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        invocation = compilers.parse_command(arguments, folder)
        return compilers.analyse(invocation, FrontEnd(Files())), ask(arguments, Path(folder))


def plain(name: str) -> str:
    """`lights[2].shadow` is `lights.shadow`."""
    return re.sub(r"\[\d*\]", "", name).replace("::", ".")


def last(name: str) -> str:
    """`lights[2].shadow.0` is `shadow`: for compilers that keep no full names."""
    return next((part for part in reversed(plain(name).split(".")) if not part.isdigit()), "")


def differences(
    layout: Layout, answer: Answer, *, name: Callable[[str], str] = plain, complete: bool = False
) -> list[str]:
    """What the compiler lists and the layout lacks; if `complete`, also slots that it adds.

    Both sides' names go through `name`. Bindings that the layout calls dropped are left out.
    """

    def named(rows: Iterable[tuple]) -> set[tuple]:
        return {(name(row[0]), *row[1:]) for row in rows}

    listed = list(members(layout))
    strides = [(path, member.type.stride) for path, _, member in listed]
    ours = {
        "slot": named(slots(layout)),
        "offset": named((path, offset) for path, offset, _ in listed),
        "stride": named([*strides, *((buffer.name, buffer.stride) for buffer in layout.buffers)]),
        "matrix": named(matrices(layout)),
        "descriptor": named((b.name, b.descriptor, b.descriptors) for b in layout.bindings),
        "location": named(
            (label, varying.direction.value, varying.index)
            for varying in layout.varyings
            for label in (varying.name, varying.semantic or "")
        ),
    }
    theirs = {
        "slot": named(answer.slots),
        "offset": named(answer.offsets),
        "stride": named(answer.strides),
        "matrix": named(answer.matrices),
        "descriptor": named(answer.descriptors),
        "location": named(answer.locations),
    }
    found = []
    for what, rows in theirs.items():
        for row in sorted(rows - ours[what], key=str):
            instead = [other[1:] for other in ours[what] if other[0] == row[0]]
            found.append(f"{what}: the compiler has {row}, bindlens {instead or 'nothing'}")
    if complete:
        added = sorted(ours["slot"] - theirs["slot"], key=str)
        found += [f"slot: bindlens adds {row}" for row in added]
    return found


def slots(layout: Layout) -> Iterator[Slot]:
    for binding in layout.bindings:
        if binding.index is not None and not binding.dropped:
            kind = binding.kind.value
            yield Slot(binding.name, kind, binding.space, binding.index, binding.count)


def matrices(layout: Layout) -> Iterator[tuple[str, int, bool]]:
    """SPIR-V's rows are HLSL's columns, so the order has the opposite name there."""
    is_transposed = layout.language is not Language.GLSL
    for path, _, member in members(layout):
        if isinstance(matrix := member.type.innermost.shape, MatrixShape):
            yield path, matrix.stride, matrix.row_major != is_transposed


def members(layout: Layout) -> Iterator[tuple[str, int, Member]]:
    """Every member of every buffer, with its path and its offset from the buffer's start."""
    for buffer in layout.buffers:
        for member, parents, offset, _ in buffer.walk():
            yield ".".join((buffer.name, *(one.name for one in (*parents, member)))), offset, member
