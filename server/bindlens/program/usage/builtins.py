"""What HLSL's built-in functions and methods do besides giving a result."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from bindlens.program.builtins import FLOAT
from bindlens.program.types import Resource, Type, Vector
from bindlens.program.usage.folding import scalar_of
from bindlens.program.usage.places import texel_type
from bindlens.program.usage.values import Value


class Effect(Enum):
    NONE = auto()  # it goes if its result is not used
    UNKNOWN = auto()
    KEPT = auto()


class Behaviour(NamedTuple):
    effect: Effect
    result: Type | None = None
    outputs: Sequence[int] = ()  # the arguments that it overwrites
    maybe_outputs: Sequence[int] = ()  # those that it may read, or overwrite


_KEPT_FUNCTIONS = re.compile(
    r"clip|Interlocked\w+|\w*Barrier\w*|TraceRay|CallShader|ReportHit|IgnoreHit"
    r"|AcceptHitAndEndSearch|DispatchMesh|SetMeshOutputCounts|MaybeReorderThread"
)
_KEPT_METHODS = re.compile(
    r"Store\d?|Interlocked\w+|Append|Consume|(?:In|De)crementCounter|WriteSamplerFeedback\w*"
    r"|RestartStrip|TraceRayInline|Proceed|Commit(?:NonOpaque|Procedural)\w+|Abort|OutputComplete"
    r"|Get(?:Thread|Group)NodeOutputRecords|(?:Thread|Group)IncrementOutputCount"
)
_OUTPUTS = {("sincos", 3): (1, 2), ("modf", 2): (1,), ("frexp", 2): (1,), ("asuint", 3): (1, 2)}
_SAME_TYPE = re.compile(r"(?:Wave(?:Read|Prefix|Active(?:Sum|Prod|Min|Max|Bit))|QuadRead)\w*")


def of_function(name: str, arguments: Sequence[Value]) -> Behaviour:
    if outputs := _OUTPUTS.get((name, len(arguments))):
        return Behaviour(Effect.NONE, arguments[0].type, outputs)
    if name in ("TraceRay", "CallShader"):
        return Behaviour(Effect.KEPT, outputs=range(len(arguments))[-1:])
    if _KEPT_FUNCTIONS.fullmatch(name):
        return Behaviour(Effect.KEPT, outputs=_original_value(name, len(arguments)))
    if arguments and _SAME_TYPE.fullmatch(name):
        return Behaviour(Effect.UNKNOWN, arguments[0].type)
    return Behaviour(Effect.UNKNOWN, maybe_outputs=_uninitialised(arguments))


def of_method(receiver: Type | None, name: str, arguments: Sequence[Value]) -> Behaviour:
    count = len(arguments)
    texel = texel_type(receiver) if isinstance(receiver, Resource) else None
    if _KEPT_METHODS.fullmatch(name):
        result = texel if name == "Consume" else None
        return Behaviour(Effect.KEPT, result, _original_value(name, count))
    if name == "GetDimensions":  # the first may be a mip level
        first = range(min(count, 1))
        if count < 3:
            return Behaviour(Effect.NONE, outputs=range(count))
        return Behaviour(Effect.NONE, outputs=range(1, count), maybe_outputs=first)
    if not isinstance(receiver, Resource):
        return Behaviour(Effect.UNKNOWN, maybe_outputs=_uninitialised(arguments))
    if name.startswith("Gather"):
        texel = Vector(scalar_of(texel) or FLOAT, 4)
    elif name.startswith(("SampleCmp", "Calculate")):
        texel = FLOAT
    return Behaviour(Effect.NONE, texel, maybe_outputs=_status(name, arguments))


def _original_value(name: str, count: int) -> Sequence[int]:
    if not name.startswith("Interlocked") or "CompareStore" in name:
        return ()
    return (count - 1,) if count >= 3 else ()


def _uninitialised(arguments: Sequence[Value]) -> Sequence[int]:
    return [at for at, argument in enumerate(arguments) if argument.undefined]


def _status(name: str, arguments: Sequence[Value]) -> Sequence[int]:
    """The last argument of a tiled resource's read may receive its status."""
    least = 2 if name.startswith("Load") else 4
    scalar = scalar_of(arguments[-1].type) if len(arguments) >= least else None
    is_status = scalar and scalar is arguments[-1].type and scalar.name == "uint"
    return (len(arguments) - 1,) if is_status else ()
