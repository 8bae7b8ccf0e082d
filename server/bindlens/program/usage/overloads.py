"""Choosing among overloads and methods, as far as the known types allow."""

from collections.abc import Sequence

from bindlens.program.model import Function
from bindlens.program.types import Array, Matrix, Resource, Scalar, Struct, Type, Vector
from bindlens.program.usage.folding import scalar_of
from bindlens.program.usage.scope import known
from bindlens.program.usage.values import Value, contents, part_types

_EXACT, _CONVERTED, _RESHAPED, _IMPOSSIBLE = range(4)
_Cost = int | Type  # the parameter's type, where the cost is not known


def methods_of(struct: Struct, methods: Sequence[Function]) -> list[Function]:
    """Those of the struct itself, or else of the nearest base that has any."""
    name = struct.name.partition("<")[0].rpartition("::")[2]
    if own := [method for method in methods if method.owner == name]:
        return own
    return [method for base in struct.bases for method in methods_of(base, methods)]


def best(overloads: Sequence[Function], arguments: Sequence[Value]) -> list[Function]:
    """Those that no other is known to beat. A prototype gives way to definitions."""
    if len(overloads) == 1:
        return list(overloads)
    rows = [(function, _costs(function, arguments)) for function in overloads]
    rows = [row for row in rows if _IMPOSSIBLE not in row[1]]
    kept = [function for function, costs in rows if not any(_beats(row[1], costs) for row in rows)]
    return [function for function in kept if function.body] or kept[:1]


def converts(function: Function, arguments: Sequence[Value]) -> bool:
    """Whether a built-in function of the same name might fit these arguments better."""
    return any(cost != _EXACT for cost in _costs(function, arguments))


def _costs(function: Function, arguments: Sequence[Value]) -> list[_Cost]:
    costs: list[_Cost] = []
    for argument, parameter in zip(arguments, function.signature().parameters, strict=False):
        cost = _cost(argument.type, known(parameter.type))
        costs.append(parameter.type if cost is None else cost)
    return costs


def _beats(ours: Sequence[_Cost], theirs: Sequence[_Cost]) -> bool:
    better = False
    for one, other in zip(ours, theirs, strict=False):
        if one != other:
            if not isinstance(one, int) or not isinstance(other, int) or one > other:
                return False
            better = True
    return better


def _cost(given: Type | None, wanted: Type | None) -> int | None:
    given, wanted = contents(given), contents(wanted)
    if given is None or wanted is None:
        return None
    if given == wanted:
        return _EXACT
    match given, wanted:
        case Scalar() | Vector() | Matrix(), Scalar() | Vector() | Matrix():
            if _shape(given) != _shape(wanted):
                widened = 1 < len(part_types(given)) < len(part_types(wanted))
                return _IMPOSSIBLE if widened and type(given) is type(wanted) else _RESHAPED
            return _EXACT if scalar_of(given) == scalar_of(wanted) else _CONVERTED
        case Resource(), Resource():
            return None if given.traits is wanted.traits else _IMPOSSIBLE
        case Struct(), Struct():
            return _CONVERTED if given.bases else None if given.name == wanted.name else _IMPOSSIBLE
        case Array(), Array():
            return None
    modelled = Scalar | Vector | Matrix | Resource | Struct | Array
    return _IMPOSSIBLE if isinstance(given, modelled) and isinstance(wanted, modelled) else None


def _shape(type_: Type) -> tuple[int, ...]:
    if isinstance(type_, Matrix):
        return type_.rows, type_.columns
    return (type_.length,) if isinstance(type_, Vector) else (1,)
