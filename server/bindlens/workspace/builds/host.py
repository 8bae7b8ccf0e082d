"""Compiler flags that host code passes as strings, in any language with C's comments and quotes.

The code is not parsed. Its strings and the expressions between them are read as one long command
line, and its braces tell which flags are passed together with `-spirv`.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from bindlens import compilers
from bindlens.compilers.options import INPUT, UNKNOWN
from bindlens.invocation import CommandError, Compiler, FlagOrigin
from bindlens.source.text import Text
from bindlens.workspace.builds import values
from bindlens.workspace.builds.flags import Call, Flag, call_with

_TOKEN = re.compile(
    r"""(?P<skipped>//[^\n]*|/\*.*?(?:\*/|\Z)|'(?:\\.|[^'\\\n])'|R"(?P<mark>\w*)\(.*?(?:\)(?P=mark)"|\Z))
    |(?:\b(?:L|u8|u|U)|[$@])?"(?P<string>(?:\\.|[^"\\\n])*+)"?
    |^[ \t]*\#[ \t]*(?P<directive>\w+)(?P<operand>[^\n]*)
    |(?P<label>\b(?:case\b(?:[^:;\n]|::){0,200}+|default[ ]*):(?!:))
    |(?P<code>\w+(?:(?:::|\.|->)\w+)*|[^\s\w])""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
# Calls that add an argument to a list, or that only change a string's type.
_PLUMBING = re.compile(
    r"(?:.*[.>:])?(?:push(?:_back)?|emplace(?:_back)?|add(?:range)?|append|insert|extend|args?"
    r"|to_?w?string|w?string|from|into|to_owned|c_str|text|_t|format!?|vec|int|uint\w*|static_cast)",
    re.IGNORECASE,
)
_CONSTANT = re.compile(
    r"\b(\w+)\s*(?::\s*\w+\s*)?[-+|]?=(?!=)\s*([^;,}\n]*)|#\s*define\s+(\w+)(.*)"
)
# A counter, a parameter, or a variable that starts at zero and is there to be set from outside.
_CHANGED = re.compile(
    r"\b(\w+)(?:\+\+|--|\s*(?:[*/%&^]|<<|>>)=)|(?:\+\+|--)(\w+)"
    r"|[(,]\s*(?:const\s+)?[\w:]+[ &]+(\w+)(?=\s*[,)])"
    r"|(?<=[;{}\n])[ \t]*[\w:]+\s+(\w+)(?=\s*=\s*0[uU]?\s*;)"
)
# What `dxcapi.h` defines for the flags that move something.
_NAMED_FLAGS = {
    "DXC_ARG_PACK_MATRIX_ROW_MAJOR": "-Zpr",
    "DXC_ARG_PACK_MATRIX_COLUMN_MAJOR": "-Zpc",
}
_NUMBER = re.compile(r"(0|[1-9]\d*)[uU]?")
_FORMAT_FIELD = re.compile(r"\$?\{[^{}]*\}|%l?[sdui]")
_PROSE = re.compile(r"\s(?:is|are|be|not|the|for|to|of|and|with|must|can|requires?|option)\b|[.:]$")
_COMPARING = re.compile(r"cmp|compare|equals|starts_?with|find", re.IGNORECASE)
_PROFILE = re.compile(r"(?:[avhdgpcm]s|lib)_6_(\d{1,2})")
_CONDITIONS = {"if", "else", "switch", "match", "?"}
_LONGEST_FLAG = 5  # words
_STATEMENT_ENDS = 32  # words that are kept at either end of a long statement
_MOST_FLAGS = 300  # a file with more is a table of options, and no list of arguments

# A flag that only this program takes, which shows that the file runs it.
_TELLTALES = {
    "slangc": re.compile(r"-matrix-layout-|-emit-spirv|-fvk-use-entrypoint-name|-target$"),
    "dxc": re.compile(r"-(?:spirv$|fspv-|fvk-|Zp[rc]$|HV$|enable-16bit-types|rootsig-define)"),
    "glslang": re.compile(r"--(?:target-env|auto-map-|am[bl]$|shift-)|-fauto-(?:bind|map)"),
}
_FOR_VULKAN = re.compile(r"-spirv$|-fspv-|-fvk-")

# For each block around a place, what it tests and which of its branches the place is in.
_Conditions = frozenset[tuple[str, str]]
_Placed = tuple[Flag, _Conditions]


class _Word(NamedTuple):
    text: str
    offset: int
    conditions: _Conditions


