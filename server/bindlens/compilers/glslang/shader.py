"""The layout of one stage: each global is handed to whatever places its kind."""

from collections.abc import Iterator, Sequence
from functools import reduce

from bindlens.analysis import Analysis
from bindlens.compilers.glslang import blocks, hazards, units
from bindlens.compilers.glslang.bindings import Binder, BindingRequest, unplaced_binding
from bindlens.compilers.glslang.declarations import (
    Category,
    Global,
    implicit_length,
    number,
    read,
    written_elements,
)
from bindlens.compilers.glslang.implicit_lengths import sized_varying
from bindlens.compilers.glslang.locations import Locator
from bindlens.compilers.glslang.options import Client, DefaultBlock, Sort, options_of
from bindlens.compilers.glslang.uniforms import UniformLocator
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.invocation import Language, Stage
from bindlens.layout.declaration import EntryPoint
from bindlens.layout.facts import (
    IgnoredInitializer,
    MemberOverlap,
    Overlap,
    Repeated,
    Verdict,
)
from bindlens.layout.model import Binding, Buffer, Kind, Layout, Reason, Role, Status, Why
from bindlens.layout.pointees import pointers_by_target
from bindlens.layout.ranges import overlapping_bindings, overlapping_members
from bindlens.layout.reflect import declared, new_binding, resource_type
from bindlens.program.builtins import UINT
from bindlens.program.model import Module
from bindlens.program.types import (
    Array,
    BlockKind,
    Length,
    Struct,
    Unknown,
    Variable,
    element_count,
    innermost,
)
from bindlens.program.usage.sources import holds_resources

_PUSHED = blocks.Style("std430", stated=True)
_SINGLETONS = {
    Category.PUSH_CONSTANT: (Kind.PUSH_CONSTANT, ("push_constant",)),
    Category.SHADER_RECORD: (Kind.SHADER_RECORD, ("shaderrecordext", "shaderrecordnv")),
}
_WORK_GROUP_IDS = tuple(f"local_size_{axis}_id" for axis in "xyz")


