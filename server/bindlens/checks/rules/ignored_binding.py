"""The compiler ignores or changes an annotation that is meant for this target.

The shader mostly compiles, and the resource is not where the source says. This happens to:

- a binding on a struct field, on plain data, on a `cbuffer` member or on a combined sampler;
- `register`, `packoffset`, `vk::push_constant`, `vk::shader_record` or `vk::constant_id` on an
  entry-point parameter, and `vk::binding` on one that holds no resource (slangc's E38010);
- a numbered `register` on a parameter block, and a binding that a flag overrides;
- `layout(offset)` on a whole block, which glslang refuses;
- a location that the compiler counts differently;
- a misspelt slot macro, which reads as a semantic:

```hlsl
// dxc -T ps_6_0 noise.hlsl
#define NOISE_SLOT register(t9)
Texture2D noise2d : NOISE_SLTO;
float4 main(int3 at : AT) : SV_Target { return noise2d.Load(at); }
```

The message says where the annotation would be obeyed. One that is meant for another target, such as
`vk::binding` on Direct3D, is not reported unless the compiler warns of it.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.edits import Slot
from bindlens.checks.rule import on_fact
from bindlens.findings import Finding, Fix, Related
from bindlens.layout import describe
from bindlens.layout.declaration import Declaration
from bindlens.layout.facts import Ignore, Ignored
from bindlens.layout.model import Kind
from bindlens.source.written import defines

_MESSAGES = {
    Ignore.ON_FIELD: "a binding on a struct field is ignored, so `{}` is placed with its struct; "
    "bind the variable that holds the struct",
    Ignore.ON_BUFFER_MEMBER: "a binding on a buffer's member is ignored, so `{}` is placed with "
    "its buffer; declare it outside the buffer",
    Ignore.ON_PLAIN_DATA: "`{}` is plain data, which takes bytes and no slot, so this binding is "
    "ignored; put it in a constant buffer and bind that",
    Ignore.ON_ENTRY_PARAMETER: "this binding on an entry-point parameter is ignored, so `{}` is "
    "placed automatically; make it a global",
    Ignore.ON_ENTRY_PARAMETER_HERE: "slangc warns that only Vulkan and WebGPU obey this on an "
    "entry-point parameter, so here `{}` is placed automatically; make it a global",
    Ignore.PLACEMENT_ON_ENTRY_PARAMETER: "this is ignored on an entry-point parameter, so `{}` is "
    "laid out as if it were not there; remove it, or make the parameter a global",
    Ignore.OFFSET_ON_WHOLE: "`offset` places only a member of a block; put it on the first member",
    Ignore.ON_COMBINED_SAMPLER: "`register` on a combined sampler is ignored outside Direct3D, "
    "so `{}` is placed automatically; add `[[vk::binding]]`",
    Ignore.ON_PARAMETER_BLOCK: "this does not place a parameter block, so `{}` takes the first "
    "free space; use `register(spaceN)` for Direct3D and `[[vk::binding(0, N)]]` for Vulkan",
    Ignore.UNDER_SHIFT: "the `-fvk-*-shift` flags make the compiler ignore this binding of `{}`; "
    "use a `register` whose class and space have a shift",
    Ignore.UNDER_FLAG: "a command-line flag overrides this binding of `{}`; remove one of them",
    Ignore.SEMANTIC: "this reads as a semantic, which binds nothing, so `{}` is placed "
    "automatically; if it is a slot macro, correct or define it",
    Ignore.LOCATION_MOVED: "`{}` does not get the location that this asks for; "
    "give every input and output a `vk::location`, in one struct for each direction",
}


@on_fact(Ignored)
def _ignored(context: RuleContext, fact: Ignored) -> Iterator[Finding]:
    semantic = fact.declaration.annotations.semantic
    if fact.how is Ignore.SEMANTIC and semantic and "register".startswith(semantic.text):
        return  # still being typed
    if fact.how is Ignore.ON_ENTRY_PARAMETER_HERE and context.guessed:
        return  # the shader may never be built for this target
    suggest = _FIXES.get(fact.how)
    yield context.report(
        fact.annotation,
        context.severity(fact.verdict),
        _MESSAGES[fact.how].format(fact.declaration.name),
        on=fact.declaration,
        related=_outcome(context, fact),
        fixes=suggest(context, fact.declaration) if suggest else (),
    )


def _outcome(context: RuleContext, fact: Ignored) -> Iterator[Related]:
    if fact.how is Ignore.LOCATION_MOVED:
        places = [
            describe.location(v)
            for v in context.layout.varyings
            if v.declaration is fact.declaration
        ]
    else:
        places = [context.slot(binding) for binding in context.bindings_of(fact.declaration)]
    if places:
        yield context.note(fact.declaration.span, f"on {context.target.label} it is at {places[0]}")


def _say_it_for_vulkan(context: RuleContext, declaration: Declaration) -> Iterator[Fix]:
    for register in declaration.annotations.registers[:1]:
        numbers = {word.letters: word.number for word in register.words}
        space, index = numbers.pop("space", 0), next(iter(numbers.values()), None)
        if space is not None and index is not None:
            edits = context.editor.write(declaration, [Slot(Kind.BINDING, space, index)])
            yield Fix(f"Add `[[vk::binding({index}, {space})]]`", edits, safe=False)


def _respell(context: RuleContext, declaration: Declaration) -> Iterator[Fix]:
    from difflib import get_close_matches

    if semantic := declaration.annotations.semantic:
        written = (each for text in context.analysis.texts.values() for each in defines(text))
        macros = {define.name for define in written if define.first_word == "register"}
        for name in get_close_matches(semantic.text, sorted(macros), n=1):
            edits = context.editor.replace(semantic.span, name)
            yield Fix(f"Change to `{name}`", edits, safe=False)


_FIXES = {Ignore.ON_COMBINED_SAMPLER: _say_it_for_vulkan, Ignore.SEMANTIC: _respell}