def read(text: Text) -> list[Call]:
    """What the file passes to a compiler for each target."""
    words = list(_Words(text.content))
    found = (name for name, sign in _TELLTALES.items() if any(sign.match(w.text) for w in words))
    names_entry = {"-T", "-E"} <= {word.text for word in words}
    if (program := next(found, "dxc" if names_entry else None)) is None:
        return []
    flags = list(islice(_flags(program, words, text), _MOST_FLAGS + 1))
    if len(flags) > _MOST_FLAGS:
        return []
    # A host that can ask for several shader models falls back to the lowest.
    minors = [int(named[1]) for word in words if (named := _PROFILE.fullmatch(word.text))]
    model = f"6_{min(minors)}" if minors else None
    calls = []
    for anchor, conditions, usable in _targets(program, flags):
        possible = [(flag, own) for flag, own in usable if not _excludes(own, conditions)]
        always = [flag for flag, own in possible if own <= conditions or flag is anchor]
        sometimes = [flag for flag, _ in possible if flag not in always]
        folder = values.hole(os.path.dirname(text.path))  # it is not known where the host runs
        if call := call_with(program, always, folder, anchor.origin, sometimes=sometimes):
            calls.append(call._replace(model=model, entry=None))
    return calls


def _targets(
    program: str, flags: Sequence[_Placed]
) -> Iterator[tuple[Flag, _Conditions, Sequence[_Placed]]]:
    """For each run: the flag that marks it, when that is passed, and the flags that it may have."""
    if not flags:
        return
    outermost = min(flags, key=lambda placed: len(placed[1]))
    if program != "dxc":
        chosen = [placed for placed in flags if placed[0].name == "-target"]
        for flag, conditions in chosen or [outermost]:
            yield flag, conditions, [one for one in flags if one[0] is flag or one not in chosen]
        return
    for_vulkan = [placed for placed in flags if _FOR_VULKAN.match(placed[0].name)]
    marks = [placed for placed in flags if placed[0].name == "-spirv"]
    if for_vulkan and not marks:  # another file passes it
        flag, conditions = for_vulkan[0]
        marks = [(Flag("-spirv", (), ("-spirv",), flag.origin), conditions)]
    for flag, conditions in marks:
        yield flag, conditions, [(flag, conditions), *(one for one in flags if one not in marks)]
    others = [
        one for one in flags if one not in for_vulkan and not any(m <= one[1] for _, m in marks)
    ]
    if others:
        yield *min(others, key=lambda placed: (placed[0].name != "-T", len(placed[1]))), others


def _excludes(one: _Conditions, other: _Conditions) -> bool:
    """Whether two places are in different branches of one choice."""
    branches = dict(other)
    return any(branches.get(test, branch) != branch for test, branch in one - other)


def _flags(program: str, words: Sequence[_Word], text: Text) -> Iterator[_Placed]:
    compiler = compilers.compiler_named(program) or Compiler.DXC
    padding = [values.hole("...")] * _LONGEST_FLAG
    for at, word in enumerate(words):
        if not word.text.startswith("-") or word.text == "--":
            continue
        following = []
        for other in words[at + 1 : at + _LONGEST_FLAG]:
            if other.text.startswith("-") or other.conditions != word.conditions:
                break
            following.append(other.text)
        try:
            given = compilers.scan_command(compiler, [program, word.text, *following, *padding])
        except CommandError:
            continue
        if (
            given
            and given[0].name not in (INPUT, UNKNOWN)
            and given[0].text.lower().startswith(word.text.lower())
        ):
            name, found, written = given[0].name, given[0].values, given[0].text
            origin = FlagOrigin(values.readable(written), text.path, text.position(word.offset)[0])
            yield Flag(name, found, tuple(written.split(" ")), origin), word.conditions


