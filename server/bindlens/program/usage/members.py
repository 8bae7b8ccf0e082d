"""What reachable code does with members, judged by its text. No type is worked out."""

import re

_SUBSCRIPTS = r"(?:\s*\[(?:[^][]|\[[^][]*\])*\])*"
_DOT = r"\s*(?:\.|->)\s*"
_BIT_CASTS = r"as(?:u?int|float|double)|\w+BitsTo\w+|(?:bit_?cast|reinterpret)\s*<[^;()]*>"


class MemberSearch:
    def __init__(self, code: str, methods: str) -> None:
        """`methods` is the part of `code` in which a bare name may be a field."""
        self._code = code
        self._methods = methods

    def is_bare(self, name: str) -> bool:
        """Whether it stands anywhere without a dot before it."""
        return _is_bare(name, self._code)

    def follows(self, holder: str | None, name: str) -> bool:
        """Whether a member is named after its holder; or after anything, if that is used whole."""
        if holder is not None:
            access = rf"\b{re.escape(holder)}\b{_SUBSCRIPTS}(?:{_DOT}(\w+)\b(?!\s*\())?"
            if all(members := re.findall(access, self._code)):
                return name in members
        is_named = re.search(rf"(?:\.|->)\s*{re.escape(name)}\b", self._code)
        return is_named is not None or _is_bare(name, self._methods)

    def is_indexed(self, pointer: str) -> bool:
        return re.search(rf"\b{re.escape(pointer)}\s*[\[+]", self._code) is not None

    def is_reinterpreted(self, name: str) -> bool:
        """Whether its bits are taken for another type."""
        cast = rf"\b(?:{_BIT_CASTS})\s*\([^;()]*(?:\([^;()]*)?\b{re.escape(name)}\b"
        return re.search(cast, self._code) is not None


def _is_bare(name: str, code: str) -> bool:
    return re.search(rf"(?<![.\w]){re.escape(name)}\b", code) is not None
