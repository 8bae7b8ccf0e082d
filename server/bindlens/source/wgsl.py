"""The scan of a WGSL file. Its comments nest, and a backslash continues no line.

WGSL has no preprocessor, but engines put one before it. Bevy's directives and WESL's imports are
given to the reader in the forms that it knows from C.
"""

import re
from collections.abc import Iterator

from bindlens.source.scan import Line, Scan

_LINE_ENDS = "\n\v\f\x85\u2028\u2029"
_OTHER_SPACES = re.compile("[\x85\u200e\u200f\u2028\u2029]")
_OUTSIDE_COMMENTS = re.compile(rf'//[^{_LINE_ENDS}]*+|/\*|"[^"\n]*+"')
_WITHIN_COMMENTS = re.compile(r"/\*|\*/")
_REST_OF_LINE = re.compile(r"[^\n]*+")
# Bevy writes `#{NAME}`, `#{NAME}u` or, within a line, `#NAME` for the value of a define.
_SUBSTITUTION = re.compile(r"#(?:\{(\w++)\}[iuf]?|(?:(?<=[(<=,]#)|(?<=[<=,] #))(\w++))")
# The define stands in for a constant that only repeats it, since one name cannot be both.
_ECHO = re.compile(r"const[ ]++(\w++)[ ]*+(?::[ \w]++)?=[ ]*+#(?:\{\1\}[iuf]?|\1)[ ]*+;")

_BRACED = r"\{[\w\s:,]*+\}"
for _ in range(6):  # The lists of an import nest, and may take several lines.
    _BRACED = rf"\{{(?:[\w\s:,]|{_BRACED})*+\}}"
_IMPORT = rf"import\b(?:{_BRACED}|[^\n;])*+;?"
_DIRECTIVE = re.compile(
    rf"""
      ^[^\S\n]*+(?P<hash>\#)[^\S\n]*+(?:
          (?P<bevy>{_IMPORT}|define_import_path\b[^\n]*+)
        | (?P<chained>else[^\S\n]++if(?P<test>n?def)?\b(?P<operand>[^\n]*+))
        | (?P<name>\w*+)[^\S\n]*+(?P<text>[^\n]*+)
      )
    | (?:@if\s*+\([^@;\n]*\)\s*+)?\b(?P<statement>{_IMPORT}|requires\s[\w\s,]{{1,999}}+;)
    """,
    re.MULTILINE | re.VERBOSE,
)
_TESTS = {None: "", "def": "defined", "ndef": "!defined"}


class WgslScan(Scan):
    continues_lines = False

    def _without_comments(self, code: str) -> str:
        parts, at = list[str](), 0
        for start, end in self._comments(code):
            parts += code[at:start], " " * (end - start)
            at = end
        code = _OTHER_SPACES.sub(" ", "".join((*parts, code[at:])))
        code = _ECHO.sub(lambda echo: " " * len(echo[0]), code)
        return _SUBSTITUTION.sub(_bare_name, code)

    def _comments(self, code: str) -> Iterator[tuple[int, int]]:
        at = 0
        while mark := _OUTSIDE_COMMENTS.search(code, at):
            start, at = mark.span()
            if mark[0] == "/*":
                at = self._end_of_block(code, start)
            if code[start] == "/":
                yield start, at

    def _end_of_block(self, code: str, start: int) -> int:
        """From the first comment that nothing closes, each ends with its line."""
        if self.open_comment is None:
            depth = 0
            for mark in _WITHIN_COMMENTS.finditer(code, start):
                depth += 1 if mark[0] == "/*" else -1
                if depth == 0:
                    return mark.end()
            self.open_comment = start
        return next(_REST_OF_LINE.finditer(code, start)).end()

    def _find_lines(self) -> Iterator[Line]:
        code = self.code
        if "#" in code or "import" in code or "requires" in code:
            yield from map(_line, _DIRECTIVE.finditer(code))


def _bare_name(match: re.Match[str]) -> str:
    """Where it stood, so that the preprocessor replaces it as it does any macro."""
    group = 1 if match[1] else 2
    return (" " * (match.start(group) - match.start()) + match[group]).ljust(len(match[0]))


def _line(match: re.Match[str]) -> Line:
    if match["name"] is not None:
        group, name, text = "text", match["name"], match["text"]
    elif match["chained"]:
        group, name = "chained", "elif"
        text = (_TESTS[match["test"]] + match["operand"]).rjust(len(match["chained"]))
    else:  # The reader keeps a pragma for later layers, and makes nothing of it.
        group = "bevy" if match["bevy"] else "statement"
        name, text = "pragma", match[group]
    begin = match.start("hash") if match["hash"] else match.start()
    return Line(name, text.rstrip(), match.start(), begin, match.start(group), match.end())
