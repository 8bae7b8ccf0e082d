"""What a descriptor from a heap is read as. The read has no type, so its surroundings decide."""

from collections.abc import Sequence, Set
from typing import NamedTuple

from bindlens.caches import cached_on_owner
from bindlens.expressions import tree
from bindlens.expressions.tree import Name, Node
from bindlens.program.model import Function, Static
from bindlens.program.resources import HLSL_RESOURCES, ResourceClass, Special
from bindlens.program.types import Array, Block, Resource, Struct, Type, all_fields, innermost
from bindlens.program.usage import statements
from bindlens.program.usage.overloads import methods_of
from bindlens.program.usage.scope import Global, Scope, home_of

_SAMPLER, _SCENE = "SamplerState", "RaytracingAccelerationStructure"
# The leading parameters of built-in functions and methods, by the start of their names.
_BUILT_IN_PARAMETERS = {
    "SampleCmp": ("SamplerComparisonState",),
    "GatherCmp": ("SamplerComparisonState",),
    "Sample": (_SAMPLER,),
    "Gather": (_SAMPLER,),
    "CalculateLevelOfDetail": (_SAMPLER,),
    "WriteSamplerFeedback": ("Texture2D", _SAMPLER),
    "TraceRay": (_SCENE,),
}


class HeapRead(NamedTuple):
    heap: str
    start: int  # the offset of the heap's name in the body or initialiser
    types: tuple[Type, ...]  # it is read as one of these; there are none if that is not known

    @property
    def as_sampler(self) -> bool | None:
        """None if it cannot be told whether a sampler or a resource is wanted."""
        answers = {_is_sampler(type_) for type_ in self.types}
        return answers.pop() if len(answers) == 1 else None


def _is_sampler(type_: Type) -> bool | None:
    if not isinstance(type_, Resource | Block) or type_.traits.special is Special.DYNAMIC:
        return None
    return type_.traits.resource_class is ResourceClass.SAMPLER


def reads_in(scope: Scope, code: Function | Static, heaps: Set[str]) -> list[HeapRead]:
    """The subscripts on these heaps in a function's body or a static's initialiser."""
    if (body := scope.body(code)) is None:
        return []
    found, parents = _subscripted(code, body.code, frozenset(heaps))
    types = _Types(scope, code, parents)
    return [HeapRead(name.name, name.start, tuple(types.wanted(read))) for name, read in found]


@cached_on_owner
def _subscripted(
    _owner: Function | Static, code: Node, heaps: frozenset[str]
) -> tuple[list[tuple[Name, Node]], dict[Node, Node]]:
    """Each heap's name with its subscript, and the parent of every node but a name."""
    found: list[tuple[Name, Node]] = []
    parents: dict[Node, Node] = {}
    for node in code.walk():
        parents |= {child: node for child in node.children() if not isinstance(child, Name)}
        match node:
            case tree.Index(Name(name) as heap) if name in heaps and type(heap) is Name:
                found.append((heap, node))
    return found, parents


class _Types:
    """The types in one body, as far as declarations give them. Several mean one of several."""

    def __init__(self, scope: Scope, code: Function | Static, parents: dict[Node, Node]) -> None:
        self._scope = scope
        self._code = code
        self._parents = parents

    def wanted(self, node: Node) -> Sequence[Type]:
        """What a value in this place is converted to."""
        match parent := self._parents.get(node):
            case None if isinstance(self._code, Static):
                return [self._code.variable().type]
            case tree.Cast(written) | tree.Member("as" | "asOpaqueDescriptor", _, (written,)):
                return self._named(written)
            case statements.Declare(local, lengths, initializer) if node is initializer:
                return [Array(type_, None) if lengths else type_ for type_ in self._of(local)]
            case tree.Assign("", target, value) if node is value:
                return self._of(target)
            case statements.Jump() if isinstance(self._code, Function):
                return [self._code.signature().result.type]
            case tree.Conditional(condition) if node is not condition:
                return self.wanted(parent)
            case tree.Call(callee, arguments) if node is not callee:
                return self._parameter(parent, _position(node, arguments))
            case tree.Braces(items):
                at = _position(node, items)
                return [part for whole in self.wanted(parent) for part in _item(whole, at, items)]
        return ()

    def _parameter(self, call: tree.Call, at: int) -> Sequence[Type]:
        scope, callee, count = self._scope, call.callee, len(call.arguments)
        if not isinstance(callee, Name):
            return ()
        if isinstance(callee, tree.Member):
            functions = scope.methods(callee.name, count)
            match self._of(callee.owner):
                case [Struct() as struct]:
                    functions = methods_of(struct, functions)
                case [Resource()]:
                    functions = ()
                case [] if functions and callee.name.startswith(tuple(_BUILT_IN_PARAMETERS)):
                    return ()  # it may be a method of either a texture or a struct
        else:
            functions = scope.functions(callee, count, home_of(self._code))
        if functions:
            return [function.signature().parameters[at].type for function in functions]
        for prefix, names in _BUILT_IN_PARAMETERS.items():
            if callee.name.startswith(prefix) and (prefix == "TraceRay" or callee.owner):
                return [Resource(name, HLSL_RESOURCES[name]) for name in names[at : at + 1]]
        return [part for whole in self._named(callee) for part in _item(whole, at, call.arguments)]

    def _named(self, written: tree.Expression | None) -> Sequence[Type]:
        type_ = self._scope.type(written, self._code.namespace)
        return [type_] if type_ else []

    def _of(self, node: tree.Expression) -> Sequence[Type]:
        """The declared type of a variable, or of a part of one. An array stands for an element."""
        code = self._code
        match node:
            case tree.Local(slot) if isinstance(code, Function) and slot < len(
                code.parameter_names
            ):
                return [code.signature().parameters[slot].type]
            case tree.Local():
                return self._named(node.type)
            case tree.Index(base):
                return [innermost(type_) for type_ in self._of(base)]
            case tree.Member(name):
                return _fields_named(name, self._of(node.owner))
            case Name("this"):
                return self._scope.names.structs(code.owner or "")
            case Name(name):
                return _fields_named(name, self._of(Name("this"))) or [
                    (found.variable if isinstance(found, Global) else found.variable()).type
                    for found in self._scope.variables(node, home_of(code))
                ]
        return ()


def _position(node: Node, items: Sequence[Node]) -> int:
    return next(at for at, item in enumerate(items) if item is node)


def _fields_named(name: str, types: Sequence[Type]) -> list[Type]:
    structs = [type_ for type_ in types if isinstance(type_, Struct)]
    return [field.type for struct in structs for field in all_fields(struct) if field.name == name]


def _item(whole: Type, at: int, items: Sequence[Node]) -> Sequence[Type]:
    """What an item of an initialiser list or a constructor fills, if they pair off one by one."""
    if isinstance(whole, Array):
        return [whole.element]
    if not isinstance(whole, Struct):
        return [whole] if len(items) == 1 else []
    fields = all_fields(whole)
    return [fields[at].type] if len(fields) == len(items) else []
