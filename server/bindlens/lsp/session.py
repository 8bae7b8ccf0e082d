"""The open documents, and which of them is to be analysed next. Only the worker uses this."""

import os
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any, Literal

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from bindlens import garbage
from bindlens.invocation import Target
from bindlens.lsp.capabilities import Capabilities
from bindlens.lsp.indexer import Indexer
from bindlens.lsp.positions import Columns, Document, Locator
from bindlens.lsp.progress import LONG_WORK, ProgressMonitor
from bindlens.lsp.protocol import content_modified
from bindlens.lsp.publisher import Publisher
from bindlens.lsp.settings import ClientSettings, read_settings
from bindlens.lsp.uris import path_of
from bindlens.lsp.worker import Worker
from bindlens.pace import Patience
from bindlens.source.text import Text
from bindlens.workspace import Cancelled, Report, Workspace
from bindlens.workspace.model import Inputs

# Seconds after the last edit. Files that an edit only affects wait a little, so that they do not
# delay the hover, the hints or the next keystroke that usually follow it.
_CATCH_UP_AFTER = 0.1
_REVIEW_AFTER = 0.7
_INDEX_AFTER = 1.5
_COLLECT_AFTER = 30.0
_EDITS_PER_COLLECTION = 100  # if the user never pauses

_POLL_EVERY = 1.0  # seconds; not every client watches files
_POLL_SHARE = 0.02  # of a core at most, so a huge workspace is polled less often


