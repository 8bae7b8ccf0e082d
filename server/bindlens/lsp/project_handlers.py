"""The requests that need the project's index. Each is set aside until the index has answered."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from lsprotocol import types

from bindlens.findings import Claim, Finding, Location
from bindlens.ide import completion
from bindlens.ide.references import references
from bindlens.lsp import convert
from bindlens.lsp.positions import Document, Locator
from bindlens.lsp.server import Server
from bindlens.lsp.worker import Later
from bindlens.source.files import Unreadable
from bindlens.syntax.cursor import Cursor
from bindlens.workspace.index import Index, fixes
from bindlens.workspace.index.holdings import Holding
from bindlens.workspace.workspace import edited

# The last two complete `layout(binding = `, with or without the blank.
COMPLETION = types.CompletionOptions(["(", ",", "=", " "])


def completions(server: Server, document: Document, params: types.CompletionParams) -> object:
    session, text = server.session, document.text
    workspace = session.workspace
    gap = completion.gap_at(workspace, Cursor(text, session.columns.offset(text, params.position)))
    if gap is None:
        return []
    inputs = workspace.inputs
    contents = {**inputs.contents, **edited([gap.wanted.removal], workspace.files)}
    inputs = inputs._replace(contents=contents)
    return Later(
        session.indexer.ask(inputs, Index.taken, text.path, gap.targets, gap.ranges),
        lambda taken: convert.completion_items(
            completion.completions(gap, taken), session.locator(), session.client
        ),
    )


def with_free_slots(
    server: Server,
    path: str,
    findings: Sequence[Finding],
    then: Callable[[Sequence[Finding]], object],
) -> object:
    """Go on once the findings' fixes take no slot that is held elsewhere."""
    session = server.session
    if not (picks := fixes.picks(findings)):
        return then(findings)

    def avoid(claims: frozenset[Claim]) -> object:
        owners = dict.fromkeys(session.publisher.findings(path).values())
        return then(fixes.avoiding(claims, findings, lambda: map(session.whole_report, owners)))

    return Later(session.indexer.ask(session.workspace.inputs, Index.claims, path, picks), avoid)


def uses(server: Server, document: Document, params: types.ReferenceParams) -> Later:
    session, text = server.session, document.text
    place = text.path, session.columns.offset(text, params.position)

    def answer(found: Sequence[Location]) -> object:
        return list(map(_locator(server, found).location, found))

    inputs, with_declaration = session.workspace.inputs, params.context.include_declaration
    return Later(session.indexer.ask(inputs, references, *place, with_declaration), answer)


def symbols(server: Server, params: types.WorkspaceSymbolParams) -> Later:
    def answer(found: Sequence[Holding]) -> object:
        locator = _locator(server, (holding.location for holding in found))
        return [
            types.SymbolInformation(
                # Editors filter the answer by the query again, so the name must hold the slot.
                name=f"{holding.name}: {holding.slot}{_echo(params.query, holding)}",
                kind=types.SymbolKind.Variable,
                location=locator.location(holding.location),
                container_name=holding.target.label,
            )
            for holding in found
        ]

    session = server.session
    return Later(session.indexer.ask(session.workspace.inputs, Index.find, params.query), answer)


def _echo(query: str, holding: Holding) -> str:
    """The query, if it cannot be read in the name: "t4-t9" does not show that it has t7."""
    letters = iter(f"{holding.name}: {holding.slot}".casefold())
    is_legible = all(letter in letters for letter in "".join(query.casefold().split()))
    return "" if is_legible else f" ({query.strip()})"


def _locator(server: Server, places: Iterable[Location]) -> Locator:
    """The index has just looked at the disk, so the server must too."""
    session, texts = server.session, {}
    session.poll()
    for path in {place.path for place in places}:
        with suppress(Unreadable):
            texts[path] = session.workspace.files.read(path)
    return session.locator(texts)
