"""The shaders that an effect compiles, and the passes that set them together."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bindlens.expressions.tokens import LITERAL

# `CompileShader(vs_5_0, Skin(true))`, or the older `compile vs_4_0 Skin(true)`.
_COMPILED = r"(?:CompileShader\s*\(\s*|compile\s+)(?P<profile>[a-z]s_\w+)[\s,]+(?P<function>[\w:]+)"
_MARK = re.compile(
    rf"{LITERAL}|\b{_COMPILED}|\b(?P<keyword>technique(?:1[01])?|pass)\b(?:\s+(?P<label>\w+))?"
    r"|(?P<name>\w+)|(?P<sign>[{};=])",
    re.IGNORECASE,
)
TECHNIQUE = re.compile(r"\btechnique(?:1[01])?(?:\s+\w+)?\s*+[<{]", re.IGNORECASE)


class Shader(NamedTuple):
    function: str
    profile: str


class Pass(NamedTuple):
    name: str  # with that of its technique, as in `Render.P0`
    shaders: tuple[Shader, ...]


class Effect(NamedTuple):
    shaders: tuple[Shader, ...] = ()  # all that it compiles, each once
    passes: tuple[Pass, ...] = ()


def read_effect(code: str) -> Effect:
    """`code` has been preprocessed. A pass may name a variable that holds compiled shaders."""
    variables: dict[str, list[Shader]] = {}
    every: list[Shader] = []
    passes: list[tuple[str, list[Shader]]] = []
    technique, pass_depth = "", 0
    current: list[Shader] | None = None  # those of the pass that is open
    statement: list[str] = []  # the words so far of a declaration outside passes
    for mark, depth in _marks(code):
        if mark["function"]:
            every.append(shader := Shader(mark["function"], mark["profile"]))
            if current is not None:
                current.append(shader)
            elif "=" in statement[1:]:
                variables.setdefault(statement[statement.index("=") - 1], []).append(shader)
        elif mark["keyword"] and mark["keyword"].lower() != "pass":
            technique = mark["label"] or "technique"
        elif mark["keyword"] and technique:
            current, pass_depth = [], depth
            passes.append((f"{technique}.{mark['label'] or len(passes)}", current))
        elif mark["sign"] == "}" and depth <= pass_depth:
            current, technique = None, technique if depth else ""
        elif current is not None:
            current += variables.get(mark[0], ())
        elif mark["sign"] == ";" or (mark["sign"] == "{" and "=" not in statement):
            statement = []
        elif not mark[0].isdigit():  # which is the length of an array
            statement.append(mark[0])
    found = (Pass(name, tuple(dict.fromkeys(shaders))) for name, shaders in passes)
    return Effect(tuple(dict.fromkeys(every)), tuple(found))


def _marks(code: str) -> Iterator[tuple[re.Match[str], int]]:
    """Each with the number of braces that are open after it."""
    depth = 0
    for mark in _MARK.finditer(code):
        depth = max(0, depth + (mark["sign"] == "{") - (mark["sign"] == "}"))
        yield mark, depth
