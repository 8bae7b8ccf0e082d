"""The open documents, and which of them is to be analysed next. Only the worker comes here."""

import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from bindlens import garbage
from bindlens.lsp.positions import Codec, Document, Places, path_of
from bindlens.lsp.progress import LONG, ProgressMonitor
from bindlens.lsp.publisher import Publisher
from bindlens.lsp.settings import ClientSettings, read_settings
from bindlens.lsp.worker import Worker
from bindlens.source.text import Text
from bindlens.workspace import Cancelled, Report, Workspace

_POLL_EVERY = 1.0  # seconds; not every client watches files
_POLL_SHARE = 0.02  # of a core at most, so a huge workspace is polled less often
_AWAY = 30.0
# Files that an edit only affects wait this long, so that they do not stand before the hover,
# the hints or the next keystroke that usually follow it.
_GRACE = 0.1


class Session:
    def __init__(self, server: LanguageServer, worker: Worker, arrived: Mapping[str, int]) -> None:
        """`arrived` has the newest version of each URI that the reader thread has seen."""
        self._server, self._worker, self._arrived = server, worker, arrived
        self.monitor = ProgressMonitor()
        self.workspace = Workspace(monitor=self.monitor)
        self.publisher = Publisher(server.text_document_publish_diagnostics)
        self.codec = Codec()
        self.settings = ClientSettings()
        self.documents: dict[str, Document] = {}  # by path
        self._roots: list[str] = []
        # Ordered sets of paths, by urgency.
        self._edited: dict[str, None] = {}
        self._affected: dict[str, None] = {}
        self._incomplete: dict[str, None] = {}
        self._last_edit = self._next_poll = self._collected = time.monotonic()

    def open(self, uri: str, version: int, content: str) -> None:
        self._store(Document(uri, version, Text(path_of(uri), content)))

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self.documents.get(path_of(params.text_document.uri)):
            text = document.text
            for change in params.content_changes:
                text = self.codec.edit(text, change)
            self._store(Document(document.uri, params.text_document.version, text))

    def close(self, uri: str) -> None:
        path = path_of(uri)
        if document := self.documents.pop(path, None):
            for waiting in (self._edited, self._affected, self._incomplete):
                waiting.pop(path, None)
            self._outdate(self.workspace.overlay(path, None))
            self.publisher.withdraw(document, self.places())

    def set_roots(self, uris: Iterable[str]) -> None:
        self._roots = [path for path in map(path_of, uris) if os.path.isabs(path)]
        self.workspace.set_roots(self._roots)
        self._outdate(self.documents)

    def configure(self, given: object) -> None:
        before, self.settings = self.settings, read_settings(given, next(iter(self._roots), None))
        for mistake in self.settings.mistakes:
            if mistake not in before.mistakes:
                self._server.window_show_message(
                    types.ShowMessageParams(types.MessageType.Warning, f"bindlens: {mistake}")
                )
        if self.settings.project != before.project:
            self.workspace.set_settings(self.settings.project)
            self._outdate(self.documents)
        if self.settings.hints != before.hints:
            self._refresh_hints()

    def poll(self) -> None:
        started = time.thread_time()
        self._outdate(self.workspace.poll())
        self._publish_configuration()
        spent = time.thread_time() - started
        self._next_poll = time.monotonic() + max(_POLL_EVERY, spent / _POLL_SHARE)

    def reconsider(self, path: str) -> None:
        """Publish a file anew although its text is the same."""
        self._analyse(path)
        self._refresh_hints()

    def is_superseded(self, document: Document) -> bool:
        return self._arrived.get(document.uri, document.version) != document.version

    def report(self, path: str) -> Report:
        """Brings the file's diagnostics up to date first, since that costs no more."""
        if path in self._edited:
            self._analyse(path)
        return self.workspace.report(path)

    def places(self, *texts: Mapping[str, Text]) -> Places:
        return Places(self.codec, self.documents, texts)

    def chore(self) -> float:
        """Does the most urgent thing, and gives the seconds until there is another."""
        now = time.monotonic()
        if self._edited:
            document = self.documents[next(reversed(self._edited))]
            with suppress(Cancelled), self.monitor.watching(lambda: self._gives_way(document)):
                self._analyse(document.text.path)
        elif now < self._last_edit + _GRACE:
            return self._last_edit + _GRACE - now
        elif waiting := self._affected or self._incomplete:
            with suppress(Cancelled), self.monitor.watching(lambda: self._worker.awaited):
                self._catch_up(next(iter(waiting)), complete=not self._affected)
        elif now < self._next_poll:
            return self._next_poll - now
        else:
            self.poll()
            self._collect_garbage(now)
        return 0.0

    def _collect_garbage(self, now: float) -> None:
        """A full collection would delay a keystroke, so it waits until the user has left."""
        has_left = self._collected < self._last_edit < now - _AWAY
        if has_left:
            self._collected = now
        garbage.collect_while_idle(in_full=has_left)

    def _gives_way(self, document: Document) -> bool:
        return self.is_superseded(document) or (
            self._worker.awaited and self.monitor.elapsed > LONG
        )

    def _store(self, document: Document) -> None:
        path, content = document.text.path, document.text.content
        self.documents[path] = document
        if content.startswith("\ufeff"):  # the client counts it, so offsets must too
            content = " " + content[1:]
        self._outdate(self.workspace.overlay(path, content))
        self._edited.pop(path, None)
        self._edited[path] = None
        self._affected.pop(path, None)
        self._last_edit = time.monotonic()

    def _outdate(self, paths: Iterable[str]) -> None:
        self._affected.update(dict.fromkeys(paths))

    def _catch_up(self, path: str, *, complete: bool) -> None:
        self._analyse(path, complete=complete)
        if not (complete or self._affected):
            self._refresh_hints()

    def _analyse(self, path: str, *, complete: bool = False) -> None:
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
        self.publisher.publish(report, self.places(report.texts))
        self._publish_configuration()

    def _publish_configuration(self) -> None:
        report = self.workspace.configuration_report()
        self.publisher.publish(report, self.places(report.texts))

    def _refresh_hints(self) -> None:
        """Clients ask for hints again by themselves only after an edit in the same file."""
        workspace = self._server.client_capabilities.workspace
        if workspace and workspace.inlay_hint and workspace.inlay_hint.refresh_support:
            self._server.workspace_inlay_hint_refresh(None)
