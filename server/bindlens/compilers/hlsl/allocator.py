"""A layout under way: its doubts, its buffers and the bindings that no global declares."""

from collections.abc import Iterable, Sequence

from bindlens.analysis import Analysis
from bindlens.analysis.usage import Usage
from bindlens.caches import cached_on_owner
from bindlens.compilers.hlsl.leaves import Leaf
from bindlens.findings import Doubt
from bindlens.invocation import Invocation
from bindlens.layout import facts
from bindlens.layout.facts import Ignore, Verdict
from bindlens.layout.model import Binding, Buffer, Fact, Kind, Reason, Role, Varying
from bindlens.layout.packing import Packer, round_up
from bindlens.layout.reflect import declared, empty_layout, resource_type
from bindlens.layout.types import TypeLayout
from bindlens.program.model import Program
from bindlens.program.types import Order, Struct, Type, Variable, all_fields, innermost

_EFFECT_TYPES = """
    string texture Texture PixelShader VertexShader pixelshader vertexshader ComputeShader
    DomainShader GeometryShader HullShader pixelfragment vertexfragment stateblock
    stateblock_state BlendState DepthStencilState DepthStencilView RasterizerState RenderTargetView
"""
# An effect declares these at global scope, yet they are neither resources nor data.
EFFECT_TYPES = frozenset(_EFFECT_TYPES.split())


class HlslAllocator:
    def __init__(
        self,
        invocation: Invocation,
        program: Program,
        usage: Usage,
        order: Order,
        packers: tuple[Packer, Packer],
    ) -> None:
        """The packers are those of constant buffers and of structured buffers."""
        self.program = program
        self.usage = usage
        self.order = order
        self.constant, self.storage = packers
        self.layout = empty_layout(invocation, program)
        self._doubts: set[Doubt] = set()

    def analysis(self) -> Analysis:
        return Analysis(self.layout, self.program, self.usage, self._pack)

    def doubt(self, doubt: Doubt) -> Doubt:
        if doubt not in self._doubts:
            self._doubts.add(doubt)
            self.layout.doubts.append(doubt)
        return doubt

    def add_varyings(self, varyings: Iterable[Varying]) -> None:
        for varying in varyings:
            self.layout.varyings.append(varying)
            if varying.doubt:
                self.doubt(varying.doubt)

    def add_buffer(self, owner: Binding, type_: TypeLayout, packer: Packer) -> Buffer:
        """The bytes of `owner`. Those of a structured buffer are one element."""
        stride = _stride(type_) if owner.traits and owner.traits.strided else None
        buffer = Buffer(
            owner.name, owner.declaration, owner.root, type_, packer.packing.name, stride
        )
        buffer.entry = owner.entry
        self.layout.buffers.append(buffer)
        if type_.doubt:
            self.doubt(type_.doubt)
        return buffer

    def add_contents(self, owner: Binding, held: Type, packer: Packer) -> Buffer:
        """For a `ConstantBuffer` or a structured buffer, which hold one type."""
        return self.add_buffer(owner, packer.measure(held, self.order), packer)

    def _pack(self, type_: Type) -> Sequence[Buffer]:
        constant, element = (p.measure(type_, self.order) for p in (self.constant, self.storage))
        return [
            Buffer.unnamed(constant, self.constant.packing.name),
            Buffer.unnamed(element, self.storage.packing.name, _stride(element)),
        ]


def _stride(element: TypeLayout) -> int:
    return round_up(element.size, element.alignment)


def globals_binding(kind: Kind, reason: Reason) -> Binding:
    return Binding("$Globals", kind, 0, None, 1, None, None, None, reason, role=Role.GLOBALS)


def leaf_binding(leaf: Leaf, root: Variable, kind: Kind, reason: Reason) -> Binding:
    """For a resource that lies in a struct, an array or a buffer."""
    type_, own = resource_type(leaf.type), declared(leaf.variable)
    return Binding(leaf.name, kind, 0, None, 1, type_, own, declared(root), reason)


@cached_on_owner
def ignored_on_fields(struct: Struct, spirv: bool) -> tuple[Fact, ...]:
    found: dict[Fact, None] = {}
    for field in all_fields(struct):
        annotations = field.annotations
        spans = [register.span for register in annotations.registers]
        if spirv and (binding := annotations.attribute("vk::binding")):
            spans.append(binding.span)
        verdict = Verdict.SILENT if spirv else Verdict.REFUSES
        found |= {
            facts.Ignored(declared(field), span, Ignore.ON_FIELD, verdict): None for span in spans
        }
        if isinstance(inner := innermost(field.type), Struct):
            found |= dict.fromkeys(ignored_on_fields(inner, spirv))
    return tuple(found)
