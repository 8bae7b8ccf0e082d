"""A platform as one command line tunes it."""

from collections.abc import Iterable
from dataclasses import replace

from bindlens.caches import Caches, cached
from bindlens.compilers.slangc import core_module
from bindlens.compilers.slangc.options import Options, options_of
from bindlens.compilers.slangc.packer import SlangPacker
from bindlens.compilers.slangc.platforms import PLATFORMS, Heaps, Platform
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.invocation import Invocation, Target
from bindlens.layout.declaration import EntryPoint
from bindlens.layout.model import Buffer, Kind
from bindlens.layout.packing import STD430, Packing
from bindlens.layout.pointees import pointees
from bindlens.layout.types import StructShape, TypeLayout
from bindlens.program.model import Program
from bindlens.program.resources import ResourceClass
from bindlens.program.types import Struct, Type, Variable


class Rules:
    """Invocations that differ only in their files share one, and with it the cached structs."""

    def __init__(self, platform: Platform, options: Options) -> None:
        self.platform = platform
        self.options = options
        self.shifted = frozenset(shift.kind for shift in options.shifts)
        # A shifted class is counted on its own, as on Direct3D.
        own = {ResourceClass(kind.value): kind for kind in self.shifted if platform.descriptor_sets}
        self.counted = {**platform.counted, **own}
        self.buffer_kind = self.counted[ResourceClass.CBV]
        # An array of these takes no more slots than one element.
        self.descriptor_kinds = self.shifted | {Kind.BINDING}
        flagged = (p for flag, p in platform.flag_packings.items() if flag in options.packings)
        self.packings = next(flagged, platform.packings)
        self.handle: Type | None = core_module.HANDLE_BITS
        if "spvBindlessTextureNV" in options.capabilities:
            self.handle = core_module.WIDE_HANDLE_BITS
        elif platform.heaps is Heaps.INLINE:
            self.handle = None
        self._packers: dict[Packing, SlangPacker] = {}

    def packing(self, name: str | None, default: Packing) -> Packing:
        """What a layout argument such as `ScalarDataLayout` selects."""
        return self.platform.named_packings.get(name or "", default)

    def measure(self, type_: Type, packing: Packing) -> TypeLayout:
        return self._packer(packing).measure(type_, self.options.order)

    def buffer(self, element: Type, packing: Packing, *, strided: bool = False) -> Buffer:
        """The bytes of a buffer that is yet to be named."""
        type_ = self.measure(element, packing)
        if strided:
            stride = self._packer(packing).array(type_, None).stride
            return Buffer.unnamed(type_, packing.name, stride)
        return Buffer.unnamed(_settled(type_), packing.name)

    def loose_buffer(
        self, name: str, variables: Iterable[Variable], packing: Packing, entry: EntryPoint | None
    ) -> Buffer:
        """`$Globals` or `$Params`."""
        body = _settled(self._packer(packing).members(variables, self.options.order))
        return Buffer(name, None, None, body, packing.name, None, entry)

    def pack(self, type_: Type) -> list[Buffer]:
        constant = self.buffer(type_, self.packings.constant)
        return [constant, self.buffer(type_, self.packings.storage, strided=True)]

    def pointees(self, program: Program) -> list[Buffer]:
        if (default := self.platform.pointee_packing) is None:
            return []
        # For a pointer, a flag outranks a layout argument, and the C layout outranks other flags.
        flags = self.options.packings & self.platform.flag_packings.keys()
        forced = self.platform.flag_packings[min(flags)].storage if flags else None
        if self.options.glsl_output:
            forced = STD430

        def pack(struct: Struct, argument: str | None) -> Buffer:
            return self.buffer(struct, forced or self.packing(argument, default), strided=True)

        return pointees(program, pack)

    def _packer(self, packing: Packing) -> SlangPacker:
        if packing not in self._packers:
            msvc = self.options.msvc_bit_fields
            packer = SlangPacker(packing, self.platform, self.handle, msvc_bit_fields=msvc)
            self._packers[packing] = packer
        return self._packers[packing]


def rules_for(caches: Caches, invocation: Invocation) -> Rules:
    options = options_of(invocation)
    platform = PLATFORMS[Target.D3D11 if options.before_sm_5_1 else invocation.target]
    return _shared(caches, platform, replace(options, units=()))


_shared = cached(16)(Rules)


def _settled(body: TypeLayout) -> TypeLayout:
    """An interface alone in its buffer is at offset 0, and reflection's size is always enough."""
    match body.shape, body.doubt:
        case StructShape((only,), span), Doubt(DoubtKind.LINKED_TYPES, name) if (
            only.type.name == name
        ):
            return body._replace(shape=StructShape((replace(only, doubt=None),), span), doubt=None)
    return body
