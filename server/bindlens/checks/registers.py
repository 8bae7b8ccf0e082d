"""What the rules about ill-formed `register(...)` annotations have in common."""

import re
from collections.abc import Iterator

from bindlens.checks.subject import Subject
from bindlens.findings import Fix, Severity
from bindlens.layout.facts import Verdict
from bindlens.program.annotations import Word


def may_be_macro(word: Word | None) -> bool:
    """As in `SLOT`, or `tSLOT` after a paste."""
    return word is not None and re.match(r"\w+?[A-Z_]", word.text) is not None


def severity(subject: Subject, verdict: Verdict, word: Word | None) -> Severity:
    """A macro may come from a flag or a file that bindlens has not seen."""
    if may_be_macro(word) and (subject.guessed or subject.program.troubles):
        return Severity.INFO
    return subject.severity(verdict)


def right_class(subject: Subject, word: Word, expected: str | None) -> Iterator[Fix]:
    if expected and word.number is not None:
        text = expected + word.text.removeprefix(word.letters)
        edits = subject.editor.replace(word.span, text)
        yield Fix(f"Change to `{text}`", edits, safe=word.letters.lower() == expected)
