"""Batch files for `cmd`."""

import re

from bindlens.workspace.builds import values
from bindlens.workspace.builds.script import Script
from bindlens.workspace.builds.values import Alternatives

_LINE = re.compile(r"(?:\^\n|[^\n])++")
_OPERAND = r'(?:"[^"]*"|[^\s"=])++'
# What may start a statement. Whatever matches none of these is a command.
_START = re.compile(
    rf"""[\s@&]*+(?:
      (?P<comment>(?:rem\b|:).*|echo\b(?:\^.|"[^"]*"|\([^()&]*\)|[^&)])*+)
    | (?P<if>if\s+(?:/i\s+)?(?:not\s+)?(?:(?:exist|defined|errorlevel)\s+{_OPERAND}
        |{_OPERAND}\s*(?:==|equ|neq|lss|leq|gtr|geq)\s*{_OPERAND}))
    | (?P<else>\)\s*else\b)
    | (?P<close>\))
    | (?P<for>for\s+(?P<options>[^%]*(?:%[^%]+%[^%]*)??)%%(?P<letter>\w)
        \s+in\s*\((?P<items>[^)]*)\)\s*do\b)
    | (?P<set>set\s+(?P<computed>/[ap]\s+)?(?P<quote>")?(?P<name>[^\s="]+)\s*=
        (?P<value>(?(quote)[^"]*|(?:\^\n|[^&\n])*))"?)
    | (?P<goto>goto\s+(?!:?eof)\S+)
    | (?P<cd>(?P<change>cd|chdir|pushd|popd)\b\s*(?:/d\s+)?(?P<folder>[^&)]*))
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_OPEN = re.compile(r"\s*\(")
_REFERENCE = re.compile(
    r"%~dp0|%%(?P<parts>~[fdpnx]*)?(?P<letter>\w)|%~?[a-z]*\d(?!\w*%)|%\*|([%!])(?P<name>[^\s%!]+)\3",
    re.IGNORECASE,
)
_CONTINUATION = str.maketrans("^\n", "  ")


def walk(script: Script) -> None:
    _Walk(script).run()


class _Walk:
    def __init__(self, script: Script) -> None:
        self._script = script
        self._content = script.text.content
        self._has_jumped = False  # after a `goto`, any line may be skipped
        self._depth = 0  # of brackets

    def run(self) -> None:
        for line in _LINE.finditer(self._content):
            at, end = line.span()
            on_this_line = 0  # blocks without brackets, which end with the line
            while at < end and (found := _START.match(self._content, at, end)):
                at = self._set(found) if found.lastgroup == "set" else found.end()
                if not self._take(found):
                    continue
                if bracket := _OPEN.match(self._content, at, end):
                    at, self._depth = bracket.end(), self._depth + 1
                else:
                    on_this_line += 1
            rest = self._content[at:end].rstrip()
            is_closed = self._depth > 0 and rest.endswith(")") and rest.count(")") > rest.count("(")
            self._script.run(self._expanded(at, at + len(rest) - is_closed))
            self._depth -= is_closed
            for _ in range(on_this_line + is_closed):
                self._script.end()

    def _take(self, found: re.Match[str]) -> bool:
        """Follows one statement. Returns whether a block starts after it."""
        script = self._script
        match found.lastgroup:
            case "if":
                script.begin()
            case "for":
                script.begin(is_loop=True)
                self._loop(found)
            case "else" if self._depth:
                self._depth -= 1
                script.branch(is_last=True)
            case "close" if self._depth:
                self._depth -= 1
                script.end()
            case "goto":
                self._has_jumped = True
            case "cd":
                script.change_folder(found["change"].lower(), self._expanded(*found.span("folder")))
        return found.lastgroup in ("if", "for", "else")

    def _loop(self, found: re.Match[str]) -> None:
        options, items = found["options"].lower(), self._expanded(*found.span("items"))
        if "/f" in options or "/l" in options:
            items = self._script.unknown("file", found.start())
        elif "/r" in options:
            words = (word for one in items for word in values.text_of(one).split())
            items = self._script.literal(" ".join(f"**/{word}" for word in words), found.start())
        items = values.translated(items, str.maketrans(',;"', "   "))
        self._script.set_to_each(f"%%{found['letter']}", items, found.start())

    def _set(self, found: re.Match[str]) -> int:
        """Follows an assignment. Returns where it ends, which in a block is at a bracket."""
        script, name = self._script, found["name"].upper().rstrip("+-*/")  # as in `set /a N+=1`
        start, end = found.span("value")
        is_cut = self._depth and not found["quote"] and ")" in found["value"]
        end = start + found["value"].index(")") if is_cut else end
        value = script.unknown(name, start) if found["computed"] else self._expanded(start, end)
        if self._has_jumped and name in script.variables:
            value = values.either(script.variables[name], value)
        script.set(name, value)
        return end if is_cut else found.end()

    def _expanded(self, start: int, end: int) -> Alternatives:
        script, parts = self._script, list[Alternatives]()
        for found in _REFERENCE.finditer(self._content, start, end):
            parts += script.literal(self._content[start : found.start()], start), self._value(found)
            start = found.end()
        parts.append(script.literal(self._content[start:end], start))
        return values.translated(values.joined(parts), _CONTINUATION)

    def _value(self, found: re.Match[str]) -> Alternatives:
        script, offset = self._script, found.start()
        if found[0].lower() == "%~dp0":
            return script.literal(script.folder + "/", offset)
        if found["letter"] and found["parts"] in (None, "~", "~f"):
            return script.get(f"%%{found['letter']}", found[0], offset)
        return script.get((found["name"] or "").upper(), found[0], offset)
