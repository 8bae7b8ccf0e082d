"""An input or output array without a length is as long as its subscripts need."""

from dataclasses import replace

from bindlens.compilers.glslang.blocks import is_unsized
from bindlens.invocation import Stage
from bindlens.layout.declaration import Declaration
from bindlens.layout.reflect import declared
from bindlens.program.types import Array, Struct, Type, Variable
from bindlens.program.usage import CodeSearch

# In other stages, an array without a length has an element for each vertex.
_OF_ONE_VERTEX = (Stage.VERTEX, Stage.FRAGMENT)
_PER_VERTEX = frozenset({"pervertexEXT", "pervertexNV", "__explicitInterpAMD"})


def sized_varying(variable: Variable, stage: Stage | None, search: CodeSearch) -> Variable:
    """With the lengths that code gives it, or gives the members of a block without a name."""
    if stage not in _OF_ONE_VERTEX or variable.modifiers & _PER_VERTEX:
        return variable
    block = variable.type
    if variable.transparent and isinstance(block, Struct) and any(map(is_unsized, block.fields)):
        fields = tuple(_sized(field, search) for field in block.fields)
        return _retyped(variable, replace(block, fields=fields))
    return _sized(variable, search)


def _sized(variable: Variable, search: CodeSearch) -> Variable:
    if isinstance(array := variable.type, Array) and array.length is None:
        length = search.implicit_length(variable.name)
        if isinstance(length, int):
            return _retyped(variable, replace(array, length=length))
    return variable


def _retyped(variable: Variable, type_: Type) -> Variable:
    copy = replace(variable, type=type_)
    copy.derived[Declaration] = declared(variable)
    return copy
