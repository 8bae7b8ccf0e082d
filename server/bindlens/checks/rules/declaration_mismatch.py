"""One name is declared differently in two translation units of a program.

slangc makes each `.hlsl` file a unit of its own, and treats equal names in two units as unrelated
parameters. The host usually means one resource, fills it once, and one stage reads it wrongly.

```hlsl
// slangc -target hlsl -profile sm_6_5 vertex.hlsl pixel.hlsl
struct Frame { float4x4 clipFromWorld; float time; };
ConstantBuffer<Frame> frame;
```

```hlsl
// pixel.hlsl
struct Frame { float time; float4x4 clipFromWorld; };
ConstantBuffer<Frame> frame;
```

Declare it once, in a module that both import, or rename one if they are unrelated.
"""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from bindlens.checks.rule import on_layout
from bindlens.checks.subject import Subject
from bindlens.findings import Finding, Severity, Span
from bindlens.program.types import (
    Block,
    Resource,
    Struct,
    Type,
    Variable,
    all_fields,
    innermost,
    spell,
)


class _Difference(NamedTuple):
    there: Span
    here: Span
    what: str


@on_layout
def _between_units(subject: Subject) -> Iterator[Finding]:
    units = [module for module in subject.program.modules if not module.imported]
    if len(units) < 2:
        return
    firsts: dict[tuple[tuple[str, ...], str], Variable] = {}
    alike: set[tuple[Struct, Struct]] = set()
    for unit in units:
        declared = {(v.namespace, v.name): v for v in unit.variables if v.name}
        for key, variable in declared.items():
            first = firsts.setdefault(key, variable)
            if first is not variable and (
                difference := _in_type(first, variable, alike) or _in_binding(first, variable)
            ):
                yield subject.report(
                    difference.here,
                    Severity.WARNING,
                    f"`{variable.name}` differs from its namesake in another file: "
                    f"{difference.what}; declare it once, or rename one",
                    on=variable,
                    related=[subject.note(difference.there, "the other declaration")],
                )


def _in_type(
    first: Variable, second: Variable, alike: set[tuple[Struct, Struct]]
) -> _Difference | None:
    there, here = spell(first.type), spell(second.type)
    if there != here and "?" not in there + here:
        what = f"`{second.name}` is `{here}` here and `{there}` there"
        return _Difference(first.span, second.span, what)
    one, other = _struct(first.type), _struct(second.type)
    if one is None or other is None or (one, other) in alike:
        return None
    for theirs, ours in zip_longest(all_fields(one), all_fields(other)):
        if theirs is None:
            return _Difference(one.span, ours.span, f"the field `{ours.name}` is only here")
        if ours is None:
            return _Difference(theirs.span, other.span, f"the field `{theirs.name}` is only there")
        if theirs.name != ours.name:
            what = f"the field `{ours.name}` stands where `{theirs.name}` does there"
            return _Difference(theirs.span, ours.span, what)
        if difference := _in_type(theirs, ours, alike):
            return difference
    alike.add((one, other))
    return None


def _struct(type_: Type) -> Struct | None:
    type_ = innermost(type_)
    if isinstance(type_, Block | Resource):
        return _struct(type_.element) if type_.element else None
    return type_ if isinstance(type_, Struct) else None


def _in_binding(first: Variable, second: Variable) -> _Difference | None:
    there, here = _written(first), _written(second)
    for syntax in (syntax for syntax in here if syntax in there):
        if there[syntax][0] != here[syntax][0]:
            return _Difference(there[syntax][1], here[syntax][1], "it is bound to another slot")
    return None


def _written(variable: Variable) -> dict[str, tuple[object, Span]]:
    """The slot that each kind of annotation asks for."""
    written: dict[str, tuple[object, Span]] = {}
    for register in variable.annotations.registers:
        if register.words:
            numbers = {word.letters: word.number for word in register.words}
            written[register.words[0].letters] = {"space": 0} | numbers, register.span
    if attribute := variable.annotations.attribute("vk::binding"):
        index, space = attribute.number(0), attribute.number(1, default=0)
        if isinstance(index, int) and isinstance(space, int):
            written[attribute.name] = (index, space), attribute.span
    return written
