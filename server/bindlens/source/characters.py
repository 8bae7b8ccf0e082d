"""Characters outside ASCII that get into code by copying and pasting, such as no-break spaces."""

import re
import unicodedata

from bindlens.expressions.tokens import LITERAL

_ODD = re.compile(rf"{LITERAL}|(?P<odd>[^\0-\x7f\w])")
_LEGACY_NO_BREAK_SPACE = "\udca0"  # the byte that Latin-1 and the Windows code pages have for it


def blank_odd_characters(code: str) -> tuple[str, list[tuple[int, str]]]:
    """The code with a space for each invisible character, and all that are in no alphabet.

    String literals are left alone.
    """
    found: list[tuple[int, str]] = []

    def replace(match: re.Match[str]) -> str:
        character = match["odd"]
        if not character or f"_{character}".isidentifier():
            return match[0]
        found.append((match.start(), character))
        return " " if _is_invisible(character) else character

    return _ODD.sub(replace, code), found


def is_accepted(character: str, *, unicode_spaces: bool, symbols_in_names: bool) -> bool:
    """Whether a compiler with these `Settings` reads an odd character as bindlens does."""
    return (
        unicode_spaces if character.isspace() else symbols_in_names and not _is_invisible(character)
    )


def describe(character: str) -> str:
    if unicodedata.category(character) == "Cs":  # This is how a byte that is not UTF-8 is decoded.
        return f"the byte 0x{ord(character) & 0xFF:02X}"
    return (
        f"the character U+{ord(character):04X} ({unicodedata.name(character, 'control').lower()})"
    )


def _is_invisible(character: str) -> bool:
    category = unicodedata.category(character)
    return category in ("Zs", "Zl", "Zp", "Cc", "Cf") or character == _LEGACY_NO_BREAK_SPACE
