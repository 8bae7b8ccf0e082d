"""Makefiles, as GNU Make reads them."""

import re

from bindlens.workspace.builds import values
from bindlens.workspace.builds.script import Script
from bindlens.workspace.builds.values import Alternatives, Piece

_LINE = re.compile(r"(?:\\\n|[^\n])++")
_UNCOMMENTED = re.compile(r"[^#]*")
_ASSIGNMENT = re.compile(
    r"(?:(?P<targets>[^:=]+):)?\s*(?:export\s+)?(?P<override>override\s+)?(?:export\s+)?"
    r"(?P<name>[\w.-]+)\s*(?P<how>[+?!]|:{0,3})=[ \t]*"
)
_DIRECTIVE = re.compile(r"\s*(ifn?eq|ifn?def|else|endif|define|endef)\b\s*(\S?)")
_RULE = re.compile(r"(?:[^:]+::?)+\s*(?P<first>\$\([^)]*\)\S*|[^\s;|]*)")
_REFERENCE = re.compile(
    r"\$\$(?:\{\w+\}|\w+)|\$\((?:[^()]|\((?:[^()]|\([^()]*\))*+\))*+\)|\$\{[^{}]*\}|\$."
)
_BEFORE_RECIPE = re.compile(rf"(?:{_REFERENCE.pattern}|[^;])*+")
_DEFERRED = re.compile(r"\$[({]?([^(){}]+)[)}]?")
_RECIPE_START = re.compile(r"[\s@+-]*")


def walk(script: Script) -> None:
    # Make fills most variables in only when a recipe runs, by when the whole file has been read.
    recipes: list[tuple[tuple[int, int], tuple[int, int]]] = []
    content, prerequisite, in_definition = script.text.content, (0, 0), False
    script.set("CURDIR", script.literal(script.folder, 0))
    simple: set[str] = set()  # the variables that `:=` made, which are filled in at once
    for line in _LINE.finditer(content):
        start, end = (_UNCOMMENTED.match(content, *line.span()) or line).span()
        if directive := _DIRECTIVE.match(content, start, end):
            in_definition = _follow(script, directive) or (
                in_definition and directive[1] != "endef"
            )
        elif line[0].startswith("\t") or in_definition:
            command = _RECIPE_START.match(content, start, end) or line
            recipes.append(((0, 0) if in_definition else prerequisite, (command.end(), end)))
        elif assignment := _ASSIGNMENT.match(content, start, end):
            name, how = assignment["name"], assignment["how"]
            if _is_overridden(script, assignment) and () not in script.variables[_mark(name)]:
                continue
            if how.startswith(":"):
                simple.add(name)
            elif not how:
                simple.discard(name)
            read = _expanded if name in simple else _unexpanded
            _assign(script, assignment, read(script, assignment.end(), end))
        else:
            semicolon = (_BEFORE_RECIPE.match(content, start, end) or line).end()
            if rule := _RULE.match(content, start, semicolon):
                prerequisite = rule.span("first")
                if semicolon < end:
                    command = _RECIPE_START.match(content, semicolon + 1, end) or line
                    recipes.append((prerequisite, (command.end(), end)))
    for prerequisite, recipe in recipes:
        first = _expanded(script, *prerequisite)
        if len(first) == 1 and (name := values.text_of(first[0])) and " " not in name:
            first = script.literal(name.replace("%", "**"), prerequisite[0])
        else:
            first = script.unknown("the source file", recipe[0])
        script.variables |= {"<": first, "^": first}
        script.run(_expanded(script, *recipe))


def _follow(script: Script, directive: re.Match[str]) -> bool:
    """Follows a conditional. Returns whether the directive starts a `define`."""
    if directive[1].startswith("if"):
        script.begin()
    elif directive[1] == "else":
        script.branch(is_last=not directive[2])
    elif directive[1] == "endif":
        script.end()
    return directive[1] == "define"


def _mark(name: str) -> str:
    """The variable that says that `override` has set another, so that it follows the branches."""
    return f"override {name}"


def _is_overridden(script: Script, assignment: re.Match[str]) -> bool:
    """Whether Make ignores it, at least after some branches."""
    return not assignment["override"] and _mark(assignment["name"]) in script.variables


def _assign(script: Script, assignment: re.Match[str], value: Alternatives) -> None:
    name, how, offset = assignment["name"], assignment["how"], assignment.start()
    # With targets, it holds only while those are made.
    is_conditional = assignment["targets"] or _is_overridden(script, assignment)
    if is_conditional:
        script.begin()
    if assignment["override"]:
        script.variables[_mark(name)] = script.literal(name, offset)
    if how == "+":
        script.append(name, script.literal(" ", offset), value)
    elif how == "!":
        script.set(name, script.unknown(f"$({name})", offset))
    elif how != "?" or name not in script.variables:
        script.set(name, value)
    elif () in script.variables[name]:  # only some branches have set it
        script.set(name, values.either(tuple(filter(None, script.variables[name])), value))
    if is_conditional:
        script.end()


def _expanded(script: Script, start: int, end: int) -> Alternatives:
    """With its variables, and theirs in turn, filled in as they are now."""
    known: dict[str, Alternatives] = {}

    def filled(value: Alternatives) -> Alternatives:
        return values.either(*(values.joined(map(look_up, one)) for one in value))

    def look_up(piece: Piece) -> Alternatives:
        found = values.is_hole(piece.text) and _DEFERRED.fullmatch(values.readable(piece.text))
        if not found or found[1] not in script.variables:
            return ((piece,),)
        if found[1] not in known:
            known[found[1]] = ((piece,),)  # in case it refers to itself
            known[found[1]] = filled(script.variables[found[1]])
        return known[found[1]]

    return filled(_unexpanded(script, start, end))


def _unexpanded(script: Script, start: int, end: int) -> Alternatives:
    """With a hole for each variable."""
    content, parts = script.text.content, list[Alternatives]()
    end = start + len(content[start:end].rstrip())
    for found in _REFERENCE.finditer(content, start, end):
        parts.append(script.as_one_line(content[start : found.start()], start))
        parts.append(script.unknown(found[0], found.start()))
        start = found.end()
    return values.joined((*parts, script.as_one_line(content[start:end], start)))
