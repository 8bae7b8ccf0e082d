"""Whether code relies on the order in which parameters or fields are declared."""

from bindlens.analysis import Analysis
from bindlens.layout.declaration import Declaration, EntryPoint
from bindlens.layout.members import walk
from bindlens.layout.reflect import declared
from bindlens.program.types import Intrinsic, Struct, Type, innermost

_LIST_STARTS = ("= {", "={", "return {", "return{")


def is_called(analysis: Analysis, entry: EntryPoint) -> bool:
    return analysis.search.first_use(entry.name, "(") is not None


def has_fixed_fields(analysis: Analysis, entry: EntryPoint, parameter: Declaration) -> bool:
    """Whether its struct is also stored in a buffer, or may be filled from a list of values."""
    parameters = analysis.usage.functions[entry].signature().parameters
    struct = next((_struct_in(one.type) for one in parameters if declared(one) is parameter), None)
    return struct is None or _is_stored(analysis, struct) or _may_be_listed(analysis, struct)


def _is_stored(analysis: Analysis, struct: Struct) -> bool:
    fields = set(map(declared, struct.fields))
    visits = (visit for buffer in analysis.layout.buffers for visit in walk(buffer.type))
    return any(visit.member.declaration in fields for visit in visits)


def _may_be_listed(analysis: Analysis, struct: Struct) -> bool:
    names, search = analysis.program.names, analysis.search
    functions = [one for start in _LIST_STARTS for one in names.functions_containing(start)]
    values = [function.signature().result for function in functions]
    values += (static.variable() for static in names.statics_containing("{"))
    return (
        search.first_use(struct.name, "(") is not None
        or any(search.spells(struct.name, function) for function in functions)
        or any(_struct_in(value.type) is struct for value in values)
    )


def _struct_in(type_: Type) -> Struct | None:
    """It looks into arrays and patches."""
    match innermost(type_):
        case Struct() as struct:
            return struct
        case Intrinsic(_, (Struct() as struct, *_)):
            return struct
    return None
