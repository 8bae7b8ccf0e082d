"""Each handler converts its parameters, asks `ide` or the session, and converts the answer."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import asdict, replace
from typing import Any

from lsprotocol import types

from bindlens.findings import Finding, Location
from bindlens.generate.options import Options, OutputLanguage, Style
from bindlens.generate.refusal import Refusal
from bindlens.ide import actions, binding_map, builds, declarations, hosts, hover, pinning, sections
from bindlens.lsp import convert, messages, project_handlers
from bindlens.lsp.capabilities import read_capabilities
from bindlens.lsp.positions import Document, Locator
from bindlens.lsp.server import Server
from bindlens.lsp.settings import SECTIONS
from bindlens.lsp.uris import path_of
from bindlens.syntax.cursor import Cursor
from bindlens.workspace import Choice, Report, View

_ACTION_KINDS = (
    types.CodeActionKind.QuickFix,
    types.CodeActionKind.RefactorRewrite,
    types.CodeActionKind.Refactor,
)


def create_server() -> Server:
    server = Server()
    _follow_the_client(server)
    _follow_settings(server)
    _follow_documents(server)
    server.answer(types.TEXT_DOCUMENT_HOVER, _hover)
    server.answer(types.TEXT_DOCUMENT_IMPLEMENTATION, _counterparts)
    server.answer(types.TEXT_DOCUMENT_INLAY_HINT, _inlay_hints)
    server.answer(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, _symbols)
    server.answer(
        types.TEXT_DOCUMENT_COMPLETION, project_handlers.completions, project_handlers.COMPLETION
    )
    server.answer(types.TEXT_DOCUMENT_REFERENCES, project_handlers.uses)
    server.answer_for_project(types.WORKSPACE_SYMBOL, project_handlers.symbols)
    server.answer(messages.BINDING_MAP, _binding_map)
    server.answer(messages.BUILDS, _builds)
    server.answer(messages.CHOOSE, _choose)
    server.answer(messages.DECLARATION, _declaration)
    return server


def _follow_the_client(server: Server) -> None:
    session, later = server.session, server.worker.submit

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        client = read_capabilities(params.capabilities)
        session.meet(client, server.workspace.position_encoding or "utf-16")
        if client.progress:
            session.monitor.bar.progress = session.indexer.bar.progress = server.work_done_progress
        options = types.CodeActionOptions(_ACTION_KINDS) if client.code_actions else None
        server.answer(types.TEXT_DOCUMENT_CODE_ACTION, _code_actions, options)
        root = server.workspace.root_uri
        later(session.set_roots, list(server.workspace.folders) or ([root] if root else []))
        later(session.configure, "sent", params.initialization_options)

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def change_folders(_: types.DidChangeWorkspaceFoldersParams) -> None:
        later(session.set_roots, list(server.workspace.folders))

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def change_files(_: types.DidChangeWatchedFilesParams) -> None:
        later(session.poll)


def _follow_settings(server: Server) -> None:
    """Some clients send their settings, some wait to be asked for them, and some do both."""
    session, later = server.session, server.worker.submit

    def ask() -> None:
        if session.client.settings_on_request:
            items = [types.ConfigurationItem(section=section) for section in SECTIONS]
            request = server.workspace_configuration(types.ConfigurationParams(items))
            request.add_done_callback(take_answer)

    def take_answer(request: Future[Any]) -> None:
        if not (request.cancelled() or request.exception()) and request.result():
            later(session.configure, "asked", dict(zip(SECTIONS, request.result(), strict=False)))

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        if session.client.settings_subscription:
            method = types.WORKSPACE_DID_CHANGE_CONFIGURATION
            subscription = types.Registration("settings", method)
            server.client_register_capability(types.RegistrationParams([subscription]))
        ask()

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def change_settings(params: types.DidChangeConfigurationParams) -> None:
        if params.settings is not None:
            later(session.configure, "sent", params.settings)
        ask()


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


def _analysis(server: Server, document: Document, *, quick: bool = False) -> tuple[Report, Locator]:
    session, path = server.session, document.text.path
    report = session.quick_report(path) if quick else session.report(path)
    return report, session.locator(report.texts)


def _cursor(server: Server, document: Document, position: types.Position) -> Cursor:
    return Cursor(document.text, server.session.columns.offset(document.text, position))


def _selection(server: Server, document: Document, range_: types.Range) -> Location:
    start, end = (
        server.session.columns.offset(document.text, at) for at in (range_.start, range_.end)
    )
    return Location(document.text.path, start, end)


def _views(server: Server, document: Document) -> tuple[View, ...]:
    return server.session.workspace.views(document.text.path)


def _hover(server: Server, document: Document, params: types.HoverParams) -> types.Hover | None:
    report, locator = _analysis(server, document, quick=True)
    cursor = _cursor(server, document, params.position)
    found = hover.hover(_views(server, document), cursor, report.includer)
    if not report.views:  # A hover in a shader does not wait for host code.
        report = server.session.whole_report(report.path)
    found = hosts.hover(report.pairs, cursor.word, found)
    return found and convert.hover(found, locator, server.session.client)


def _counterparts(
    server: Server, document: Document, params: types.ImplementationParams
) -> list[types.Location] | None:
    """Host tools seldom have an implementation for a plain struct, so this hides none of theirs."""
    report = server.session.whole_report(document.text.path)
    found = hosts.counterparts(report.pairs, _cursor(server, document, params.position).word)
    return list(map(server.session.locator(report.texts).location, found)) or None


def _inlay_hints(
    server: Server, document: Document, params: types.InlayHintParams
) -> list[types.InlayHint]:
    # Unsure hints will do only if the client can be told to ask again.
    report, locator = _analysis(server, document, quick=server.session.client.hint_refresh)
    within = _selection(server, document, params.range)
    return [
        types.InlayHint(locator.position(within.path, offset), label, padding_left=True)
        for offset, label in sections.hints_of(report, within, server.session.settings.hints)
    ]


def _symbols(server: Server, document: Document, _: types.DocumentSymbolParams) -> object:
    report, locator = _analysis(server, document)
    found = sections.symbols_of(report)
    client = server.session.client
    if client.nested_symbols:
        return [convert.nested_symbol(symbol, locator, client) for symbol in found]
    return list(convert.flat_symbols(found, locator, client))


def _code_actions(server: Server, document: Document, params: types.CodeActionParams) -> object:
    if not (client := server.session.client).code_actions:
        return []
    report, locator = _analysis(server, document)
    selection, only = _selection(server, document, params.range), params.context.only
    findings, pins = [], []
    if not only or types.CodeActionKind.QuickFix in only:
        published = server.session.publisher.findings(report.path)
        findings = actions.on_lines(published, document.text, selection)
    if not only or any(kind in ("refactor", types.CodeActionKind.RefactorRewrite) for kind in only):
        asked = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
        pins = list(pinning.pins(server.session.workspace, selection, asked=asked))
    copies = []
    if client.copies_declarations and (not only or types.CodeActionKind.Refactor in only):
        found = declarations.buffer_at(report.views, Cursor(document.text, selection.start))
        copies = [convert.copy_action(found[1].name, params)] if found else []

    def answer(reviewed: Sequence[Finding]) -> list[types.CodeAction]:
        return [
            *(convert.code_action(f, one, locator, client) for one in reviewed for f in one.fixes),
            *(convert.code_action(fix, None, locator, client) for fix in pins),
            *copies,
        ]

    return project_handlers.with_free_slots(server, report.path, findings, answer)


def _declaration(server: Server, document: Document, params: messages.DeclarationParams) -> object:
    report, language = (
        server.session.whole_report(document.text.path),
        OutputLanguage(params.language),
    )
    style = server.session.workspace.project(report.path).styles.get(language, Style())
    cursor = _cursor(server, document, params.position)
    try:
        text = declarations.declaration(report.views, cursor, Options(language, style=style))
    except Refusal as refusal:
        return {"text": None, "refusal": refusal.cause}
    return {"text": text, "refusal": None}


def _binding_map(server: Server, document: Document, _: messages.BindingMapParams) -> object:
    report = server.session.report(document.text.path)
    views = _views(server, document)
    # A target that is only shown may include files that no other does.
    pairs = server.session.workspace.host_pairs(view for view in views if view.command.checked)
    of_hosts = {one.pair.struct.text.path: one.pair.struct.text for one in pairs}
    locator = server.session.locator(report.texts, of_hosts, *(v.analysis.texts for v in views))
    return {
        "version": document.version,
        "includer": report.includer and locator.uri(report.includer),
        "files": sorted({locator.uri(path) for view in views for path in view.analysis.texts}),
        "targets": convert.plain(binding_map.binding_map(views, report, pairs), locator),
    }


def _builds(server: Server, document: Document, params: messages.BuildsParams) -> object:
    report, locator = _analysis(server, document)
    workspace = server.session.workspace
    includers = workspace.includers(report.path) if params.includers else []
    choice = workspace.choice(report.path)
    chosen = asdict(replace(choice, includer=choice.includer and locator.uri(choice.includer)))
    return {
        "builds": convert.plain([*builds.builds(report).values()], locator),
        "includer": report.includer and locator.uri(report.includer),
        "includers": [locator.uri(includer) for includer in includers],
        "choice": {key: value for key, value in chosen.items() if value},
        "workspaceTarget": workspace.target,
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
    if params.scope == "workspace" and (params.target or not given):
        server.session.choose_target(params.target)
        if given:
            given["target"] = None  # The file's own target would hide the one just chosen.
    workspace.choose(path, replace(workspace.choice(path), **given) if given else Choice())
    server.session.reconsider(path)
    return _builds(server, document, messages.BuildsParams(params.text_document))
