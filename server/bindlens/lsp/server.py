"""The server process: a thread that reads messages, and a worker that answers them."""

import logging
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO, cast

from lsprotocol import types
from pygls import io_
from pygls.lsp.server import LanguageServer

from bindlens import __version__
from bindlens.lsp.positions import Document
from bindlens.lsp.protocol import Protocol, Writer, content_modified, tolerant_converter
from bindlens.lsp.session import Session
from bindlens.lsp.worker import Later, Worker
from bindlens.workspace import Cancelled

_log = logging.getLogger(__name__)


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__(
            "bindlens", __version__, protocol_cls=Protocol, converter_factory=tolerant_converter
        )
        self.arrived: dict[str, int] = {}  # by URI, the newest version that has been read
        self.worker = Worker(self._show_fault)
        self.session = Session(self, self.worker, self.arrived)
        self._faults_shown: set[type] = set()
        self._client_seen = False

    @property
    def thread_pool(self) -> ThreadPoolExecutor:
        return cast(ThreadPoolExecutor, self.worker)  # pygls only submits to it

    def run(self, source: BinaryIO, sink: BinaryIO) -> int:
        """Serve until the client leaves, and return the exit code.

        pygls would use asyncio here, which hands each line of a message from thread to thread.
        """
        self.protocol.set_writer(Writer(sink))
        self.worker.start(self._chore)
        # The last two are raised for a Content-Length that is absurdly large.
        with suppress(OSError, KeyboardInterrupt, MemoryError, OverflowError):
            io_.run(threading.Event(), source, self.protocol, _log)
        return 0 if self.protocol._shutdown else 1

    def answer(self, method: str, handler: Callable[..., object], options: object = None) -> None:
        """The worker calls `handler(server, document, params)`, if the document is open."""

        def on_worker(params: Any) -> object:
            document = self.session.document(params.text_document.uri)
            return document and self._attempt(
                method, document, lambda: handler(self, document, params)
            )

        self.thread()(self.feature(method, options)(on_worker))

    def answer_for_project(self, method: str, handler: Callable[..., object]) -> None:
        """The worker calls `handler(server, params)`."""

        def on_worker(params: Any) -> object:
            return handler(self, params)

        self.thread()(self.feature(method)(on_worker))

    def _attempt(self, method: str, document: Document, work: Callable[[], object]) -> object:
        def unwanted() -> bool:
            # An edit does not spoil our own requests: they hold no position, and are not repeated.
            standard = method.startswith("textDocument/")
            return self.worker.cancelled or (standard and self.session.is_superseded(document))

        with suppress(Cancelled), self.session.monitor.watching(unwanted):
            if not unwanted():
                if not isinstance(result := work(), Later):
                    return result
                self.session.abandon_on_edit(result.awaited)
                return result._replace(
                    then=lambda value: self._attempt(method, document, partial(result.then, value))
                )
        raise content_modified()

    def report_server_error(self, error: Exception, source: object) -> None:
        """Shows nothing: pygls has logged the bad message and answered it."""

    def _show_fault(self, fault: Exception) -> None:
        if type(fault) not in self._faults_shown:
            self._faults_shown.add(type(fault))
            message = (
                f"bindlens met an internal error ({fault!r}) and carries on. Its log has details."
            )
            self.window_show_message(types.ShowMessageParams(types.MessageType.Error, message))

    def _chore(self) -> float:
        if self._client_has_gone():
            os._exit(1)  # the reader thread is blocked on a pipe that another process holds open
        return self.session.chore()

    def _client_has_gone(self) -> bool:
        """Whether the editor's process has ended. From a container it is never seen at all."""
        if os.name != "posix" or not self.process_id or self.process_id < 0:
            return False
        try:
            os.kill(self.process_id, 0)
        except OSError as error:
            return self._client_seen and isinstance(error, ProcessLookupError)
        self._client_seen = True
        return False
