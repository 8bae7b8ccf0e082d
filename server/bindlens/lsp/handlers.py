"""Each handler converts its parameters, asks `ide` or the session, and converts the answer."""

from dataclasses import replace
from typing import Any

from lsprotocol import types

from bindlens.findings import Location
from bindlens.ide import actions, binding_map, builds, completion, hints, hover, pinning, symbols
from bindlens.ide.cursor import Cursor
from bindlens.lsp import convert, messages
from bindlens.lsp.positions import Codec, Document, Places, path_of
from bindlens.lsp.server import Server
from bindlens.workspace import Choice, Report, View


def create_server() -> Server:
    server = Server()
    _follow_the_client(server)
    _follow_documents(server)
    kinds = [types.CodeActionKind.QuickFix, types.CodeActionKind.RefactorRewrite]
    server.answer(types.TEXT_DOCUMENT_HOVER, _hover)
    server.answer(types.TEXT_DOCUMENT_INLAY_HINT, _inlay_hints)
    server.answer(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, _symbols)
    server.answer(types.TEXT_DOCUMENT_CODE_ACTION, _code_actions, types.CodeActionOptions(kinds))
    server.answer(types.TEXT_DOCUMENT_COMPLETION, _completions, types.CompletionOptions(["(", ","]))
    server.answer(messages.BINDING_MAP, _binding_map)
    server.answer(messages.BUILDS, _builds)
    server.answer(messages.CHOOSE, _choose)
    return server


def _follow_the_client(server: Server) -> None:
    session, later = server.session, server.worker.submit

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        session.codec = Codec(server.workspace.position_encoding or "utf-16")
        if params.capabilities.window and params.capabilities.window.work_done_progress:
            session.monitor.progress = server.work_done_progress
        root = server.workspace.root_uri
        later(session.set_roots, list(server.workspace.folders) or ([root] if root else []))
        later(session.configure, params.initialization_options)

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def change_folders(_: types.DidChangeWorkspaceFoldersParams) -> None:
        later(session.set_roots, list(server.workspace.folders))

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def change_settings(params: types.DidChangeConfigurationParams) -> None:
        if params.settings is not None:
            later(session.configure, params.settings)

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def change_files(_: types.DidChangeWatchedFilesParams) -> None:
        later(session.poll)


def _follow_documents(server: Server) -> None:
    session, later = server.session, server.worker.submit

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def open_(params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        server.arrived[item.uri] = item.version
        later(session.open, item.uri, item.version, item.text)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def change(params: types.DidChangeTextDocumentParams) -> None:
        if params.text_document.uri in server.arrived:
            server.arrived[params.text_document.uri] = params.text_document.version
        later(session.change, params)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def close(params: types.DidCloseTextDocumentParams) -> None:
        server.arrived.pop(params.text_document.uri, None)
        later(session.close, params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def save(_: types.DidSaveTextDocumentParams) -> None:
        later(session.poll)


def _analysis(server: Server, document: Document) -> tuple[Report, Places]:
    report = server.session.report(document.text.path)
    return report, server.session.places(report.texts)


def _cursor(server: Server, document: Document, position: types.Position) -> Cursor:
    return Cursor(document.text, server.session.codec.offset(document.text, position))


def _selection(server: Server, document: Document, range_: types.Range) -> Location:
    start, end = (
        server.session.codec.offset(document.text, at) for at in (range_.start, range_.end)
    )
    return Location(document.text.path, start, end)


def _views(server: Server, document: Document) -> tuple[View, ...]:
    return server.session.workspace.views(document.text.path)


def _hover(server: Server, document: Document, params: types.HoverParams) -> types.Hover | None:
    report, places = _analysis(server, document)
    cursor = _cursor(server, document, params.position)
    found = hover.hover(_views(server, document), cursor, report.includer)
    abilities = server.client_capabilities.text_document
    formats = abilities and abilities.hover and abilities.hover.content_format
    return found and convert.hover(
        found, places, markdown=types.MarkupKind.Markdown in (formats or ())
    )


def _inlay_hints(
    server: Server, document: Document, params: types.InlayHintParams
) -> list[types.InlayHint]:
    report, places = _analysis(server, document)
    within = _selection(server, document, params.range)
    return [
        types.InlayHint(places.position(within.path, offset), label, padding_left=True)
        for view in report.views[:1]
        for offset, label in hints.hints(view.layout, within, server.session.settings.hints)
    ]


def _symbols(server: Server, document: Document, _: types.DocumentSymbolParams) -> object:
    report, places = _analysis(server, document)
    found = symbols.symbols(report.views[0].layout, report.path) if report.views else []
    abilities = server.client_capabilities.text_document
    if (
        abilities
        and abilities.document_symbol
        and abilities.document_symbol.hierarchical_document_symbol_support
    ):
        return [convert.nested_symbol(symbol, places) for symbol in found]
    return list(convert.flat_symbols(found, places))


def _code_actions(
    server: Server, document: Document, params: types.CodeActionParams
) -> list[types.CodeAction]:
    report, places = _analysis(server, document)
    selection, only = _selection(server, document, params.range), params.context.only
    found = []
    if not only or types.CodeActionKind.QuickFix in only:
        findings = server.session.publisher.findings(report.path, places)
        found += [
            convert.code_action(fix, finding, places)
            for finding, fix in actions.fixes(findings, document.text, selection)
        ]
    if not only or any(kind in ("refactor", types.CodeActionKind.RefactorRewrite) for kind in only):
        asked = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
        pins = pinning.pins(server.session.workspace, selection, asked=asked)
        found += [convert.code_action(fix, None, places) for fix in pins]
    return found


def _completions(
    server: Server, document: Document, params: types.CompletionParams
) -> list[types.CompletionItem]:
    found = completion.completions(
        server.session.workspace, _cursor(server, document, params.position)
    )
    return convert.completion_items(found, server.session.places())


def _binding_map(server: Server, document: Document, _: messages.BindingMapParams) -> object:
    report = server.session.report(document.text.path)
    views = _views(server, document)
    # A target that is only shown may include files that no other does.
    places = server.session.places(report.texts, *(view.layout.program.texts for view in views))
    return {
        "version": document.version,
        "includer": report.includer and places.uri(report.includer),
        "targets": convert.plain(binding_map.binding_map(views, report), places),
    }


def _builds(server: Server, document: Document, params: messages.BuildsParams) -> object:
    report, places = _analysis(server, document)
    includers = server.session.workspace.includers(report.path) if params.includers else []
    return {
        "builds": convert.plain([*builds.builds(report).values()], places),
        "includer": report.includer and places.uri(report.includer),
        "includers": [places.uri(includer) for includer in includers],
    }


def _choose(server: Server, document: Document, params: messages.ChooseParams) -> object:
    workspace, path = server.session.workspace, document.text.path
    wishes = {
        "compiler": params.compiler,
        "target": params.target,
        "variant": params.variant,
        "entry": params.entry,
        "includer": params.includer and path_of(params.includer),
    }
    given: dict[str, Any] = {key: wish or None for key, wish in wishes.items() if wish is not None}
    workspace.choose(path, replace(workspace.choice(path), **given) if given else Choice())
    server.session.reconsider(path)
    return _builds(server, document, messages.BuildsParams(params.text_document))