class Shader:
    def __init__(self, analysis: Analysis, stage: Stage | None, modules: Sequence[Module]) -> None:
        self._analysis, self._layout = analysis, analysis.layout
        self._options = options_of(self._layout.invocation)
        self._stage, self._modules = stage, modules
        self._entry = _entry_point(self._layout, modules)
        self._owner = (self._entry or EntryPoint("main"))._replace(stage=stage)
        self._locator = Locator(self._options, self._owner)
        self._is_opengl = self._options.client is not Client.VULKAN
        self._uniforms: list[Global] = []  # that may have a location, in OpenGL
        self._counters = units.Counters()
        self._requests: list[BindingRequest] = []
        self._constants: list[Binding] = []
        self._singletons: dict[Kind, Binding] = {}
        self._loose: list[Variable] = []
        self._hidden: Doubt | None = None  # a declaration that may take a binding
        self._styles: dict[BlockKind, blocks.Style] = {}
        self._pointers = pointers_by_target(analysis.program)

    def lay_out(self) -> None:
        layout, options, modules = self._layout, self._options, self._modules
        for declaration in self._declarations(modules):
            self._declare(declaration)
        if self._stage is Stage.FRAGMENT and (
            use := self._analysis.search.first_builtin_use("gl_FragColor")
        ):
            self._locator.add_frag_color(use)
        if self._loose and options.default_block:
            self._pack_default_block(options.default_block)
        if len(modules) > 1 and (options.map_bindings or options.map_locations):
            self._doubt(Doubt(DoubtKind.LINK_ORDER))
        heaps = any("GL_EXT_descriptor_heap" in d.text for m in modules for d in m.directives)
        binder = Binder(options, self._stage, self._is_live, heaps=heaps)
        binder.doubt = self._hidden
        binder.bind(self._requests)
        layout.varyings += self._locator.varyings
        layout.facts += (*binder.facts, *self._locator.facts, *self._locator.overlaps())
        layout.facts += (
            Overlap(*pair, Verdict.REFUSES) for pair in overlapping_bindings(self._constants)
        )
        if self._is_opengl:
            self._finish_for_opengl()

    def _finish_for_opengl(self) -> None:
        layout = self._layout
        uniforms = UniformLocator(self._options, self._owner, self._elements)
        uniforms.locate(self._uniforms, self._hidden)
        layout.varyings += uniforms.varyings
        layout.facts += (*uniforms.facts, *self._counters.overlaps())
        for varying in self._locator.varyings if self._options.client is Client.NONE else ():
            if varying.reason.why is Why.UNBOUND:
                varying.reason = Reason(Why.HOST)
        structs = {
            binding: declaration.variable
            for binding, declaration in self._requests
            if binding.index is None and isinstance(innermost(declaration.variable.type), Struct)
        }
        layout.bindings = [
            one
            for binding in layout.bindings
            for one in (units.member_units(structs[binding]) if binding in structs else [binding])
        ]

    def _declarations(self, modules: Sequence[Module]) -> Iterator[Global]:
        """Files of one stage declare what they share each for themselves."""
        spirv = self._options.client is not Client.NONE
        known: set[str] = set()
        for module in modules:
            self._styles = {
                BlockKind.CONSTANT: blocks.Style("std140" if spirv else "shared"),
                BlockKind.STORAGE: blocks.Style("std430" if spirv else "shared"),
            }
            yield from (read(v) for v in module.variables if v.name not in known)
            if module is not modules[-1]:
                known.update(variable.name for variable in module.variables if variable.name)

    def _declare(self, declaration: Global) -> None:
        variable = declaration.variable
        self._layout.facts += hazards.misplaced_offset(declaration)
        match declaration.category:
            case Category.DESCRIPTOR:
                self._declare_descriptor(declaration)
            case Category.VARYING:
                self._declare_varying(variable)
            case Category.UNLINKED:
                self._locator.add_unlinked(variable)
            case Category.PUSH_CONSTANT | Category.SHADER_RECORD:
                self._declare_singleton(declaration)
            case Category.CONSTANT:
                self._constants.append(self._number(variable, "constant_id", Kind.CONSTANT_ID))
            case Category.DEFAULTS:
                self._set_defaults(variable)
            case Category.COUNTER_DEFAULT:
                self._counters.set_default(variable)
            case Category.LOOSE_UNIFORM if self._options.default_block:
                self._declare_loose(variable, self._options.default_block)
            case Category.LOOSE_UNIFORM:
                self._uniforms.append(declaration)
            case Category.UNKNOWN if isinstance(inner := innermost(variable.type), Unknown):
                self._doubt(inner.doubt)
        if declaration.block:
            self._pack(declaration)

    def _doubt(self, doubt: Doubt) -> None:
        self._layout.doubts.append(doubt)
        self._hidden = self._hidden or doubt

    def _declare_varying(self, variable: Variable) -> None:
        known, body = len(self._locator.varyings), innermost(variable.type)
        self._locator.add(sized_varying(variable, self._stage, self._analysis.search))
        if self._is_opengl and isinstance(body, Struct):
            is_block = not self._analysis.program.names.structs(body.name)
            for varying in self._locator.varyings[known:] if is_block else ():
                varying.block = body.name

    def _declare_descriptor(self, declaration: Global) -> None:
        variable = declaration.variable
        if (default_block := self._options.default_block) and (
            declaration.sort is Sort.ATOMIC_COUNTER or isinstance(innermost(variable.type), Struct)
        ):
            self._declare_loose(variable, default_block)
            return
        binding = unplaced_binding(declaration)
        if blocks.is_unsized(variable):
            binding.descriptors = self._elements(variable)
        if self._is_opengl:
            self._declare_unit(binding, declaration)
        self._layout.bindings.append(binding)
        self._requests.append(BindingRequest(binding, declaration))
        if declaration.attachment:
            self._number(variable, "input_attachment_index", Kind.INPUT_ATTACHMENT)

    def _declare_unit(self, binding: Binding, declaration: Global) -> None:
        binding.kind = units.kind_of(declaration)
        if isinstance(inner := innermost(declaration.variable.type), Unknown):
            binding.doubt = inner.doubt  # The type decides which kind of unit it takes.
        if declaration.sort is Sort.ATOMIC_COUNTER:
            self._counters.place(binding, declaration)
        elif not declaration.block:
            self._uniforms.append(declaration)

    def _elements(self, variable: Variable) -> Length:
        """An array without a length is unbounded only if some subscript on it is no constant."""
        if not blocks.is_unsized(variable):
            return written_elements(variable.type)
        length = self._analysis.search.implicit_length(variable.name)
        inner = element_count(variable.type.element) if isinstance(variable.type, Array) else 1
        if length == "unknown" or not isinstance(inner, int):
            return implicit_length(variable)
        return None if length == "unbounded" else length * inner

    def _number(self, variable: Variable, qualifier: str, kind: Kind) -> Binding:
        """Add the slot that one qualifier names."""
        written, value = variable.annotations.qualifier(qualifier), number(variable, qualifier)
        index, doubt = (None, value) if isinstance(value, Doubt) else (value, None)
        reason = Reason(Why.EXPLICIT, written.span if written else None)
        binding = new_binding(variable, kind, reason, index, Language.GLSL)
        binding.name, binding.doubt = variable.name or qualifier.removesuffix("_id"), doubt
        if not variable.name:  # The size of a work group.
            binding.type = resource_type(UINT)
        self._layout.bindings.append(binding)
        return binding

    def _declare_singleton(self, declaration: Global) -> None:
        kind, qualifiers = _SINGLETONS[declaration.category]
        variable = declaration.variable
        written = variable.annotations.qualifier(*qualifiers)
        reason = Reason(Why.EXPLICIT, written.span if written else None)
        binding = new_binding(variable, kind, reason, 0, Language.GLSL)
        self._layout.bindings.append(binding)
        if variable.annotations.qualifier("bank"):  # GL_NV_push_constant_bank allows several
            return
        if (first := self._singletons.setdefault(kind, binding)) is not binding:
            self._layout.facts.append(Repeated(first, binding, Verdict.REFUSES))

    def _set_defaults(self, statement: Variable) -> None:
        for storage, kind in (("uniform", BlockKind.CONSTANT), ("buffer", BlockKind.STORAGE)):
            if storage in statement.modifiers:
                self._styles[kind] = self._styles[kind].as_default(statement)
        for qualifier in filter(statement.annotations.qualifier, _WORK_GROUP_IDS):
            self._number(statement, qualifier, Kind.CONSTANT_ID)  # may share an id on purpose

    def _pack(self, declaration: Global) -> None:
        block = declaration.block
        if block is None or not isinstance(block.element, Struct) or block.kind not in self._styles:
            return
        style = self._styles[block.kind]
        if declaration.category in _SINGLETONS:
            style = _PUSHED._replace(order=style.order)
        buffer = blocks.pack_block(declaration.variable, block.element, style)
        if buffer.doubt:
            names = [f.name for f in block.element.fields[:-1] if blocks.is_unsized(f)]
            search = self._analysis.search
            if names and not any(search.first_use(name, followed_by="[") for name in names):
                style = style._replace(unsubscripted=True)
                buffer = blocks.pack_block(declaration.variable, block.element, style)
        if declaration.variable.annotations.qualifier("buffer_reference"):
            buffer.pointers = self._pointers.get(block.element.name, ())
        self._add_buffer(buffer)
        self._layout.facts += hazards.after_specialized_arrays(block.element)
        self._layout.facts += blocks.misplaced(
            block.element, style.with_qualifiers(declaration.variable)
        )

    def _add_buffer(self, buffer: Buffer) -> None:
        verdict = Verdict.REFUSES if self._options.client is Client.NONE else Verdict.SILENT
        self._layout.buffers.append(buffer)
        self._layout.facts += (
            MemberOverlap(*pair, verdict) for pair in overlapping_members(buffer.members)
        )

    def _declare_loose(self, variable: Variable, block: DefaultBlock) -> None:
        """The default block stands where its first member does."""
        if holds_resources(variable.type):
            self._doubt(
                Doubt(DoubtKind.NOT_EVALUATED, variable.name, variable.span, "`-R` rewrites")
            )
            if not isinstance(innermost(variable.type), Struct):
                return
        if variable.initializer:
            self._layout.facts.append(IgnoredInitializer(declared(variable), in_buffer=False))
        if not self._loose:
            reason = Reason(Why.UNBOUND if block.flag is None else Why.FLAG, flag=block.flag)
            binding = Binding(
                block.name, Kind.BINDING, 0, None, 1, None, None, None, reason, role=Role.GLOBALS
            )
            declaration = Global(
                variable, Category.DESCRIPTOR, None, Sort.UNIFORM_BLOCK, block.set, block.binding
            )
            self._layout.bindings.append(binding)
            self._requests.append(BindingRequest(binding, declaration))
        self._loose.append(variable)

    def _pack_default_block(self, block: DefaultBlock) -> None:
        """A packing or a matrix order on any of its members becomes that of the whole block."""
        style = reduce(blocks.Style.as_default, self._loose, blocks.Style("std140"))
        body = blocks.pack_members(self._loose, style, None)
        self._add_buffer(Buffer(block.name, None, None, body, style.packing))

    def _is_live(self, binding: Binding) -> Status:
        held = [binding]
        if binding.role is Role.GLOBALS:
            held = [unplaced_binding(read(variable)) for variable in self._loose]
        uses = (self._analysis.usage.mentions(one, self._entry) for one in held)
        return max(uses, key=lambda use: use.value)


def _entry_point(layout: Layout, modules: Sequence[Module]) -> EntryPoint | None:
    """The one that was asked for in these files."""
    if len(layout.entry_points) == 1:
        return layout.entry_points[0]
    paths = {module.path for module in modules}
    pairs = zip(layout.invocation.entries, layout.entry_points, strict=False)
    return next((found for asked, found in pairs if asked.file in paths), None)
