"""How text splits into tokens. The preprocessor and the expression parser both follow it."""

import re
from itertools import islice

# An unclosed string ends with its line. A lone apostrophe, as in `#error don't`, opens nothing.
LITERAL = (
    r'"(?:(?<=R")(?<![^\WuUL8]R")(?P<fence>[^\s()\\"]{0,16})\((?s:.*?)(?:\)(?P=fence)"|\Z)'
    r'|(?:[^"\\\n]++|\\.)*+"?)'
    r"|'(?:[^'\\\n]|\\.){1,4}'"
)
# The first group is the space before the token, and the second is the token.
TOKEN = re.compile(
    rf"""(\s*+)(
        [(),;\[\]{{}}]
      | (?:u8|[uUL])?R?(?:{LITERAL})
      | \.?\d(?:[eEpP][+-]|[\w.])*+
      | [\w$]++
      | \#\# | \.\.\. | :: | -> | \+\+ | -- | && | \|\| | \^\^ | <<=? | >>=? | [-+*/%&|^<>=!]=
      | \S
    )""",
    re.VERBOSE,
)


def split(text: str, most: int | None = None) -> tuple[list[str], list[int]]:
    """The tokens of a text, or its first `most`, and the offset at which each starts."""
    tokens, starts = [], []
    for match in islice(TOKEN.finditer(text.rstrip()), most):
        tokens.append(match[2])
        starts.append(match.start(2))
    return tokens, starts


def is_name(token: str) -> bool:
    return token.isidentifier() or ("$" in token and token.replace("$", "_").isidentifier())
