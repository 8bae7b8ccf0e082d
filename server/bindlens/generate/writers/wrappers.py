"""Names for the types that stand for arrays, in languages that need one for each shape."""

from collections.abc import Collection, Iterable

from bindlens.generate.model import Array, Scalar, Type
from bindlens.generate.text import identifier, unique


def wrapper_names(arrays: Iterable[Array], taken: Collection[str]) -> dict[Array, str]:
    distinct = list(dict.fromkeys(arrays))
    return dict(zip(distinct, unique(list(map(_name, distinct)), taken), strict=True))


def _name(type_: Type) -> str:
    """As in `Float3`, `Float3Columns3` or `LightArray2`."""
    if isinstance(type_, Array):
        role = "" if type_.role == "vector" else type_.role.title()
        return f"{_name(type_.element)}{role}{type_.length}"
    if isinstance(type_, Scalar):
        return type_.name.removesuffix("_t").capitalize()
    return identifier(type_.name.replace("::", ".").rpartition(".")[2])
