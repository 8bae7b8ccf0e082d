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
from bindlens.lsp.capabilities import Capabilities
from bindlens.lsp.messages import COPY_DECLARATION
from bindlens.lsp.positions import Locator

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


def diagnostic(finding: Finding, locator: Locator, client: Capabilities) -> types.Diagnostic:
    related = [
        types.DiagnosticRelatedInformation(locator.location(location), _quoted(message))
        for location, message in finding.related
        if client.related_information
    ]
    holds = f" ({', '.join(finding.holds_for)})" if finding.holds_for else ""
    page = types.CodeDescription(page_url(finding.rule)) if client.code_description else None
    return types.Diagnostic(
        range=locator.range(finding.location),
        message=_quoted(finding.message + holds),
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        code_description=page,
        source="bindlens",
        related_information=related or None,
    )


def _quoted(text: str) -> str:
    """Editors show messages and titles as plain text, where a backtick marks nothing."""
    return text.replace("`", "'")


def code_action(
    fix: Fix, finding: Finding | None, locator: Locator, client: Capabilities
) -> types.CodeAction:
    changes = defaultdict(list)
    for location, text in fix.edits:
        changes[locator.uri(location.path)].append(types.TextEdit(locator.range(location), text))
    return types.CodeAction(
        title=_quoted(fix.title),
        kind=types.CodeActionKind.QuickFix if finding else types.CodeActionKind.RefactorRewrite,
        diagnostics=[diagnostic(finding, locator, client)] if finding else None,
        is_preferred=fix.safe if finding and client.preferred_action else None,
        edit=types.WorkspaceEdit(changes=dict(changes)),
    )


def copy_action(buffer: str, asked: types.CodeActionParams) -> types.CodeAction:
    title, start = _quoted(f"Copy `{buffer}` as host code…"), asked.range.start
    position = {"line": start.line, "character": start.character}
    place = {"uri": asked.text_document.uri, "position": position}
    command = types.Command(title, COPY_DECLARATION, arguments=[place])
    return types.CodeAction(title, types.CodeActionKind.Refactor, command=command)


def hover(found: Hover, locator: Locator, client: Capabilities) -> types.Hover:
    kind = types.MarkupKind.Markdown if client.markdown_hover else types.MarkupKind.PlainText
    text = found.page.markdown() if client.markdown_hover else found.page.plain()
    return types.Hover(types.MarkupContent(kind, text), locator.range(found.location))


def completion_items(
    found: Sequence[Completion], locator: Locator, client: Capabilities
) -> list[types.CompletionItem]:
    return [
        types.CompletionItem(
            label=text,
            kind=types.CompletionItemKind.Value,
            detail=detail,
            sort_text=f"{rank:03}",
            preselect=rank == 0 if client.preselected_completion else None,
            text_edit=types.TextEdit(locator.range(replaces), text),
        )
        for rank, (text, detail, replaces) in enumerate(found)
    ]


def nested_symbol(symbol: Symbol, locator: Locator, client: Capabilities) -> types.DocumentSymbol:
    return types.DocumentSymbol(
        name=symbol.name,
        kind=_symbol_kind(symbol, client),
        detail=symbol.detail,
        range=locator.range(symbol.extent),
        selection_range=locator.range(symbol.location),
        children=[nested_symbol(child, locator, client) for child in symbol.children],
    )


def flat_symbols(
    symbols: Sequence[Symbol], locator: Locator, client: Capabilities
) -> Iterator[types.SymbolInformation]:
    """A flat symbol has no field for a detail, so the slot is added to its name."""
    for symbol in symbols:
        yield types.SymbolInformation(
            name=f"{symbol.name}: {symbol.detail}" if symbol.detail else symbol.name,
            kind=_symbol_kind(symbol, client),
            location=locator.location(symbol.location),
        )
        yield from flat_symbols(symbol.children, locator, client)


def _symbol_kind(symbol: Symbol, client: Capabilities) -> types.SymbolKind:
    kind = _SYMBOL_KINDS[symbol.kind]
    is_unknown = kind is types.SymbolKind.Struct and not client.struct_symbols
    return types.SymbolKind.Class if is_unknown else kind


def plain(value: object, locator: Locator) -> object:
    """Our own records as JSON, field for field."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Location):
        return locator.location(value)
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name), locator) for field in fields(value)}
    assert isinstance(value, list | tuple)
    return [plain(item, locator) for item in value]
