"""What the rules about ill-formed `register(...)` annotations have in common."""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.findings import Fix, Severity
from bindlens.layout.facts import Malformed, UnknownClass, WrongClass

_BadRegister = Malformed | UnknownClass | WrongClass


def may_be_macro(fact: _BadRegister) -> bool:
    return bool(fact.word and fact.word.possible_macro)


def severity(context: RuleContext, fact: _BadRegister) -> Severity:
    """A macro may come from a flag or a file that bindlens has not seen."""
    if may_be_macro(fact) and (context.guessed or context.layout.troubles):
        return Severity.INFO
    return context.severity(fact.verdict)


def right_class(context: RuleContext, fact: UnknownClass | WrongClass) -> Iterator[Fix]:
    word, expected = fact.word, fact.expected
    if expected and word.number is not None:
        text = expected + word.text.removeprefix(word.letters)
        edits = context.editor.replace(word.span, text)
        yield Fix(f"Change to `{text}`", edits, safe=word.letters.lower() == expected)
