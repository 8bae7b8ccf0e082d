"""The names in a WGSL function body that are not its own locals.

WGSL counts a variable as used wherever reachable code names it, so scopes are all that matters,
and they can be told from the tokens.
"""

import re

from bindlens.caches import cached
from bindlens.expressions.tree import Local, Name
from bindlens.program.usage.body import Body, Form, Mention
from bindlens.program.usage.statements import Block

# A name after `.`, `@` or `::` is a member, an attribute or part of another module.
_TOKEN = re.compile(
    r"\.?\d[\w.]*+|(?:[.@]|::)\s*+\w++"
    r"|\b(?:let|const|var(?:\s*+<[\w\s,]*+>)?)(?:(?<=>)|\s)\s*+(?P<declared>\w++)"
    r"|(?P<name>\w++)(?P<call>(?=\s*+\())?|[{};]"
)
_CONDITIONAL = re.compile(r"@\s*+if\b")


@cached(128)
def parse_body(text: str, parameters: tuple[str, ...] | None) -> Body | None:
    """None if WESL's `@if` decides what the body holds."""
    if _CONDITIONAL.search(text):
        return None
    locals_ = {name: [slot] for slot, name in enumerate(parameters or ())}  # innermost last
    scopes: list[list[str]] = [[]]  # the names that each open scope has declared
    mentions: dict[Mention, None] = {}
    used: set[int] = set()
    declared: str | None = None  # It comes into scope at the end of its statement.
    in_loop_header = False  # What it declares lasts until the end of the loop's block.
    for token in _TOKEN.finditer(text):
        name = token["name"]
        if token["declared"]:
            declared = token["declared"]
        elif token[0] == ";" and declared:
            scopes[-1].append(declared)
            locals_.setdefault(declared, []).append(-1)
            declared = None
        elif name == "for" or token[0] == "{":
            scopes += [] if in_loop_header else [[]]
            in_loop_header = name == "for"
        elif token[0] == "}" and len(scopes) > 1:
            for local in scopes.pop():
                locals_[local].pop()
        elif name and locals_.get(name):
            used.add(locals_[name][-1])
        elif name:
            form = Form.VARIABLE if token["call"] is None else Form.CALL
            mentions[Mention(Name(name), form, (), arity=None)] = None
    return Body(Block(tuple(Local(slot) for slot in used if slot >= 0)), tuple(mentions), ())