class Session:
    def __init__(self, server: LanguageServer, worker: Worker, arrived: Mapping[str, int]) -> None:
        """`arrived` has the newest version of each URI that the reader thread has seen."""
        self._server, self._worker, self._arrived = server, worker, arrived
        self.monitor = ProgressMonitor()
        self.workspace = Workspace(monitor=self.monitor, for_keystrokes=True)
        self.indexer = Indexer()
        self.publisher = Publisher(
            self.workspace.files, self.locator, server.text_document_publish_diagnostics
        )
        self.client = Capabilities()
        self.columns = Columns()
        self.settings = ClientSettings()
        self._given_settings: dict[str, object] = {}  # by how they came, the latest last
        self._documents: dict[str, Document] = {}  # by path
        self._paths: dict[str, str] = {}  # of the open documents, by URI
        self._roots: list[str] = []
        # Ordered sets of the paths that wait for an analysis, the most urgent set first.
        self._edited: dict[str, None] = {}
        self._affected: dict[str, None] = {}
        self._incomplete: dict[str, None] = {}
        self._indexed: Inputs | None = None  # what the index was last told to catch up with
        self._awaited: list[Future[Any]] = []  # by requests that an edit would spoil
        self._uncollected_edits = 0
        self._last_edit = self._next_poll = self._collected = time.monotonic()

    def meet(self, client: Capabilities, position_encoding: str) -> None:
        self.client = self.publisher.client = client
        self.columns = Columns(position_encoding)

    def document(self, uri: str) -> Document | None:
        return self._documents.get(self._paths.get(uri) or path_of(uri))

    def open(self, uri: str, version: int, content: str) -> None:
        path = self._paths.setdefault(uri, path_of(uri))
        self.workspace.hurry(Patience.OPENING)
        self._store(Document(uri, version, Text(path, content)))

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self.document(params.text_document.uri):
            text = document.text
            for change in params.content_changes:
                text = self.columns.edit(text, change)
            while self._awaited:
                with suppress(InvalidStateError):
                    self._awaited.pop().set_exception(content_modified())
            self.workspace.hurry()
            self._store(Document(document.uri, params.text_document.version, text))

    def close(self, uri: str) -> None:
        document = self.document(uri)
        # To rename a file to another letter case, an editor may open the new name first.
        was_reopened = self._paths.pop(uri, None) and document and document.uri != uri
        if document and not was_reopened:
            path = document.text.path
            del self._documents[path]
            for waiting in (self._edited, self._affected, self._incomplete):
                waiting.pop(path, None)
            self._outdate(self.workspace.overlay(path, None))
            self.publisher.withdraw(path, document.uri)
            self._publish_configuration()

    def set_roots(self, uris: Iterable[str]) -> None:
        self._roots = [path for path in map(path_of, uris) if os.path.isabs(path)]
        self.workspace.set_roots(self._roots)
        self._outdate(self._documents)
        self._apply_settings()  # their relative paths start from the first root

    def configure(self, how: Literal["sent", "asked"], given: object) -> None:
        """Replace the settings that came in the same way. They override those of the other way."""
        self._given_settings.pop(how, None)
        self._given_settings[how] = given
        self._apply_settings()

    def choose_target(self, target: Target | None) -> None:
        self._outdate(self.workspace.choose_target(target))

    def poll(self) -> None:
        started = time.thread_time()
        self._outdate(self.workspace.poll())
        self._publish_configuration()
        spent = time.thread_time() - started
        self._next_poll = time.monotonic() + max(_POLL_EVERY, spent / _POLL_SHARE)

    def reconsider(self, path: str) -> None:
        """Analyse and publish a file again although its text is the same."""
        self._analyse(path)
        self._refresh_hints()

    def is_superseded(self, document: Document) -> bool:
        return self._arrived.get(document.uri, document.version) != document.version

    def quick_report(self, path: str) -> Report:
        """Right after an edit, a number may be unsure only because the exact one takes long.

        Brings the file's diagnostics up to date first, since that costs no more.
        """
        if path in self._edited:
            self._analyse(path)
        return self.workspace.report(path)

    def report(self, path: str) -> Report:
        if path in self._edited:
            self._analyse(path)
        self._stop_hurrying()
        return self.workspace.report(path)

    def whole_report(self, path: str) -> Report:
        self._stop_hurrying()
        return self.workspace.report(path, complete=True)

    def abandon_on_edit(self, awaited: Future[Any]) -> None:
        self._awaited = [*(one for one in self._awaited if not one.done()), awaited]

    def locator(self, *texts: Mapping[str, Text]) -> Locator:
        return Locator(self.columns, self._documents, texts)

    def chore(self) -> float:
        """Do the most urgent thing, and return the seconds until there is another."""
        now = time.monotonic()
        quiet_for = now - self._last_edit
        if quiet_for >= _CATCH_UP_AFTER and not self._edited:
            self._stop_hurrying()
        if self._edited:
            document = self._documents[next(reversed(self._edited))]
            with suppress(Cancelled), self.monitor.watching(lambda: self._gives_way(document)):
                self._analyse(document.text.path)
        elif self._uncollected_edits >= _EDITS_PER_COLLECTION:
            self._collect_garbage(now)
        elif quiet_for < _CATCH_UP_AFTER:
            return _CATCH_UP_AFTER - quiet_for
        elif waiting := self._affected or self._incomplete:
            with suppress(Cancelled), self.monitor.watching(lambda: self._worker.has_jobs):
                self._catch_up(next(iter(waiting)), complete=not self._affected)
        elif unreviewed := self.workspace.unreviewed():
            if quiet_for < _REVIEW_AFTER:
                return _REVIEW_AFTER - quiet_for
            with suppress(Cancelled), self.monitor.watching(lambda: self._worker.has_jobs):
                self._review(unreviewed[0])
        elif now < self._next_poll:
            return self._next_poll - now
        else:
            self.poll()
            self._collect_garbage(now)
            if quiet_for > _INDEX_AFTER:
                self._update_index()
        return 0.0

    def _apply_settings(self) -> None:
        given, root = [*reversed(self._given_settings.values())], next(iter(self._roots), None)
        before, self.settings = self.settings, read_settings(given, root)
        for mistake in self.settings.mistakes:
            if mistake not in before.mistakes:
                self._server.window_show_message(
                    types.ShowMessageParams(types.MessageType.Warning, f"bindlens: {mistake}")
                )
        if self.settings.project != before.project:
            self.workspace.set_settings(self.settings.project)
            self._outdate(self._documents)
        if self.settings.hints != before.hints:
            self._refresh_hints()

    def _update_index(self) -> None:
        """Nothing is indexed unasked until a shader is open."""
        if (inputs := self.workspace.inputs) == self._indexed or not inputs.roots:
            return
        if self._indexed or any(self.workspace.report(path).views for path in self._documents):
            self._indexed = inputs
            self.indexer.keep_current(inputs)

    def _collect_garbage(self, now: float) -> None:
        """A full collection would delay a keystroke, so it waits until the user has left."""
        has_left = self._collected < self._last_edit < now - _COLLECT_AFTER
        if has_left:
            self._collected = now
        self._uncollected_edits = 0
        garbage.collect_while_idle(in_full=has_left)

    def _gives_way(self, document: Document) -> bool:
        return self.is_superseded(document) or (
            self._worker.has_jobs and self.monitor.elapsed > LONG_WORK
        )

    def _store(self, document: Document) -> None:
        path, content = document.text.path, document.text.content
        self._documents[path] = document
        if content.startswith("\ufeff"):  # the client counts it, so offsets must too
            content = " " + content[1:]
        self._outdate(self.workspace.overlay(path, content))
        self._edited.pop(path, None)
        self._edited[path] = None
        self._affected.pop(path, None)
        self._uncollected_edits += 1
        self._last_edit = time.monotonic()

    def _outdate(self, paths: Iterable[str]) -> None:
        self._affected.update(dict.fromkeys(paths))

    def _stop_hurrying(self) -> None:
        self._outdate(self.workspace.stop_hurrying())

    def _catch_up(self, path: str, *, complete: bool) -> None:
        self._analyse(path, complete=complete)
        # A complete report can change the hints too: it may be the first to read the build.
        if not (self._incomplete if complete else self._affected):
            self._refresh_hints()

    def _review(self, path: str) -> None:
        if self.workspace.review(path):
            self.reconsider(path)
        else:
            self._publish_configuration()

    def _analyse(self, path: str, *, complete: bool = False) -> None:
        is_edit = path in self._edited
        queues = [q for q in (self._edited, self._affected, self._incomplete) if path in q]
        for queue in queues:  # first, so that a fault is not met again and again
            del queue[path]
        try:
            report = self.workspace.report(path, complete=complete)
        except Cancelled:
            for queue in queues:
                queue[path] = None
            raise
        if not report.complete:
            self._incomplete[path] = None
        self.publisher.publish(report)
        self._publish_configuration()
        if is_edit:  # The requests that follow an edit get their turn, however long this took.
            self._last_edit = time.monotonic()

    def _publish_configuration(self) -> None:
        self.publisher.publish(self.workspace.configuration_report(of_open_files=True))

    def _refresh_hints(self) -> None:
        """Clients ask for hints again by themselves only after an edit in the same file."""
        if self.client.hint_refresh and self._documents:
            self._server.workspace_inlay_hint_refresh(None)
