"""The compiler ignores or changes an annotation that is meant for this target.

The shader compiles, and the resource is not where the source says. This happens to a binding on a
struct field, on plain data, on a `cbuffer` member, on an entry-point parameter or on a combined
sampler; to a numbered `register` on a parameter block; to one that a flag overrides; to a location
that the compiler counts differently; and to a misspelt slot macro, which reads as a semantic:

```hlsl
// dxc -T ps_6_0 noise.hlsl
#define NOISE_SLOT register(t9)
Texture2D noise2d : NOISE_SLTO;
float4 main(int3 at : AT) : SV_Target { return noise2d.Load(at); }
```

The message says where the annotation would be obeyed. One that is meant for another target, such as
`vk::binding` on Direct3D, is not reported.
"""

import re
from collections.abc import Iterator

from bindlens.checks.edits import Slot
from bindlens.checks.rule import on_fact
from bindlens.checks.subject import Subject
from bindlens.findings import Finding, Fix, Related
from bindlens.layout import describe
from bindlens.layout.facts import Ignored, Ignoring
from bindlens.layout.model import Kind
from bindlens.program.types import Variable

_MESSAGES = {
    Ignoring.ON_FIELD: "a binding on a struct field is ignored, so `{}` is placed with its struct; "
    "bind the variable that holds the struct",
    Ignoring.ON_BUFFER_MEMBER: "a binding on a buffer's member is ignored, so `{}` is placed with "
    "its buffer; declare it outside the buffer",
    Ignoring.ON_PLAIN_DATA: "`{}` is plain data, which takes bytes and no slot, so this binding is "
    "ignored; put it in a constant buffer and bind that",
    Ignoring.ON_ENTRY_PARAMETER: "this binding on an entry-point parameter is ignored, so `{}` is "
    "placed automatically; make it a global",
    Ignoring.ON_COMBINED_SAMPLER: "`register` on a combined sampler is ignored outside Direct3D, "
    "so `{}` is placed automatically; add `[[vk::binding]]`",
    Ignoring.ON_PARAMETER_BLOCK: "this does not place a parameter block, so `{}` takes the first "
    "free space; use `register(spaceN)` for Direct3D and `[[vk::binding(0, N)]]` for Vulkan",
    Ignoring.UNDER_SHIFT: "the `-fvk-*-shift` flags make the compiler ignore this binding of `{}`; "
    "use a `register` whose class and space have a shift",
    Ignoring.UNDER_FLAG: "a command-line flag overrides this binding of `{}`; remove one of them",
    Ignoring.SEMANTIC: "this reads as a semantic, which binds nothing, so `{}` is placed "
    "automatically; if it is a slot macro, correct or define it",
    Ignoring.LOCATION_MOVED: "`{}` does not get the location that this asks for; "
    "give every input and output a `vk::location`, in one struct for each direction",
}


@on_fact(Ignored)
def _ignored(subject: Subject, fact: Ignored) -> Iterator[Finding]:
    semantic = fact.variable.annotations.semantic
    if fact.how is Ignoring.SEMANTIC and semantic and "register".startswith(semantic.text):
        return  # still being typed
    suggest = _FIXES.get(fact.how)
    yield subject.report(
        fact.annotation,
        subject.severity(fact.verdict),
        _MESSAGES[fact.how].format(fact.variable.name),
        on=fact.variable,
        related=_outcome(subject, fact),
        fixes=suggest(subject, fact.variable) if suggest else (),
    )


def _outcome(subject: Subject, fact: Ignored) -> Iterator[Related]:
    if fact.how is Ignoring.LOCATION_MOVED:
        places = [
            describe.location(v) for v in subject.layout.varyings if v.variable is fact.variable
        ]
    else:
        places = [subject.slot(binding) for binding in subject.bindings_of(fact.variable)]
    if places:
        yield subject.note(fact.variable.span, f"on {subject.target.label} it is at {places[0]}")


def _say_it_for_vulkan(subject: Subject, variable: Variable) -> Iterator[Fix]:
    for register in variable.annotations.registers[:1]:
        numbers = {word.letters: word.number for word in register.words}
        space, index = numbers.pop("space", 0), next(iter(numbers.values()), None)
        if space is not None and index is not None:
            edits = subject.editor.write(variable, [Slot(Kind.BINDING, space, index)])
            yield Fix(f"Add `[[vk::binding({index}, {space})]]`", edits, safe=False)


def _respell(subject: Subject, variable: Variable) -> Iterator[Fix]:
    from difflib import get_close_matches

    if semantic := variable.annotations.semantic:
        macros = {
            name
            for text in subject.program.texts.values()
            for name in re.findall(r"define[ \t]+(\w+)[ \t]+register\b", text.content)
        }
        for name in get_close_matches(semantic.text, sorted(macros), n=1):
            edits = subject.editor.replace(semantic.span, name)
            yield Fix(f"Change to `{name}`", edits, safe=False)


_FIXES = {Ignoring.ON_COMBINED_SAMPLER: _say_it_for_vulkan, Ignoring.SEMANTIC: _respell}