class _Words:
    """The words of a file's strings, with a hole for each expression among them."""

    def __init__(self, content: str) -> None:
        self._content = content
        self._constants = _constants(content)
        self._blocks: list[tuple[str, str] | None] = []  # None: it always runs
        self._directives: list[tuple[str, str]] = []
        self._statement: list[str] = []  # the code since the last `;`, `{` or `}`
        self._is_in_expression = False  # code, not a string, last added to the argument
        self._last_test = ""  # of the `if` that an `else` would belong to

    def __iter__(self) -> Iterator[_Word]:
        pending, start, conditions, brackets = "", 0, _Conditions(), 0
        for token in _TOKEN.finditer(self._content):
            code = token["code"]
            brackets = max(0, brackets + (code == "(") - (code == ")"))
            is_next = code == "arg" and self._statement[-1:] == ["."]  # Rust chains `.arg(...)`
            if code in (",", ";", "{", "}", "[", "]", "=", "?", ":") or token["label"] or is_next:
                yield from (_Word(word, start, conditions) for word in pending.split())
                pending = ""
            elif added := self._text(token, pending):
                if not pending or token["string"] is not None:
                    start, conditions = token.start(), self._conditions()
                pending += added
            self._follow(token, brackets)

    def _text(self, token: re.Match[str], before: str) -> str:
        """What a token adds to the argument in hand."""
        if token["string"] is not None:
            self._is_in_expression = False
            if _PROSE.search(token["string"]) or _is_compared(self._statement):
                return " " + values.hole("...")
            string = token["string"].replace('\\"', "").replace("\\\\", "/")
            # What stands before a flag, such as the name of a list, is no part of it.
            gap = " " if string.startswith("-") and values.is_hole(before) else ""
            return gap + _FORMAT_FIELD.sub(lambda field: values.hole(field[0]), string)
        code = token["code"] or ""
        if code in _NAMED_FLAGS:
            return f" {_NAMED_FLAGS[code]} "
        if (not code[:1].isalnum() and code[:1] != "_") or _PLUMBING.fullmatch(code):
            return ""
        number = _NUMBER.fullmatch(self._constants.get(code, code))
        is_operand, self._is_in_expression = before and self._is_in_expression, True
        if number and not is_operand:  # `kShift + 1` is not followed
            return number[1]
        return "" if values.is_hole(before) else values.hole(code)

    def _follow(self, token: re.Match[str], brackets: int) -> None:
        code, directive = token["code"], token["directive"] or ""
        if directive.startswith("if"):
            self._directives.append((f"#{directive}{token['operand']}".strip(), ""))
        elif directive.startswith(("el", "endif")) and self._directives:
            test, _ = self._directives.pop()
            self._directives += [(test, token[0])] if directive != "endif" else []
        elif token["label"] and self._blocks and (block := self._blocks[-1]):
            self._blocks[-1] = block[0], token["label"]
        elif code == "{":
            self._blocks.append(self._branch() or self._function())
        elif code == "}" and self._blocks and (block := self._blocks.pop()):
            self._last_test = block[0]
        elif code == ";" and (branch := self._branch()):
            self._last_test = branch[0]
        if code in ("{", "}") or (code == ";" and not brackets):
            self._statement = []
        elif code:
            self._statement.append(code)
            del self._statement[_STATEMENT_ENDS:-_STATEMENT_ENDS]

    def _branch(self) -> tuple[str, str] | None:
        """The test that the statement in hand depends on, and the branch that it is."""
        words = self._statement
        if words[:1] == ["else"]:
            return self._last_test, " ".join(words[: _end_of_test(words)])
        if words and (words[0] in _CONDITIONS or "?" in words or words[-2:] == ["=", ">"]):
            return " ".join(words[: _end_of_test(words)]), ""
        return None

    def _function(self) -> tuple[str, str] | None:
        """A function may not be called, so its body counts as a branch of its own."""
        words = self._statement
        is_function = ")" in words and words[0] not in ("for", "while", "foreach")
        return (" ".join(words), "") if is_function and "=" not in words[-1:] else None

    def _conditions(self) -> _Conditions:
        return frozenset(filter(None, (*self._blocks, *self._directives, self._branch())))


def _is_compared(code: Sequence[str]) -> bool:
    """Whether a string after this code is one that a program looks for in its own arguments."""
    is_operand = code[-2:] in (["=", "="], ["!", "="]) or code[-1:] == ["case"]
    return is_operand or ("(" in code[-4:] and any(map(_COMPARING.search, code[-5:])))


def _end_of_test(words: Sequence[str]) -> int:
    """Where the bracket that follows `if` or `switch` closes."""
    depth = 0
    for at, word in enumerate(words if words[0] in _CONDITIONS else ()):
        depth += (word == "(") - (word == ")")
        if word == ")" and not depth:
            return at + 1
    return len(words)


def _constants(content: str) -> Mapping[str, str]:
    """The names that the file sets once and only once, with what it sets them to."""
    found = defaultdict(list)
    for name, value, macro, body in _CONSTANT.findall(content):
        found[name or macro].append((value or body).partition("//")[0].strip())
    for groups in _CHANGED.findall(content):
        found.pop("".join(groups), None)
    return {name: given[0] for name, given in found.items() if len(given) == 1}
