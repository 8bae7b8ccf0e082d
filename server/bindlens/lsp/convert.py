"""From the plain data of `ide` and `checks` to the protocol's messages."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass

from lsprotocol import types

from bindlens.checks import page_url
from bindlens.findings import Finding, Fix, Location, Severity
from bindlens.ide.completion import Completion
from bindlens.ide.hover import Hover
from bindlens.ide.symbols import Symbol, SymbolKind
from bindlens.lsp.positions import Places

_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.INFO: types.DiagnosticSeverity.Information,
    Severity.HINT: types.DiagnosticSeverity.Hint,
}
_SYMBOL_KINDS = {
    SymbolKind.VARIABLE: types.SymbolKind.Variable,
    SymbolKind.BUFFER: types.SymbolKind.Struct,
    SymbolKind.MEMBER: types.SymbolKind.Field,
    SymbolKind.ENTRY_POINT: types.SymbolKind.Function,
}


def diagnostic(finding: Finding, places: Places) -> types.Diagnostic:
    related = [
        types.DiagnosticRelatedInformation(places.location(location), message)
        for location, message in finding.related
    ]
    holds = f" ({', '.join(finding.holds_for)})" if finding.holds_for else ""
    return types.Diagnostic(
        range=places.range(finding.location),
        message=finding.message + holds,
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        code_description=types.CodeDescription(page_url(finding.rule)),
        source="bindlens",
        related_information=related or None,
    )


def code_action(fix: Fix, finding: Finding | None, places: Places) -> types.CodeAction:
    changes = defaultdict(list)
    for location, text in fix.edits:
        changes[places.uri(location.path)].append(types.TextEdit(places.range(location), text))
    return types.CodeAction(
        title=fix.title.replace("`", "'"),
        kind=types.CodeActionKind.QuickFix if finding else types.CodeActionKind.RefactorRewrite,
        diagnostics=[diagnostic(finding, places)] if finding else None,
        is_preferred=fix.safe if finding else None,
        edit=types.WorkspaceEdit(changes=dict(changes)),
    )


def hover(found: Hover, places: Places, *, markdown: bool) -> types.Hover:
    kind = types.MarkupKind.Markdown if markdown else types.MarkupKind.PlainText
    text = found.page.markdown() if markdown else found.page.plain()
    return types.Hover(types.MarkupContent(kind, text), places.range(found.location))


def completion_items(found: Sequence[Completion], places: Places) -> list[types.CompletionItem]:
    return [
        types.CompletionItem(
            label=text,
            kind=types.CompletionItemKind.Value,
            detail=detail,
            sort_text=f"{rank:03}",
            preselect=rank == 0,
            text_edit=types.TextEdit(places.range(replaces), text),
        )
        for rank, (text, detail, replaces) in enumerate(found)
    ]


def nested_symbol(symbol: Symbol, places: Places) -> types.DocumentSymbol:
    return types.DocumentSymbol(
        name=symbol.name,
        kind=_SYMBOL_KINDS[symbol.kind],
        detail=symbol.detail,
        range=places.range(symbol.extent),
        selection_range=places.range(symbol.location),
        children=[nested_symbol(child, places) for child in symbol.children],
    )


def flat_symbols(symbols: Sequence[Symbol], places: Places) -> Iterator[types.SymbolInformation]:
    """These have no detail, so the slot joins the name."""
    for symbol in symbols:
        yield types.SymbolInformation(
            name=f"{symbol.name}: {symbol.detail}" if symbol.detail else symbol.name,
            kind=_SYMBOL_KINDS[symbol.kind],
            location=places.location(symbol.location),
        )
        yield from flat_symbols(symbol.children, places)


def plain(value: object, places: Places) -> object:
    """Our own records as JSON, field for field."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Location):
        return places.location(value)
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name), places) for field in fields(value)}
    assert isinstance(value, list | tuple)
    return [plain(item, places) for item in value]
