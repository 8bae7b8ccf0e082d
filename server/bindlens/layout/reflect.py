"""Plain records for what a program declares. Allocators put only these in a layout."""

from bindlens.invocation import Invocation, Language
from bindlens.layout.apis import DIALECTS
from bindlens.layout.declaration import Declaration, EntryPoint
from bindlens.layout.descriptors import ResourceType
from bindlens.layout.model import Binding, Kind, Layout, Reason
from bindlens.program import model
from bindlens.program.resources import ResourceClass
from bindlens.program.types import (
    Block,
    BlockKind,
    Open,
    Resource,
    Scalar,
    Type,
    Variable,
    Vector,
    innermost,
    spell,
)

_BLOCK_KEYWORDS = {
    "hlsl": {
        BlockKind.CONSTANT: "cbuffer",
        BlockKind.TEXTURE: "tbuffer",
        BlockKind.STORAGE: "buffer",
    },
    "glsl": {BlockKind.CONSTANT: "uniform", BlockKind.STORAGE: "buffer"},
}
_COMPARING = ("Shadow", "Comparison", "Depth", "_comparison", "_depth")
# How the names of GLSL's integer textures start.
_GLSL_TEXELS = {
    prefix + stem: texel
    for texel, prefixes in (("int", ("i", "i64")), ("uint", ("u", "u64")))
    for prefix in prefixes
    for stem in ("sampler", "texture", "image", "subpass")
}


def empty_layout(invocation: Invocation, program: model.Program) -> Layout:
    entry_points = tuple(map(entry_point, program.entry_points))
    return Layout(invocation, program.language, entry_points, program.troubles)


def entry_point(entry: model.EntryPoint) -> EntryPoint:
    return EntryPoint(entry.name, entry.stage, entry.function.namespace, entry.function.span)


def declared(variable: Variable) -> Declaration:
    """The same object for as long as the variable is not edited."""
    known: Declaration | None = variable.derived.get(Declaration)
    if known is None:
        element = innermost(variable.type)
        known = variable.derived[Declaration] = Declaration(
            variable.name,
            variable.namespace,
            variable.span,
            variable.declaration,
            variable.declarator_end,
            variable.modifiers,
            variable.annotations,
            variable.initializer,
            variable.bits if isinstance(variable.bits, int) else None,
            variable.transparent,
            variable.shares_declaration,
            isinstance(element, Block) and element.kind is BlockKind.PARAMETER,
        )
    return known


def type_of(variable: Variable, language: Language = Language.HLSL) -> ResourceType:
    """A block whose members are named without it goes by its keyword, such as `cbuffer`."""
    known: ResourceType | None = variable.derived.get(ResourceType)
    if known is None:
        known = resource_type(variable.type, language)
        if variable.transparent and isinstance(variable.type, Block):
            keywords = _BLOCK_KEYWORDS[DIALECTS[language].spelling]
            keyword = keywords.get(variable.type.kind, known.name)
            known = known._replace(name=keyword, element=keyword)
        if known.texel and (written := _written_format(variable)):
            known = known._replace(format=written)
        variable.derived[ResourceType] = known
    return known


def resource_type(type_: Type, language: Language = Language.HLSL) -> ResourceType:
    spelling, element = DIALECTS[language].spelling, innermost(type_)
    name = spell(type_, spelling)
    names = name, name if element is type_ else spell(element, spelling)
    if isinstance(element, Resource):
        compares = any(word in element.name for word in _COMPARING)
        # The name of a WGSL storage texture ends with its format and access.
        format_ = element.name.partition("<")[2].removesuffix(">")
        return ResourceType(*names, element.traits, _texel(element), compares, format_)
    traits = element.traits if isinstance(element, Block) else None
    return ResourceType(*names, traits, is_generic=isinstance(element, Open))


def new_binding(
    variable: Variable,
    kind: Kind,
    reason: Reason,
    index: int | None = None,
    language: Language = Language.HLSL,
) -> Binding:
    """One slot in space 0, for a variable that is itself a resource."""
    own = declared(variable)
    return Binding(variable.name, kind, 0, index, 1, type_of(variable, language), own, own, reason)


def _written_format(variable: Variable) -> str:
    """As in `layout(rgba8)` or `[[vk::image_format("r32f")]]`."""
    written = variable.annotations
    if (attribute := written.attribute("vk::image_format", "format")) and attribute.arguments:
        return str(attribute.arguments[0].value)
    names = (qualifier.name for qualifier in written.qualifiers)
    return next((name for name in names if name.lstrip("rgba")[:1].isdigit()), "")


def _texel(resource: Resource) -> str:
    traits, element = resource.traits, resource.element
    if traits.raw or traits.resource_class is ResourceClass.SAMPLER:
        return ""
    if (
        element is None
        and resource.name[0].isupper()
        and traits.resource_class is ResourceClass.UAV
    ):
        return "float4"  # HLSL's default
    if element is None:
        starts = (texel for start, texel in _GLSL_TEXELS.items() if resource.name.startswith(start))
        return next(starts, "float")
    if traits.resource_class is ResourceClass.UAV:
        return spell(element)
    scalar = element.element if isinstance(element, Vector) else element
    name = scalar.name if isinstance(scalar, Scalar) else ""
    return next((texel for texel in ("uint", "int") if texel in name), "float")
