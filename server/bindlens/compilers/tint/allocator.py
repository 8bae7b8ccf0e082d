"""Tint's layout. WGSL leaves nothing to the compiler: every slot is the one that is written."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bindlens.analysis import Analysis
from bindlens.analysis.usage import Usage
from bindlens.caches import cached_on_owner
from bindlens.compilers.tint import locations, packer, workgroups
from bindlens.compilers.tint.constraints import Constraints
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.invocation import Invocation, Language
from bindlens.layout.facts import MissingBinding, Overlap, PastCompilerLimit, Verdict
from bindlens.layout.model import UNBOUND, Binding, Buffer, Fact, Kind, Layout, Reason, Status, Why
from bindlens.layout.packing import round_up
from bindlens.layout.ranges import overlapping_bindings
from bindlens.layout.reflect import declared, empty_layout, new_binding
from bindlens.layout.types import ArrayShape
from bindlens.program.annotations import Attribute
from bindlens.program.model import Program
from bindlens.program.types import Array, Block, Resource, Unknown, Variable, innermost
from bindlens.program.wgsl import condition_on

_LARGEST_ID = 65535
_PUSHED = frozenset({"immediate", "push_constant"})
_UNSHARED = frozenset({"private", "workgroup", "task_payload"})


def allocate(invocation: Invocation, program: Program) -> Analysis:
    layout = empty_layout(invocation, program)
    analysis = Analysis(layout, program, Usage(program), packer.pack_type)
    pragmas = [one for module in program.modules for one in module.directives]
    required = " ".join(one.text for one in pragmas if one.text.startswith("requires"))
    constraints = Constraints(standard_uniforms="uniform_buffer_standard_layout" in required)
    for variable in program.globals:
        if "override" in variable.modifiers:
            _declare_override(layout, variable)
        elif _UNSHARED.isdisjoint(variable.modifiers):
            _declare_resource(layout, variable)
        if isinstance(block := innermost(variable.type), Block):
            # The cached buffer is copied, because doubts may be added to a layout's.
            layout.buffers.append(replace(_buffer(variable, block)))
            layout.facts += constraints.of_buffer(variable, block)
    for entry in program.entry_points:
        locations.locate(layout, entry)
    layout.facts += workgroups.of_entry_points(analysis)
    layout.facts += _overlaps(analysis)
    imports = [one for one in pragmas if one.text.startswith("import")]
    doubts = (
        *layout.doubts,
        *(one.doubt for some in (layout.bindings, layout.varyings) for one in some),
        *(buffer.doubt for buffer in layout.buffers),
        *(Doubt(DoubtKind.IMPORTS, place=one.location) for one in imports[:1]),
    )
    layout.doubts = list(dict.fromkeys(filter(None, doubts)))
    return analysis


def _declare_override(layout: Layout, variable: Variable) -> None:
    """One without an id is set by its name, and has no number."""
    if written := variable.annotations.attribute("id"):
        binding = _placed(variable, Kind.CONSTANT_ID, [written])
        layout.bindings.append(binding)
        if (number := binding.index or 0) > _LARGEST_ID:
            own = declared(variable)
            layout.facts.append(PastCompilerLimit(own, written.brackets, "id", number, _LARGEST_ID))


def _declare_resource(layout: Layout, variable: Variable) -> None:
    if not _PUSHED.isdisjoint(variable.modifiers):
        layout.bindings.append(_placed(variable, Kind.PUSH_CONSTANT, []))
        return
    element, annotations = innermost(variable.type), variable.annotations
    if isinstance(element, Unknown):
        layout.doubts.append(element.doubt)
    written = [one for name in ("group", "binding") if (one := annotations.attribute(name))]
    if not written and not isinstance(element, Resource | Block):
        return
    binding = _placed(variable, Kind.BINDING, written)
    if isinstance(variable.type, Array):
        binding.descriptors = variable.type.length
    if len(written) < 2:
        binding.index, binding.reason = None, UNBOUND
        layout.facts.append(MissingBinding(declared(variable), Verdict.REFUSES))
    layout.bindings.append(binding)


def _placed(variable: Variable, kind: Kind, written: Sequence[Attribute]) -> Binding:
    """At the numbers of these attributes."""
    spans = sorted((one.brackets for one in written), key=lambda span: span.start)
    reason = Reason(Why.EXPLICIT, spans[0]._replace(end=spans[-1].end) if spans else None)
    binding = new_binding(variable, kind, reason, None if written else 0, Language.WGSL)
    binding.doubt = condition_on(variable.annotations)
    for attribute in written:
        if isinstance(number := attribute.number(), Doubt):
            binding.doubt = number
            binding.unknown_space |= attribute.name == "group"
        elif attribute.name == "group":
            binding.space = number
        else:
            binding.index = number
    return binding


@cached_on_owner
def _buffer(variable: Variable, block: Block) -> Buffer:
    """A runtime-sized array is shown as one element and its stride, like a structured buffer."""
    own, type_ = declared(variable), packer.measure(block.element)
    match type_.shape:
        case ArrayShape(element, None, stride):
            return Buffer(
                variable.name, own, own, element, packer.PACKING, stride, least_bound=stride
            )
    least = type_.size
    for last in type_.members[-1:] if not type_.stride else ():
        if not last.size:  # A runtime-sized array must have one element.
            least = round_up(last.offset + (last.type.stride or 0), type_.alignment)
    return Buffer(variable.name, own, own, type_, packer.PACKING, least_bound=least)


def _overlaps(analysis: Analysis) -> Iterator[Fact]:
    """Variables may share a binding unless one entry point uses both.

    Two stages of a pipeline may too, but only if they mean the same kind of resource.
    """
    layout, mentions = analysis.layout, analysis.usage.mentions
    placed = [
        one for one in layout.bindings if one.is_placed and one.kind is not Kind.PUSH_CONSTANT
    ]
    pairs = list(overlapping_bindings(placed))
    sharing = {one for pair in pairs for one in pair if one.kind is Kind.BINDING}
    sharers = [one for one in placed if one in sharing]
    refused = dict.fromkeys(pair for pair in pairs if pair[0].kind is Kind.CONSTANT_ID)
    used: set[Binding] = set()
    for entry in layout.entry_points if sharers else ():
        words = analysis.usage.reach(entry).words
        own = [one for one in sharers if one.name in words and mentions(one, entry) is Status.USED]
        refused |= dict.fromkeys(overlapping_bindings(own))
        used.update(own)
    yield from (Overlap(*pair, Verdict.REFUSES) for pair in refused)
    for first, second in pairs:
        kinds = {first.descriptor, second.descriptor}
        if len(kinds - {None}) == 2 and {first, second} <= used and (first, second) not in refused:
            yield Overlap(first, second, Verdict.SILENT)
