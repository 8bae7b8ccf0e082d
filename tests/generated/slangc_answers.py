"""Comparing a layout with slangc's two answers: its reflection, and the code that it emits."""

import re
from copy import copy
from dataclasses import replace

from bindlens.invocation import Target
from bindlens.layout.facts import Overlap, SharedSpace, SupposedOverlap, Verdict
from bindlens.layout.model import Role
from generated.harness import both, differences, plain
from generated.oracles import slang, spirv
from generated.oracles.answer import Answer, Slot

# Parts of a path that slangc makes up, or that only one side writes.
MADE_UP = re.compile(
    r"N\d+|\$Globals|\$Params|\$Result|globalParams|entryPointParam\w+|\$?base|_"
    r"|__member0|data|elements|counter|value\d*|hasValue"
)
HEAP = "__slang_resource_heap"
REGISTER = re.compile(
    r"(\w+?)(?:_texture|_sampler)?_\d+[^\s]* : register\((\w)(\d+)(?:, space(\d+))?\)"
)


def disagreements(program):
    """None if slangc refuses the program, or crashes on it."""
    codes = []

    def ask(arguments, folder):
        answer = slang.ask(arguments[1:], folder)
        if answer.accepted and "metal" not in arguments:
            keep = [] if "wgsl" in arguments else ["-preserve-params"]
            entries = [word for name in program.entries for word in ("-entry", name)]
            codes.extend(slang.emit([*arguments[1:], *keep, *entries], folder))
        return answer

    analysis, answer = both(program.command, {"a.slang": program.source}, ask)
    layout = analysis.layout
    if not answer.accepted:
        return None
    found = [f"unsure: {d.cause}" for d in layout.doubts if "slots nested in" not in d.cause]
    found += verdict_differences(layout, answer)
    if not program.misreflected:
        found += differences(as_reflected(layout), named_only(answer), name=path, complete=True)
    for code in codes:
        found += (f"emitted {line}" for line in EMITTED[layout.invocation.target](layout, code))
    return found


def path(name):
    parts = plain(name.rpartition("::")[2]).split(".")
    return ".".join(part for part in parts if not MADE_UP.fullmatch(part))


def named_only(answer):
    """Without the numbers of push constants, and the offsets of members that slangc makes up."""
    offsets = [row for row in answer.offsets if not MADE_UP.fullmatch(row[0].split(".")[-1])]
    slots = [s._replace(index=0) if s.kind == "push_constant" else s for s in answer.slots]
    return replace(answer, slots=slots, offsets=offsets)


def as_reflected(layout):
    """Reflection counts a counter with its buffer, and lists no heap."""
    bindings = []
    for binding in layout.bindings:
        if binding.role is Role.COUNTER:
            buffer = bindings[-1] = copy(bindings[-1])
            buffer.count = buffer.count and buffer.count + binding.count
        elif binding.role is not Role.HEAP:
            bindings.append(binding)
    return replace(layout, bindings=bindings)


def verdict_differences(layout, answer):
    verdicts = [(fact, getattr(fact, "verdict", None)) for fact in layout.facts]
    yield from (
        f"refuses {type(f).__name__}" for f, verdict in verdicts if verdict is Verdict.REFUSES
    )
    warns = any(
        isinstance(fact, Overlap | SharedSpace | SupposedOverlap) and verdict is Verdict.WARNS
        for fact, verdict in verdicts
    )
    if warns != ("binding-overlap" in answer.rules):
        yield f"overlap warning: bindlens expects {warns}"


def spirv_differences(layout, code):
    answer = Answer(True)
    spirv.fill(answer, code)
    return module_differences(layout, answer)


def module_differences(layout, answer):
    """Of an array of arrays, the outer stride. slangc marks buffers as input attachments too."""
    heaps = {(s.space, s.index) for s in answer.slots if s.name == HEAP}
    ours = {(b.space, b.index) for b in layout.bindings if b.role is Role.HEAP}
    if heaps != ours:
        yield f"heap: the compiler has {heaps}, bindlens {ours}"
    answer.slots = [s for s in answer.slots if s.kind != "input_attachment" and s.name != HEAP]
    answer.descriptors = [row for row in answer.descriptors if row[0] != HEAP]
    answer.matrices = [row for row in answer.matrices if not row[0].startswith(HEAP)]
    answer.offsets = [row for row in answer.offsets if not row[0].startswith(HEAP)]
    answer.strides = [row for row in answer.strides if not row[0].startswith(HEAP)]
    answer.strides = list({path(name): stride for name, stride in reversed(answer.strides)}.items())
    yield from emitted_differences(layout, named_only(answer), path)


def hlsl_differences(layout, code):
    slots = [
        Slot(name, kind, int(space or 0), int(index), 1)
        for name, kind, index, space in REGISTER.findall(code.decode())
    ]
    return emitted_differences(layout, Answer(True, slots), lambda n: path(n.replace("_", ".")))


def emitted_differences(layout, answer, name):
    """Code gives only a resource's first slot. It may differ where bindlens says that it will."""
    single = [replace(binding, count=1) for binding in layout.bindings]
    doubted = {name(binding.name) for binding in single if binding.doubt or binding.index is None}
    answer.slots = [slot for slot in answer.slots if name(slot.name) not in doubted]
    return differences(replace(layout, bindings=single), answer, name=name)


def wgsl_differences(layout, code):
    found = re.findall(r"@location\((\d+)\) (v\d+)_\d+ :", code.decode())
    ours = {(varying.declaration.name, varying.index) for varying in layout.varyings}
    return [f"location: {name} is at {at}" for at, name in found if (name, int(at)) not in ours]


EMITTED = {
    Target.VULKAN: spirv_differences,
    Target.D3D11: hlsl_differences,
    Target.D3D12: hlsl_differences,
    Target.WEBGPU: wgsl_differences,
}
