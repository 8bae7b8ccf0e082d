"""The settings of each clause of a root signature, and the values that each setting takes."""

from typing import NamedTuple

from bindlens.syntax.root_signature import Visibility


class Values(NamedTuple):
    wanted: str  # completes "expected ..."
    names: frozenset[str] = frozenset()  # in upper case; dxc ignores the case of every keyword
    number: type[int] | type[float] | None = None  # `int` is unsigned, and 32 bits wide
    flags: bool = False  # several names may be joined by `|`, and `0` means none


def _names(words: str, prefix: str = "") -> frozenset[str]:
    return frozenset(prefix + word for word in words.split())


_FILTERS = """
    MIN_MAG_MIP_POINT MIN_MAG_POINT_MIP_LINEAR MIN_POINT_MAG_LINEAR_MIP_POINT
    MIN_POINT_MAG_MIP_LINEAR MIN_LINEAR_MAG_MIP_POINT MIN_LINEAR_MAG_POINT_MIP_LINEAR
    MIN_MAG_LINEAR_MIP_POINT MIN_MAG_MIP_LINEAR ANISOTROPIC
"""
DATA_FLAGS = _names("VOLATILE STATIC STATIC_WHILE_SET_AT_EXECUTE", "DATA_")
ROOT_FLAGS = Values(
    "a root flag, such as `ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT`",
    _names("""
        ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT ALLOW_STREAM_OUTPUT LOCAL_ROOT_SIGNATURE
        CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED SAMPLER_HEAP_DIRECTLY_INDEXED
    """)
    | {f"DENY_{stage}_SHADER_ROOT_ACCESS" for stage in Visibility if stage is not Visibility.ALL},
    flags=True,
)
VISIBILITY = Values(
    "`SHADER_VISIBILITY_ALL`, or that of one stage",
    _names(" ".join(Visibility), "SHADER_VISIBILITY_"),
)
_WHOLE = Values("a whole number in decimal digits", number=int)
_REAL = Values("a number", number=float)
_ADDRESS = Values(
    "an address mode, such as `TEXTURE_ADDRESS_WRAP`",
    _names("WRAP MIRROR CLAMP BORDER MIRROR_ONCE", "TEXTURE_ADDRESS_"),
)

# The settings of each clause, by their names in upper case.
CONSTANTS = {"NUM32BITCONSTANTS": _WHOLE, "SPACE": _WHOLE, "VISIBILITY": VISIBILITY}
DESCRIPTOR = {
    "SPACE": _WHOLE,
    "VISIBILITY": VISIBILITY,
    "FLAGS": Values("a `DATA_*` flag, such as `DATA_VOLATILE`", DATA_FLAGS, flags=True),
}
RANGE = {
    "SPACE": _WHOLE,
    "NUMDESCRIPTORS": Values(f"{_WHOLE.wanted}, or `unbounded`", _names("UNBOUNDED"), int),
    "OFFSET": Values(_WHOLE.wanted, _names("DESCRIPTOR_RANGE_OFFSET_APPEND"), int),
    "FLAGS": Values(
        "a range flag, such as `DESCRIPTORS_VOLATILE`",
        DATA_FLAGS | _names("VOLATILE STATIC_KEEPING_BUFFER_BOUNDS_CHECKS", "DESCRIPTORS_"),
        flags=True,
    ),
}
STATIC_SAMPLER = {
    "SPACE": _WHOLE,
    "VISIBILITY": VISIBILITY,
    "FILTER": Values(
        "a filter, such as `FILTER_MIN_MAG_MIP_LINEAR`",
        frozenset(
            f"FILTER_{reduction}{name}"
            for reduction in ("", "COMPARISON_", "MINIMUM_", "MAXIMUM_")
            for name in _FILTERS.split()
        ),
    ),
    **dict.fromkeys(("ADDRESSU", "ADDRESSV", "ADDRESSW"), _ADDRESS),
    **dict.fromkeys(("MIPLODBIAS", "MINLOD", "MAXLOD"), _REAL),
    "MAXANISOTROPY": _WHOLE,
    "COMPARISONFUNC": Values(
        "a comparison, such as `COMPARISON_LESS`",
        _names(
            "NONE NEVER LESS EQUAL LESS_EQUAL GREATER NOT_EQUAL GREATER_EQUAL ALWAYS", "COMPARISON_"
        ),
    ),
    "BORDERCOLOR": Values(
        "a border colour, such as `STATIC_BORDER_COLOR_OPAQUE_BLACK`",
        _names(
            "TRANSPARENT_BLACK OPAQUE_BLACK OPAQUE_WHITE OPAQUE_BLACK_UINT OPAQUE_WHITE_UINT",
            "STATIC_BORDER_COLOR_",
        ),
    ),
}
